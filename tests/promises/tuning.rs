//! Tuning never sees the links that it is judged on; a sweep does, and says so.

use crate::leaks::RANDOM;
use crate::mean_and_error;
use crate::support::{EXAMPLE_DATA, Scratch, model};

const FOLDS: &str = "validation = { scheme = 'k-fold', k = 5 }";

#[test]
fn tuning_over_50_settings_finds_nothing_in_random_links() {
    let scratch = Scratch::new();
    let study = format!(
        "target = {{ file = 'links.tsv', between = ['lncrna', 'disease'] }}
        {FOLDS}
        [[model]]
        kind = 'lrls'
        tune.eta = {{ from = 0.01, to = 100.0, steps = 10, log = true }}
        tune.weight = [0.0, 0.25, 0.5, 0.75, 1.0]"
    );
    let auc_warm = |seed: u64| {
        let target = RANDOM.generate(seed).target;
        let lines = target.pairs().iter();
        let lines = lines.map(|link| format!("r{}\tc{}\n", link.row, link.column));
        scratch.write(
            "links.tsv",
            format!("lncrna\tdisease\n{}", String::from_iter(lines)),
        );
        let summary = scratch.run(&format!("seed{seed}"), &study);
        model(&summary, "lrls")["auc_warm"].as_f64().unwrap()
    };
    let (mean, error) = mean_and_error(&Vec::from_iter((0..16).map(auc_warm)));
    assert!((mean - 0.5).abs() <= 3.0 * error, "{mean} ± {error}");
}

#[test]
fn tuning_picks_the_setting_that_works_and_then_scores_as_it_does() {
    // Walks of length 1 are the training links themselves, which rank nothing.
    let summary = Scratch::with_example().run(
        "out",
        &format!(
            "{EXAMPLE_DATA}{FOLDS}
            model = [
                {{ kind = 'katz', name = 'tuned', tune.length = [1, 2] }},
                {{ kind = 'katz', sweep.length = [1, 2] }},
            ]"
        ),
    );
    let auc = |name| model(&summary, name)["auc"].as_f64().unwrap();
    assert_eq!(auc("katz[length=1]"), 0.5);
    assert!(auc("katz[length=2]") > 0.6);
    assert_eq!(auc("tuned"), auc("katz[length=2]"));
}

#[test]
fn a_grid_that_cannot_be_run_is_refused_by_its_cause() {
    let scratch = Scratch::with_example();
    for (keys, cause) in [
        ("tune.bta = [0.1]", "`beta`"),
        ("tune.beta = []", "beta"),
        ("beta = 0.1, tune.beta = [0.2]", "given twice"),
        ("sweep.beta = [0.1, -1.0]", "beta"),
        ("tune = { beta = [0.1], inner_folds = 1 }", "at least 2"),
        ("tune = { beta = [0.1], folds = 3 }", "`inner_folds`"),
        ("beta = [0.1, 0.2]", "[model.tune]"),
        (
            "tune.length = [2.5]",
            "`length = 2.5`: expected a whole number",
        ),
        ("beta = '0.1'", "expected a number"),
        (&format!("name = '{}'", "x".repeat(201)), "200 characters"),
    ] {
        let models = format!("model = [{{ kind = 'katz', {keys} }}]");
        scratch.write("study.toml", format!("{EXAMPLE_DATA}{FOLDS}\n{models}"));
        scratch.linkfold("check study.toml").expect(2).says(cause);
    }
}
