//! Carries out one task: split, hand the training part to a model, place the held-out links.

use crate::metrics::{average_precision, decisive_pool};
use crate::{
    Choice, Criterion, Dataset, Evaluation, Fit, FoldId, Folds, Goal, Links, ListedFold, Merit,
    Outcome, Plan, Scheme, ScoreError, Seed, Setting, Split, TaskId, Training, Tuning, Variant,
    placement, rankable, shuffle,
};
use ndarray::Array2;
use std::sync::{Arc, OnceLock};

#[derive(Debug, thiserror::Error)]
pub enum TaskError<E> {
    #[error("the run has no such task")]
    Unknown,
    #[error(transparent)]
    Model(E),
    #[error(transparent)]
    Scores(#[from] ScoreError),
}

/// Runs the tasks of one plan. It keeps nothing from one fold to the next, and slots share it.
pub struct Evaluator {
    dataset: Arc<Dataset>,
    plan: Arc<Plan>,
    seed: Seed,
    all_links: OnceLock<Arc<Links>>,
    shuffled: OnceLock<(Links, Vec<ListedFold>)>,
}

impl Evaluator {
    pub fn new(dataset: Arc<Dataset>, plan: Arc<Plan>) -> Self {
        Self {
            dataset,
            seed: Seed::new(plan.seed),
            plan,
            all_links: OnceLock::new(),
            shuffled: OnceLock::new(),
        }
    }

    pub fn dataset(&self) -> &Dataset {
        &self.dataset
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The outer folds of a variant.
    pub fn folds(&self, variant: Variant) -> Folds<'_> {
        let (links, listed) = match variant {
            Variant::Shuffled => {
                let made = self
                    .shuffled
                    .get_or_init(|| shuffle::shuffled(&self.dataset, self.seed));
                (&made.0, &made.1)
            }
            Variant::Plain | Variant::Leaky => (&self.dataset.target, &self.dataset.listed_folds),
        };
        Folds {
            links,
            listed,
            scheme: self.plan.validation.scheme,
            seed: self.seed,
        }
    }

    /// Runs `task`; `choice` is that of [`Plan::choose`] for a tuned task. `model` is called at most
    /// once, and returns rows × columns scores.
    pub fn run<E>(
        &self,
        task: TaskId,
        choice: Option<Choice>,
        model: impl FnOnce(&Setting, &Training, Seed) -> Result<Array2<f64>, E>,
    ) -> Result<Outcome, TaskError<E>> {
        let series = self.plan.get(task).ok_or(TaskError::Unknown)?;
        let setting = match (&series.fit, choice) {
            (Fit::Fixed(setting) | Fit::Inner(setting, _), None) => setting,
            (Fit::Tuned(settings, _), Some(Choice(index))) => {
                settings.get(index as usize).ok_or(TaskError::Unknown)?
            }
            _ => return Err(TaskError::Unknown),
        };
        let (outer, inner) = self.plan.folds_of(task);
        let fold_seed =
            (self.seed.derive("repeat", outer.repeat.into())).derive("fold", outer.fold.into());
        // The parameters stay out of the seed, so that settings are compared on the same draws.
        let model_seed = fold_seed.derive(&setting.kind, inner.map_or(0, |i| u64::from(i) + 1));
        let fit = |links: &Links| {
            let scores = model(setting, &self.training(links, series.variant), model_seed);
            Ok::<_, TaskError<E>>(rankable(
                scores.map_err(TaskError::Model)?,
                &self.dataset.background,
            )?)
        };
        let folds = self.folds(series.variant);

        if let (Fit::Inner(_, tuning), Some(inner)) = (&series.fit, inner) {
            let links = match &self.plan.goal {
                Goal::Predict(query) => query.training(folds.links),
                _ => folds.split(outer).training,
            };
            let folds = Folds {
                links: &links,
                listed: &[],
                scheme: self.plan.inner_scheme(*tuning),
                seed: fold_seed.derive("inner", 0),
            };
            let split = folds.split(inner_fold(folds.scheme, inner));
            let evaluation = evaluate(&links, &split, fit)?;
            return Ok(Outcome::Inner(merit(&evaluation, folds.scheme, *tuning)));
        }
        if let Goal::Predict(query) = &self.plan.goal {
            let links = query.training(folds.links);
            let (scores, scale) = fit(&links)?;
            let mut prediction = query.rank(&scores, scale, &links);
            prediction.choice = choice;
            return Ok(Outcome::Prediction(prediction));
        }
        let evaluation = evaluate(folds.links, &folds.split(outer), fit)?;
        Ok(Outcome::Evaluation(Evaluation {
            choice,
            ..evaluation
        }))
    }

    fn training(&self, links: &Links, variant: Variant) -> Training {
        let training = Training::new(self.dataset.background.clone(), links.clone());
        if variant != Variant::Leaky {
            return training;
        }
        let all = self
            .all_links
            .get_or_init(|| Arc::new(self.dataset.target.clone()));
        training.leaking(all.clone())
    }
}

fn evaluate<E>(
    known: &Links,
    split: &Split,
    fit: impl FnOnce(&Links) -> Result<(Array2<f64>, f64), E>,
) -> Result<Evaluation, E> {
    if split.held_out.is_empty() {
        return Ok(Evaluation {
            scale: 1.0,
            ..Evaluation::default()
        });
    }
    let (scores, scale) = fit(&split.training)?;
    Ok(placement::place(scores, scale, known, split))
}

/// Of the `k`² blocks of `new-both`, tuning uses the `k` on the diagonal.
fn inner_fold(scheme: Scheme, inner: u32) -> FoldId {
    let fold = match scheme {
        Scheme::NewBoth { k } => inner * k + inner,
        _ => inner,
    };
    FoldId { repeat: 0, fold }
}

fn merit(fold: &Evaluation, scheme: Scheme, tuning: Tuning) -> Merit {
    let values: Vec<f64> = match tuning.by {
        Criterion::Auc => (fold.placements.iter())
            .filter_map(|placement| decisive_pool(scheme, placement)?.auc())
            .collect(),
        Criterion::Aupr => average_precision(fold).into_iter().collect(),
    };
    Merit {
        sum: values.iter().sum(),
        weight: values.len() as u32,
    }
}
