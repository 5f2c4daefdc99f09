//! Workers joining, leaving and being lost, and what that means for their tasks.

use super::worker::{Lease, Worker};
use super::{Action, Attempt, Profile, RunId, Scheduler, WorkerId};
use linkfold_proto::Batch;
use linkfold_study::TaskId;
use std::collections::BTreeMap;

impl Scheduler {
    /// Admits a worker, which keeps those of its `held` leases that are still of use. The error
    /// says why every run objects to it.
    pub fn join(
        &mut self,
        id: WorkerId,
        profile: Profile,
        last_attempt: Attempt,
        held: BTreeMap<Attempt, Batch>,
    ) -> Result<(), String> {
        let objections = self.runs.values().map(|run| run.objection(&profile));
        if let Some(objection) = Option::<Vec<_>>::from_iter(objections).and_then(|mut o| o.pop()) {
            return Err(objection);
        }
        let is_same = |(_, worker): &(_, &Worker)| worker.profile.instance == profile.instance;
        if let Some((&earlier, _)) = self.workers.iter().find(is_same) {
            self.disconnect(earlier);
        }
        let mut worker = Worker {
            profile,
            heard: self.now,
            leaving: false,
            last_attempt: held.keys().copied().fold(last_attempt, Attempt::max),
            leases: BTreeMap::new(),
            declined: BTreeMap::new(),
        };
        for (attempt, batch) in held {
            match self.adopt(&worker, batch) {
                Some(lease) => drop(worker.leases.insert(attempt, lease)),
                None => self.actions.push(Action::Revoke(id, attempt)),
            }
        }
        self.slots += u64::from(worker.profile.slots);
        self.workers.insert(id, worker);
        self.hungry.insert(id);
        Ok(())
    }

    fn adopt(&mut self, worker: &Worker, batch: Batch) -> Option<Lease> {
        self.queue_of(batch)?;
        let (series, tasks) = (batch.series as usize, batch.tasks());
        if !worker.can_run(&self.runs[&RunId(batch.run)], series) {
            return None;
        }
        let (now, lease_time) = (self.now, self.lease_time);
        let queue = self.queue_of(batch)?;
        let was_waiting = queue.fresh.covers(tasks.clone());
        queue.pardon(tasks.clone());
        queue.take(tasks.clone());
        let lease = Lease {
            batch,
            since: now,
            cost: queue.cost(),
            watched: queue.losses(batch.first) > 1,
            doubled: false,
        };
        if queue.wanted(tasks.clone()).is_empty() {
            return None;
        }
        if !was_waiting {
            // Whoever was given these tasks a moment ago has done less of them than this worker.
            self.revoke(|_, other| {
                (other.batch.run, other.batch.series) == (batch.run, batch.series)
                    && tasks.start <= other.batch.first
                    && other.batch.tasks().end <= tasks.end
                    && now - other.since < lease_time / 2
            });
        }
        Some(lease)
    }

    pub fn heard(&mut self, id: WorkerId) {
        if let Some(worker) = self.workers.get_mut(&id) {
            worker.heard = self.now;
        }
    }

    /// The worker takes no more leases, and its going will be held against no task.
    pub fn leaving(&mut self, id: WorkerId) {
        if let Some(worker) = self.workers.get_mut(&id) {
            worker.leaving = true;
        }
    }

    /// The worker's connection has ended.
    pub fn lost(&mut self, id: WorkerId) {
        let Some(worker) = self.workers.remove(&id) else {
            return;
        };
        self.slots -= u64::from(worker.profile.slots);
        self.has_news = true;
        // Of several tasks under suspicion, none can be blamed.
        let is_sole_suspect = worker.watched_leases() == 1;
        for &Lease { batch, watched, .. } in worker.leases.values() {
            let Some(queue) = self.queue_of(batch) else {
                continue;
            };
            if !worker.leaving {
                queue.count_loss(batch.tasks());
            }
            queue.put_back(batch.tasks());
            if watched && is_sole_suspect && !worker.leaving && queue.is_killer(batch.first) {
                let losses = queue.losses(batch.first);
                let error = format!(
                    "{losses} workers were lost while they ran it; it may need more memory"
                );
                self.set_aside(batch, error);
            }
        }
    }

    /// Gives up the batch's first task.
    pub(super) fn set_aside(&mut self, batch: Batch, error: String) {
        if let Some(run) = self.runs.get_mut(&RunId(batch.run)) {
            let (series, index) = (batch.series, batch.first);
            let action = run.set_aside(TaskId { series, index }, error);
            self.actions.push(action);
            self.closing.insert(run.id);
        }
    }

    pub(super) fn expire_leases(&mut self) {
        // After a pause of the coordinator's own, silence says nothing of the workers.
        if self.now - self.last_tick > self.lease_time / 2 {
            return (self.workers.values_mut()).for_each(|worker| worker.heard = self.now);
        }
        let is_silent = |(_, worker): &(_, &Worker)| self.now - worker.heard > self.lease_time;
        let silent = self.workers.iter().filter(is_silent).map(|(&id, _)| id);
        for id in Vec::from_iter(silent) {
            self.disconnect(id);
        }
    }

    fn disconnect(&mut self, id: WorkerId) {
        self.lost(id);
        self.actions.push(Action::Disconnect(id));
    }
}
