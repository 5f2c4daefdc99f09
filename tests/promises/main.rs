//! What must hold for every model in the registry, so that none needs a test of its own for it.

#[path = "../support/mod.rs"]
pub mod support;

mod leaks;
mod limits;
mod manual;
mod prediction;
mod same_bytes;
mod tuning;

use linkfold_models::{Context, Unwatched, build, kinds};
use linkfold_study::{Dataset, Evaluator, Goal, Outcome, Plan, PlannedModel, Scheme, Setting};
use linkfold_study::{TaskId, Validation};
use ndarray::Array2;
use std::sync::Arc;

/// Quick settings that take each path through each registered model.
fn every_setting() -> Vec<Setting> {
    kinds().iter().flat_map(|kind| kind.trials()).collect()
}

/// [`every_setting`] as `[[model]]` tables.
fn every_model() -> String {
    let table = |(index, setting): (usize, Setting)| {
        let Setting {
            kind,
            mut parameters,
            ..
        } = setting;
        parameters.retain(|_, value| !value.is_null());
        let parameters = toml::to_string(&parameters).unwrap();
        format!("[[model]]\nkind = '{kind}'\nname = '{kind} {index}'\n{parameters}\n")
    };
    every_setting().into_iter().enumerate().map(table).collect()
}

fn once(scheme: Scheme) -> Validation {
    Validation {
        scheme,
        repeats: 1,
        limit: None,
        leaky_similarities: false,
    }
}

/// Runs a setting on each fold as a worker would, and keeps the whole score matrices too.
fn cross_validate(
    dataset: &Dataset,
    validation: Validation,
    setting: &Setting,
    threads: usize,
) -> Vec<(Outcome, Array2<u64>)> {
    let models = vec![PlannedModel::fixed(&setting.kind, setting.clone())];
    let plan = Plan::new(dataset, 1, validation, models, Goal::Evaluate).unwrap();
    let evaluator = Evaluator::new(Arc::new(dataset.clone()), Arc::new(plan));
    let fold = |index| {
        let mut bits = Array2::default((0, 0));
        let task = TaskId { series: 0, index };
        let outcome = evaluator.run(task, None, |setting, training, seed| {
            let monitor = &Unwatched(threads);
            let scores = build(setting)
                .unwrap()
                .score(training, &Context { seed, monitor });
            scores.inspect(|scores| bits = scores.mapv(f64::to_bits))
        });
        let outcome = outcome.unwrap_or_else(|error| panic!("{setting:?}, fold {index}: {error}"));
        (outcome, bits)
    };
    (0..evaluator.plan().tasks()).map(fold).collect()
}

/// The mean of independent values, and its standard error.
fn mean_and_error(values: &[f64]) -> (f64, f64) {
    let values = ndarray::aview1(values);
    let error = values.std(1.0) / (values.len() as f64).sqrt();
    (values.mean().unwrap(), error)
}
