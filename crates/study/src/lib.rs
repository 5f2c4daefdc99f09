//! Data sets, folds, tasks and what a model may see of them.
//!
//! Data flows one way: [`Dataset`] → [`Split`] → [`Training`] → a model's scores → [`Outcome`].
//! A [`Plan`] lists the tasks of a run, and an [`Evaluator`] carries one out.

mod acceptance;
mod dataset;
mod evaluator;
mod job;
mod links;
pub mod metrics;
mod outcome;
mod placement;
mod plan;
mod prediction;
mod scores;
mod seed;
mod setting;
mod shuffle;
mod similarity;
mod split;
mod suggestion;
pub mod synthetic;
mod training;
mod validation;
pub mod words;

pub use dataset::{
    Axis, Background, Dataset, DecodeError, Entities, EntityType, Hash, ListedFold, SideRelation,
    Supplied,
};
pub use evaluator::{Evaluator, TaskError};
pub use job::{About, Job, ModelSpec, Program, Results, Study};
pub use links::{Links, Pair};
pub use outcome::{Evaluation, Merit, Outcome, Placement, Pool, Prediction, ScoredPair};
pub use plan::{Choice, Fit, Goal, Plan, Series, TaskId, Variant};
pub use prediction::{Entity, Query};
pub use scores::{ScoreError, rankable};
pub use seed::Seed;
pub use setting::{Criterion, PlannedModel, Setting, Tuning};
pub use similarity::*;
pub use split::{Block, Folds, Split};
pub use suggestion::suggestion;
pub use training::Training;
pub use validation::{FoldId, Scheme, Validation};
