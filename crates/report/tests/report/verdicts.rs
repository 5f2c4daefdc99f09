//! Which metric leads, which differences are called clear, and what the sentences say of them.

use crate::support::*;
use linkfold_study::{Goal, Scheme, Training};
use ndarray::Array2;
use serde_json::{Value, json};

#[test]
fn a_model_that_finds_the_groups_beats_the_baseline_and_ties_with_its_copy() {
    let models = json!(["lrls", {"kind": "lrls", "name": "copy"}]);
    let written = Written::new(&Setup::new(grouped(), FIVE_FOLDS, models).run());
    let (summary, lead) = (&written.summary, &written.summary["lead_metric"]);
    assert_eq!(summary["best"], "lrls");
    let test = |name, against| contest(model(summary, name), against, lead).unwrap();
    assert_eq!(test("lrls", "degree")["verdict"], "better");
    assert_eq!(test("degree", "lrls")["verdict"], "worse");
    assert_eq!(test("copy", "lrls")["verdict"], "unclear");
    assert_near(&test("copy", "lrls")["p"], 1.0);
    // Two of the three pairs share the smallest p.
    let [p, adjusted] = ["p", "p_adjusted"].map(|key| number(&test("lrls", "degree")[key]));
    assert_eq!(adjusted, 3.0 * p);
    assert_says(
        &written.text,
        "clearly ahead of degree, but these data cannot tell it from copy",
    );
    assert_says(&written.text, "lrls and copy clearly beat that");
}

#[test]
fn verdicts_rest_on_the_warm_auc_where_an_empty_profile_gives_links_away() {
    // Sixty genes have one link each, and ten more have three.
    let single = (0..60).map(|gene| (gene, gene % 12));
    let several = (60..70).flat_map(|gene| [0, 3, 7].map(|step| (gene, (gene + step) % 12)));
    let dataset = bare((70, 12), single.chain(several));
    let seeks_empty_rows = |_: &str, training: &Training, _| {
        let degrees = training.links().degrees().0;
        Array2::from_shape_fn((70, 12), |(row, _)| 1.0 + f64::from(degrees[row] == 0))
    };
    let setup = Setup::new(dataset, Scheme::LeaveOneOut, json!([program("cheat")]));
    let written = Written::new(&setup.run_with(&seeks_empty_rows));
    let cheat = model(&written.summary, "cheat");
    assert!(number(&cheat["auc"]) > 0.8);
    assert_near(&cheat["auc_warm"], 0.5);
    assert_eq!(written.summary["lead_metric"], "auc_warm");
    assert_eq!(written.summary["best"], "degree");
    assert_says(&written.text, "60 of 90 held-out links are orphans");
}

#[test]
fn new_entities_are_judged_within_each_entity_of_the_other_side() {
    let cases = [
        (
            Scheme::NewRows { k: Some(4) },
            "auc_local_mean",
            "AUC within each disease",
        ),
        (
            Scheme::NewColumns { k: Some(4) },
            "auc_row_mean",
            "AUC within each lncRNA",
        ),
        (
            Scheme::NewRows { k: None },
            "auc",
            "there is no AUC within each disease",
        ),
        (Scheme::NewBoth { k: 2 }, "auc", "2 × 2 blocks"),
    ];
    for (scheme, lead, words) in cases {
        let written = Written::new(&Setup::new(grouped(), scheme, json!(["katz"])).run());
        assert_eq!(written.summary["lead_metric"], lead);
        assert_says(&written.text, words);
    }
}

#[test]
fn a_model_that_cannot_tell_new_entities_apart_is_named() {
    // Only the diseases have a similarity; `katz` makes no use of the side relations.
    let text =
        |dataset, scheme| Written::new(&Setup::new(dataset, scheme, json!(["katz"])).run()).text;
    let new_rows = Scheme::NewRows { k: Some(4) };
    assert_says(
        &text(grouped(), new_rows),
        "katz has nothing to tell the new lncRNAs apart by",
    );
    assert!(!text(grouped(), Scheme::NewColumns { k: Some(4) }).contains("nothing to tell"));
    let links = Vec::from_iter(grouped().target.pairs().iter().map(|link| link.cell()));
    let words = "no similarity or side relation for genes, so a model has nothing to tell";
    assert_says(&text(bare((60, 40), links), new_rows), words);
}

#[test]
fn a_model_that_ties_every_candidate_has_an_interval_of_no_width() {
    let setup = Setup::new(grouped(), Scheme::NewRows { k: Some(3) }, json!([]));
    let summary = summary(&setup.run());
    assert_eq!(
        model(&summary, "degree")["intervals"]["auc_local_mean"],
        json!([0.5, 0.5])
    );
}

#[test]
fn the_interval_over_folds_is_the_corrected_resampled_t() {
    let written = Written::new(&Setup::new(grouped(), FIVE_FOLDS, json!([])).run());
    let folds = written.records("tables/folds.csv");
    let aucs =
        ndarray::Array1::from_iter(folds.iter().map(|fold| fold["AUC"].parse::<f64>().unwrap()));
    let degree = model(&written.summary, "degree");
    let auc = number(&degree["auc"]);
    // t(0.975, 4) = 2.776445
    let reach = 2.776_445 * ((1.0 / 5.0 + 1.0 / 4.0) * aucs.var(1.0)).sqrt();
    for (end, expected) in [auc - reach, auc + reach].into_iter().enumerate() {
        let got = number(&degree["intervals_over"]["auc"]["folds"][end]);
        assert!((got - expected).abs() < 1e-6, "{got} ≠ {expected}");
    }
}

#[test]
fn repeats_of_the_same_results_do_not_narrow_an_interval() {
    let mut setup = Setup::new(grouped(), Scheme::LeaveOneOut, json!([]));
    let once = summary(&setup.run());
    setup.validation.repeats = 3;
    let thrice = summary(&setup.run());
    for end in [0, 1] {
        let of = |summary: &Value| model(summary, "degree")["intervals"]["auc"][end].clone();
        assert_near(&of(&thrice), number(&of(&once)));
    }
}

#[test]
fn models_are_paired_on_the_folds_that_both_have_finished() {
    let models = json!(["lrls", {"kind": "lrls", "name": "behind", "eta": 1.000_000_001}]);
    let mut results = Setup::new(grouped(), FIVE_FOLDS, models).run();
    results.outcomes[0].remove(0);
    results.outcomes[1].truncate(3);
    let summary = summary(&results);
    let test = |a, b| contest(model(&summary, a), b, &json!("auc"));
    let test = test("behind", "lrls").or(test("lrls", "behind")).unwrap();
    assert_eq!(test["folds"], 2);
    assert!(number(&test["difference"]).abs() < 1e-6, "{test}");
    assert_ne!(
        model(&summary, "behind")["auc"],
        model(&summary, "lrls")["auc"]
    );
}

#[test]
fn tuning_shows_each_folds_choice_and_a_sweeps_best_row_is_called_optimistic() {
    let models = json!([
        {"kind": "external", "name": "tuned", "depth": 3, "tune": {"sign": [-1, 1]}},
        {"kind": "lrls", "sweep": {"eta": [0.1, 1.0, 10.0]}},
    ]);
    let mut results = Setup::new(grouped(), Scheme::KFold { k: 3 }, models)
        .run_with(&|_, training, _| training.links().dense::<f64>() + 1.0);
    let plan = results.job.plan.clone();
    let series = plan
        .series_of(&plan.models[0], linkfold_study::Variant::Plain)
        .unwrap();
    for ((_, outcome), choice) in results.outcomes[series as usize].iter_mut().zip([1, 0, 1]) {
        let linkfold_study::Outcome::Evaluation(fold) = outcome else {
            unreachable!()
        };
        fold.choice = Some(linkfold_study::Choice(choice));
    }
    let written = Written::new(&results);
    let tuned = model(&written.summary, "tuned");
    assert_eq!(
        tuned["tuning"]["chosen"][1],
        json!({"repeat": 0, "fold": 1, "parameters": {"sign": -1}})
    );
    assert_eq!(
        [&tuned["parameters"]["depth"], &tuned["parameters"]["sign"]],
        [&json!(3), &Value::Null]
    );
    let chosen = written.records("tables/tuning.csv");
    let chosen = Vec::from_iter(chosen.iter().map(|fold| &fold["Chosen"]));
    assert_eq!(chosen, ["sign = 1", "sign = -1", "sign = 1"]);
    assert_says(&written.text, "2 of 3 folds chose sign = 1.");
    assert_says(
        &written.text,
        "The best row of a sweep (lrls) is optimistic",
    );
    assert_says(&written.read("figures/sweep-1.svg"), ">eta<");
}

#[test]
fn a_choice_that_a_tie_may_have_made_says_so() {
    let models = json!([{"kind": "external", "name": "flat", "tune": {"sign": [-1, 1]}}]);
    let mut setup = Setup::new(grouped(), Scheme::KFold { k: 3 }, models);
    for goal in [Goal::Evaluate, prediction_of(2)] {
        setup.goal = goal;
        let results = setup.run_with(&|_, training, _| Array2::ones(training.links().shape()));
        assert_says(
            &Written::new(&results).text,
            "chose sign = -1 (the first setting, which is also taken if all tie)",
        );
    }
}
