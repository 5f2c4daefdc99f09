use super::*;
use ndarray::{Array1, array};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn endless() -> Meter<'static> {
    Meter::new(|| true, || 1)
}

fn random(shape: (usize, usize), seed: u64) -> Array2<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    Array2::from_shape_simple_fn(shape, || rng.random_range(-1.0..1.0))
}

fn gram(size: usize, rank: usize) -> Array2<f64> {
    let factor = random((size, rank), 1);
    factor.dot(&factor.t())
}

fn indefinite(size: usize) -> Array2<f64> {
    let matrix = random((size, size), 2);
    &matrix + &matrix.t()
}

fn tridiagonal(
    size: usize,
    on: impl Fn(usize) -> f64,
    beside: impl Fn(usize) -> f64,
) -> Array2<f64> {
    Array2::from_shape_fn((size, size), |(i, j)| match i.abs_diff(j) {
        0 => on(i),
        1 => beside(i.min(j)),
        _ => 0.0,
    })
}

#[track_caller]
fn assert_close(got: &Array2<f64>, expected: &Array2<f64>, tolerance: f64, case: &str) {
    assert_eq!(got.dim(), expected.dim(), "{case}");
    let scale = expected.fold(0.0, |most, value| value.abs().max(most));
    for (got, expected) in got.iter().zip(expected) {
        let close = (got - expected).abs() <= tolerance * scale;
        assert!(close, "{case}: {got} is not {expected}");
    }
}

#[test]
fn eigenvectors_are_orthonormal_and_rebuild_the_matrix() {
    let wilkinson = |i: usize| (i % 21).abs_diff(10) as f64;
    let glue = |i: usize| if i % 21 == 20 { 1e-9 } else { 1.0 };
    let decay = |i: usize| libm::exp(-0.5 * i as f64);
    let graded = Array2::from_shape_fn((90, 90), |(i, j)| decay(i) * decay(j)) * indefinite(90);
    let gaussian = |(i, j): (usize, usize)| libm::exp(-(i.abs_diff(j).pow(2) as f64) / 300.0);
    let mut cases = vec![
        ("zero", Array2::zeros((9, 9))),
        ("identity", Array2::eye(30)),
        ("ones", Array2::ones((70, 70))),
        ("low rank", gram(120, 3)),
        (
            "nearly identity",
            indefinite(80) * 1e-13 + Array2::<f64>::eye(80),
        ),
        ("glued Wilkinson", tridiagonal(126, wilkinson, glue)),
        ("graded", graded),
        ("Gaussian", Array2::from_shape_fn((150, 150), gaussian)),
        ("huge", indefinite(20) * 1e300),
        ("tiny", indefinite(20) * 1e-290),
    ];
    cases.extend((0..40).chain([97, 260]).map(|n| ("random", indefinite(n))));
    for (case, matrix) in cases {
        let Eigen { values, vectors } = Eigen::of(matrix.clone(), &endless()).unwrap();
        let identity = Array2::eye(values.len());
        assert_close(&vectors.dot(&vectors.t()), &identity, 2e-14, case);
        let rebuilt = (&vectors.t() * &Array1::from(values)).dot(&vectors);
        assert_close(&rebuilt, &matrix, 2e-13, case);
    }
}

#[test]
fn the_second_difference_has_its_known_eigenvalues() {
    let matrix = tridiagonal(99, |_| 2.0, |_| -1.0);
    let mut values = Eigen::of(matrix, &endless()).unwrap().values;
    values.sort_by(f64::total_cmp);
    for (k, value) in (1..).zip(values) {
        let expected = 2.0 - 2.0 * libm::cos(f64::from(k) * std::f64::consts::PI / 100.0);
        assert!((value - expected).abs() < 1e-14, "{value} {expected}");
    }
}

#[test]
fn a_matrix_that_is_not_finite_has_no_finite_inverse() {
    let matrix = array![[1.0, f64::NAN], [f64::NAN, 1.0]];
    let result = inverse(matrix, &endless()).unwrap();
    assert!(result.iter().all(|value| value.is_nan()));
}

#[test]
fn definite_and_indefinite_matrices_are_inverted() {
    for size in [0, 1, 2, 23, 24, 25, 61, 203] {
        let definite = gram(size, 30) + Array2::<f64>::eye(size);
        for (case, matrix) in [("definite", definite), ("indefinite", indefinite(size))] {
            let result = inverse(matrix.clone(), &endless()).unwrap();
            assert_close(&result.dot(&matrix), &Array2::eye(size), 1e-11, case);
            assert_eq!(result, result.t());
        }
    }
}

#[test]
fn a_singular_matrix_gets_its_pseudo_inverse() {
    let result = inverse(Array2::ones((40, 40)), &endless()).unwrap();
    let expected = Array2::from_elem((40, 40), 1.0 / 1600.0);
    assert_close(&result, &expected, 1e-13, "ones");
}

#[test]
fn a_sparse_product_is_the_dense_one_in_either_layout() {
    let dense = random((37, 50), 3).mapv(|value| if value > 0.7 { value } else { 0.0 });
    let mut entries: Vec<_> = dense.indexed_iter().map(|(at, &v)| (at, v)).collect();
    entries.retain(|entry| entry.1 != 0.0);
    let sparse = Sparse::new(dense.dim(), entries.into_iter().rev());
    for width in [1, 32, 75] {
        let b = random((50, width), 4);
        let product = sparse.times(b.view(), &endless()).unwrap();
        assert_close(&product, &dense.dot(&b), 1e-14, "plain");
        let (mut c, b) = (Array2::ones((width, 37)), random((width, 50), 5));
        let transposed = c.view_mut().reversed_axes();
        sparse.add_product(transposed, b.t(), &endless()).unwrap();
        assert_close(&c, &(b.dot(&dense.t()) + 1.0), 1e-14, "transposed");
    }
}

#[test]
fn threads_change_no_bit() {
    let matrix = gram(410, 30) + Array2::<f64>::eye(410);
    let [one, three] = [1, 3].map(|threads| {
        let meter = &Meter::new(|| true, move || threads);
        let cells = matrix.indexed_iter().map(|(at, &value)| (at, value));
        let sparse = Sparse::new(matrix.dim(), cells);
        [
            inverse(matrix.clone(), meter),
            sparse.times(matrix.view(), meter),
            Eigen::of(matrix.clone(), meter).map(|eigen| eigen.vectors),
        ]
    });
    assert!(one == three);
}

#[test]
fn long_computations_stop_when_told() {
    let refusing = || Meter::new(|| false, || 1);
    let matrix = tridiagonal(700, |_| 3.0, |_| 1.0);
    let product = refusing().product(matrix.view(), matrix.view());
    assert_eq!(product.err(), Some(Stopped));
    assert_eq!(inverse(matrix.clone(), &refusing()).err(), Some(Stopped));
    assert_eq!(Eigen::of(matrix, &refusing()).err(), Some(Stopped));
}

#[test]
fn a_symmetric_product_in_place_has_the_bits_of_the_plain_one() {
    for size in [1, 50, 384, 385, 800] {
        let mut matrix = indefinite(size);
        let factor = matrix.clone();
        let square = endless().product(matrix.view(), factor.view()).unwrap();
        (endless().multiply_symmetric(&mut matrix, factor.view())).unwrap();
        assert!(matrix == square, "{size}");
    }
}
