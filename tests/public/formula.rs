//! The formula models against published values and their NumPy statements.

use crate::study::{data, figure};
use crate::support::{Scratch, repository};
use linkfold_models::{Context, Kind, Unwatched, build};
use linkfold_study::synthetic::Network;
use linkfold_study::{EntityType, Seed, Supplied, Training};
use ndarray::Array2;
use rand::RngExt;
use serde_json::{Value, json};
use std::{fs::File, process::Command, sync::Arc};

/// `auc`, `auc_local`, `auc_local_mean` and `auc_warm`, then `auc` with leaky similarities.
type Figures = (&'static str, [f64; 4], f64);

fn reproduces_on_hmdad(similarity: &str, figures: &[Figures]) {
    let scratch = Scratch::new();
    let kinds = figures.iter().map(|row| row.0);
    let models: String = (kinds.map(|kind| format!("[[model]]\nkind = '{kind}'\n"))).collect();
    let run = |out: &str, is_leaky: bool| {
        let links = data("hmdad/microbe_disease.tsv");
        let study = format!(
            "seed = 1
            target = {{ file = {links}, between = ['microbe', 'disease'] }}
            validation = {{ scheme = 'leave-one-out', leaky_similarities = {is_leaky} }}
            {similarity}
            {models}"
        );
        scratch.run(out, &study)
    };
    let (plain, leaky) = (run("plain", false), run("leaky", true));
    for &(kind, values, leaky_auc) in figures {
        let metrics = ["auc", "auc_local", "auc_local_mean", "auc_warm"];
        let checks = (metrics.into_iter().zip(values)).map(|check| (&plain, check));
        for (summary, (metric, expected)) in checks.chain([(&leaky, ("auc", leaky_auc))]) {
            let got = figure(summary, kind, metric);
            let is_close = (got - expected).abs() <= 0.0005;
            assert!(is_close, "{metric} of {kind} is {got}, not {expected}");
        }
    }
}

#[test]
#[ignore = "needs the public data"]
fn hmdad_gives_the_reference_values_from_its_links_alone() {
    let figures = [
        ("degree", [0.8696, 0.5098, 0.3876, 0.9041], 0.8696),
        ("katz", [0.8382, 0.6812, 0.6668, 0.7280], 0.8782),
        ("lrls", [0.8909, 0.7657, 0.7533, 0.8533], 0.9288),
        ("bi-random-walk", [0.8964, 0.7819, 0.7689, 0.8544], 0.9391),
    ];
    reproduces_on_hmdad("", &figures);
}

#[test]
#[ignore = "needs the public data"]
fn hmdad_gives_the_reference_values_with_the_symptom_similarity() {
    let figures = [
        ("katz", [0.8644, 0.6998, 0.6873, 0.7831], 0.8965),
        ("lrls", [0.8854, 0.7495, 0.7410, 0.8657], 0.9195),
        ("link-propagation", [0.9005, 0.7844, 0.7773, 0.8917], 0.9476),
    ];
    let file = data("hmdad/disease_symptom.tsv");
    let similarity = format!("similarity = [{{ file = {file}, of = 'disease' }}]");
    reproduces_on_hmdad(&similarity, &figures);
}

#[test]
#[ignore = "needs the public data"]
fn nrlmf_reaches_its_reference_auc_on_the_yamanishi_sets() {
    for (set, expected) in [("yamanishi_nr", 0.949), ("yamanishi_gpcr", 0.959)] {
        let [links, drugs, targets] = ["drug_target", "drug_chemical", "target_sequence"]
            .map(|file| data(&format!("{set}/{file}.tsv")));
        let study = format!(
            "seed = 1
            target = {{ file = {links}, between = ['drug', 'target'] }}
            similarity = [{{ file = {drugs}, of = 'drug' }}, {{ file = {targets}, of = 'target' }}]
            validation = {{ scheme = 'k-fold', k = 10, repeats = 5 }}
            model = [{{ kind = 'nrlmf' }}]"
        );
        let summary = Scratch::new().run("out", &study);
        let auc = figure(&summary, "nrlmf", "auc");
        assert!((auc - expected).abs() <= 0.015, "{set}: {auc}");
    }
}

/// An indefinite similarity with values from `least` to 1, which covers every `step`th entity.
fn similarity(of: EntityType, count: usize, step: usize, least: f64) -> Supplied {
    let mut rng = Seed::new(step as u64).rng("similarity");
    let covered: Vec<bool> = (0..count).map(|entity| entity % step == 0).collect();
    let mut values = Array2::zeros((count, count));
    for a in (0..count).step_by(step) {
        for b in (0..=a).step_by(step) {
            let value = if a == b {
                1.0
            } else {
                rng.random_range(least..1.0)
            };
            (values[(a, b)], values[(b, a)]) = (value, value);
        }
    }
    Supplied {
        of,
        values,
        covered,
    }
}

/// Sparse enough that many entities have no link, or the same links as another.
fn fold(supplied: Vec<Supplied>) -> Training {
    let network = Network {
        counts: [70, 45, 1],
        within: 0.1,
        between: 0.01,
        skew: 0.95,
        ..Network::TINY
    };
    let dataset = network.generate(3);
    let mut background = Arc::unwrap_or_clone(dataset.background);
    background.supplied = supplied;
    Training::new(Arc::new(background), dataset.target)
}

/// The defaults, and other values of every parameter. Iterations are cut short, since they amplify
/// rounding error.
fn settings() -> Value {
    json!([
        ["degree", {}],
        ["katz", {}],
        ["katz", {"beta": 0.3, "length": 1}],
        ["katz", {"beta": 0.2, "length": 5}],
        ["lrls", {}],
        ["lrls", {"eta": 40.0, "weight": 0.2}],
        ["link-propagation", {}],
        ["link-propagation", {"sigma": 0.1}],
        ["link-propagation", {"sigma": 3.0}],
        ["bi-random-walk", {}],
        ["bi-random-walk", {"alpha": 0.8, "steps": 7}],
        ["kron-rls", {}],
        ["kron-rls", {"sigma": 0.05}],
        ["imc", {"rounds": 200}],
        ["imc", {"rank": 7, "lambda": 0.01, "rounds": 60}],
        ["nrlmf", {"rounds": 20}],
        ["nrlmf", {"rank": 6, "importance": 2.0, "lambda": 0.5, "alpha": 2.0, "beta": 0.7,
            "neighbours": 3, "learning_rate": 0.1}],
        ["bpnn", {}],
        ["bpnn", {"learning_rate": 0.5, "epochs": 12}],
        ["bpnn", {"learning_rate": 0.02, "tolerance": 0.3}],
        ["bipartite-network", {}],
        ["bipartite-network", {"weight": 0.9}],
    ])
}

/// The scores that NumPy gives for each setting, starting from the same random draws.
fn stated(training: &Training, settings: &Value, seed: Seed) -> Vec<Vec<f64>> {
    let mut rng = seed.rng("start");
    let case = json!({
        "links": training.links().dense::<u8>(),
        "supplied": training.background().supplied,
        "settings": settings,
        "draws": (0..12_000).map(|_| rng.random()).collect::<Vec<f64>>(),
    });
    let scratch = Scratch::new();
    scratch.write("case.json", case.to_string());
    let output = Command::new("python3")
        .arg(repository().join("tests/public/formula_statements.py"))
        .stdin(File::open(scratch.path("case.json")).unwrap())
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let lines = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    lines.map(Result::unwrap).collect()
}

#[test]
#[ignore = "needs Python with NumPy"]
fn every_formula_model_matches_its_numpy_statement() {
    let (rows, columns) = (EntityType::ROWS, EntityType::COLUMNS);
    let similarities = [
        vec![],
        vec![
            similarity(rows, 70, 1, 0.0),
            similarity(columns, 45, 1, 0.0),
        ],
        vec![
            similarity(rows, 70, 2, -0.3),
            similarity(rows, 70, 3, 0.0),
            similarity(columns, 45, 4, -0.3),
        ],
    ];
    let (settings, seed, monitor) = (settings(), Seed::new(1), &Unwatched(1));
    for (case, training) in similarities.map(fold).iter().enumerate() {
        let stated = stated(training, &settings, seed);
        for (index, given) in settings.as_array().unwrap().iter().enumerate() {
            let kind = Kind::named(given[0].as_str().unwrap()).unwrap();
            let model = build(&kind.setting(given[1].as_object().unwrap()).unwrap()).unwrap();
            let got = model.score(training, &Context { seed, monitor }).unwrap();
            let expected = Array2::from_shape_vec(got.dim(), stated[index].clone()).unwrap();
            let scale = expected.fold(0.0, |most, score| score.abs().max(most));
            for (got, expected) in got.iter().zip(expected) {
                let is_close = (got - expected).abs() <= 1e-11 * scale;
                assert!(is_close, "{given} in case {case}: {got} is not {expected}");
            }
        }
    }
}
