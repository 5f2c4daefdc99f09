//! Each metric against scikit-learn, or against its definition worked by hand.

use crate::support::*;
use linkfold_study::{Evaluator, ListedFold, Scheme, Seed, Variant};
use ndarray::{Array2, array};
use rand::RngExt;
use serde_json::{Value, json};
use std::process::Command;

/// Three links are held out in one fold, (0, 0) and (1, 1) train, and gene 2 is left an orphan.
fn worked_example() -> Written {
    let mut dataset = bare((3, 4), [(0, 0), (0, 1), (1, 0), (1, 1), (2, 2)]);
    dataset.listed_folds = vec![ListedFold {
        held_out: pairs([(0, 1), (1, 0), (2, 2)]),
        candidates: pairs([(0, 2), (1, 3), (2, 0)]),
    }];
    let scores = array![
        [1.0, 0.8, 0.8, 0.1],
        [0.4, 1.0, 0.2, 0.4],
        [0.9, 0.4, 0.4, 0.1]
    ];
    let setup = Setup::new(dataset, Scheme::Holdout, json!([program("fixed")]));
    Written::new(&setup.run_with(&|_, _, _| scores.clone()))
}

#[test]
fn tied_scores_give_scikit_learns_values() {
    // Links score 0.8, 0.4, 0.4; candidates 0.9, 0.8, 0.4, 0.4, 0.2, 0.1, 0.1; the sample 0.9, 0.8, 0.4.
    let written = worked_example();
    let fixed = model(&written.summary, "fixed");
    let expected = [
        ("/auc", 0.6428571429),
        ("/aupr", 0.3968253968),
        ("/balanced/auc", 0.2777777778),
        ("/balanced/aupr", 0.4444444444),
        ("/classification/accuracy", 0.3333333333),
        ("/classification/precision", 0.3333333333),
        ("/classification/recall", 0.3333333333),
        ("/classification/f1", 0.3333333333),
        ("/classification/mcc", -0.3333333333),
    ];
    for (path, value) in expected {
        assert_near(fixed.pointer(path).unwrap(), value);
    }
}

#[test]
fn ranks_within_columns_rows_and_strata_follow_their_definitions() {
    let written = worked_example();
    let fixed = model(&written.summary, "fixed");
    // Ranks 2.5, 4 and 4 of 7 overall; 1 of 1, 2 of 1 and 2 of 2 in their columns.
    assert_near(&fixed["retrieval"]["mrr"], (1.0 / 2.5 + 0.25 + 0.25) / 3.0);
    assert_near(&fixed["retrieval"]["hits_at"]["1"], 0.0);
    assert_near(&fixed["retrieval_in_column"]["hits_at"]["1"], 1.0 / 3.0);
    assert_near(&fixed["auc_local_mean"], (1.0 + 0.0 + 0.5) / 3.0);
    // (FPR, TPR) runs through (0, 0), (2/4, 1/3), (3/4, 1) and (1, 1).
    assert_near(&fixed["auc_local"], 0.5 / 6.0 + 0.25 * 2.0 / 3.0 + 0.25);
    assert_near(&fixed["auc_row_mean"], (0.75 + 0.75 + 0.5) / 3.0);
    assert_near(&fixed["aupr_chance"], 0.3);
    // Every candidate is an orphan, so the two warm links have no pool.
    assert_eq!(fixed["auc_warm"], Value::Null);
    assert_near(&fixed["auc_orphan"], 4.0 / 7.0);
    assert_eq!(fixed["orphan_links"], 1);
    let degrees = json!([
        {"from": 0, "to": 0, "links": 1, "auc": 1.0 - 3.0 / 7.0},
        {"from": 1, "to": 1, "links": 2, "auc": ((1.0 - 1.5 / 7.0) + (1.0 - 3.0 / 7.0)) / 2.0},
    ]);
    assert_eq!(fixed["by_degree"]["rows"], degrees);

    let columns = written.records("tables/columns.csv");
    let columns = Vec::from_iter(
        columns
            .iter()
            .map(|c| [&c["Disease"], &c["Links"], &c["fixed"]]),
    );
    assert_eq!(
        columns,
        [["d0", "2", "0.0"], ["d1", "2", "1.0"], ["d2", "1", "0.5"]]
    );
    let line = "fixed\t0\t0\tg0\td1\t0.8\t2.5\t7\t1.0\t1\t1.5\t2\t1.0\t0\twarm\tplain\ttrue";
    assert_eq!(written.read("ranks.tsv").lines().nth(1), Some(line));
}

#[test]
fn leave_one_out_pools_its_links_by_rank_and_has_no_balanced_set() {
    let dataset = bare((2, 3), [(0, 0), (0, 1), (1, 2)]);
    let scores = array![[0.9, 0.3, 0.5], [0.3, 0.1, 0.3]];
    let setup = Setup::new(dataset, Scheme::LeaveOneOut, json!([program("fixed")]));
    let summary = summary(&setup.run_with(&|_, _, _| scores.clone()));
    let fixed = model(&summary, "fixed");
    // The ranks are 1, 2.5 and 2.5.
    assert_near(&fixed["aupr"], (1.0 + 2.0 * 3.0 / 4.5) / 3.0);
    assert_near(&fixed["aupr_chance"], 0.5);
    assert_eq!(
        [&fixed["balanced"], &fixed["classification"]],
        [&Value::Null; 2]
    );
}

#[test]
fn a_network_with_no_candidates_has_null_metrics() {
    let complete = bare((2, 2), [(0, 0), (0, 1), (1, 0), (1, 1)]);
    let written = Written::new(&Setup::new(complete, Scheme::KFold { k: 2 }, json!([])).run());
    for key in [
        "auc",
        "aupr",
        "aupr_chance",
        "auc_local",
        "auc_warm",
        "balanced",
        "retrieval",
    ] {
        assert_eq!(model(&written.summary, "degree")[key], Value::Null, "{key}");
    }
    assert_says(&written.text, "there are no metrics");
}

#[test]
fn the_area_under_each_drawn_curve_is_the_metric_beside_it() {
    let written = Written::new(&Setup::new(grouped(), FIVE_FOLDS, json!([])).run());
    for (figure, metric) in [("roc", "auc"), ("precision-recall", "aupr")] {
        let svg = written.read(&format!("figures/{figure}.svg"));
        let point = |text: &str| {
            let (x, y) = text.split_once(',').unwrap();
            [x, y].map(|number| number.parse::<f64>().unwrap())
        };
        let lines = Vec::from_iter(
            svg.split("points=\"")
                .skip(1)
                .map(|rest| Vec::from_iter(rest.split('"').next().unwrap().split(' ').map(point))),
        );
        let axes = lines.iter().find(|line| line.len() == 3).unwrap();
        let ([left, top], [right, bottom]) = (axes[0], axes[2]);
        let mut labels = svg
            .split("text-anchor=\"end\">")
            .skip(1)
            .filter_map(|rest| {
                rest.split('<')
                    .next()
                    .filter(|label| label.len() < 6)?
                    .parse::<f64>()
                    .ok()
            });
        let highest = labels.by_ref().fold(0.0, f64::max);
        let curve = lines.iter().max_by_key(|line| line.len()).unwrap();
        let strips = curve
            .windows(2)
            .map(|p| (p[1][0] - p[0][0]) * (bottom - p[0][1].midpoint(p[1][1])));
        let area = highest * strips.sum::<f64>() / ((right - left) * (bottom - top));
        let expected = number(&model(&written.summary, "degree")[metric]);
        assert!(
            (area - expected).abs() < 0.003,
            "{figure}: {area} ≠ {expected}"
        );
    }
}

#[test]
#[ignore = "needs Python with scikit-learn"]
fn random_cases_with_ties_match_scikit_learn() {
    let (mut cases, mut reported) = (Vec::new(), Vec::new());
    for (seed, levels) in (0..).zip([1, 2, 3, 5, 10, 50, 1000]) {
        let mut setup = Setup::new(grouped(), Scheme::KFold { k: 4 }, json!([program("tied")]));
        (setup.seed, setup.validation.repeats) = (seed, 2);
        let target = &setup.dataset.target;
        let mut rng = Seed::new(seed).rng("scores");
        let scores = Array2::from_shape_fn(target.shape(), |(row, column)| {
            let draws = 1 + u32::from(target.contains(linkfold_study::Pair::new(row, column)));
            let level = (0..draws).map(|_| rng.random_range(1..=levels)).max();
            f64::from(level.unwrap()) / f64::from(levels + 1)
        });
        let results = setup.run_with(&|_, _, _| scores.clone());
        let job = &results.job;
        let evaluator = Evaluator::new(job.dataset.clone(), job.plan.clone());
        let folds = Vec::from_iter((0..8).map(|index| {
            let split = evaluator.folds(Variant::Plain).split(job.plan.fold(index));
            [split.held_out, split.balanced]
                .map(|all| Vec::from_iter(all.iter().map(|p| scores[p.cell()])))
        }));
        let linked = target.dense::<u8>();
        let candidates = scores.iter().zip(&linked).filter(|pair| *pair.1 == 0);
        cases.push(
            json!({"candidates": Vec::from_iter(candidates.map(|pair| pair.0)), "folds": folds}),
        );
        reported.push(summary(&results));
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json!(cases).to_string()).unwrap();
    let mut python = Command::new("python3");
    python
        .args(["-c", include_str!("scikit_metrics.py")])
        .arg(file.path());
    let output = python.output().expect("this suite needs python3");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let expected: Vec<serde_json::Map<String, Value>> =
        serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(expected.len(), reported.len());
    for (expected, summary) in expected.iter().zip(&reported) {
        for (path, value) in expected {
            let got = model(summary, "tied").pointer(path).unwrap();
            match value {
                Value::Null => assert_eq!(got, value, "{path}"),
                _ => assert_near(got, number(value)),
            }
        }
    }
}
