//! Where each model's AUC comes from.

use super::{ModelTable, auc_panel, caption, featured_names};
use crate::analysis::{Audit, Entry, Field};
use crate::document::{Block, Cell, Document, Section, Table};
use crate::figure::Figure;
use crate::figure::rows::{self, Mark};
use crate::metrics::Metric;
use crate::{naming, words};

/// The models that get sentences of their own; the table has all.
const MAX_EXPLAINED: usize = 6;

pub fn describe(document: &mut Document, field: &Field, audit: &Audit) {
    let mut brief = table(field, audit, Metric::Auc);
    brief.caption = "Where the AUC comes from:".to_owned();
    document.brief.push(brief);
    let models = field.ranked().filter(|(_, entry)| !entry.is_baseline());
    let explained = models.filter_map(|(index, entry)| explain(audit, index, entry));
    document.findings.extend(explained.take(MAX_EXPLAINED));

    let method = "Each model was run three times. Leak-free, its similarities come from training \
        links alone. Leaky, they come from all links, held-out ones too, as in many papers. \
        Shuffled, the links are rewired at random while every entity keeps its degree, so that \
        degree is all there is to learn.";
    let mut blocks = vec![Block::Paragraph(method.to_owned())];
    let metrics = field.aucs().into_iter().rev();
    blocks.extend(metrics.map(|metric| Block::Table(table(field, audit, metric))));
    blocks.push(Block::Figures(vec![figure(field, audit)]));
    document.sections.push(Section::new("Leak audit", blocks));
}

fn explain(audit: &Audit, index: usize, entry: &Entry) -> Option<String> {
    let sources = audit.sources(index, entry, Metric::Auc);
    let auc = |entry: &Entry| entry.value(Metric::Auc).map(words::metric);
    let mut text = format!("{} has an AUC of {}.", entry.name, auc(entry)?);
    if let Some((leak, leaky)) = sources.leak.zip(auc(&audit.leaky[index])) {
        text += &match leak.estimate.value {
            5e-5.. => format!(
                " The leak would add {:.4}, for {leaky}.",
                leak.estimate.value
            ),
            ..-5e-5 => format!(" The leak would not help it: the AUC falls to {leaky}."),
            _ => " The leak would not change that.".to_owned(),
        };
    }
    if let Some(shuffled) = auc(&audit.shuffled[index]) {
        text += &format!(" On shuffled links it gets {shuffled}");
        if let Some(share) = sources.degree_share {
            let part = match share {
                0.995.. => "all".to_owned(),
                ..0.005 => "none".to_owned(),
                _ => words::percent(share),
            };
            text += &format!(", so {part} of its lead over chance comes from degree alone");
        }
        text += ".";
    }
    if let Some((orphans, warm)) = sources.orphans.zip(entry.value(Metric::AucWarm)) {
        text += &match orphans {
            5e-5.. => format!(" Orphans add {orphans:.4}: without them it gets {warm:.4}."),
            ..-5e-5 => format!(" Orphans add nothing: without them it gets {warm:.4}."),
            _ => String::new(),
        };
    }
    Some(text)
}

/// What the main runs are called: they are not leak-free if an input derives from the links.
fn plain_name(field: &Field) -> &'static str {
    match field.entries.iter().all(Entry::is_leak_free) {
        true => "Leak-free",
        false => "Masked",
    }
}

fn table(field: &Field, audit: &Audit, metric: Metric) -> Table {
    let sources = |(index, entry)| audit.sources(index, entry, metric);
    let sources = Vec::from_iter(field.entries.iter().enumerate().map(sources));
    let caption = format!(
        "Where the {} comes from. The leak's part is a paired difference with a 95% interval. The \
         share from degree is the shuffled run's lead over chance, divided by the real one, and at most 1.",
        naming::metric(field.job, metric)
    );
    let name = if metric == Metric::Auc {
        "audit"
    } else {
        "audit-lead"
    };
    ModelTable::new(field, name, caption)
        .with(plain_name(field), |_, entry| {
            Cell::Metric(entry.value(metric))
        })
        .with("Leaky", |index, _| {
            Cell::Metric(audit.leaky[index].value(metric))
        })
        .with("From the leak", |index, _| {
            Cell::Difference(sources[index].leak.map(|leak| leak.estimate))
        })
        .with("Shuffled", |index, _| {
            Cell::Metric(audit.shuffled[index].value(metric))
        })
        .with("Share from degree", |index, _| {
            Cell::Metric(sources[index].degree_share)
        })
        .with("From orphans", |index, _| {
            Cell::Metric(sources[index].orphans)
        })
        .table
}

fn figure(field: &Field, audit: &Audit) -> Figure {
    let names = featured_names(field);
    let panel = |metric| {
        let marks = |entries: &Vec<Entry>| {
            let mark = |name: &&str| entries.iter().find(|e| e.name == *name)?.estimate(metric);
            Vec::from_iter(names.iter().map(|name| mark(name).map(Mark::Estimate)))
        };
        let series = [&field.entries, &audit.leaky, &audit.shuffled].map(marks);
        auc_panel(naming::heading(field.job, metric), series.into())
    };
    let panels = Vec::from_iter(field.aucs().into_iter().map(panel));
    let caption = caption(field, "Each model's three runs, with 95% intervals.");
    let legend = [plain_name(field), "Leaky", "Shuffled"];
    rows::figure("audit", caption, &names, &panels, &legend)
}
