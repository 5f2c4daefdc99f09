//! `predict` ranks the pairs that have no link.

use crate::every_model;
use crate::support::{EXAMPLE_DATA, Scratch};
use std::collections::BTreeMap;

/// Degrees: rows a 3, b 2, c 1, d 1; columns x 4, y 2, z 1.
fn small_study() -> Scratch {
    let scratch = Scratch::new();
    let links = "drug,target\na,x\na,y\na,z\nb,x\nb,y\nc,x\nd,x\n";
    scratch.write("links.csv", links);
    scratch.write(
        "study.toml",
        "target = { file = 'links.csv', between = ['drug', 'target'] }
        validation.scheme = 'leave-one-out'
        model = [{ kind = 'degree' }]",
    );
    scratch
}

/// Some columns of `predictions.tsv`, for the lines of the overall list.
fn overall(scratch: &Scratch, columns: &[&str]) -> Vec<String> {
    let text = scratch.read("out/predictions.tsv");
    let mut lines = text.lines().map(|line| line.split('\t'));
    let header = lines.next().unwrap();
    let records = lines.map(|line| BTreeMap::from_iter(header.clone().zip(line)));
    (records.filter(|record| record["list"] == "overall"))
        .map(|record| Vec::from_iter(columns.iter().map(|column| record[column])).join(" "))
        .collect()
}

#[test]
fn unknown_pairs_are_ranked_by_name_and_ties_share_a_rank() {
    let scratch = small_study();
    scratch.linkfold("predict study.toml --out out").expect(0);
    assert_eq!(
        overall(&scratch, &["row", "column", "score", "rank"]),
        [
            "b z 6.0 2.0",
            "c y 6.0 2.0",
            "d y 6.0 2.0",
            "c z 4.0 4.5",
            "d z 4.0 4.5"
        ]
    );
}

#[test]
fn a_hidden_entity_loses_its_links_and_they_become_candidates() {
    let scratch = small_study();
    scratch
        .linkfold("predict study.toml --out out --hide ' Y' --for y --top 2")
        .expect(0);
    assert_eq!(
        overall(&scratch, &["row", "column", "score"]),
        ["a y 3.0", "b y 2.0"]
    );
}

#[test]
fn evidence_marks_the_pairs_that_another_file_has() {
    let scratch = small_study();
    scratch.write("other.tsv", "drug\ttarget\nC\tZ\nq\tz\n");
    scratch
        .linkfold("predict study.toml --out out --for c --evidence other.tsv")
        .expect(0);
    assert_eq!(
        overall(&scratch, &["column", "confirmed"]),
        ["y false", "z true"]
    );
}

#[test]
fn the_test_links_of_a_holdout_are_not_trained_on() {
    let scratch = small_study();
    scratch.write("later.csv", "drug,target\nc,z\n");
    let holdout = "validation = { scheme = 'holdout', file = 'later.csv' }";
    let study = scratch.read("study.toml");
    scratch.write(
        "study.toml",
        study.replace("validation.scheme = 'leave-one-out'", holdout),
    );
    scratch
        .linkfold("predict study.toml --out out --for c --evidence later.csv")
        .expect(0);
    assert_eq!(
        overall(&scratch, &["column", "score", "confirmed"]),
        ["y 6.0 false", "z 4.0 true"]
    );
}

#[test]
fn an_unknown_entity_is_refused_before_any_work() {
    let scratch = Scratch::with_example();
    let models = "validation.scheme = 'leave-one-out'\nmodel = [{ kind = 'katz' }]";
    scratch.write("study.toml", format!("{EXAMPLE_DATA}{models}"));
    scratch
        .linkfold("predict study.toml --out out --for desease-0017")
        .expect(2)
        .says("disease-0017");
    assert!(!scratch.path("out").exists());
}

#[test]
fn every_model_predicts_the_same_with_one_slot_or_two() {
    let scratch = Scratch::with_example();
    let validation = "validation.scheme = 'leave-one-out'";
    let study = format!("{EXAMPLE_DATA}{validation}\n{}", every_model());
    scratch.write("study.toml", study);
    let [one, two] = [1, 2].map(|jobs| {
        let predict = format!("predict study.toml --out {jobs} --jobs {jobs} --top 5");
        scratch.linkfold(&predict).expect(0);
        scratch.read(format!("{jobs}/predictions.tsv"))
    });
    assert!(one == two);
}
