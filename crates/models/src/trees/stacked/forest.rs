//! Gradient-boosted trees under the logistic loss, on binned features.

use super::Stacked;
use super::bins::{BATCH, BINS, Binned};
use super::examples::Labels;
use super::situation::Situation;
use crate::trees::tree::{Learner, Node, Split, Tree};
use crate::{Context, ModelError};
use linkfold_numeric::{sigmoid_each, vectorized};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use std::hint::select_unpredictable;

/// The deepest tree whose nodes a byte can number.
pub(super) const MAX_DEPTH: u32 = 7;

/// A cold situation has fewer features to combine, and gets a third of the trees, no deeper than this.
const COLD_DEPTH: u32 = 4;
/// Added to a leaf's curvature, which draws small leaves towards 0.
const PENALTY: f32 = 20.0;
const LEAST_CURVATURE: f32 = 8.0;
/// A node tries one feature in this many.
const FEATURE_STRIDE: usize = 4;
/// It tries one threshold in this many, from a random start, which smooths the steps of the forest.
const THRESHOLD_STRIDE: u8 = 8;

pub(super) struct Forest(Vec<Flat>);

/// A tree laid out so that a batch of samples goes through it with no branch.
struct Flat {
    /// The number of each branching node, its split, and the number of its left child.
    branches: Vec<(u8, Split<u8>, u8)>,
    leaves: [f32; 256],
}

impl Flat {
    fn new(tree: &Tree<u8>) -> Self {
        let (mut branches, mut leaves) = (Vec::new(), [0.0; 256]);
        for (at, node) in tree.nodes.iter().enumerate() {
            match *node {
                Node::Branch(split, left) => branches.push((at as u8, split, left as u8)),
                Node::Leaf(value) => leaves[at] = value as f32,
            }
        }
        Self { branches, leaves }
    }

    #[inline(always)]
    fn add_batch(&self, samples: &Binned, first: usize, logits: &mut [f32]) {
        let mut places = [0_u8; BATCH];
        for &(node, split, left) in &self.branches {
            let bins = &samples.columns[split.feature as usize][first..first + BATCH];
            for (place, &bin) in places.iter_mut().zip(bins) {
                let child = left + u8::from(bin > split.threshold);
                *place = select_unpredictable(*place == node, child, *place);
            }
        }
        for (logit, place) in logits.iter_mut().zip(places) {
            *logit += self.leaves[place as usize];
        }
    }
}

fn add_trees(trees: &[Flat], samples: &Binned, first: usize, logits: &mut [f32]) {
    vectorized(
        #[inline(always)]
        || {
            for (nth, logits) in logits.chunks_mut(BATCH).enumerate() {
                for tree in trees {
                    tree.add_batch(samples, first + nth * BATCH, logits);
                }
            }
        },
    );
}

impl Forest {
    /// Adds the logits of the samples from `first` on, which is a multiple of [`BATCH`].
    pub fn add_logits(&self, samples: &Binned, first: usize, logits: &mut [f32]) {
        add_trees(&self.0, samples, first, logits);
    }
}

impl Stacked {
    /// Grows trees that correct the examples' `logits`.
    pub(super) fn boost(
        &self,
        examples: &Binned,
        labels: &Labels,
        mut logits: Vec<f32>,
        situation: Situation,
        context: &Context,
    ) -> Result<Forest, ModelError> {
        let rng = situation.seed(context.seed).rng("trees");
        let mut learner = Newton::new(examples, self.learning_rate, rng);
        let mut trees = Vec::new();
        let (count, depth) = match situation {
            Situation::WARM => (self.trees, self.depth),
            _ => (self.trees.div_ceil(3), self.depth.min(COLD_DEPTH)),
        };
        for done in 0..count {
            context.monitor.progress("boosting", done, count, None)?;
            if context.monitor.has_seen_enough() {
                break;
            }
            let samples = learner.resample(&logits, labels);
            trees.push(Flat::new(&Tree::grow(&mut learner, samples, depth)?));
            add_trees(&trees[trees.len() - 1..], examples, 0, &mut logits);
        }
        Ok(Forest(trees))
    }
}

/// The loss's downward slope and its curvature, of one example or summed over several.
type Pull = [f32; 2];

/// Splits by the fall in the loss that a Newton step in each child would bring.
struct Newton<'a> {
    examples: &'a Binned,
    /// The same bins, example by example.
    lines: Vec<u8>,
    pulls: Vec<Pull>,
    features: Vec<u32>,
    rate: f64,
    rng: ChaCha8Rng,
}

impl<'a> Newton<'a> {
    fn new(examples: &'a Binned, rate: f64, rng: ChaCha8Rng) -> Self {
        let line = |at| {
            examples
                .columns
                .iter()
                .map(move |column: &Vec<u8>| column[at])
        };
        Self {
            examples,
            lines: (0..examples.len()).flat_map(line).collect(),
            pulls: vec![[0.0; 2]; examples.len()],
            features: (0..examples.columns.len() as u32).collect(),
            rate,
            rng,
        }
    }

    /// Draws the examples for the next tree, each with a chance that grows with its pull, and
    /// scales the pulls to make up for it. Most negatives soon have almost none.
    fn resample(&mut self, logits: &[f32], labels: &Labels) -> Vec<u32> {
        let mut chances = logits.to_vec();
        sigmoid_each(&mut chances);
        let mut draws = vec![0_u16; logits.len()];
        self.rng.fill(&mut draws[..]);
        let (mut samples, mut count) = (vec![0; logits.len() + 1], 0);
        for (at, (p, draw)) in chances.into_iter().zip(draws).enumerate() {
            let weight = labels.weights[at];
            let (slope, curvature) = (
                weight * (f32::from(labels.is_link[at]) - p),
                weight * p * (1.0 - p),
            );
            let chance = (6.0 * slope.abs()).clamp(0.02, 0.7);
            self.pulls[at] = [slope / chance, curvature / chance];
            samples[count] = at as u32;
            count += usize::from(f32::from(draw) < chance * 65536.0);
        }
        samples.truncate(count);
        samples
    }

    fn total(&self, samples: &[u32]) -> Pull {
        samples
            .iter()
            .fold([0.0; 2], |sum, &at| plus(sum, self.pulls[at as usize]))
    }

    fn split(&mut self, samples: &[u32]) -> Option<Split<u8>> {
        let total = self.total(samples);
        if total[1] < 2.0 * LEAST_CURVATURE {
            return None;
        }
        let width = self.features.len();
        let (tried, _) = self
            .features
            .partial_shuffle(&mut self.rng, width.div_ceil(FEATURE_STRIDE));
        let mut histograms = vec![[[0.0; 2]; BINS]; tried.len()];
        for &at in samples {
            let (line, pull) = (
                &self.lines[at as usize * width..][..width],
                self.pulls[at as usize],
            );
            for (histogram, &feature) in histograms.iter_mut().zip(&*tried) {
                let bin = &mut histogram[line[feature as usize] as usize % BINS];
                *bin = plus(*bin, pull);
            }
        }
        let merit = |[slope, curvature]: Pull| slope * slope / (curvature + PENALTY);
        let (mut best, mut split) = (merit(total), None);
        for (histogram, &feature) in histograms.iter().zip(&*tried) {
            let mut left = [0.0; 2];
            let start = self.rng.random_range(0..THRESHOLD_STRIDE);
            for (threshold, &bin) in (0..).zip(histogram) {
                left = plus(left, bin);
                if threshold % THRESHOLD_STRIDE != start {
                    continue;
                }
                let right = [total[0] - left[0], total[1] - left[1]];
                let both = merit(left) + merit(right);
                if both > best && left[1].min(right[1]) >= LEAST_CURVATURE {
                    (best, split) = (both, Some(Split { feature, threshold }));
                }
            }
        }
        split
    }
}

#[inline(always)]
fn plus(a: Pull, b: Pull) -> Pull {
    [a[0] + b[0], a[1] + b[1]]
}

impl Learner for Newton<'_> {
    type Value = u8;

    #[inline]
    fn value(&self, sample: u32, feature: u32) -> u8 {
        self.examples.columns[feature as usize][sample as usize]
    }

    fn splits(&mut self, level: &[&[u32]]) -> Result<Vec<Option<Split<u8>>>, ModelError> {
        Ok(level.iter().map(|samples| self.split(samples)).collect())
    }

    fn leaf(&mut self, samples: &[u32]) -> f64 {
        let [slope, curvature] = self.total(samples);
        self.rate * f64::from(slope / (curvature + PENALTY))
    }
}
