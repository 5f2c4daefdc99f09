//! Votes through common neighbours: a R Y + (1 − a) Y C, with similarities from the links alone.

use super::two_sided;
use crate::memory::footprint;
use crate::progress::meter;
use crate::registry::{Parameters, within};
use crate::{Context, Model, ModelError};
use linkfold_study::{Background, Training};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub(super) struct BipartiteNetwork {
    weight: f64,
}

impl Default for BipartiteNetwork {
    fn default() -> Self {
        Self { weight: 0.5 }
    }
}

impl Parameters for BipartiteNetwork {
    const KIND: &str = "bipartite-network";
    const SUMMARY: &str = "Votes of the entities that share neighbours; needs only the links";
    const SOURCE: &str = "Ping et al., IEEE/ACM TCBB 16(2), 2019";
    const DEPARTURES: &str = "Only the outline is the paper's; the weighting is linkfold's own. A \
        neighbour weighs 1 / its degree. The similarity of two entities is the weight of their \
        common neighbours over the geometric mean of the weights of all their neighbours. Two with \
        no common neighbour get the mean similarity between their neighbours.";
    const MEANINGS: &[(&str, &str)] = &[("weight", "the share of the rows' side in the score")];

    fn checked(self) -> Result<Self, String> {
        within("weight", self.weight, 0.0..=1.0)?;
        Ok(self)
    }
}

impl Model for BipartiteNetwork {
    fn score(&self, training: &Training, context: &Context) -> Result<Array2<f64>, ModelError> {
        let meter = &meter(context, "neighbourhoods");
        let [rows, columns] = training.neighbourhoods(meter)?;
        let (left, right) = ((&rows, |_| self.weight), (|_| 1.0 - self.weight, &columns));
        Ok(two_sided(training.links(), left, right, meter)?)
    }

    fn memory(&self, background: &Background, links: usize) -> u64 {
        footprint(background, links, 2, 2)
    }
}
