//! Held-out links that follow from a training link and an ontology.

use super::Ranks;
use linkfold_study::{Job, Pair, Scheme};
use serde::Serialize;
use std::collections::HashMap;

/// A link is implied if a training link joins one of its entities to a descendant of the other.
#[derive(Serialize)]
pub struct Implied {
    /// Of all held-out links.
    pub share: f64,
    pub lowest_fold: f64,
    pub highest_fold: f64,
}

impl Implied {
    /// `None` without an ontology or without results.
    pub fn new(ranks: &Ranks) -> Option<Self> {
        if ranks.job.about.ancestors.iter().all(Vec::is_empty) || ranks.links() == 0 {
            return None;
        }
        // `new-both` trains on no link of either entity, whether or not the fold tests it.
        let sources = match ranks.job.plan.validation.scheme {
            Scheme::NewBoth { .. } => HashMap::new(),
            _ => sources(ranks.job),
        };
        let (mut all, mut lowest_fold, mut highest_fold) = (0, 1.0_f64, 0.0_f64);
        for (_, fold) in ranks.folds.iter().filter(|f| !f.1.placements.is_empty()) {
            let held_out = &fold.placements;
            let trains = |link| held_out.binary_search_by_key(link, |at| at.link).is_err();
            let implied = (held_out.iter().filter_map(|at| sources.get(&at.link)))
                .filter(|sources| sources.iter().any(trains))
                .count();
            let share = implied as f64 / held_out.len() as f64;
            (lowest_fold, highest_fold) = (lowest_fold.min(share), highest_fold.max(share));
            all += implied;
        }
        Some(Self {
            share: all as f64 / ranks.links() as f64,
            lowest_fold,
            highest_fold,
        })
    }
}

/// For each link, the links that imply it.
fn sources(job: &Job) -> HashMap<Pair, Vec<Pair>> {
    let target = &job.dataset.target;
    let ancestors = |side: usize, entity: u32| {
        let own = job.about.ancestors[side].get(entity as usize);
        own.into_iter().flatten().copied()
    };
    let mut sources: HashMap<Pair, Vec<Pair>> = HashMap::new();
    for &link in target.pairs() {
        let rows = ancestors(0, link.row).map(|row| Pair { row, ..link });
        let columns = ancestors(1, link.column).map(|column| Pair { column, ..link });
        for implied in rows.chain(columns).filter(|&pair| target.contains(pair)) {
            sources.entry(implied).or_default().push(link);
        }
    }
    sources
}
