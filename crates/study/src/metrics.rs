//! The measures that both tuning and the report use. An undefined measure is `None`.

use crate::{Evaluation, Placement, Pool, Scheme};

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = (values.into_iter()).fold((0.0, 0_u64), |(sum, n), v| (sum + v, n + 1));
    (count > 0).then(|| sum / count as f64)
}

/// The pool on which verdicts rest, if the link has a part in them: warm links among warm
/// candidates, or for new entities the pool in which the known side's popularity is no help.
pub fn decisive_pool(scheme: Scheme, placement: &Placement) -> Option<Pool> {
    match scheme {
        Scheme::NewRows { .. } => Some(placement.in_column),
        Scheme::NewColumns { .. } => Some(placement.in_row),
        Scheme::NewBoth { .. } => Some(placement.overall),
        _ => placement.is_warm().then_some(placement.in_stratum),
    }
}

/// The precision at each link's own level, given its level and its pool, in the order given.
/// Their mean is scikit-learn's average precision.
pub fn precisions(links: &[(f64, Pool)]) -> Vec<f64> {
    let mut levels: Vec<f64> = links.iter().map(|link| link.0).collect();
    levels.sort_unstable_by(|a, b| b.total_cmp(a));
    let precision = |&(level, pool): &(f64, Pool)| {
        let hits = levels.partition_point(|&other| other >= level) as f64;
        hits / (hits + f64::from(pool.above) + f64::from(pool.tied))
    };
    links.iter().map(precision).collect()
}

/// A fold's average precision against all candidates.
pub fn average_precision(fold: &Evaluation) -> Option<f64> {
    let links: Vec<(f64, Pool)> = (fold.placements.iter())
        .filter(|placement| placement.overall.candidates > 0)
        .map(|placement| (fold.level(placement.score), placement.overall))
        .collect();
    mean(precisions(&links))
}
