//! The literature's "local" AUC, which puts one rank threshold on every column.

use super::{Metric, Ranks, Term};

/// With TP(k) the links of local rank r ≤ k, FPR(k) = (Σ min(k, n + 1) − TP(k)) / Σ n. A link
/// lifts the curve between k − 1 and k = ⌈r⌉, so its part of the trapezoid area is
/// 1 − (FPR(k − 1) + FPR(k)) / 2.
pub fn terms(ranks: &Ranks) -> Vec<Term> {
    let pools = || ranks.placements().map(|p| Metric::AucLocalMean.pool(p));
    let most = pools().flatten().map(|pool| pool.candidates).max();
    // For each k: the links with ⌈r⌉ = k, and those with n + 1 = k.
    let mut counts = vec![(0.0, 0.0); most.unwrap_or(0) as usize + 2];
    let (mut open, mut candidates) = (0.0, 0.0);
    for pool in pools().flatten() {
        counts[pool.rank().ceil() as usize].0 += 1.0;
        counts[pool.candidates as usize + 1].1 += 1.0;
        open += 1.0;
        candidates += f64::from(pool.candidates);
    }
    let mut rates = vec![0.0];
    let mut false_alarms = 0.0;
    for (hits, exhausted) in &counts[1..] {
        false_alarms += open - hits;
        open -= exhausted;
        rates.push(false_alarms / candidates);
    }
    let area = |k: usize| 1.0 - f64::midpoint(rates[k - 1], rates[k]);
    pools()
        .map(|pool| Term::of_auc(pool.map(|pool| area(pool.rank().ceil() as usize))))
        .collect()
}
