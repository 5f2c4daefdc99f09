//! Metrics against the balanced sample of candidates.

use super::precision::{self, RankedLink};
use super::{Metric, Ranks, Term};
use linkfold_study::Pool;
use serde::Serialize;

/// Each fold that has a sample weighs 1.
pub fn terms(ranks: &Ranks, metric: Metric) -> Vec<Term> {
    let (mut terms, mut sample, mut list) = (Vec::new(), Vec::new(), Vec::new());
    for (_, fold) in &ranks.folds {
        let (start, links) = (terms.len(), fold.placements.len());
        terms.resize(start + links, Term::default());
        if fold.balanced.is_empty() || ranks.leaves_one_out {
            continue;
        }
        sample.clear();
        sample.extend(fold.balanced.iter().map(|&score| fold.level(score)));
        sample.sort_unstable_by(|a, b| b.total_cmp(a));
        list.clear();
        for (slot, placement) in (start..).zip(&fold.placements) {
            let level = fold.level(placement.score);
            let above = sample.partition_point(|&other| other > level);
            let before = sample.partition_point(|&other| other >= level);
            let pool = Pool {
                above: above as u32,
                tied: (before - above) as u32,
                candidates: sample.len() as u32,
            };
            terms[slot] = Term {
                weight: 1.0 / links as f64,
                ..Term::of_auc(pool.auc())
            };
            list.push(RankedLink {
                level,
                false_alarms: before as f64,
                candidates: sample.len() as f64,
                slot,
            });
        }
        if metric == Metric::BalancedAupr {
            precision::fill(&mut list, &mut terms);
        }
    }
    terms
}

/// The balanced sets of all folds, with a pair called a link at a probability of ½ or more.
#[derive(Serialize)]
pub struct Classification {
    pub accuracy: f64,
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub f1: Option<f64>,
    pub mcc: Option<f64>,
}

impl Classification {
    pub fn new(ranks: &Ranks, threshold: f64) -> Option<Self> {
        if ranks.leaves_one_out {
            return None;
        }
        let mut counts = [[0.0_f64; 2]; 2];
        for (_, fold) in ranks.folds.iter().filter(|f| !f.1.balanced.is_empty()) {
            let candidates = fold.balanced.iter().map(|&score| (0, score));
            for (truth, score) in candidates.chain(fold.placements.iter().map(|p| (1, p.score))) {
                counts[truth][usize::from(score >= threshold)] += 1.0;
            }
        }
        let [[tn, fp], [missed, tp]] = counts;
        let ratio = |part: f64, whole: f64| (whole > 0.0).then(|| part / whole);
        let margins = (tp + fp) * (tp + missed) * (tn + fp) * (tn + missed);
        Some(Self {
            accuracy: ratio(tp + tn, tp + tn + fp + missed)?,
            precision: ratio(tp, tp + fp),
            recall: ratio(tp, tp + missed),
            f1: ratio(2.0 * tp, 2.0 * tp + fp + missed),
            mcc: ratio(tp * tn - fp * missed, margins.sqrt()),
        })
    }
}
