//! What is needed to repeat a run.

use crate::analysis::tuning::{self, describe};
use crate::document::{Block, Cell, Section, Table};
use crate::{naming, trust, words};
use linkfold_study::{Criterion, Hash, PlannedModel, Results};
use serde_json::Value;

/// `lines` is the name and the hash of the file of ranks or predictions.
pub fn provenance(results: &Results, lines: (&str, Hash)) -> Section {
    let facts = facts(results, lines);
    let caption = "The same data, seed and settings give the same digest on any machine whose \
        build has this numerics fingerprint. Hashes are BLAKE3; the data set's covers all inputs \
        as they were read, whatever the order of their lines.";
    let run = Table::new("run", caption)
        .with("Item", facts.iter().map(|fact| Cell::text(&fact.0)))
        .with("Value", facts.iter().map(|fact| Cell::text(&fact.1)));
    let models = || results.job.plan.models.iter();
    let program = |model| match trust::program(results, model) {
        Some((name, Some(seen))) => format!("{name}, version {}", seen.version),
        Some((name, None)) => name.to_owned(),
        None => String::new(),
    };
    let settings = Table::new(
        "settings",
        "Each model with all its parameters, defaults too.",
    )
    .with("Model", models().map(|model| Cell::text(&model.name)))
    .with(
        "Kind",
        models().map(|model| Cell::text(&model.settings[0].kind)),
    )
    .with("Program", models().map(program).map(Cell::Text))
    .with(
        "Parameters",
        models().map(|model| Cell::Text(describe(&tuning::fixed(model)))),
    )
    .with("Tuned", models().map(grid).map(Cell::Text));
    Section::new("Repeating this run", [run, settings].map(Block::Table))
}

fn facts(results: &Results, (file, digest): (&str, Hash)) -> Vec<(String, String)> {
    let (job, background) = (&results.job, &results.job.dataset.background);
    let mut facts = Vec::new();
    let mut add = |item: &str, value: String| facts.push((item.to_owned(), value));
    add("Release", format!("linkfold {}", crate::RELEASE));
    add("Seed", job.plan.seed.to_string());
    add("Scheme", naming::scheme(job));
    if let Some(limit) = job.plan.validation.limit {
        add("Limit", words::count(limit as usize, "fold"));
    }
    add("Target", naming::network(job));
    for side in &background.side_relations {
        let [rows, columns] = side.between.map(|of| naming::type_name(job, of));
        let links = words::count(side.links.len(), &format!("{rows}–{columns} link"));
        add("Side relation", links);
    }
    for matrix in &background.supplied {
        let covered = words::number(matrix.covered.iter().filter(|&&is| is).count());
        let all = words::count(matrix.covered.len(), &naming::type_name(job, matrix.of));
        add("Supplied similarity", format!("covers {covered} of {all}"));
    }
    let leak_free = trust::is_leak_free(job, trust::main_variant(job));
    add(
        "Leak-free",
        if leak_free {
            "yes, as far as linkfold can check"
        } else {
            "no"
        }
        .to_owned(),
    );
    add("Data set hash", results.dataset_hash.to_string());
    add("Numerics fingerprint", results.fingerprint.to_string());
    add(&format!("Digest of {file}"), digest.to_string());
    facts
}

/// The values of each tuned parameter, and how they were chosen.
fn grid(model: &PlannedModel) -> String {
    let Some(how) = model.tuning else {
        return String::new();
    };
    let mut grid = tuning::Parameters::new();
    for (key, value) in tuning::options(model).into_iter().flatten() {
        if let Value::Array(values) = grid.entry(key).or_insert(Value::Array(Vec::new())) {
            values.extend((!values.contains(&value)).then_some(value));
        }
    }
    let by = match how.by {
        Criterion::Auc => "AUC",
        Criterion::Aupr => "AUPR",
    };
    format!("by {by} in {} inner folds: {}", how.folds, describe(&grid))
}
