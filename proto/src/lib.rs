//! The gRPC protocol of `linkfold.proto`, the access file, and the way to connect with it.

mod access;
mod connection;

mod generated {
    tonic::include_proto!("linkfold.v1");
}

pub use access::{Access, AccessError};
pub use connection::{Client, ConnectError, fetch};
pub use generated::*;
pub use prost::{Message, bytes::Bytes};

use std::ops::Range;

/// For gRPC reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
/// The name in every coordinator's certificate, which therefore holds wherever it moves.
pub const SERVER_NAME: &str = "linkfold";
/// The most bytes in one chunk or piece.
pub const CHUNK: usize = 1 << 20;
/// The most characters that are kept of a failed task's error.
pub const ERROR_CHARACTERS: usize = 4000;
/// The most slots of one worker.
pub const MAX_SLOTS: u32 = 4096;

/// `bytes` in pieces of at most [`CHUNK`], with no copy.
pub fn chunks(mut bytes: Bytes) -> impl Iterator<Item = Bytes> {
    std::iter::from_fn(move || (!bytes.is_empty()).then(|| bytes.split_to(bytes.len().min(CHUNK))))
}

impl Batch {
    pub fn tasks(&self) -> Range<u64> {
        self.first..self.first.saturating_add(self.count.into())
    }

    /// Other tasks of the same series.
    pub fn with_tasks(self, tasks: Range<u64>) -> Self {
        Self {
            first: tasks.start,
            count: tasks.end.saturating_sub(tasks.start) as u32,
            ..self
        }
    }

    /// What is left of this batch once `reported`, and all before it, are dealt with.
    pub fn after(self, reported: Self) -> Self {
        if (self.run, self.series) != (reported.run, reported.series) {
            return self;
        }
        self.with_tasks(self.first.max(reported.tasks().end)..self.tasks().end)
    }
}

impl RunState {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Done => "done",
            Self::Incomplete => "incomplete",
            Self::Cancelled => "cancelled",
            Self::Failed => "failed",
        }
    }
}

fn state_in_words<S: serde::Serializer>(state: &i32, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(RunState::try_from(*state).map_or("unknown", RunState::in_words))
}

impl From<from_worker::Message> for FromWorker {
    fn from(message: from_worker::Message) -> Self {
        Self {
            message: Some(message),
        }
    }
}
