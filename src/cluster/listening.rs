//! The flags that say how a coordinator is reached, shared by `run` and `coordinator`.

use super::duration;
use crate::failure::Failure;
use linkfold_coordinator::{Coordinator, Credentials, Store};
use linkfold_proto::Access;
use rustix::process::{Resource, Signal, getrlimit, setrlimit};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::{path::Path, time::Duration};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};

const SHORTEST_LEASE: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct ListenOptions {
    /// Where workers connect, such as 0.0.0.0:7070; port 0 takes a free one [default: loopback]
    #[arg(long, value_name = "ADDR", value_parser = socket)]
    pub listen: Option<SocketAddr>,
    /// The HOST or HOST:PORT to write into the access file [default: this host's name]
    #[arg(long, value_name = "HOST", value_parser = advertised)]
    pub advertise: Option<Advertised>,
    /// Serve /healthz and Prometheus's /metrics here, over plain HTTP
    #[arg(long, value_name = "ADDR", value_parser = socket)]
    metrics: Option<SocketAddr>,
    /// How long a worker may be silent before its tasks go to others
    #[arg(long, value_name = "TIME", value_parser = lease, default_value = "30s")]
    lease: Duration,
}

#[derive(Clone)]
pub struct Advertised {
    pub host: String,
    pub port: Option<u16>,
}

impl ListenOptions {
    /// Takes the store in `folder`, which no other process can have from then on.
    pub(super) fn coordinator(&self, folder: &Path) -> Result<Coordinator, Failure> {
        // With a handler, a limit on file sizes is an error like a full disk, and no crash.
        let _ = signal(SignalKind::from_raw(Signal::XFSZ.as_raw()))?;
        // Each worker takes a descriptor, and the usual soft limit is 1024.
        let mut descriptors = getrlimit(Resource::Nofile);
        descriptors.current = descriptors.maximum;
        let _ = setrlimit(Resource::Nofile, descriptors);
        let store = Store::create(folder).map_err(Failure::of_coordinator)?;
        Ok(Coordinator::new(store, self.lease))
    }

    /// Opens the ports, and returns the address at which this machine reaches the service.
    pub(super) async fn serve(
        &self,
        coordinator: &mut Coordinator,
        credentials: &Credentials,
    ) -> Result<SocketAddr, Failure> {
        let listener = bind(self.listen.unwrap_or((Ipv4Addr::LOCALHOST, 0).into())).await?;
        let bound = listener.local_addr()?;
        coordinator
            .serve(listener, credentials)
            .map_err(Failure::of_coordinator)?;
        if let Some(address) = self.metrics {
            let listener = bind(address).await?;
            tracing::info!(address = %listener.local_addr()?, "serving metrics");
            coordinator.serve_metrics(listener);
        }
        Ok(match bound {
            _ if !bound.ip().is_unspecified() => bound,
            SocketAddr::V4(_) => (Ipv4Addr::LOCALHOST, bound.port()).into(),
            SocketAddr::V6(_) => (Ipv6Addr::LOCALHOST, bound.port()).into(),
        })
    }

    /// Says in `access` where others reach the service that this machine reaches at `local`.
    pub(super) fn announce(&self, access: &mut Access, local: SocketAddr) {
        access.finished = false;
        if access.fixed_address && self.advertise.is_none() && self.listen.is_some() {
            return;
        }
        access.fixed_address = false;
        access.address = match (&self.advertise, self.listen) {
            (Some(Advertised { host, port }), _) => {
                format!("{host}:{}", port.unwrap_or(local.port()))
            }
            (None, Some(listen)) if listen.ip().is_unspecified() => {
                format!("{}:{}", linkfold_worker::host_name(), local.port())
            }
            (None, _) => local.to_string(),
        };
    }
}

async fn bind(address: SocketAddr) -> Result<TcpListener, Failure> {
    let refuse = |error| Failure::bad_input(format!("cannot listen on {address}: {error}"));
    TcpListener::bind(address).await.map_err(refuse)
}

fn socket(text: &str) -> Result<SocketAddr, String> {
    let addresses = text.to_socket_addrs().map(|mut all| all.next());
    (addresses.ok().flatten()).ok_or("expected HOST:PORT, such as 0.0.0.0:7070".to_owned())
}

pub(super) fn advertised(text: &str) -> Result<Advertised, String> {
    let split = text.rsplit_once(':').filter(|_| !text.ends_with(']'));
    let (host, port) = split.map_or((text, None), |(host, port)| (host, Some(port)));
    let in_brackets = host.strip_prefix('[').and_then(|ip| ip.strip_suffix(']'));
    let is_name = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    let is_host = match in_brackets {
        Some(ip) => ip.parse::<Ipv6Addr>().is_ok(),
        None => !host.is_empty() && host.chars().all(is_name),
    };
    match port.map(str::parse).transpose() {
        Ok(port) if is_host && port != Some(0) => Ok(Advertised {
            host: host.to_owned(),
            port,
        }),
        _ => Err("expected HOST or HOST:PORT, such as login1:7070".to_owned()),
    }
}

fn lease(text: &str) -> Result<Duration, String> {
    match duration(text)? {
        lease if lease < SHORTEST_LEASE => Err(format!("the least is {SHORTEST_LEASE:?}")),
        lease => Ok(lease),
    }
}
