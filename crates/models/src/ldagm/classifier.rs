//! Training the classifier on all links and as many unknown pairs, and scoring every pair.

use super::net::{Net, Trainer};
use super::{Ldagm, run_stage};
use crate::{Context, ModelError};
use linkfold_numeric::neural::{Classifier, Dropout, Example, Features};
use linkfold_study::{Links, Pair};
use ndarray::Array2;
use rand::{RngExt, seq::SliceRandom};

impl Ldagm {
    /// The logit of every pair.
    pub(super) fn classify(
        &self,
        features: &Features,
        links: &Links,
        context: &Context,
    ) -> Result<Array2<f64>, ModelError> {
        let trainer = self.train(features, links, context)?;
        let snapshot = trainer.net().snapshot();
        let scorer =
            (self.design()).scorer(features, &snapshot.layers(), context.monitor.threads());
        let mut logits = Array2::zeros(links.shape());
        run_stage(context, "scoring", scorer.steps(), &mut |step, threads| {
            scorer.add(step, &mut logits, threads);
            None
        })?;
        Ok(logits)
    }

    /// Reports the mean loss of the epoch so far.
    fn train(
        &self,
        features: &Features,
        links: &Links,
        context: &Context,
    ) -> Result<Trainer, ModelError> {
        let seed = context.seed;
        let shapes = self.design().shapes(features.positions(), features.views());
        let net = Net::new(&shapes, &mut seed.rng("classifier"));
        let mut trainer = Trainer::new(net, self.weight_decay);
        let mut classifier = Classifier::new(self.design(), features);
        let mut examples = examples(
            links,
            links.sample_unknown(links.len(), &mut seed.rng("negatives")),
        );
        let (mut order, mut masks) = (seed.rng("batches"), seed.rng("dropout"));
        let batches = examples.len().div_ceil(self.batch);
        let (steps, mut losses) = (self.epochs * batches, 0.0);
        run_stage(context, "classifier", steps, &mut |step, threads| {
            let nth = step % batches;
            if nth == 0 {
                examples.shuffle(&mut order);
                losses = 0.0;
            }
            let batch = &examples[nth * self.batch..examples.len().min((nth + 1) * self.batch)];
            let dropout = Dropout {
                rate: self.dropout as f32,
                key: masks.random(),
            };
            let rate = self.rate() * (1.0 - step as f64 / steps as f64);
            losses += trainer.step(rate, threads, &mut |layers| {
                classifier.loss(layers, batch, dropout, threads)
            });
            Some(losses / (nth + 1) as f64)
        })?;
        Ok(trainer)
    }
}

fn examples(links: &Links, negatives: Vec<Pair>) -> Vec<Example> {
    let example = |pair: &Pair, linked| {
        let (row, column) = pair.cell();
        Example {
            row,
            column,
            linked,
        }
    };
    let positives = links.pairs().iter().map(|pair| example(pair, true));
    (positives.chain(negatives.iter().map(|pair| example(pair, false)))).collect()
}
