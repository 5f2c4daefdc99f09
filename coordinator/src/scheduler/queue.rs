//! The tasks of one series: which wait, which are done, and which have been in trouble.

use super::{Attempt, Ranges};
use linkfold_study::Choice;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::{collections::BTreeMap, ops::Range};

/// The bounds on how many workers are lost with a task before it is taken to kill them.
const MIN_LOSSES: usize = 5;
const MAX_LOSSES: usize = 14;
/// A task that fails this often is set aside, even if its error differs each time.
const FATAL_FAILURES: usize = 3;
/// The most failed tasks that a series keeps for another try, and the most that it sets aside one
/// by one. This bounds the memory and time that a broken model can take.
pub(super) const MAX_TROUBLE: u64 = 1000;

/// Every task is in `fresh`, in `suspects`, on a lease, in `received`, in `aside`, or waits for its
/// choice. A task on a lease may be in any of those as well.
#[derive(Clone, Default)]
pub struct Queue {
    pub(super) tasks: u64,
    pub(super) program: Option<String>,
    /// For a tuned series, its inner series.
    pub(super) waits_for: Vec<u32>,
    pub(super) fresh: Ranges,
    /// Waiting tasks that have failed, or were lost twice. They go out one at a time.
    pub(super) suspects: Ranges,
    /// Delivered, whether or not on disk yet.
    pub(super) received: Ranges,
    /// On disk.
    pub(super) done: Ranges,
    pub(super) aside: Ranges,
    pub(super) choices: BTreeMap<u64, Choice>,
    /// `losses[n]` holds the tasks that were lost more than `n` times.
    losses: [Ranges; MAX_LOSSES],
    /// The most losses after which a task still gave its result.
    survived: usize,
    failures: BTreeMap<u64, Vec<Failure>>,
    seconds: f64,
    timed: u64,
}

#[derive(Clone)]
struct Failure {
    /// The worker's instance, and its attempt.
    by: (u64, Attempt),
    error_hash: u64,
}

impl Queue {
    /// `done` took `seconds` in all.
    pub fn new(
        tasks: u64,
        program: Option<String>,
        waits_for: Vec<u32>,
        done: Ranges,
        seconds: f64,
    ) -> Self {
        let mut queue = Self {
            tasks,
            program,
            waits_for,
            received: done.clone(),
            seconds,
            timed: done.count(),
            done,
            ..Self::default()
        };
        if !queue.is_tuned() {
            queue.put_back(0..tasks);
        }
        queue
    }

    pub fn done(&self) -> u64 {
        self.done.count()
    }

    pub fn set_aside(&self) -> u64 {
        self.aside.count()
    }

    /// The tasks that are neither on disk nor set aside.
    pub fn open(&self) -> u64 {
        self.tasks - self.done() - self.set_aside()
    }

    /// The mean seconds of a task, once one has been timed.
    pub fn cost(&self) -> Option<f64> {
        (self.timed > 0).then(|| self.seconds / self.timed as f64)
    }

    pub(super) fn timed(&self) -> u64 {
        self.timed
    }

    pub(super) fn is_tuned(&self) -> bool {
        !self.waits_for.is_empty()
    }

    pub(super) fn has_waiting(&self) -> bool {
        self.fresh.count() + self.suspects.count() > 0
    }

    pub(super) fn first_waiting(&self) -> Option<u64> {
        Some(self.fresh.first().or(self.suspects.first())?.start)
    }

    pub(super) fn is_swamped(&self) -> bool {
        self.failures.len() as u64 >= MAX_TROUBLE
    }

    /// The parts of `tasks` that still need a result.
    pub(super) fn wanted(&self, tasks: Range<u64>) -> Vec<Range<u64>> {
        let missing = self.received.gaps(tasks).into_iter();
        missing.flat_map(|part| self.aside.gaps(part)).collect()
    }

    pub(super) fn take(&mut self, tasks: Range<u64>) {
        self.fresh.remove(tasks.clone());
        self.suspects.remove(tasks);
    }

    /// Lets those of `tasks` wait that are wanted and ready.
    pub(super) fn put_back(&mut self, tasks: Range<u64>) {
        self.take(tasks.clone());
        let mut parts = self.wanted(tasks);
        if self.is_tuned() {
            let chosen = parts.into_iter().flat_map(|part| self.choices.range(part));
            parts = chosen.map(|(&index, _)| index..index + 1).collect();
        }
        for part in parts {
            self.fresh.insert(part.clone());
            let failed = self.failures.range(part.clone()).map(|(&i, _)| i..i + 1);
            for suspect in failed.chain(self.losses[1].within(part)) {
                self.fresh.remove(suspect.clone());
                self.suspects.insert(suspect);
            }
        }
    }

    pub(super) fn receive(&mut self, tasks: Range<u64>) {
        self.survived = self.survived.max(self.losses(tasks.start));
        self.forget(tasks.clone());
        self.aside.remove(tasks.clone());
        self.received.insert(tasks);
    }

    pub(super) fn time(&mut self, tasks: u64, seconds: f64) {
        self.timed += tasks;
        self.seconds += seconds;
    }

    pub(super) fn give_up(&mut self, tasks: Range<u64>) {
        self.forget(tasks.clone());
        for part in self.received.gaps(tasks) {
            self.aside.insert(part);
        }
    }

    fn forget(&mut self, tasks: Range<u64>) {
        self.take(tasks.clone());
        for level in &mut self.losses {
            level.remove(tasks.clone());
        }
        (self.failures.extract_if(tasks.clone(), |_, _| true)).for_each(drop);
        self.choices.extract_if(tasks, |_, _| true).for_each(drop);
    }

    pub(super) fn losses(&self, index: u64) -> usize {
        let lost = |level: &&Ranges| level.contains(index);
        self.losses.iter().take_while(lost).count()
    }

    /// Where sound tasks are lost often, machines are being taken away, and it takes more losses to
    /// blame a task.
    pub(super) fn is_killer(&self, index: u64) -> bool {
        self.losses(index)
            >= (3 * self.survived)
                .saturating_sub(1)
                .clamp(MIN_LOSSES, MAX_LOSSES)
    }

    /// A task that was lost twice goes last: if it does kill workers, the others are done by then.
    pub(super) fn is_due(&self, suspect: u64) -> bool {
        self.fresh.count() == 0 || self.is_swamped() || self.losses(suspect) < 2
    }

    /// How often the task has gone out in vain.
    pub(super) fn setbacks(&self, index: u64) -> usize {
        self.losses(index) + self.failures.get(&index).map_or(0, Vec::len)
    }

    pub(super) fn count_loss(&mut self, tasks: Range<u64>) {
        for part in self.wanted(tasks) {
            for level in (1..MAX_LOSSES).rev() {
                for again in self.losses[level - 1].within(part.clone()) {
                    self.losses[level].insert(again);
                }
            }
            self.losses[0].insert(part);
        }
    }

    /// Takes back one loss: the worker turned out to be alive.
    pub(super) fn pardon(&mut self, tasks: Range<u64>) {
        for level in 0..MAX_LOSSES {
            let higher = self.losses.get(level + 1).cloned().unwrap_or_default();
            for highest in higher.gaps(tasks.clone()) {
                self.losses[level].remove(highest);
            }
        }
    }

    /// Returns whether the task has now failed for good. A worker that has reconnected may report
    /// one failure twice.
    pub(super) fn count_failure(&mut self, index: u64, by: (u64, Attempt), error: &str) -> bool {
        let mut hasher = DefaultHasher::new();
        error.hash(&mut hasher);
        let error_hash = hasher.finish();
        let failures = self.failures.entry(index).or_default();
        failures.retain(|past| past.by != by);
        let again = failures.iter().any(|past| past.error_hash == error_hash);
        failures.push(Failure { by, error_hash });
        again || failures.len() >= FATAL_FAILURES
    }

    pub(super) fn has_failed_on(&self, index: u64, instance: u64) -> bool {
        let mut failures = self.failures.get(&index).into_iter().flatten();
        failures.any(|failure| failure.by.0 == instance)
    }
}
