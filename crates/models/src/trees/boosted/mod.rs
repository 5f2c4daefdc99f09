//! `boosted-trees`: AdaBoost on a pair's rows of the two similarities and its borrowed score.
//!
//! It works on the groups of a [`Network`] throughout: alike pairs are one weighted sample, and
//! alike features are one feature.

mod clusters;
mod features;
mod gini;
#[cfg(test)]
mod tests;

use super::tree::Tree;
use crate::formula::LinkPropagation;
use crate::memory::{factor_footprint, footprint};
use crate::network::Network;
use crate::registry::{Parameters, within};
use crate::{Context, Model, ModelError};
use clusters::Clusters;
use features::Features;
use gini::{Gini, Sample};
use linkfold_study::{Background, Pair, Training};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

/// The error that a tree with no mistakes is taken to have.
const LEAST_ERROR: f64 = 1e-10;

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub(super) struct BoostedTrees {
    trees: u32,
    depth: u32,
    clusters: u32,
    propagation: bool,
    sigma: f64,
    reweighting: Reweighting,
}

/// The numbers that stand for the two classes in the update of the weights.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reweighting {
    /// 0 and 1
    Paper,
    /// −1 and 1
    Classic,
}

impl Default for BoostedTrees {
    fn default() -> Self {
        Self {
            trees: 30,
            depth: 7,
            clusters: 23,
            propagation: true,
            sigma: LinkPropagation::default().sigma,
            reweighting: Reweighting::Paper,
        }
    }
}

impl Parameters for BoostedTrees {
    const KIND: &str = "boosted-trees";
    const SUMMARY: &str = "Boosts decision trees on both entities' similarities and a propagated \
        score, against negatives drawn evenly from k-means clusters";
    const SOURCE: &str = "IRJET 9(7), 2022; after ABHMDA (doi 10.3389/fmicb.2018.02440)";
    const DEPARTURES: &str = "The paper does not say how propagation meets the trees. Here a \
        pair's propagated score, less the part that comes from its own link, is one more feature. \
        The similarities are normalised before they are propagated over. Similarities, clusters \
        and negatives are rebuilt from the training links of each fold.";
    const MEANINGS: &[(&str, &str)] = &[
        (
            "trees",
            "the most trees; boosting stops early at an error of 0 or ½",
        ),
        ("depth", "the most splits from the root of a tree to a leaf"),
        (
            "clusters",
            "the k-means clusters from which negatives are drawn",
        ),
        (
            "propagation",
            "whether the propagated score is a feature; `false` gives ABHMDA",
        ),
        ("sigma", "how far a link spreads in the propagation"),
        (
            "reweighting",
            "the classes in the weight update: `paper` (0, 1) or `classic` (−1, 1)",
        ),
    ];

    fn checked(self) -> Result<Self, String> {
        within("trees", self.trees, 1..=10_000)?;
        within("depth", self.depth, 1..=64)?;
        within("clusters", self.clusters, 1..=1000)?;
        LinkPropagation { sigma: self.sigma }.checked()?;
        Ok(self)
    }

    fn trials() -> Vec<Self> {
        let small = |propagation, reweighting| Self {
            trees: 4,
            depth: 3,
            clusters: 5,
            propagation,
            reweighting,
            ..Self::default()
        };
        vec![
            small(true, Reweighting::Paper),
            small(false, Reweighting::Classic),
        ]
    }
}

impl Model for BoostedTrees {
    fn score(&self, training: &Training, context: &Context) -> Result<Array2<f64>, ModelError> {
        let network = Network::new(training);
        let propagation = LinkPropagation { sigma: self.sigma };
        let borrowed = (self.propagation).then(|| propagation.borrowed(&network, context));
        let features = Features::new(&network, borrowed.transpose()?);

        let quota = training.links().len().div_ceil(self.clusters as usize);
        let negatives = Clusters::of(&features, &network, self.clusters as usize, context)?
            .draw(quota, &mut context.seed.rng("negatives"));
        let samples = samples(&network, negatives);
        let mut scores = Array2::zeros(network.links.shape());
        if !samples.is_empty() {
            let learner = Gini::new(&features, &network, samples, context)?;
            self.boost(learner, context, |tree, vote| {
                features.add_votes(tree, vote, &mut scores)
            })?;
        }
        drop(features);
        Ok(network.expand(&scores))
    }

    fn memory(&self, background: &Background, links: usize) -> u64 {
        let propagation = LinkPropagation { sigma: self.sigma }.memory(background, links);
        let centres = factor_footprint(background, 3 * u64::from(self.clusters));
        propagation.max(footprint(background, links, 1, 3) + centres + 400 * links as u64)
    }
}

/// The links and the negatives as pairs of groups, each pair of entities weighing 1/n.
fn samples(network: &Network, negatives: Vec<(Pair, u64)>) -> Vec<Sample> {
    let links = (network.links.pairs().iter()).map(|&link| (link, network.pairs_in(link), true));
    let negatives = negatives
        .into_iter()
        .map(|(pair, count)| (pair, count, false));
    let counted: Vec<_> = links.chain(negatives).collect();
    let total: u64 = counted.iter().map(|sample| sample.1).sum();
    let sample = |(pair, count, is_link)| Sample {
        pair,
        weight: count as f64 / total as f64,
        is_link,
    };
    counted.into_iter().map(sample).collect()
}

impl BoostedTrees {
    /// Hands each tree to `keep` with its vote α = ½ ln((1 − e) / e), where e is the weight that
    /// the tree gets wrong. Then w ← w exp(−α y h) / (2√(e(1 − e))), with no renormalising.
    fn boost(
        &self,
        mut learner: Gini,
        context: &Context,
        mut keep: impl FnMut(&Tree<f32>, f64),
    ) -> Result<(), ModelError> {
        for done in 0..self.trees {
            let tree = learner.grow(self.depth, (done, self.trees))?;
            let outcomes = || learner.samples.iter().zip(&learner.guesses);
            let mistakes = || outcomes().filter(|(sample, guess)| sample.is_link != **guess);
            let is_perfect = mistakes().next().is_none();
            let error: f64 = mistakes().map(|(sample, _)| sample.weight).sum();
            let error = error.max(LEAST_ERROR);
            if error >= 0.5 && done > 0 {
                break;
            }
            let vote = 0.5 * libm::log((1.0 - error) / error);
            keep(&tree, vote);
            if is_perfect || context.monitor.has_seen_enough() {
                break;
            }
            let growth = 0.5 / (error * (1.0 - error)).sqrt();
            let [lighter, heavier] = [-vote, vote].map(|power| growth * libm::exp(power));
            for (sample, &guess) in learner.samples.iter_mut().zip(&learner.guesses) {
                sample.weight *= match self.reweighting {
                    Reweighting::Paper if sample.is_link && guess => lighter,
                    Reweighting::Paper => growth,
                    Reweighting::Classic if sample.is_link == guess => lighter,
                    Reweighting::Classic => heavier,
                };
            }
        }
        Ok(())
    }
}
