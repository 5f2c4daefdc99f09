//! The eigenvalues and eigenvectors of a tridiagonal matrix, by divide and conquer (Cuppen).

use super::meter::quarters;
use super::{Meter, Stopped, secular};
use ndarray::{Array2, ArrayViewMut2, Axis, Zip, s};

/// A coupling this weak, in a matrix whose largest entry is 1, is rounding error.
const NEGLIGIBLE: f64 = 4.0 * f64::EPSILON;

/// The halves of the matrix in which an eigenvector can be other than 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Support {
    First,
    Both,
    Second,
}

/// Replaces the diagonal by the eigenvalues, and the identity `vectors` by their eigenvectors, one
/// to a row.
pub(super) fn solve(
    diagonal: &mut [f64],
    beside: &[f64],
    mut vectors: ArrayViewMut2<f64>,
    meter: &Meter,
) -> Result<(), Stopped> {
    if diagonal.len() < 2 {
        return Ok(());
    }
    // T = diag(T₁, T₂) + |β| c cᵀ, where c is (1, sign β) at the cut and 0 elsewhere.
    let half = diagonal.len() / 2;
    let coupling = beside[half - 1];
    diagonal[half - 1] -= coupling.abs();
    diagonal[half] -= coupling.abs();
    let [first, _, _, second] = quarters(vectors.view_mut(), half);
    solve(&mut diagonal[..half], &beside[..half - 1], first, meter)?;
    solve(&mut diagonal[half..], &beside[half..], second, meter)?;
    merge(diagonal, vectors, half, coupling, meter)
}

/// In the basis of the halves' eigenvectors, the matrix is diag(values) + ρ z zᵀ with ‖z‖ = 1.
fn merge(
    values: &mut [f64],
    mut vectors: ArrayViewMut2<f64>,
    half: usize,
    coupling: f64,
    meter: &Meter,
) -> Result<(), Stopped> {
    let rho = 2.0 * coupling.abs();
    let at_cut = |i| vectors[(i, half - 1)] + coupling.signum() * vectors[(i, half)];
    let mut z: Vec<f64> = (0..values.len())
        .map(|i| at_cut(i) * std::f64::consts::FRAC_1_SQRT_2)
        .collect();
    let coupled = deflate(values, &mut z, rho, vectors.view_mut(), half);
    if coupled.is_empty() {
        return Ok(());
    }
    let poles: Vec<f64> = coupled.iter().map(|&(i, _)| values[i]).collect();
    let weights: Vec<f64> = coupled.iter().map(|&(i, _)| z[i]).collect();
    let (roots, mut mixtures) = secular::solve(&poles, &weights, rho, meter)?;

    // Sorting the old vectors by support leaves the zero blocks out of the products.
    let mut order: Vec<usize> = (0..coupled.len()).collect();
    order.sort_by_key(|&j| coupled[j].1);
    let mut unsorted = vec![0.0; order.len()];
    for row in super::cells(&mut mixtures).chunks_exact_mut(order.len()) {
        unsorted.copy_from_slice(row);
        (row.iter_mut().zip(&order)).for_each(|(cell, &j)| *cell = unsorted[j]);
    }
    let mut old = Array2::zeros((order.len(), values.len()));
    for (mut row, &j) in old.outer_iter_mut().zip(&order) {
        row.assign(&vectors.row(coupled[j].0));
    }
    let both = order.partition_point(|&j| coupled[j].1 < Support::Both);
    let second = order.partition_point(|&j| coupled[j].1 < Support::Second);
    let mut new = Array2::zeros(old.dim());
    let (left, right) = new.view_mut().split_at(Axis(1), half);
    let (early, late) = (s![.., ..second], s![.., both..]);
    meter.product_into(left, mixtures.slice(early), old.slice(s![..second, ..half]))?;
    meter.product_into(right, mixtures.slice(late), old.slice(s![both.., half..]))?;
    for ((&(i, _), root), vector) in coupled.iter().zip(roots).zip(new.outer_iter()) {
        values[i] = root;
        vectors.row_mut(i).assign(&vector);
    }
    Ok(())
}

/// Sets aside the eigenpairs that the coupling leaves alone: those with no part in z, and one of
/// any two with equal values, after a rotation. Returns the others by ascending value.
fn deflate(
    values: &mut [f64],
    z: &mut [f64],
    rho: f64,
    mut vectors: ArrayViewMut2<f64>,
    half: usize,
) -> Vec<(usize, Support)> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let tolerance = NEGLIGIBLE * values.iter().fold(1.0, |most, value| value.abs().max(most));
    let mut coupled: Vec<(usize, Support)> = Vec::with_capacity(order.len());
    for i in order {
        if rho * z[i].abs() <= tolerance {
            continue;
        }
        let mut support = if i < half {
            Support::First
        } else {
            Support::Second
        };
        if let Some(&(before, its_support)) = coupled.last() {
            let length = (z[i] * z[i] + z[before] * z[before]).sqrt();
            let (cos, sin) = (z[i] / length, -z[before] / length);
            let gap = values[i] - values[before];
            if (gap * cos * sin).abs() <= tolerance {
                let (a, b) = vectors.multi_slice_mut((s![before, ..], s![i, ..]));
                Zip::from(a)
                    .and(b)
                    .for_each(|a, b| (*a, *b) = (cos * *a + sin * *b, cos * *b - sin * *a));
                z[i] = length;
                values[before] += gap * sin * sin;
                values[i] -= gap * sin * sin;
                if support != its_support {
                    support = Support::Both;
                }
                coupled.pop();
            }
        }
        coupled.push((i, support));
    }
    coupled
}
