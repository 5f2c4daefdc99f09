//! The scheduler with a disk that outlasts it, and the checks on all that it does.

use super::study::{Nature, PROGRAM, Series, prerequisites, right_choice};
use super::{LEASE_TIME, Seen};
use crate::FINGERPRINT;
use linkfold_coordinator::scheduler::{
    Action, Attempt, Profile, Queue, Ranges, Run, RunId, Scheduler, WorkerId,
};
use linkfold_proto::Batch;
use linkfold_study::TaskId;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

#[derive(Clone, Copy)]
pub struct Report {
    pub number: u64,
    pub attempt: Attempt,
    pub batch: Batch,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Computed,
    Failed,
}

pub enum Order {
    Lease(Attempt, Batch),
    Revoke(Attempt),
    Acknowledge(u64),
}

/// What waits for the next commit, and is lost in a crash.
enum Write {
    Results(Batch),
    Receipt(WorkerId, u64),
    Choose(RunId, TaskId),
}

#[derive(Default)]
struct Stored {
    study: Vec<Series>,
    results: BTreeSet<TaskId>,
    has_ended: bool,
    /// How often each task has been on a worker's connection since the last restart.
    leased: BTreeMap<TaskId, u32>,
    set_aside: BTreeSet<TaskId>,
}

pub struct Coordinator<'a> {
    pub scheduler: Scheduler,
    now: Duration,
    runs: Vec<Stored>,
    writes: VecDeque<Write>,
    connections: BTreeMap<WorkerId, (Profile, VecDeque<Order>)>,
    last_connection: u64,
    seen: &'a mut Seen,
}

fn tasks(batch: Batch) -> impl Iterator<Item = TaskId> {
    let series = batch.series;
    batch.tasks().map(move |index| TaskId { series, index })
}

impl<'a> Coordinator<'a> {
    pub fn start(studies: Vec<Vec<Series>>, seen: &'a mut Seen) -> Self {
        let stored = |study| Stored {
            study,
            ..Stored::default()
        };
        let mut coordinator = Self {
            scheduler: Scheduler::new(LEASE_TIME),
            now: Duration::ZERO,
            runs: studies.into_iter().map(stored).collect(),
            writes: VecDeque::new(),
            connections: BTreeMap::new(),
            last_connection: 0,
            seen,
        };
        coordinator.load();
        coordinator
    }

    pub fn see(&mut self, what: &'static str) {
        *self.seen.entry(what).or_default() += 1;
    }

    pub fn restart(&mut self) {
        self.see("restart");
        if self.writes.iter().any(|w| matches!(w, Write::Results(_))) {
            self.see("result lost before its commit");
        }
        self.writes.clear();
        self.connections.clear();
        (self.scheduler, self.now) = (Scheduler::new(LEASE_TIME), Duration::ZERO);
        self.load();
    }

    fn load(&mut self) {
        for (id, run) in (0..).zip(&mut self.runs).filter(|run| !run.1.has_ended) {
            (run.leased, run.set_aside) = Default::default();
            let queues = (0..).zip(&run.study).map(|(place, series)| {
                let mut done = Ranges::default();
                for task in run.results.iter().filter(|task| task.series == place) {
                    done.insert(task.index..task.index + 1);
                }
                let (count, seconds) = (series.tasks.len(), series.seconds * done.count() as f64);
                let program = series.is_program.then(|| PROGRAM.to_owned());
                Queue::new(
                    count as u64,
                    program,
                    series.waits_for.clone(),
                    done,
                    seconds,
                )
            });
            let run = Run::new(RunId(id), FINGERPRINT, BTreeMap::new(), queues.collect());
            self.scheduler.add_run(run);
        }
        self.act();
    }

    pub fn resubmit(&mut self) {
        self.scheduler.retry(RunId(0));
        self.runs[0].set_aside.clear();
        self.act();
    }

    pub fn has_finished(&self) -> bool {
        self.runs.iter().all(|run| run.has_ended)
    }

    pub fn is_connected(&self, id: WorkerId) -> bool {
        self.connections.contains_key(&id)
    }

    pub fn has_orders(&self, id: WorkerId) -> bool {
        !self.connections[&id].1.is_empty()
    }

    pub fn next_order(&mut self, id: WorkerId) -> Option<Order> {
        self.connections.get_mut(&id)?.1.pop_front()
    }

    fn tell(&mut self, id: WorkerId, order: Order) {
        if let Some((_, orders)) = self.connections.get_mut(&id) {
            orders.push_back(order);
        }
    }

    pub fn nature(&self, batch: Batch, index: u64) -> Nature {
        self.runs[batch.run as usize].study[batch.series as usize].tasks[index as usize]
    }

    /// What happens when the task is run now.
    pub fn try_task(&mut self, batch: Batch, index: u64) -> Nature {
        let series = &mut self.runs[batch.run as usize].study[batch.series as usize];
        match &mut series.tasks[index as usize] {
            nature @ Nature::FailsOnce => std::mem::replace(nature, Nature::Sound),
            nature => *nature,
        }
    }

    pub fn join(
        &mut self,
        who: Profile,
        last: Attempt,
        held: BTreeMap<Attempt, Batch>,
    ) -> WorkerId {
        self.last_connection += 1;
        let id = WorkerId(self.last_connection);
        held.values().for_each(|&batch| self.count_lease(batch));
        self.connections.insert(id, (who.clone(), VecDeque::new()));
        self.scheduler.join(id, who, last, held).unwrap();
        self.act();
        id
    }

    fn count_lease(&mut self, batch: Batch) {
        for task in tasks(batch) {
            *self.runs[batch.run as usize]
                .leased
                .entry(task)
                .or_default() += 1;
        }
    }

    pub fn lose(&mut self, id: WorkerId) {
        self.connections.remove(&id);
        self.scheduler.lost(id);
        self.act();
    }

    pub fn tick(&mut self) {
        self.now += Duration::from_secs(1);
        self.scheduler.set_time(self.now);
        self.scheduler.tick();
        self.act();
    }

    pub fn report(&mut self, id: WorkerId, report: Report) {
        let Report { attempt, batch, .. } = report;
        let series = &self.runs[batch.run as usize].study[batch.series as usize];
        let seconds = series.seconds * f64::from(batch.count);
        if report.verdict == Verdict::Failed {
            self.scheduler.failed(id, attempt, batch, "NaN".to_owned());
        } else if (self.scheduler.delivered(id, attempt, batch, seconds)).is_some() {
            self.writes.push_back(Write::Results(batch));
        }
        self.writes.push_back(Write::Receipt(id, report.number));
        self.act();
    }

    pub fn commit(&mut self, most: usize) {
        for write in Vec::from_iter(self.writes.drain(..most.min(self.writes.len()))) {
            match write {
                Write::Results(batch) => {
                    for task in tasks(batch) {
                        if !self.runs[batch.run as usize].results.insert(task) {
                            self.see("duplicate result");
                        }
                    }
                    self.scheduler.stored(batch);
                }
                Write::Receipt(id, number) => self.tell(id, Order::Acknowledge(number)),
                Write::Choose(run, task) => self.scheduler.chosen(run, task, right_choice(task)),
            }
        }
        for (id, stored) in (0..).zip(&self.runs) {
            if let Some(run) = self.scheduler.run(RunId(id)) {
                let counted: u64 = run.queues().iter().map(Queue::done).sum();
                assert_eq!(counted, stored.results.len() as u64, "counted once");
            }
        }
        self.act();
    }

    pub fn check_acknowledged(&self, report: &Report) {
        let run = &self.runs[report.batch.run as usize];
        let is_kept = tasks(report.batch).all(|task| run.results.contains(&task));
        assert!(is_kept || run.has_ended || report.verdict == Verdict::Failed);
    }

    fn act(&mut self) {
        while let actions = self.scheduler.actions()
            && !actions.is_empty()
        {
            actions.into_iter().for_each(|action| self.check(action));
        }
    }

    fn check(&mut self, action: Action) {
        match action {
            Action::Grant(id, attempt, batch, choices) => {
                let (run, worker) = (&self.runs[batch.run as usize], &self.connections[&id].0);
                let series = &run.study[batch.series as usize];
                assert!(!series.is_program || worker.programs.contains_key(PROGRAM));
                assert!(tasks(batch).all(|task| !run.results.contains(&task)));
                let tuned = tasks(batch).filter(|_| !series.waits_for.is_empty());
                assert_eq!(choices, Vec::from_iter(tuned.map(right_choice)));
                if batch.count > 1 {
                    self.see("batch");
                }
                self.count_lease(batch);
                self.tell(id, Order::Lease(attempt, batch));
            }
            Action::Revoke(id, attempt) => {
                self.see("revoked lease");
                self.tell(id, Order::Revoke(attempt));
            }
            Action::Disconnect(id) => {
                self.see("expired lease");
                self.connections.remove(&id);
            }
            Action::Choose(id, task) => {
                self.see("choice");
                let run = &self.runs[id.0 as usize];
                assert!(prerequisites(&run.study, task).all(|fit| run.results.contains(&fit)));
                self.writes.push_back(Write::Choose(id, task));
            }
            Action::SetAside(id, task, _) => {
                self.see("set aside");
                let run = &mut self.runs[id.0 as usize];
                let nature = run.study[task.series as usize].tasks[task.index as usize];
                assert!(nature == Nature::FailsAlways || run.leased[&task] >= 5);
                run.set_aside.insert(task);
            }
            Action::Finish(id) => {
                self.runs[id.0 as usize].finish();
                self.scheduler.remove_run(id);
            }
        }
    }
}

impl Stored {
    /// Each task is on disk, or it or an inner fit of it was set aside.
    fn finish(&mut self) {
        for (series, planned) in (0..).zip(&self.study) {
            for index in 0..planned.tasks.len() as u64 {
                let task = TaskId { series, index };
                let mut causes = prerequisites(&self.study, task).chain([task]);
                let is_excused = causes.any(|cause| self.set_aside.contains(&cause));
                assert!(
                    self.results.contains(&task) || is_excused,
                    "{task:?} is missing"
                );
            }
        }
        self.has_ended = true;
    }
}
