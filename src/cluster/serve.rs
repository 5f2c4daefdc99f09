//! `worker`, `coordinator` and `access`: the processes of a lasting cluster, and their credentials.

use super::listening::{Advertised, ListenOptions, advertised};
use super::{block_on, duration, interruption, slots::SlotOptions};
use crate::{failure::Failure, output::print};
use anyhow::anyhow;
use linkfold_coordinator::Credentials;
use linkfold_worker::{Source, Worker, WorkerError};
use std::{path::PathBuf, time::Duration};

#[derive(clap::Args)]
pub struct WorkerOptions {
    /// The coordinator's access.json; it need not exist yet
    #[arg(long, value_name = "FILE", env = "LINKFOLD_ACCESS")]
    access: PathBuf,
    #[command(flatten)]
    slots: SlotOptions,
    /// What logs, `status` and timings.json call this worker [default: HOST:PID]
    #[arg(long)]
    name: Option<String>,
    /// Keep data sets in this folder, so that later workers need not fetch them
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Exit with 1 after this long without a coordinator
    #[arg(long, value_name = "TIME", value_parser = duration, default_value = "10m")]
    give_up_after: Duration,
    /// How long running folds have to finish after SIGTERM, before they are handed back
    #[arg(long, value_name = "TIME", value_parser = duration, default_value = "2s")]
    grace: Duration,
}

impl WorkerOptions {
    pub fn run(self) -> Result<(), Failure> {
        if self.slots.jobs == Some(0) {
            return Err(Failure::bad_input("a worker needs --jobs of at least 1"));
        }
        let worker = Worker {
            name: self.name.unwrap_or_else(worker_name),
            source: Source::File(self.access),
            resources: self.slots.resources()?,
            cache: self.cache,
            give_up_after: self.give_up_after,
            grace: self.grace,
        };
        block_on(async {
            // On the runtime's own thread, a message need not cross to another to be handled.
            match tokio::spawn(worker.work(interruption()?)).await? {
                Ok(()) => {
                    tracing::info!("no work remains");
                    Ok(())
                }
                Err(stopped @ WorkerError::Stopped) => {
                    tracing::info!("{stopped}");
                    Err(Failure::Stopped)
                }
                Err(WorkerError::Access(error)) => Err(Failure::bad_input(error)),
                Err(error) => Err(error.into()),
            }
        })
    }
}

fn worker_name() -> String {
    format!("{}:{}", linkfold_worker::host_name(), std::process::id())
}

#[derive(clap::Args)]
pub struct CoordinatorOptions {
    /// The folder for its store and its access file
    #[arg(long, value_name = "DIR")]
    state: PathBuf,
    #[command(flatten)]
    network: ListenOptions,
    /// Use this file from `linkfold access`, and the key beside it, and write to neither
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with = "advertise",
        requires = "listen"
    )]
    access: Option<PathBuf>,
}

impl CoordinatorOptions {
    pub fn run(self) -> Result<(), Failure> {
        block_on(self.serve())
    }

    async fn serve(self) -> Result<(), Failure> {
        let interrupted = interruption()?;
        let mut coordinator = self.network.coordinator(&self.state)?;
        let credentials = match &self.access {
            Some(file) => Credentials::read(file),
            None => Credentials::of_folder(&self.state),
        };
        let mut credentials = credentials.map_err(Failure::of_coordinator)?;
        coordinator
            .resume_all()
            .await
            .map_err(Failure::of_coordinator)?;
        let local = self.network.serve(&mut coordinator, &credentials).await?;
        let file = match self.access {
            Some(file) => file,
            None => {
                self.network.announce(&mut credentials.access, local);
                credentials.publish(&self.state)?
            }
        };
        let (address, access) = (&credentials.access.address, file.display());
        tracing::info!(address, %access, "the coordinator is ready");
        let ended = tokio::select! {
            fault = coordinator.fault() => {
                Err(anyhow!("{fault}. Start the coordinator again to go on").into())
            }
            () = interrupted => Ok(()),
        };
        coordinator.close();
        ended
    }
}

#[derive(clap::Args)]
pub struct AccessOptions {
    /// The folder for access.json and access.key; credentials that are there are kept
    #[arg(long, short, value_name = "DIR", visible_alias = "state")]
    out: PathBuf,
    /// Where workers will find the coordinator
    #[arg(long, value_name = "HOST:PORT", value_parser = advertised)]
    advertise: Advertised,
}

impl AccessOptions {
    pub fn run(self) -> Result<(), Failure> {
        let Advertised { host, port } = self.advertise;
        let port = port.ok_or_else(|| Failure::bad_input("--advertise needs a port here"))?;
        let mut credentials = Credentials::of_folder(&self.out).map_err(Failure::of_coordinator)?;
        let access = &mut credentials.access;
        access.address = format!("{host}:{port}");
        (access.fixed_address, access.finished) = (true, false);
        print(&format!("{}\n", credentials.publish(&self.out)?.display()))
    }
}
