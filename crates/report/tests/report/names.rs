//! Users' names stay text in every format.

use crate::support::*;
use linkfold_study::{Goal, Results};
use serde_json::json;
use std::sync::Arc;

/// As typed, in a spreadsheet file, in Markdown and in LaTeX.
pub const AWKWARD: [[&str; 4]; 7] = [
    [
        "<script>",
        "<script>",
        "&lt;script&gt;",
        r"\textless{}script\textgreater{}",
    ],
    ["=1+1", "'=1+1", "=1+1", "=1+1"],
    ["50%_a&b", "50%_a&b", r"50%\_a&amp;b", r"50\%\_a\&b"],
    [
        "'quoted\", tab\t",
        "''quoted\", tab\t",
        r"'quoted&quot;, tab\t",
        r#"'quoted", tab\textbackslash{}t"#,
    ],
    [
        "[a](b)|*c*",
        "[a](b)|*c*",
        r"\[a\](b)\|\*c\*",
        r"{[}a{]}(b)\textbar{}{*}c{*}",
    ],
    [
        r"\input{x} TNF-α",
        r"\input{x} TNF-α",
        r"\\input{x} TNF-α",
        r"\textbackslash{}input\{x\} TNF-$\alpha$",
    ],
    [
        "\u{1b}[2J\n-1",
        "\u{1b}[2J\n-1",
        r"\u{1b}\[2J\n-1",
        r"\textbackslash{}u\{1b\}{[}2J\textbackslash{}n-1",
    ],
];

/// With such names for entities, their type, labels, models and notes.
pub fn awkward_run(goal: Goal) -> Results {
    let named =
        |(name, eta): (&[&str; 4], f64)| json!({"kind": "lrls", "name": name[0], "eta": eta});
    let models = AWKWARD.iter().zip([0.1, 1.0, 10.0]).map(named);
    let mut setup = Setup::new(grouped(), FIVE_FOLDS, models.collect());
    let diseases = &mut Arc::make_mut(&mut setup.dataset.background).entities[1];
    diseases.type_name = "=<script>".into();
    for (name, awkward) in diseases.names.iter_mut().zip(AWKWARD) {
        *name = awkward[0].to_owned();
    }
    setup.about.labels[0] = (0..60)
        .map(|row| AWKWARD[row % AWKWARD.len()][0].to_owned())
        .collect();
    setup.about.notes = vec!["</li><img src=x onerror=alert(1)> \u{1b}]0;title\u{7}".into()];
    setup.goal = goal;
    setup.run()
}

#[test]
fn awkward_names_come_back_from_each_table_as_text() {
    let written = Written::new(&awkward_run(Goal::Evaluate));
    let (ranks, table) = (
        written.records("ranks.tsv"),
        written.records("tables/columns.csv"),
    );
    for [_, spreadsheet, markdown, latex] in AWKWARD {
        assert!(
            ranks.iter().any(|line| line["column"] == spreadsheet),
            "{spreadsheet}"
        );
        assert!(
            table.iter().any(|line| line["'=<script>"] == spreadsheet),
            "{spreadsheet}"
        );
        assert_says(
            &written.read("tables/columns.md"),
            &format!("| {markdown} |"),
        );
        assert!(
            written
                .read("tables/columns.tex")
                .contains(&format!("\n{latex} & ")),
            "{latex}"
        );
    }
    assert_eq!(written.summary["models"][1]["name"], "=1+1");
}

#[test]
fn no_file_holds_a_live_tag_formula_or_control_code() {
    for goal in [Goal::Audit, prediction_of(5)] {
        let written = Written::new(&awkward_run(goal));
        assert!(!written.text.contains(|c: char| c.is_control() && c != '\n'));
        for (name, contents) in written.files() {
            match name.rsplit('.').next().unwrap() {
                "csv" | "tsv" => {
                    let lines = written.records(&name);
                    for field in lines
                        .iter()
                        .flatten()
                        .flat_map(|(title, field)| [title, field])
                    {
                        let is_live = field.starts_with(['=', '+', '-', '@']);
                        assert!(!is_live || field.parse::<f64>().is_ok(), "{name}: {field}");
                    }
                }
                "json" => {}
                ending => {
                    let own_scripts = usize::from(ending == "html");
                    assert_eq!(contents.matches("<script").count(), own_scripts, "{name}");
                    assert!(
                        !contents.contains("<img") && !contents.contains('\u{1b}'),
                        "{name}"
                    );
                }
            }
        }
    }
}
