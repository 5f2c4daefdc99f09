//! The audit and the metrics on public data.

use crate::study::data;
use crate::support::{Scratch, model};
use serde_json::Value;

fn audit(study: &str) -> (Value, String) {
    let scratch = Scratch::new();
    scratch.write("study.toml", study);
    let ended = scratch.linkfold("audit study.toml --out out").expect(0);
    let text = Vec::from_iter(ended.stdout.split_whitespace()).join(" ");
    (scratch.summary("out"), text)
}

#[test]
#[ignore = "needs the public data"]
fn the_audit_of_hmdad_gives_the_reference_values_and_explains_them() {
    let (summary, text) = audit(&format!(
        "seed = 1
        target = {{ file = {}, between = ['microbe', 'disease'] }}
        validation = {{ scheme = 'leave-one-out' }}
        model = [{{ kind = 'katz' }}, {{ kind = 'lrls' }}, {{ kind = 'bi-random-walk' }}]",
        data("hmdad/microbe_disease.tsv")
    ));
    let expected = [
        ("degree", "/audit/leaky/auc", 0.8696),
        ("katz", "/audit/leaky/auc", 0.8782),
        ("lrls", "/audit/leaky/auc", 0.9288),
        ("bi-random-walk", "/audit/leaky/auc", 0.9391),
        ("katz", "/audit/leak/difference", 0.8782 - 0.8382),
        ("katz", "/audit/from_orphans", 0.8382 - 0.7280),
        ("katz", "/aupr", 0.4843),
        ("katz", "/auc_orphan", 0.9308),
        ("katz", "/orphan_links", 236.0),
    ];
    for (name, path, value) in expected {
        let got = model(&summary, name).pointer(path).and_then(Value::as_f64);
        assert!(
            (got.unwrap() - value).abs() <= 0.0005,
            "{name}{path} is {got:?}"
        );
    }
    // Resampling the microbes gives about 0.83–0.90, and the diseases about 0.70–0.93.
    let intervals = &model(&summary, "katz")["intervals_over"]["auc"];
    let ends = |side: &str| [0, 1].map(|end| intervals[side][end].as_f64().unwrap());
    let [rows, columns] = ["rows", "columns"].map(ends);
    assert!(
        rows[0] > 0.75 && (0.55..0.72).contains(&columns[0]),
        "{intervals}"
    );
    assert!(
        text.contains("236 of 450 held-out links are orphans"),
        "{text}"
    );
    assert!(text.contains("No model clearly beats that"), "{text}");
}

#[test]
#[ignore = "needs the public data"]
fn the_audit_of_lncrna_fu_finds_the_links_that_the_ontology_implies() {
    let file = |name: &str| data(&format!("lncrna_fu/{name}"));
    let (summary, text) = audit(&format!(
        "seed = 1
        target = {{ file = {}, between = ['lncrna', 'disease'] }}
        entities = {{ lncrna = {}, disease = {} }}
        similarity = [{{ ontology = {}, of = 'disease' }}]
        validation = {{ scheme = 'given', file = {} }}
        model = [{{ kind = 'degree' }}]",
        file("lncrna_disease.tsv"),
        file("lncrnas.txt"),
        file("diseases.txt"),
        file("doid_subset.obo"),
        file("reference_folds.tsv"),
    ));
    let implied = &summary["implied_links"];
    assert!(
        text.contains("(70% to 74% in a fold) are implied"),
        "{implied}\n{text}"
    );
}
