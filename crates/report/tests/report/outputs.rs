//! What every output says of a run's standing, and how the files are written.

use crate::support::*;
use linkfold_report::Report;
use linkfold_study::{Goal, Hash, Outcome, Program, Scheme};
use serde_json::json;
use std::fs;
use unicode_width::UnicodeWidthStr;

fn katz() -> Setup {
    Setup::new(grouped(), FIVE_FOLDS, json!(["katz"]))
}

/// Checks the terminal, the page and every table and figure.
#[track_caller]
fn assert_marked(written: &Written, mark: &str) {
    assert_says(&written.text, mark);
    let files = written.files();
    let for_readers = |name: &&String| name.contains('/') || *name == "report.html";
    assert!(files.keys().filter(for_readers).count() > 20);
    for name in files.keys().filter(for_readers) {
        assert!(files[name].contains(mark), "{name} lacks {mark:?}");
    }
}

#[test]
fn a_leaky_run_is_marked_in_every_output() {
    let (mut leaky, mut derived) = (katz(), katz());
    leaky.validation.leaky_similarities = true;
    derived.about.derived_from_links = vec!["the MISIM similarity".into()];
    for (setup, cause) in [
        (leaky, "`leaky_similarities`"),
        (derived, "the MISIM similarity"),
    ] {
        let written = Written::new(&setup.run());
        assert_marked(&written, "LEAKY");
        assert_says(&written.text, cause);
        assert_eq!(written.summary["leak_free"], false);
        assert!(
            written
                .records("ranks.tsv")
                .iter()
                .all(|line| line["leak_free"] == "false")
        );
    }
    let clean = Written::new(&katz().run());
    assert_eq!(
        [&clean.summary["leak_free"], &clean.summary["partial"]],
        [true, false]
    );
    assert!(
        clean
            .files()
            .values()
            .all(|contents| !contents.contains("LEAKY"))
    );
}

#[test]
fn a_trial_and_a_run_with_failures_are_partial_and_say_what_is_missing() {
    let mut trial = katz();
    trial.validation.limit = Some(2);
    let written = Written::new(&trial.run());
    assert_marked(&written, "partial");
    assert_says(&written.text, "`limit` stops it after 2 of 5 folds");

    let mut results = katz().run();
    results.outcomes[0].remove(3);
    results.failures = vec!["katz, fold 3: it crashed\nTraceback <module>".into()];
    let written = Written::new(&results);
    assert_eq!(written.summary["partial"], true);
    assert_eq!(model(&written.summary, "katz")["folds"], 4);
    assert_says(&written.text, "Results are missing for 1 fold of katz");
    assert_says(&written.text, "katz, fold 3: it crashed Traceback <module>");
    assert_says(
        &written.read("report.html"),
        "it crashed Traceback &lt;module&gt;",
    );
}

#[test]
fn every_goal_and_scheme_reports_with_any_part_of_its_results() {
    let schemes = [
        Scheme::LeaveOneOut,
        Scheme::KFold { k: 2 },
        Scheme::NewColumns { k: None },
        Scheme::NewBoth { k: 3 },
    ];
    let studies = schemes
        .into_iter()
        .flat_map(|scheme| [(scheme, Goal::Evaluate), (scheme, Goal::Audit)]);
    for (scheme, goal) in studies.chain([(FIVE_FOLDS, prediction_of(3))]) {
        let dataset = bare((4, 3), [(0, 0), (0, 1), (1, 1), (2, 2), (3, 0)]);
        let mut setup = Setup::new(dataset, scheme, json!(["katz"]));
        setup.goal = goal;
        // How many results the first series keeps, and how many the others do.
        for (first, others) in [(0, 0), (1, 0), (0, 1), (1, 9), (9, 1), (9, 9)] {
            let mut results = setup.run();
            for (series, outcomes) in results.outcomes.iter_mut().enumerate() {
                outcomes.truncate(if series == 0 { first } else { others });
            }
            let written = Written::new(&results);
            let complete = first.min(others) as u64 >= results.job.plan.all_folds();
            assert_eq!(written.summary["partial"], !complete);
            for (name, contents) in written
                .files()
                .into_iter()
                .chain([("text".into(), written.text)])
            {
                let contents = contents.replace("isNaN", "");
                let words = || contents.split(|c: char| !c.is_alphabetic());
                assert!(
                    words().all(|word| word != "NaN" && word != "inf"),
                    "{name}: {contents}"
                );
            }
        }
    }
}

#[test]
fn a_users_program_is_unverified_and_one_that_varies_is_named() {
    let setup = Setup::new(grouped(), FIVE_FOLDS, json!([program("mine"), "katz"]));
    let mut results = setup.run_with(&|_, training, _| training.links().dense::<f64>() + 1.0);
    for varies in [false, true] {
        let version = "2.1".to_owned();
        results
            .programs
            .insert("mine".into(), Program { version, varies });
        let written = Written::new(&results);
        assert_marked(&written, "unverified for mine");
        assert_eq!(written.text.contains("mine is not deterministic"), varies);
        assert_eq!(written.summary["unverified"], json!(["mine"]));
        assert_eq!(model(&written.summary, "mine")["program"]["varies"], varies);
        assert_says(&written.read("tables/settings.md"), "mine, version 2.1");
    }
}

#[test]
fn notes_labels_and_trusted_inputs_reach_the_reader() {
    let mut setup = katz();
    setup.about.notes = vec!["3 repeated links were dropped.".into()];
    setup.about.taken_on_trust = vec!["the supplied disease similarity".into()];
    setup.about.labels[1] = (1..=40).map(|n| format!("illness {n}")).collect();
    let written = Written::new(&setup.run());
    for output in [
        &written.text,
        &written.read("report.html"),
        &written.read("summary.json"),
    ] {
        assert_says(output, "3 repeated links were dropped.");
        assert_says(output, "the supplied disease similarity");
    }
    assert_says(
        &written.read("tables/columns.md"),
        "| disease-0007 | illness 7 |",
    );
}

#[test]
fn the_same_results_give_the_same_files_and_the_digest_names_the_ranks() {
    let mut setup = katz();
    setup.goal = Goal::Audit;
    setup.about.ancestors[1] = (0..40).map(|disease| (0..disease / 8).collect()).collect();
    let [first, second] = [(); 2].map(|()| Written::new(&setup.run()));
    assert!(first.files() == second.files());
    let digest = Hash::of(first.read("ranks.tsv").as_bytes());
    assert_eq!(first.summary["digest"], digest.to_string());
}

#[test]
fn a_new_report_removes_its_own_stale_files_and_no_others() {
    let mut audit = katz();
    audit.goal = Goal::Audit;
    let written = Written::new(&audit.run());
    fs::write(written.folder.path().join("tables/mine.csv"), "kept").unwrap();
    let mut predict = katz();
    predict.goal = prediction_of(3);
    for results in [katz().run(), predict.run(), katz().run()] {
        Report::new(&results).write(written.folder.path()).unwrap();
        let mut files = written.files();
        assert_eq!(files.remove("tables/mine.csv").unwrap(), "kept");
        assert!(files == Written::new(&results).files());
    }
}

#[test]
fn a_failed_write_names_the_file() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("tables"), "in the way").unwrap();
    let error = Report::new(&katz().run()).write(folder.path()).unwrap_err();
    assert_says(&error.to_string(), "tables/comparison.csv");
}

#[test]
fn the_terminal_text_leads_with_the_table_and_fits_100_columns() {
    let long = ["very-long-".repeat(15), "長".repeat(70)];
    let models = json!([{"kind": "katz", "name": long[0]}, {"kind": "lrls", "name": long[1]}]);
    let mut setup = Setup::new(grouped(), Scheme::NewRows { k: Some(3) }, models);
    (setup.goal, setup.validation.limit) = (Goal::Audit, Some(2));
    let text = Report::new(&setup.run()).text();
    assert!(text.lines().all(|line| line.width() <= 100), "{text}");
    assert!(
        text.lines().take(6).any(|line| line.starts_with("Model")),
        "{text}"
    );
}

#[test]
fn the_page_stays_under_3_mb_however_large_the_tables() {
    let columns = 12_000;
    let mut dataset = bare(
        (2, columns),
        (0..columns).map(|column| (column % 2, column)),
    );
    let background = std::sync::Arc::make_mut(&mut dataset.background);
    background.entities[1]
        .names
        .iter_mut()
        .for_each(|name| *name += &"x".repeat(300));
    let mut setup = Setup::new(dataset, Scheme::KFold { k: 6000 }, json!([]));
    setup.validation.limit = Some(1);
    // The other folds are copies of the first, each moved to columns of its own.
    let mut results = setup.run();
    let Outcome::Evaluation(mut fold) = results.outcomes[0].remove(0).1 else {
        unreachable!()
    };
    for index in 0..6000 {
        for (column, at) in (2 * index..).zip(&mut fold.placements) {
            at.link = linkfold_study::Pair::new(column % 2, column);
        }
        results.outcomes[0].push((index as u64, Outcome::Evaluation(fold.clone())));
    }
    let written = Written::new(&results);
    let page = written.read("report.html");
    assert!(page.len() < 3_000_000, "{}", page.len());
    assert!(page.contains("of 12,000 rows; the CSV file has all"));
    assert_eq!(written.records("tables/columns.csv").len(), columns);
}
