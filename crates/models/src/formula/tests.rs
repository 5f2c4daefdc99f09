use super::*;
use crate::network::Network;
use crate::{Context, Model, ModelError, Monitor, Unwatched, build};
use linkfold_study::{
    Axis, Background, Entities, EntityType, Gip, Seed, Supplied, Training, synthetic,
};
use ndarray::{Array1, array};
use rand::RngExt;
use serde_json::json;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

fn context(monitor: &dyn Monitor) -> Context<'_> {
    let seed = Seed::new(1);
    Context { seed, monitor }
}

fn training(links: Links, supplied: Vec<Supplied>) -> Training {
    let entities = <[usize; 2]>::from(links.shape()).map(|count| Entities {
        type_name: String::new(),
        names: vec![String::new(); count],
    });
    let background = Background {
        entities: entities.into(),
        side_relations: Vec::new(),
        supplied,
    };
    Training::new(Arc::new(background), links)
}

fn default_model(kind: &str) -> Box<dyn Model> {
    let setting = Kind::named(kind).unwrap().setting(&Default::default());
    build(&setting.unwrap()).unwrap()
}

/// Up to 6 × 6, from no link to all links, with similarities from all −1 to all 1000.
fn awkward(seed: u64) -> Training {
    let mut rng = Seed::new(seed).rng("study");
    let counts = [(); 2].map(|()| rng.random_range(1..=6));
    let density = [0.0, 0.2, 0.5, 1.0][seed as usize % 4];
    let mut pairs: Vec<Pair> = (ndarray::indices(counts).into_iter())
        .map(|(row, column)| Pair::new(row, column))
        .collect();
    pairs.retain(|_| rng.random_bool(density));
    let choices: [&[f64]; 5] = [&[0.0], &[-1.0], &[1.0], &[-1.0, 0.0, 1.0], &[0.0, 1e3]];
    let mut supplied = Vec::new();
    for _ in 0..rng.random_range(0..4) {
        let (side, choices) = (rng.random_range(0..2), choices[rng.random_range(0..5)]);
        let covered: Vec<bool> = (0..counts[side]).map(|_| rng.random_bool(0.8)).collect();
        let mut values = Array2::zeros((counts[side], counts[side]));
        for (a, b) in ndarray::indices(values.dim()) {
            let value = choices[rng.random_range(0..choices.len())];
            let value = value * f64::from(covered[a] && covered[b]);
            (values[(a, b)], values[(b, a)]) = (value, value);
        }
        let of = EntityType(side);
        supplied.push(Supplied {
            of,
            values,
            covered,
        });
    }
    training(Links::new(counts.into(), pairs), supplied)
}

#[test]
fn scores_are_finite_on_tiny_empty_full_and_indefinite_studies() {
    for setting in kinds().iter().flat_map(Kind::trials) {
        let model = build(&setting).unwrap();
        for seed in 0..600 {
            let training = awkward(seed);
            let scores = model.score(&training, &context(&Unwatched(1))).unwrap();
            assert_eq!(scores.dim(), training.links().shape());
            let is_finite = scores.iter().all(|score| score.is_finite());
            assert!(is_finite, "{} on study {seed}: {scores}", setting.kind);
        }
    }
}

#[test]
fn a_parameter_out_of_range_is_refused_by_name() {
    for kind in kinds() {
        for name in kind.trials()[0].parameters.keys() {
            for value in [json!(-1), json!(4_000_000_000_u32)] {
                let given = json!({ name: value });
                let error = kind.setting(given.as_object().unwrap()).unwrap_err();
                assert!(error.0.contains(&format!("`{name} = {value}`")), "{error}");
            }
        }
    }
}

#[test]
fn degree_multiplies_the_numbers_of_links_each_plus_one() {
    let pairs = [(0, 0), (0, 1), (1, 0)].map(|(row, column)| Pair::new(row, column));
    let training = training(Links::new((2, 3), pairs.into()), vec![]);
    let scores = default_model("degree").score(&training, &context(&Unwatched(1)));
    assert_eq!(scores.unwrap(), array![[9.0, 6.0, 3.0], [6.0, 4.0, 2.0]]);
}

/// Many of its entities have no link, or the same links as another.
fn sparse_study() -> Training {
    let network = synthetic::Network {
        within: 0.15,
        between: 0.01,
        ..synthetic::Network::TINY
    };
    let training = training(network.generate(2).target, vec![]);
    assert!(training.groups(Axis::Rows).len() < 20 && training.groups(Axis::Columns).len() < 15);
    training
}

#[track_caller]
fn assert_close(got: &Array2<f64>, expected: &Array2<f64>) {
    let is_close = (got - expected).iter().all(|gap| gap.abs() < 1e-11);
    assert!(is_close, "{got} is not {expected}");
}

#[test]
fn katz_on_groups_of_alike_entities_is_katz_on_all_entities() {
    let training = sparse_study();
    let y = training.links().dense::<f64>();
    let rows = training.combined(Axis::Rows, Gip::Plain);
    let columns = training.combined(Axis::Columns, Gip::Squashed);
    let expected = &y * 0.01 + (rows.dot(&y) + y.dot(&columns)) * 0.0001;
    let scores = default_model("katz").score(&training, &context(&Unwatched(1)));
    assert_close(&scores.unwrap(), &expected);
}

/// Solves X + σ (2X − N(R) X − X N(C)) = `labels` by fixed-point iteration.
fn propagated(training: &Training, sigma: f64, labels: &Array2<f64>) -> Array2<f64> {
    let [rows, columns] = [Axis::Rows, Axis::Columns].map(|axis| {
        let similarity = training.combined(axis, Gip::Plain);
        let roots: Array1<f64> = similarity.sum_axis(ndarray::Axis(0)).mapv(f64::sqrt);
        (similarity / &roots).reversed_axes() / &roots
    });
    (0..100).fold(labels.clone(), |x, _| {
        (labels + (rows.dot(&x) + x.dot(&columns)) * sigma) / (1.0 + 2.0 * sigma)
    })
}

#[test]
fn a_borrowed_score_is_what_the_other_links_propagate_to_the_pair() {
    let training = sparse_study();
    let (network, y) = (Network::new(&training), training.links().dense::<f64>());
    for sigma in [0.0, 0.01, 0.1, 1.0] {
        let (model, context) = (LinkPropagation { sigma }, &context(&Unwatched(1)));
        let mut expected = propagated(&training, sigma, &y);
        assert_close(&model.score(&training, context).unwrap(), &expected);
        for &link in training.links().pairs() {
            let others = training.links().without(&[link]).dense();
            expected[link.cell()] = propagated(&training, sigma, &others)[link.cell()];
        }
        let borrowed = model.borrowed(&network, context).unwrap();
        assert_close(&network.expand(&borrowed), &expected);
    }
}

/// Cancels at the first report, and counts the reports.
struct Cancelling(AtomicU32);

impl Monitor for Cancelling {
    fn progress(&self, _: &str, _: u32, _: u32, _: Option<f64>) -> Result<(), ModelError> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Err(ModelError::Cancelled)
    }

    fn threads(&self) -> usize {
        1
    }
}

fn large_study() -> Training {
    let network = synthetic::Network {
        counts: [800, 700, 1],
        ..synthetic::Network::TINY
    };
    training(network.generate(1).target, vec![])
}

#[test]
fn a_cancel_stops_a_large_fold_at_the_first_report() {
    let training = large_study();
    for kind in kinds().iter().filter(|kind| kind.name != "degree") {
        let monitor = Cancelling(AtomicU32::new(0));
        let result = default_model(kind.name).score(&training, &context(&monitor));
        assert!(
            matches!(result, Err(ModelError::Cancelled)),
            "{}",
            kind.name
        );
        assert_eq!(monitor.0.into_inner(), 1, "{}", kind.name);
    }
}

#[test]
fn threads_that_share_a_large_fold_change_no_bit() {
    let training = large_study();
    for setting in kinds().iter().flat_map(Kind::trials) {
        let model = build(&setting).unwrap();
        let score = |threads| model.score(&training, &context(&Unwatched(threads)));
        assert!(score(1).unwrap() == score(3).unwrap(), "{}", setting.kind);
    }
}
