//! Estimates what a run will cost by timing a little of it.

use crate::{Context, ModelError, Monitor, build};
use linkfold_study::{Choice, Evaluator, Fit, Job, TaskId};
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// How long a stage, or a series of cheap tasks, is watched.
const SAMPLE: Duration = Duration::from_millis(300);
/// How many of a model's settings are timed; the others are taken to cost their mean.
const SETTINGS: usize = 6;

/// The core-seconds of each built-in model on this machine, its inner fits included.
pub fn core_seconds(job: &Job) -> Vec<(String, f64)> {
    let plan = &job.plan;
    let evaluator = Evaluator::new(job.dataset.clone(), plan.clone());
    let total = |series: u32| {
        let tasks = plan.series[series as usize].tasks;
        seconds_per_task(&evaluator, series) * tasks as f64
    };
    let built_in = plan
        .models
        .iter()
        .filter(|model| model.settings[0].program.is_none());
    let mut estimates = Vec::new();
    for model in built_in {
        let variants = plan.variants();
        let Some(outer) = plan.series_of(model, variants[0]) else {
            continue;
        };
        let inner = &plan.series[outer as usize].waits_for;
        // A stride of 1/φ visits every part of a grid, whatever the lengths of its lists.
        let spread = |nth: usize| match inner.len() {
            count if count <= SETTINGS => nth,
            count => ((nth as f64 * 0.618_034 + 0.5).fract() * count as f64) as usize,
        };
        let timed = inner.len().min(SETTINGS);
        let sampled: f64 = (0..timed).map(|nth| total(inner[spread(nth)])).sum();
        let seconds = total(outer) + sampled * inner.len() as f64 / timed.max(1) as f64;
        estimates.push((model.name.clone(), seconds * variants.len() as f64));
    }
    estimates
}

fn seconds_per_task(evaluator: &Evaluator, series: u32) -> f64 {
    let planned = &evaluator.plan().series[series as usize];
    let choice = match &planned.fit {
        Fit::Tuned(settings, _) => Some(Choice(settings.len() as u32 / 2)),
        _ => None,
    };
    let (started, mut skipped, mut index) = (Instant::now(), 0.0, 0);
    while index < planned.tasks && started.elapsed() < SAMPLE {
        let monitor = &Probe::default();
        // Only the time matters: the scores of a fold that skipped steps mean nothing.
        let _ = evaluator.run(
            TaskId { series, index },
            choice,
            |setting, training, seed| {
                let model =
                    build(setting).map_err(|error| ModelError::Failed(error.to_string()))?;
                model.score(training, &Context { seed, monitor })
            },
        );
        skipped += monitor.0.lock().expect("no holder panics").skipped;
        index += 1;
    }
    (started.elapsed().as_secs_f64() + skipped) / index as f64
}

#[derive(Default)]
struct Probe(Mutex<Watch>);

#[derive(Default)]
struct Watch {
    stage: Option<Stage>,
    /// The seconds that skipped steps would have taken.
    skipped: f64,
}

struct Stage {
    name: String,
    /// The first report, from which steps are timed: what came before it is set-up.
    first: (Instant, u32),
    done: u32,
    total: u32,
}

impl Monitor for Probe {
    fn progress(
        &self,
        name: &str,
        done: u32,
        total: u32,
        _: Option<f64>,
    ) -> Result<(), ModelError> {
        match &mut self.0.lock().expect("no holder panics").stage {
            Some(stage) if stage.name == name && stage.done <= done => stage.done = done,
            stage => {
                let (name, first) = (name.to_owned(), (Instant::now(), done));
                *stage = Some(Stage {
                    name,
                    first,
                    done,
                    total,
                });
            }
        }
        Ok(())
    }

    fn threads(&self) -> usize {
        1
    }

    fn has_seen_enough(&self) -> bool {
        let mut watch = self.0.lock().expect("no holder panics");
        let seen =
            |stage: &mut Stage| stage.done > stage.first.1 && stage.first.0.elapsed() > SAMPLE;
        let Some(Stage {
            first, done, total, ..
        }) = watch.stage.take_if(seen)
        else {
            return false;
        };
        let per_step = first.0.elapsed().as_secs_f64() / f64::from(done - first.1);
        watch.skipped += per_step * f64::from(total.saturating_sub(done));
        true
    }
}
