//! Data sets, folds, tasks and what a model may see of them.
//!
//! Data flows one way: [`Dataset`] → [`Split`] → [`Training`] → a model's scores → [`Outcome`].
//! A [`Plan`] lists the tasks of a run, and an [`Evaluator`] carries one out.

mod dataset;
mod evaluator;
mod job;
mod links;
pub mod metrics;
mod outcome;
mod placement;
mod plan;
mod prediction;
mod seed;
mod shuffle;
mod similarity;
mod split;
mod suggestion;
mod training;
mod validation;

pub use dataset::{
    Axis, Background, Dataset, DecodeError, Entities, EntityType, Hash, ListedFold, SideRelation,
    Supplied,
};
pub use evaluator::{Evaluator, TaskError};
pub use job::{About, Job, ModelSpec, Program, Results, Study};
pub use links::{Links, Pair};
pub use outcome::{Evaluation, Merit, Outcome, Placement, Pool, Prediction, ScoredPair};
pub use plan::{
    Choice, Criterion, Fit, Goal, Plan, PlannedModel, Series, Setting, TaskId, Tuning, Variant,
};
pub use prediction::{Entity, Query};
pub use seed::Seed;
pub use similarity::*;
pub use split::{Block, Folds, Split};
pub use suggestion::suggestion;
pub use training::Training;
pub use validation::{FoldId, Scheme, Validation};
