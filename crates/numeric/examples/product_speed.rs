//! Prints the speed of the matrix product on one thread, at several shapes and layouts.

use linkfold_numeric::{Real, product_into};
use ndarray::Array2;
use std::time::Instant;

/// The best of several trials, in GFLOP/s.
fn speed<T: Real>((rows, inner, columns): (usize, usize, usize), transposed: [bool; 2]) -> f64 {
    let ones = |rows, columns, transposed| match transposed {
        true => Array2::from_elem((columns, rows), T::one()).reversed_axes(),
        false => Array2::from_elem((rows, columns), T::one()),
    };
    let a = ones(rows, inner, transposed[0]);
    let b = ones(inner, columns, transposed[1]);
    let mut c = ones(rows, columns, false);
    let operations = 2 * rows * inner * columns;
    let repeats = 10_000_000usize.div_ceil(operations);
    let trial = |_| {
        let start = Instant::now();
        (0..repeats).for_each(|_| product_into(c.view_mut(), a.view(), b.view()));
        (repeats * operations) as f64 / start.elapsed().as_secs_f64() / 1e9
    };
    (0..5).map(trial).fold(0.0, f64::max)
}

fn main() {
    println!("GFLOP/s of A B, Aᵀ B and A Bᵀ");
    let layouts = [[false, false], [true, false], [false, true]];
    for shape in [
        (39, 39, 39),
        (292, 292, 39),
        (1147, 1147, 128),
        (1147, 1147, 1147),
    ] {
        let single = layouts.map(|layout| speed::<f32>(shape, layout));
        let double = layouts.map(|layout| speed::<f64>(shape, layout));
        println!("{shape:?}: f32 {single:.0?}, f64 {double:.0?}");
    }
}
