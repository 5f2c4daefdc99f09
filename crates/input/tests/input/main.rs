//! Reads generated files through the crate's public functions.

mod binary;
mod drafts;
mod folds;
mod formats;
mod indices;
mod leaks;
mod lists;
mod matrices;
mod names;
mod ontologies;
mod similarities;
mod study_file;

use linkfold_input::{InputError, read_study};
use linkfold_study::{Axis, Pair, Study};
use std::fs;
use std::path::PathBuf;
use tempfile::TempDir;

/// The `[target]` table for the file `links`; more of its keys, or more tables, may follow.
const TARGET: &str = "[target]\nfile = 'links'\nbetween = ['drug', 'disease']\n";
/// The links that most tests write in one shape or another.
const LINKS: [&str; 4] = [
    "aspirin>flu",
    "aspirin>gout",
    "codeine>flu",
    "heparin>stroke",
];
const TSV: &str = "drug\tdisease\naspirin\tflu\naspirin\tgout\ncodeine\tflu\nheparin\tstroke\n";

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files
            .iter()
            .for_each(|(name, text)| _ = folder.write(name, text));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    fn read_whole(&self, study: &str) -> Result<Study, InputError> {
        read_study(&self.write("study.toml", study).path("study.toml"))
    }

    /// Reads [`TARGET`] followed by `more`.
    fn read(&self, more: &str) -> Result<Study, InputError> {
        self.read_whole(&format!("{TARGET}{more}"))
    }
}

/// Reads a study whose only file has these contents.
fn target(contents: impl AsRef<[u8]>, keys: &str) -> Result<Study, InputError> {
    Folder::with(&[]).write("links", contents).read(keys)
}

fn names(study: &Study, axis: Axis) -> &[String] {
    &study.dataset.background.entities(axis).names
}

fn named(study: &Study, pairs: &[Pair]) -> Vec<String> {
    let (rows, columns) = (names(study, Axis::Rows), names(study, Axis::Columns));
    let cells = pairs.iter().map(|pair| pair.cell());
    cells
        .map(|(row, column)| format!("{}>{}", rows[row], columns[column]))
        .collect()
}

/// The target's links by name, or else the error.
fn links(read: Result<Study, InputError>) -> Vec<String> {
    read.map_or_else(
        |error| vec![error.to_string()],
        |study| named(&study, study.dataset.target.pairs()),
    )
}

#[track_caller]
fn refused<T>(read: Result<T, InputError>, words: &[&str]) {
    let message = read
        .err()
        .unwrap_or_else(|| panic!("not refused with {words:?}"))
        .to_string();
    assert!(
        words.iter().all(|word| message.contains(word)),
        "no {words:?} in: {message}"
    );
}

#[track_caller]
fn noted(study: &Study, words: &str) {
    let notes = &study.about.notes;
    assert!(
        notes.iter().any(|note| note.contains(words)),
        "no {words:?} in {notes:#?}"
    );
}
