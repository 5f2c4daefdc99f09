//! Makes a similarity symmetric, and fills its gaps.

use ndarray::{Array2, ArrayViewMut2, Axis, Zip};

/// A pair takes the mean of its two values, its only value, or 0; a gap in the diagonal takes 1.
pub fn symmetrise(values: &mut Array2<f64>) {
    let gaps = values.diag_mut().into_iter().filter(|value| value.is_nan());
    gaps.for_each(|value| *value = 1.0);
    symmetrise_square(values.view_mut());
}

fn symmetrise_square(mut square: ArrayViewMut2<f64>) {
    let half = square.nrows() / 2;
    if half == 0 {
        return square.mapv_inplace(|value| merged(value, value));
    }
    let (top, bottom) = square.split_at(Axis(0), half);
    let (first, above) = top.split_at(Axis(1), half);
    let (below, second) = bottom.split_at(Axis(1), half);
    rayon::join(
        || [first, second].map(symmetrise_square),
        || merge(above, below.reversed_axes()),
    );
}

/// Halves the two blocks until both fit in the cache, since one of them is read across its rows.
fn merge(there: ArrayViewMut2<f64>, back: ArrayViewMut2<f64>) {
    if there.len() <= 64 * 64 {
        return Zip::from(there).and(back).for_each(|there, back| {
            *there = merged(*there, *back);
            *back = *there;
        });
    }
    let longer = Axis(usize::from(there.ncols() > there.nrows()));
    let half = there.len_of(longer) / 2;
    let (there, back) = (there.split_at(longer, half), back.split_at(longer, half));
    rayon::join(|| merge(there.0, back.0), || merge(there.1, back.1));
}

fn merged(there: f64, back: f64) -> f64 {
    let value = match (there.is_nan(), back.is_nan()) {
        (false, false) => there.midpoint(back),
        (false, true) => there,
        (true, false) => back,
        (true, true) => 0.0,
    };
    // Adding 0 turns −0 into 0, so that the data set's hash does not tell them apart.
    value + 0.0
}
