//! Metrics, statistics and reports from a run's results.

use linkfold_study::Results;
use std::{io, path::Path};

pub struct Report<'a>(&'a Results);

impl<'a> Report<'a> {
    pub fn new(results: &'a Results) -> Self {
        Self(results)
    }

    /// What the terminal shows.
    pub fn text(&self) -> String {
        self.0.dataset_hash.to_string()
    }

    /// The contents of `summary.json`.
    pub fn json(&self) -> String {
        self.text()
    }

    /// Writes every file of the report into `folder`.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        std::fs::write(folder.join("summary.json"), self.json())
    }
}
