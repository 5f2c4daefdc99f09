//! What each fold's tuning chose, and how a sweep's results vary with its parameters.

use crate::analysis::tuning::{choices, describe, describe_choice, options, picked, varying};
use crate::analysis::{Entry, Field};
use crate::document::{Block, Cell, Section, Table};
use crate::figure::lines::{Chart, Line};
use crate::figure::{Figure, Style};
use crate::{naming, words};
use serde_json::Value;

/// The models that get a sentence or a figure of their own.
const MAX_SHOWN: usize = 6;

pub fn findings(field: &Field) -> Vec<String> {
    let finding = |(_, entry): (usize, &Entry)| {
        let (tuning, options) = (entry.model.tuning?, options(entry.model));
        let mut counts = vec![0; options.len()];
        choices(entry)
            .iter()
            .for_each(|choice| counts[choice.1] += 1);
        let (most, &times) = counts
            .iter()
            .enumerate()
            .rev()
            .max_by_key(|count| count.1)?;
        (times > 0 && options.len() > 1).then(|| {
            format!(
                "{} was tuned over {}, in {} inner folds of each fold's training links. {} of {} \
                 chose {}.",
                entry.name,
                words::count(options.len(), "setting"),
                tuning.folds,
                words::number(times),
                words::count(counts.iter().sum(), "fold"),
                describe_choice(&options, most),
            )
        })
    };
    field.ranked().filter_map(finding).take(MAX_SHOWN).collect()
}

pub fn section(field: &Field) -> Option<Section> {
    let sweeps = (field.entries).chunk_by(|a, b| a.model.swept_from == b.model.swept_from);
    let mut figures = Vec::new();
    for sweep in sweeps {
        if figures.len() < MAX_SHOWN {
            figures.extend(sweep_figure(field, sweep, figures.len() + 1));
        }
    }
    let figures = (!figures.is_empty()).then_some(Block::Figures(figures));
    let blocks = Vec::from_iter(table(field).map(Block::Table).into_iter().chain(figures));
    (!blocks.is_empty()).then(|| Section::new("Parameters", blocks))
}

fn table(field: &Field) -> Option<Table> {
    let mut rows = Vec::new();
    for (_, entry) in field.ranked() {
        let options = Vec::from_iter(options(entry.model).iter().map(describe));
        let own = choices(entry).into_iter();
        rows.extend(own.map(|(fold, option)| (&entry.name, fold, options[option].clone())));
    }
    let table = Table::new("tuning", "What the inner folds chose in each outer fold.")
        .with("Model", rows.iter().map(|row| Cell::text(row.0)))
        .with(
            "Repeat",
            rows.iter().map(|row| Cell::Count(row.1.repeat.into())),
        )
        .with(
            "Fold",
            rows.iter().map(|row| Cell::Count(row.1.fold.into())),
        )
        .with("Chosen", rows.iter().map(|row| Cell::text(&row.2)));
    (!rows.is_empty()).then_some(table)
}

/// The parameter with the most values runs across, and each setting of the others has a line.
fn sweep_figure(field: &Field, sweep: &[Entry], number: usize) -> Option<Figure> {
    let name = sweep[0].model.swept_from.as_ref()?;
    let swept = varying(sweep.iter().map(|entry| &entry.model.settings[0]));
    let values_of = |key: &str| {
        let mut values: Vec<&Value> = Vec::new();
        for value in sweep
            .iter()
            .filter_map(|e| e.model.settings[0].parameters.get(key))
        {
            values.extend((!values.contains(&value)).then_some(value));
        }
        values
            .sort_by(|a, b| f64::total_cmp(&a.as_f64().unwrap_or(0.0), &b.as_f64().unwrap_or(0.0)));
        values
    };
    let across = *swept.iter().max_by_key(|key| values_of(key).len())?;
    let values = values_of(across);
    let mut lines: Vec<Line> = Vec::new();
    for (place, value) in values.iter().enumerate() {
        for entry in sweep {
            let setting = &entry.model.settings[0];
            let here = setting.parameters.get(across) == Some(value);
            let Some(height) = entry.value(field.lead).filter(|_| here) else {
                continue;
            };
            let others = describe(&picked(setting, |key| {
                key != across && swept.contains(&key)
            }));
            let label = format!("{name} {others}");
            match lines.iter_mut().find(|line| line.label == label) {
                Some(line) => line.points.push((place as f64, height)),
                None => lines.push(Line {
                    label,
                    note: String::new(),
                    style: Style::nth(lines.len()),
                    points: vec![(place as f64, height)],
                }),
            }
        }
    }
    let mut caption = format!("The sweep of {name}. Its best point is optimistic.");
    if lines.len() > Style::DISTINCT {
        caption += &format!(" It shows {} of {} lines.", Style::DISTINCT, lines.len());
        lines.truncate(Style::DISTINCT);
    }
    let chart = Chart {
        titles: [across.to_owned(), naming::heading(field.job, field.lead)],
        categories: values.iter().map(ToString::to_string).collect(),
        lines,
        chance: Some([0.5; 2]),
    };
    Some(chart.figure(&format!("sweep-{number}"), caption))
}
