//! Paired tests of each model against the best one and against the baseline.

use super::Field;
use crate::metrics::Metric;
use crate::stats::{self, Difference, LEVEL};
use serde::Serialize;
use std::collections::BTreeMap;

/// What a model is tested against.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Best,
    Baseline,
    /// The model of the same name in an earlier run.
    Namesake,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Better,
    Worse,
    Unclear,
}

pub struct Contest {
    pub metric: Metric,
    /// Indices of entries.
    pub model: usize,
    pub against: usize,
    pub role: Role,
    /// Those that both have finished.
    pub folds: usize,
    pub difference: Difference,
    pub p_adjusted: Option<f64>,
}

impl Contest {
    pub fn verdict(&self) -> Verdict {
        match self.p_adjusted {
            Some(p) if p < LEVEL && self.difference.estimate.value > 0.0 => Verdict::Better,
            Some(p) if p < LEVEL => Verdict::Worse,
            _ => Verdict::Unclear,
        }
    }
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Better => "better",
            Self::Worse => "worse",
            Self::Unclear => "unclear",
        }
    }
}

/// The best model is picked after the fact, so the correction is for all pairs of models, not just
/// for those that are shown.
pub(super) fn all(field: &Field, metric: Metric) -> Vec<Contest> {
    let entries = &field.entries;
    let (best, baseline) = (field.best(), field.baseline());
    let mut contests = Vec::new();
    for (model, entry) in field.ranked() {
        let namesake = (entries.iter()).position(|other| other.model.name == entry.model.name);
        let opponents = [
            (Role::Best, best),
            (Role::Baseline, baseline),
            (Role::Namesake, namesake),
        ];
        contests.extend(opponents.into_iter().filter_map(|(role, against)| {
            let against = against.filter(|&against| against != model)?;
            let (difference, folds) = entry.minus(&entries[against], metric)?;
            Some(Contest {
                metric,
                model,
                against,
                role,
                folds,
                difference,
                p_adjusted: None,
            })
        }));
    }
    let pair = |c: &Contest| (c.model.min(c.against), c.model.max(c.against));
    let test = |contest: &Contest| Some((pair(contest), contest.difference.p?));
    let tests: BTreeMap<_, f64> = contests.iter().filter_map(test).collect();
    let models = entries.iter().filter(|e| e.value(metric).is_some()).count();
    let family = models * models.saturating_sub(1) / 2;
    let adjusted = stats::holm(&Vec::from_iter(tests.values().copied()), family);
    let adjusted: BTreeMap<_, f64> = tests.into_keys().zip(adjusted).collect();
    for contest in &mut contests {
        contest.p_adjusted = adjusted.get(&pair(contest)).copied();
    }
    contests
}
