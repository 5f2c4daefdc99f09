//! A study's entities, scheme and metrics in its own words.

use crate::metrics::Metric;
use crate::words::{count, plural};
use linkfold_study::{Axis, EntityType, Goal, Job, Scheme};

/// The study's key for a type as it is written in prose: "side effect", or "lncRNA".
pub fn type_name(job: &Job, of: impl Into<EntityType>) -> String {
    let key = &job.dataset.background.entities(of).type_name;
    if !key.chars().all(|c| c.is_ascii_lowercase() || c == '_') {
        return key.clone();
    }
    let words = key.replace('_', " ");
    (words.strip_suffix("rna")).map_or(words.clone(), |stem| format!("{stem}RNA"))
}

/// The plurals of the rows' and of the columns' type.
pub fn types(job: &Job) -> [String; 2] {
    [Axis::Rows, Axis::Columns].map(|axis| plural(&type_name(job, axis)))
}

pub fn name(job: &Job, axis: Axis, entity: usize) -> &str {
    &job.dataset.background.entities(axis).names[entity]
}

/// Empty where the study gives the entity no label of its own.
pub fn label(job: &Job, axis: Axis, entity: usize) -> &str {
    let label = job.about.labels[axis as usize].get(entity);
    (label.filter(|label| *label != name(job, axis, entity))).map_or("", String::as_str)
}

/// Such as "lung cancer (DOID:1324)".
pub fn entity(job: &Job, axis: Axis, entity: usize) -> String {
    match (label(job, axis, entity), name(job, axis, entity)) {
        ("", name) => name.to_owned(),
        (label, name) => format!("{label} ({name})"),
    }
}

/// As it is written within a sentence.
pub fn metric(job: &Job, metric: Metric) -> String {
    match metric {
        Metric::Auc => "AUC".to_owned(),
        Metric::Aupr => "AUPR".to_owned(),
        Metric::AucLocal => "local AUC".to_owned(),
        Metric::AucLocalMean => format!("AUC within each {}", type_name(job, Axis::Columns)),
        Metric::AucRowMean => format!("AUC within each {}", type_name(job, Axis::Rows)),
        Metric::AucWarm => "warm AUC".to_owned(),
        Metric::AucOrphan => "orphan AUC".to_owned(),
        Metric::BalancedAuc => "balanced AUC".to_owned(),
        Metric::BalancedAupr => "balanced AUPR".to_owned(),
    }
}

/// As it heads a column or an axis.
pub fn heading(job: &Job, of: Metric) -> String {
    crate::words::capitalised(&metric(job, of))
}

pub fn scheme(job: &Job) -> String {
    let (plan, [rows, columns]) = (&job.plan, types(job));
    let new = |entities: &str, k| match k {
        Some(k) => format!("new {entities} in {k} folds"),
        None => format!("new {entities}, one at a time"),
    };
    let scheme = match plan.validation.scheme {
        _ if matches!(plan.goal, Goal::Predict(_)) => return "no cross-validation".to_owned(),
        Scheme::LeaveOneOut => "leave-one-out".to_owned(),
        Scheme::KFold { k } => format!("{k}-fold"),
        Scheme::Given { k } => count(k as usize, "given fold"),
        Scheme::Holdout => "a holdout set".to_owned(),
        Scheme::NewRows { k } => new(&rows, k),
        Scheme::NewColumns { k } => new(&columns, k),
        Scheme::NewBoth { k } => format!("new {rows} and new {columns} in {k} × {k} blocks"),
    };
    match plan.validation.repeats {
        1 => scheme,
        repeats => format!("{scheme}, {}", count(repeats as usize, "repeat")),
    }
}

pub fn title(job: &Job) -> String {
    let task = match job.plan.goal {
        Goal::Evaluate => "Cross-validation",
        Goal::Audit => "Leak audit",
        Goal::Predict(_) => "Prediction",
    };
    let [row, column] = [Axis::Rows, Axis::Columns].map(|axis| type_name(job, axis));
    format!("{task} of {row}–{column} links")
}

/// Such as "450 links between 292 microbes and 39 diseases".
pub fn network(job: &Job) -> String {
    let side = |axis| count(job.dataset.background.count(axis), &type_name(job, axis));
    let links = count(job.dataset.target.len(), "link");
    format!(
        "{links} between {} and {}",
        side(Axis::Rows),
        side(Axis::Columns)
    )
}
