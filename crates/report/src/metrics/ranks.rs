//! The finished folds of one model.

use super::Metric;
use linkfold_study::metrics::mean;
use linkfold_study::{Evaluation, Job, Outcome, Pair, Placement, Scheme};
use std::collections::HashSet;

/// A fold's index, counted through the repeats, and its result.
pub type Fold<'a> = (u64, &'a Evaluation);

#[derive(Clone)]
pub struct Ranks<'a> {
    pub job: &'a Job,
    /// By ascending index.
    pub folds: Vec<Fold<'a>>,
    /// Also true of listed folds that spell out leave-one-out, as exported ones do.
    pub leaves_one_out: bool,
}

impl<'a> Ranks<'a> {
    pub fn new(job: &'a Job, outcomes: &'a [(u64, Outcome)]) -> Self {
        let evaluation = |(index, outcome): &'a (u64, Outcome)| match outcome {
            Outcome::Evaluation(fold) => Some((*index, fold)),
            _ => None,
        };
        let leaves_one_out = match job.plan.validation.scheme {
            Scheme::LeaveOneOut => true,
            Scheme::Given { k } => {
                k as usize == job.dataset.target.len()
                    && (job.dataset.listed_folds.iter())
                        .all(|fold| fold.held_out.len() == 1 && fold.candidates.is_empty())
            }
            _ => false,
        };
        Self {
            job,
            folds: outcomes.iter().filter_map(evaluation).collect(),
            leaves_one_out,
        }
    }

    pub fn placements(&self) -> impl Iterator<Item = &'a Placement> + Clone {
        self.folds.iter().flat_map(|fold| &fold.1.placements)
    }

    pub fn links(&self) -> usize {
        self.folds.iter().map(|fold| fold.1.placements.len()).sum()
    }

    pub fn orphan_links(&self) -> usize {
        self.placements().filter(|link| !link.is_warm()).count()
    }

    /// Whether any link counts in a mean of per-link AUCs.
    pub fn has(&self, metric: Metric) -> bool {
        self.placements().any(|link| metric.pool(link).is_some())
    }

    /// Whether every link ties with all the candidates of its pool.
    pub fn all_tie(&self, metric: Metric) -> bool {
        let mut pools = self.placements().filter_map(|link| metric.pool(link));
        self.has(metric) && pools.all(|pool| pool.tied == pool.candidates)
    }

    /// The folds one by one, or in whole repeats.
    pub fn groups(&self, by_repeat: bool) -> impl Iterator<Item = &[Fold<'a>]> {
        let repeat = |index| self.job.plan.fold(index).repeat;
        (self.folds).chunk_by(move |a, b| by_repeat && repeat(a.0) == repeat(b.0))
    }

    /// The groups of folds whose links form one precision-recall curve.
    pub fn lists(&self) -> impl Iterator<Item = &[Fold<'a>]> {
        self.groups(self.leaves_one_out)
    }

    /// The AUPR of a model that ties all pairs: the links' share of each list.
    pub fn aupr_chance(&self) -> Option<f64> {
        mean(self.lists().filter_map(|list| {
            let links: usize = list.iter().map(|fold| fold.1.placements.len()).sum();
            let candidates = list[0].1.placements.first()?.overall.candidates;
            (candidates > 0).then(|| links as f64 / (links as f64 + f64::from(candidates)))
        }))
    }

    pub fn has_the_folds_of(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|ranks| ranks.folds.iter().map(|f| ranks.key(f)));
        own.eq(others)
    }

    /// The folds that `other`, which cuts the links the same way, has finished too.
    pub fn shared_with(&self, other: &Self) -> Self {
        let keys: HashSet<_> = other.folds.iter().map(|fold| other.key(fold)).collect();
        let mut shared = self.clone();
        shared.folds.retain(|fold| keys.contains(&self.key(fold)));
        shared
    }

    /// Names a fold. Leave-one-out visits the links in an order that depends on the seed, so
    /// there the link is the name.
    fn key(&self, (index, fold): &Fold) -> (u64, Option<Pair>) {
        let repeat = self.job.plan.fold(*index).repeat.into();
        let place = if self.leaves_one_out { repeat } else { *index };
        (place, fold.placements.first().map(|first| first.link))
    }
}
