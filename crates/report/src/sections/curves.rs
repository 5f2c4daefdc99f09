//! ROC and precision-recall curves.

use super::caption;
use crate::analysis::{Entry, Field};
use crate::document::{Block, Section};
use crate::figure::lines::{Chart, Line};
use crate::figure::{Figure, Style};
use crate::metrics::{Metric, curves};
use crate::{naming, words};

pub fn section(field: &Field) -> Section {
    let mut metrics = vec![Metric::Auc, Metric::Aupr];
    metrics.extend_from_slice(match field.lead {
        Metric::Auc => &[],
        Metric::AucWarm => &[Metric::AucWarm, Metric::AucLocalMean],
        _ => &[Metric::AucLocalMean, Metric::AucRowMean],
    });
    metrics.retain(|&metric| field.has(metric));
    let figures = metrics.into_iter().map(|metric| figure(field, metric));
    Section::new("Curves", [Block::Figures(figures.collect())])
}

fn figure(field: &Field, metric: Metric) -> Figure {
    let area = naming::metric(field.job, metric);
    let line = |(entry, style): (&Entry, Style)| {
        Some(Line {
            label: entry.name.clone(),
            note: words::metric(entry.value(metric)?),
            style,
            points: match metric {
                Metric::Aupr => curves::precision_recall(&entry.ranks),
                _ => curves::roc(&entry.ranks, metric),
            },
        })
    };
    let (name, pool) = match (metric, metric.within()) {
        (Metric::Aupr, _) => ("precision-recall", "all candidates".to_owned()),
        (Metric::AucWarm, _) => ("roc-warm", "warm pairs".to_owned()),
        (_, Some(axis)) => {
            let entity = naming::type_name(field.job, axis);
            (
                ["roc-in-row", "roc-in-column"][axis as usize],
                format!("within each {entity}"),
            )
        }
        (_, None) => ("roc", "all candidates".to_owned()),
    };
    let (kind, [across, up], chance) = if metric == Metric::Aupr {
        let chance = field.fullest().and_then(|entry| entry.ranks.aupr_chance());
        (
            "Precision-recall",
            ["Recall", "Precision"],
            chance.map(|level| [level; 2]),
        )
    } else {
        (
            "ROC",
            ["False positive rate", "True positive rate"],
            Some([0.0, 1.0]),
        )
    };
    let chart = Chart {
        titles: [format!("{across} ({pool})"), up.to_owned()],
        categories: Vec::new(),
        lines: field.featured().into_iter().filter_map(line).collect(),
        chance,
    };
    let text = format!("{kind} curves ({pool}). The legend gives the area, which is the {area}.");
    chart.figure(name, caption(field, &text))
}
