//! One connection's traffic: leases and acknowledgements in, reports and heartbeats out.

use crate::ledger::Ledger;
use linkfold_proto::report::Verdict;
use linkfold_proto::{
    CHUNK, Client, ERROR_CHARACTERS, Empty, FromWorker, Heartbeat, Hello, Report, ToWorker, chunks,
    from_worker, to_worker,
};
use std::{pin::Pin, time::Duration};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::time::{Instant, MissedTickBehavior, interval, sleep, timeout};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Status, Streaming};

/// How long a worker that leaves waits for its last words to arrive.
const FAREWELL: Duration = Duration::from_secs(2);

pub(crate) struct Session {
    sender: UnboundedSender<FromWorker>,
    orders: Streaming<ToWorker>,
    heartbeat: Duration,
}

pub(crate) enum End {
    Dismissed,
    Stopped,
    Broken(Status),
}

impl Session {
    pub async fn open(client: &mut Client, hello: Hello) -> Result<Self, Status> {
        let (sender, outgoing) = unbounded_channel();
        let _ = sender.send(from_worker::Message::Hello(hello).into());
        let reply = client.work(UnboundedReceiverStream::new(outgoing)).await?;
        let mut orders = reply.into_inner();
        let Some(to_worker::Message::Welcome(welcome)) = next(&mut orders).await? else {
            return Err(Status::unavailable("the coordinator sent no welcome"));
        };
        Ok(Self {
            sender,
            orders,
            heartbeat: Duration::from_millis(welcome.heartbeat_milliseconds.max(1).into()),
        })
    }

    pub async fn run(
        mut self,
        ledger: &mut Ledger,
        mut stop: Pin<&mut impl Future<Output = ()>>,
        grace: Duration,
    ) -> End {
        for report in &ledger.unacknowledged {
            self.send_report(report.clone());
        }
        let mut heartbeats = interval(self.heartbeat);
        heartbeats.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let (mut is_leaving, mut deadline) = (false, Box::pin(sleep(Duration::ZERO)));
        while !(is_leaving && ledger.is_settled()) {
            tokio::select! {
                biased;
                () = &mut stop, if !is_leaving => {
                    is_leaving = true;
                    deadline.as_mut().reset(Instant::now() + grace);
                    self.send(from_worker::Message::Leaving(Empty {}));
                    tracing::info!(?grace, "leaving");
                }
                _ = heartbeats.tick() => {
                    let folds = ledger.progress();
                    self.send(from_worker::Message::Heartbeat(Heartbeat { folds }));
                }
                order = next(&mut self.orders) => match order {
                    Ok(Some(to_worker::Message::Dismiss(_))) => return End::Dismissed,
                    Ok(order) => order.into_iter().for_each(|order| obey(ledger, order)),
                    Err(_) if is_leaving => return End::Stopped,
                    Err(status) => return End::Broken(status),
                },
                report = ledger.next_report() => match report.verdict {
                    // The signal that stops a worker often reaches its programs too.
                    Some(Verdict::Failed(_)) if is_leaving => ledger.revoke(report.attempt),
                    _ => self.send_report(ledger.enter(report)),
                },
                () = &mut deadline, if is_leaving => break,
            }
        }
        drop(self.sender);
        let closed = async { while next(&mut self.orders).await.is_ok() {} };
        let _ = timeout(FAREWELL, closed).await;
        End::Stopped
    }

    /// A broken connection shows in its orders.
    fn send(&self, message: from_worker::Message) {
        let _ = self.sender.send(message.into());
    }

    fn send_report(&self, mut report: Report) {
        match &mut report.verdict {
            Some(Verdict::Outcomes(outcomes)) => {
                let first = &mut outcomes.encoded[0];
                let pieces = first.split_to(first.len().saturating_sub(CHUNK));
                chunks(pieces).for_each(|piece| self.send(from_worker::Message::Piece(piece)));
            }
            Some(Verdict::Failed(error)) => *error = error.chars().take(ERROR_CHARACTERS).collect(),
            _ => {}
        }
        self.send(from_worker::Message::Report(report));
    }
}

/// `None` for an order that this release does not know.
async fn next(orders: &mut Streaming<ToWorker>) -> Result<Option<to_worker::Message>, Status> {
    let order = orders.message().await?;
    let order = order.ok_or_else(|| Status::unavailable("the coordinator closed the stream"))?;
    Ok(order.message)
}

fn obey(ledger: &mut Ledger, order: to_worker::Message) {
    use to_worker::Message::*;
    match order {
        Lease(lease) => ledger.accept(lease),
        Revoke(attempt) => ledger.revoke(attempt),
        Acknowledge(number) => ledger.acknowledge(number),
        Forget(run) => ledger.forget(run),
        Welcome(_) | Dismiss(_) => {}
    }
}
