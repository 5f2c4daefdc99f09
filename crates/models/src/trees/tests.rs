//! What both models must do with awkward studies and parameters.

use crate::{Context, Kind, ModelError, Monitor, Unwatched, build};
use linkfold_study::{Background, Dataset, Seed, Training, synthetic::Network};
use ndarray::Array2;
use serde_json::{Value, json};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

const KINDS: [&str; 2] = ["boosted-trees", "stacked"];

pub(super) fn context(seed: u64) -> Context<'static> {
    Context {
        seed: Seed::new(seed),
        monitor: &Unwatched(1),
    }
}

pub(super) fn training(dataset: &Dataset) -> Training {
    Training::new(dataset.background.clone(), dataset.target.clone())
}

fn score(kind: &str, dataset: &Dataset, monitor: &dyn Monitor) -> Result<Array2<f64>, ModelError> {
    let setting = Kind::named(kind).unwrap().setting(&Default::default());
    let seed = Seed::new(1);
    build(&setting.unwrap())
        .unwrap()
        .score(&training(dataset), &Context { seed, monitor })
}

#[test]
fn scores_are_finite_on_tiny_empty_and_full_networks() {
    for counts in [[1, 1, 1], [1, 5, 1], [5, 1, 2], [2, 2, 1], [7, 4, 3]] {
        for chance in [0.0, 0.15, 0.6, 2.0] {
            let network = Network {
                counts,
                within: chance,
                between: chance,
                skew: 0.0,
                groups: 1,
            };
            let dataset = network.generate(3);
            for kind in KINDS {
                let scores = score(kind, &dataset, &Unwatched(1)).unwrap();
                assert_eq!(scores.dim(), (counts[0], counts[1]));
                assert!(
                    scores.iter().all(|score| score.is_finite()),
                    "{kind} {network:?}"
                );
            }
        }
    }
}

#[test]
fn scores_are_finite_whatever_the_scale_and_sign_of_a_similarity() {
    for factor in [0.0, -1.0, 1e-200, 1e30, -1e100] {
        let mut dataset = Network::TINY.generate(1);
        let background: &mut Background = Arc::make_mut(&mut dataset.background);
        background.supplied[0].values *= factor;
        for kind in KINDS {
            let scores = score(kind, &dataset, &Unwatched(1)).unwrap();
            assert!(
                scores.iter().all(|score| score.is_finite()),
                "{kind} {factor}"
            );
        }
    }
}

#[test]
fn threads_change_no_bit_of_a_network_large_enough_to_share() {
    let network = Network {
        counts: [420, 60, 10],
        within: 0.25,
        between: 0.02,
        ..Network::TINY
    };
    let dataset = network.generate(1);
    for kind in KINDS {
        let [one, three] =
            [1, 3].map(|threads| score(kind, &dataset, &Unwatched(threads)).unwrap());
        assert_eq!(one, three, "{kind}");
    }
}

/// Cancels a fold at its nth report.
struct Cancelling(AtomicU32);

impl Monitor for Cancelling {
    fn progress(&self, _: &str, _: u32, _: u32, _: Option<f64>) -> Result<(), ModelError> {
        match self.0.fetch_sub(1, Ordering::Relaxed) {
            1 => Err(ModelError::Cancelled),
            _ => Ok(()),
        }
    }

    fn threads(&self) -> usize {
        1
    }
}

#[test]
fn a_fold_stops_at_whichever_report_cancels_it() {
    let dataset = Network::TINY.generate(1);
    for kind in KINDS {
        for nth in (1..60).step_by(7) {
            let monitor = Cancelling(nth.into());
            let outcome = score(kind, &dataset, &monitor);
            assert!(
                matches!(outcome, Err(ModelError::Cancelled)),
                "{kind} {nth}"
            );
            assert_eq!(monitor.0.into_inner(), 0);
        }
    }
}

#[test]
fn a_parameter_out_of_range_is_refused_by_name() {
    let cases: [(&str, &str, Value); _] = [
        ("boosted-trees", "trees", json!(0)),
        ("boosted-trees", "depth", json!(65)),
        ("boosted-trees", "clusters", json!(0)),
        ("boosted-trees", "sigma", json!(-0.1)),
        ("boosted-trees", "reweighting", json!("modern")),
        ("stacked", "parts", json!(1)),
        ("stacked", "repeats", json!(0)),
        ("stacked", "negatives", json!(0)),
        ("stacked", "trees", json!(10001)),
        ("stacked", "depth", json!(8)),
        ("stacked", "learning_rate", json!(0.0)),
    ];
    for (kind, key, value) in cases {
        let given = [(key.to_owned(), value)].into_iter().collect();
        let error = Kind::named(kind).unwrap().setting(&given).unwrap_err();
        assert!(error.0.contains(key), "{error}");
    }
}
