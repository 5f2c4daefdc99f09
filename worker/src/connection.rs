//! Finds the coordinator, and finds it again after an outage, while the slots go on computing.

use crate::session::{End, Session};
use crate::{Source, Worker, WorkerError, data::Library, ledger::Ledger};
use linkfold_proto::{Access, AccessError, Bytes, ConnectError, Hello};
use std::hash::{BuildHasher, RandomState};
use std::{io::ErrorKind, pin::pin, time::Duration};
use tokio::time::{Instant, sleep, timeout};
use tonic::{Code, Status};

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// How long a new worker waits for a run to be taken up again whose access file says it finished.
const SECOND_THOUGHTS: Duration = Duration::from_secs(5);

/// Why there is no session just now.
enum Miss {
    Final(WorkerError),
    Passing(String),
    /// No coordinator answers, and the last one said that no work remained.
    Finished,
}

struct Seeker<'a> {
    worker: &'a Worker,
    /// With the fields that are the same on every connection.
    hello: Hello,
    has_joined: bool,
}

impl Worker {
    /// Works until it is told that no work remains, or until `stop`.
    pub async fn work(self, stop: impl Future<Output = ()>) -> Result<(), WorkerError> {
        let at_hand = match &self.source {
            Source::Local(_, hash, dataset) => Some((*hash, dataset.clone())),
            Source::File(_) => None,
        };
        let mut ledger = Ledger::new(&self.resources, Library::new(self.cache.clone(), at_hand))?;
        let hello = Hello {
            name: self.name.clone(),
            instance: random(),
            slots: self.resources.slots as u32,
            fingerprint: Bytes::copy_from_slice(&linkfold_models::fingerprint().0),
            programs: self.resources.programs.versions(),
            ..Hello::default()
        };
        let mut seeker = Seeker {
            worker: &self,
            hello,
            has_joined: false,
        };
        let mut stop = pin!(stop);
        loop {
            let session = tokio::select! {
                session = seeker.seek(&mut ledger) => session?,
                () = &mut stop => return Err(WorkerError::Stopped),
            };
            let Some(session) = session else {
                return Ok(());
            };
            tracing::info!(slots = self.resources.slots, "joined the coordinator");
            match session.run(&mut ledger, stop.as_mut(), self.grace).await {
                End::Dismissed => return Ok(()),
                End::Stopped => return Err(WorkerError::Stopped),
                End::Broken(status) if is_refusal(&status) => return Err(turned_away(&status)),
                End::Broken(status) => {
                    tracing::warn!(cause = status.message(), "lost the coordinator");
                }
            }
        }
    }
}

impl Seeker<'_> {
    /// `None` if no work remains.
    async fn seek(&mut self, ledger: &mut Ledger) -> Result<Option<Session>, WorkerError> {
        ledger.forget_idle_runs();
        let (started, after) = (Instant::now(), self.worker.give_up_after);
        let (mut pause, mut cause) = (FIRST_PAUSE, "it does not answer".to_owned());
        let attempts = async {
            let mut is_first = !self.has_joined;
            loop {
                if !is_first {
                    // At random, so that a thousand workers do not come back at once.
                    sleep(pause.mul_f64(0.5 + (random() % 512) as f64 / 1024.0)).await;
                    pause = (pause * 3 / 2).min(LONGEST_PAUSE);
                }
                match self.join(ledger).await {
                    Ok(session) => return Ok(Some(session)),
                    Err(Miss::Final(error)) => return Err(error),
                    Err(Miss::Passing(why)) => cause = why,
                    Err(Miss::Finished) => {
                        if self.has_joined || started.elapsed() > SECOND_THOUGHTS.min(after / 4) {
                            return Ok(None);
                        }
                    }
                }
                if std::mem::take(&mut is_first) {
                    tracing::info!(cause, "waiting for the coordinator");
                }
            }
        };
        let found = timeout(after, attempts).await;
        found.unwrap_or_else(|_| Err(WorkerError::GaveUp { after, cause }))
    }

    async fn join(&mut self, ledger: &Ledger) -> Result<Session, Miss> {
        let access = self.access()?;
        let mut client = access.connect().await.map_err(|error| match error {
            _ if access.finished => Miss::Finished,
            ConnectError::Unreachable { .. } => Miss::Passing(error.to_string()),
            _ => self.setback(error.into()),
        })?;
        let hello = Hello {
            last_attempt: ledger.last_attempt,
            held: ledger.held(),
            ..self.hello.clone()
        };
        match Session::open(&mut client, hello).await {
            Ok(session) => {
                ledger.library.client.send_replace(Some(client));
                self.has_joined = true;
                Ok(session)
            }
            Err(status) if is_refusal(&status) => Err(Miss::Final(turned_away(&status))),
            Err(status) => Err(Miss::Passing(status.message().to_owned())),
        }
    }

    fn access(&self) -> Result<Access, Miss> {
        let path = match &self.worker.source {
            Source::Local(access, ..) => return Ok(access.clone()),
            Source::File(path) => path,
        };
        Access::read(path).map_err(|error| match &error {
            AccessError::Unreadable(_, cause) if cause.kind() == ErrorKind::NotFound => {
                Miss::Passing(error.to_string())
            }
            _ => self.setback(error.into()),
        })
    }

    /// What is a mistake at the start may pass later: a shared disk can fail for a while, and
    /// someone else can have the port while the coordinator is away.
    fn setback(&self, error: WorkerError) -> Miss {
        match self.has_joined {
            true => Miss::Passing(error.to_string()),
            false => Miss::Final(error),
        }
    }
}

fn is_refusal(status: &Status) -> bool {
    use Code::*;
    let refusals = [
        Unauthenticated,
        FailedPrecondition,
        InvalidArgument,
        OutOfRange,
        Unimplemented,
    ];
    refusals.contains(&status.code())
}

fn turned_away(status: &Status) -> WorkerError {
    WorkerError::TurnedAway(status.message().to_owned())
}

fn random() -> u64 {
    RandomState::new().hash_one(())
}
