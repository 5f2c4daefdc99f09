use super::*;
use crate::testing::{random, same_at_every_width};
use ndarray::{Axis, ShapeBuilder, s};

/// The definition: one chain for each output, from its old value.
fn chains<T: Real>(mut c: Array2<T>, a: ArrayView2<T>, b: ArrayView2<T>) -> Array2<T> {
    for ((row, column), sum) in c.indexed_iter_mut() {
        for step in 0..a.ncols() {
            *sum = a[(row, step)].mul_add(b[(step, column)], *sum);
        }
    }
    c
}

/// The same values by rows, by columns, or backwards with gaps.
fn laid_out<T: Real>(matrix: &Array2<T>, layout: usize) -> Array2<T> {
    let (rows, columns) = matrix.dim();
    let mut copy = match layout % 3 {
        0 => Array2::zeros((rows, columns)),
        1 => Array2::zeros((rows, columns).f()),
        _ => Array2::zeros((2 * rows, 3 * columns)).slice_move(s![..;-2, ..;-3]),
    };
    copy.assign(matrix);
    copy
}

fn every_form_is_one_chain<T: Real>() {
    let shapes = [
        (0, 3, 2),
        (3, 0, 2),
        (2, 3, 0),
        (1, 1, 1),
        (1, 300, 70),
        (70, 9, 1),
        (5, 7, 48),
        (17, 33, 113),
        (11, 260, 19),
        (10, 5, 531),
    ];
    for (rows, inner, columns) in shapes {
        let (a, b) = (random::<T>((rows, inner), 1), random((inner, columns), 2));
        let old = random((rows, columns), 3);
        let expected = [
            chains(Array2::zeros(old.dim()), a.view(), b.view()),
            chains(old.clone(), a.view(), b.view()),
            chains(old.clone(), a.mapv(T::neg).view(), b.view()),
        ];
        for layout in 0..27 {
            let (a, b) = (laid_out(&a, layout), laid_out(&b, layout / 3));
            let results = same_at_every_width(|| {
                [product_into, add_product, subtract_product].map(|form| {
                    let mut c = laid_out(&old, layout / 9);
                    form(c.view_mut(), a.view(), b.view());
                    c
                })
            });
            assert!(
                results == expected,
                "{rows} × {inner} × {columns}, {layout}"
            );
        }
    }
}

#[test]
fn single_precision_is_one_chain_at_every_shape_layout_and_width() {
    every_form_is_one_chain::<f32>();
}

#[test]
fn double_precision_is_one_chain_at_every_shape_layout_and_width() {
    every_form_is_one_chain::<f64>();
}

#[test]
fn picked_rows_multiply_like_copies_of_them() {
    let (a, b) = (random::<f32>((30, 20), 1), random((50, 150), 2));
    let old = random((40, 150), 3);
    let every = |step, count| -> Vec<usize> { (1..).step_by(step).take(count).collect() };
    for rows in [0, 4, 13] {
        let (of_a, of_b, of_c) = (every(2, rows), every(2, 20), every(3, rows));
        let pick = |matrix: &Array2<f32>, rows| matrix.select(Axis(0), rows);
        let sums = chains(
            pick(&old, &of_c),
            pick(&a, &of_a).view(),
            pick(&b, &of_b).view(),
        );
        let mut expected = old.clone();
        for (&row, sums) in of_c.iter().zip(sums.rows()) {
            expected.row_mut(row).assign(&sums);
        }
        let picks = Picks {
            a: Some(&of_a),
            b: Some(&of_b),
            c: Some(&of_c),
        };
        for layout in 0..27 {
            let (a, b) = (laid_out(&a, layout), laid_out(&b, layout / 3));
            let result = same_at_every_width(|| {
                let mut c = laid_out(&old, layout / 9);
                f32::multiply(c.view_mut(), a.view(), b.view(), Update::Add, picks);
                c
            });
            assert!(result == expected, "{rows} rows, {layout}");
        }
    }
}

#[test]
fn a_product_into_a_window_leaves_its_surroundings() {
    let mut c = Array2::from_elem((9, 25), 7.0f32);
    let (a, b) = (Array2::ones((7, 3)), Array2::ones((3, 21)));
    product_into(c.slice_mut(s![1..8, 2..23]), a.view(), b.view());
    for ((row, column), &value) in c.indexed_iter() {
        let inside = (1..8).contains(&row) && (2..23).contains(&column);
        assert_eq!(value, if inside { 3.0 } else { 7.0 });
    }
}

#[test]
#[should_panic(expected = "inner sizes")]
fn shapes_that_do_not_fit_are_refused() {
    let a = Array2::<f64>::ones((2, 3));
    product(a.view(), a.view());
}
