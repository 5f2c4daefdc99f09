use crate::*;
use ndarray::array;

/// 1 is the root, over 2 and 3; 4 is under 2, and directly under 1 too.
const OBO: &str = "format-version: 1.2

[Term]
id: X:4
name: gout
alt_id: X:40
is_a: X:2 ! arthritis
is_a: X:1 {source=\"a\"} ! disease

[Term]
id: X:1
name: disease

[Term]
id: X:2
name: arthritis
is_a: X:1

[Term]
id: X:3
is_a: X:1

[Term]
id: X:30
is_obsolete: true
replaced_by: X:31

[Term]
id: X:31
is_obsolete: true
replaced_by: X:3

[Term]
id: X:9
is_obsolete: true

[Typedef]
id: part_of
is_a: X:4
";

fn read(diseases: &[&str], obo: &str) -> Result<Study, InputError> {
    let lines: String = diseases
        .iter()
        .map(|disease| format!("zinc\t{disease}\n"))
        .collect();
    let folder = Folder::with(&[
        ("links", &format!("drug\tdisease\n{lines}")),
        ("terms.obo", obo),
    ]);
    folder.read("[[similarity]]\nontology = 'terms.obo'\nof = 'disease'")
}

#[test]
fn semantic_similarity_follows_alternative_and_obsolete_ids_and_names() {
    // Σw is 1.5 for X:2 and X:3, and 2 for X:4, whose shortest way to the root is one step.
    let (siblings, parent, uncle) = (1.0 / 3.0, 2.5 / 3.5, 1.0 / 3.5);
    let expected = array![
        [1.0, siblings, parent],
        [siblings, 1.0, uncle],
        [parent, uncle, 1.0]
    ];
    for diseases in [["X:2", "X:3", "X:4"], ["Arthritis", "x:30", "X_40"]] {
        let study = read(&diseases, OBO).unwrap();
        assert_eq!(study.dataset.background.supplied[0].values, expected);
        assert_eq!(
            study.about.ancestors,
            [vec![], vec![vec![], vec![], vec![0]]]
        );
    }
}

#[test]
fn a_term_that_is_unknown_or_withdrawn_is_not_covered() {
    let study = read(&["X:2", "X:7", "X:9"], OBO).unwrap();
    assert_eq!(
        study.dataset.background.supplied[0].covered,
        [true, false, false]
    );
    noted(&study, "Not covered by the disease ontology: 2 of 3");
}

#[test]
fn a_cycle_ends() {
    let obo = "[Term]\nid: X:1\nis_a: X:2\n[Term]\nid: X:2\nis_a: X:1\n";
    let study = read(&["X:1", "X:2"], obo).unwrap();
    assert_eq!(study.dataset.background.supplied[0].values[(0, 1)], 1.0);
}

#[test]
fn the_wrong_ontology_or_another_format_is_refused() {
    refused(read(&["flu", "cold"], OBO), &["terms.obo", "only 0"]);
    refused(read(&["X:2"], "<rdf:RDF/>"), &["OBO"]);
}
