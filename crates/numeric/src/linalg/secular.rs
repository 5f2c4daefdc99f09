//! The eigenpairs of D + ρ z zᵀ, whose eigenvalues are the roots of 1/ρ + Σ zⱼ² / (dⱼ − λ).

use super::{Meter, Stopped, cells};
use crate::{dot, vectorized};
use ndarray::Array2;

const LANES: usize = 4;
/// A root takes about five steps; this many would let bisection alone find it.
const MOST_STEPS: usize = 200;

/// The eigenvalues, and the eigenvectors one to a row. The poles d must rise strictly, and no zⱼ
/// may be 0.
pub(super) fn solve(
    poles: &[f64],
    z: &[f64],
    rho: f64,
    meter: &Meter,
) -> Result<(Vec<f64>, Array2<f64>), Stopped> {
    let size = poles.len();
    if size == 1 {
        return Ok((vec![poles[0] + rho * z[0] * z[0]], Array2::eye(1)));
    }
    let squares: Vec<f64> = z.iter().map(|z| z * z).collect();
    let mut roots = Vec::with_capacity(size);
    let mut vectors = Array2::zeros((size, size));
    // The z for which the computed roots are exact gives orthogonal vectors (Gu and Eisenstat):
    // zⱼ² ∝ −Πᵢ (dⱼ − λᵢ) / Πᵢ≠ⱼ (dⱼ − dᵢ).
    let mut exact = vec![-1.0; size];
    for (i, distances) in cells(&mut vectors).chunks_exact_mut(size).enumerate() {
        vectorized(
            #[inline(always)]
            || {
                let (origin, offset) = root(i, poles, &squares, rho);
                roots.push(origin + offset);
                let own = poles[i];
                for ((distance, exact), &pole) in distances.iter_mut().zip(&mut exact).zip(poles) {
                    *distance = (pole - origin) - offset;
                    *exact *= *distance / if pole == own { 1.0 } else { pole - own };
                }
            },
        );
        meter.spend(64 * size)?;
    }
    for (exact, &z) in exact.iter_mut().zip(z) {
        *exact = exact.abs().sqrt().copysign(z);
    }
    vectorized(
        #[inline(always)]
        || {
            for vector in cells(&mut vectors).chunks_exact_mut(size) {
                for (entry, exact) in vector.iter_mut().zip(&exact) {
                    *entry = exact / *entry;
                }
                let scale = dot(vector, vector).sqrt().recip();
                vector.iter_mut().for_each(|entry| *entry *= scale);
            }
        },
    );
    Ok((roots, vectors))
}

/// The root just above pole `i`, as the nearer pole and an offset from it, which keeps its distance
/// to every pole accurate.
#[inline(always)]
fn root(i: usize, poles: &[f64], squares: &[f64], rho: f64) -> (f64, f64) {
    let is_last = i + 1 == poles.len();
    let cut = if is_last { i } else { i + 1 };
    let width = if is_last {
        2.0 * rho
    } else {
        poles[i + 1] - poles[i]
    };
    let (mut origin, mut offset) = (poles[i], width / 2.0);
    let (mut low, mut high) = (0.0, width);
    for step in 0..MOST_STEPS {
        let (left, left_slope) = terms(&poles[..cut], &squares[..cut], origin, offset);
        let (right, right_slope) = terms(&poles[cut..], &squares[cut..], origin, offset);
        let value = rho.recip() + left + right;
        let noise = 8.0 * (left.abs() + right.abs()) + offset.abs() * (left_slope + right_slope);
        if value.abs() <= f64::EPSILON * (noise + rho.recip()) {
            break;
        }
        if value > 0.0 {
            high = offset;
        } else if step == 0 && !is_last {
            (origin, offset) = (poles[i + 1], -offset);
            (low, high) = (offset, 0.0);
        } else {
            low = offset;
        }
        // Each sum is matched, in value and slope, by a constant and one pole (Li's middle way):
        // c + s / (p − x) + t / (q − x) = 0, that is c x² − a x + b = 0, since p or q is 0.
        let (p, q) = (poles[cut - 1] - origin, poles[cut] - origin);
        let (to_p, to_q) = (p - offset, q - offset);
        let c = value - to_p * left_slope - to_q * right_slope;
        let (s, t) = (to_p * to_p * left_slope, to_q * to_q * right_slope);
        let (a, b) = (c * (p + q) + s + t, s * q + t * p);
        let spread = (a * a - 4.0 * b * c).abs().sqrt();
        let spread = if is_last { spread } else { -spread };
        let next = if a * spread >= 0.0 {
            (a + spread) / (2.0 * c)
        } else {
            2.0 * b / (a - spread)
        };
        let next = if low < next && next < high {
            next
        } else {
            low.midpoint(high)
        };
        if next == low || next == high {
            break;
        }
        offset = next;
    }
    (origin, offset)
}

/// Σ zⱼ² / (dⱼ − λ) and its derivative, at λ = origin + offset.
#[inline(always)]
fn terms(poles: &[f64], squares: &[f64], origin: f64, offset: f64) -> (f64, f64) {
    let (mut values, mut slopes) = ([0.0; LANES], [0.0; LANES]);
    let (pole_chunks, last_poles) = poles.as_chunks::<LANES>();
    let (square_chunks, last_squares) = squares.as_chunks::<LANES>();
    for (poles, squares) in pole_chunks.iter().zip(square_chunks) {
        for l in 0..LANES {
            let reciprocal = ((poles[l] - origin) - offset).recip();
            values[l] += squares[l] * reciprocal;
            slopes[l] += squares[l] * reciprocal * reciprocal;
        }
    }
    let (values, slopes) = std::hint::black_box((values, slopes));
    let (mut value, mut slope) = (values.iter().sum(), slopes.iter().sum());
    for (pole, square) in last_poles.iter().zip(last_squares) {
        let reciprocal = ((pole - origin) - offset).recip();
        value += square * reciprocal;
        slope += square * reciprocal * reciprocal;
    }
    (value, slope)
}
