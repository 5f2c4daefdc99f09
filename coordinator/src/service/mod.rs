//! The gRPC service, behind TLS and the token.

mod guest;
mod runs;
mod work;

use crate::hub::Hub;
use crate::{Credentials, Error, StoreError};
use linkfold_proto::coordinator_server::{Coordinator, CoordinatorServer};
use linkfold_proto::{
    Chunk, ClusterStatus, FetchRequest, FromWorker, RunName, RunStatus, Submission, ToWorker,
};
use std::{sync::Arc, time::Duration};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, mpsc};
use tokio_stream::{StreamExt, wrappers::ReceiverStream};
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Identity, Server, ServerTlsConfig, server::TcpIncoming};
use tonic::{Request, Response, Status, Streaming};

/// A connection has the lease time to show the token, and at least this long.
const GUEST_TIME: Duration = Duration::from_secs(3);
const PING_INTERVAL: Duration = Duration::from_secs(30);
const CALLS_PER_CONNECTION: u32 = 32;
const HEALTH_REQUEST_BYTES: usize = 1024;

type Reply<T> = Result<Response<T>, Status>;
type Stream<T> = ReceiverStream<Result<T, Status>>;
type Sink<T> = mpsc::Sender<Result<T, Status>>;

/// Only the health service answers without the token.
pub(crate) fn serve(
    hub: Arc<Hub>,
    listener: TcpListener,
    credentials: &Credentials,
) -> Result<impl Future<Output = ()> + use<>, Error> {
    let bearer = format!("Bearer {}", credentials.access.token);
    let check_token = move |request: Request<()>| {
        let given = request.metadata().get("authorization");
        match given.is_some_and(|given| given.as_bytes().ct_eq(bearer.as_bytes()).into()) {
            true => {
                guest::admit(&request);
                Ok(request)
            }
            false => Err(Status::unauthenticated("the token is missing or wrong")),
        }
    };
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(linkfold_proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let own_descriptors = "the descriptors were made by the build";
    let v1 = reflection().build_v1().expect(own_descriptors);
    let v1alpha = reflection().build_v1alpha().expect(own_descriptors);
    let (reporter, health) = tonic_health::server::health_reporter();
    let guest_time = hub.lease_time.max(GUEST_TIME);
    let service = Service {
        hub,
        submitting: Semaphore::new(1),
    };

    let identity = Identity::from_pem(&credentials.access.certificate, &credentials.key);
    let tls = ServerTlsConfig::new().identity(identity);
    let router = Server::builder()
        .tls_config(tls)
        .map_err(|_| Error::UnusableKey)?
        .http2_keepalive_interval(Some(PING_INTERVAL))
        .max_concurrent_streams(CALLS_PER_CONNECTION)
        .add_service(health.max_decoding_message_size(HEALTH_REQUEST_BYTES))
        .add_service(InterceptedService::new(v1, check_token.clone()))
        .add_service(InterceptedService::new(v1alpha, check_token.clone()))
        .add_service(CoordinatorServer::with_interceptor(service, check_token));
    let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
    let incoming = incoming.map(move |stream| stream.map(|s| guest::Guest::new(s, guest_time)));
    Ok(async move {
        reporter.set_serving::<CoordinatorServer<Service>>().await;
        if let Err(error) = router.serve_with_incoming(incoming).await {
            tracing::error!(%error, "the gRPC service has stopped");
        }
    })
}

struct Service {
    hub: Arc<Hub>,
    /// A submission is held in memory, so they take turns.
    submitting: Semaphore,
}

impl Service {
    /// A reply that `produce` writes at the pace of its reader, and ends with its error if any.
    fn stream<T, F>(&self, room: usize, produce: impl FnOnce(Arc<Hub>, Sink<T>) -> F) -> Stream<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<(), Status>> + Send + 'static,
    {
        let (sink, stream) = mpsc::channel(room);
        let producing = produce(self.hub.clone(), sink.clone());
        tokio::spawn(async move {
            if let Err(status) = producing.await {
                let _ = sink.send(Err(status)).await;
            }
        });
        ReceiverStream::new(stream)
    }
}

async fn send<T>(sink: &Sink<T>, message: T) -> Result<(), Status> {
    let sent = sink.send(Ok(message)).await;
    sent.map_err(|_| Status::cancelled("the client has gone"))
}

#[tonic::async_trait]
impl Coordinator for Service {
    type WorkStream = Stream<ToWorker>;
    type FetchStream = Stream<Chunk>;
    type WatchStream = Stream<RunStatus>;
    type CollectStream = Stream<Chunk>;

    async fn work(&self, request: Request<Streaming<FromWorker>>) -> Reply<Self::WorkStream> {
        let serve = |hub, orders| work::serve(hub, request.into_inner(), orders);
        Ok(self.stream(work::UNREAD_ORDERS, serve).into())
    }

    async fn fetch(&self, request: Request<FetchRequest>) -> Reply<Self::FetchStream> {
        let fetch = |hub, sink| runs::fetch(hub, request.into_inner(), sink);
        Ok(self.stream(1, fetch).into())
    }

    async fn submit(&self, request: Request<Streaming<Submission>>) -> Reply<RunStatus> {
        let _turn = self.submitting.acquire().await;
        Ok(runs::submit(&self.hub, request.into_inner()).await?.into())
    }

    async fn get_status(&self, request: Request<RunName>) -> Reply<ClusterStatus> {
        let status = self.hub.cluster_status(&request.get_ref().name);
        Ok(status.map_err(Status::not_found)?.into())
    }

    async fn watch(&self, request: Request<RunName>) -> Reply<Self::WatchStream> {
        let watch = |hub, sink| runs::watch(hub, request.into_inner().name, sink);
        Ok(self.stream(1, watch).into())
    }

    async fn cancel(&self, request: Request<RunName>) -> Reply<RunStatus> {
        Ok(runs::cancel(&self.hub, &request.get_ref().name)
            .await?
            .into())
    }

    async fn collect(&self, request: Request<RunName>) -> Reply<Self::CollectStream> {
        let collect = |hub, sink| runs::collect(hub, request.into_inner().name, sink);
        Ok(self.stream(1, collect).into())
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        match error {
            Error::Store(StoreError::NoSuchRun(why)) => Self::not_found(why),
            Error::Store(StoreError::Changed(how)) => Self::failed_precondition(how),
            Error::Closed => Self::unavailable(error.to_string()),
            _ => Self::internal(error.to_string()),
        }
    }
}
