//! What a worker holds: its leases, its runs' data, and the reports that are not yet acknowledged.
//! All of it outlasts a connection.

use crate::data::Library;
use crate::slots::{Slots, Work};
use crate::{Resources, WorkerError, runner};
use linkfold_proto::report::Verdict;
use linkfold_proto::{Batch, Lease, Progress, Report};
use linkfold_study::{Evaluator, TaskId};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::{AbortHandle, JoinSet};

type Loaded = (u64, Result<Arc<Evaluator>, String>);

pub(crate) struct Ledger {
    pub library: Arc<Library>,
    pub last_attempt: u64,
    /// Oldest first.
    pub unacknowledged: VecDeque<Report>,
    last_report: u64,
    held: BTreeMap<u64, Held>,
    runs: BTreeMap<u64, RunData>,
    loading: JoinSet<Loaded>,
    slots: Slots,
    memory: u64,
    reporter: UnboundedSender<Report>,
    reports: UnboundedReceiver<Report>,
}

struct Held {
    /// The tasks whose reports have not been acknowledged.
    batch: Batch,
    cancelled: Arc<AtomicBool>,
}

impl Drop for Held {
    fn drop(&mut self) {
        self.cancelled.store(true, Relaxed);
    }
}

enum RunData {
    /// With the leases that wait for it.
    Loading(AbortHandle, Vec<Lease>),
    Ready(Arc<Evaluator>),
}

impl Ledger {
    pub fn new(resources: &Resources, library: Library) -> Result<Self, WorkerError> {
        let (reporter, reports) = unbounded_channel();
        Ok(Self {
            library: Arc::new(library),
            last_attempt: 0,
            unacknowledged: VecDeque::new(),
            last_report: 0,
            held: BTreeMap::new(),
            runs: BTreeMap::new(),
            loading: JoinSet::new(),
            slots: Slots::start(resources, &reporter)?,
            memory: resources.memory,
            reporter,
            reports,
        })
    }

    pub fn held(&self) -> BTreeMap<u64, Batch> {
        let held = self.held.iter();
        held.map(|(&attempt, held)| (attempt, held.batch)).collect()
    }

    pub fn is_settled(&self) -> bool {
        self.held.is_empty() && self.unacknowledged.is_empty()
    }

    pub fn progress(&self) -> Vec<Progress> {
        self.slots.progress()
    }

    pub fn accept(&mut self, lease: Lease) {
        let batch = lease.batch.unwrap_or_default();
        self.last_attempt = self.last_attempt.max(lease.attempt);
        let cancelled = Arc::default();
        self.held.insert(lease.attempt, Held { batch, cancelled });
        let data = self.runs.entry(batch.run).or_insert_with(|| {
            let (library, lease) = (self.library.clone(), lease.clone());
            let load = async move { (batch.run, library.evaluator(&lease).await) };
            RunData::Loading(self.loading.spawn(load), Vec::new())
        });
        match data {
            RunData::Loading(_, waiting) => waiting.push(lease),
            RunData::Ready(evaluator) => {
                let evaluator = Ok(evaluator.clone());
                self.start(lease, evaluator);
            }
        }
    }

    /// Hands a lease to the slots, or declines it.
    fn start(&mut self, lease: Lease, evaluator: Result<Arc<Evaluator>, String>) {
        let Some(held) = self.held.get(&lease.attempt) else {
            return;
        };
        let work = evaluator.and_then(|evaluator| {
            Ok(Work {
                attempt: lease.attempt,
                batch: held.batch,
                choices: lease.choices,
                memory: self.memory_for(&evaluator, held.batch)?,
                evaluator,
                cancelled: held.cancelled.clone(),
            })
        });
        match work {
            Ok(work) => self.slots.push(work),
            Err(reason) => {
                tracing::warn!(reason, "declined a lease");
                let _ = self.reporter.send(Report {
                    number: 0,
                    attempt: lease.attempt,
                    batch: Some(held.batch),
                    verdict: Some(Verdict::Declined(reason)),
                });
            }
        }
    }

    fn memory_for(&self, evaluator: &Evaluator, batch: Batch) -> Result<u64, String> {
        let (plan, series, index) = (evaluator.plan(), batch.series, batch.first);
        let planned = (plan.get(TaskId { series, index })).ok_or("the run has no such task")?;
        match runner::memory(evaluator.dataset(), planned) {
            // An eighth more leaves room for the data set and for the worker itself.
            needed if needed <= self.memory => Ok(self.memory.min(needed + needed / 8)),
            needed => Err(format!(
                "`{}` needs about {} for a fold, and the worker's memory limit is {}",
                plan.model_name(series),
                size(needed),
                size(self.memory),
            )),
        }
    }

    pub fn revoke(&mut self, attempt: u64) {
        self.held.remove(&attempt);
    }

    pub fn forget(&mut self, run: u64) {
        self.held.retain(|_, held| held.batch.run != run);
        if let Some(RunData::Loading(loading, _)) = self.runs.remove(&run) {
            loading.abort();
        }
    }

    /// Lets go of the runs that may have ended while there was no connection.
    pub fn forget_idle_runs(&mut self) {
        let is_idle = |&run: &u64| self.held.values().all(|held| held.batch.run != run);
        for run in Vec::from_iter(self.runs.keys().copied().filter(is_idle)) {
            self.forget(run);
        }
    }

    pub fn acknowledge(&mut self, number: u64) {
        while let Some(report) = self.unacknowledged.pop_front_if(|r| r.number <= number) {
            if let Some(held) = self.held.get_mut(&report.attempt) {
                held.batch = held.batch.after(report.batch.unwrap_or_default());
                if held.batch.count == 0 {
                    self.held.remove(&report.attempt);
                }
            }
        }
    }

    /// Waits for the next report, and meanwhile starts the leases whose data has come.
    pub async fn next_report(&mut self) -> Report {
        loop {
            tokio::select! {
                Some(report) = self.reports.recv() => return report,
                Some(loaded) = self.loading.join_next() => {
                    loaded.into_iter().for_each(|loaded| self.loaded(loaded));
                }
            }
        }
    }

    fn loaded(&mut self, (run, evaluator): Loaded) {
        let Some(before) = self.runs.remove(&run) else {
            return;
        };
        if let Ok(evaluator) = &evaluator {
            self.runs.insert(run, RunData::Ready(evaluator.clone()));
        }
        if let RunData::Loading(_, waiting) = before {
            for lease in waiting {
                self.start(lease, evaluator.clone());
            }
        }
    }

    /// Numbers a report, and keeps it until it is acknowledged.
    pub fn enter(&mut self, mut report: Report) -> Report {
        self.last_report += 1;
        report.number = self.last_report;
        self.unacknowledged.push_back(report.clone());
        report
    }
}

fn size(bytes: u64) -> String {
    match bytes as f64 / 1024.0 {
        kibibytes if kibibytes < 1024.0 => format!("{kibibytes:.1} KiB"),
        kibibytes => format!("{:.1} MiB", kibibytes / 1024.0),
    }
}
