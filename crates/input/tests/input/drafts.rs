use crate::*;
use linkfold_input::{Draft, draft};

/// The draft for these files in this order, and the study that it gives.
#[track_caller]
fn drafted(files: &[(&str, &str)]) -> (Draft, Study) {
    let folder = Folder::with(files);
    let paths: Vec<PathBuf> = files.iter().map(|(name, _)| folder.path(name)).collect();
    let draft = draft(&paths, folder.0.path()).unwrap();
    assert!(
        !draft
            .text
            .contains(&format!("= \"{}", folder.0.path().display())),
        "paths are relative"
    );
    let study = folder.read_whole(&draft.text).unwrap();
    (draft, study)
}

fn types(study: &Study) -> Vec<&str> {
    let entities = study.dataset.background.entities.iter();
    entities
        .map(|entities| entities.type_name.as_str())
        .collect()
}

#[test]
fn each_file_finds_its_place_by_the_names_that_it_shares() {
    let (draft, study) = drafted(&[
        ("a.txt", "zinc\naspirin\ncodeine\nheparin\n"),
        ("b.csv", ",flu,gout\nflu,1,0.5\ngout,0.5,1\n"),
        ("c.tsv", TSV),
        ("d.csv", "Disease,Gene\nflu,TP53\ngout,TP53\n"),
        ("e.csv", "id,name\nflu,Influenza\ngout,Podagra\n"),
        (
            "f.csv",
            "drug,disease,label,fold\naspirin,flu,1,0\ncodeine,flu,1,1\n",
        ),
    ]);
    assert_eq!(draft.warnings, [""; 0]);
    assert_eq!(types(&study), ["drug", "disease", "gene"]);
    assert_eq!(study.dataset.target.shape(), (4, 3));
    assert_eq!(study.dataset.background.supplied(Axis::Columns).count(), 1);
    assert_eq!(study.about.labels[1][0], "Influenza");
    assert_eq!(study.dataset.listed_folds.len(), 2);
}

#[test]
fn index_pairs_meet_their_lists_and_diseases_become_the_columns() {
    let (_, study) = drafted(&[
        ("pairs.txt", "1 2\n4 2\n1 3\n2 1\n"),
        ("drug names.csv", "1,heparin\n2,aspirin\n3,codeine\n"),
        ("diseases.csv", "1,flu\n2,stroke\n3,cold\n4,gout\n"),
    ]);
    assert_eq!(types(&study), ["drug", "disease"]);
    assert_eq!(links(Ok(study)), LINKS);
}

#[test]
fn a_guess_is_a_key_that_is_marked_and_reported() {
    let (draft, study) = drafted(&[("x.csv", "drug,disease,score\na,x,0.5\nb,x,-1\nc,y,2\n")]);
    assert!(draft.text.contains("# CHECK"));
    assert!(draft.warnings[0].contains("guessed link_if = \"score > 0\""));
    assert_eq!(links(Ok(study)), ["a>x", "c>y"]);
}

#[test]
fn a_file_that_would_leak_or_does_not_fit_is_left_out_with_the_reason() {
    let (draft, study) = drafted(&[("a.tsv", TSV), ("copy.tsv", TSV), ("empty.tsv", "")]);
    assert!(study.dataset.background.side_relations.is_empty());
    assert!(draft.warnings[0].contains("copy.tsv: left out: this side relation repeats"));
    assert!(draft.warnings[1].contains("empty.tsv: left out: the file is empty"));
}
