//! Decompositions and solvers in f64. All of them can be stopped through a [`Meter`].

mod eigen;
mod inverse;
mod meter;
mod secular;
mod sparse;
mod spectrum;
#[cfg(test)]
mod tests;
mod tridiagonal;

pub use eigen::Eigen;
pub use inverse::inverse;
pub use meter::{Meter, Stopped};
pub use sparse::Sparse;

use ndarray::{Array2, ArrayViewMut2};

/// The cells of a matrix that was built in standard layout.
pub fn cells(matrix: &mut Array2<f64>) -> &mut [f64] {
    matrix.as_slice_mut().expect("standard layout")
}

/// Sets `target` to the transpose of `source`, in strips that stay in cache.
fn transpose_into(mut target: ArrayViewMut2<f64>, source: ndarray::ArrayView2<f64>) {
    const STRIP: usize = 8;
    let strips = target.axis_chunks_iter_mut(ndarray::Axis(0), STRIP);
    for (mut strip, from) in strips.zip(source.axis_chunks_iter(ndarray::Axis(1), STRIP)) {
        for i in 0..strip.ncols() {
            for j in 0..strip.nrows() {
                strip[(j, i)] = from[(i, j)];
            }
        }
    }
}
