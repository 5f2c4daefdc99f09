//! One worker's stream. Nothing that it sends is believed before it has been checked.

use super::Sink;
use crate::LOCAL_WORKER;
use crate::hub::{BACKLOG, Hub, Peer, State};
use crate::keeper::{Change, Request};
use crate::scheduler::{Attempt, Profile, RunId, WorkerId};
use crate::store::{Delivery, OpenRun, Tally};
use linkfold_proto::report::Verdict;
use linkfold_proto::{
    Batch, ERROR_CHARACTERS, Empty, FromWorker, Hello, MAX_SLOTS, Message as _, Outcomes, Progress,
    Report, ToWorker, Welcome, from_worker, to_worker,
};
use linkfold_study::{Goal, Hash, Outcome, TaskId};
use std::{collections::BTreeMap, sync::Arc, time::Duration};
use tokio_util::sync::CancellationToken;
use tonic::{Code, Status, Streaming};

/// More than an honest worker can be behind: its leases, their withdrawal, and acknowledgements.
pub const UNREAD_ORDERS: usize = 8 * MAX_SLOTS as usize;
const HELLO_TIME: Duration = Duration::from_secs(30);
const HEARTBEAT: Duration = Duration::from_secs(1);
const MAX_PROGRAMS: usize = 256;
const NAME_CHARACTERS: usize = 200;
/// SQLite's limit for one value.
const MAX_OUTCOME: u64 = 1_000_000_000;
/// What a report counts for in the backlog, besides its bytes.
const REPORT_OVERHEAD: usize = 1024;

pub async fn serve(
    hub: Arc<Hub>,
    mut messages: Streaming<FromWorker>,
    orders: Sink<ToWorker>,
) -> Result<(), Status> {
    let first = tokio::time::timeout(HELLO_TIME, messages.message()).await;
    let first = first.map_err(|_| Status::deadline_exceeded("no Hello came"))??;
    let Some(from_worker::Message::Hello(hello)) = first.and_then(|first| first.message) else {
        return Err(Status::invalid_argument("a worker must first say Hello"));
    };
    let dropped = CancellationToken::new();
    let mut session = Session::join(hub, hello, orders, dropped.clone())?;
    let Some(ended) = dropped.run_until_cancelled(session.read(messages)).await else {
        return Ok(());
    };
    let is_expected = session.hub.with(|state| {
        let is_expected = session.is_leaving || state.dismissing;
        state.counts.workers_lost += u64::from(!is_expected);
        state.drop_peer(session.id);
        is_expected
    });
    let worker = &*session.name;
    match &ended {
        Err(status) if matches!(status.code(), Code::InvalidArgument | Code::OutOfRange) => {
            tracing::warn!(worker, reason = status.message(), "a worker was refused");
        }
        _ if worker.ends_with(LOCAL_WORKER) => {}
        _ if is_expected => tracing::info!(worker, "a worker left"),
        _ => tracing::warn!(worker, "a worker was lost"),
    }
    ended
}

struct Session {
    hub: Arc<Hub>,
    id: WorkerId,
    name: Arc<str>,
    slots: usize,
    programs: BTreeMap<String, String>,
    is_leaving: bool,
    /// The pieces so far of a large outcome.
    pieces: Vec<u8>,
}

impl Session {
    fn join(
        hub: Arc<Hub>,
        hello: Hello,
        orders: Sink<ToWorker>,
        dropped: CancellationToken,
    ) -> Result<Self, Status> {
        let name: Arc<str> = line(&hello.name).into();
        let profile = profile(&hello).map_err(Status::invalid_argument)?;
        // The reports on any older leases count as late ones.
        let held = hello.held.into_iter().rev().take(UNREAD_ORDERS / 2);
        let held = held.map(|(attempt, batch)| (Attempt(attempt), batch));
        let heartbeat = HEARTBEAT.min(hub.lease_time / 5);
        let joined = hub.with(|state| {
            state.counts.connections += 1;
            let id = WorkerId(state.counts.connections);
            (state.scheduler).join(id, profile, Attempt(hello.last_attempt), held.collect())?;
            let peer = Peer {
                name: name.clone(),
                slots: hello.slots,
                programs: hello.programs.keys().map(|name| line(name)).collect(),
                folds: Vec::new(),
                orders,
                _reading: dropped.drop_guard(),
            };
            state.peers.insert(id, peer);
            let welcome = Welcome {
                heartbeat_milliseconds: heartbeat.as_millis() as u32,
            };
            state.tell(id, to_worker::Message::Welcome(welcome));
            if state.dismissing {
                state.tell(id, to_worker::Message::Dismiss(Empty {}));
            }
            Ok::<_, String>(id)
        });
        let id = joined.map_err(|reason| {
            tracing::warn!(worker = &*name, reason, "a worker was turned away");
            Status::failed_precondition(reason)
        })?;
        if !name.ends_with(LOCAL_WORKER) {
            tracing::info!(worker = &*name, slots = hello.slots, "a worker joined");
        }
        Ok(Self {
            hub,
            id,
            name,
            slots: hello.slots as usize,
            programs: hello.programs,
            is_leaving: false,
            pieces: Vec::new(),
        })
    }

    async fn read(&mut self, mut messages: Streaming<FromWorker>) -> Result<(), Status> {
        use from_worker::Message::*;
        while let Some(FromWorker { message }) = messages.message().await? {
            match message {
                Some(Report(report)) => self.report(report).await?,
                Some(Heartbeat(heartbeat)) => self.heartbeat(heartbeat.folds),
                Some(Piece(piece)) => self.piece(&piece),
                Some(Leaving(_)) => {
                    self.is_leaving = true;
                    self.hub.with(|state| state.scheduler.leaving(self.id));
                }
                Some(Hello(_)) | None => return Err(Status::invalid_argument("a stray message")),
            }
        }
        Ok(())
    }

    fn heartbeat(&self, mut folds: Vec<Progress>) {
        folds.truncate(self.slots);
        folds.shrink_to_fit();
        for fold in &mut folds {
            fold.stage = line(&fold.stage);
        }
        self.hub.with(|state| {
            state.scheduler.heard(self.id);
            if let Some(peer) = state.peers.get_mut(&self.id) {
                peer.folds = folds;
            }
        });
    }

    /// Pieces beyond what any live run's outcome can need are not kept. Their run may just have
    /// ended; if not, the report that follows is refused.
    fn piece(&mut self, piece: &[u8]) {
        let limit = self.hub.with(|state| {
            state.scheduler.heard(self.id);
            let runs = state.live.values();
            runs.map(|live| largest_outcome(&live.run)).max()
        });
        if (self.pieces.len() + piece.len()) as u64 <= limit.unwrap_or(0) {
            self.pieces.extend_from_slice(piece);
        }
    }

    async fn report(&mut self, mut report: Report) -> Result<(), Status> {
        let mut pieces = std::mem::take(&mut self.pieces);
        if let Some(Verdict::Outcomes(outcomes)) = &mut report.verdict
            && let Some(first) = outcomes.encoded.first_mut()
            && !pieces.is_empty()
        {
            pieces.extend_from_slice(first);
            *first = pieces.into();
        }
        let bytes = (report.encoded_len() + REPORT_OVERHEAD).min(BACKLOG) as u32;
        let share = self.hub.backlog.clone().acquire_many_owned(bytes).await;
        let share = share.expect("the backlog is never closed");
        let (Some(batch), Some(verdict)) = (report.batch, report.verdict) else {
            return Err(Status::invalid_argument("a report is incomplete"));
        };
        let mut tallies = None;
        if let Verdict::Outcomes(outcomes) = &verdict
            && let Some(run) = self.hub.with(|state| state.live_run(RunId(batch.run)))
        {
            tallies = Some(check(&run, batch, outcomes).map_err(Status::invalid_argument)?);
        }
        let attempt = Attempt(report.attempt);
        self.hub.with(|state| {
            state.scheduler.heard(self.id);
            match (verdict, tallies) {
                (Verdict::Outcomes(outcomes), Some(tallies)) => {
                    self.deliver(state, attempt, batch, outcomes, tallies);
                }
                (Verdict::Outcomes(_), None) => {}
                (Verdict::Failed(error), _) => {
                    state.counts.failures += 1;
                    (state.scheduler).failed(self.id, attempt, batch, paragraph(&error));
                }
                (Verdict::Declined(why), _) => {
                    (state.scheduler).declined(self.id, attempt, paragraph(&why));
                }
            }
            state.ask(Request::Receipt(self.id, report.number, share));
        });
        Ok(())
    }

    fn deliver(
        &self,
        state: &mut State,
        attempt: Attempt,
        batch: Batch,
        outcomes: Outcomes,
        tallies: Vec<Tally>,
    ) {
        let seconds = outcomes.nanoseconds.iter().map(|&n| n as f64 / 1e9).sum();
        if let Some(run) = state.live_run(RunId(batch.run))
            && let Some(attempts) = state.scheduler.delivered(self.id, attempt, batch, seconds)
        {
            let program = run.plan.series[batch.series as usize].program();
            let offered = program.and_then(|name| self.programs.get_key_value(name));
            state.ask(Request::Change(Change::Results(Delivery {
                program: offered.map(|(name, version)| (name.clone(), version.clone())),
                run,
                batch,
                outcomes,
                tallies,
                worker: self.name.clone(),
                attempts,
            })));
        }
    }
}

fn profile(hello: &Hello) -> Result<Profile, String> {
    let is_long = |text: &String| text.len() > ERROR_CHARACTERS;
    if !(1..=MAX_SLOTS).contains(&hello.slots) {
        return Err(format!("a worker has from 1 to {MAX_SLOTS} slots"));
    }
    if hello.programs.len() > MAX_PROGRAMS
        || hello.programs.iter().any(|(a, b)| is_long(a) || is_long(b))
    {
        return Err("its Hello lists too much".to_owned());
    }
    Ok(Profile {
        instance: hello.instance,
        slots: hello.slots,
        fingerprint: Hash::decode(&hello.fingerprint).map_err(|e| e.to_string())?,
        programs: hello.programs.clone(),
    })
}

/// Refuses outcomes that their tasks cannot have given, and tallies the others.
fn check(run: &OpenRun, batch: Batch, outcomes: &Outcomes) -> Result<Vec<Tally>, String> {
    let count = batch.count as usize;
    if count == 0 || outcomes.encoded.len() != count || outcomes.nanoseconds.len() != count {
        return Err("malformed result: there is not one for each task".to_owned());
    }
    let tally = |(index, bytes): (u64, &linkfold_proto::Bytes)| {
        let series = batch.series;
        let accepted = (run.plan).accept(&run.dataset, TaskId { series, index }, bytes);
        let mut tally = Tally::default();
        if let Outcome::Evaluation(fold) = accepted.map_err(|error| error.to_string())? {
            for auc_sum in fold.placements.iter().filter_map(|link| link.overall.auc()) {
                tally += Tally { links: 1, auc_sum };
            }
        }
        Ok(tally)
    };
    let tallies: Vec<_> =
        (batch.tasks().zip(&outcomes.encoded).map(tally)).collect::<Result<_, String>>()?;
    match tallies.len() == count {
        true => Ok(tallies),
        false => Err("malformed result: the run has no such task".to_owned()),
    }
}

/// A bound on the bytes of one outcome: a placement takes at most 88, and a scored pair 26.
fn largest_outcome(run: &OpenRun) -> u64 {
    let (rows, columns) = run.dataset.target.shape();
    let bytes = match &run.plan.goal {
        Goal::Predict(query) => {
            let lists = query.only.len().max(columns) as u64 + 1;
            32 * lists.saturating_mul(u64::from(query.top).min(rows as u64 * columns as u64))
        }
        _ => {
            let listed = run.dataset.listed_folds.iter();
            let candidates = listed.map(|fold| fold.candidates.len()).max().unwrap_or(0);
            100 * run.dataset.target.len() as u64 + 8 * candidates as u64
        }
    };
    bytes.min(MAX_OUTCOME)
}

/// A peer's words, short and safe to show on a terminal.
fn line(text: &str) -> String {
    let kept = text.chars().take(NAME_CHARACTERS);
    kept.map(|c| if c.is_control() { ' ' } else { c }).collect()
}

fn paragraph(text: &str) -> String {
    let kept = text.chars().take(ERROR_CHARACTERS);
    kept.filter(|&c| c == '\n' || !c.is_control()).collect()
}
