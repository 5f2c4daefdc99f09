//! From a study file to a job: reads the data, checks the models and plans the tasks.

use crate::failure::Failure;
use linkfold_input::{find_entity, read_evidence};
use linkfold_study::{Entity, Goal, Job, Plan, Query, Study};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What a prediction is asked for.
#[derive(clap::Args)]
pub struct Question {
    /// The length of each list
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    top: u32,
    /// Rank only this entity's pairs; may be repeated [default: all pairs, and each column's]
    #[arg(long = "for", value_name = "ENTITY")]
    only: Vec<String>,
    /// Train without this entity's links, as if it were new; may be repeated
    #[arg(long, value_name = "ENTITY")]
    hide: Vec<String>,
    /// Mark the pairs that this file lists as links
    #[arg(long, value_name = "FILE")]
    evidence: Option<PathBuf>,
}

impl Question {
    pub fn job(&self, path: &Path) -> Result<Job, Failure> {
        let mut study = read(path)?;
        study.drop_test_links();
        let query = Query {
            top: self.top,
            only: entities(&study, "--for", &self.only)?,
            hide: entities(&study, "--hide", &self.hide)?,
        };
        if let Some(file) = &self.evidence {
            let evidence = read_evidence(&study, file).map_err(Failure::bad_input)?;
            study.about.evidence = Some(evidence.pairs);
            study.about.notes.extend(evidence.notes);
        }
        plan(path, study, Goal::Predict(query))
    }
}

/// Each entity once, in the order of the data, so that the order of the flags changes nothing.
fn entities(study: &Study, flag: &str, names: &[String]) -> Result<Vec<Entity>, Failure> {
    let found = names.iter().map(|name| find_entity(study, name));
    let mut entities = (found.collect::<Result<Vec<_>, _>>())
        .map_err(|cause| Failure::bad_input(format!("{flag}: {cause}")))?;
    entities.sort();
    entities.dedup();
    Ok(entities)
}

pub fn load(path: &Path, goal: Goal) -> Result<Job, Failure> {
    plan(path, read(path)?, goal)
}

fn read(path: &Path) -> Result<Study, Failure> {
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
