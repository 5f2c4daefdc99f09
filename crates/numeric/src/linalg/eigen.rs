//! The eigendecomposition of a symmetric matrix.

use super::tridiagonal::Tridiagonal;
use super::{Meter, Stopped, spectrum};
use ndarray::Array2;

/// A = Vᵀ diag(values) V.
pub struct Eigen {
    /// In no particular order.
    pub values: Vec<f64>,
    /// Orthonormal, one to a row.
    pub vectors: Array2<f64>,
}

impl Eigen {
    /// The values are NaN if the matrix is not finite.
    pub fn of(symmetric: Array2<f64>, meter: &Meter) -> Result<Self, Stopped> {
        let size = symmetric.nrows();
        let mut vectors = Array2::eye(size);
        if !symmetric.iter().all(|value| value.is_finite()) {
            let values = vec![f64::NAN; size];
            return Ok(Self { values, vectors });
        }
        // Tolerances further on are those of a matrix whose largest entry is 1.
        let scale = symmetric.fold(f64::MIN_POSITIVE, |most, value| value.abs().max(most));
        let mut scaled = symmetric.as_standard_layout().into_owned();
        drop(symmetric);
        scaled /= scale;
        let reduced = Tridiagonal::of(scaled, meter)?;
        let mut values = reduced.diagonal.clone();
        spectrum::solve(&mut values, &reduced.beside, vectors.view_mut(), meter)?;
        reduced.restore(&mut vectors, meter)?;
        values.iter_mut().for_each(|value| *value *= scale);
        Ok(Self { values, vectors })
    }
}
