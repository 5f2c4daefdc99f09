//! Results by fold, by stratum, by degree and by column entity.

use super::{auc_panel, caption, featured_marks, featured_names};
use crate::analysis::{Entry, Field};
use crate::document::{Block, Cell, Section, Table};
use crate::figure::lines::{Chart, Line};
use crate::figure::rows::{self, Mark};
use crate::figure::{Figure, Style};
use crate::metrics::Metric;
use crate::metrics::breakdown::{self, Band};
use crate::{naming, words};
use linkfold_study::Axis;
use std::collections::BTreeMap;

/// Nothing for a run of one fold.
pub fn folds(field: &Field) -> Option<Section> {
    let ranks = &field.fullest().filter(|e| e.ranks.folds.len() > 1)?.ranks;
    // Folds of one link are the lines of ranks.tsv.
    let by_repeat = ranks.folds.iter().all(|fold| fold.1.placements.len() == 1);
    let panel = |metric| {
        let marks = featured_marks(field, |entry| {
            let mut values = breakdown::by_fold(&entry.ranks, metric);
            values.sort_unstable_by(f64::total_cmp);
            (!values.is_empty()).then_some(Mark::Spread(values))
        });
        auc_panel(naming::heading(field.job, metric), vec![marks])
    };
    let panels = Vec::from_iter(field.aucs().into_iter().map(panel));
    let text = format!(
        "The spread over {}{}: the range, the median, and each fold or, where there are many, the \
         middle half. Folds share their training links, so this is no confidence interval.",
        words::count(ranks.folds.len(), "fold"),
        if by_repeat { " of one link each" } else { "" },
    );
    let figure = rows::figure(
        "folds",
        caption(field, &text),
        &featured_names(field),
        &panels,
        &[],
    );
    let mut blocks = vec![Block::Figures(vec![figure])];
    if ranks.groups(by_repeat).nth(1).is_some() {
        blocks.push(Block::Table(fold_table(field, by_repeat)));
    }
    Some(Section::new("Spread over folds", blocks))
}

fn fold_table(field: &Field, by_repeat: bool) -> Table {
    let entries = || field.ranked().map(|(_, entry)| entry);
    let groups = || entries().flat_map(|e| e.ranks.groups(by_repeat).map(move |folds| (e, folds)));
    let ids = || groups().map(|(_, folds)| field.job.plan.fold(folds[0].0));
    let links = groups().map(|(_, folds)| folds.iter().map(|f| f.1.placements.len()).sum());
    let unit = if by_repeat { "repeat" } else { "fold" };
    let mut table = Table::new("folds", format!("Each {unit}, counted from 0."))
        .with("Model", groups().map(|(entry, _)| Cell::text(&entry.name)))
        .with("Repeat", ids().map(|id| Cell::Count(id.repeat.into())));
    if !by_repeat {
        table = table.with("Fold", ids().map(|id| Cell::Count(id.fold.into())));
    }
    table = table.with("Links", links.map(Cell::count));
    for metric in [
        field.compared(),
        vec![Metric::BalancedAuc, Metric::BalancedAupr],
    ]
    .concat()
    {
        let values = entries().flat_map(|e| breakdown::by_group(&e.ranks, metric, by_repeat));
        table = table.with(naming::heading(field.job, metric), values.map(Cell::Metric));
    }
    table
}

pub fn degrees(field: &Field) -> Section {
    let axes = [Axis::Rows, Axis::Columns];
    let figures = strata(field).into_iter();
    let figures = figures.chain(
        axes.into_iter()
            .filter_map(|axis| degree_figure(field, axis)),
    );
    let blocks = [
        Block::Figures(figures.collect()),
        Block::Table(degree_table(field)),
    ];
    Section::new("Orphans and degree", blocks)
}

fn strata(field: &Field) -> Option<Figure> {
    let entry = field.fullest()?;
    let strata = [Metric::AucWarm, Metric::AucOrphan];
    strata.iter().try_for_each(|&m| entry.value(m).map(drop))?;
    let marks = |metric| featured_marks(field, |entry| entry.estimate(metric).map(Mark::Estimate));
    let panel = auc_panel(
        "AUC within the stratum".to_owned(),
        strata.map(marks).into(),
    );
    let orphans = entry.ranks.orphan_links();
    let [warm, orphans] = [entry.ranks.links() - orphans, orphans].map(words::number);
    let text = format!(
        "Warm links ({warm}) among warm candidates, and orphan links ({orphans}) among orphan \
         candidates, with 95% intervals. A pair is warm if both its entities have a training \
         link. The orphan AUC is no cold-start result: the empty profile is itself a clue."
    );
    let (names, legend) = (featured_names(field), ["warm links", "orphan links"]);
    Some(rows::figure(
        "warm-and-orphan",
        caption(field, &text),
        &names,
        &[panel],
        &legend,
    ))
}

fn band_name(band: &Band) -> String {
    match band.from == band.to {
        true => band.from.to_string(),
        false => format!("{}+", band.from),
    }
}

/// Nothing where all links fall in one band, as those of new entities do.
fn degree_figure(field: &Field, axis: Axis) -> Option<Figure> {
    let all = breakdown::by_degree(&field.fullest()?.ranks, axis);
    let line = |(entry, style): (&Entry, Style)| {
        let point = |band: Band| {
            let place = all.iter().position(|other| other.from == band.from)?;
            Some((place as f64, band.auc))
        };
        let bands = breakdown::by_degree(&entry.ranks, axis).into_iter();
        Line {
            label: entry.name.clone(),
            note: String::new(),
            style,
            points: bands.filter_map(point).collect(),
        }
    };
    let entity = naming::type_name(field.job, axis);
    let chart = Chart {
        titles: [format!("Training links of the {entity}"), "AUC".to_owned()],
        categories: all.iter().map(band_name).collect(),
        lines: field.featured().into_iter().map(line).collect(),
        chance: Some([0.5; 2]),
    };
    let text = format!(
        "The AUC of held-out links, by the degree of their {entity}, in bands that double."
    );
    let name = ["row-degree", "column-degree"][axis as usize];
    (all.len() > 1).then(|| chart.figure(name, caption(field, &text)))
}

fn degree_table(field: &Field) -> Table {
    let bands = |entry: &Entry| -> BTreeMap<(usize, u32), Band> {
        let of = |axis| {
            let bands = breakdown::by_degree(&entry.ranks, axis).into_iter();
            bands.map(move |band| ((axis as usize, band.from), band))
        };
        of(Axis::Rows).chain(of(Axis::Columns)).collect()
    };
    let all = field.fullest().map(bands).unwrap_or_default();
    let types = [Axis::Rows, Axis::Columns].map(|axis| naming::type_name(field.job, axis));
    let caption =
        "The AUC of held-out links, by how many training links one of their entities has.";
    let table = Table::new("degrees", caption)
        .with("Entity", all.keys().map(|key| Cell::text(&types[key.0])))
        .with(
            "Degree from",
            all.values().map(|band| Cell::Count(band.from.into())),
        )
        .with(
            "Degree to",
            all.values().map(|band| Cell::Count(band.to.into())),
        )
        .with(
            "Held-out links",
            all.values().map(|band| Cell::Count(band.links)),
        );
    field.ranked().fold(table, |table, (_, entry)| {
        let own = bands(entry);
        let auc = |key| Cell::Metric(own.get(key).map(|band| band.auc));
        table.with(&entry.name, all.keys().map(auc))
    })
}

pub fn columns(field: &Field) -> Section {
    let (job, axis) = (field.job, Axis::Columns);
    let within = field.has(Metric::AucLocalMean);
    let metric = if within {
        Metric::AucLocalMean
    } else {
        Metric::Auc
    };
    let degrees = job.dataset.target.degrees().1;
    let values = |(_, entry): (usize, &Entry)| breakdown::by_column(&entry.ranks, metric);
    let values = Vec::from_iter(field.ranked().map(values));
    let is_tested = |&column: &usize| values.iter().any(|own| own[column].is_some());
    let mut order: Vec<usize> = (0..degrees.len()).filter(is_tested).collect();
    order.sort_by_key(|&column| std::cmp::Reverse(degrees[column]));
    let entity = naming::type_name(job, axis);
    let pool = if within { "its own" } else { "all" };
    let caption = format!(
        "The AUC of each {entity}'s held-out links among {pool} candidates. With few links, the \
         figure is mostly noise."
    );
    let mut table = Table::new("columns", caption)
        .with(
            words::capitalised(&entity),
            order
                .iter()
                .map(|&c| Cell::text(naming::name(job, axis, c))),
        )
        .with(
            "Label",
            order
                .iter()
                .map(|&c| Cell::text(naming::label(job, axis, c))),
        )
        .with(
            "Links",
            order.iter().map(|&c| Cell::Count(degrees[c].into())),
        );
    for ((_, entry), own) in field.ranked().zip(&values) {
        table = table.with(&entry.name, order.iter().map(|&c| Cell::Metric(own[c])));
    }
    Section::new(format!("Each {entity}"), [Block::Table(table)])
}
