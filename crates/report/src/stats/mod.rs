//! Intervals and paired tests that allow for overlapping folds and for links that share entities.

mod influence;
mod jackknife;
mod student;

pub use influence::{Influence, Layout};
pub use jackknife::Difference;

use crate::metrics::{Metric, Ranks, breakdown};
use linkfold_study::Scheme;

/// The level of every test; intervals cover the rest.
pub const LEVEL: f64 = 0.05;

/// The low and the high end.
pub type Interval = [f64; 2];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub interval: Option<Interval>,
}

/// The corrected resampled t of Nadeau and Bengio, for a mean of per-link AUCs around `value`:
/// J folds of variance s² give (1/J + test links / training links) s², on J − 1 degrees of freedom.
pub fn interval_over_folds(ranks: &Ranks, metric: Metric, value: f64) -> Option<Interval> {
    let values = breakdown::by_fold(ranks, metric);
    let folds = values.len() as f64;
    let tested = ranks.links() as f64 / ranks.folds.len() as f64;
    let test_to_training = match ranks.job.plan.validation.scheme {
        Scheme::NewBoth { k } => 1.0 / (f64::from(k - 1) * f64::from(k - 1)),
        _ => tested / (ranks.job.dataset.target.len() as f64 - tested),
    };
    // Repeats of one listed fold all test the same links.
    if folds < 2.0 || ranks.job.plan.folds < 2 || !test_to_training.is_finite() {
        return None;
    }
    let mean = values.iter().sum::<f64>() / folds;
    let squares = sum_of_squares(values.iter().map(|value| value - mean));
    let variance = (1.0 / folds + test_to_training) * squares / (folds - 1.0);
    let reach = student::critical(folds - 1.0) * variance.sqrt();
    Some([(value - reach).max(0.0), (value + reach).min(1.0)])
}

/// Holm's correction of some p-values from a family of `family` tests. The tests that were not
/// made count as p = 1.
pub fn holm(p_values: &[f64], family: usize) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted, mut floor) = (vec![1.0; p_values.len()], 0.0_f64);
    for (smaller, index) in order.into_iter().enumerate() {
        floor = floor.max(p_values[index] * (family - smaller) as f64);
        adjusted[index] = floor.min(1.0);
    }
    adjusted
}

fn sum_of_squares(values: impl Iterator<Item = f64>) -> f64 {
    values.map(|value| value * value).sum()
}

#[cfg(test)]
mod tests {
    use super::holm;

    #[test]
    fn holm_steps_down_and_never_reorders() {
        let p_values = [0.25, 0.015625, 0.0625, 0.078125];
        assert_eq!(holm(&p_values, 4), [0.25, 0.0625, 0.1875, 0.1875]);
        assert_eq!(holm(&p_values, 8), [1.0, 0.125, 0.4375, 0.46875]);
    }
}
