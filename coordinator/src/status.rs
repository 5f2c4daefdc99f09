//! What the coordinator says of its runs and workers.

use crate::hub::{Hub, State};
use crate::scheduler::{Queue, RunId};
use linkfold_proto::{ClusterStatus, FoldStatus, ModelStatus, RunState, RunStatus, WorkerStatus};
use linkfold_study::{Plan, TaskId};
use std::{collections::BTreeSet, sync::Arc};

const FOLDS_SHOWN: usize = 16;

/// A status whose folds are yet to be put in words, which is too slow to do under the lock.
struct Draft(RunStatus, Vec<(Arc<Plan>, TaskId, FoldStatus)>);

impl Draft {
    fn finish(self) -> RunStatus {
        let folds = self.1.into_iter().map(|(plan, task, fold)| FoldStatus {
            task: plan.describe(task),
            ..fold
        });
        RunStatus {
            folds: folds.collect(),
            ..self.0
        }
    }
}

impl Hub {
    /// An empty name means the only run. The error says which runs there are.
    pub fn run_status(&self, name: &str) -> Result<RunStatus, String> {
        let draft = self.with(|state| {
            let name = crate::find_run(state.names().map(|n| (n.to_owned(), n)).collect(), name)?;
            Ok::<_, String>(state.draft(name))
        });
        Ok(draft?.finish())
    }

    /// Of all runs, if the name is empty.
    pub fn cluster_status(&self, name: &str) -> Result<ClusterStatus, String> {
        let runs = if name.is_empty() {
            let drafts = self.with(|state| Vec::from_iter(state.names().map(|n| state.draft(n))));
            drafts.into_iter().map(Draft::finish).collect()
        } else {
            vec![self.run_status(name)?]
        };
        let workers = self.with(|state| {
            let workers = state.peers.iter().map(|(&id, peer)| WorkerStatus {
                name: peer.name.to_string(),
                slots: peer.slots,
                busy: peer.slots.min(state.scheduler.leases(id).count() as u32),
                programs: peer.programs.clone(),
            });
            workers.collect()
        });
        Ok(ClusterStatus { runs, workers })
    }

    pub async fn ending(&self, name: &str) -> RunStatus {
        let mut changes = self.changes.subscribe();
        loop {
            if let Some(status) = self.with(|state| state.ended.get(name).cloned()) {
                return status;
            }
            let _ = changes.changed().await;
        }
    }
}

impl State {
    fn names(&self) -> impl Iterator<Item = &str> {
        let live = self.live.values().map(|live| &live.run.name);
        BTreeSet::from_iter(live.chain(self.ended.keys()).map(String::as_str)).into_iter()
    }

    /// A live run's counts.
    pub fn summary(&self, id: RunId) -> Option<RunStatus> {
        let (live, queues) = (self.live.get(&id)?, self.scheduler.run(id)?.queues());
        let models = live.models.iter().map(|(name, series)| {
            let tally = live.tallies[*series];
            ModelStatus {
                name: name.clone(),
                folds: live.run.plan.series[*series].tasks,
                done: queues[*series].done(),
                auc: (tally.links > 0).then(|| tally.auc_sum / tally.links as f64),
            }
        });
        let open = queues.iter().filter(|queue| queue.open() > 0);
        let work: Option<f64> = open.map(|q| Some(q.cost()? * q.open() as f64)).sum();
        let slots = self.scheduler.slots() as f64 / self.live.len() as f64;
        Some(RunStatus {
            run: live.run.name.clone(),
            state: RunState::Running.into(),
            tasks: live.run.plan.tasks(),
            done: queues.iter().map(Queue::done).sum(),
            reused: live.reused,
            set_aside: queues.iter().map(Queue::set_aside).sum(),
            seconds: live.started.elapsed().as_secs_f64(),
            seconds_left: work.filter(|_| slots > 0.0).map(|work| work / slots),
            models: models.collect(),
            ..RunStatus::default()
        })
    }

    fn draft(&self, name: &str) -> Draft {
        let live = self.live_id(name).and_then(|id| self.live_draft(id));
        live.unwrap_or_else(|| Draft(self.ended[name].clone(), Vec::new()))
    }

    fn live_draft(&self, id: RunId) -> Option<Draft> {
        let (mut status, run) = (self.summary(id)?, self.scheduler.run(id)?);
        let plan = &self.live.get(&id)?.run.plan;
        let leases = self.peers.keys().flat_map(|&w| self.scheduler.leases(w));
        let own = leases.filter(|batch| batch.run == id.0);
        status.workers = self.peers.len() as u32;
        status.running = own.map(|batch| u64::from(batch.count)).sum();
        let obstacles = (0..run.queues().len()).filter_map(|s| self.scheduler.obstacle(run, s));
        status.waiting = BTreeSet::from_iter(obstacles).into_iter().collect();

        let folds = self.peers.values().flat_map(|peer| {
            peer.folds.iter().filter_map(|progress| {
                let batch = progress.task.filter(|batch| batch.run == id.0)?;
                let (series, index) = (batch.series, batch.first);
                let task = TaskId { series, index };
                plan.get(task)?;
                let fold = FoldStatus {
                    task: String::new(),
                    worker: peer.name.to_string(),
                    stage: progress.stage.clone(),
                    done: progress.done,
                    total: progress.total,
                    loss: progress.loss,
                };
                Some((plan.clone(), task, fold))
            })
        });
        Some(Draft(status, folds.take(FOLDS_SHOWN).collect()))
    }
}
