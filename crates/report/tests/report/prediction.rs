//! The tables of `predict`.

use crate::support::*;
use linkfold_study::{Axis, Entity, Goal, Query};
use ndarray::array;
use serde_json::json;

const DISEASE_1: Entity = Entity {
    axis: Axis::Columns,
    index: 1,
};

fn predict(top: u32, only: &[Entity], hide: &[Entity]) -> Written {
    let dataset = bare((4, 2), [(0, 0), (0, 1), (3, 1)]);
    let mut setup = Setup::new(dataset, FIVE_FOLDS, json!([program("fixed")]));
    let (only, hide) = (only.to_vec(), hide.to_vec());
    setup.goal = Goal::Predict(Query { top, only, hide });
    setup.about.labels[1] = vec!["asthma".into(), "gout".into()];
    setup.about.evidence = Some(pairs([(1, 1), (3, 0)]));
    let scores = array![[1.0, 0.95], [0.3, 0.8], [0.9, 0.2], [0.3, 0.1]];
    Written::new(&setup.run_with(&|_, _, _| scores.clone()))
}

fn lines(written: &Written, keys: &[&str]) -> Vec<String> {
    let own = written
        .records("predictions.tsv")
        .into_iter()
        .filter(|line| line["model"] == "fixed");
    Vec::from_iter(own.map(|line| Vec::from_iter(keys.iter().map(|&key| &*line[key])).join(" ")))
}

#[test]
fn unknown_pairs_are_listed_overall_and_for_each_column_with_labels_and_evidence() {
    let written = predict(2, &[], &[]);
    let expected = [
        "overall 1.0 g2 d0 asthma 0.9 false",
        "overall 2.0 g1 d1 gout 0.8 true",
        "d0 1.0 g2 d0 asthma 0.9 false",
        "d0 2.5 g1 d0 asthma 0.3 false",
        "d1 1.0 g1 d1 gout 0.8 true",
        "d1 2.0 g2 d1 gout 0.2 false",
    ];
    let keys = [
        "list",
        "rank",
        "row",
        "column",
        "column_label",
        "score",
        "confirmed",
    ];
    assert_eq!(lines(&written, &keys), expected);
    assert_eq!(model(&written.summary, "fixed")["confirmed"], 1);
    assert_says(&written.text, "2 g1 gout (d1) 0.8 yes");
    assert_says(&written.text, "The evidence confirms 1 of fixed's top 2");
    assert_says(
        &written.text,
        "fixed and degree each have a list that ends within a tie",
    );
    let table = written.read("tables/predictions-by-entity.md");
    assert_says(&table, "| fixed | gout (d1) | 1 | g1 | 0.8 | yes |");
    assert!(!predict(3, &[], &[]).text.contains("fixed and degree"));
}

#[test]
fn a_hidden_entitys_recovered_links_are_marked_and_counted() {
    let written = predict(3, &[DISEASE_1], &[DISEASE_1]);
    let own_list = &lines(&written, &["scope", "row", "hidden_link"])[3..];
    assert_eq!(
        own_list,
        ["column g0 true", "column g1 false", "column g2 false"]
    );
    let expected =
        json!([{"entity": "d1", "links": 2, "top": 3, "recovered": 1, "by_chance": 1.5}]);
    assert_eq!(model(&written.summary, "fixed")["hidden"], expected);
    assert_says(
        &written.text,
        "fixed recovers 1 of the 2 hidden links of gout (d1) in its top 3",
    );
}
