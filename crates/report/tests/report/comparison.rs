//! Several runs side by side.

use crate::support::*;
use linkfold_report::Comparison;
use linkfold_study::Scheme;
use serde_json::{Value, json};

fn compare(a: &Setup, b: &Setup) -> (Comparison, Value) {
    let comparison = Comparison::new(&[("a".to_owned(), a.run()), ("b".to_owned(), b.run())]);
    let summary = serde_json::from_str(&comparison.json()).unwrap();
    (comparison, summary)
}

#[test]
fn runs_on_the_same_folds_get_the_test_that_one_run_would_give() {
    let setup = |models| Setup::new(grouped(), FIVE_FOLDS, models);
    let together = summary(&setup(json!(["lrls", "katz"])).run());
    let (_, apart) = compare(&setup(json!(["lrls"])), &setup(json!(["katz"])));
    assert_eq!(apart["paired"], true);
    let test = |summary, [a, b]: [&str; 2]| {
        let test = |a, b| contest(model(summary, a), b, &json!("auc"));
        let test = test(a, b).or(test(b, a)).unwrap();
        ["difference", "interval", "p"].map(|key| test[key].clone())
    };
    assert_eq!(
        test(&apart["groups"][0], ["a: lrls", "b: katz"]),
        test(&together, ["lrls", "katz"])
    );
}

#[test]
fn a_leaky_run_is_marked_and_tested_against_its_namesake() {
    let plain = Setup::new(grouped(), FIVE_FOLDS, json!(["katz"]));
    let mut leaky = plain.clone();
    leaky.validation.leaky_similarities = true;
    let (comparison, _) = compare(&plain, &leaky);
    assert_says(
        &comparison.text(),
        "Against a: katz, the warm AUC of b: katz (leaky) differs by +",
    );
    let folder = tempfile::tempdir().unwrap();
    comparison.write(folder.path()).unwrap();
    for (name, contents) in files(folder.path()) {
        assert!(
            name.starts_with("comparison"),
            "{name} could replace a run's own file"
        );
        assert!(
            contents.contains("b: LEAKY") || name == "comparison.json",
            "{name}"
        );
    }
}

#[test]
fn runs_on_other_data_or_folds_stand_side_by_side_untested() {
    let first = Setup::new(grouped(), FIVE_FOLDS, json!(["katz"]));
    type Change = fn(&mut Setup);
    let changes: [(Change, &str); 4] = [
        (|s| s.seed = 2, "their seeds differ"),
        (
            |s| s.validation.scheme = Scheme::KFold { k: 4 },
            "their folds differ",
        ),
        (
            |s| s.dataset.target = s.dataset.target.filtered(|link| link.row > 0),
            "their data differ",
        ),
        (|s| s.goal = prediction_of(1), "a prediction has no folds"),
    ];
    for (change, why) in changes {
        let mut second = first.clone();
        change(&mut second);
        let (comparison, summary) = compare(&first, &second);
        assert_eq!(summary["paired"], false);
        assert_says(&comparison.text(), &format!("Not paired, because {why}"));
        assert!(!summary["groups"][1].to_string().contains("a: "));
    }
}

#[test]
fn leave_one_out_runs_are_paired_link_by_link_whatever_their_seeds() {
    let first = Setup::new(grouped(), Scheme::LeaveOneOut, json!([]));
    let mut second = first.clone();
    (second.seed, second.validation.limit) = (2, Some(50));
    let (_, summary) = compare(&first, &second);
    let test = contest(
        model(&summary["groups"][0], "b: degree"),
        "a: degree",
        &json!("auc"),
    )
    .unwrap();
    assert_eq!(test["folds"], 50);
    assert_near(&test["difference"], 0.0);
}
