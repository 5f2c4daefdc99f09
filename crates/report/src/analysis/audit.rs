//! How much of a model's AUC comes from a leak, from degree alone and from orphan links.

use super::Entry;
use crate::metrics::Metric;
use crate::stats::Difference;
use linkfold_study::{Goal, Results, Variant};

/// Each model's leaky and shuffled runs, in the order of the study.
pub struct Audit<'a> {
    pub leaky: Vec<Entry<'a>>,
    pub shuffled: Vec<Entry<'a>>,
}

pub struct Sources {
    /// Leaky less leak-free.
    pub leak: Option<Difference>,
    /// (shuffled − ½) / (leak-free − ½), kept within 0 to 1, for a model above chance.
    pub degree_share: Option<f64>,
    /// The metric less the warm AUC, for the AUC over all pairs.
    pub orphans: Option<f64>,
}

impl<'a> Audit<'a> {
    pub fn new(results: &'a Results) -> Option<Self> {
        (results.job.plan.goal == Goal::Audit).then(|| Self {
            leaky: Entry::all(results, Variant::Leaky),
            shuffled: Entry::all(results, Variant::Shuffled),
        })
    }

    /// `plain` is the `model`th model's leak-free run.
    pub fn sources(&self, model: usize, plain: &Entry, metric: Metric) -> Sources {
        let value = plain.value(metric);
        let above_chance = value.filter(|&value| value > 0.5 + 1e-9);
        let warm = (plain.value(Metric::AucWarm)).filter(|_| metric == Metric::Auc);
        Sources {
            leak: self.leaky[model].minus(plain, metric).map(|leak| leak.0),
            degree_share: (self.shuffled[model].value(metric).zip(above_chance))
                .map(|(shuffled, value)| ((shuffled - 0.5) / (value - 0.5)).clamp(0.0, 1.0)),
            orphans: value.zip(warm).map(|(value, warm)| value - warm),
        }
    }
}
