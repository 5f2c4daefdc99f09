//! The worker: joins a coordinator, fetches what its leases need, and runs them on its slots.
//!
//! Slots are threads of their own, so computing cannot hold up a heartbeat.

mod connection;
mod data;
mod ledger;
mod limits;
mod runner;
mod session;
mod slots;
pub mod verify;

pub use limits::{allowed_cores, allowed_memory};

use linkfold_external::Programs;
use linkfold_proto::{Access, AccessError, ConnectError};
use linkfold_study::{Dataset, Hash};
use std::{path::PathBuf, sync::Arc, time::Duration};

/// What a worker computes with.
#[derive(Clone)]
pub struct Resources {
    pub slots: usize,
    /// The bytes that all running tasks together may need.
    pub memory: u64,
    pub programs: Programs,
    /// Dealt to the slots in turn, for users' programs.
    pub gpus: Vec<String>,
}

impl Resources {
    fn runner(&self, slot: usize) -> runner::Runner {
        let gpu = self.gpus.iter().cycle().nth(slot).cloned();
        runner::Runner(self.programs.slot(gpu))
    }
}

/// Where a worker learns how to reach its coordinator.
pub enum Source {
    /// Read anew for each connection, since a coordinator may move.
    File(PathBuf),
    /// A coordinator in this process, whose data set need not be held twice.
    Local(Access, Hash, Arc<Dataset>),
}

pub struct Worker {
    pub name: String,
    pub source: Source,
    pub resources: Resources,
    /// A folder that keeps data sets for later workers.
    pub cache: Option<PathBuf>,
    /// How long it goes on without a coordinator.
    pub give_up_after: Duration,
    /// How long its tasks have to finish once it is told to stop.
    pub grace: Duration,
}

#[derive(Debug, thiserror::Error)]
pub enum WorkerError {
    #[error(transparent)]
    Access(#[from] AccessError),
    #[error(transparent)]
    Connect(#[from] ConnectError),
    #[error("the coordinator turned this worker away: {0}")]
    TurnedAway(String),
    #[error("gave up after {} s without a coordinator: {cause}", after.as_secs_f64())]
    GaveUp { after: Duration, cause: String },
    #[error("cannot start a slot: {0}")]
    Slot(std::io::Error),
    #[error("told to stop; what is unfinished goes to other workers")]
    Stopped,
}

/// This machine's name.
pub fn host_name() -> String {
    sysinfo::System::host_name().unwrap_or_else(|_| "localhost".to_owned())
}
