//! The hot operations of the `ldagm` networks, in single precision.
//!
//! Each loss comes with its gradient from one fused pass, because a backward step is cheapest
//! while the values of its forward step are still in cache.

mod adam;
mod autoencoder;
mod classifier;

pub use adam::AdamStep;
pub use autoencoder::Autoencoder;
pub use classifier::{Classifier, Design, Dropout, Example, Features, Reading, Scorer};

use crate::{add_scaled, vectorized};
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut1};

/// The parameters of x ↦ x W + b.
#[derive(Clone, Copy)]
pub struct Layer<'a> {
    /// Inputs × outputs, row after row.
    pub weights: &'a [f32],
    pub bias: &'a [f32],
}

impl<'a> Layer<'a> {
    fn matrix(self) -> ArrayView2<'a, f32> {
        let shape = (self.weights.len() / self.bias.len(), self.bias.len());
        ArrayView2::from_shape(shape, self.weights).expect("the slice holds whole rows")
    }
}

/// The derivative of a loss by the parameters of one [`Layer`].
#[derive(Clone, Debug, PartialEq)]
pub struct Gradient {
    pub weights: Array2<f32>,
    pub bias: Array1<f32>,
}

impl Gradient {
    fn zeros(layer: &Layer) -> Self {
        Self {
            weights: Array2::zeros(layer.matrix().dim()),
            bias: Array1::zeros(layer.bias.len()),
        }
    }
}

/// A mean loss, and its gradient layer by layer.
#[derive(Clone, Debug, PartialEq)]
pub struct Loss {
    pub value: f32,
    pub gradients: Vec<Gradient>,
}

/// Adds each row to `sums` in turn.
fn add_rows(sums: ArrayViewMut1<f32>, rows: ArrayView2<f32>) {
    let sums = sums.into_slice().expect("a bias is contiguous");
    for row in rows.rows() {
        let row = row.to_slice().expect("rows are contiguous");
        vectorized(
            #[inline(always)]
            || add_scaled(sums, 1.0, row),
        );
    }
}

#[inline(always)]
fn relu(x: f32) -> f32 {
    if x > 0.0 { x } else { 0.0 }
}
