//! The metrics that the comparison leaves out.

use super::ModelTable;
use crate::analysis::{Entry, Field};
use crate::document::{Block, Cell, Section, Table};
use crate::metrics::{Classification, HITS_AT, Metric, Retrieval};
use crate::naming;
use linkfold_study::Axis;

pub fn section(field: &Field) -> Section {
    let column = naming::type_name(field.job, Axis::Columns);
    let caption = format!(
        "AUCs in narrower pools of candidates, with 95% intervals. The local AUC is the \
         literature's, with one rank threshold for every {column}."
    );
    let pools = ModelTable::new(field, "aucs", caption).estimates([
        Metric::AucLocal,
        Metric::AucLocalMean,
        Metric::AucRowMean,
        Metric::AucWarm,
        Metric::AucOrphan,
    ]);
    let in_column = format!("the candidates of their own {column}");
    let tables = [
        pools.table,
        balanced(field),
        retrieval(field, "hits", Metric::Auc, "all candidates"),
        retrieval(field, "hits-in-column", Metric::AucLocalMean, &in_column),
    ];
    let with_values = tables.into_iter().filter(|table| table.header.len() > 1);
    Section::new("More metrics", with_values.map(Block::Table))
}

fn balanced(field: &Field) -> Table {
    let classify = |entry: &Entry| Classification::new(&entry.ranks, entry.model.threshold?);
    let all = Vec::from_iter(field.entries.iter().map(classify));
    let mut caption = "Against as many sampled candidates as there are links, as most papers \
        report; this AUPR is far above the one against all candidates."
        .to_owned();
    if all.iter().any(Option::is_some) {
        caption += " Models that give probabilities call a pair a link at ½ or more.";
    }
    let of = |measure: fn(&Classification) -> Option<f64>| {
        let all = &all;
        move |index: usize, _: &Entry| Cell::Metric(all[index].as_ref().and_then(measure))
    };
    ModelTable::new(field, "balanced", caption)
        .estimates([Metric::BalancedAuc, Metric::BalancedAupr])
        .with("Accuracy", of(|c| Some(c.accuracy)))
        .with("Precision", of(|c| c.precision))
        .with("Recall", of(|c| c.recall))
        .with("F1", of(|c| c.f1))
        .with("MCC", of(|c| c.mcc))
        .table
}

fn retrieval(field: &Field, name: &str, metric: Metric, pool: &str) -> Table {
    let all = Vec::from_iter(
        field
            .entries
            .iter()
            .map(|e| Retrieval::new(&e.ranks, metric)),
    );
    let caption = format!(
        "The mean reciprocal rank of held-out links among {pool}, and the share ranked k or better."
    );
    let mrr = |index: usize, _: &Entry| Cell::Metric(all[index].as_ref().map(|own| own.mrr));
    let table = ModelTable::new(field, name, caption).with("MRR", mrr);
    let with_hits = HITS_AT.into_iter().fold(table, |table, k| {
        table.with(format!("Hits@{k}"), |index, _| {
            Cell::Metric(all[index].as_ref().map(|own| own.hits_at[&k]))
        })
    });
    with_hits.table
}
