//! A random walk with restart on both sides: F ← α (N(R) F + F N(C))/2 + (1 − α) F₀, F₀ = Y/ΣY.

use super::two_sided;
use crate::memory::footprint;
use crate::network::Network;
use crate::progress::meter;
use crate::registry::{Parameters, within};
use crate::{Context, Model, ModelError};
use linkfold_study::{Background, Gip, Training};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub(super) struct BiRandomWalk {
    alpha: f64,
    steps: u32,
}

impl Default for BiRandomWalk {
    fn default() -> Self {
        Self {
            alpha: 0.4,
            steps: 2,
        }
    }
}

impl Parameters for BiRandomWalk {
    const KIND: &str = "bi-random-walk";
    const SUMMARY: &str = "Walks from the links along both similarities, with restarts";
    const SOURCE: &str = "BiRWHMDA (Zou et al., PLoS ONE 2017)";
    const DEPARTURES: &str = "Both sides take the same number of steps. Negative similarities are \
        normalised as in `lrls`.";
    const MEANINGS: &[(&str, &str)] = &[
        ("alpha", "the chance of walking on rather than restarting"),
        ("steps", "the number of steps"),
    ];

    fn checked(self) -> Result<Self, String> {
        within("alpha", self.alpha, 0.0..=1.0)?;
        within("steps", self.steps, 1..=1000)?;
        Ok(self)
    }
}

impl Model for BiRandomWalk {
    fn score(&self, training: &Training, context: &Context) -> Result<Array2<f64>, ModelError> {
        let meter = &meter(context, "walks");
        let network = Network::new(training);
        let [rows, columns] = network.normalised(Gip::Squashed);
        let start = |link| network.weight(link) / training.links().len() as f64;
        let restarted = |mut walked: Array2<f64>| {
            walked *= self.alpha / 2.0;
            for &link in network.links.pairs() {
                walked[link.cell()] += (1.0 - self.alpha) * start(link);
            }
            walked
        };
        let first = two_sided(&network.links, (&rows, start), (start, &columns), meter)?;
        let mut scores = restarted(first);
        for _ in 1..self.steps {
            let mut walked = meter.product(rows.view(), scores.view())?;
            meter.add_product(walked.view_mut(), scores.view(), columns.view())?;
            scores = restarted(walked);
        }
        Ok(network.expand(&network.out_of_basis(scores)))
    }

    fn memory(&self, background: &Background, links: usize) -> u64 {
        footprint(background, links, 2, 2)
    }
}
