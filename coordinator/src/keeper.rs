//! The thread that holds the store. It commits whatever has queued up as one transaction, and only
//! then lets results count and be acknowledged.

use crate::hub::{Hub, State};
use crate::scheduler::{RunId, WorkerId};
use crate::store::{Delivery, OpenRun, Saved, Store, StoreError};
use linkfold_proto::{Batch, RunState, RunStatus, to_worker::Message};
use linkfold_study::{Choice, TaskId};
use std::collections::BTreeMap;
use std::sync::{Arc, mpsc::Receiver};
use std::time::{Duration, Instant};
use tokio::sync::OwnedSemaphorePermit;

/// A commit costs the same for one result as for a hundred, so they are this far apart unless
/// someone is waiting for an answer. No slot waits for one.
const GROUPING: Duration = Duration::from_millis(20);
/// Keeps that pause a small part of a short run.
const GROUPS_AT_LEAST: u32 = 50;

pub(crate) type Call = Box<dyn FnOnce(&mut Store, &Hub) + Send>;

pub(crate) enum Request {
    Change(Change),
    /// Acknowledge this worker's reports up to a number, and free their share of the backlog.
    Receipt(WorkerId, u64, OwnedSemaphorePermit),
    Call(Call),
    Close,
}

pub(crate) enum Change {
    Results(Delivery),
    Choose(Arc<OpenRun>, TaskId),
    SetAside(Arc<OpenRun>, TaskId, String),
    End(Arc<OpenRun>, RunStatus),
}

/// What the scheduler learns from a commit.
enum News {
    Stored(Batch, Saved),
    Chosen(RunId, TaskId, Choice),
}

/// Returns the store when it is told to close.
pub(crate) fn keep(mut store: Store, hub: &Hub, requests: &Receiver<Request>) -> Store {
    let (opened, mut due, mut is_open) = (Instant::now(), Instant::now(), true);
    while is_open && let Ok(first) = requests.recv() {
        let (mut changes, mut calls, mut permits) = (Vec::new(), Vec::new(), Vec::new());
        let mut receipts = BTreeMap::new();
        let mut next = Some(first);
        while let Some(request) = next {
            match request {
                Request::Change(change) => changes.push(change),
                Request::Receipt(worker, number, permit) => {
                    receipts.insert(worker, number);
                    permits.push(permit);
                }
                Request::Call(call) => calls.push(call),
                Request::Close => is_open = false,
            }
            next = match is_open && calls.is_empty() {
                true => requests
                    .recv_timeout(due.saturating_duration_since(Instant::now()))
                    .ok(),
                false => requests.try_recv().ok(),
            };
        }
        due = Instant::now() + GROUPING.min(opened.elapsed() / GROUPS_AT_LEAST);
        // After a fault nothing is acknowledged, so workers keep what they have computed.
        if hub.fault.borrow().is_none() {
            match commit(&store, &changes) {
                Ok(news) => hub.with(|state| announce(state, news, receipts)),
                Err(error) => drop(hub.fault.send_replace(Some(error.to_string()))),
            }
        }
        drop(permits);
        calls.into_iter().for_each(|call| call(&mut store, hub));
    }
    store
}

fn commit(store: &Store, changes: &[Change]) -> Result<Vec<News>, StoreError> {
    let mut news = Vec::new();
    if !changes.is_empty() {
        store.transaction(|| {
            for change in changes
                .iter()
                .filter(|change| store.is_current(change.run()))
            {
                news.extend(change.apply(store)?);
            }
            Ok(())
        })?;
    }
    Ok(news)
}

impl Change {
    fn run(&self) -> &OpenRun {
        match self {
            Self::Results(Delivery { run, .. })
            | Self::Choose(run, _)
            | Self::SetAside(run, ..)
            | Self::End(run, _) => run,
        }
    }

    fn apply(&self, store: &Store) -> Result<Option<News>, StoreError> {
        match self {
            Self::Results(delivery) => {
                Ok(Some(News::Stored(delivery.batch, store.save(delivery)?)))
            }
            Self::Choose(run, task) => {
                Ok(Some(News::Chosen(run.id, *task, store.choose(run, *task)?)))
            }
            Self::SetAside(run, task, error) => store.set_aside(run, *task, error).map(|()| None),
            Self::End(run, status) => store.end_run(run, status).map(|()| None),
        }
    }
}

fn announce(state: &mut State, news: Vec<News>, receipts: BTreeMap<WorkerId, u64>) {
    state.counts.commits += u64::from(!news.is_empty());
    for (worker, number) in receipts {
        state.tell(worker, Message::Acknowledge(number));
    }
    for news in news {
        match news {
            News::Stored(batch, saved) => {
                let id = RunId(batch.run);
                state.counts.results += u64::from(batch.count);
                state.scheduler.stored(batch);
                if let Some(live) = state.live.get_mut(&id) {
                    live.tallies[batch.series as usize] += saved.tally;
                }
                if saved.dispute.is_some() {
                    state.end(id, RunState::Failed, saved.dispute);
                }
            }
            News::Chosen(run, task, choice) => state.scheduler.chosen(run, task, choice),
        }
    }
}
