//! Models on the same folds: their estimates, their order and the tests between them.

mod audit;
mod contest;
mod entry;
pub mod tuning;

pub use audit::Audit;
pub use contest::{Contest, Role, Verdict};
pub use entry::Entry;

use crate::figure::Style;
use crate::metrics::Metric;
use linkfold_study::{Job, Scheme};

/// The models that a figure can tell apart, besides the baseline.
const MAX_FEATURED: usize = 16;
const _: () = assert!(MAX_FEATURED <= Style::DISTINCT);

pub struct Field<'a> {
    pub job: &'a Job,
    /// In the order of the study.
    pub entries: Vec<Entry<'a>>,
    /// The metric on which verdicts rest.
    pub lead: Metric,
    /// Indices of the entries, best first.
    order: Vec<usize>,
    pub contests: Vec<Contest>,
}

impl<'a> Field<'a> {
    pub fn new(job: &'a Job, entries: Vec<Entry<'a>>) -> Self {
        let lead = lead(job, &entries);
        let merit = |index: usize| entries[index].value(lead).unwrap_or(-1.0);
        let mut order: Vec<usize> = (0..entries.len()).collect();
        order.sort_by(|&a, &b| merit(b).total_cmp(&merit(a)));
        let mut field = Self {
            job,
            entries,
            lead,
            order,
            contests: Vec::new(),
        };
        let contests = field.compared().into_iter();
        field.contests = contests.flat_map(|m| contest::all(&field, m)).collect();
        field
    }

    /// The lead metric, and the AUC over all pairs if that is another.
    pub fn aucs(&self) -> Vec<Metric> {
        let mut metrics = vec![self.lead, Metric::Auc];
        metrics.dedup();
        metrics
    }

    /// The metrics on which models are tested against each other.
    pub fn compared(&self) -> Vec<Metric> {
        [self.aucs(), vec![Metric::Aupr]].concat()
    }

    /// Whether the metric is defined for any model.
    pub fn has(&self, metric: Metric) -> bool {
        self.entries.iter().any(|e| e.value(metric).is_some())
    }

    pub fn best(&self) -> Option<usize> {
        let first = self.order.first().copied();
        first.filter(|&index| self.entries[index].value(self.lead).is_some())
    }

    pub fn baseline(&self) -> Option<usize> {
        (self.entries.iter()).position(|entry| entry.is_baseline() && entry.has_results())
    }

    /// Best first, each with its index.
    pub fn ranked(&self) -> impl Iterator<Item = (usize, &Entry<'a>)> + Clone {
        self.order.iter().map(|&at| (at, &self.entries[at]))
    }

    /// The best models and the baseline, each with the style that it has in every figure.
    pub fn featured(&self) -> Vec<(&Entry<'a>, Style)> {
        let (baseline, mut styles) = (self.baseline(), (0..MAX_FEATURED).map(Style::nth));
        let styled = |(index, entry)| match Some(index) == baseline {
            true => Some((entry, Style::BASELINE)),
            false => Some((entry, styles.next()?)),
        };
        let finished = self.ranked().filter(|(_, entry)| entry.has_results());
        finished.filter_map(styled).collect()
    }

    /// The entry that has the most held-out links, for what depends on the folds alone.
    pub fn fullest(&self) -> Option<&Entry<'a>> {
        let finished = self.entries.iter().filter(|entry| entry.has_results());
        finished.max_by_key(|entry| entry.ranks.links())
    }

    pub fn contest(&self, model: usize, role: Role, metric: Metric) -> Option<&Contest> {
        (self.contests.iter()).find(|c| (c.model, c.role, c.metric) == (model, role, metric))
    }
}

/// The AUC in the pool where neither an empty profile nor the known side's popularity helps.
/// Where no link has such a pool, or it is the pool of all candidates, that is the plain AUC.
fn lead(job: &Job, entries: &[Entry]) -> Metric {
    let has_orphans = |entry: &Entry| {
        let mut links = entry.ranks.placements();
        links.any(|at| !at.is_warm() || at.in_stratum.candidates < at.overall.candidates)
    };
    let wanted = match job.plan.validation.scheme {
        Scheme::NewRows { .. } => Metric::AucLocalMean,
        Scheme::NewColumns { .. } => Metric::AucRowMean,
        _ if entries.iter().any(has_orphans) => Metric::AucWarm,
        _ => Metric::Auc,
    };
    match entries.iter().any(|entry| entry.value(wanted).is_some()) {
        true => wanted,
        false => Metric::Auc,
    }
}
