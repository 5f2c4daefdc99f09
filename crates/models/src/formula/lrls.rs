//! Laplacian regularised least squares: w (I + η(I − N(R)))⁻¹ Y + (1 − w) Y (I + η(I − N(C)))⁻¹.

use super::two_sided;
use crate::memory::footprint;
use crate::network::{Network, shifted};
use crate::progress::meter;
use crate::registry::{Parameters, within};
use crate::{Context, Model, ModelError};
use linkfold_numeric::linalg::inverse;
use linkfold_study::{Background, Gip, Training};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Lrls {
    eta: f64,
    weight: f64,
}

impl Default for Lrls {
    fn default() -> Self {
        Self {
            eta: 1.0,
            weight: 0.5,
        }
    }
}

impl Parameters for Lrls {
    const KIND: &str = "lrls";
    const SUMMARY: &str = "Smooths the links over each side's similarity, and averages the two";
    const SOURCE: &str = "LRLSHMDA (Wang et al., Scientific Reports 2017)";
    const DEPARTURES: &str = "If negative similarities leave an entity with no positive sum, it \
        is normalised by the sum of their magnitudes; a singular system is solved by least squares.";
    const MEANINGS: &[(&str, &str)] = &[
        ("eta", "the strength of the smoothing"),
        ("weight", "the share of the rows' side in the score"),
    ];

    fn checked(self) -> Result<Self, String> {
        within("eta", self.eta, 0.0..=1e6)?;
        within("weight", self.weight, 0.0..=1.0)?;
        Ok(self)
    }
}

impl Lrls {
    /// The score of each pair of groups.
    pub fn grouped(&self, network: &Network, context: &Context) -> Result<Array2<f64>, ModelError> {
        let meter = &meter(context, "smoothing");
        let smoother = |normalised| inverse(shifted(normalised, 1.0 + self.eta, -self.eta), meter);
        let [rows, columns] = network.normalised(Gip::Squashed);
        let scores = two_sided(
            &network.links,
            (&smoother(rows)?, |link| self.weight * network.weight(link)),
            (
                |link| (1.0 - self.weight) * network.weight(link),
                &smoother(columns)?,
            ),
            meter,
        )?;
        Ok(network.out_of_basis(scores))
    }
}

impl Model for Lrls {
    fn score(&self, training: &Training, context: &Context) -> Result<Array2<f64>, ModelError> {
        let network = Network::new(training);
        Ok(network.expand(&self.grouped(&network, context)?))
    }

    fn memory(&self, background: &Background, links: usize) -> u64 {
        footprint(background, links, 4, 2)
    }
}
