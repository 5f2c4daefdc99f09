//! The metrics of one model, each a weighted mean with a term for every held-out link.

mod balanced;
pub mod breakdown;
pub mod curves;
pub mod implied;
mod local;
mod precision;
mod ranks;
mod retrieval;

pub use balanced::Classification;
pub use ranks::Ranks;
pub use retrieval::{HITS_AT, Retrieval};

use linkfold_study::{Axis, Placement, Pool};
use serde::Serialize;

/// A metric that has an interval. Its serialised name is its key in `summary.json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    Auc,
    Aupr,
    AucLocal,
    AucLocalMean,
    AucRowMean,
    AucWarm,
    AucOrphan,
    BalancedAuc,
    BalancedAupr,
}

/// One held-out link's part in a metric, which is Σ weight · value / Σ weight. The two
/// derivatives serve the intervals.
#[derive(Clone, Copy, Debug, Default)]
pub struct Term {
    /// 0 for a link that is left out.
    pub weight: f64,
    pub value: f64,
    /// What the link adds to the values of the other links in its list.
    pub lift: f64,
    /// How fast the value falls with the share of candidates ranked above the link.
    pub slope: f64,
}

impl Term {
    fn of_auc(auc: Option<f64>) -> Self {
        auc.map_or(Self::default(), |value| Self {
            weight: 1.0,
            value,
            lift: 0.0,
            slope: 1.0,
        })
    }
}

impl Metric {
    pub const ALL: [Self; 9] = [
        Self::Auc,
        Self::Aupr,
        Self::AucWarm,
        Self::AucOrphan,
        Self::AucLocal,
        Self::AucLocalMean,
        Self::AucRowMean,
        Self::BalancedAuc,
        Self::BalancedAupr,
    ];

    /// For a mean of per-link AUCs, the pool in which the link counts, if it does.
    pub fn pool(self, placement: &Placement) -> Option<Pool> {
        let pool = match self {
            Self::Auc => placement.overall,
            Self::AucLocalMean => placement.in_column,
            Self::AucRowMean => placement.in_row,
            Self::AucWarm if placement.is_warm() => placement.in_stratum,
            Self::AucOrphan if !placement.is_warm() => placement.in_stratum,
            _ => return None,
        };
        (pool.candidates > 0).then_some(pool)
    }

    /// The side within whose entities links are ranked, if any.
    pub fn within(self) -> Option<Axis> {
        match self {
            Self::AucLocal | Self::AucLocalMean => Some(Axis::Columns),
            Self::AucRowMean => Some(Axis::Rows),
            _ => None,
        }
    }

    pub fn is_balanced(self) -> bool {
        matches!(self, Self::BalancedAuc | Self::BalancedAupr)
    }

    /// A term for each of [`Ranks::placements`].
    pub fn terms(self, ranks: &Ranks) -> Vec<Term> {
        match self {
            Self::Aupr => precision::terms(ranks),
            Self::AucLocal => local::terms(ranks),
            Self::BalancedAuc | Self::BalancedAupr => balanced::terms(ranks, self),
            _ => (ranks.placements())
                .map(|placement| Term::of_auc(self.pool(placement).and_then(Pool::auc)))
                .collect(),
        }
    }
}

pub fn weighted_mean(terms: &[Term]) -> Option<f64> {
    let add = |(sum, total), term: &Term| (sum + term.weight * term.value, total + term.weight);
    let (sum, total) = terms.iter().fold((0.0, 0.0), add);
    (total > 0.0).then(|| sum / total)
}
