//! Which tasks go out next, and how many at once.

use super::worker::{Lease, Worker};
use super::{Action, Queue, Run, RunId, Scheduler, WorkerId};
use linkfold_proto::Batch;

/// The seconds that a run is charged for a task before any has been timed.
pub(super) const UNKNOWN_COST: f64 = 1.0;
/// A lease should take this long for each slot of the cluster, within the bounds below. That holds
/// the coordinator to a few thousand leases a second.
const SECONDS_PER_SLOT: f64 = 0.0002;
const MIN_USUAL_SECONDS: f64 = 0.1;
const MAX_USUAL_SECONDS: f64 = 0.5;
/// What is left of a run is cut into at least this many leases for each slot.
const LEASES_AHEAD: f64 = 3.0;
const SHORTEST_LEASE: f64 = 0.001;
const MAX_BATCH: u64 = 4096;
/// How many suspects are considered for one lease.
const SUSPECTS_SEEN: usize = 64;
/// A lease straggles after this many times its expected time, and this many seconds more.
const STRAGGLING_FACTOR: f64 = 2.0;
const STRAGGLING_SECONDS: f64 = 1.0;

impl Scheduler {
    /// One lease a worker in each round, so that a few tasks spread over the machines.
    pub(super) fn dispatch(&mut self) {
        let mut hungry = Vec::from_iter(std::mem::take(&mut self.hungry));
        if std::mem::take(&mut self.has_news) && self.runs.values().any(Run::has_waiting) {
            hungry = self.workers.keys().copied().collect();
            hungry.sort_by_key(|id| self.workers[id].leases.len());
        }
        let mut has_waiting = true;
        while has_waiting && !hungry.is_empty() {
            hungry.retain(|&id| {
                let worker = self.workers.get(&id);
                let Some(worker) = worker.filter(|worker| has_waiting && worker.has_room()) else {
                    return false;
                };
                let batch = self.next_batch(worker);
                match batch {
                    Some(batch) => self.grant(id, batch, false),
                    None => has_waiting = self.runs.values().any(Run::has_waiting),
                }
                batch.is_some()
            });
        }
    }

    /// From the run that has been served least, and there from the series that is furthest behind,
    /// so that a partial report has every model.
    fn next_batch(&self, worker: &Worker) -> Option<Batch> {
        let of_run = |run: &Run| {
            let seconds = self.lease_seconds(run);
            let offers = (0..run.queues.len())
                .filter(|&series| run.queues[series].has_waiting() && worker.can_run(run, series))
                .filter_map(|series| self.offer(run, series, worker, seconds));
            let place =
                |batch: &Batch| batch.first as f64 / run.queues[batch.series as usize].tasks as f64;
            let batch = offers.min_by(|a, b| place(a).total_cmp(&place(b)))?;
            Some((run.served, batch))
        };
        let offers = self.runs.values().filter_map(of_run);
        Some(offers.min_by(|a, b| a.0.total_cmp(&b.0))?.1)
    }

    fn offer(&self, run: &Run, series: usize, worker: &Worker, seconds: f64) -> Option<Batch> {
        let queue = &run.queues[series];
        let suspects = queue.suspects.iter().flatten().take(SUSPECTS_SEEN);
        let mut suspects = suspects.filter(|&index| queue.is_due(index));
        let tasks = match suspects.find(|&index| self.may_try(run, series, index, worker)) {
            Some(index) => index..index + 1,
            None if queue.is_swamped() => return None,
            None => {
                let fresh = queue.fresh.first()?;
                fresh.start..fresh.end.min(fresh.start + batch_size(queue, seconds))
            }
        };
        let series = Batch {
            run: run.id.0,
            series: series as u32,
            ..Batch::default()
        };
        Some(series.with_tasks(tasks))
    }

    /// A task that failed goes to another worker if there is one. With each loss, a task has half
    /// as many other suspects beside it, until the one that kills its workers stands alone.
    fn may_try(&self, run: &Run, series: usize, index: u64, worker: &Worker) -> bool {
        let queue = &run.queues[series];
        let is_untried = |worker: &Worker| !queue.has_failed_on(index, worker.profile.instance);
        let is_better = |other: &Worker| is_untried(other) && other.can_run(run, series);
        let company = match queue.losses(index) {
            0 | 1 => usize::MAX,
            losses @ (2 | 3) => worker.profile.slots as usize >> (losses - 1),
            _ => 1,
        };
        worker.watched_leases() < company.max(1)
            && (is_untried(worker) || !self.workers.values().any(is_better))
    }

    /// How long a lease should take. They shrink towards the end, so that slots finish together.
    fn lease_seconds(&self, run: &Run) -> f64 {
        let work =
            |queue: &Queue| queue.fresh.count() as f64 * queue.cost().unwrap_or(UNKNOWN_COST);
        let (left, slots) = (run.queues.iter().map(work).sum::<f64>(), self.slots as f64);
        let usual = (slots * SECONDS_PER_SLOT).clamp(MIN_USUAL_SECONDS, MAX_USUAL_SECONDS);
        (left / slots / LEASES_AHEAD).clamp(SHORTEST_LEASE, usual)
    }

    fn grant(&mut self, id: WorkerId, batch: Batch, doubled: bool) {
        let run = self.runs.get_mut(&RunId(batch.run));
        let (Some(worker), Some(run)) = (self.workers.get_mut(&id), run) else {
            return;
        };
        let queue = &mut run.queues[batch.series as usize];
        queue.take(batch.tasks());
        let lease = Lease {
            batch,
            since: self.now,
            cost: queue.cost(),
            watched: queue.losses(batch.first) > 1,
            doubled,
        };
        self.fair_clock = self.fair_clock.max(run.served);
        run.served = self.fair_clock + lease.cost.unwrap_or(UNKNOWN_COST) * f64::from(batch.count);
        worker.last_attempt.0 = worker.last_attempt.0.wrapping_add(1);
        worker.leases.insert(worker.last_attempt, lease);
        let choices = queue
            .choices
            .range(batch.tasks())
            .map(|(_, &choice)| choice);
        let grant = Action::Grant(id, worker.last_attempt, batch, choices.collect());
        self.actions.push(grant);
    }

    /// A slot that is idle after [`Self::dispatch`] has nothing better to do.
    pub(super) fn double_stragglers(&mut self) {
        let is_idle = |(_, worker): &(_, &Worker)| worker.has_idle_slot();
        let mut idle = Vec::from_iter(self.workers.iter().filter(is_idle).map(|(&id, _)| id));
        let mut late = Vec::new();
        for (&holder, worker) in self.workers.iter().filter(|_| !idle.is_empty()) {
            for (&attempt, lease) in &worker.leases {
                late.extend(self.straggling(lease).map(|batch| (holder, attempt, batch)));
            }
        }
        for (holder, attempt, batch) in late {
            let (run, series) = (&self.runs[&RunId(batch.run)], batch.series as usize);
            let can_help = |id: &&WorkerId| **id != holder && self.workers[id].can_run(run, series);
            let Some(&helper) = idle.iter().find(can_help) else {
                continue;
            };
            self.grant(helper, batch, true);
            idle.retain(|id| self.workers[id].has_idle_slot());
            let leases = self
                .workers
                .get_mut(&holder)
                .map(|worker| &mut worker.leases);
            if let Some(lease) = leases.and_then(|leases| leases.get_mut(&attempt)) {
                lease.doubled = true;
            }
        }
    }

    /// The tasks of an overdue lease that a second worker could take.
    fn straggling(&self, lease: &Lease) -> Option<Batch> {
        let queue = &self.runs[&RunId(lease.batch.run)].queues[lease.batch.series as usize];
        let expected = queue.cost()? * f64::from(lease.batch.count);
        let is_late = (self.now - lease.since).as_secs_f64()
            > expected * STRAGGLING_FACTOR + STRAGGLING_SECONDS;
        if !is_late || lease.doubled || lease.watched {
            return None;
        }
        let tasks = queue.wanted(lease.batch.tasks()).into_iter().next()?;
        let has_choices = tasks.clone().all(|task| queue.choices.contains_key(&task));
        (!queue.is_tuned() || has_choices).then(|| lease.batch.with_tasks(tasks))
    }
}

/// A cost from few tasks is trusted little.
fn batch_size(queue: &Queue, seconds: f64) -> u64 {
    let fitting = queue.cost().map_or(1, |cost| (seconds / cost) as u64);
    (fitting.min(queue.timed().saturating_mul(8))).clamp(1, MAX_BATCH)
}
