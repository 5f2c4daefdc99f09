//! Average precision.

use super::{Ranks, Term};

/// A link in a ranked list.
#[derive(Clone, Copy)]
pub struct Entry {
    /// Higher is better, and equal levels tie.
    pub level: f64,
    /// The candidates that count as ranked before the link.
    pub false_alarms: f64,
    /// Where its term goes.
    pub slot: usize,
}

/// Gives each entry of one list the value TP / (TP + FP), TP being the links at its level or
/// above, and the list a weight of 1.
pub fn fill(list: &mut [Entry], terms: &mut [Term]) {
    list.sort_unstable_by(|a, b| b.level.total_cmp(&a.level).then(a.slot.cmp(&b.slot)));
    let weight = 1.0 / list.len() as f64;
    let mut hits = 0.0;
    for tie in list.chunk_by(|a, b| a.level == b.level) {
        hits += tie.len() as f64;
        for entry in tie {
            let value = hits / (hits + entry.false_alarms);
            terms[entry.slot] = Term { weight, value };
        }
    }
}

/// Against all candidates. Leave-one-out pools its folds by rank, with FP = r − 1.
pub fn terms(ranks: &Ranks) -> Vec<Term> {
    let (mut terms, mut list) = (Vec::new(), Vec::new());
    for folds in ranks.lists() {
        list.clear();
        for (_, fold) in folds {
            for placement in &fold.placements {
                let pool = placement.overall;
                let (level, false_alarms) = if ranks.is_pooled() {
                    (-pool.rank(), pool.rank() - 1.0)
                } else {
                    let before = f64::from(pool.above) + f64::from(pool.tied);
                    (fold.level(placement.score), before)
                };
                if pool.candidates > 0 {
                    list.push(Entry {
                        level,
                        false_alarms,
                        slot: terms.len(),
                    });
                }
                terms.push(Term::default());
            }
        }
        fill(&mut list, &mut terms);
    }
    terms
}
