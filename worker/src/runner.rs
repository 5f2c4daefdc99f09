//! Runs one task, with a built-in model or a user's program.

use linkfold_models::{Context, ModelError, Monitor, build};
use linkfold_study::{Choice, Dataset, Evaluator, Series, TaskError, TaskId};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) struct Runner(pub linkfold_external::Slot);

impl Runner {
    /// The encoded outcome. A model's panic fails its task, and leaves the worker up.
    pub fn run(
        &mut self,
        evaluator: &Evaluator,
        task: TaskId,
        choice: Option<Choice>,
        monitor: &dyn Monitor,
    ) -> Result<Vec<u8>, ModelError> {
        let run = || {
            evaluator.run(task, choice, |setting, training, seed| {
                let context = &Context { seed, monitor };
                match setting.program {
                    Some(_) => self.0.score(setting, training, context),
                    None => build(setting).map_err(failed)?.score(training, context),
                }
            })
        };
        match catch_unwind(AssertUnwindSafe(run)) {
            Ok(Ok(outcome)) => Ok(outcome.encode()),
            Ok(Err(TaskError::Model(error))) => Err(error),
            Ok(Err(error)) => Err(failed(error)),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref().copied()).unwrap_or_default();
                Err(failed(format!("a bug in linkfold: {text}")))
            }
        }
    }
}

fn failed(cause: impl ToString) -> ModelError {
    ModelError::Failed(cause.to_string())
}

/// About how many bytes a task of the series needs. Of a user's program, only the matrices that
/// it is given and gives back are known.
pub(crate) fn memory(dataset: &Dataset, series: &Series) -> u64 {
    let (rows, columns) = dataset.target.shape();
    let exchanged = 8 * (rows as u64 + columns as u64).pow(2);
    let of_setting = |setting| match build(setting) {
        Ok(model) => model.memory(&dataset.background, dataset.target.len()),
        Err(_) => exchanged,
    };
    series.settings().iter().map(of_setting).max().unwrap_or(0)
}
