//! Average precision.

use super::{Ranks, Term};

/// A link in a ranked list.
#[derive(Clone, Copy)]
pub struct RankedLink {
    /// Higher is better, and equal levels tie.
    pub level: f64,
    /// The candidates that count as ranked before the link.
    pub false_alarms: f64,
    pub candidates: f64,
    /// Where its term goes.
    pub slot: usize,
}

/// Sorts a list, best first, and gives each link the value TP / (TP + FP), TP being the links at
/// its level or above. The list weighs 1.
pub fn fill(list: &mut [RankedLink], terms: &mut [Term]) {
    list.sort_unstable_by(|a, b| b.level.total_cmp(&a.level).then(a.slot.cmp(&b.slot)));
    let weight = 1.0 / list.len() as f64;
    let (mut hits, mut lift) = (list.len() as f64, 0.0);
    for tie in list.chunk_by(|a, b| a.level == b.level).rev() {
        let called = hits + tie[0].false_alarms;
        // ∂/∂TP = FP / (TP + FP)², and ∂/∂FP = −TP / (TP + FP)².
        let gain = tie[0].false_alarms / (called * called);
        lift += gain * tie.len() as f64;
        for link in tie {
            terms[link.slot] = Term {
                weight,
                value: hits / called,
                lift: lift - gain,
                slope: link.candidates * hits / (called * called),
            };
        }
        hits -= tie.len() as f64;
    }
}

/// Against all candidates.
pub fn terms(ranks: &Ranks) -> Vec<Term> {
    visit(ranks, |_, _| {})
}

/// Shows `each` every list, best link first, with the terms so far. Leave-one-out pools its folds
/// by rank, with FP = r − 1.
pub fn visit(ranks: &Ranks, mut each: impl FnMut(&[RankedLink], &[Term])) -> Vec<Term> {
    let (mut terms, mut list) = (Vec::with_capacity(ranks.links()), Vec::new());
    for folds in ranks.lists() {
        list.clear();
        for (_, fold) in folds {
            for placement in &fold.placements {
                let pool = placement.overall;
                let (level, false_alarms) = if ranks.leaves_one_out {
                    (-pool.rank(), pool.rank() - 1.0)
                } else {
                    let before = f64::from(pool.above) + f64::from(pool.tied);
                    (fold.level(placement.score), before)
                };
                if pool.candidates > 0 {
                    list.push(RankedLink {
                        level,
                        false_alarms,
                        candidates: pool.candidates.into(),
                        slot: terms.len(),
                    });
                }
                terms.push(Term::default());
            }
        }
        fill(&mut list, &mut terms);
        each(&list, &terms);
    }
    terms
}
