//! The coordinator: leases tasks to workers over gRPC, and keeps their results in a store.
//!
//! Connections (`service`) feed events to the [`scheduler`] through the `hub`, and hand checked
//! results to the `keeper`, the one thread that writes to the [`Store`].

mod collect;
mod credentials;
mod files;
mod hub;
mod keeper;
mod metrics;
pub mod remote;
pub mod scheduler;
mod service;
mod status;
mod store;

pub use collect::Collected;
pub use credentials::Credentials;
pub use store::{Proposal, Store, StoreError};

use hub::Hub;
use keeper::Request;
use linkfold_proto::{AccessError, Empty, RunStatus, to_worker::Message};
use std::{io, path::PathBuf, sync::Arc, thread, time::Duration};
use tokio::{net::TcpListener, task::JoinSet};

/// How the name ends of a worker in the coordinator's process, whose coming and going is no news.
pub const LOCAL_WORKER: &str = ":local";
const TICK: Duration = Duration::from_millis(250);
const MAX_NAME: usize = 100;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Access(#[from] AccessError),
    #[error("cannot read {0}: {1}")]
    Read(PathBuf, io::Error),
    #[error("cannot write {0}: {1}")]
    Write(PathBuf, io::Error),
    #[error("the access file's certificate and the key beside it are no pair")]
    UnusableKey,
    #[error("the store holds a lasting coordinator's runs")]
    OtherRuns,
    #[error("the coordinator is shutting down")]
    Closed,
}

pub struct Coordinator {
    hub: Arc<Hub>,
    keeper: thread::JoinHandle<Store>,
    tasks: JoinSet<()>,
}

impl Coordinator {
    /// A worker that is silent for `lease_time` loses its tasks. Needs a Tokio runtime.
    pub fn new(store: Store, lease_time: Duration) -> Self {
        let (requests, queue) = std::sync::mpsc::channel();
        let hub = Arc::new(Hub::new(lease_time, requests));
        let (keeping, ticking) = (hub.clone(), hub.clone());
        let keeper = thread::spawn(move || keeper::keep(store, &keeping, &queue));
        let mut tasks = JoinSet::new();
        tasks.spawn(async move {
            loop {
                tokio::time::sleep(TICK.min(lease_time / 8)).await;
                ticking.with(|state| state.scheduler.tick());
            }
        });
        Self { hub, keeper, tasks }
    }

    /// Takes up every run in the store that has not ended.
    pub async fn resume_all(&self) -> Result<(), Error> {
        let resume = self.hub.call(|store, hub| {
            for (name, ending) in store.runs()? {
                match ending {
                    Some(status) => drop(hub.with(|state| state.ended.insert(name, status))),
                    None => hub.open(store, &store.proposal(&name)?)?,
                }
            }
            Ok(())
        });
        resume.await
    }

    /// Starts, resumes or grows one run, and takes no other. The store must hold no other either.
    pub async fn run_only(&self, proposal: Proposal) -> Result<(), Error> {
        let runs = self.hub.call(|store, _| store.runs()).await?;
        if runs.iter().any(|(name, _)| *name != proposal.name) {
            return Err(Error::OtherRuns);
        }
        self.hub.with(|state| state.is_private = true);
        self.hub.submit(proposal).await
    }

    pub fn serve(&mut self, listener: TcpListener, credentials: &Credentials) -> Result<(), Error> {
        let serving = service::serve(self.hub.clone(), listener, credentials)?;
        self.tasks.spawn(serving);
        Ok(())
    }

    /// Serves `/healthz` and `/metrics`, with no TLS and no token.
    pub fn serve_metrics(&mut self, listener: TcpListener) {
        self.tasks.spawn(metrics::serve(self.hub.clone(), listener));
    }

    pub fn status(&self, run: &str) -> Option<RunStatus> {
        self.hub.run_status(run).ok()
    }

    /// Gives up the run's tasks that no connected worker can take, for when no other will come.
    pub fn set_aside_waiting(&self, run: &str) {
        self.hub.with(|state| {
            if let Some(id) = state.live_id(run) {
                state.scheduler.set_aside_waiting(id);
            }
        });
    }

    /// Waits until the run has ended and that is on disk, which after a [`Self::fault`] is never.
    pub async fn ending(&self, run: &str) -> RunStatus {
        let ending = self.hub.ending(run).await;
        let is_sound = self.hub.call(|_, hub| Ok(hub.fault.borrow().is_none()));
        match is_sound.await {
            Ok(true) => ending,
            _ => std::future::pending().await,
        }
    }

    /// Waits until the store fails, and says why. Nothing is acknowledged after that.
    pub async fn fault(&self) -> String {
        let mut fault = self.hub.fault.subscribe();
        let why = fault.wait_for(Option::is_some).await;
        why.ok().and_then(|why| why.clone()).unwrap_or_default()
    }

    /// Tells workers, and any that still join, that no work remains. The future ends when all
    /// have gone, and all who watch have seen the end.
    pub fn dismiss_workers(&self) -> impl Future<Output = ()> + use<> {
        let (hub, mut changes) = (self.hub.clone(), self.hub.changes.subscribe());
        hub.with(|state| {
            state.dismissing = true;
            state.tell_all(&Message::Dismiss(Empty {}));
        });
        async move {
            while hub.with(|state| !state.peers.is_empty()) && changes.changed().await.is_ok() {}
            hub.watchers.closed().await;
        }
    }

    /// Commits what has been delivered, and gives the store back. Connections that are open last
    /// as long as the runtime.
    pub fn close(self) -> Store {
        self.hub.with(|state| state.ask(Request::Close));
        self.keeper.join().expect("the keeper does not panic")
    }
}

/// Refuses a run's name that would be awkward in a shell, a path or a terminal.
pub fn check_name(name: &str) -> Result<String, String> {
    let is_plain = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    if name.starts_with(char::is_alphanumeric)
        && name.len() <= MAX_NAME
        && name.chars().all(is_plain)
    {
        return Ok(name.to_owned());
    }
    Err(format!(
        "a run's name has up to {MAX_NAME} letters, digits, `-`, `_` and `.`, \
         and starts with a letter or digit"
    ))
}

/// The entry of the run with that name, or of the only run if the name is empty.
fn find_run<T>(mut runs: Vec<(String, T)>, name: &str) -> Result<T, String> {
    let is_meant = |run: &(String, T)| run.0 == name || name.is_empty() && runs.len() == 1;
    if let Some(place) = runs.iter().position(is_meant) {
        return Ok(runs.swap_remove(place).1);
    }
    let names = Vec::from_iter(runs.iter().map(|run| &*run.0)).join(", ");
    Err(match name {
        _ if runs.is_empty() => "there is no run yet".to_owned(),
        "" => format!("name one of the runs: {names}"),
        _ => format!("there is no run {name:?}; the runs are: {names}"),
    })
}
