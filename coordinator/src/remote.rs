//! The two calls to a coordinator that take more than one message: submitting and collecting.

use crate::collect::{Collected, Collector};
use crate::{Proposal, store::decode_job};
use linkfold_proto::{
    Bytes, Client, Message, Page, Record, RunName, RunStatus, Submission, chunks, fetch,
};
use tonic::Status;

pub async fn submit(client: &mut Client, proposal: Proposal) -> Result<RunStatus, Status> {
    let mut messages = vec![Submission {
        name: proposal.name,
        fingerprint: Bytes::copy_from_slice(&proposal.fingerprint.0),
        ..Submission::default()
    }];
    for (place, part) in proposal.parts.into_iter().enumerate() {
        for chunk in chunks(part) {
            let mut message = Submission::default();
            *[&mut message.dataset, &mut message.plan, &mut message.about][place] = chunk;
            messages.push(message);
        }
    }
    let reply = client.submit(tokio_stream::iter(messages)).await?;
    Ok(reply.into_inner())
}

/// An empty name means the only run.
pub async fn collect(client: &mut Client, name: String) -> Result<Collected, Status> {
    let mut stream = client.collect(RunName { name }).await?.into_inner();
    let mut joined = Vec::new();
    while let Some(chunk) = stream.message().await? {
        joined.extend_from_slice(&chunk.data);
    }
    let mut joined = Bytes::from(joined);
    let record = Record::decode_length_delimited(&mut joined).map_err(garbled)?;
    let mut parts: [Vec<u8>; 3] = Default::default();
    let hashes = [&record.dataset_hash, &record.plan_hash, &record.about_hash];
    for (hash, part) in hashes.into_iter().zip(&mut parts) {
        fetch(client, hash, part).await?;
    }
    let job = decode_job(&parts).map_err(garbled)?;
    let mut collector = Collector::new(record, job).map_err(garbled)?;
    while !joined.is_empty() {
        let page = Page::decode_length_delimited(&mut joined).map_err(garbled)?;
        collector.add(page).map_err(garbled)?;
    }
    Ok(collector.finish())
}

fn garbled(error: impl std::error::Error) -> Status {
    Status::data_loss(error.to_string())
}
