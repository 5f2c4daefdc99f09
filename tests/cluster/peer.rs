//! A worker played by the test, which speaks the protocol and can get it wrong.

use crate::support::Scratch;
use linkfold_models::{Context, Unwatched};
use linkfold_proto::{
    Access, Bytes, Client, FromWorker, Hello, Lease, Outcomes, Report, ToWorker, fetch,
    from_worker, report::Verdict, to_worker,
};
use linkfold_study::{Dataset, Evaluator, Plan, TaskId};
use std::sync::{Arc, LazyLock};
use tokio::runtime::Runtime;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Status, Streaming};

pub fn wait<T>(work: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
    RUNTIME.block_on(work)
}

pub fn access(scratch: &Scratch) -> Access {
    Access::read(&scratch.path("out/access.json")).unwrap()
}

pub fn hello(name: &str) -> Hello {
    Hello {
        name: name.to_owned(),
        instance: name.bytes().map(u64::from).sum(),
        slots: 1,
        fingerprint: Bytes::copy_from_slice(&linkfold_models::fingerprint().0),
        ..Hello::default()
    }
}

pub struct Peer {
    client: Client,
    sender: UnboundedSender<FromWorker>,
    orders: Streaming<ToWorker>,
}

impl Peer {
    pub fn join(scratch: &Scratch, hello: Hello) -> Self {
        let mut client = wait(access(scratch).connect()).unwrap();
        let (sender, outgoing) = unbounded_channel();
        let reply = wait(client.work(UnboundedReceiverStream::new(outgoing)));
        let peer = Self {
            client,
            sender,
            orders: reply.unwrap().into_inner(),
        };
        peer.send(from_worker::Message::Hello(hello));
        peer
    }

    pub fn send(&self, message: from_worker::Message) {
        self.sender.send(message.into()).unwrap();
    }

    fn first<T>(&mut self, pick: impl Fn(to_worker::Message) -> Option<T>) -> Result<T, Status> {
        loop {
            let order = wait(self.orders.message())?.expect("the stream goes on");
            if let Some(picked) = order.message.and_then(&pick) {
                return Ok(picked);
            }
        }
    }

    pub fn lease(&mut self) -> Lease {
        let lease = self.first(|order| match order {
            to_worker::Message::Lease(lease) => Some(lease),
            _ => None,
        });
        lease.unwrap()
    }

    /// Waits for an acknowledgement, or for the end of the stream with its reason.
    pub fn acknowledgement(&mut self) -> Result<(), Status> {
        self.first(|order| matches!(order, to_worker::Message::Acknowledge(_)).then_some(()))
    }

    /// The outcome of the lease's first task, with the model's scores multiplied by `factor`.
    pub fn compute(&mut self, lease: &Lease, factor: f64) -> Vec<u8> {
        let (mut dataset, mut plan) = (Vec::new(), Vec::new());
        wait(fetch(&mut self.client, &lease.dataset_hash, &mut dataset)).unwrap();
        wait(fetch(&mut self.client, &lease.plan_hash, &mut plan)).unwrap();
        let dataset = Dataset::decode(&dataset).unwrap();
        let plan = Plan::decode(&plan, &dataset).unwrap();
        let evaluator = Evaluator::new(Arc::new(dataset), Arc::new(plan));
        let (series, index) = lease.batch.map(|b| (b.series, b.first)).unwrap();
        let outcome = evaluator.run(TaskId { series, index }, None, |setting, training, seed| {
            let (model, monitor) = (linkfold_models::build(setting).unwrap(), &Unwatched(1));
            let scores = model.score(training, &Context { seed, monitor });
            scores.map(|scores| scores * factor)
        });
        outcome.unwrap().encode()
    }

    /// Reports on a lease of one task.
    pub fn deliver(&self, lease: &Lease, outcome: Vec<u8>) {
        self.send(from_worker::Message::Report(Report {
            number: 1,
            attempt: lease.attempt,
            batch: lease.batch,
            verdict: Some(Verdict::Outcomes(Outcomes {
                encoded: vec![outcome.into()],
                nanoseconds: vec![1_000_000],
                varies: false,
            })),
        }));
    }
}
