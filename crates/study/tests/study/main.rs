//! Folds, placements and plans, against plain restatements of their definitions.

mod folds;
mod placements;
mod plans;

use linkfold_study::{Dataset, Evaluator, Goal, Plan, PlannedModel, Scheme, Setting, Validation};
use std::sync::Arc;

const RANDOM_SCHEMES: [Scheme; 7] = [
    Scheme::LeaveOneOut,
    Scheme::KFold { k: 4 },
    Scheme::NewRows { k: Some(3) },
    Scheme::NewRows { k: None },
    Scheme::NewColumns { k: Some(3) },
    Scheme::NewColumns { k: None },
    Scheme::NewBoth { k: 3 },
];

fn setting(level: u32) -> Setting {
    Setting {
        kind: "test".into(),
        parameters: [("level".to_owned(), level.into())].into_iter().collect(),
        program: None,
    }
}

fn validation(scheme: Scheme) -> Validation {
    Validation {
        scheme,
        repeats: 2,
        limit: None,
        leaky_similarities: false,
    }
}

fn evaluator_of(dataset: &Dataset, scheme: Scheme, model: PlannedModel, goal: Goal) -> Evaluator {
    let plan = Plan::new(dataset, 7, validation(scheme), vec![model], goal).unwrap();
    Evaluator::new(Arc::new(dataset.clone()), Arc::new(plan))
}

fn evaluator(dataset: &Dataset, scheme: Scheme, goal: Goal) -> Evaluator {
    evaluator_of(dataset, scheme, PlannedModel::fixed("m", setting(0)), goal)
}
