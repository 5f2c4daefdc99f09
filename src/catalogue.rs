//! `linkfold models`: the registry, for the terminal, for programs and for the manual.

use crate::{failure::Failure, output::print};
use linkfold_models::{Kind, kinds};
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct Options {
    /// Show this model alone
    kind: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print Markdown, as the manual has it
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
}

impl Options {
    pub fn run(self) -> Result<(), Failure> {
        let kinds = match &self.kind {
            Some(name) => std::slice::from_ref(Kind::named(name).map_err(Failure::bad_input)?),
            None => kinds(),
        };
        let describe = if self.markdown { markdown } else { text };
        let listing = if self.json {
            format!("{:#}\n", Value::from_iter(kinds.iter().map(json)))
        } else {
            Vec::from_iter(kinds.iter().map(describe)).join("\n")
        };
        print(&listing)
    }
}

fn text(kind: &Kind) -> String {
    let mut text = format!(
        "{}: {}\n  Source: {}\n",
        kind.name, kind.summary, kind.source
    );
    for (name, default, meaning) in kind.parameters() {
        text += &format!("  {:26} {meaning}\n", format!("{name} = {default}"));
    }
    text
}

fn markdown(kind: &Kind) -> String {
    let mut text = format!("### `{}`\n\n{}\n\n", kind.name, kind.summary);
    text += &format!("Source: {}\n", kind.source);
    if !kind.departures.is_empty() {
        text += &format!("\n{}\n", kind.departures);
    }
    if kind.parameters().next().is_some() {
        text += "\n| Parameter | Default | Meaning |\n|---|---|---|\n";
    }
    for (name, default, meaning) in kind.parameters() {
        text += &format!("| `{name}` | `{default}` | {meaning} |\n");
    }
    text
}

fn json(kind: &Kind) -> Value {
    let parameter =
        |(name, default, meaning)| json!({"name": name, "default": default, "meaning": meaning});
    json!({
        "kind": kind.name,
        "summary": kind.summary,
        "source": kind.source,
        "departures": kind.departures,
        "parameters": Value::from_iter(kind.parameters().map(parameter)),
    })
}
