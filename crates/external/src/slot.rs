//! Runs folds through users' programs, each fold in a fresh process.

use crate::process::{Action, Process};
use crate::{Programs, exchange};
use linkfold_models::{Context, ModelError};
use linkfold_study::{Setting, Training};
use ndarray::Array2;
use std::{collections::BTreeMap, time::Duration};

/// One slot's view of the worker's programs.
pub struct Slot {
    programs: Programs,
    gpu: Option<String>,
    /// Programs that stay up only to fork; they never see a fold themselves.
    forking: BTreeMap<String, Process>,
}

impl Slot {
    pub(crate) fn new(programs: Programs, gpu: Option<String>) -> Self {
        Self {
            programs,
            gpu,
            forking: BTreeMap::new(),
        }
    }

    pub fn score(
        &mut self,
        setting: &Setting,
        training: &Training,
        context: &Context,
    ) -> Result<Array2<f64>, ModelError> {
        let name = setting.program.as_deref().unwrap_or_default();
        let program = (self.programs.get(name))
            .ok_or_else(|| ModelError::Failed(format!("this worker does not offer `{name}`")))?;
        let limit = (setting.parameters.get(Setting::TIME_LIMIT))
            .and_then(|seconds| Duration::try_from_secs_f64(seconds.as_f64()?).ok())
            .unwrap_or(Duration::MAX);
        let action = if program.declaration.forks {
            Action::Fork
        } else {
            Action::Score
        };

        let mut process = self.forking.remove(name).map_or_else(Process::new, Ok)?;
        exchange::write_fold(process.folder(), setting, training, context.seed)?;
        if !process.is_running() {
            process.start(&program.words, action, self.gpu.as_deref())?;
        }
        let scores = process.wait(limit, context.monitor).and_then(|()| {
            exchange::check_version(process.folder(), &program.declaration)?;
            exchange::read_scores(process.folder(), training)
        });
        match scores {
            Ok(scores) => {
                if action == Action::Fork {
                    self.forking.insert(name.to_owned(), process);
                }
                Ok(scores)
            }
            Err(error) => Err(process.explain(error)),
        }
    }
}
