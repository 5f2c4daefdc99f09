//! Metrics, statistics and reports from a run's results.
//!
//! Placements → [metrics] → [stats] → [analysis] → a document of [sections] → the terminal, a page,
//! tables and figures. Every output is a pure function of the results.

mod analysis;
mod comparison;
mod document;
mod figure;
mod files;
mod folds_file;
mod metrics;
mod naming;
mod prediction;
mod ranks_file;
mod sections;
mod stats;
mod summary;
mod trust;
mod words;

pub use comparison::Comparison;
pub use folds_file::write_folds;

use analysis::{Audit, Entry, Field};
use document::{Document, Places};
use linkfold_study::{Goal, Hash, Results};
use prediction::Predictions;
use std::{io, path::Path};
use trust::Trust;

const RELEASE: &str = env!("CARGO_PKG_VERSION");

const SUMMARY: &str = "summary.json";
const RANKS: &str = "ranks.tsv";
const PREDICTIONS: &str = "predictions.tsv";
const PLACES: Places = Places {
    page: "report.html",
    tables: "tables",
    figures: "figures",
};

/// All that is said of one run, finished or not.
pub struct Report {
    document: Document,
    summary: String,
    /// The name and the contents of the file of ranks or of predictions.
    lines: (&'static str, Vec<u8>),
}

impl Report {
    pub fn new(results: &Results) -> Self {
        let (job, trust) = (&results.job, Trust::new(results));
        let is_checked = trust.is_leak_free() && trust.unverified().is_empty();
        let assurance = if is_checked && job.plan.goal == Goal::Evaluate {
            "; leak-free"
        } else {
            ""
        };
        let mut document = Document {
            title: naming::title(job),
            subtitle: format!(
                "{}; {}{assurance}",
                naming::network(job),
                naming::scheme(job)
            ),
            marks: trust.marks(),
            failures: results.failures.clone(),
            ..Document::default()
        };
        let (lines, body) = if let Goal::Predict(query) = &job.plan.goal {
            let predictions = Predictions::new(results, query);
            predictions.describe(&mut document);
            ((PREDICTIONS, predictions.file()), predictions.summary())
        } else {
            let field = Field::new(job, Entry::all(results, trust::main_variant(job)));
            let audit = Audit::new(results);
            sections::describe(&mut document, &field, audit.as_ref());
            let others = (audit.iter()).flat_map(|audit| audit.leaky.iter().chain(&audit.shuffled));
            let ranks = ranks_file::ranks_file(job, field.entries.iter().chain(others));
            let body = summary::evaluation(results, &field, audit.as_ref());
            ((RANKS, ranks), body)
        };
        let digest = Hash::of(&lines.1);
        document.caveats.splice(..0, trust.caveats());
        document.caveats.extend(trust.notes());
        (document.sections).push(sections::provenance(results, (lines.0, digest)));
        Self {
            document,
            summary: summary::summary(results, digest, body).to_json(),
            lines,
        }
    }

    /// What the terminal shows.
    pub fn text(&self) -> String {
        document::terminal::text(&self.document)
    }

    /// The contents of `summary.json`.
    pub fn json(&self) -> String {
        self.summary.clone()
    }

    /// Writes every file of the report into `folder`, and `summary.json` last.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        let other_goals = if self.lines.0 == RANKS {
            PREDICTIONS
        } else {
            RANKS
        };
        files::remove_if_summarised(folder, other_goals, SUMMARY)?;
        files::write(folder, self.lines.0, &self.lines.1)?;
        self.document.write(folder, &PLACES)?;
        files::write(folder, SUMMARY, self.summary.as_bytes())
    }
}
