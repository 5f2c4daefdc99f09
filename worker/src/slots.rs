//! The threads that compute. They take leases in order, as far as the memory allows.

use crate::{Resources, WorkerError, runner::Runner};
use linkfold_models::{ModelError, Monitor};
use linkfold_proto::report::Verdict;
use linkfold_proto::{Batch, CHUNK, Outcomes, Progress, Report};
use linkfold_study::{Choice, Evaluator, Plan, TaskId};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};
use std::{collections::VecDeque, ops::Range};
use tokio::sync::mpsc::UnboundedSender;

/// The longest that a finished result waits for the rest of its lease to start.
const REPORT_INTERVAL: Duration = Duration::from_millis(250);
const STACK_BYTES: usize = 16 << 20;

/// A lease whose data is at hand.
pub(crate) struct Work {
    pub attempt: u64,
    pub batch: Batch,
    pub choices: Vec<u32>,
    pub evaluator: Arc<Evaluator>,
    /// The bytes that one of its tasks needs.
    pub memory: u64,
    pub cancelled: Arc<AtomicBool>,
}

/// When it is dropped, each slot ends after the lease that it is on.
pub(crate) struct Slots(Arc<Shared>);

struct Shared {
    queue: Mutex<Queue>,
    changed: Condvar,
    /// What each slot's fold last said.
    progress: Vec<Mutex<Option<Progress>>>,
    /// The slots that have a core each.
    cores: usize,
}

#[derive(Default)]
struct Queue {
    waiting: VecDeque<Work>,
    running: usize,
    free_memory: u64,
    is_closed: bool,
}

impl Slots {
    pub fn start(
        resources: &Resources,
        reports: &UnboundedSender<Report>,
    ) -> Result<Self, WorkerError> {
        let slots = Self(Arc::new(Shared {
            queue: Mutex::new(Queue {
                free_memory: resources.memory,
                ..Queue::default()
            }),
            changed: Condvar::new(),
            progress: (0..resources.slots).map(|_| Mutex::default()).collect(),
            cores: resources.slots.min(crate::allowed_cores()),
        }));
        for number in 0..resources.slots {
            let slot = Slot {
                number,
                shared: slots.0.clone(),
                runner: resources.runner(number),
                reports: reports.clone(),
            };
            let thread = std::thread::Builder::new().name(format!("slot-{number}"));
            let spawned = thread.stack_size(STACK_BYTES).spawn(|| slot.serve());
            spawned.map_err(WorkerError::Slot)?;
        }
        Ok(slots)
    }

    /// `work` must fit in the worker's memory.
    pub fn push(&self, work: Work) {
        lock(&self.0.queue).waiting.push_back(work);
        self.0.changed.notify_one();
    }

    pub fn progress(&self) -> Vec<Progress> {
        let slots = self.0.progress.iter();
        slots.filter_map(|slot| lock(slot).clone()).collect()
    }
}

impl Drop for Slots {
    fn drop(&mut self) {
        lock(&self.0.queue).is_closed = true;
        self.0.changed.notify_all();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder panics")
}

impl Shared {
    fn take(&self) -> Option<Work> {
        let mut queue = lock(&self.queue);
        while !queue.is_closed {
            let free = queue.free_memory;
            (queue.waiting).retain(|work| !work.cancelled.load(Relaxed));
            if let Some(work) = queue.waiting.pop_front_if(|work| work.memory <= free) {
                queue.free_memory -= work.memory;
                queue.running += 1;
                // The memory that a large task has freed may be enough for several.
                if !queue.waiting.is_empty() {
                    self.changed.notify_one();
                }
                return Some(work);
            }
            queue = self.changed.wait(queue).expect("no holder panics");
        }
        None
    }

    fn finish(&self, work: &Work) {
        let mut queue = lock(&self.queue);
        queue.free_memory += work.memory;
        queue.running -= 1;
    }
}

struct Slot {
    number: usize,
    shared: Arc<Shared>,
    runner: Runner,
    reports: UnboundedSender<Report>,
}

impl Slot {
    fn serve(mut self) {
        while let Some(work) = self.shared.take() {
            self.run(&work);
            self.shared.finish(&work);
        }
    }

    fn run(&mut self, work: &Work) {
        let mut unsent = Unsent::default();
        let (mut reported, mut started) = (Instant::now(), Instant::now());
        for index in work.batch.tasks() {
            let computed = self.compute(work, index);
            let now = Instant::now();
            match computed {
                Ok((encoded, varies)) => {
                    // Only the first outcome of a report can travel in pieces.
                    if unsent.bytes + encoded.len() > CHUNK {
                        self.deliver(work, &mut unsent);
                    }
                    unsent.push(index, encoded, varies, now - started);
                    if now - reported >= REPORT_INTERVAL {
                        self.deliver(work, &mut unsent);
                        reported = now;
                    }
                }
                Err(ModelError::Failed(error)) => {
                    self.deliver(work, &mut unsent);
                    self.report(work, index..index + 1, Verdict::Failed(error));
                }
                Err(ModelError::Cancelled) => break,
            }
            started = now;
        }
        self.deliver(work, &mut unsent);
    }

    /// The task's outcome, and whether a second try gave another.
    fn compute(&mut self, work: &Work, index: u64) -> Result<(Vec<u8>, bool), ModelError> {
        let (series, evaluator) = (work.batch.series, &work.evaluator);
        let task = TaskId { series, index };
        let choice = work.choices.get((index - work.batch.first) as usize);
        let watch = Watch {
            shared: &self.shared,
            shown: &self.shared.progress[self.number],
            work,
            index,
        };
        let mut run = || {
            watch.heed_cancelling()?;
            (self.runner).run(evaluator, task, choice.copied().map(Choice), &watch)
        };
        let outcome = run().and_then(|encoded| {
            let varies = tests_a_program(evaluator.plan(), task) && run()? != encoded;
            Ok((encoded, varies))
        });
        *lock(watch.shown) = None;
        outcome
    }

    fn deliver(&self, work: &Work, unsent: &mut Unsent) {
        let Unsent {
            tasks, outcomes, ..
        } = std::mem::take(unsent);
        if !tasks.is_empty() {
            self.report(work, tasks, Verdict::Outcomes(outcomes));
        }
    }

    fn report(&self, work: &Work, tasks: Range<u64>, verdict: Verdict) {
        let _ = self.reports.send(Report {
            number: 0,
            attempt: work.attempt,
            batch: Some(work.batch.with_tasks(tasks)),
            verdict: Some(verdict),
        });
    }
}

/// The outcomes of consecutive tasks, which go into one report.
#[derive(Default)]
struct Unsent {
    tasks: Range<u64>,
    outcomes: Outcomes,
    bytes: usize,
}

impl Unsent {
    fn push(&mut self, index: u64, encoded: Vec<u8>, varies: bool, took: Duration) {
        if self.tasks.is_empty() {
            self.tasks.start = index;
        }
        self.tasks.end = index + 1;
        self.bytes += encoded.len();
        self.outcomes.encoded.push(encoded.into());
        self.outcomes.nanoseconds.push(took.as_nanos() as u64);
        self.outcomes.varies |= varies;
    }
}

/// A user's program does its first task twice, to show whether it is deterministic.
fn tests_a_program(plan: &Plan, task: TaskId) -> bool {
    let (earlier, own) = plan.series.split_at(task.series as usize);
    let program = own[0].program();
    task.index == 0 && program.is_some() && earlier.iter().all(|s| s.program() != program)
}

struct Watch<'a> {
    shared: &'a Shared,
    shown: &'a Mutex<Option<Progress>>,
    work: &'a Work,
    index: u64,
}

impl Watch<'_> {
    fn heed_cancelling(&self) -> Result<(), ModelError> {
        match self.work.cancelled.load(Relaxed) {
            true => Err(ModelError::Cancelled),
            false => Ok(()),
        }
    }
}

impl Monitor for Watch<'_> {
    fn progress(
        &self,
        stage: &str,
        done: u32,
        total: u32,
        loss: Option<f64>,
    ) -> Result<(), ModelError> {
        let mut shown = lock(self.shown);
        let shown = shown.get_or_insert_default();
        shown.task = Some(self.work.batch.with_tasks(self.index..self.index + 1));
        stage.clone_into(&mut shown.stage);
        (shown.done, shown.total, shown.loss) = (done, total, loss);
        self.heed_cancelling()
    }

    /// Tasks that come in batches are too short to gain from a second thread.
    fn threads(&self) -> usize {
        match self.work.batch.count {
            1 => (self.shared.cores / lock(&self.shared.queue).running).max(1),
            _ => 1,
        }
    }
}
