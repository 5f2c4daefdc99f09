//! The same study gives the same bytes, however it is run.

use crate::support::{EXAMPLE_DATA, Scratch, eventually};
use crate::{cross_validate, every_model, every_setting, once};
use linkfold_study::{Scheme, Seed, Validation, synthetic::Network};
use rand::seq::SliceRandom;

fn study(validation: &str) -> String {
    let models = every_model();
    format!("{EXAMPLE_DATA}\nvalidation = {{ {validation} }}\n{models}")
}

/// A scratch folder with a study of every model, and the bytes that one slot gives for it.
fn with_one_slot() -> (Scratch, [String; 2]) {
    let scratch = Scratch::with_example();
    scratch.write("study.toml", study("scheme = 'k-fold', k = 3"));
    scratch
        .linkfold("run study.toml --out one --jobs 1")
        .expect(0);
    let bytes = scratch.bytes("one");
    (scratch, bytes)
}

#[test]
fn two_slots_give_the_bytes_of_one() {
    let (scratch, expected) = with_one_slot();
    scratch
        .linkfold("run study.toml --out two --jobs 2")
        .expect(0);
    assert!(scratch.bytes("two") == expected);
}

#[test]
fn two_remote_workers_give_the_bytes_of_a_local_run() {
    let (scratch, expected) = with_one_slot();
    let run = scratch.spawn("run study.toml --out remote --jobs 0 --listen 127.0.0.1:0");
    eventually("the access file is written", || {
        scratch.path("remote/access.json").exists().then_some(())
    });
    let _workers = [(); 2].map(|()| scratch.spawn("worker --access remote/access.json --jobs 1"));
    run.wait().expect(0);
    assert!(scratch.bytes("remote") == expected);
}

#[test]
fn the_order_of_lines_in_the_input_changes_nothing() {
    let (scratch, expected) = with_one_slot();
    let mut rng = Seed::new(7).rng("lines");
    let tables = [
        "lncrna_disease",
        "lncrna_mirna",
        "mirna_disease",
        "disease_similarity",
    ];
    let tables = tables.map(|stem| (format!("{stem}.tsv"), 1));
    let lists = ["lncrnas", "diseases", "mirnas"].map(|stem| (format!("{stem}.txt"), 0));
    for (file, header_lines) in tables.into_iter().chain(lists) {
        let text = scratch.read(&file);
        let mut lines: Vec<_> = text.lines().collect();
        lines[header_lines..].shuffle(&mut rng);
        scratch.write(file, lines.join("\n"));
    }
    scratch.linkfold("run study.toml --out shuffled").expect(0);
    assert!(scratch.bytes("shuffled") == expected);
}

#[test]
fn spare_threads_change_no_score() {
    // Large enough that products and batches are cut into several chunks.
    let network = Network {
        counts: [210, 140, 30],
        groups: 8,
        within: 0.2,
        between: 0.01,
        skew: 0.6,
    };
    let dataset = network.generate(2);
    let one_fold = Validation {
        limit: Some(1),
        ..once(Scheme::KFold { k: 5 })
    };
    for setting in every_setting() {
        let [one, three] =
            [1, 3].map(|threads| cross_validate(&dataset, one_fold.clone(), &setting, threads));
        assert!(one == three, "{setting:?}");
    }
}

#[test]
fn every_model_scores_entities_that_it_has_not_seen() {
    let scratch = Scratch::with_example();
    for scheme in ["new-rows", "new-columns", "new-both"] {
        let summary = scratch.run(scheme, &study(&format!("scheme = '{scheme}', k = 2")));
        for model in summary["models"].as_array().unwrap() {
            assert!(model["auc"].is_f64(), "{scheme}: {model}");
        }
    }
}

#[test]
fn every_model_runs_on_a_few_links_with_nothing_beside_them() {
    let scratch = Scratch::new();
    scratch.write("links.tsv", "drug\ttarget\na\tx\na\ty\nb\tz\n");
    for scheme in ["'leave-one-out'", "'new-both', k = 2"] {
        let target = "target = { file = 'links.tsv', between = ['drug', 'target'] }";
        let models = every_model();
        let study = format!("{target}\nvalidation = {{ scheme = {scheme} }}\n{models}");
        assert_eq!(scratch.run(&scheme[1..4], &study)["partial"], false);
    }
}
