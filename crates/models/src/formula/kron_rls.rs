//! Regularised least squares on the Kronecker product of the similarities: with R = U a Uᵀ and
//! C = V b Vᵀ, the scores are U (UᵀYV ∘ ab / (ab + σ)) Vᵀ.

use crate::memory::footprint;
use crate::network::Network;
use crate::progress::meter;
use crate::registry::{Parameters, within};
use crate::{Context, Model, ModelError};
use linkfold_numeric::linalg::Eigen;
use linkfold_study::{Background, Training};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub(super) struct KronRls {
    sigma: f64,
}

impl Default for KronRls {
    fn default() -> Self {
        Self { sigma: 1.0 }
    }
}

impl Parameters for KronRls {
    const KIND: &str = "kron-rls";
    const SUMMARY: &str = "Kernel ridge regression on pairs, with the product of the similarities";
    const SOURCE: &str = "RLS-Kron (van Laarhoven et al., Bioinformatics 2011)";
    const DEPARTURES: &str = "The negative eigenvalues of an indefinite similarity are set to 0.";
    const MEANINGS: &[(&str, &str)] = &[("sigma", "the ridge penalty")];

    fn checked(self) -> Result<Self, String> {
        within("sigma", self.sigma, 1e-9..=1e9)?;
        Ok(self)
    }
}

impl Model for KronRls {
    fn score(&self, training: &Training, context: &Context) -> Result<Array2<f64>, ModelError> {
        let meter = &meter(context, "decomposition");
        let network = Network::new(training);
        let [rows, columns] = network.similarities();
        let sides = [Eigen::of(rows, meter)?, Eigen::of(columns, meter)?];
        let gain = |a: f64, b: f64| {
            let value = a.max(0.0) * b.max(0.0);
            value / (value + self.sigma)
        };
        Ok(network.expand(&network.filtered(&sides, gain, meter)?))
    }

    fn memory(&self, background: &Background, links: usize) -> u64 {
        footprint(background, links, 6, 2)
    }
}
