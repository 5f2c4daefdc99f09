//! `run`, `audit` and `predict`: a coordinator for one job, with a worker in the same process.

use super::listening::ListenOptions;
use super::progress::{Progress, headline};
use super::slurm::{Fleet, SlurmOptions};
use super::{block_on, interruption, reports, slots::SlotOptions};
use crate::failure::Failure;
use anyhow::anyhow;
use linkfold_coordinator::{Coordinator, Credentials, Error, LOCAL_WORKER, Proposal, StoreError};
use linkfold_proto::{Access, RunState, RunStatus};
use linkfold_study::Job;
use linkfold_worker::{Resources, Source, Worker, WorkerError};
use std::path::{Path, PathBuf};
use std::{future::pending, net::Ipv4Addr, time::Duration};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tracing::{instrument::WithSubscriber, subscriber::NoSubscriber};

/// The name of the one run in a folder's store.
const RUN: &str = "run";
const REFRESH: Duration = Duration::from_millis(250);
/// How long workers have to hear that no work remains. A later one reads it in the access file.
const FAREWELL: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct RunOptions {
    /// The study file
    study: PathBuf,
    /// The folder for the results and the report
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    slots: SlotOptions,
    #[command(flatten)]
    network: ListenOptions,
    #[command(flatten)]
    slurm: SlurmOptions,
    /// Print summary.json in place of the table
    #[arg(long)]
    json: bool,
}

impl RunOptions {
    /// Computes what the folder lacks of the study's job, and writes the report there.
    pub fn run(mut self, load: impl FnOnce(&Path) -> Result<Job, Failure>) -> Result<(), Failure> {
        // The self-test is done by the time the data has been read.
        std::thread::spawn(linkfold_models::fingerprint);
        let job = load(&self.study)?;
        if self.is_alone() || self.slurm.workers.is_some() {
            self.check_programs(&job)?;
        }
        if self.slurm.workers.is_some() {
            // This is a login node, which is not for computing and which the others must reach.
            self.slots.jobs.get_or_insert(0);
            (self.network.listen).get_or_insert((Ipv4Addr::UNSPECIFIED, 0).into());
        }
        let resources = self.slots.resources()?;
        let coordinator = block_on(compute(job.clone(), &self, resources))?;
        // The store is held until the report is written, so that no other process writes one too.
        let store = coordinator.close();
        let run = store.collect(RUN, Some(job))?;
        reports::publish(&run, Some(&self.out), self.json)?;
        reports::verdict(&run.ending.unwrap_or_default(), &run.results.failures)
    }

    /// Whether no other worker is expected.
    fn is_alone(&self) -> bool {
        self.network.listen.is_none() && self.slots.jobs != Some(0)
    }

    fn check_programs(&self, job: &Job) -> Result<(), Failure> {
        let is_offered = |name| self.slots.models.iter().any(|offer| offer.name == name);
        let mut needed = job.plan.series.iter().filter_map(|series| series.program());
        match needed.find(|&name| !is_offered(name)) {
            Some(name) => Err(Failure::bad_input(format!(
                "no worker offers the external model `{name}`; add --model {name}=COMMAND, \
                 or --listen for workers that have it"
            ))),
            None => Ok(()),
        }
    }

    /// Says where the run stands, and calls for workers if it needs any.
    fn welcome(
        &self,
        status: RunStatus,
        access: &Access,
        access_file: &Path,
    ) -> Result<Option<Fleet>, Failure> {
        if status.reused > 0 {
            let (done, tasks) = (status.reused, status.tasks);
            tracing::info!("resuming: {done} of {tasks} tasks are done");
        }
        if status.state() != RunState::Running {
            return Ok(None);
        }
        if !self.is_alone() {
            let (address, file) = (&access.address, access_file.display());
            tracing::info!(
                address,
                "workers can join with: linkfold worker --access {file}"
            );
        }
        self.slurm.launch(access_file, self.slots.worker_flags())
    }
}

/// Returns once the run has ended and that is on disk.
async fn compute(
    job: Job,
    options: &RunOptions,
    resources: Resources,
) -> Result<Coordinator, Failure> {
    let (out, interrupted) = (&options.out, interruption()?);
    let mut coordinator = options.network.coordinator(out)?;
    let dataset = job.dataset.clone();
    let mut proposal = Proposal::new(RUN.to_owned(), job, linkfold_models::fingerprint());
    proposal.programs = resources.programs.versions();
    let dataset_hash = proposal.dataset_hash();
    (coordinator.run_only(proposal).await).map_err(|error| cannot_resume(out, error))?;
    let mut credentials = Credentials::of_folder(out).map_err(Failure::of_coordinator)?;
    let local = (options.network.serve(&mut coordinator, &credentials)).await?;

    let mut local_worker = JoinSet::new();
    if resources.slots > 0 {
        let mut access = credentials.access.clone();
        (access.address, access.finished) = (local.to_string(), false);
        let worker = Worker {
            name: linkfold_worker::host_name() + LOCAL_WORKER,
            source: Source::Local(access, dataset_hash, dataset),
            resources,
            cache: None,
            give_up_after: Duration::MAX,
            grace: Duration::ZERO,
        };
        // The coordinator's log has all that this worker's would.
        local_worker.spawn(worker.work(pending()).with_subscriber(NoSubscriber::new()));
    }
    options.network.announce(&mut credentials.access, local);
    let access_file = credentials.publish(out)?;
    let status = || coordinator.status(RUN).unwrap_or_default();
    let mut fleet = options.welcome(status(), &credentials.access, &access_file)?;
    let out_of_workers = async { Some(fleet.as_mut()?.tend(status).await) };

    let stopped = tokio::select! {
        followed = follow(&coordinator, &mut local_worker, options.is_alone()) => followed.err(),
        fault = coordinator.fault() => Some(anyhow!(fault)),
        Some(cause) = out_of_workers => Some(cause),
        () = interrupted => Some(anyhow!("interrupted")),
    };
    if let Some(cause) = stopped {
        drop(fleet);
        let done = headline(&RunStatus {
            seconds_left: None,
            ..status()
        });
        coordinator.close();
        return Err(anyhow!("{cause}. {done}; the same command goes on from there").into());
    }
    let farewell = coordinator.dismiss_workers();
    credentials.access.finished = true;
    credentials.publish(out)?;
    let _ = timeout(FAREWELL, farewell).await;
    Ok(coordinator)
}

fn cannot_resume(out: &Path, error: Error) -> Failure {
    match error {
        Error::Store(StoreError::Changed(how)) => Failure::bad_input(format!(
            "{} holds results that this study cannot go on from: {how}. Choose another --out",
            out.display()
        )),
        Error::OtherRuns => Failure::bad_input(format!(
            "{} holds a lasting coordinator's runs. Choose another --out, \
             or start that coordinator and submit the study to it",
            out.display()
        )),
        error => Failure::of_coordinator(error),
    }
}

/// Shows progress until the run ends, or its own worker fails.
async fn follow(
    coordinator: &Coordinator,
    local_worker: &mut JoinSet<Result<(), WorkerError>>,
    is_alone: bool,
) -> anyhow::Result<()> {
    let mut progress = Progress::start();
    loop {
        tokio::select! {
            _ = coordinator.ending(RUN) => return Ok(()),
            Some(ended) = local_worker.join_next() => ended??,
            () = sleep(REFRESH) => {}
        }
        let status = coordinator.status(RUN).unwrap_or_default();
        progress.show(&status);
        if is_alone && status.running == 0 {
            coordinator.set_aside_waiting(RUN);
        }
    }
}
