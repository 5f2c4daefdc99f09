//! The calls that manage runs and read from the store.

use super::{Sink, send};
use crate::hub::Hub;
use crate::{Proposal, check_name};
use linkfold_proto::{Chunk, FetchRequest, Message, RunState, RunStatus, Submission, chunks};
use linkfold_study::Hash;
use std::{sync::Arc, time::Duration};
use tokio::time::timeout;
use tonic::{Status, Streaming};

/// The most bytes of a submission's data set, plan and description.
const LIMITS: [(&str, u64); 3] = [
    ("data set", 4 << 30),
    ("plan", 64 << 20),
    ("description", 256 << 20),
];
/// How long a submission may stall while it keeps others waiting.
const STALL: Duration = Duration::from_secs(60);
const WATCH_INTERVAL: Duration = Duration::from_millis(500);

pub async fn submit(hub: &Hub, mut messages: Streaming<Submission>) -> Result<RunStatus, Status> {
    let (mut name, mut fingerprint) = (String::new(), None);
    let mut parts: [Vec<u8>; 3] = Default::default();
    let stalled = |_| Status::deadline_exceeded("the submission has stalled");
    while let Some(message) = timeout(STALL, messages.message())
        .await
        .map_err(stalled)??
    {
        if fingerprint.is_none() {
            name = check_name(&message.name).map_err(Status::invalid_argument)?;
            fingerprint = Some(message.fingerprint);
        }
        let pieces = [message.dataset, message.plan, message.about];
        for ((part, piece), (what, limit)) in parts.iter_mut().zip(pieces).zip(LIMITS) {
            if (part.len() + piece.len()) as u64 > limit {
                let why = format!("the {what} is above the limit of {} MiB", limit >> 20);
                return Err(Status::invalid_argument(why));
            }
            part.extend_from_slice(&piece);
        }
    }
    let run = name.clone();
    let decode = move || {
        let fingerprint = Hash::decode(&fingerprint.unwrap_or_default())?;
        Proposal::decode(run, fingerprint, parts)
    };
    let proposal = (tokio::task::spawn_blocking(decode).await)
        .map_err(|error| Status::internal(error.to_string()))?
        .map_err(|error| Status::invalid_argument(error.to_string()))?;
    if hub.with(|state| state.is_private) {
        return Err(Status::invalid_argument(
            "this is the coordinator of one `linkfold run`; submit to a `linkfold coordinator`",
        ));
    }
    hub.submit(proposal).await?;
    tracing::info!(run = name, "a run was submitted");
    hub.run_status(&name).map_err(Status::not_found)
}

pub async fn cancel(hub: &Hub, name: &str) -> Result<RunStatus, Status> {
    let name = hub.run_status(name).map_err(Status::not_found)?.run;
    hub.with(|state| {
        if let Some(id) = state.live_id(&name) {
            state.end(id, RunState::Cancelled, None);
        }
    });
    // The answer waits for the disk, so that a restart cannot undo it.
    hub.call(|_, _| Ok(())).await?;
    hub.run_status(&name).map_err(Status::not_found)
}

pub async fn watch(hub: Arc<Hub>, mut name: String, sink: Sink<RunStatus>) -> Result<(), Status> {
    let _watching = hub.watchers.subscribe();
    loop {
        let status = hub.run_status(&name).map_err(Status::not_found)?;
        let has_ended = status.state() != RunState::Running;
        name.clone_from(&status.run);
        send(&sink, status).await?;
        if has_ended {
            // A client hangs up once it has the ending, and `run` waits for that before it exits.
            let _ = timeout(WATCH_INTERVAL, sink.closed()).await;
            return Ok(());
        }
        let _ = timeout(WATCH_INTERVAL, hub.ending(&name)).await;
    }
}

pub async fn fetch(hub: Arc<Hub>, request: FetchRequest, sink: Sink<Chunk>) -> Result<(), Status> {
    for number in request.skip..u32::MAX {
        let hash = request.hash.clone();
        match hub.call(move |store, _| store.chunk(&hash, number)).await? {
            Some(data) => send(&sink, Chunk { data }).await?,
            None if number == 0 => return Err(Status::not_found("nothing has that hash")),
            None => break,
        }
    }
    Ok(())
}

pub async fn collect(hub: Arc<Hub>, name: String, sink: Sink<Chunk>) -> Result<(), Status> {
    let (record, mut cursor) = hub.call(move |store, _| store.record(&name)).await?;
    let mut encoded = Some(record.encode_length_delimited_to_vec());
    while let Some(bytes) = encoded {
        for data in chunks(bytes.into()) {
            send(&sink, Chunk { data }).await?;
        }
        let next = hub.call(move |store, _| Ok((store.next_page(&mut cursor)?, cursor)));
        let page;
        (page, cursor) = next.await?;
        encoded = page.map(|page| page.encode_length_delimited_to_vec());
    }
    Ok(())
}
