//! What describes an entity to the classifier: for every view A, its row of [A | Z], where Z is
//! the embedding that an auto-encoder finds for that view.

use super::net::{Net, Trainer};
use super::views::{Views, shared_product};
use super::{Ldagm, Variant, run_stage};
use crate::{Context, ModelError};
use linkfold_numeric::neural::{Autoencoder, Features};
use linkfold_study::Training;
use ndarray::{Array2, Array3, ArrayView1, Axis, s};

const RATE: f64 = 1e-3;
const WEIGHT_DECAY: f64 = 1e-5;

impl Ldagm {
    pub(super) fn features(
        &self,
        training: &Training,
        context: &Context,
    ) -> Result<Features, ModelError> {
        let report =
            |view| (context.monitor).progress("views", view as u32, self.views as u32, None);
        report(0)?;
        let mut views = Views::new(training);
        let (n, (rows, columns)) = (views.entities(), training.links().shape());
        let (paired, order) = (rows + columns, views.by_degree());
        let mut values = Array3::zeros((paired, n + self.embedded(), self.views));
        for view in 0..self.views {
            if view > 0 {
                report(view)?;
                views.advance(self.fusion, context.monitor.threads());
            }
            let adjacency = views.adjacency();
            (values.slice_mut(s![.., ..n, view])).assign(&adjacency.slice(s![..paired, ..]));
            if self.autoencoder {
                let embedding = self.embed(adjacency, &order, view, context)?;
                for (row, &entity) in embedding.rows().into_iter().zip(&order) {
                    if entity < paired {
                        values.slice_mut(s![entity, n.., view]).assign(&row);
                    }
                }
            }
        }
        Ok(Features { rows, values })
    }

    /// The embedding of the entities in `order`, which keeps alike ones together for speed.
    pub(super) fn embed(
        &self,
        adjacency: Array2<f32>,
        order: &[usize],
        view: usize,
        context: &Context,
    ) -> Result<Array2<f32>, ModelError> {
        let input = smoothed(&adjacency, self.variant, context.monitor.threads());
        let [input, target] = [input, adjacency].map(|matrix| matrix.select(Axis(0), order));
        let mut autoencoder = Autoencoder::new(input.view(), target.view(), self.embedding);
        let mut rng = context.seed.derive("view", view as u64).rng("auto-encoder");
        let mut trainer = Trainer::new(Net::new(&autoencoder.shapes(), &mut rng), WEIGHT_DECAY);
        let stage = format!("auto-encoder {} of {}", view + 1, self.views);
        let mut step = |_, threads| {
            let loss = trainer.step(RATE, threads, &mut |layers| {
                autoencoder.loss(layers, threads)
            });
            Some(loss)
        };
        run_stage(context, &stage, self.autoencoder_epochs, &mut step)?;
        Ok(autoencoder.embedding(&trainer.net().snapshot().layers()))
    }
}

/// The encoder's input: A + N(A) · A as released, and A · N(A) in the paper. N(A) = D^-½ A D^-½,
/// where D sums the magnitudes in each row.
pub(super) fn smoothed(adjacency: &Array2<f32>, variant: Variant, threads: usize) -> Array2<f32> {
    let scale = |row: ArrayView1<f32>| {
        let degree: f32 = row.iter().map(|value| value.abs()).sum();
        degree.max(1e-12).sqrt().recip()
    };
    let scales: Vec<f32> = adjacency.rows().into_iter().map(scale).collect();
    let cell = |(row, column)| scales[row] * adjacency[(row, column)] * scales[column];
    let normalised = Array2::from_shape_fn(adjacency.dim(), cell);
    match variant {
        Variant::Released => {
            shared_product(normalised.view(), adjacency.view(), threads) + adjacency
        }
        Variant::Paper => shared_product(adjacency.view(), normalised.view(), threads),
    }
}
