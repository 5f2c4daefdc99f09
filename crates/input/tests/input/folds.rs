use crate::*;
use linkfold_study::Scheme;

const GIVEN: &str = "[validation]\nscheme = 'given'\nfile = 'folds'\n";
const HOLDOUT: &str =
    "[entities]\ndrug = 'drugs'\n[validation]\nscheme = 'holdout'\nfile = 'folds'\n";

fn read(folds: &str, keys: &str) -> Result<Study, InputError> {
    Folder::with(&[
        ("links", TSV),
        ("folds", folds),
        ("drugs", "aspirin\ncodeine\nheparin\nzinc\n"),
    ])
    .read(keys)
}

fn held_out(study: &Study) -> Vec<String> {
    let folds = study.dataset.listed_folds.iter();
    folds
        .map(|fold| named(study, &fold.held_out).join(" "))
        .collect()
}

#[test]
fn given_folds_are_ordered_by_number_and_keep_their_candidates() {
    let lines = "heparin,stroke,1,10\naspirin,gout,1,9\ncodeine,gout,0,9\naspirin,flu,1,9\n";
    for header in [
        "drug,disease,label,test_fold\n",
        "row,column,label,fold\n",
        "",
    ] {
        let study = read(&format!("{header}{lines}"), GIVEN).unwrap();
        assert_eq!(study.validation.scheme, Scheme::Given { k: 2 });
        assert_eq!(
            held_out(&study),
            ["aspirin>flu aspirin>gout", "heparin>stroke"]
        );
        assert_eq!(
            named(&study, &study.dataset.listed_folds[0].candidates),
            ["codeine>gout"]
        );
        noted(&study, "never held out: 1 link");
    }
}

#[test]
fn a_repeat_column_sets_the_number_of_repeats() {
    let text = "repeat,fold,disease,drug\n1,0,gout,aspirin\n1,1,flu,aspirin\n0,0,flu,aspirin\n0,1,gout,aspirin\n";
    let study = read(text, GIVEN).unwrap();
    assert_eq!(
        (study.validation.scheme, study.validation.repeats),
        (Scheme::Given { k: 2 }, 2)
    );
    assert_eq!(
        held_out(&study),
        ["aspirin>flu", "aspirin>gout", "aspirin>gout", "aspirin>flu"]
    );
    refused(
        read(&format!("{text}1,2,flu,codeine\n"), GIVEN),
        &["same number of folds"],
    );
}

#[test]
fn the_apostrophe_that_guards_a_name_from_spreadsheets_is_dropped() {
    let links = "drug\tdisease\n=1+1\tflu\n'=1+1\tflu\n'tis\tflu\nTotal\tflu\n";
    let folds = "drug\tdisease\tlabel\tfold\n'=1+1\tflu\t1\t0\n''=1+1\tflu\t1\t1\n''tis\tflu\t1\t2\nTotal\tflu\t1\t3\n";
    let study = Folder::with(&[("links", links), ("folds", folds)])
        .read(GIVEN)
        .unwrap();
    assert_eq!(
        held_out(&study),
        ["=1+1>flu", "'=1+1>flu", "'tis>flu", "Total>flu"]
    );
}

#[test]
fn folds_that_contradict_the_target_are_refused() {
    for (line, words) in [
        ("codeine,gout,1,0", "label 1, but is no link"),
        ("codeine,flu,0,0", "label 0, but is a link"),
        ("iron,flu,1,0", "no drug called `iron`"),
        ("aspirin,flu,1,1", "two folds of one repeat"),
        ("codeine,gout,0,1", "no line with label 1"),
        ("codeine,flu,2,0", "line 3: `2`"),
        ("codeine,flu,1,", "line 3: the empty cell"),
    ] {
        refused(
            read(
                &format!("drug,disease,label,fold\naspirin,flu,1,0\n{line}\n"),
                GIVEN,
            ),
            &[words],
        );
    }
    refused(
        read("type\theld_out\tfold\trepeat\ndrug\tzinc\t0\t0\n", GIVEN),
        &["cold-start"],
    );
    refused(read(TSV, GIVEN), &["row, column, label and fold"]);
}

#[test]
fn a_holdout_tests_only_new_links_and_counts_what_it_drops() {
    let later = "drug,disease\nAspirin,flu\ncodeine,gout\nzinc,flu\niron,flu\niron,cold\n";
    let study = read(later, HOLDOUT).unwrap();
    assert_eq!(held_out(&study), ["codeine>gout zinc>flu"]);
    assert_eq!(study.dataset.target.len(), 6);
    noted(
        &study,
        "Dropped from the test 1 link that the target has too",
    );
    noted(&study, "dropped 2 links for 2 unmatched names");
    noted(&study, "1 new entity");
    refused(read(TSV, HOLDOUT), &["no link is left to test"]);
}
