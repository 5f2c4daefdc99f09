//! The draft as commented TOML.

use super::types::Role;
use super::{Draft, Entry};
use crate::error::{Result, in_file, malformed};
use crate::words::printable;
use std::path::{Path, absolute};

const OPENING: &str = "\
# `linkfold check` says how these files are read, and `linkfold run` runs the study.
seed = 1
";

const MODELS: &str = r#"
# `linkfold models` lists every kind, with its parameters. The baseline `degree` always runs.
[[model]]
kind = "katz"

[[model]]
kind = "lrls"

[[model]]
kind = "link-propagation"

# These take longer; `linkfold check --estimate` says how long.
# [[model]]
# kind = "stacked"

# [[model]]
# kind = "boosted-trees"

# [[model]]
# kind = "ldagm"
"#;

pub fn string(text: &str) -> String {
    toml::Value::from(text).to_string()
}

/// A TOML array the other way round.
pub fn reversed(array: &str) -> String {
    let mut array: toml::Value = array.parse().expect("the draft wrote it");
    array
        .as_array_mut()
        .into_iter()
        .for_each(|items| items.reverse());
    array.to_string()
}

/// Relative if the file lies below the study's folder, so that the two can move together.
pub fn path_from(folder: &Path, path: &Path) -> Result<String> {
    in_file(path, || {
        let full = |path: &Path| absolute(path).map_err(|error| malformed(error.to_string()));
        let (folder, path) = (full(&folder.join("."))?, full(path)?);
        let path = path.strip_prefix(folder).unwrap_or(&path).to_str();
        Ok(path
            .ok_or_else(|| malformed("the path is not valid Unicode"))?
            .to_owned())
    })
}

struct Writer<'a> {
    draft: Draft,
    folder: &'a Path,
}

impl Writer<'_> {
    fn line(&mut self, line: &str) {
        self.draft.text += line;
        self.draft.text.push('\n');
    }

    fn leave_out(&mut self, entry: &Entry, reason: &str) {
        let file = printable(&entry.path.to_string_lossy());
        let warning = format!("{file}: left out: {reason}");
        self.line(&format!("\n# {warning}"));
        self.draft.warnings.push(warning);
    }

    /// A table for one file: a comment, the heading, the path under `key`, then `own` lines.
    fn table(
        &mut self,
        entry: &Entry,
        [comment, heading, key]: [&str; 3],
        own: &str,
    ) -> Result<()> {
        let path = string(&path_from(self.folder, &entry.path)?);
        self.line(&format!("\n# {comment}\n{heading}\n{key} = {path}"));
        own.lines().for_each(|line| self.line(line));
        for (key, value, doubt) in &entry.keys {
            if let Some(doubt) = doubt {
                self.line(&format!("# CHECK, as this is a guess: {doubt}"));
                let file = printable(&entry.path.to_string_lossy());
                self.draft
                    .warnings
                    .push(format!("{file}: guessed {key} = {value}; check it"));
            }
            self.line(&format!("{key} = {value}"));
        }
        Ok(())
    }
}

pub fn write(entries: &[Entry], types: &[String], k: usize, folder: &Path) -> Result<Draft> {
    let draft = Draft {
        text: OPENING.to_owned(),
        warnings: Vec::new(),
    };
    let mut writer = Writer { draft, folder };
    let name = |of: usize| string(&types[of]);
    let between =
        |[rows, columns]: [usize; 2]| format!("between = [{}, {}]", name(rows), name(columns));
    let by_type = |table: &str, of: usize| match types[of]
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || c == '_')
    {
        true => format!("[{table}.{}]", types[of]),
        false => format!("[{table}.{}]", name(of)),
    };
    let mut entries: Vec<&Entry> = entries.iter().collect();
    entries.sort_by_key(|entry| !matches!(entry.role, Role::Target(_)));
    let mut folds = None;
    for entry in entries {
        let (comment, heading, own) = match entry.role {
            Role::Target(types) => (
                "The links to predict. `between` has the type of the rows, then of the columns.",
                "[target]".to_owned(),
                between(types),
            ),
            Role::Side(types) => (
                "A side relation, which is never held out.",
                "[[links]]".to_owned(),
                between(types),
            ),
            Role::Names(of) => (
                "Every entity of a type, also those with no link, in the order of any indices.",
                by_type("entities", of),
                String::new(),
            ),
            Role::Labels(of) => (
                "Readable names for the output.",
                by_type("labels", of),
                String::new(),
            ),
            Role::Similarity(of) => (
                "A supplied similarity. Add `derived_from_links = true` if links went into it.",
                "[[similarity]]".to_owned(),
                format!(
                    "of = {}\n# missing = \"zero\"  # count 0 for the entities that it does not cover",
                    name(of)
                ),
            ),
            Role::Ontology(of) => (
                "Semantic similarity.",
                "[[similarity]]".to_owned(),
                format!("of = {}", name(of)),
            ),
            Role::Folds if folds.is_none() => {
                folds = Some(entry);
                continue;
            }
            Role::Folds => {
                writer.leave_out(entry, "another file has the folds");
                continue;
            }
            Role::Unused(ref reason) => {
                writer.leave_out(entry, reason);
                continue;
            }
        };
        let key = if let Role::Ontology(_) = entry.role {
            "ontology"
        } else {
            "file"
        };
        writer.table(entry, [comment, &heading, key], &own)?;
    }
    let schemes = "Other schemes: leave-one-out, new-rows, new-columns, new-both, holdout.";
    match folds {
        Some(entry) => writer.table(
            entry,
            [schemes, "[validation]", "file"],
            "scheme = \"given\"",
        )?,
        None => writer.line(&format!(
            "\n# {schemes}\n[validation]\nscheme = \"k-fold\"\nk = {k}\nrepeats = 1"
        )),
    }
    writer.draft.text += MODELS;
    Ok(writer.draft)
}
