//! Estimates what a run will cost by timing a little of it.

use crate::{Context, ModelError, Monitor, build};
use linkfold_study::{Choice, Evaluator, Fit, Job, TaskId};
use std::sync::Mutex;

/// How long a stage, or a series of cheap tasks, is watched, in seconds.
const SAMPLE: f64 = 0.3;
/// How long a stage is given to converge.
const PATIENCE: f64 = 3.0;
/// How many of a model's settings are timed; the others are taken to cost their mean.
const SETTINGS: usize = 6;

#[derive(Debug, thiserror::Error)]
#[error(
    "`{model}` cannot be timed here: a fold needs about {} MiB, and the memory limit is {} MiB",
    needed.div_ceil(1 << 20),
    limit >> 20
)]
pub struct TooLarge {
    model: String,
    needed: u64,
    limit: u64,
}

/// The core-seconds of each built-in model on this machine, its inner fits included. Nothing is
/// timed if a fold would take more than `memory` bytes.
pub fn core_seconds(job: &Job, memory: u64) -> Result<Vec<(String, f64)>, TooLarge> {
    check_memory(job, memory)?;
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
    Ok(estimates)
}

fn check_memory(Job { dataset, plan, .. }: &Job, limit: u64) -> Result<(), TooLarge> {
    for model in &plan.models {
        for built in model.settings.iter().flat_map(build) {
            let needed = built.memory(&dataset.background, dataset.target.len());
            if needed > limit {
                let model = model.name.clone();
                return Err(TooLarge {
                    model,
                    needed,
                    limit,
                });
            }
        }
    }
    Ok(())
}

/// The seconds that this thread has computed for. On a busy login node, the wall clock would count
/// other users' work too.
fn now() -> f64 {
    cpu_time::ThreadTime::now().as_duration().as_secs_f64()
}

fn seconds_per_task(evaluator: &Evaluator, series: u32) -> f64 {
    let planned = &evaluator.plan().series[series as usize];
    let choice = match &planned.fit {
        Fit::Tuned(settings, _) => Some(Choice(settings.len() as u32 / 2)),
        _ => None,
    };
    let (started, mut skipped, mut index) = (now(), 0.0, 0);
    while index < planned.tasks && now() - started < SAMPLE {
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
    (now() - started + skipped) / index as f64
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
    first: (f64, u32),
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
                let (name, first) = (name.to_owned(), (now(), done));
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
        self.skip_after(SAMPLE, |_, total| total)
    }

    /// It may end at any step that is left; the geometric mean errs by the least factor.
    fn has_waited_enough(&self) -> bool {
        self.skip_after(PATIENCE, |done, total| (done * total).sqrt())
    }
}

impl Probe {
    /// Prices the rest of a stage that has run for `watched`, taking it to end at `last(done, total)`.
    fn skip_after(&self, watched: f64, last: fn(f64, f64) -> f64) -> bool {
        let mut watch = self.0.lock().expect("no holder panics");
        let seen =
            |stage: &mut Stage| stage.done > stage.first.1 && now() - stage.first.0 > watched;
        let Some(Stage {
            first, done, total, ..
        }) = watch.stage.take_if(seen)
        else {
            return false;
        };
        let per_step = (now() - first.0) / f64::from(done - first.1);
        let (done, total) = (f64::from(done), f64::from(total));
        watch.skipped += per_step * (last(done, total) - done).max(0.0);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A probe that has watched 10 of 1000 steps in 100 s.
    fn watching() -> Probe {
        let stage = Stage {
            name: "training".into(),
            first: (now() - 100.0, 0),
            done: 10,
            total: 1000,
        };
        let (stage, skipped) = (Some(stage), 0.0);
        Probe(Mutex::new(Watch { stage, skipped }))
    }

    #[test]
    fn a_stage_that_may_converge_is_not_priced_at_its_bound() {
        let [fixed, converging] = [watching(), watching()];
        assert!(fixed.has_seen_enough() && converging.has_waited_enough());
        let steps = |probe: Probe| probe.0.into_inner().unwrap().skipped / 10.0;
        assert!((990.0..1090.0).contains(&steps(fixed)));
        assert!((90.0..100.0).contains(&steps(converging)));
    }
}
