//! A study as it was read, the job that is made of it, and the job's results.

use crate::{Dataset, Hash, Outcome, Pair, Plan, Scheme, Validation};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::{collections::BTreeMap, sync::Arc};

/// A study file with all its data files read.
pub struct Study {
    pub seed: u64,
    pub validation: Validation,
    pub models: Vec<ModelSpec>,
    pub dataset: Dataset,
    pub about: About,
}

impl Study {
    /// Leaves the links of the target file alone. A prediction must not train on the test links of
    /// `holdout`, which are the very pairs that it should find.
    pub fn drop_test_links(&mut self) {
        if self.validation.scheme == Scheme::Holdout {
            for fold in std::mem::take(&mut self.dataset.listed_folds) {
                self.dataset.target = self.dataset.target.without(&fold.held_out);
            }
        }
    }
}

/// A `[[model]]` table, not yet checked against the registry.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelSpec {
    pub kind: String,
    pub name: Option<String>,
    /// Every other key but `tune` and `sweep`.
    pub parameters: Map<String, Value>,
    pub tune: Option<Map<String, Value>>,
    pub sweep: Option<Map<String, Value>>,
    /// Where the table starts in the study file, from 1.
    pub line: usize,
}

/// What reports say of the data and no task depends on. None of it may vary with the order of
/// lines in a file, or with where the files lie.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    /// Sentences on what was merged, dropped as a repeat, not covered or not matched.
    pub notes: Vec<String>,
    /// What linkfold cannot check for leaks, such as "the supplied disease similarity".
    pub taken_on_trust: Vec<String>,
    /// The inputs that the study marks `derived_from_links`; with any, a run is not leak-free.
    pub derived_from_links: Vec<String>,
    /// Whether names are matched as they are spelt, and not by their folded form.
    pub exact_names: bool,
    /// Readable names for the rows and for the columns; empty for a side with no `labels`.
    pub labels: [Vec<String>; 2],
    /// For each row and each column, its proper ancestors among the entities of its own side;
    /// empty for a side with no ontology.
    pub ancestors: [Vec<Vec<u32>>; 2],
    /// The pairs that another database confirms, sorted, if a prediction was given `--evidence`.
    pub evidence: Option<Vec<Pair>>,
}

/// All that a run is made of. Workers need only the data set and the plan.
#[derive(Clone)]
pub struct Job {
    pub dataset: Arc<Dataset>,
    pub plan: Arc<Plan>,
    pub about: About,
}

/// What a run has computed so far: all that a report is made from.
pub struct Results {
    pub job: Job,
    pub dataset_hash: Hash,
    /// The numerics fingerprint of the workers.
    pub fingerprint: Hash,
    /// For each series of the plan, its finished tasks by ascending index. Inner fits may be left
    /// out.
    pub outcomes: Vec<Vec<(u64, Outcome)>>,
    /// The tasks that were set aside, each in words with its error, in the order of the plan.
    pub failures: Vec<String>,
    /// The users' own programs that took part, by name.
    pub programs: BTreeMap<String, Program>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    /// As the program declares it.
    pub version: String,
    /// Whether it was seen to give two different results for one task.
    pub varies: bool,
}
