//! The words, tables and figures of an evaluation or an audit.

mod audit;
mod breakdowns;
pub mod curves;
pub mod findings;
mod metrics;
pub mod overview;
mod provenance;
mod tuning;
pub mod uncertainty;

pub use provenance::provenance;

use crate::analysis::{Audit, Entry, Field};
use crate::document::{Block, Cell, Document, Section, Table};
use crate::figure::rows::{Mark, Panel};
use crate::metrics::Metric;
use crate::naming;

pub fn describe(document: &mut Document, field: &Field, audit: Option<&Audit>) {
    document.brief.push(overview::brief(field));
    if field.best().is_none() {
        let nothing = "No held-out link has been ranked, so there are no metrics.";
        document.caveats.push(nothing.to_owned());
        let blocks = [Block::Table(overview::table(field))];
        return document.sections.push(Section::new("Comparison", blocks));
    }
    document.findings = findings::verdicts(field);
    document.findings.extend(findings::about_the_folds(field));
    document.sections.push(overview::section(field));
    if let Some(audit) = audit {
        audit::describe(document, field, audit);
    }
    document.findings.extend(tuning::findings(field));
    document.caveats.extend(findings::caveats(field));
    let sections = [
        Some(curves::section(field)),
        breakdowns::folds(field),
        Some(breakdowns::degrees(field)),
        Some(breakdowns::columns(field)),
        tuning::section(field),
        Some(metrics::section(field)),
        Some(uncertainty::section(field)),
    ];
    document.sections.extend(sections.into_iter().flatten());
}

/// A table with a row for each model, best first.
struct ModelTable<'a> {
    field: &'a Field<'a>,
    table: Table,
}

impl<'a> ModelTable<'a> {
    fn new(field: &'a Field<'a>, name: &str, caption: impl Into<String>) -> Self {
        let table = Table::new(name, caption);
        Self { field, table }.with("Model", |_, entry| Cell::text(&entry.name))
    }

    /// `cell` is given each entry with its index in the field.
    fn with(mut self, title: impl Into<String>, cell: impl Fn(usize, &Entry) -> Cell) -> Self {
        let cells = self.field.ranked().map(|(index, entry)| cell(index, entry));
        self.table = self.table.with(title, cells);
        self
    }

    /// A column for each metric, with intervals.
    fn estimates(self, metrics: impl IntoIterator<Item = Metric>) -> Self {
        metrics.into_iter().fold(self, |table, metric| {
            let title = naming::heading(table.field.job, metric);
            table.with(title, |_, entry| Cell::Estimate(entry.estimate(metric)))
        })
    }

    /// A column for each metric, without intervals.
    fn values(self, metrics: impl IntoIterator<Item = Metric>) -> Self {
        metrics.into_iter().fold(self, |table, metric| {
            let title = naming::heading(table.field.job, metric);
            table.with(title, |_, entry| Cell::Metric(entry.value(metric)))
        })
    }
}

/// The names of the models that figures show.
fn featured_names<'a>(field: &'a Field) -> Vec<&'a str> {
    Vec::from_iter(
        field
            .featured()
            .iter()
            .map(|(entry, _)| entry.name.as_str()),
    )
}

/// A mark for each of the models that figures show.
fn featured_marks(field: &Field, mark: impl Fn(&Entry) -> Option<Mark>) -> Vec<Option<Mark>> {
    Vec::from_iter(field.featured().iter().map(|(entry, _)| mark(entry)))
}

/// A panel of AUCs with no line for the baseline.
fn auc_panel(title: String, series: Vec<Vec<Option<Mark>>>) -> Panel {
    Panel {
        title,
        series,
        baseline: None,
        chance: Some(0.5),
    }
}

/// A figure's caption, with a word on the models that it leaves out.
fn caption(field: &Field, text: &str) -> String {
    let finished = field.entries.iter().filter(|entry| entry.has_results());
    match (field.featured().len(), finished.count()) {
        (shown, all) if shown < all => {
            format!("{text} It shows {shown} of {all} models: the best, and the baseline.")
        }
        _ => text.to_owned(),
    }
}
