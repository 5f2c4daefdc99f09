//! Householder reduction of a symmetric matrix to tridiagonal form, and the way back.

use super::{Meter, Stopped, cells};
use crate::{add_scaled, dot, subtract_product, vectorized};
use ndarray::{Array2, s};

const LANES: usize = 8;
/// Reflections that are applied together, as matrix products.
const BLOCK: usize = 48;

/// T = H₁ ⋯ Hₙ₋₁ A Hₙ₋₁ ⋯ H₁, with Hₖ = I − uₖ uₖᵀ.
pub(super) struct Tridiagonal {
    pub diagonal: Vec<f64>,
    pub beside: Vec<f64>,
    /// Row k is uₖ, which is 0 from column k on.
    reflections: Array2<f64>,
}

impl Tridiagonal {
    pub fn of(mut matrix: Array2<f64>, meter: &Meter) -> Result<Self, Stopped> {
        let size = matrix.nrows();
        let mut diagonal = vec![0.0; size];
        let mut beside = vec![0.0; size.saturating_sub(1)];
        // A reflection changes A by −v wᵀ − w vᵀ. That is put off until the pass that forms A u for
        // the next one, so that each step reads the lower triangle once.
        let [mut v, mut w, mut image] = [(); 3].map(|()| vec![0.0; size]);
        for k in (0..size).rev() {
            let (above, rest) = cells(&mut matrix).split_at_mut(k * size);
            let row = &mut rest[..size];
            vectorized(
                #[inline(always)]
                || {
                    add_scaled(&mut row[..=k], -v[k], &w[..=k]);
                    add_scaled(&mut row[..=k], -w[k], &v[..=k]);
                    diagonal[k] = row[k];
                    row[k..].fill(0.0);
                    if k == 0 {
                        return;
                    }
                    let u = &mut row[..k];
                    beside[k - 1] = reflect(u);
                    for (i, row) in above.chunks_exact_mut(size).enumerate() {
                        update_and_multiply(&mut row[..=i], &v, &w, u, &mut image);
                    }
                    let overlap = dot(&image[..k], u);
                    add_scaled(&mut image[..k], -0.5 * overlap, u);
                    v[..k].copy_from_slice(u);
                    std::mem::swap(&mut w, &mut image);
                },
            );
            meter.spend(4 * k * k)?;
        }
        Ok(Self {
            diagonal,
            beside,
            reflections: matrix,
        })
    }

    /// Turns eigenvectors of T, one to a row, into those of A: Z ← Z H₁ ⋯ Hₙ₋₁.
    pub fn restore(&self, vectors: &mut Array2<f64>, meter: &Meter) -> Result<(), Stopped> {
        let size = self.diagonal.len();
        for start in (0..size).step_by(BLOCK) {
            let end = size.min(start + BLOCK);
            // A run of reflections is I − Uᵀ M, where (I + the strict upper part of U Uᵀ) M = U.
            let u = self.reflections.slice(s![start..end, ..end]);
            let overlaps = meter.product(u, u.t())?;
            let mut m = u.as_standard_layout().into_owned();
            vectorized(
                #[inline(always)]
                || {
                    for j in (0..end - start).rev() {
                        let (own, later) = cells(&mut m)[j * end..].split_at_mut(end);
                        for (l, later) in later.chunks_exact(end).enumerate() {
                            add_scaled(own, -overlaps[(j, j + 1 + l)], later);
                        }
                    }
                },
            );
            let z = vectors.slice_mut(s![.., ..end]);
            let along = meter.product(z.view(), u.t())?;
            meter.in_pieces(subtract_product, z, along.view(), m.view())?;
        }
        Ok(())
    }
}

/// Replaces x by the u for which (I − u uᵀ) x is 0 but for its last entry, and returns that entry.
#[inline(always)]
fn reflect(x: &mut [f64]) -> f64 {
    let end = x.len() - 1;
    let (last, others) = (x[end], dot(&x[..end], &x[..end]));
    if others < 1e-100 {
        x.fill(0.0);
        return last;
    }
    let norm = last.mul_add(last, others).sqrt().copysign(last);
    x[end] += norm;
    let scale = (norm * x[end]).sqrt().recip();
    x.iter_mut().for_each(|value| *value *= scale);
    -norm
}

/// Subtracts v wᵀ + w vᵀ from one row of the lower triangle, and adds its part of A u to `image`.
/// Rows must come in order, since each starts its own entry of `image`.
#[inline(always)]
fn update_and_multiply(row: &mut [f64], v: &[f64], w: &[f64], u: &[f64], image: &mut [f64]) {
    let i = row.len() - 1;
    let (own_v, own_w, own_u) = (-v[i], -w[i], u[i]);
    let mut sums = [0.0; LANES];
    let whole = i / LANES * LANES;
    let inputs = [v, w, u].map(|vector| vector[..whole].as_chunks::<LANES>().0);
    let rows = row[..whole].as_chunks_mut::<LANES>().0;
    let images = image[..whole].as_chunks_mut::<LANES>().0;
    for (at, (row, image)) in rows.iter_mut().zip(images).enumerate() {
        let (v, w, u) = (inputs[0][at], inputs[1][at], inputs[2][at]);
        let (mut new, mut sum) = (*row, *image);
        for l in 0..LANES {
            new[l] = own_v.mul_add(w[l], own_w.mul_add(v[l], new[l]));
            sums[l] = new[l].mul_add(u[l], sums[l]);
            sum[l] = new[l].mul_add(own_u, sum[l]);
        }
        (*row, *image) = (new, sum);
    }
    let mut total = std::hint::black_box(sums).iter().sum::<f64>();
    image[i] = 0.0;
    for j in whole..=i {
        row[j] = own_v.mul_add(w[j], own_w.mul_add(v[j], row[j]));
        total = row[j].mul_add(u[j], total);
        image[j] = row[j].mul_add(own_u, image[j]);
    }
    image[i] = total;
}
