//! The state that connections share: it feeds events to the scheduler, and carries out its actions.

use crate::keeper::{Change, Request};
use crate::scheduler::{Action, Queue, Run, RunId, Scheduler, WorkerId};
use crate::store::{OpenRun, Proposal, Store, StoreError, Tally};
use linkfold_proto::to_worker::Message;
use linkfold_proto::{Bytes, Lease, Progress, RunState, RunStatus, ToWorker};
use linkfold_study::{Hash, Plan};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};
use tokio::sync::{Semaphore, oneshot, watch};
use tokio_util::sync::DropGuard;
use tonic::Status;

/// The bytes of results that may wait for the disk. Beyond that, workers' streams are not read.
pub(crate) const BACKLOG: usize = 64 << 20;

pub(crate) struct Hub {
    state: Mutex<State>,
    origin: Instant,
    pub lease_time: Duration,
    pub backlog: Arc<Semaphore>,
    /// Signals that a run has ended or a worker has gone.
    pub changes: watch::Sender<()>,
    /// Has a receiver for each client that watches a run.
    pub watchers: watch::Sender<()>,
    /// Why the store takes no more results.
    pub fault: watch::Sender<Option<String>>,
}

pub(crate) struct State {
    pub scheduler: Scheduler,
    pub live: BTreeMap<RunId, Live>,
    pub ended: BTreeMap<String, RunStatus>,
    pub peers: BTreeMap<WorkerId, Peer>,
    /// It serves one run, and takes no submissions.
    pub is_private: bool,
    /// Workers are told that no work remains.
    pub dismissing: bool,
    pub counts: Counts,
    pub keeper: mpsc::Sender<Request>,
    changes: watch::Sender<()>,
}

/// Since the coordinator started.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub connections: u64,
    pub workers_lost: u64,
    pub leases: u64,
    pub results: u64,
    pub failures: u64,
    pub commits: u64,
}

pub(crate) struct Live {
    pub run: Arc<OpenRun>,
    pub started: Instant,
    pub reused: u64,
    /// For each series.
    pub tallies: Vec<Tally>,
    /// Each model's name and the series that reports lead with.
    pub models: Vec<(String, usize)>,
}

pub(crate) struct Peer {
    pub name: Arc<str>,
    pub slots: u32,
    pub programs: Vec<String>,
    pub folds: Vec<Progress>,
    pub orders: tokio::sync::mpsc::Sender<Result<ToWorker, Status>>,
    /// Ends the reading of its stream.
    pub _reading: DropGuard,
}

impl Hub {
    pub fn new(lease_time: Duration, keeper: mpsc::Sender<Request>) -> Self {
        let changes = watch::Sender::new(());
        Self {
            state: Mutex::new(State {
                scheduler: Scheduler::new(lease_time),
                live: BTreeMap::new(),
                ended: BTreeMap::new(),
                peers: BTreeMap::new(),
                is_private: false,
                dismissing: false,
                counts: Counts::default(),
                keeper,
                changes: changes.clone(),
            }),
            origin: Instant::now(),
            lease_time,
            backlog: Arc::new(Semaphore::new(BACKLOG)),
            changes,
            watchers: watch::Sender::new(()),
            fault: watch::Sender::new(None),
        }
    }

    /// Lets `events` happen, and then does what the scheduler makes of them.
    pub fn with<T>(&self, events: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock().expect("no holder panics");
        state.scheduler.set_time(self.origin.elapsed());
        let value = events(&mut state);
        while let actions = state.scheduler.actions()
            && !actions.is_empty()
        {
            actions.into_iter().for_each(|action| state.act(action));
        }
        value
    }

    /// Runs `work` on the store's thread, once all that was queued before it is on disk.
    pub async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Store, &Hub) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, crate::Error> {
        let (answer, answered) = oneshot::channel();
        let call = Box::new(|store: &mut Store, hub: &Hub| drop(answer.send(work(store, hub))));
        self.with(|state| state.ask(Request::Call(call)));
        Ok(answered.await.map_err(|_| crate::Error::Closed)??)
    }

    /// Starts, resumes or grows a run. Its set-aside tasks get another try.
    pub async fn submit(&self, proposal: Proposal) -> Result<(), crate::Error> {
        self.call(move |store, hub| {
            store.register(&proposal)?;
            let id = proposal.id();
            let is_live = hub.with(|state| {
                state.scheduler.retry(id);
                state.live.contains_key(&id)
            });
            if is_live {
                return Ok(());
            }
            hub.open(store, &proposal)
        })
        .await
    }

    /// Hands a registered run to the scheduler, in place of any other of its name.
    pub fn open(&self, store: &mut Store, proposal: &Proposal) -> Result<(), StoreError> {
        let (run, stored) = store.open_run(proposal)?;
        let versions = store.programs(&run.name)?.into_iter();
        let versions = versions.map(|program| (program.name, program.version));
        let live = Live {
            started: Instant::now(),
            reused: stored.iter().map(|series| series.done.count()).sum(),
            tallies: stored.iter().map(|series| series.tally).collect(),
            models: leading_series(&run.plan),
            run: Arc::new(run),
        };
        let queues = live.run.plan.series.iter().zip(stored);
        let queues = queues.map(|(series, stored)| {
            let (program, inner) = (series.program().map(Into::into), series.waits_for.clone());
            Queue::new(series.tasks, program, inner, stored.done, stored.seconds)
        });
        let (id, name) = (live.run.id, &proposal.name);
        let run = Run::new(
            id,
            proposal.fingerprint,
            versions.collect(),
            queues.collect(),
        );
        self.with(|state| {
            if let Some(earlier) = state.live_id(name) {
                state.close(earlier);
            }
            state.ended.remove(name);
            state.live.insert(id, live);
            state.scheduler.add_run(run);
        });
        Ok(())
    }
}

fn leading_series(plan: &Plan) -> Vec<(String, usize)> {
    let variant = plan.variants()[0];
    let series = |model| Some(plan.series_of(model, variant)? as usize);
    let models = plan.models.iter();
    models
        .filter_map(|model| Some((model.name.clone(), series(model)?)))
        .collect()
}

impl State {
    pub fn live_id(&self, name: &str) -> Option<RunId> {
        let mut runs = self.live.values().map(|live| &live.run);
        runs.find(|run| run.name == name).map(|run| run.id)
    }

    pub fn live_run(&self, id: RunId) -> Option<Arc<OpenRun>> {
        self.live.get(&id).map(|live| live.run.clone())
    }

    pub fn ask(&self, request: Request) {
        // A closed store acknowledges nothing, so nothing is lost by this.
        let _ = self.keeper.send(request);
    }

    /// A worker that has stopped reading is dropped, so that nothing piles up for it.
    pub fn tell(&mut self, worker: WorkerId, message: Message) {
        let message = Some(message);
        let peer = self.peers.get(&worker);
        if peer.is_some_and(|peer| peer.orders.try_send(Ok(ToWorker { message })).is_err()) {
            self.drop_peer(worker);
        }
    }

    pub fn tell_all(&mut self, message: &Message) {
        for worker in Vec::from_iter(self.peers.keys().copied()) {
            self.tell(worker, message.clone());
        }
    }

    pub fn drop_peer(&mut self, worker: WorkerId) {
        self.scheduler.lost(worker);
        if self.peers.remove(&worker).is_some() {
            self.changes.send_replace(());
        }
    }

    pub fn end(&mut self, id: RunId, state: RunState, error: Option<String>) {
        let Some(mut status) = self.summary(id) else {
            return;
        };
        status.set_state(match state {
            RunState::Done if status.done < status.tasks => RunState::Incomplete,
            state => state,
        });
        (status.error, status.seconds_left) = (error, None);
        if let Some(live) = self.close(id) {
            self.ask(Request::Change(Change::End(live.run, status.clone())));
        }
        self.ended.insert(status.run.clone(), status);
        self.changes.send_replace(());
    }

    fn close(&mut self, id: RunId) -> Option<Live> {
        self.scheduler.remove_run(id);
        self.tell_all(&Message::Forget(id.0));
        self.live.remove(&id)
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Grant(worker, attempt, batch, choices) => {
                let Some(run) = self.live_run(RunId(batch.run)) else {
                    return;
                };
                let bytes = |hash: Hash| Bytes::copy_from_slice(&hash.0);
                let lease = Lease {
                    attempt: attempt.0,
                    batch: Some(batch),
                    choices: choices.iter().map(|choice| choice.0).collect(),
                    dataset_hash: bytes(run.dataset_hash),
                    plan_hash: bytes(run.plan_hash),
                };
                self.counts.leases += 1;
                self.tell(worker, Message::Lease(lease));
            }
            Action::Revoke(worker, attempt) => self.tell(worker, Message::Revoke(attempt.0)),
            Action::Disconnect(worker) => {
                if let Some(peer) = self.peers.get(&worker) {
                    tracing::warn!(worker = &*peer.name, "a worker fell silent");
                    self.counts.workers_lost += 1;
                }
                self.drop_peer(worker);
            }
            Action::Choose(id, task) => {
                if let Some(run) = self.live_run(id) {
                    self.ask(Request::Change(Change::Choose(run, task)));
                }
            }
            Action::SetAside(id, task, error) => {
                if let Some(run) = self.live_run(id) {
                    self.ask(Request::Change(Change::SetAside(run, task, error)));
                }
            }
            Action::Finish(id) => self.end(id, RunState::Done, None),
        }
    }
}
