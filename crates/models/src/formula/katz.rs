//! KATZ: the Y block of Σ βˡ Aˡ, the damped count of walks in A = [R, Y; Yᵀ, C].

use super::two_sided;
use crate::memory::footprint;
use crate::network::{Network, counted};
use crate::progress::meter;
use crate::registry::{Parameters, within};
use crate::{Context, Model, ModelError};
use linkfold_study::{Background, Gip, Pair, Training};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Katz {
    beta: f64,
    length: u32,
}

impl Default for Katz {
    fn default() -> Self {
        Self {
            beta: 0.01,
            length: 2,
        }
    }
}

impl Parameters for Katz {
    const KIND: &str = "katz";
    const SUMMARY: &str = "Counts damped walks through the links and both similarities";
    const SOURCE: &str = "KATZHMDA (Chen et al., Bioinformatics 2017)";
    const DEPARTURES: &str = "";
    const MEANINGS: &[(&str, &str)] = &[
        ("beta", "the damping of each step of a walk"),
        ("length", "the longest walk that is counted"),
    ];

    fn checked(self) -> Result<Self, String> {
        within("beta", self.beta, 1e-6..=100.0)?;
        within("length", self.length, 1..=20)?;
        Ok(self)
    }

    fn trials() -> Vec<Self> {
        let longer = Self {
            beta: 0.1,
            length: 4,
        };
        vec![Self::default(), longer]
    }
}

impl Katz {
    /// The score of each pair of groups.
    pub fn grouped(&self, network: &Network, context: &Context) -> Result<Array2<f64>, ModelError> {
        let mut scores = match self.length {
            1 => Array2::zeros(network.links.shape()),
            _ => self.longer_walks(network, context)?,
        };
        for link in network.links.pairs() {
            scores[link.cell()] += self.beta;
        }
        Ok(scores)
    }

    /// The terms from length 2 on. A walk through a group counts once for each member.
    fn longer_walks(
        &self,
        network: &Network,
        context: &Context,
    ) -> Result<Array2<f64>, ModelError> {
        let meter = &meter(context, "walks");
        let (links, beta) = (&network.links, self.beta);
        let rows = network.row_similarity();
        let columns = network.column_similarity(Gip::Squashed);
        let via_row = |at: Pair| beta * beta * f64::from(network.rows.sizes[at.row as usize]);
        let via_column =
            |at: Pair| beta * beta * f64::from(network.columns.sizes[at.column as usize]);
        let mut sum = two_sided(links, (rows, via_row), (via_column, columns), meter)?;
        if self.length == 2 {
            return Ok(sum);
        }
        // [F; G] is the right-hand block column of βˡ Aˡ: F ← β (R F + Y G), G ← β (Yᵀ F + C G).
        // G lags, since the last one is not needed.
        let (y, y_transposed) = (links.sparse(|_| 1.0), links.sparse_transpose(|_| 1.0));
        let onward = |groups, walks| counted(groups, walks) * beta;
        let mut earlier_f = onward(&network.rows, links.dense::<f64>() * beta);
        let mut g = onward(&network.columns, columns * beta);
        let mut f = sum.clone();
        for _ in 3..=self.length {
            let mut next = meter.product(columns.view(), g.view())?;
            y_transposed.add_product(next.view_mut(), earlier_f.view(), meter)?;
            g = onward(&network.columns, next);
            earlier_f = onward(&network.rows, f);
            f = meter.product(rows.view(), earlier_f.view())?;
            y.add_product(f.view_mut(), g.view(), meter)?;
            sum += &f;
        }
        Ok(sum)
    }
}

impl Model for Katz {
    fn score(&self, training: &Training, context: &Context) -> Result<Array2<f64>, ModelError> {
        let network = Network::new(training);
        Ok(network.expand(&self.grouped(&network, context)?))
    }

    fn memory(&self, background: &Background, links: usize) -> u64 {
        let squares = if self.length > 2 { 3 } else { 1 };
        footprint(background, links, squares, squares + 1)
    }
}
