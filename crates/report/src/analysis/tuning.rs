//! What tuning chose, and what a sweep varied.

use super::Entry;
use linkfold_study::{Choice, FoldId, PlannedModel, Setting};
use serde_json::{Map, Value};
use std::collections::BTreeSet;

pub type Parameters = Map<String, Value>;

/// The parameters that are not the same in all these settings.
pub fn varying<'a>(settings: impl Iterator<Item = &'a Setting>) -> Vec<&'a str> {
    let (mut settings, mut keys) = (settings.peekable(), BTreeSet::new());
    let first = settings.peek().copied();
    for (key, value) in settings.flat_map(|setting| &setting.parameters) {
        if first.and_then(|first| first.parameters.get(key)) != Some(value) {
            keys.insert(key.as_str());
        }
    }
    keys.into_iter().collect()
}

/// Those of a setting's parameters whose keys `keep` accepts.
pub fn picked(setting: &Setting, keep: impl Fn(&str) -> bool) -> Parameters {
    let mut parameters = setting.parameters.clone();
    parameters.retain(|key, _| keep(key));
    parameters
}

/// The parameters that tuning leaves alone.
pub fn fixed(model: &PlannedModel) -> Parameters {
    let tuned = varying(model.settings.iter());
    picked(&model.settings[0], |key| !tuned.contains(&key))
}

/// The tuned parameters of each setting.
pub fn options(model: &PlannedModel) -> Vec<Parameters> {
    let tuned = varying(model.settings.iter());
    let own = |setting| picked(setting, |key| tuned.contains(&key));
    model.settings.iter().map(own).collect()
}

/// Each fold's choice, as an index into [`options`].
pub fn choices(entry: &Entry) -> Vec<(FoldId, usize)> {
    let plan = &entry.ranks.job.plan;
    let folds = entry.ranks.folds.iter();
    (folds.filter_map(|(index, fold)| Some((plan.fold(*index), fold.choice?))))
        .map(|(fold, Choice(setting))| (fold, setting as usize))
        .collect()
}

/// The setting that tuning chose, in words. Results keep the choice and not the inner fits, so a
/// choice of the first setting cannot be told from a tie.
pub fn describe_choice(options: &[Parameters], option: usize) -> String {
    let tie = match option {
        0 => " (the first setting, which is also taken if all tie)",
        _ => "",
    };
    describe(&options[option]) + tie
}

/// Such as `beta = 0.1, fusion = "product"`.
pub fn describe(parameters: &Parameters) -> String {
    let pairs = parameters
        .iter()
        .map(|(key, value)| format!("{key} = {value}"));
    Vec::from_iter(pairs).join(", ")
}
