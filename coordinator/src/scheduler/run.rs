//! One run: its series, what it asks of workers, and how tuned tasks follow their inner fits.

use super::queue::MAX_TROUBLE;
use super::{Action, Profile, Queue, RunId};
use linkfold_study::{Hash, TaskId};
use std::{collections::BTreeMap, ops::Range};

#[derive(Clone)]
pub struct Run {
    pub(super) id: RunId,
    fingerprint: Hash,
    /// The version of each user's program that has given a result.
    versions: BTreeMap<String, String>,
    pub(super) queues: Vec<Queue>,
    /// For each series, the tuned ones that wait for it.
    feeds: Vec<Vec<usize>>,
    /// The core-seconds that it has been given, on the scheduler's clock of fair shares.
    pub(super) served: f64,
}

impl Run {
    pub fn new(
        id: RunId,
        fingerprint: Hash,
        versions: BTreeMap<String, String>,
        queues: Vec<Queue>,
    ) -> Self {
        let mut feeds = vec![Vec::new(); queues.len()];
        for (tuned, queue) in queues.iter().enumerate() {
            for &inner in &queue.waits_for {
                feeds[inner as usize].push(tuned);
            }
        }
        Self {
            id,
            fingerprint,
            versions,
            queues,
            feeds,
            served: 0.0,
        }
    }

    pub fn queues(&self) -> &[Queue] {
        &self.queues
    }

    pub(super) fn has_waiting(&self) -> bool {
        self.queues.iter().any(Queue::has_waiting)
    }

    /// Why this worker's results must not be mixed with the run's.
    pub(super) fn objection(&self, worker: &Profile) -> Option<String> {
        if worker.fingerprint != self.fingerprint {
            return Some(format!(
                "its numerics fingerprint is {:.12} and the run's is {:.12}; \
                 use the same release of linkfold everywhere",
                worker.fingerprint, self.fingerprint
            ));
        }
        self.versions.iter().find_map(|(name, stored)| {
            let offered = worker.programs.get(name).filter(|&own| own != stored)?;
            Some(format!(
                "its program `{name}` has version {offered:?}, \
                 and the run has results of version {stored:?}"
            ))
        })
    }

    pub(super) fn suits(&self, series: usize, worker: &Profile) -> bool {
        let offers = |name: &String| {
            let own = worker.programs.get(name);
            own.is_some() && self.versions.get(name).is_none_or(|v| Some(v) == own)
        };
        worker.fingerprint == self.fingerprint && self.queues[series].program.iter().all(offers)
    }

    /// A program's first result settles which version the run is made with.
    pub(super) fn settle_version(&mut self, series: usize, worker: &Profile) {
        if let Some(name) = &self.queues[series].program
            && let Some(version) = worker.programs.get(name)
        {
            self.versions.insert(name.clone(), version.clone());
        }
    }

    pub(super) fn store(&mut self, series: usize, tasks: Range<u64>, actions: &mut Vec<Action>) {
        let queue = &mut self.queues[series];
        let new = queue.done.gaps(tasks.clone());
        queue.receive(tasks.clone());
        queue.done.insert(tasks);
        for part in new {
            for (tuned, folds) in self.dependants(series, part) {
                self.ask_for_choices(tuned, folds, actions);
            }
        }
    }

    /// Asks for the choices that the results of an earlier start allow.
    pub(super) fn resume_tuning(&mut self, actions: &mut Vec<Action>) {
        for tuned in 0..self.queues.len() {
            let Some(&inner) = self.queues[tuned].waits_for.first() else {
                continue;
            };
            for done in Vec::from_iter(self.queues[inner as usize].done.iter()) {
                self.ask_for_choices(tuned, self.outer(inner as usize, tuned, done), actions);
            }
        }
    }

    fn ask_for_choices(&mut self, tuned: usize, folds: Range<u64>, actions: &mut Vec<Action>) {
        for index in self.queues[tuned]
            .received
            .gaps(folds)
            .into_iter()
            .flatten()
        {
            let has_results = |&inner: &u32| {
                let each = self.fits_per_fold(inner as usize, tuned);
                (self.queues[inner as usize].done).covers(index * each..(index + 1) * each)
            };
            if self.queues[tuned].waits_for.iter().all(has_results) {
                // An inner fit that was set aside may have come in after all.
                self.queues[tuned].aside.remove(index..index + 1);
                let series = tuned as u32;
                actions.push(Action::Choose(self.id, TaskId { series, index }));
            }
        }
    }

    /// Gives up a task, and the tuned tasks that wait for it.
    pub(super) fn set_aside(&mut self, task: TaskId, mut error: String) -> Action {
        let queue = &self.queues[task.series as usize];
        let mut tasks = task.index..task.index + 1;
        if queue.aside.count() + 1 >= MAX_TROUBLE {
            error += &format!(" (after {MAX_TROUBLE} such tasks, the others were not tried)");
            tasks = 0..queue.tasks;
        }
        for part in queue.wanted(tasks) {
            self.queues[task.series as usize].give_up(part.clone());
            for (tuned, folds) in self.dependants(task.series as usize, part) {
                self.queues[tuned].give_up(folds);
            }
        }
        Action::SetAside(self.id, task, error)
    }

    fn dependants(&self, inner: usize, fits: Range<u64>) -> Vec<(usize, Range<u64>)> {
        let folds = |&tuned: &usize| (tuned, self.outer(inner, tuned, fits.clone()));
        self.feeds[inner].iter().map(folds).collect()
    }

    /// The outer folds that these inner fits belong to.
    fn outer(&self, inner: usize, tuned: usize, fits: Range<u64>) -> Range<u64> {
        let each = self.fits_per_fold(inner, tuned);
        fits.start / each..fits.end.div_ceil(each)
    }

    fn fits_per_fold(&self, inner: usize, tuned: usize) -> u64 {
        self.queues[inner].tasks / self.queues[tuned].tasks
    }
}
