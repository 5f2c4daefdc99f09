//! `stacked`: learns from links that it hides from itself what a missing link looks like.
//!
//! Pairs whose entities both have links are learnt from links hidden at random, and the others
//! from entities hidden whole. No learner sees both kinds, and links have the same share of every
//! learner's examples, so none can find that an empty profile marks a hidden link.

mod bins;
mod examples;
mod features;
mod forest;
mod linear;
mod parts;
mod situation;
#[cfg(test)]
mod tests;

use crate::memory::footprint;
use crate::registry::{Parameters, within};
use crate::{Context, Model, ModelError};
use bins::{BATCH, Binned, Bins};
use examples::{Examples, ODDS};
use features::Sources;
use forest::Forest;
use linear::Linear;
use linkfold_numeric::share;
use linkfold_study::{Axis, Background, Training};
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use situation::{Degrees, Situation};

/// Pairs that are scored between two reports of progress.
const STRETCH: usize = 1 << 16;
/// The trees start from this share of the regression's logit, which leaves them room to overrule it.
const TRUST_IN_REGRESSION: f32 = 0.6;
/// Taken off the score of a pair with an unlinked entity. Where there is nothing to learn, noise
/// puts most warm pairs a little below their mean, and so would favour such a pair.
const COLD_HANDICAP: f64 = 0.2;

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Stacked {
    parts: u32,
    repeats: u32,
    negatives: u32,
    trees: u32,
    depth: u32,
    learning_rate: f64,
}

impl Default for Stacked {
    fn default() -> Self {
        Self {
            parts: 10,
            repeats: 2,
            negatives: 10,
            trees: 300,
            depth: 6,
            learning_rate: 0.03,
        }
    }
}

impl Parameters for Stacked {
    const KIND: &str = "stacked";
    const SUMMARY: &str = "Hides training links in turn, and boosts trees to tell them from \
        unknown pairs by the scores of many simple models";
    const SOURCE: &str = "linkfold's own";
    const DEPARTURES: &str = "Each part of the training links is hidden in turn. Its links, and \
        unknown pairs drawn mostly from those that look like links, are described without it: by \
        degrees, `katz`, `lrls`, `link-propagation`, paths of three links, ridge auto-encoders, and \
        neighbours' votes over the links, each supplied similarity and each side relation of the rows \
        or the columns. A logistic regression is fitted to that, and gradient-boosted trees correct \
        it. Pairs of an entity with no training link have smaller models of their own, learnt by \
        hiding whole entities; such an entity starts a little below an average one, so an empty \
        profile earns nothing. The score is a log likelihood ratio.";
    const MEANINGS: &[(&str, &str)] = &[
        (
            "parts",
            "the parts into which the training links are split, to be hidden in turn",
        ),
        (
            "repeats",
            "how often they are split anew; hiding stops early at 40,000 hidden links",
        ),
        ("negatives", "the unknown pairs drawn for each hidden link"),
        (
            "trees",
            "the number of trees; 0 leaves the regression alone",
        ),
        ("depth", "the most splits from the root of a tree to a leaf"),
        (
            "learning_rate",
            "the share of each tree's correction that is applied",
        ),
    ];
    const THRESHOLD: Option<f64> = Some(0.0);

    fn checked(self) -> Result<Self, String> {
        within("parts", self.parts, 2..=100)?;
        within("repeats", self.repeats, 1..=100)?;
        within("negatives", self.negatives, 1..=100)?;
        within("trees", self.trees, 0..=10_000)?;
        within("depth", self.depth, 1..=forest::MAX_DEPTH)?;
        within("learning_rate", self.learning_rate, 1e-4..=1.0)?;
        Ok(self)
    }

    fn trials() -> Vec<Self> {
        vec![Self {
            parts: 3,
            repeats: 1,
            negatives: 2,
            trees: 4,
            depth: 3,
            learning_rate: 0.3,
        }]
    }
}

impl Model for Stacked {
    fn score(&self, training: &Training, context: &Context) -> Result<Array2<f64>, ModelError> {
        let sources = Sources::new(training.background(), context)?;
        let degrees = Degrees::of(training.links());
        let mut scores = Array2::zeros(training.links().shape());
        for situation in Situation::ALL {
            let block = degrees.block(situation);
            if block.is_empty() {
                continue;
            }
            let examples = self.examples(training, &sources, situation, context)?;
            let Some(fitted) = self.fit(examples, situation, context)? else {
                block
                    .cells()
                    .for_each(|cell| scores[cell] = degrees.popularity(cell));
                continue;
            };
            let mut pairs = Binned::new(block.len());
            sources.describe(training, situation, context, &mut |feature| {
                pairs.push(&fitted.bins, block.cells().map(|cell| feature[cell]));
            })?;
            let prior = libm::log(ODDS);
            for (cell, logit) in block.cells().zip(fitted.logits(&pairs, context)?) {
                scores[cell] = fitted.comparable(logit.into(), situation) - prior;
            }
        }
        Ok(scores)
    }

    fn memory(&self, background: &Background, links: usize) -> u64 {
        let (features, kernels) = features::counts(background);
        let pairs = (background.count(Axis::Rows) * background.count(Axis::Columns)) as u64;
        let examples = self.most_examples(links);
        footprint(background, links, 3 + kernels, 3) + features * (pairs + 10 * examples)
    }
}

/// What was learnt of one situation.
struct Fitted {
    bins: Vec<Bins>,
    linear: Linear,
    forest: Forest,
    /// The true odds of a link over those among the examples.
    thinning: f64,
}

impl Stacked {
    /// `None` if there are not both links and unknown pairs to learn from.
    fn fit(
        &self,
        examples: Examples,
        situation: Situation,
        context: &Context,
    ) -> Result<Option<Fitted>, ModelError> {
        let Examples {
            columns,
            mut labels,
        } = examples;
        let Some(thinning) = labels.balance() else {
            return Ok(None);
        };
        let bins: Vec<Bins> = columns.iter().map(|values| Bins::of(values)).collect();
        let mut binned = Binned::new(labels.weights.len());
        for values in columns {
            binned.push(&bins, values.into_iter());
        }
        let mut linear = Linear::fit(&bins, &binned, &labels, context)?;
        if self.trees > 0 {
            linear.shrink(TRUST_IN_REGRESSION, libm::log(ODDS) as f32);
        }
        let mut start = vec![0.0; binned.len()];
        linear.add_logits(&binned, 0, &mut start);
        let forest = self.boost(&binned, &labels, start, situation, context)?;
        Ok(Some(Fitted {
            bins,
            linear,
            forest,
            thinning,
        }))
    }
}

impl Fitted {
    fn logits(&self, pairs: &Binned, context: &Context) -> Result<Vec<f32>, ModelError> {
        let mut logits = vec![0.0; pairs.len()];
        let total = pairs.len().div_ceil(STRETCH) as u32;
        for (nth, logits) in (0..).zip(logits.chunks_mut(STRETCH)) {
            context.monitor.progress("scoring", nth, total, None)?;
            if context.monitor.has_seen_enough() {
                break;
            }
            let batches = (nth as usize * STRETCH..)
                .step_by(BATCH)
                .zip(logits.chunks_mut(BATCH));
            share(context.monitor.threads(), batches, |(first, logits)| {
                self.linear.add_logits(pairs, first, logits);
                self.forest.add_logits(pairs, first, logits);
            });
        }
        Ok(logits)
    }

    /// A logit on the scale of the warm pairs. A cold learner says whether a pair is linked at all,
    /// of which it can be sure, and the warm one whether it is among the few hidden links. So the
    /// cold learner's chance, not its odds, is scaled to the same prior.
    fn comparable(&self, logit: f64, situation: Situation) -> f64 {
        match situation {
            Situation::WARM => logit,
            _ => -libm::log(libm::exp(-logit.max(-700.0)) + self.thinning) - COLD_HANDICAP,
        }
    }
}
