//! Ridge logistic regression. It is smooth where trees are steps, and needs fewer examples.

use super::bins::{Binned, Bins};
use super::examples::Labels;
use crate::progress::meter;
use crate::{Context, ModelError};
use linkfold_numeric::linalg::inverse;
use linkfold_numeric::{dot, product, sigmoid};
use ndarray::{Array2, Axis};

const NEWTON_STEPS: u32 = 8;
const PENALTY: f64 = 150.0;
const INTERCEPT_PENALTY: f64 = 0.01;
/// Examples whose inputs are spelt out at a time.
const STRETCH: usize = 512;

/// A number for each bin of a feature. Any byte is a valid index.
type Table = [f32; 256];

pub(super) struct Linear {
    /// What each bin of each feature adds to the logit.
    tables: Vec<Table>,
    intercept: f32,
}

impl Linear {
    pub fn fit(
        bins: &[Bins],
        examples: &Binned,
        labels: &Labels,
        context: &Context,
    ) -> Result<Self, ModelError> {
        let inputs: Vec<Table> = (bins.iter().zip(&examples.columns))
            .map(|(bins, column)| standardised(bins, &column[..examples.len()]))
            .collect();
        let with = |coefficients: &Array2<f64>| Self {
            tables: (inputs.iter().zip(coefficients))
                .map(|(table, &factor)| table.map(|input| input * factor as f32))
                .collect(),
            intercept: coefficients[(inputs.len(), 0)] as f32,
        };
        let mut coefficients = Array2::zeros((inputs.len() + 1, 1));
        for _ in 0..NEWTON_STEPS {
            context.monitor.progress("regression", 0, 1, None)?;
            let (mut curvature, mut slope) =
                with(&coefficients).derivatives(&inputs, examples, labels);
            for at in 0..=inputs.len() {
                let penalty = if at < inputs.len() {
                    PENALTY
                } else {
                    INTERCEPT_PENALTY
                };
                curvature[(at, at)] += penalty;
                slope[(at, 0)] -= penalty * coefficients[(at, 0)];
            }
            let inverted = inverse(curvature, &meter(context, "regression"))?;
            coefficients += &product(inverted.view(), slope.view());
        }
        Ok(with(&coefficients))
    }

    /// Xᵀ diag(w p (1 − p)) X and Xᵀ w (y − p), where the last column of X is 1.
    fn derivatives(
        &self,
        inputs: &[Table],
        examples: &Binned,
        labels: &Labels,
    ) -> (Array2<f64>, Array2<f64>) {
        let width = inputs.len() + 1;
        let (mut curvature, mut slope) = (Array2::zeros((width, width)), Array2::zeros((width, 1)));
        for first in (0..examples.len()).step_by(STRETCH) {
            let count = STRETCH.min(examples.len() - first);
            let mut logits = vec![0.0; count];
            self.add_logits(examples, first, &mut logits);
            let (roots, residuals): (Vec<f32>, Vec<f32>) = (logits.iter().zip(first..))
                .map(|(&logit, at)| {
                    let (p, weight) = (sigmoid(logit), labels.weights[at]);
                    let root = (weight * (p * (1.0 - p)).max(1e-6)).sqrt();
                    (root, weight * (f32::from(labels.is_link[at]) - p) / root)
                })
                .unzip();
            let mut scaled = Vec::with_capacity(width * count);
            for (table, column) in inputs.iter().zip(&examples.columns) {
                let cells = column[first..].iter().zip(&roots);
                scaled.extend(cells.map(|(&bin, root)| table[bin as usize] * root));
            }
            scaled.extend(&roots);
            let scaled = Array2::from_shape_vec((width, count), scaled).expect("a full table");
            curvature += &product(scaled.view(), scaled.t()).mapv(f64::from);
            slope += &product(
                scaled.view(),
                ndarray::aview1(&residuals).insert_axis(Axis(1)),
            )
            .mapv(f64::from);
        }
        (curvature, slope)
    }

    /// Keeps this share of each logit's distance from `centre`.
    pub fn shrink(&mut self, share: f32, centre: f32) {
        self.tables
            .as_flattened_mut()
            .iter_mut()
            .for_each(|term| *term *= share);
        self.intercept = centre + share * (self.intercept - centre);
    }

    /// Adds the logits of the samples from `first` on.
    pub fn add_logits(&self, samples: &Binned, first: usize, logits: &mut [f32]) {
        logits.iter_mut().for_each(|logit| *logit += self.intercept);
        for (table, column) in self.tables.iter().zip(&samples.columns) {
            for (logit, &bin) in logits.iter_mut().zip(&column[first..]) {
                *logit += table[bin as usize];
            }
        }
    }
}

/// The regression's input for each bin: asinh(value / scale), which tames long tails as a logarithm
/// would, brought to mean 0 and variance 1.
fn standardised(bins: &Bins, column: &[u8]) -> Table {
    let mut shares = vec![0.0; bins.means.len()];
    for &bin in column {
        shares[bin as usize] += 1.0 / column.len() as f64;
    }
    let mean_of = |values: &[f64]| dot(values, &shares);
    let sizes: Vec<f64> = bins.means.iter().map(|mean| mean.abs().into()).collect();
    let scale = 0.3 * mean_of(&sizes) + 1e-30;
    let inputs: Vec<f64> = bins
        .means
        .iter()
        .map(|&mean| libm::asinh(f64::from(mean) / scale))
        .collect();
    let mean = mean_of(&inputs);
    let squares: Vec<f64> = inputs
        .iter()
        .map(|input| (input - mean) * (input - mean))
        .collect();
    let spread = mean_of(&squares).sqrt() + 1e-3;
    let mut table = [0.0; 256];
    for (cell, input) in table.iter_mut().zip(inputs) {
        *cell = ((input - mean) / spread) as f32;
    }
    table
}
