//! A worker as the protocol has it: it keeps its leases and reports through outages.

use super::coordinator::{Coordinator, Order, Report, Verdict};
use super::study::{Nature, PROGRAM};
use crate::profile;
use linkfold_coordinator::scheduler::{Attempt, Profile, WorkerId};
use linkfold_proto::Batch;
use rand::{Rng, RngExt};
use std::collections::{BTreeMap, VecDeque};

pub struct Worker {
    profile: Profile,
    connection: Option<WorkerId>,
    pub is_partitioned: bool,
    last_attempt: Attempt,
    /// For each lease, what is not acknowledged and what is not computed.
    held: BTreeMap<Attempt, (Batch, Batch)>,
    unacknowledged: VecDeque<Report>,
    last_report: u64,
    in_transit: VecDeque<Report>,
}

impl Worker {
    pub fn draw(rng: &mut impl Rng, must_offer: bool) -> Self {
        let offers = usize::from(must_offer || rng.random());
        let programs = &[(PROGRAM, "1")][..offers];
        Self::new(profile(rng.random(), rng.random_range(1..=4), programs))
    }

    fn new(profile: Profile) -> Self {
        Self {
            profile,
            connection: None,
            is_partitioned: false,
            last_attempt: Attempt(0),
            held: BTreeMap::new(),
            unacknowledged: VecDeque::new(),
            last_report: 0,
            in_transit: VecDeque::new(),
        }
    }

    /// The connection, if messages get through on it.
    fn line(&self, coordinator: &Coordinator) -> Option<WorkerId> {
        (self.connection).filter(|&id| !self.is_partitioned && coordinator.is_connected(id))
    }

    pub fn connect(&mut self, coordinator: &mut Coordinator) {
        if !self.is_partitioned && self.line(coordinator).is_none() {
            let held = self.held.iter().map(|(&attempt, held)| (attempt, held.0));
            let id = coordinator.join(self.profile.clone(), self.last_attempt, held.collect());
            self.connection = Some(id);
            self.in_transit = self.unacknowledged.clone();
        }
    }

    pub fn beat(&self, coordinator: &mut Coordinator) {
        if let Some(id) = self.line(coordinator) {
            coordinator.scheduler.heard(id);
        }
    }

    pub fn has_mail(&self, coordinator: &Coordinator) -> bool {
        (self.line(coordinator)).is_some_and(|id| coordinator.has_orders(id))
    }

    pub fn receive(&mut self, coordinator: &mut Coordinator) {
        match (self.line(coordinator)).and_then(|id| coordinator.next_order(id)) {
            Some(Order::Lease(attempt, batch)) => {
                assert!(attempt > self.last_attempt, "an attempt number came twice");
                self.last_attempt = attempt;
                self.held.insert(attempt, (batch, batch));
            }
            Some(Order::Revoke(attempt)) => drop(self.held.remove(&attempt)),
            Some(Order::Acknowledge(number)) => {
                while let Some(report) = self.unacknowledged.pop_front_if(|r| r.number <= number) {
                    coordinator.check_acknowledged(&report);
                    if let Some(held) = self.held.get_mut(&report.attempt) {
                        held.0 = held.0.after(report.batch);
                    }
                }
                self.held.retain(|_, held| held.0.count > 0);
            }
            None => {}
        }
    }

    /// Does the next tasks of a lease that has a slot.
    pub fn compute(&mut self, coordinator: &mut Coordinator, rng: &mut impl Rng) {
        let open = self.held.iter_mut().filter(|(_, held)| held.1.count > 0);
        let slot = rng.random_range(1..=self.profile.slots) as usize;
        let Some((&attempt, (_, rest))) = open.take(slot).last() else {
            return;
        };
        let first = rest.first;
        let (count, verdict) = match coordinator.try_task(*rest, first) {
            Nature::KillsItsWorker => return self.die(coordinator, true),
            Nature::FailsAlways | Nature::FailsOnce => (1, Verdict::Failed),
            Nature::Sound => {
                let tasks = rest.tasks().take(rng.random_range(1..8));
                let sound =
                    tasks.take_while(|&task| coordinator.nature(*rest, task) == Nature::Sound);
                (sound.count() as u64, Verdict::Computed)
            }
        };
        let batch = rest.with_tasks(first..first + count);
        *rest = rest.after(batch);
        self.last_report += 1;
        let report = Report {
            number: self.last_report,
            attempt,
            batch,
            verdict,
        };
        self.unacknowledged.push_back(report);
        self.in_transit.push_back(report);
    }

    /// Returns whether a report got through.
    pub fn transmit(&mut self, coordinator: &mut Coordinator) -> bool {
        let line = self.line(coordinator);
        let next = line.and_then(|id| Some((id, self.in_transit.pop_front()?)));
        next.map(|(id, report)| coordinator.report(id, report))
            .is_some()
    }

    pub fn repeat_reports(&mut self, coordinator: &mut Coordinator) {
        coordinator.see("repeated reports");
        self.in_transit.extend(&self.unacknowledged);
    }

    pub fn partition(&mut self, coordinator: &mut Coordinator) {
        coordinator.see("partition");
        self.is_partitioned = !self.is_partitioned;
    }

    /// Unless it `is_noticed`, the coordinator is left with a half-open connection.
    pub fn lose_connection(&mut self, coordinator: &mut Coordinator, is_noticed: bool) {
        if let Some(id) = self.line(coordinator).filter(|_| is_noticed) {
            coordinator.lose(id);
        }
        self.connection = None;
    }

    /// A new process takes its place.
    pub fn die(&mut self, coordinator: &mut Coordinator, is_noticed: bool) {
        coordinator.see("death");
        self.lose_connection(coordinator, is_noticed);
        let mut profile = self.profile.clone();
        profile.instance = profile.instance.wrapping_add(1);
        *self = Self::new(profile);
    }

    pub fn leave(&mut self, coordinator: &mut Coordinator, is_noticed: bool) {
        if let Some(id) = self.line(coordinator) {
            coordinator.scheduler.leaving(id);
        }
        self.die(coordinator, is_noticed);
    }
}
