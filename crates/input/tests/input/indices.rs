use crate::*;

const LISTS: &str = "[entities]\ndrug = 'drugs'\ndisease = 'diseases'\n";
const DRUGS: &str = "heparin\naspirin\ncodeine\n";
const FROM_1: &str = "2 1\n2 4\n3 1\n1 2\n";

fn indexed(pairs: &str, drugs: &str) -> Folder {
    Folder::with(&[
        ("links", pairs),
        ("drugs", drugs),
        ("diseases", "flu\nstroke\ncold\ngout\n"),
    ])
}

#[test]
fn indices_count_from_0_or_from_1() {
    for pairs in [
        FROM_1,
        "1,0\n1,3\n2,0\n0,1\n",
        "i\tj\n2.0\t1.0\n2.0\t4.0\n3.0\t1.0\n1e0\t2.0\n",
    ] {
        assert_eq!(links(indexed(pairs, DRUGS).read(LISTS)), LINKS, "{pairs}");
    }
}

#[test]
fn indices_that_show_neither_end_ask_where_they_start() {
    let folder = indexed("1 1\n2 2\n", DRUGS);
    refused(folder.read(LISTS), &["index_from = 0"]);
    assert_eq!(
        links(folder.read(&format!("index_from = 0\n{LISTS}"))),
        ["aspirin>stroke", "codeine>cold"]
    );
    assert_eq!(
        links(folder.read(&format!("index_from = 1\n{LISTS}"))),
        ["aspirin>stroke", "heparin>flu"]
    );
}

#[test]
fn every_ordinary_way_to_write_a_name_list_gives_the_same_entities() {
    for drugs in [
        "drug\nheparin\naspirin\ncodeine\n",
        "Drugs of the study\n\nName\nheparin\naspirin\ncodeine\n",
        "sep=,\nheparin\naspirin\ncodeine\n",
        "0\nheparin\naspirin\ncodeine\n",
        "3,codeine\n1,heparin\n2,aspirin\n",
        "Nr.\tArznei\n1\theparin\n2\taspirin\n3\tcodeine\n",
        "1 heparin\n2 aspirin\n3 codeine\n",
        "aspirin;2\nheparin;1\ncodeine;3\n",
        "heparin,,0,stray\naspirin,,1,\ncodeine,,0,\n",
    ] {
        assert_eq!(links(indexed(FROM_1, drugs).read(LISTS)), LINKS, "{drugs}");
    }
}

#[test]
fn names_in_a_list_keep_their_commas_and_spaces() {
    for drugs in [
        "Acid, folic\nvitamin c\nSalt, table\n",
        "1,Acid, folic\n2,vitamin c\n3,Salt, table\n",
    ] {
        let study = indexed(FROM_1, drugs).read(LISTS).unwrap();
        assert_eq!(
            names(&study, Axis::Rows),
            ["Acid, folic", "Salt, table", "vitamin c"]
        );
    }
}

#[test]
fn a_first_name_that_could_be_a_heading_asks_for_header() {
    for drugs in [
        "Arznei\nDB01\nDB02\nDB03\nDB04\nDB05\n",
        "chemical\naspirin\ncodeine\n",
    ] {
        refused(
            indexed(FROM_1, drugs).read(LISTS),
            &["drugs, line 1", "header = true"],
        );
    }
    let keys = "[entities]\ndrug = { file = 'drugs', header = false }\ndisease = 'diseases'";
    assert!(
        links(indexed(FROM_1, "chemical\naspirin\ncodeine\n").read(keys))
            .contains(&"chemical>stroke".into())
    );
}

#[test]
fn columns_in_the_other_order_are_turned_only_if_they_then_fit_exactly() {
    assert_eq!(
        links(indexed("1 2\n4 2\n1 3\n2 1\n", DRUGS).read(LISTS)),
        LINKS
    );
    refused(
        indexed("1 2\n4 2\n2 1\n", "a\nb\nc\n")
            .write("diseases", "p\nq\nr\ns\nt\nu\n")
            .read(LISTS),
        &["index 4", "3 drugs"],
    );
}

#[test]
fn an_index_outside_its_list_or_a_word_among_indices_is_refused() {
    refused(
        indexed("2 1\n9 4\n3 1\n", DRUGS).read(LISTS),
        &["index 9", "3 drugs"],
    );
    refused(
        indexed("0 1\n3 0\n", DRUGS).read(LISTS),
        &["index 3", "from 0"],
    );
    refused(
        indexed("2 1\n3 4\nNaN 1\n1 2\n", DRUGS).read(LISTS),
        &["`NaN`", "indices"],
    );
    refused(target("2 1\n3 4\nNaN 1\n1 2\n", ""), &["`NaN`", "indices"]);
}

#[test]
fn entities_given_by_index_never_merge() {
    let study = indexed(FROM_1, "zinc\nZinc \niron\n").read(LISTS).unwrap();
    assert_eq!(study.dataset.target.shape().0, 3);
    noted(&study, "Kept apart 1 drug name");
    assert_eq!(
        links(Ok(study)),
        ["iron>flu", "Zinc>flu", "Zinc>gout", "zinc (2)>stroke"]
    );
}

#[test]
fn numbers_that_a_list_has_as_names_are_no_indices() {
    let folder = indexed("drug,disease\n7157,flu\n2,gout\n", "7157\n1\n2\n");
    assert_eq!(links(folder.read(LISTS)), ["2>gout", "7157>flu"]);
}
