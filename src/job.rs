//! From a study file to a job: reads the data, checks the models and plans the tasks.

use crate::failure::Failure;
use linkfold_study::{Goal, Job, Plan, Study};
use std::{path::Path, sync::Arc};

pub fn load(path: &Path, goal: Goal) -> Result<Job, Failure> {
    plan(path, read(path)?, goal)
}

pub fn read(path: &Path) -> Result<Study, Failure> {
    linkfold_input::read_study(path).map_err(Failure::bad_input)
}

pub fn plan(path: &Path, study: Study, goal: Goal) -> Result<Job, Failure> {
    let refuse = |cause: String| Failure::bad_input(format!("{}: {cause}", path.display()));
    let models =
        linkfold_models::expand(&study.models).map_err(|error| refuse(error.to_string()))?;
    let plan = Plan::new(&study.dataset, study.seed, study.validation, models, goal);
    Ok(Job {
        plan: Arc::new(plan.map_err(refuse)?),
        dataset: Arc::new(study.dataset),
        about: study.about,
    })
}
