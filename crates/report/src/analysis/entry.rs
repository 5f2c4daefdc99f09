//! One model on one variant of the data.

use crate::metrics::{Metric, Ranks};
use crate::stats::{self, Difference, Estimate, Influence, Interval, Layout};
use linkfold_study::{Axis, Outcome, PlannedModel, Results, Variant};
use serde::Serialize;
use std::collections::BTreeMap;

pub struct Entry<'a> {
    /// As it is shown; a comparison of runs adds the run's name.
    pub name: String,
    pub model: &'a PlannedModel,
    pub variant: Variant,
    pub ranks: Ranks<'a>,
    /// The metrics that are defined.
    measured: BTreeMap<Metric, (Estimate, Influence)>,
}

/// The intervals that treat only one thing as a sample.
#[derive(Serialize)]
pub struct Narrower {
    pub rows: Option<Interval>,
    pub columns: Option<Interval>,
    pub folds: Option<Interval>,
}

impl<'a> Entry<'a> {
    /// Every model of a run.
    pub fn all(results: &'a Results, variant: Variant) -> Vec<Self> {
        let entry = |model: &'a PlannedModel| {
            let ranks = Ranks::new(&results.job, Self::outcomes(results, model, variant));
            let layout = Layout::new(&ranks);
            let measure = |metric| {
                let influence = layout.influence(metric)?;
                Some((metric, (influence.estimate(), influence)))
            };
            let measured = Metric::ALL.into_iter().filter_map(measure).collect();
            Self {
                name: model.name.clone(),
                model,
                variant,
                ranks,
                measured,
            }
        };
        results.job.plan.models.iter().map(entry).collect()
    }

    pub fn outcomes(
        results: &'a Results,
        model: &PlannedModel,
        variant: Variant,
    ) -> &'a [(u64, Outcome)] {
        let series = results.job.plan.series_of(model, variant);
        let outcomes = series.and_then(|series| results.outcomes.get(series as usize));
        outcomes.map_or(&[], Vec::as_slice)
    }

    pub fn has_results(&self) -> bool {
        !self.measured.is_empty()
    }

    pub fn is_baseline(&self) -> bool {
        crate::trust::is_baseline(self.model)
    }

    pub fn is_leak_free(&self) -> bool {
        crate::trust::is_leak_free(self.ranks.job, self.variant)
    }

    pub fn variant_name(&self) -> &'static str {
        match self.variant {
            Variant::Plain => "plain",
            Variant::Leaky => "leaky",
            Variant::Shuffled => "shuffled",
        }
    }

    pub fn estimate(&self, metric: Metric) -> Option<Estimate> {
        Some(self.measured.get(&metric)?.0)
    }

    pub fn value(&self, metric: Metric) -> Option<f64> {
        Some(self.estimate(metric)?.value)
    }

    /// For a mean of per-link AUCs.
    pub fn narrower(&self, metric: Metric) -> Option<Narrower> {
        let (estimate, influence) = self.measured.get(&metric)?;
        Some(Narrower {
            rows: influence.interval_over(&[Axis::Rows]),
            columns: influence.interval_over(&[Axis::Columns]),
            folds: stats::interval_over_folds(&self.ranks, metric, estimate.value),
        })
    }

    /// This entry's metric less the other's on the folds that both have finished, and their number.
    pub fn minus(&self, other: &Self, metric: Metric) -> Option<(Difference, usize)> {
        if self.ranks.has_the_folds_of(&other.ranks) {
            let [own, others] = [self, other].map(|entry| entry.measured.get(&metric));
            return Some((own?.1.minus(&others?.1), self.ranks.folds.len()));
        }
        let shared = [(self, other), (other, self)].map(|(a, b)| a.ranks.shared_with(&b.ranks));
        let [own, others] = (shared.each_ref()).map(|ranks| Layout::new(ranks).influence(metric));
        Some((own?.minus(&others?), shared[0].folds.len()))
    }
}
