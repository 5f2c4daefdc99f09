//! The metrics of one model, each a weighted mean with a term for every held-out link.

mod balanced;
mod local;
mod precision;

pub use balanced::Classification;

use linkfold_study::{Evaluation, Outcome, Placement, Plan, Pool, Scheme, metrics::mean};
use serde::Serialize;
use std::collections::BTreeMap;

/// The cut-offs of hits@k.
pub const HITS_AT: [u32; 4] = [1, 10, 50, 100];

/// The finished folds of one model on one variant.
#[derive(Clone)]
pub struct Ranks<'a> {
    pub plan: &'a Plan,
    /// By ascending index.
    pub folds: Vec<(u64, &'a Evaluation)>,
}

impl<'a> Ranks<'a> {
    pub fn new(plan: &'a Plan, outcomes: &'a [(u64, Outcome)]) -> Self {
        let evaluation = |(index, outcome): &'a (u64, Outcome)| match outcome {
            Outcome::Evaluation(fold) => Some((*index, fold)),
            _ => None,
        };
        let folds = outcomes.iter().filter_map(evaluation).collect();
        Self { plan, folds }
    }

    pub fn placements(&self) -> impl Iterator<Item = &'a Placement> + Clone {
        self.folds.iter().flat_map(|fold| &fold.1.placements)
    }

    /// The groups of folds whose links form one precision-recall curve: each fold, or under
    /// leave-one-out each repeat.
    pub fn lists(&self) -> impl Iterator<Item = &[(u64, &'a Evaluation)]> {
        let pooled = self.is_pooled();
        let repeat = |index| self.plan.fold(index).repeat;
        (self.folds).chunk_by(move |a, b| pooled && repeat(a.0) == repeat(b.0))
    }

    fn is_pooled(&self) -> bool {
        self.plan.validation.scheme == Scheme::LeaveOneOut
    }

    /// The AUPR of a model that ties all pairs: the links' share of each list.
    pub fn aupr_chance(&self) -> Option<f64> {
        mean(self.lists().filter_map(|list| {
            let links: usize = list.iter().map(|fold| fold.1.placements.len()).sum();
            let candidates = list[0].1.placements.first()?.overall.candidates;
            (candidates > 0).then(|| links as f64 / (links as f64 + f64::from(candidates)))
        }))
    }
}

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

/// One held-out link's part in a metric, which is Σ weight · value / Σ weight.
#[derive(Clone, Copy, Debug, Default)]
pub struct Term {
    /// 0 for a link that is left out.
    pub weight: f64,
    pub value: f64,
}

impl Term {
    fn of_auc(auc: Option<f64>) -> Self {
        auc.map_or(Self::default(), |value| Self { weight: 1.0, value })
    }
}

impl Metric {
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

    pub fn value(self, ranks: &Ranks) -> Option<f64> {
        weighted_mean(&self.terms(ranks))
    }
}

pub fn weighted_mean(terms: &[Term]) -> Option<f64> {
    let add = |(sum, total), term: &Term| (sum + term.weight * term.value, total + term.weight);
    let (sum, total) = terms.iter().fold((0.0, 0.0), add);
    (total > 0.0).then(|| sum / total)
}

/// How near the top of a pool the links come.
#[derive(Serialize)]
pub struct Retrieval {
    /// The mean of 1/r.
    pub mrr: f64,
    /// For each k, the share of links with r ≤ k.
    pub hits_at: BTreeMap<u32, f64>,
}

impl Retrieval {
    pub fn new(ranks: &Ranks, within: Metric) -> Option<Self> {
        let (mut links, mut reciprocals, mut hits) = (0.0, 0.0, [0.0; HITS_AT.len()]);
        for pool in ranks.placements().filter_map(|p| within.pool(p)) {
            links += 1.0;
            reciprocals += 1.0 / pool.rank();
            for (hits, k) in hits.iter_mut().zip(HITS_AT) {
                *hits += f64::from(pool.rank() <= f64::from(k));
            }
        }
        (links > 0.0).then(|| Self {
            mrr: reciprocals / links,
            hits_at: HITS_AT.into_iter().zip(hits.map(|n| n / links)).collect(),
        })
    }
}
