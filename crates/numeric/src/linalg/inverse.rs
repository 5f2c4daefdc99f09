//! The inverse of a symmetric matrix.

use super::meter::quarters;
use super::{Eigen, Meter, Stopped, transpose_into};
use crate::{add_product, subtract_product, vectorized};
use ndarray::{Array2, ArrayViewMut2};

/// Blocks up to this size are inverted directly.
const SMALL: usize = 24;
/// A pivot or an eigenvalue this small beside the largest counts as 0.
const NEGLIGIBLE: f64 = 1e-12;

/// The inverse, or the pseudo-inverse if the matrix is singular. A positive definite matrix takes
/// n³ operations; any other goes through its eigendecomposition.
pub fn inverse(symmetric: Array2<f64>, meter: &Meter) -> Result<Array2<f64>, Stopped> {
    let floor = |values: &mut dyn Iterator<Item = &f64>| {
        NEGLIGIBLE * values.fold(0.0, |largest, value| value.abs().max(largest))
    };
    let mut result = symmetric.clone();
    let least_pivot = floor(&mut symmetric.diag().iter());
    if invert_definite(result.view_mut(), least_pivot, meter)? {
        return Ok(result);
    }
    drop(result);
    let Eigen { values, vectors } = Eigen::of(symmetric, meter)?;
    let least = floor(&mut values.iter());
    let mut scaled = vectors.clone();
    for (mut vector, value) in scaled.outer_iter_mut().zip(values) {
        vector *= if value.abs() <= least {
            0.0
        } else {
            value.recip()
        };
    }
    meter.symmetric_product(vectors.t(), scaled.view())
}

/// Inverts in place, or returns false on meeting a pivot that is not above `least`.
///
/// With T = B A⁻¹ and S = D − T Bᵀ: [A Bᵀ; B D]⁻¹ = [A⁻¹ + Tᵀ S⁻¹ T, −Tᵀ S⁻¹; −S⁻¹ T, S⁻¹].
fn invert_definite(matrix: ArrayViewMut2<f64>, least: f64, meter: &Meter) -> Result<bool, Stopped> {
    if matrix.nrows() <= SMALL {
        return Ok(vectorized(
            #[inline(always)]
            || gauss_jordan(matrix, least),
        ));
    }
    let half = (matrix.nrows() / 2).next_multiple_of(4);
    let [mut first, above, mut below, mut second] = quarters(matrix, half);
    if !invert_definite(first.view_mut(), least, meter)? {
        return Ok(false);
    }
    let mut t = meter.product(below.view(), first.view())?;
    meter.symmetric(subtract_product, second.view_mut(), t.view(), above.view())?;
    if !invert_definite(second.view_mut(), least, meter)? {
        return Ok(false);
    }
    t *= -1.0;
    meter.product_into(below.view_mut(), second.view(), t.view())?;
    meter.symmetric(add_product, first, t.t(), below.view())?;
    transpose_into(above, below.view());
    Ok(true)
}

#[inline(always)]
fn gauss_jordan(mut matrix: ArrayViewMut2<f64>, least: f64) -> bool {
    let size = matrix.nrows();
    let mut rows = [[0.0; SMALL]; SMALL];
    for i in 0..size {
        for j in 0..size {
            rows[i][j] = matrix[(i, j)];
        }
    }
    for k in 0..size {
        let pivot = rows[k][k];
        if pivot.is_nan() || pivot <= least {
            return false;
        }
        // Sweeping keeps the matrix symmetric, so row k stands in for column k.
        let column = rows[k];
        let reciprocal = pivot.recip();
        let mut scaled = column.map(|value| value * reciprocal);
        scaled[k] = -reciprocal;
        for i in 0..size {
            for j in 0..SMALL {
                rows[i][j] = (-column[i]).mul_add(scaled[j], rows[i][j]);
            }
            rows[i][k] = scaled[i];
        }
        rows[k] = scaled;
    }
    for i in 0..size {
        for j in 0..=i {
            (matrix[(i, j)], matrix[(j, i)]) = (-rows[i][j], -rows[i][j]);
        }
    }
    true
}
