//! Models as a plan describes them, with their parameters carried unread.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// A model with every parameter filled in. Only the registry reads the parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub kind: String,
    pub parameters: Map<String, Value>,
    /// The name under which a worker must offer this model, if it is a user's own program.
    pub program: Option<String>,
}

impl Setting {
    /// The parameter that holds the seconds which a user's program may take for a fold.
    pub const TIME_LIMIT: &str = "time_limit";

    /// All that the scores depend on. Raising a time limit must not recompute finished folds.
    pub(crate) fn identity(&self) -> (&str, Option<&str>, Vec<(&String, &Value)>) {
        let parameters = self
            .parameters
            .iter()
            .filter(|(key, _)| *key != Self::TIME_LIMIT);
        let mut parameters: Vec<_> = parameters.collect();
        parameters.sort_by_key(|(key, _)| *key);
        (&self.kind, self.program.as_deref(), parameters)
    }
}

/// What tuning maximises over the inner folds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Criterion {
    /// In the [decisive pool](crate::metrics::decisive_pool).
    Auc,
    Aupr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tuning {
    pub folds: u32,
    pub by: Criterion,
}

/// A row of the report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlannedModel {
    pub name: String,
    /// One, unless the model is tuned.
    pub settings: Vec<Setting>,
    pub tuning: Option<Tuning>,
    /// The name of the model whose `[model.sweep]` made this one.
    pub swept_from: Option<String>,
    /// For a model that gives probabilities, the score that stands for one half.
    pub threshold: Option<f64>,
}

impl PlannedModel {
    /// A model with one setting, whose scores are no probabilities.
    pub fn fixed(name: impl Into<String>, setting: Setting) -> Self {
        Self {
            name: name.into(),
            settings: vec![setting],
            tuning: None,
            swept_from: None,
            threshold: None,
        }
    }
}
