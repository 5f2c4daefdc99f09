//! Files as their authors ship them, against the answers in `raw/SOURCE.md`.

use crate::study::figure;
use crate::support::{Scratch, shared};
use linkfold_input::read_study;
use serde_json::{Value, json};
use std::fs;

/// A study for these tables, in which `RAW` and `DATA` stand for the folders of public data.
fn study(tables: &str) -> String {
    let folder = |name| shared(name).display().to_string();
    tables
        .replace("RAW", &folder("raw"))
        .replace("DATA", &folder("data"))
}

fn target(file: &str, between: &str, keys: &str) -> String {
    format!("[target]\nfile = 'RAW/{file}'\nbetween = [{between}]\n{keys}\n")
}

fn hmdad(file: &str, keys: &str) -> String {
    target(file, "'microbe', 'disease'", keys)
}

fn check(tables: &str) -> Value {
    let scratch = Scratch::new();
    scratch.write("study.toml", study(tables));
    serde_json::from_str(&scratch.linkfold("check study.toml --json").expect(0).stdout).unwrap()
}

fn counts(found: &Value) -> Value {
    json!([found["rows"], found["columns"], found["links"]])
}

const WORKBOOK: &str = "hmdad_xlsx_pairs/Known disease-microbe association.xlsx";
const WORKBOOK_LISTS: &str = "[entities]
disease = 'RAW/hmdad_xlsx_pairs/Disease number.xlsx'
microbe = 'RAW/hmdad_xlsx_pairs/Microbe number.xlsx'
";
const PRN: &str = "hmdad_prn/disease-microbe associationg number.prn";
const KATZ: &str = "[validation]\nscheme = 'leave-one-out'\n[[model]]\nkind = 'katz'";

fn katz(tables: &str, metric: &str) -> f64 {
    let summary = Scratch::new().run("out", &study(&format!("{tables}{KATZ}")));
    assert_eq!(counts(&summary["dataset"]), json!([292, 39, 450]));
    figure(&summary, "katz", metric)
}

#[test]
#[ignore = "needs the public data"]
fn every_complete_shape_of_hmdad_gives_the_published_auc() {
    for tables in [
        hmdad("hmdad_download/HMDAD.txt", ""),
        hmdad(WORKBOOK, WORKBOOK_LISTS),
        hmdad("hmdad_mat/interaction.mat", "rows = 'disease'"),
        hmdad("hmdad_npy/mic-dis Association.npy", ""),
        hmdad("hmdad_labelled_csv/mic-dis Association.csv", ""),
        hmdad(PRN, "rows = 'disease'"),
    ] {
        let auc = katz(&tables, "auc");
        assert!((auc - 0.8382).abs() < 5e-5, "{auc} for {tables}");
    }
}

#[test]
#[ignore = "needs the public data"]
fn the_symptom_pairs_give_the_published_local_auc() {
    for (tables, file) in [
        (
            hmdad(WORKBOOK, WORKBOOK_LISTS),
            "hmdad_xlsx_pairs/Symptom-based disease similarity.xlsx",
        ),
        (
            hmdad(PRN, "rows = 'disease'"),
            "hmdad_prn/disease symptom similarity.prn",
        ),
    ] {
        let similarity =
            format!("[[similarity]]\nfile = 'RAW/{file}'\nof = 'disease'\nmissing = 'zero'\n");
        let auc = katz(&(tables + &similarity), "auc_local");
        assert!((auc - 0.6998).abs() < 5e-5, "{auc} for {file}");
    }
}

#[test]
#[ignore = "needs the public data"]
fn every_other_raw_file_gives_its_counts() {
    let mirna = "'mirna', 'disease'";
    let lists = "[entities]
        mirna = 'RAW/hmdd2_index_pairs/miRNA name.csv'
        disease = 'RAW/hmdd2_index_pairs/disease name.csv'";
    let named = target("hmdd2_named_xlsx/miRNA-disease association.xlsx", mirna, "");
    let mdad = target(
        "mdad_gbk/all data.txt",
        "'drug', 'microbe'",
        "encoding = 'gbk'\ncolumns = ['Name', 'Microbe']",
    );
    let exact = |tables: &str| format!("names = 'exact'\n{tables}");
    for (tables, expected) in [
        (
            target("hmdad_space_matrix/A.txt", "'disease', 'microbe'", ""),
            [39, 292, 449],
        ),
        (
            target(
                "hmdd2_index_pairs/knowndiseasemirnainteraction.txt",
                mirna,
                lists,
            ),
            [495, 383, 5430],
        ),
        (exact(&named), [495, 383, 5430]),
        (named, [495, 380, 5425]),
        (
            target("yamanishi_nr/nr_admat_dgc.txt", "'target', 'drug'", ""),
            [26, 54, 90],
        ),
        (exact(&mdad), [1394, 180, 2486]),
        (mdad, [1388, 174, 2482]),
    ] {
        assert_eq!(counts(&check(&tables)), json!(expected), "{tables}");
    }
}

#[test]
#[ignore = "needs the public data"]
fn the_three_lncrna_matrices_load_as_they_are() {
    let matrices = target("lncrna_fu_csv/lnc_di.csv", "'lncrna', 'disease'", "")
        + "[[links]]\nfile = 'RAW/lncrna_fu_csv/mi_di.csv'\nbetween = ['mirna', 'disease']
           [[links]]\nfile = 'RAW/lncrna_fu_csv/lnc_mi.csv'\nbetween = ['lncrna', 'mirna']\n";
    let lists = "[entities]
        lncrna = 'RAW/lncrna_fu_csv/lncRNA.csv'
        disease = 'RAW/lncrna_fu_csv/disease.csv'
        mirna = 'RAW/lncrna_fu_csv/miRNA.csv'";
    for lists in ["", lists] {
        let found = check(&format!("{matrices}{lists}"));
        assert_eq!(counts(&found), json!([240, 412, 2697]));
        let side = [0, 1].map(|nth| &found["side_relations"][nth]["links"]);
        assert_eq!(
            json!([found["entities"]["mirna"], side]),
            json!([495, [13562, 1002]])
        );
    }
}

#[test]
#[ignore = "needs the public data"]
fn the_pickle_and_the_unstated_encoding_are_refused() {
    let scratch = Scratch::new();
    for (file, cause) in [
        ("lncrna_fu_csv/positive5foldsidx.npy", "pickled"),
        ("mdad_gbk/all data.txt", "`encoding`"),
    ] {
        scratch.write("study.toml", study(&hmdad(file, "")));
        scratch.linkfold("check study.toml").expect(2).says(cause);
    }
}

#[test]
#[ignore = "needs the public data"]
fn init_writes_a_study_with_the_right_links_for_each_raw_folder() {
    for (folder, links) in [
        ("hmdad_download", 450),
        ("hmdad_xlsx_pairs", 450),
        ("hmdad_mat", 450),
        ("hmdad_npy", 450),
        ("hmdad_labelled_csv", 450),
        ("hmdad_space_matrix", 449),
        ("hmdad_prn", 450),
        ("hmdd2_index_pairs", 5430),
        ("hmdd2_named_xlsx", 5425),
        ("yamanishi_nr", 90),
        ("mdad_gbk", 2482),
        ("lncrna_fu_csv", 2697),
    ] {
        let entries = fs::read_dir(shared("raw").join(folder)).unwrap();
        let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        files.sort();
        let scratch = Scratch::new();
        assert!(
            scratch
                .command("init")
                .args(files)
                .output()
                .unwrap()
                .status
                .success()
        );
        scratch
            .linkfold("check study.toml")
            .expect(0)
            .says(&format!("Target: {links} links"));
    }
}

#[test]
#[ignore = "needs the public data"]
fn the_ontology_reproduces_the_semantic_similarity() {
    let scratch = Scratch::new();
    for set in ["lncrna_fu", "lncrna_zhou"] {
        scratch.write(
            "study.toml",
            study(&format!(
            "target = {{ file = 'DATA/{set}/lncrna_disease.tsv', between = ['lncrna', 'disease'] }}
            entities.disease = 'DATA/{set}/diseases.txt'
            similarity = [
                {{ of = 'disease', ontology = 'DATA/{set}/doid_subset.obo', missing = 'zero' }},
                {{ of = 'disease', file = 'DATA/{set}/disease_semantic.tsv' }},
            ]"
        )),
        );
        let background = read_study(&scratch.path("study.toml"))
            .unwrap()
            .dataset
            .background;
        let errors = &background.supplied[0].values - &background.supplied[1].values;
        assert!(errors.iter().all(|error| error.abs() < 1e-5), "{set}");
    }
}

#[test]
#[ignore = "needs the public data"]
fn no_published_similarity_is_taken_for_a_leak() {
    let yamanishi = ["drug_chemical", "target_sequence"];
    for (set, links, similarities) in [
        (
            "hmdad",
            "microbe_disease",
            &[
                "disease_symptom",
                "disease_symptom_dense",
                "disease_semantic",
                "microbe_drug_based",
            ][..],
        ),
        (
            "hmdd2",
            "mirna_disease",
            &[
                "disease_semantic",
                "disease_semantic_wang",
                "mirna_functional",
            ],
        ),
        ("yamanishi_nr", "drug_target", &yamanishi),
        ("yamanishi_gpcr", "drug_target", &yamanishi),
        ("lncrna_fu", "lncrna_disease", &["disease_semantic"]),
        ("lncrna_zhou", "lncrna_disease", &["disease_semantic"]),
    ] {
        let (rows, columns) = links.split_once('_').unwrap();
        let mut tables = format!(
            "[target]\nfile = 'DATA/{set}/{links}.tsv'\nbetween = ['{rows}', '{columns}']\n"
        );
        for file in similarities {
            let of = file.split_once('_').unwrap().0;
            tables += &format!("[[similarity]]\nfile = 'DATA/{set}/{file}.tsv'\nof = '{of}'\n");
        }
        let trusted = check(&tables)["taken_on_trust"].as_array().unwrap().len();
        assert_eq!(trusted, similarities.len(), "{set}");
    }
}

#[test]
#[ignore = "needs the public data"]
fn the_authors_folds_hold_out_every_link_once() {
    let scratch = Scratch::new();
    scratch.write("study.toml", study(
        "target = { file = 'DATA/lncrna_fu/lncrna_disease.tsv', between = ['lncrna', 'disease'] }
        entities = { lncrna = 'DATA/lncrna_fu/lncrnas.txt', disease = 'DATA/lncrna_fu/diseases.txt' }
        validation = { scheme = 'given', file = 'DATA/lncrna_fu/reference_folds.tsv' }",
    ));
    let folds = read_study(&scratch.path("study.toml"))
        .unwrap()
        .dataset
        .listed_folds;
    let held_out: usize = folds.iter().map(|fold| fold.held_out.len()).sum();
    assert_eq!((folds.len(), held_out), (5, 2697));
    assert!(folds.iter().all(|fold| fold.candidates.len() > 500));
}
