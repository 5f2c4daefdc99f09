//! Exported folds, read back through the command line.

#[path = "../support/mod.rs"]
pub mod support;

use linkfold_study::{Goal, Job, Plan};
use std::{fs::File, sync::Arc};
use support::{EXAMPLE_DATA, Scratch};

/// Runs a study of `data` under a scheme into `drawn`, and exports its folds to `folds.tsv`.
fn run_and_export(scratch: &Scratch, data: &str, validation: &str) {
    let study = format!("{data}\nvalidation = {{ {validation} }}\nmodel = [{{ kind = 'nrlmf' }}]");
    scratch.run("drawn", &study);
    let study = linkfold_input::read_study(&scratch.path("drawn.toml")).unwrap();
    let models = linkfold_models::expand(&study.models).unwrap();
    let plan = Plan::new(
        &study.dataset,
        study.seed,
        study.validation,
        models,
        Goal::Evaluate,
    );
    let job = Job {
        dataset: Arc::new(study.dataset),
        plan: Arc::new(plan.unwrap()),
        about: study.about,
    };
    linkfold_report::write_folds(&job, File::create(scratch.path("folds.tsv")).unwrap()).unwrap();
}

/// `nrlmf` draws random numbers, so this also shows that each fold keeps its seed.
fn assert_reads_back(scratch: &Scratch, data: &str, validation: &str) {
    run_and_export(scratch, data, validation);
    let given = "validation = { scheme = 'given', file = 'folds.tsv' }";
    let summary = scratch.run(
        "given",
        &format!("{data}\n{given}\nmodel = [{{ kind = 'nrlmf' }}]"),
    );
    assert_eq!(summary["models"], scratch.summary("drawn")["models"]);
    assert!(scratch.read("given/ranks.tsv") == scratch.read("drawn/ranks.tsv"));
}

#[test]
fn repeated_folds_read_back_to_the_same_results() {
    let validation = "scheme = 'k-fold', k = 11, repeats = 2";
    assert_reads_back(&Scratch::with_example(), EXAMPLE_DATA, validation);
}

#[test]
fn leave_one_out_on_awkward_names_reads_back_to_the_same_results() {
    let genes = [
        "<script>",
        "=1+1",
        "'=1+1",
        "50%_a&b",
        "\"say \"\"x\"\"\"",
        "-",
        "#7",
        "NA",
    ];
    let mut links = String::from("gene\tdisease\n");
    for (index, gene) in genes.iter().enumerate() {
        for step in [0, 1, 3] {
            links += &format!("{gene}\t@illness, type {}\n", (index + step) % 7);
        }
    }
    let scratch = Scratch::new();
    scratch.write("links.tsv", links);
    let data = "seed = 1\ntarget = { file = 'links.tsv', between = ['gene', 'disease'] }";
    assert_reads_back(&scratch, data, "scheme = 'leave-one-out'");
}

#[test]
fn cold_start_folds_list_the_held_out_entities() {
    let scratch = Scratch::with_example();
    run_and_export(&scratch, EXAMPLE_DATA, "scheme = 'new-columns', k = 3");
    let folds = scratch.read("folds.tsv");
    assert_eq!(
        folds.lines().count(),
        1 + scratch.read("diseases.txt").lines().count()
    );
    for line in scratch.read("drawn/ranks.tsv").lines().skip(1) {
        let fields = Vec::from_iter(line.split('\t'));
        let expected = format!("\ndisease\t{}\t{}\t0\n", fields[4], fields[2]);
        assert!(folds.contains(&expected), "{expected}");
    }
}
