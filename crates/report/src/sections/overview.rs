//! The comparison that a report opens with.

use super::{ModelTable, auc_panel, caption, featured_marks, featured_names};
use crate::analysis::{Field, Role};
use crate::document::{Block, Cell, Section, Table};
use crate::figure::rows::{self, Mark};
use crate::metrics::Metric;
use crate::naming;

pub fn section(field: &Field) -> Section {
    let blocks = [Block::Table(table(field)), figure(field)];
    Section::new("Comparison", blocks)
}

pub fn table(field: &Field) -> Table {
    let caption = format!(
        "Models by {}, with 95% intervals. A verdict is a paired test of it at the 5% level, \
         corrected for multiple tests; “unclear” means that the gap may be chance.",
        naming::metric(field.job, field.lead)
    );
    let table = ModelTable::new(field, "comparison", caption).estimates(field.compared());
    let table = with_folds(table.values([as_published(field)]));
    let table = with_verdict(table, "Against the best", Role::Best);
    with_verdict(table, "Against degree", Role::Baseline).table
}

/// The same, narrow enough for a terminal.
pub fn brief(field: &Field) -> Table {
    let table = ModelTable::new(field, "", "").estimates(field.aucs());
    let table = with_folds(table.values([Metric::Aupr, as_published(field)]));
    with_verdict(table, "Against degree", Role::Baseline).table
}

/// The other AUC that papers give for this scheme.
fn as_published(field: &Field) -> Metric {
    match field.fullest() {
        Some(entry) if entry.ranks.leaves_one_out => Metric::AucLocal,
        _ => Metric::BalancedAuc,
    }
}

/// Adds the finished folds, if some are missing.
fn with_folds(table: ModelTable) -> ModelTable {
    let mut ranks = table.field.entries.iter().map(|entry| &entry.ranks);
    if ranks.all(|ranks| ranks.folds.len() as u64 == ranks.job.plan.all_folds()) {
        return table;
    }
    table.with("Folds", |_, entry| Cell::count(entry.ranks.folds.len()))
}

fn with_verdict<'a>(table: ModelTable<'a>, title: &str, role: Role) -> ModelTable<'a> {
    let field = table.field;
    table.with(title, |index, _| {
        let contest = field.contest(index, role, field.lead);
        Cell::text(contest.map_or("", |contest| contest.verdict().word()))
    })
}

fn figure(field: &Field) -> Block {
    let panel = |metric| {
        let marks = featured_marks(field, |entry| entry.estimate(metric).map(Mark::Estimate));
        let mut panel = auc_panel(naming::heading(field.job, metric), vec![marks]);
        panel.baseline = (field.baseline()).and_then(|index| field.entries[index].value(metric));
        if metric == Metric::Aupr {
            panel.chance = field.fullest().and_then(|entry| entry.ranks.aupr_chance());
        }
        panel
    };
    let panels = Vec::from_iter(field.compared().into_iter().map(panel));
    let caption = caption(
        field,
        "Each model's metrics with 95% intervals. Models share their folds, so two can differ \
         clearly although their intervals overlap.",
    );
    let names = featured_names(field);
    Block::Figures(vec![rows::figure(
        "comparison",
        caption,
        &names,
        &panels,
        &[],
    )])
}
