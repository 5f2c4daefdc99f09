//! ROC and precision-recall curves on a fixed grid, whose areas are the reported metrics.

use super::{Metric, Ranks, precision};

const STEPS: usize = 250;

pub type Curve = Vec<(f64, f64)>;

/// The first point of the grid at or after `x`.
fn step(x: f64) -> usize {
    ((x * STEPS as f64).ceil() as usize).min(STEPS)
}

/// Each link lifts the curve evenly across the candidates that tie with it.
pub fn roc(ranks: &Ranks, metric: Metric) -> Curve {
    // What changes at each point in the line a + b·x that the curve follows.
    let mut changes = [(0.0, 0.0); STEPS + 1];
    let mut links = 0.0;
    for pool in ranks.placements().filter_map(|link| metric.pool(link)) {
        links += 1.0;
        let start = f64::from(pool.above) / f64::from(pool.candidates);
        let width = f64::from(pool.tied) / f64::from(pool.candidates);
        let (first, last) = (step(start), step(start + width));
        if first < last {
            for (at, sign) in [(first, 1.0), (last, -1.0)] {
                changes[at].0 -= sign * start / width;
                changes[at].1 += sign / width;
            }
        }
        changes[last].0 += 1.0;
    }
    if links == 0.0 {
        return Curve::new();
    }
    let (mut a, mut b, mut curve) = (0.0, 0.0, vec![(0.0, 0.0)]);
    for (at, change) in changes.into_iter().enumerate() {
        let x = at as f64 / STEPS as f64;
        (a, b) = (a + change.0, b + change.1);
        curve.push((x, (a + b * x) / links));
    }
    curve
}

/// The precision at each recall, averaged over the lists.
pub fn precision_recall(ranks: &Ranks) -> Curve {
    let (mut changes, mut lists) = ([0.0; STEPS + 1], 0.0);
    precision::visit(ranks, |list, terms| {
        lists += f64::from(!list.is_empty());
        // Point s stands for the recall (s + ½) / STEPS.
        let point = |hits: usize| (2 * hits * STEPS + list.len()) / (2 * list.len());
        for (hits, link) in list.iter().enumerate() {
            changes[point(hits)] += terms[link.slot].value;
            changes[point(hits + 1)] -= terms[link.slot].value;
        }
    });
    if lists == 0.0 {
        return Curve::new();
    }
    let mut sum = 0.0;
    let point = |(at, change): (usize, &f64)| {
        sum += change;
        ((at as f64 + 0.5) / STEPS as f64, sum / lists)
    };
    changes[..STEPS].iter().enumerate().map(point).collect()
}
