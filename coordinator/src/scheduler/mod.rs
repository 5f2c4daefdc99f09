//! Decides which worker runs which task. A pure state machine: events and the time go in through
//! its methods, and [`Scheduler::actions`] come out. It has no socket, clock or disk.

mod dispatch;
mod membership;
mod queue;
mod ranges;
mod reports;
mod run;
mod worker;

pub use queue::Queue;
pub use ranges::Ranges;
pub use run::Run;
pub use worker::Profile;

use linkfold_proto::Batch;
use linkfold_study::{Choice, TaskId};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;
use worker::Worker;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct RunId(pub u64);

/// One connection of a worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WorkerId(pub u64);

/// Numbers the leases of one worker, through all its connections and coordinators.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Attempt(pub u64);

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// With the choice for each task, if they are tuned.
    Grant(WorkerId, Attempt, Batch, Vec<Choice>),
    Revoke(WorkerId, Attempt),
    /// The scheduler has given this connection up.
    Disconnect(WorkerId),
    /// The task's inner fits are on disk; answer with [`Scheduler::chosen`].
    Choose(RunId, TaskId),
    SetAside(RunId, TaskId, String),
    /// Every task is on disk or set aside; answer with [`Scheduler::remove_run`].
    Finish(RunId),
}

#[derive(Default)]
pub struct Scheduler {
    now: Duration,
    last_tick: Duration,
    /// How long a worker may be silent before it loses its leases.
    lease_time: Duration,
    runs: BTreeMap<RunId, Run>,
    workers: BTreeMap<WorkerId, Worker>,
    slots: u64,
    /// The virtual time of start-time fair queuing: what the run last served had been given.
    fair_clock: f64,
    /// The workers that may have room for a lease which they can be given.
    hungry: BTreeSet<WorkerId>,
    /// Whether that holds for all of them.
    has_news: bool,
    /// The runs that may have finished.
    closing: BTreeSet<RunId>,
    actions: Vec<Action>,
}

impl Scheduler {
    pub fn new(lease_time: Duration) -> Self {
        Self {
            lease_time,
            ..Self::default()
        }
    }

    /// The time of the events that follow, from any fixed origin.
    pub fn set_time(&mut self, now: Duration) {
        self.now = self.now.max(now);
    }

    /// What is to be done about the events so far.
    pub fn actions(&mut self) -> Vec<Action> {
        for id in std::mem::take(&mut self.closing) {
            let closed = |run: &Run| run.queues.iter().all(|queue| queue.open() == 0);
            if self.runs.get(&id).is_some_and(closed) {
                self.actions.push(Action::Finish(id));
            }
        }
        self.dispatch();
        std::mem::take(&mut self.actions)
    }

    pub fn add_run(&mut self, mut run: Run) {
        run.resume_tuning(&mut self.actions);
        self.closing.insert(run.id);
        self.runs.insert(run.id, run);
        self.has_news = true;
    }

    pub fn remove_run(&mut self, id: RunId) {
        self.revoke(|_, lease| lease.batch.run == id.0);
        self.runs.remove(&id);
        for worker in self.workers.values_mut() {
            worker.declined.retain(|(run, _), _| *run != id);
        }
    }

    /// Gives the run's set-aside tasks another try.
    pub fn retry(&mut self, id: RunId) {
        let Some(run) = self.runs.get_mut(&id) else {
            return;
        };
        for queue in &mut run.queues {
            for tasks in std::mem::take(&mut queue.aside).iter() {
                queue.put_back(tasks);
            }
        }
        run.resume_tuning(&mut self.actions);
        self.has_news = true;
    }

    /// Sets aside the tasks that have an [`Self::obstacle`], unless that is the lack of any worker.
    pub fn set_aside_waiting(&mut self, id: RunId) {
        let Some(run) = self.runs.get(&id).filter(|_| !self.workers.is_empty()) else {
            return;
        };
        let obstacle = |series| Some((series, self.obstacle(run, series)?));
        for (series, why) in Vec::from_iter((0..run.queues.len()).filter_map(obstacle)) {
            while let Some(first) = self.runs[&id].queues[series].first_waiting() {
                let task = Batch {
                    run: id.0,
                    series: series as u32,
                    first,
                    count: 1,
                };
                self.set_aside(task, why.clone());
            }
        }
    }

    /// Call it a few times within a lease time.
    pub fn tick(&mut self) {
        self.expire_leases();
        self.revoke(|run, lease| {
            let queue = &run.queues[lease.batch.series as usize];
            queue.wanted(lease.batch.tasks()).is_empty()
        });
        self.has_news = true;
        self.dispatch();
        self.double_stragglers();
        self.last_tick = self.now;
    }

    /// Withdraws leases without putting their tasks back.
    fn revoke(&mut self, mut is_needless: impl FnMut(&Run, &worker::Lease) -> bool) {
        for (&id, worker) in &mut self.workers {
            worker.leases.retain(|&attempt, lease| {
                let needless = is_needless(&self.runs[&RunId(lease.batch.run)], lease);
                if needless {
                    self.actions.push(Action::Revoke(id, attempt));
                    self.hungry.insert(id);
                }
                !needless
            });
        }
    }

    /// The queue of a batch, if a run has those tasks.
    fn queue_of(&mut self, batch: Batch) -> Option<&mut Queue> {
        let run = self.runs.get_mut(&RunId(batch.run))?;
        let queue = run.queues.get_mut(batch.series as usize)?;
        (batch.count > 0 && batch.tasks().end <= queue.tasks).then_some(queue)
    }

    pub fn run(&self, id: RunId) -> Option<&Run> {
        self.runs.get(&id)
    }

    /// The slots of all workers.
    pub fn slots(&self) -> u64 {
        self.slots
    }

    pub fn leases(&self, worker: WorkerId) -> impl Iterator<Item = Batch> {
        let leases = self.workers.get(&worker).into_iter();
        leases.flat_map(|worker| worker.leases.values().map(|lease| lease.batch))
    }

    /// Why no connected worker can take the waiting tasks of a series, if none can.
    pub fn obstacle(&self, run: &Run, series: usize) -> Option<String> {
        let (queue, mut workers) = (&run.queues[series], self.workers.values());
        if !queue.has_waiting() || workers.clone().any(|worker| worker.can_run(run, series)) {
            return None;
        }
        let reason = workers.find_map(|worker| {
            let declined = worker.declined.get(&(run.id, series as u32)).cloned();
            declined.or_else(|| run.objection(&worker.profile))
        });
        Some(match (reason, &queue.program) {
            (Some(reason), _) => format!("a worker is unfit: {reason}"),
            (None, Some(name)) => {
                format!("no worker offers `{name}`; start one with --model {name}=COMMAND")
            }
            (None, None) => "no worker is connected".to_owned(),
        })
    }
}
