//! Turns a run's record and pages, from a store or from a coordinator, into results and timings.

use crate::{Error, files};
use linkfold_proto::{Page, Record, RunStatus};
use linkfold_study::{DecodeError, Fit, Hash, Job, Outcome, Program, Results, Series, TaskId};
use serde::Serialize;
use std::{collections::BTreeMap, path::Path};

/// All that is known of a run, ended or not.
pub struct Collected {
    pub name: String,
    pub results: Results,
    /// Its last status, if it has ended.
    pub ending: Option<RunStatus>,
    /// For each series.
    timings: Vec<SeriesTimings>,
    workers: Vec<WorkerTimings>,
}

#[derive(Default, Serialize)]
struct SeriesTimings {
    #[serde(skip)]
    total: f64,
    index: Vec<u64>,
    core_seconds: Vec<f64>,
    /// A place in the list of workers.
    worker: Vec<usize>,
    attempts: Vec<u32>,
}

#[derive(Serialize)]
struct WorkerTimings {
    name: String,
    folds: u64,
    core_seconds: f64,
}

#[derive(Serialize)]
struct ModelTimings<'a> {
    name: &'a str,
    variant: linkfold_study::Variant,
    /// With its inner fits.
    core_seconds: f64,
    tasks: &'a SeriesTimings,
}

#[derive(Serialize)]
struct Timings<'a> {
    format: u32,
    wall_seconds: Option<f64>,
    core_seconds: f64,
    /// The tasks that the last start found done, and those that it computed.
    reused: Option<u64>,
    computed: Option<u64>,
    workers: &'a [WorkerTimings],
    models: Vec<ModelTimings<'a>>,
}

impl Collected {
    /// Writes `timings.json`: all that varies between two runs of one study.
    pub fn write_timings(&self, folder: &Path) -> Result<(), Error> {
        files::write(&folder.join("timings.json"), &self.timings())
    }

    fn timings(&self) -> Vec<u8> {
        let plan = &self.results.job.plan;
        let mut models = Vec::new();
        for variant in plan.variants() {
            for model in &plan.models {
                let Some(outer) = plan.series_of(model, variant) else {
                    continue;
                };
                let all = plan.series[outer as usize].waits_for.iter().chain([&outer]);
                models.push(ModelTimings {
                    name: &model.name,
                    variant,
                    core_seconds: all.map(|&series| self.timings[series as usize].total).sum(),
                    tasks: &self.timings[outer as usize],
                });
            }
        }
        let ending = self.ending.as_ref();
        let timings = Timings {
            format: 1,
            wall_seconds: ending.map(|status| status.seconds),
            core_seconds: self.timings.iter().map(|series| series.total).sum(),
            reused: ending.map(|status| status.reused),
            computed: ending.map(|status| status.done.saturating_sub(status.reused)),
            workers: &self.workers,
            models,
        };
        let mut json = serde_json::to_vec(&timings).expect("timings are plain data");
        json.push(b'\n');
        json
    }
}

/// Reports have no use for inner fits.
pub(crate) fn is_reported(series: &Series) -> bool {
    !matches!(series.fit, Fit::Inner(..))
}

pub(crate) struct Collector {
    collected: Collected,
    names: BTreeMap<u32, String>,
    places: BTreeMap<u32, usize>,
}

impl Collector {
    pub fn new(record: Record, job: Job) -> Result<Self, DecodeError> {
        let plan = &job.plan;
        let mut failures = Vec::new();
        for entry in &record.set_aside {
            let (series, index) = (entry.series, entry.index);
            let task = TaskId { series, index };
            let misfit = || DecodeError::new("run", "it names a task that its plan lacks");
            plan.get(task).ok_or_else(misfit)?;
            failures.push(format!("{}: {}", plan.describe(task), entry.error));
        }
        let is_planned = |name: &str| plan.series.iter().any(|s| s.program() == Some(name));
        let programs = (record.programs.into_iter())
            .filter(|program| is_planned(&program.name))
            .map(|program| {
                let (version, varies) = (program.version, program.varies);
                (program.name, Program { version, varies })
            });
        let timings = (0..plan.series.len()).map(|series| SeriesTimings {
            total: record.core_seconds.get(series).copied().unwrap_or(0.0),
            ..SeriesTimings::default()
        });
        let collected = Collected {
            name: record.name,
            ending: record.ending,
            timings: timings.collect(),
            workers: Vec::new(),
            results: Results {
                dataset_hash: Hash::decode(&record.dataset_hash)?,
                fingerprint: Hash::decode(&record.fingerprint)?,
                outcomes: vec![Vec::new(); plan.series.len()],
                failures,
                programs: programs.collect(),
                job,
            },
        };
        Ok(Self {
            collected,
            names: record.workers,
            places: BTreeMap::new(),
        })
    }

    pub fn add(&mut self, Page { series, results }: Page) -> Result<(), DecodeError> {
        let workers = &mut self.collected.workers;
        let Results { job, outcomes, .. } = &mut self.collected.results;
        for result in results {
            let index = result.index;
            let task = TaskId { series, index };
            let outcome: Outcome = job.plan.accept(&job.dataset, task, &result.outcome)?;
            outcomes[series as usize].push((index, outcome));

            let place = *self.places.entry(result.worker).or_insert_with(|| {
                workers.push(WorkerTimings {
                    name: self.names.remove(&result.worker).unwrap_or_default(),
                    folds: 0,
                    core_seconds: 0.0,
                });
                workers.len() - 1
            });
            let seconds = result.nanoseconds as f64 / 1e9;
            workers[place].folds += 1;
            workers[place].core_seconds += seconds;
            let timings = &mut self.collected.timings[series as usize];
            timings.index.push(index);
            timings.core_seconds.push(seconds);
            timings.worker.push(place);
            timings.attempts.push(result.attempts);
        }
        Ok(())
    }

    pub fn finish(self) -> Collected {
        self.collected
    }
}
