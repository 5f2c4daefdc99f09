//! What the intervals are for, and the paired tests in full.

use crate::analysis::{Contest, Field};
use crate::document::{Block, Cell, Section, Table};
use crate::naming;
use std::collections::BTreeSet;

pub fn section(field: &Field) -> Section {
    let [rows, columns] = naming::types(field.job);
    let method = format!(
        "Held-out links are not independent: they share {rows} and {columns}, and the folds share \
         their training links. Intervals and tests therefore come from a two-way jackknife, which \
         takes out each of the {rows} and each of the {columns} in turn, and is widened for the \
         overlap of the folds. An interval is for the mean that the model would get on other \
         networks of this kind and size, with other {rows} and other {columns}. A narrower \
         question gives another interval, as the table shows."
    );
    let mut blocks = vec![Block::Paragraph(method), Block::Table(intervals(field))];
    blocks.extend(tests(field).map(Block::Table));
    Section::new("Uncertainty", blocks)
}

fn intervals(field: &Field) -> Table {
    let [rows, columns] = naming::types(field.job);
    let mut lines = Vec::new();
    for metric in field.aucs() {
        let own = field
            .ranked()
            .filter_map(|(_, e)| Some((metric, e, e.narrower(metric)?)));
        lines.extend(own);
    }
    let caption = "95% intervals, by what is taken to be a sample. The last is the corrected \
        resampled t, for this network split anew.";
    let lines = || lines.iter();
    Table::new("intervals", caption)
        .with("Model", lines().map(|line| Cell::text(&line.1.name)))
        .with(
            "Metric",
            lines().map(|line| Cell::text(naming::heading(field.job, line.0))),
        )
        .with(
            "Over both",
            lines().map(|line| Cell::Estimate(line.1.estimate(line.0))),
        )
        .with(
            format!("Over {rows}"),
            lines().map(|line| Cell::Interval(line.2.rows)),
        )
        .with(
            format!("Over {columns}"),
            lines().map(|line| Cell::Interval(line.2.columns)),
        )
        .with(
            "Over folds",
            lines().map(|line| Cell::Interval(line.2.folds)),
        )
}

/// Each pair once.
pub fn tests(field: &Field) -> Option<Table> {
    let mut seen = BTreeSet::new();
    let is_new =
        |c: &&Contest| seen.insert((c.metric, c.model.min(c.against), c.model.max(c.against)));
    let contests = Vec::from_iter(field.contests.iter().filter(is_new));
    let each = |cell: &dyn Fn(&Contest) -> Cell| Vec::from_iter(contests.iter().map(|c| cell(c)));
    let name = |index: usize| Cell::text(&field.entries[index].name);
    let caption = "Paired differences on the folds that both models have finished, with \
        uncorrected 95% intervals. The best model is picked after the fact, so Holm's correction \
        is for all pairs of models, within each metric.";
    let table = Table::new("tests", caption)
        .with("Model", each(&|c| name(c.model)))
        .with("Against", each(&|c| name(c.against)))
        .with(
            "Metric",
            each(&|c| Cell::text(naming::heading(field.job, c.metric))),
        )
        .with(
            "Difference",
            each(&|c| Cell::Difference(Some(c.difference.estimate))),
        )
        .with("p", each(&|c| Cell::P(c.difference.p)))
        .with("Corrected p", each(&|c| Cell::P(c.p_adjusted)))
        .with("Verdict", each(&|c| Cell::text(c.verdict().word())));
    (!contests.is_empty()).then_some(table)
}
