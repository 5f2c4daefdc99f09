//! Recomputes a sample of a run's results on this machine.

use crate::{Resources, runner};
use linkfold_models::Unwatched;
use linkfold_study::{Evaluator, Outcome, Results, TaskId};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub enum Finding {
    Same,
    Different,
    /// With the error.
    Failed(String),
    /// Why this machine cannot recompute it.
    Skipped(String),
}

/// Recomputes up to `each` results of every series, spread evenly over its folds.
pub fn verify(results: &Results, each: usize, resources: &Resources) -> Vec<(TaskId, Finding)> {
    let job = &results.job;
    let mut sample = Vec::new();
    for (series, outcomes) in (0..).zip(&results.outcomes) {
        let count = each.min(outcomes.len());
        sample.extend((0..count).map(|nth| {
            let (index, outcome) = &outcomes[(2 * nth + 1) * outcomes.len() / (2 * count)];
            let index = *index;
            (TaskId { series, index }, outcome)
        }));
    }
    let needs = job
        .plan
        .series
        .iter()
        .map(|s| runner::memory(&job.dataset, s));
    let room = resources.memory / needs.fold(1, u64::max);
    let slots = resources.slots.min(sample.len()).min(room as usize).max(1);
    let monitor = Unwatched((resources.slots / slots).max(1));
    let evaluator = Evaluator::new(job.dataset.clone(), job.plan.clone());
    let next = AtomicUsize::new(0);

    let recompute = |slot| {
        let mut runner = resources.runner(slot);
        let tasks = std::iter::from_fn(|| sample.get(next.fetch_add(1, Relaxed)));
        let check = |&(task, stored): &(TaskId, &Outcome)| {
            if let Some(why) = hindrance(results, task, resources) {
                return (task, Finding::Skipped(why));
            }
            let choice = match stored {
                Outcome::Evaluation(fold) => fold.choice,
                Outcome::Prediction(prediction) => prediction.choice,
                Outcome::Inner(_) => None,
            };
            let finding = match runner.run(&evaluator, task, choice, &monitor) {
                Ok(bytes) if bytes == stored.encode() => Finding::Same,
                Ok(_) => Finding::Different,
                Err(error) => Finding::Failed(error.to_string()),
            };
            (task, finding)
        };
        Vec::from_iter(tasks.map(check))
    };
    let mut findings = std::thread::scope(|scope| {
        let threads = Vec::from_iter((0..slots).map(|slot| scope.spawn(move || recompute(slot))));
        let joined = threads.into_iter().map(|thread| thread.join());
        Vec::from_iter(joined.flat_map(|found| found.expect("a runner catches panics")))
    });
    findings.sort_by_key(|(task, _)| *task);
    findings
}

fn hindrance(results: &Results, task: TaskId, resources: &Resources) -> Option<String> {
    let name = results.job.plan.get(task)?.program()?;
    let stored = &results.programs.get(name)?.version;
    match resources.programs.versions().get(name) {
        None => Some(format!("it needs --model {name}=COMMAND")),
        Some(own) if own != stored => Some(format!(
            "the run was made with version {stored:?} of `{name}`, and this is {own:?}"
        )),
        Some(_) => None,
    }
}
