//! A connected worker and its leases.

use super::{Attempt, Run, RunId};
use linkfold_proto::Batch;
use linkfold_study::Hash;
use std::{collections::BTreeMap, time::Duration};

/// A lease that is expected to end sooner than this has the next one queued behind it.
const SHORT: f64 = 1.0;

/// What a worker says of itself.
#[derive(Clone)]
pub struct Profile {
    /// The same on every connection of one process.
    pub instance: u64,
    pub slots: u32,
    pub fingerprint: Hash,
    /// The version of each program that it offers.
    pub programs: BTreeMap<String, String>,
}

pub(super) struct Worker {
    pub profile: Profile,
    pub heard: Duration,
    pub leaving: bool,
    pub last_attempt: Attempt,
    pub leases: BTreeMap<Attempt, Lease>,
    /// The series that it cannot run, with the reason.
    pub declined: BTreeMap<(RunId, u32), String>,
}

pub(super) struct Lease {
    /// The tasks that it has not yet reported on; never none.
    pub batch: Batch,
    /// When it was granted or last reported on.
    pub since: Duration,
    /// The expected seconds of each task, if any had been timed.
    pub cost: Option<f64>,
    /// Whether its task has been lost with two workers or more.
    pub watched: bool,
    /// Whether a second worker was given the same tasks.
    pub doubled: bool,
}

impl Worker {
    pub fn can_run(&self, run: &Run, series: usize) -> bool {
        !self.leaving
            && run.suits(series, &self.profile)
            && !self.declined.contains_key(&(run.id, series as u32))
    }

    pub fn has_idle_slot(&self) -> bool {
        self.leases.len() < self.profile.slots as usize
    }

    /// Never lets more long leases in than there are slots, so that none waits behind another.
    pub fn has_room(&self) -> bool {
        let short = |lease: &&Lease| {
            (lease.cost).is_some_and(|cost| cost * f64::from(lease.batch.count) < SHORT)
        };
        let slots = self.profile.slots as usize;
        self.has_idle_slot()
            || self.leases.len() < slots + self.leases.values().filter(short).count().min(slots)
    }

    pub fn watched_leases(&self) -> usize {
        self.leases.values().filter(|lease| lease.watched).count()
    }
}
