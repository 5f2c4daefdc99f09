//! Inductive matrix completion: minimises ‖Y − R W Hᵀ C‖² + λ‖W‖² + λ‖H‖² over W, H ≥ 0 by
//! multiplicative updates, H ← H ∘ (C Yᵀ R W) / (C² H Wᵀ R² W + λH) and W likewise.

use crate::memory::{factor_footprint, footprint};
use crate::network::{Network, counted};
use crate::progress::{meter, repeat};
use crate::registry::{Parameters, within};
use crate::{Context, Model, ModelError};
use linkfold_numeric::linalg::{Meter, Stopped, cells};
use linkfold_numeric::vectorized;
use linkfold_study::{Axis, Background, Groups, Training};
use ndarray::{Array2, ArrayView2};
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Imc {
    rank: u32,
    lambda: f64,
    rounds: u32,
}

impl Default for Imc {
    fn default() -> Self {
        Self {
            rank: 100,
            lambda: 1.0,
            rounds: 1000,
        }
    }
}

impl Parameters for Imc {
    const KIND: &str = "imc";
    const SUMMARY: &str = "Non-negative matrix completion, with the similarities as features";
    const SOURCE: &str = "IMCMDA, doi:10.1093/bioinformatics/bty503";
    const DEPARTURES: &str = "Every round is run, with no test of convergence. A negative \
        similarity counts as 0, since the updates need non-negative ones.";
    const MEANINGS: &[(&str, &str)] = &[
        ("rank", "the width of the two factors"),
        ("lambda", "the penalty on the size of the factors"),
        ("rounds", "the number of multiplicative updates"),
    ];

    fn checked(self) -> Result<Self, String> {
        within("rank", self.rank, 1..=4096)?;
        within("lambda", self.lambda, 0.0..=1e6)?;
        within("rounds", self.rounds, 1..=1_000_000)?;
        Ok(self)
    }

    fn trials() -> Vec<Self> {
        vec![Self {
            rank: 10,
            rounds: 30,
            ..Self::default()
        }]
    }
}

/// One side's factor, written here as W with its similarity R. Since R has equal rows and columns
/// for the members of a group, W enters products only as each group's sum.
struct Side<'a> {
    groups: &'a Groups,
    similarity: Array2<f64>,
    /// R²
    squared: Array2<f64>,
    /// W, with a row for each entity.
    factor: Array2<f64>,
    /// The rows of W, summed by group.
    sums: Array2<f64>,
    /// R² W
    image: Array2<f64>,
}

impl<'a> Side<'a> {
    fn new(
        training: &Training,
        axis: Axis,
        groups: &'a Groups,
        rank: u32,
        rng: &mut impl Rng,
        meter: &Meter,
    ) -> Result<Self, Stopped> {
        let factor =
            Array2::from_shape_simple_fn((groups.of.len(), rank as usize), || rng.random());
        let mut similarity = training.supplied_or_gip_between(axis, &groups.first);
        similarity.mapv_inplace(|value| value.max(0.0));
        let counted = counted(groups, similarity.clone());
        let zeros = Array2::zeros((groups.len(), factor.ncols()));
        let mut side = Self {
            groups,
            squared: meter.symmetric_product(similarity.view(), counted.view())?,
            similarity,
            factor,
            sums: zeros.clone(),
            image: zeros,
        };
        side.refresh(meter)?;
        Ok(side)
    }

    fn refresh(&mut self, meter: &Meter) -> Result<(), Stopped> {
        self.sums.fill(0.0);
        for (row, &group) in self.factor.outer_iter().zip(&self.groups.of) {
            let mut sum = self.sums.row_mut(group as usize);
            sum += &row;
        }
        meter.product_into(self.image.view_mut(), self.squared.view(), self.sums.view())
    }

    /// W ← W ∘ (target H) / (R² W Hᵀ C² H + λW), where `target` is R Y C.
    fn update(
        &mut self,
        other: &Self,
        target: ArrayView2<f64>,
        lambda: f64,
        meter: &Meter,
    ) -> Result<(), Stopped> {
        let gram = meter.symmetric_product(other.sums.t(), other.image.view())?;
        let mut wanted = meter.product(target, other.sums.view())?;
        let mut fitted = meter.product(self.image.view(), gram.view())?;
        let (rank, wanted, fitted) = (gram.nrows(), cells(&mut wanted), cells(&mut fitted));
        let rows = cells(&mut self.factor).chunks_exact_mut(rank);
        vectorized(
            #[inline(always)]
            || {
                for (row, &group) in rows.zip(&self.groups.of) {
                    let start = group as usize * rank;
                    let terms = wanted[start..].iter().zip(&fitted[start..]);
                    for (value, (wanted, fitted)) in row.iter_mut().zip(terms) {
                        let divisor = fitted + lambda * *value;
                        let updated = *value * wanted / divisor;
                        *value = if divisor > 0.0 { updated } else { 0.0 };
                    }
                }
            },
        );
        self.refresh(meter)
    }
}

impl Model for Imc {
    fn score(&self, training: &Training, context: &Context) -> Result<Array2<f64>, ModelError> {
        let meter = &meter(context, "similarities");
        let network = Network::new(training);
        let rng = &mut context.seed.rng("start");
        let mut rows = Side::new(training, Axis::Rows, &network.rows, self.rank, rng, meter)?;
        let mut columns = Side::new(
            training,
            Axis::Columns,
            &network.columns,
            self.rank,
            rng,
            meter,
        )?;
        let half = network
            .links
            .sparse(|link| network.pairs_in(link) as f64)
            .times(columns.similarity.view(), meter)?;
        let target = meter.product(rows.similarity.view(), half.view())?;
        repeat(context, self.rounds, |meter| {
            columns.update(&rows, target.t(), self.lambda, meter)?;
            rows.update(&columns, target.view(), self.lambda, meter)
        })?;
        let features = |side: Side| meter.product(side.similarity.view(), side.sums.view());
        let scores = meter.product(features(rows)?.view(), features(columns)?.t())?;
        Ok(network.expand(&scores))
    }

    fn memory(&self, background: &Background, links: usize) -> u64 {
        let rank = u64::from(self.rank);
        footprint(background, links, 3, 4)
            + factor_footprint(background, 5 * rank)
            + 8 * rank * rank
    }
}
