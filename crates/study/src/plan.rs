//! The tasks of a run, as a few series that are indexed and never listed.

use crate::{
    Dataset, DecodeError, FoldId, Hash, Merit, PlannedModel, Query, Scheme, Setting, Tuning,
    Validation,
};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The most tasks that a run may have.
const MAX_TASKS: u64 = 100_000_000;

/// The data that a task sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Variant {
    Plain,
    /// Similarities come from all links, held-out ones too.
    Leaky,
    /// The links are rewired at random, and each entity keeps its degree.
    Shuffled,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Goal {
    Evaluate,
    /// Evaluate on every [`Variant`].
    Audit,
    Predict(Query),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fit {
    /// A task for each outer fold.
    Fixed(Setting),
    /// `tuning.folds` tasks for each outer fold, on its training links.
    Inner(Setting, Tuning),
    /// A task for each outer fold, which waits for the inner fits of all these settings.
    Tuned(Vec<Setting>, Tuning),
}

impl Fit {
    fn settings(&self) -> &[Setting] {
        match self {
            Self::Fixed(setting) | Self::Inner(setting, _) => std::slice::from_ref(setting),
            Self::Tuned(settings, _) => settings,
        }
    }

    fn role(&self) -> Option<(&str, Tuning)> {
        match *self {
            Self::Fixed(_) => None,
            Self::Inner(_, tuning) => Some(("inner", tuning)),
            Self::Tuned(_, tuning) => Some(("tuned", tuning)),
        }
    }

    fn computes_as(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|fit| fit.settings().iter().map(Setting::identity));
        self.role() == other.role() && own.eq(others)
    }
}

/// Tasks that differ only in their fold. Task `index` computes the same thing however many
/// repeats the study has and whatever its limit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    pub variant: Variant,
    pub fit: Fit,
    pub tasks: u64,
    /// For a tuned series, the inner series of each setting. They come earlier in the plan.
    pub waits_for: Vec<u32>,
}

impl Series {
    pub fn settings(&self) -> &[Setting] {
        self.fit.settings()
    }

    /// The user's program that a worker must offer to run these tasks.
    pub fn program(&self) -> Option<&str> {
        self.settings().first()?.program.as_deref()
    }

    /// How many of its tasks belong to one outer fold.
    fn tasks_per_fold(&self) -> u64 {
        match self.fit {
            Fit::Inner(_, tuning) => tuning.folds.into(),
            _ => 1,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TaskId {
    /// An index into [`Plan::series`].
    pub series: u32,
    pub index: u64,
}

/// The setting that tuning chose, by its place among the model's settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub seed: u64,
    pub validation: Validation,
    pub goal: Goal,
    pub models: Vec<PlannedModel>,
    /// The folds in one repeat; 1 for a prediction.
    pub folds: u32,
    /// Distinct: models with the same setting share their tasks.
    pub series: Vec<Series>,
}

impl Plan {
    /// The error says why the study cannot be run.
    pub fn new(
        dataset: &Dataset,
        seed: u64,
        validation: Validation,
        models: Vec<PlannedModel>,
        goal: Goal,
    ) -> Result<Self, String> {
        if validation.repeats == 0 || validation.limit == Some(0) {
            return Err("`repeats` and `limit` must be at least 1".into());
        }
        let folds = match &goal {
            Goal::Predict(query) => {
                let mut named = query.only.iter().chain(&query.hide);
                if named.any(|e| e.index as usize >= dataset.background.count(e.axis)) {
                    return Err("the prediction names an entity that the data lacks".into());
                }
                1
            }
            _ => validation.scheme.folds(dataset)?,
        };
        let mut plan = Self {
            seed,
            validation,
            goal,
            models: Vec::new(),
            folds,
            series: Vec::new(),
        };
        for variant in plan.variants() {
            for model in &models {
                plan.add_model(dataset, variant, model)?;
            }
        }
        plan.models = models;
        for (count, things) in [(plan.all_folds(), "folds"), (plan.tasks(), "tasks")] {
            if count > MAX_TASKS {
                return Err(format!(
                    "the study has {count} {things}, and the limit is {MAX_TASKS}"
                ));
            }
        }
        Ok(plan)
    }

    /// Adds a model's outer series, after its inner ones if it is tuned.
    fn add_model(
        &mut self,
        dataset: &Dataset,
        variant: Variant,
        model: &PlannedModel,
    ) -> Result<(), String> {
        let name = &model.name;
        let fit = outer_fit(model).ok_or_else(|| format!("`{name}` has no setting"))?;
        let mut waits_for = Vec::new();
        if let Fit::Tuned(settings, tuning) = &fit {
            if let Err(why) = self.inner_scheme(*tuning).folds(dataset) {
                return Err(format!(
                    "`{name}` cannot be tuned in that many `inner_folds`: {why}"
                ));
            }
            for setting in settings {
                let inner = Fit::Inner(setting.clone(), *tuning);
                waits_for.push(self.add(variant, inner, Vec::new()));
            }
        }
        self.add(variant, fit, waits_for);
        Ok(())
    }

    fn add(&mut self, variant: Variant, fit: Fit, waits_for: Vec<u32>) -> u32 {
        self.find(variant, &fit).unwrap_or_else(|| {
            let mut series = Series {
                variant,
                fit,
                tasks: 0,
                waits_for,
            };
            series.tasks = self.outer_folds().saturating_mul(series.tasks_per_fold());
            self.series.push(series);
            self.series.len() as u32 - 1
        })
    }

    fn find(&self, variant: Variant, fit: &Fit) -> Option<u32> {
        let same = |series: &Series| series.variant == variant && series.fit.computes_as(fit);
        self.series.iter().position(same).map(|index| index as u32)
    }

    pub fn encode(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a plan is plain data")
    }

    /// Accepts only a plan that [`Plan::new`] makes for this data set.
    pub fn decode(bytes: &[u8], dataset: &Dataset) -> Result<Self, DecodeError> {
        let error = |why: String| DecodeError::new("plan", why);
        let sent: Self = serde_json::from_slice(bytes).map_err(|e| error(e.to_string()))?;
        let copy = sent.clone();
        match Self::new(dataset, copy.seed, copy.validation, copy.models, copy.goal) {
            Ok(plan) if plan == sent => Ok(plan),
            Ok(_) => Err(error("its tasks do not follow from its models".into())),
            Err(why) => Err(error(why)),
        }
    }

    /// The variants that are run. Reports lead with the first.
    pub fn variants(&self) -> Vec<Variant> {
        match self.goal {
            Goal::Audit => vec![Variant::Plain, Variant::Leaky, Variant::Shuffled],
            Goal::Evaluate if self.validation.leaky_similarities => vec![Variant::Leaky],
            _ => vec![Variant::Plain],
        }
    }

    /// The series that holds a model's evaluations or its prediction.
    pub fn series_of(&self, model: &PlannedModel, variant: Variant) -> Option<u32> {
        self.find(variant, &outer_fit(model)?)
    }

    /// How tuning cuts the training links: it holds out the same kind of thing as the outer folds.
    pub(crate) fn inner_scheme(&self, Tuning { folds: k, .. }: Tuning) -> Scheme {
        match self.validation.scheme {
            _ if matches!(self.goal, Goal::Predict(_)) => Scheme::KFold { k },
            Scheme::NewRows { .. } => Scheme::NewRows { k: Some(k) },
            Scheme::NewColumns { .. } => Scheme::NewColumns { k: Some(k) },
            Scheme::NewBoth { .. } => Scheme::NewBoth { k },
            _ => Scheme::KFold { k },
        }
    }

    /// The folds of all repeats, whatever the limit.
    pub fn all_folds(&self) -> u64 {
        match self.goal {
            Goal::Predict(_) => 1,
            _ => u64::from(self.folds) * u64::from(self.validation.repeats),
        }
    }

    /// The folds that each model is run on.
    pub fn outer_folds(&self) -> u64 {
        self.all_folds()
            .min(self.validation.limit.unwrap_or(u64::MAX))
    }

    pub fn tasks(&self) -> u64 {
        (self.series.iter()).fold(0, |sum, series| series.tasks.saturating_add(sum))
    }

    /// The series of a task, if the plan has that task.
    pub fn get(&self, task: TaskId) -> Option<&Series> {
        (self.series.get(task.series as usize)).filter(|series| task.index < series.tasks)
    }

    /// What a series computes, given the data set, the seed and the scheme: results are stored
    /// under this key and the task's index.
    pub fn key(&self, series: &Series) -> Hash {
        let query = match &self.goal {
            Goal::Predict(query) => Some(query),
            _ => None,
        };
        let settings: Vec<_> = series.settings().iter().map(Setting::identity).collect();
        let identity = (series.variant, settings, series.fit.role(), query);
        Hash::of(&serde_json::to_vec(&identity).expect("a series is plain data"))
    }

    /// The `index`th outer fold, counted through the repeats.
    pub fn fold(&self, index: u64) -> FoldId {
        FoldId {
            repeat: (index / u64::from(self.folds)) as u32,
            fold: (index % u64::from(self.folds)) as u32,
        }
    }

    /// A task's outer fold, and its inner fold if it has one.
    pub(crate) fn folds_of(&self, task: TaskId) -> (FoldId, Option<u32>) {
        let series = &self.series[task.series as usize];
        let each = series.tasks_per_fold();
        let inner = matches!(series.fit, Fit::Inner(..)).then_some((task.index % each) as u32);
        (self.fold(task.index / each), inner)
    }

    /// The tasks that must be done first, as a range of each series that this one waits for.
    pub fn prerequisites(&self, task: TaskId) -> impl Iterator<Item = (u32, Range<u64>)> {
        let waits_for = &self.series[task.series as usize].waits_for;
        waits_for.iter().map(move |&inner| {
            let each = self.series[inner as usize].tasks_per_fold();
            (inner, task.index * each..(task.index + 1) * each)
        })
    }

    /// The setting with the best inner folds, and the first of equals. `merit` is asked for each
    /// prerequisite.
    pub fn choose(&self, task: TaskId, mut merit: impl FnMut(TaskId) -> Merit) -> Choice {
        let mut best = (Choice(0), f64::NEG_INFINITY);
        for (setting, (series, indices)) in self.prerequisites(task).enumerate() {
            let merits = indices.map(|index| merit(TaskId { series, index }));
            let (sum, weight) =
                merits.fold((0.0, 0.0), |(s, w), m| (s + m.sum, w + f64::from(m.weight)));
            if sum / weight > best.1 {
                best = (Choice(setting as u32), sum / weight);
            }
        }
        best.0
    }

    /// The name of the first model that needs a series.
    pub fn model_name(&self, series: u32) -> &str {
        let variant = self.series[series as usize].variant;
        let needs = |model: &&PlannedModel| {
            self.series_of(model, variant).is_some_and(|outer| {
                outer == series || self.series[outer as usize].waits_for.contains(&series)
            })
        };
        self.models
            .iter()
            .find(needs)
            .map_or("", |model| &model.name)
    }

    /// A task in users' words, such as "katz, repeat 0, fold 3".
    pub fn describe(&self, task: TaskId) -> String {
        let mut words = self.model_name(task.series).to_owned();
        words += match self.series[task.series as usize].variant {
            Variant::Plain => "",
            Variant::Leaky => " (leaky)",
            Variant::Shuffled => " (shuffled)",
        };
        let (FoldId { repeat, fold }, inner) = self.folds_of(task);
        words += &match self.goal {
            Goal::Predict(_) => ", prediction".to_owned(),
            _ if self.validation.repeats == 1 => format!(", fold {fold}"),
            _ => format!(", repeat {repeat}, fold {fold}"),
        };
        words + &inner.map_or(String::new(), |inner| format!(", inner fold {inner}"))
    }
}

fn outer_fit(model: &PlannedModel) -> Option<Fit> {
    let first = model.settings.first()?;
    Some(match model.tuning {
        Some(tuning) => Fit::Tuned(model.settings.clone(), tuning),
        None => Fit::Fixed(first.clone()),
    })
}
