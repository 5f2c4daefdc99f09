//! One step of Adam in one pass over memory.

use crate::{share, vectorized};

const BETA_1: f64 = 0.9;
const BETA_2: f64 = 0.999;
const EPSILON: f32 = 1e-8;
/// Fewer parameters than this do not repay waking a thread.
const CHUNK: usize = 1 << 16;

/// A step with PyTorch's constants, and its weight decay: L2, added to the gradient.
#[derive(Clone, Copy)]
pub struct AdamStep {
    pub rate: f64,
    pub weight_decay: f64,
    /// The number of this step, from 1.
    pub time: usize,
}

impl AdamStep {
    /// m ← β₁m + (1 − β₁)g; v ← β₂v + (1 − β₂)g²; p ← p − rate · m̂ / (√v̂ + ε), where
    /// m̂ = m / (1 − β₁ᵗ) and v̂ = v / (1 − β₂ᵗ). All slices have one length.
    pub fn apply(self, p: &mut [f32], g: &[f32], [m, v]: [&mut [f32]; 2], threads: usize) {
        let unbias = |beta| 1.0 / (1.0 - libm::pow(beta, self.time as f64));
        let stride = (self.rate * unbias(BETA_1)) as f32;
        let spread = unbias(BETA_2).sqrt() as f32;
        let decay = self.weight_decay as f32;
        let moments = m.chunks_mut(CHUNK).zip(v.chunks_mut(CHUNK));
        let chunks = p.chunks_mut(CHUNK).zip(g.chunks(CHUNK)).zip(moments);
        share(threads, chunks, |((p, g), (m, v))| {
            vectorized(
                #[inline(always)]
                move || {
                    for ((p, g), (m, v)) in p.iter_mut().zip(g).zip(m.iter_mut().zip(v)) {
                        let g = p.mul_add(decay, *g);
                        *m = (g - *m).mul_add((1.0 - BETA_1) as f32, *m);
                        *v = g.mul_add(g, -*v).mul_add((1.0 - BETA_2) as f32, *v);
                        *p -= stride * *m / v.sqrt().mul_add(spread, EPSILON);
                    }
                },
            );
        });
    }
}
