//! `check` and `init`, and how every command ends on bad input.

#[path = "../support/mod.rs"]
pub mod support;

use serde_json::{Value, json};
use support::{EXAMPLE_DATA, Scratch, model};

const LINKS: &str =
    "drug,disease\naspirin,flu\naspirin,gout\ncodeine,flu\nheparin,stroke\nAspirin,flu\n";
const TARGET: &str = "target = { file = 'links.csv', between = ['drug', 'disease'] }\n";

fn small(more: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("links.csv", LINKS);
    scratch.write("study.toml", format!("{TARGET}{more}"));
    scratch
}

fn checked(scratch: &Scratch, options: &str) -> Value {
    let ended = scratch.linkfold(&format!("check study.toml --json {options}"));
    serde_json::from_str(&ended.expect(0).stdout).unwrap()
}

#[test]
fn check_says_what_it_read() {
    let scratch = small("validation = { k = 2, repeats = 3 }\nmodel = [{ kind = 'katz' }]");
    let found = checked(&scratch, "");
    let counts = ["rows", "columns", "links", "tasks", "core_hours"].map(|key| &found[key]);
    assert_eq!(json!(counts), json!([3, 3, 4, 12, null]));
    (scratch.linkfold("check study.toml").expect(0))
        .says("4 links between 3 rows and 3 columns")
        .says("comma-separated; a list with a header")
        .says("Merged the spellings of 1 drug name")
        .says("dropped 1 link as repeated")
        .says("--estimate");
}

#[test]
fn the_estimate_is_the_sum_of_the_models_core_hours() {
    let scratch = Scratch::with_example();
    scratch.write(
        "study.toml",
        format!("{EXAMPLE_DATA}model = [{{ kind = 'katz' }}]"),
    );
    let found = checked(&scratch, "--estimate");
    let hours = |of: &Value| of["core_hours"].as_f64().unwrap();
    let [katz, degree] = ["katz", "degree"].map(|name| hours(model(&found, name)));
    assert!(katz > 0.0 && degree > 0.0);
    assert!((hours(&found) / (katz + degree) - 1.0).abs() < 1e-9);
    scratch
        .linkfold("check study.toml --estimate")
        .expect(0)
        .says("core-hours (");
}

#[test]
fn bad_input_exits_with_2_and_its_cause_before_any_work() {
    for (more, cause) in [
        (
            "entities = { drug = 'absent.txt' }",
            "absent.txt: cannot read the file",
        ),
        (
            "[validation]\nrepeat = 2",
            "line 3: unknown key `repeat` in validation; did you mean `repeats`?",
        ),
        (
            "validation.k = 2\n[[model]]\nkind = 'kats'",
            "did you mean `katz`?",
        ),
        ("validation.k = 5", "k = 5 is above the number of links, 4"),
        (
            "similarity = [{ file = 'alike.csv', of = 'disease' }]",
            "alike.csv, line 3: `NaN` in column `flu`",
        ),
    ] {
        let scratch = small(more);
        scratch.write(
            "alike.csv",
            ",flu,gout,stroke\nflu,1,0,0\ngout,NaN,1,0\nstroke,0,0,1\n",
        );
        for command in ["check study.toml", "run study.toml --out results"] {
            assert_eq!(scratch.linkfold(command).expect(2).says(cause).stdout, "");
        }
        assert!(!scratch.path("results").exists());
    }
    Scratch::new()
        .linkfold("check absent.toml")
        .expect(2)
        .says("absent.toml");
}

#[test]
fn control_characters_in_names_never_reach_the_terminal() {
    let scratch = small("validation.k = 2");
    for (last_line, status) in [("zinc,flu", 0), ("\x1b[2Jzinc,flu,and more", 2)] {
        scratch.write(
            "links.csv",
            format!("{LINKS}\x1b[31miron,flu\n{last_line}\n"),
        );
        let ended = scratch
            .linkfold("check study.toml")
            .expect(status)
            .says("\\u{1b}[");
        assert!(!(ended.stdout + &ended.stderr).contains('\x1b'));
    }
}

#[test]
fn init_writes_a_study_that_runs_and_overwrites_none() {
    let scratch = Scratch::with_example();
    let files =
        "lncrna_disease.tsv lncrnas.txt diseases.txt mirna_disease.tsv disease_similarity.tsv";
    let command = format!("init {files} --out studies/first.toml");
    let printed = scratch.linkfold(&command).expect(0).stdout;
    assert_eq!(scratch.read("studies/first.toml"), printed);
    scratch
        .linkfold("run studies/first.toml --out results")
        .expect(0);
    let read = &scratch.summary("results")["dataset"];
    let links = scratch.read("lncrna_disease.tsv").lines().count() - 1;
    assert_eq!(
        json!([read["rows"], read["columns"], read["links"]]),
        json!([72, 48, links])
    );
    scratch.linkfold(&command).expect(2).says("it exists");
}

#[test]
fn init_refuses_files_that_hold_no_links() {
    let scratch = Scratch::with_example();
    scratch
        .linkfold("init lncrnas.txt diseases.txt")
        .expect(2)
        .says("none of the files holds links");
    scratch
        .linkfold("init lncrna_disease.tsv absent.txt")
        .expect(2)
        .says("absent.txt");
    assert!(!scratch.path("study.toml").exists());
}

#[test]
fn init_writes_the_example() {
    let scratch = Scratch::new();
    for (options, folder) in [("", "linkfold-example"), ("here", "here")] {
        scratch
            .linkfold(&format!("init --example {options}"))
            .expect(0);
        scratch
            .linkfold(&format!("check {folder}/study.toml"))
            .expect(0)
            .says("ldagm");
    }
}

#[test]
fn exported_folds_are_read_back_whatever_the_names_hold() {
    let names = [
        "=1+1",
        "'=1+1",
        "-x",
        "a\tb",
        "two\nlines",
        "say \"ah\"",
        "#1",
        "<script>",
    ];
    let line = |name: &&str| format!("\"{}\",flu\n\"{0}\",@gout\n", name.replace('"', "\"\""));
    let scratch = small("validation = { k = 3, repeats = 2 }");
    scratch.write(
        "links.csv",
        LINKS.to_owned() + &names.iter().map(line).collect::<String>(),
    );
    assert_eq!(checked(&scratch, "")["links"], 4 + 2 * names.len());
    let exported = scratch.linkfold("folds study.toml").expect(0).stdout;
    scratch.write("folds.tsv", &exported);
    scratch.write(
        "given.toml",
        format!("{TARGET}validation = {{ scheme = 'given', file = 'folds.tsv' }}"),
    );
    assert_eq!(
        scratch.linkfold("folds given.toml").expect(0).stdout,
        exported
    );
}
