use crate::*;
use linkfold_study::Supplied;
use ndarray::{Array2, array};

const FULL: &str = ",flu,gout,stroke\nflu,1,0.5,0.25\ngout,0.5,1,0.125\nstroke,0.25,0.125,1\n";
const LIST: &str = "[entities]\ndisease = 'diseases'\n";

fn expected() -> Array2<f64> {
    array![[1.0, 0.5, 0.25], [0.5, 1.0, 0.125], [0.25, 0.125, 1.0]]
}

fn read(text: &str, keys: &str) -> Result<Study, InputError> {
    let files = [
        ("links", TSV),
        ("alike", text),
        ("diseases", "flu\ngout\nstroke\n"),
        ("filler", "disease\nGout\n"),
    ];
    Folder::with(&files).read(&format!(
        "[[similarity]]\nfile = 'alike'\nof = 'disease'\n{keys}"
    ))
}

#[track_caller]
fn supplied(text: &str, keys: &str) -> Supplied {
    let study = read(text, keys).unwrap_or_else(|error| panic!("{error} in:\n{text}"));
    study.dataset.background.supplied[0].clone()
}

#[test]
fn every_ordinary_way_to_write_a_similarity_gives_the_same_matrix() {
    for text in [
        FULL,
        &FULL.replace(',', ";").replace('.', ","),
        &FULL.replace(',', " ").replace('.', ","),
        ",stroke,Flu,gout\ngout,0.125,0.5,1\nstroke,1,0.25,0.125\nflu,0.25,1,0.5\n",
        ",flu,gout,stroke\nflu,1,0.75,0.25\ngout,0.25,1,0.125\nstroke,0.25,0.125,1\n",
        ",flu,gout,stroke\nflu,1\ngout,0.5,1\nstroke,0.25,0.125,1\n",
        ",flu,gout,stroke\nstroke,0.25,0.125,\nflu,,,\ngout,0.5,,\n",
        ",flu,gout,stroke\nflu,1,0.5,0.25\ngout,,1,0.125\nstroke,,,1\n",
        ",flu,gout,stroke\nflu,1,NA,NA\ngout,0.5,1,NA\nstroke,0.25,0.125,1\n",
        ",flu,gout,stroke\nflu,0,0.5,0.25\ngout,0,0,0.125\nstroke,0,0,0\n",
        ",flu,gout\ngout,0.5\nstroke,0.25,0.125\n",
        ",gout,stroke\nflu,0.5,0.25\ngout,,0.125\n",
        "flu 1\ngout 0.5 1\nstroke 0.25 0.125 1\n",
        "flu,gout,stroke\n1,0.5,0.25\n0.5,1,0.125\n0.25,0.125,1\n",
        "1 0.5 0.25\n0.5 1 0.125\n0.25 0.125 1\n",
        "1\n0.5,1\n0.25,0.125,1\n",
        "1 0.5 0.25\n1 0.125\n1\n",
        "flu\tgout\t0.5\nstroke\tflu\t0.25\ngout\tstroke\t0.125\n",
        "disease1,disease2,sim\nflu,gout,0.75\ngout,flu,0.25\nflu,stroke,0.25\nstroke,gout,0.125\n",
        "1 2 0.5\n1 3 0.25\n2 3 0.125\n",
        "0;1;0,5\n0;2;0,25\n1;2;0,125\n",
        "       1       20.500000\n       1       3    0.25\n       2       30.125000\n",
    ] {
        let supplied = supplied(text, LIST);
        assert_eq!(supplied.values, expected(), "{text}");
        assert_eq!(supplied.covered, [true; 3]);
    }
}

#[test]
fn an_entity_that_is_absent_or_filler_is_not_covered_unless_missing_is_zero() {
    let pair = "flu,stroke,0.25\nflu,cold,0.5\n";
    for (text, keys) in [(pair, ""), (FULL, "uncovered = 'filler'\n")] {
        let left_out = supplied(text, keys);
        assert_eq!(left_out.covered, [true, false, true]);
        assert_eq!(
            left_out.values,
            array![[1.0, 0.0, 0.25], [0.0, 0.0, 0.0], [0.25, 0.0, 1.0]]
        );
        let zero = supplied(text, &format!("{keys}missing = 'zero'"));
        assert_eq!(zero.covered, [true; 3]);
        assert_eq!(
            zero.values,
            array![[1.0, 0.0, 0.25], [0.0, 1.0, 0.0], [0.25, 0.0, 1.0]]
        );
        noted(&read(text, keys).unwrap(), "1 of 3 disease names (`gout`)");
    }
    noted(
        &read(pair, "").unwrap(),
        "1 unmatched name that the study lacks: `cold`",
    );
}

#[test]
fn a_value_that_is_not_finite_is_refused_by_place() {
    for cell in ["NaN", "inf", "", "NA", "high", "1e999"] {
        refused(
            read(&FULL.replace("gout,0.5", &format!("gout,{cell}")), ""),
            &["alike, line 3", "`flu`", "finite"],
        );
        refused(
            read(
                &format!("flu,gout,0.5\nflu,stroke,{cell}\ngout,stroke,0.1\n"),
                "",
            ),
            &["alike, line 2", "finite"],
        );
    }
    refused(read(&FULL.replace("0.5", "NaN"), ""), &["line 2", "`NaN`"]);
    refused(
        read(",flu,gout\nflu,1,NaN\ngout,0.5,1\n", ""),
        &["line 2", "`NaN`"],
    );
}

#[test]
fn a_matrix_that_does_not_fit_is_refused() {
    refused(
        read("1 0.5 0.25\n0.5 1 0.125\n", LIST),
        &["square", "2 × 3"],
    );
    refused(read("1 0.5\n0.5 1\n", LIST), &["side of 2", "3 diseases"]);
    refused(
        read("1 0.5 0.25\n0.5 1 0.125\n0.25 0.125 1\n", ""),
        &["no names", "[entities]"],
    );
    refused(
        read(&FULL.replace("\ngout", "\nflu"), ""),
        &["`flu` has two rows"],
    );
    refused(
        read(FULL.rsplit_once("stroke").unwrap().0, ""),
        &["`stroke` has no row"],
    );
    refused(read("flu,gout,0.5\nflu,gout,0.75\n", ""), &["two values"]);
    refused(read("a,b,0.5\na,c,0.75\n", ""), &["only 0 of its"]);
}

#[test]
fn a_similarity_is_taken_on_trust_unless_it_is_marked_as_derived_from_links() {
    let role = ["the supplied disease similarity"];
    assert_eq!(read(FULL, "").unwrap().about.taken_on_trust, role);
    let marked = read(FULL, "derived_from_links = true").unwrap().about;
    assert_eq!(
        (marked.derived_from_links, marked.taken_on_trust),
        (vec![role[0].into()], vec![])
    );
}
