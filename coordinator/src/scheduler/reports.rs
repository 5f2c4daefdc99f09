//! What workers report of their leases, and what the store answers.

use super::dispatch::UNKNOWN_COST;
use super::{Attempt, RunId, Scheduler, WorkerId};
use linkfold_proto::Batch;
use linkfold_study::{Choice, TaskId};

impl Scheduler {
    /// Results have arrived, on a lease or late. If they are to be stored, returns how many
    /// attempts the first task has taken.
    pub fn delivered(
        &mut self,
        id: WorkerId,
        attempt: Attempt,
        batch: Batch,
        seconds: f64,
    ) -> Option<u32> {
        self.queue_of(batch)?;
        let charged = self.advance(id, attempt, batch);
        let profile = &self.workers.get(&id)?.profile;
        let run = self.runs.get_mut(&RunId(batch.run))?;
        let series = batch.series as usize;
        if !run.suits(series, profile) {
            run.queues[series].put_back(batch.tasks());
            self.has_news = true;
            return None;
        }
        run.settle_version(series, profile);
        run.served += charged.map_or(0.0, |charged| seconds - charged);
        let queue = &mut run.queues[series];
        let attempts = queue.setbacks(batch.first) as u32 + 1;
        queue.receive(batch.tasks());
        queue.time(batch.count.into(), seconds);
        Some(attempts)
    }

    /// The batch's first task has failed. A report that is late or repeated counts for nothing.
    pub fn failed(&mut self, id: WorkerId, attempt: Attempt, batch: Batch, error: String) {
        let task = Batch { count: 1, ..batch };
        if self.advance(id, attempt, task).is_none() {
            return;
        }
        let instance = self.workers[&id].profile.instance;
        let Some(queue) = self.queue_of(task) else {
            return;
        };
        if queue.wanted(task.tasks()).is_empty() {
            return;
        }
        if queue.count_failure(task.first, (instance, attempt), &error) {
            self.set_aside(task, error);
        } else {
            queue.put_back(task.tasks());
            self.has_news = true;
        }
    }

    /// The worker can run nothing of this lease's series.
    pub fn declined(&mut self, id: WorkerId, attempt: Attempt, reason: String) {
        if let Some(worker) = self.workers.get_mut(&id)
            && let Some(lease) = worker.leases.remove(&attempt)
        {
            let batch = lease.batch;
            (worker.declined).insert((RunId(batch.run), batch.series), reason);
            if let Some(queue) = self.queue_of(batch) {
                queue.put_back(batch.tasks());
            }
            self.has_news = true;
        }
    }

    /// These results are on disk.
    pub fn stored(&mut self, batch: Batch) {
        if self.queue_of(batch).is_some()
            && let Some(run) = self.runs.get_mut(&RunId(batch.run))
        {
            run.store(batch.series as usize, batch.tasks(), &mut self.actions);
            if run.queues[batch.series as usize].open() == 0 {
                self.closing.insert(run.id);
            }
        }
    }

    pub fn chosen(&mut self, id: RunId, task: TaskId, choice: Choice) {
        let Some(run) = self.runs.get_mut(&id) else {
            return;
        };
        let (queue, tasks) = (
            &mut run.queues[task.series as usize],
            task.index..task.index + 1,
        );
        let is_wanted = !queue.wanted(tasks.clone()).is_empty();
        if is_wanted && queue.choices.insert(task.index, choice).is_none() {
            queue.put_back(tasks);
            self.has_news = true;
        }
    }

    /// Moves a lease past `reported`, if those are its next tasks, and returns the seconds that
    /// their run was charged for them.
    fn advance(&mut self, id: WorkerId, attempt: Attempt, reported: Batch) -> Option<f64> {
        let leases = &mut self.workers.get_mut(&id)?.leases;
        let lease = leases.get_mut(&attempt)?;
        let rest = lease.batch.after(reported);
        if rest == lease.batch || reported.first > lease.batch.first {
            return None;
        }
        let tasks = lease.batch.count - rest.count;
        let charged = lease.cost.unwrap_or(UNKNOWN_COST) * f64::from(tasks);
        (lease.batch, lease.since) = (rest, self.now);
        if rest.count == 0 {
            leases.remove(&attempt);
        }
        self.hungry.insert(id);
        Some(charged)
    }
}
