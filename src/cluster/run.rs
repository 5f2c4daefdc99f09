//! `run`: a coordinator for one job, with a worker in the same process.

use super::listening::{ListenOptions, refusal};
use super::progress::{Progress, headline};
use super::{block_on, interruption, reports, slots::SlotOptions};
use crate::{failure::Failure, job};
use anyhow::anyhow;
use linkfold_coordinator::{Coordinator, Credentials, Error, LOCAL_WORKER, Proposal, StoreError};
use linkfold_proto::{Access, RunState, RunStatus};
use linkfold_study::{Goal, Job};
use linkfold_worker::{Resources, Source, Worker, WorkerError};
use std::path::{Path, PathBuf};
use std::{future::pending, time::Duration};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tracing::{instrument::WithSubscriber, subscriber::NoSubscriber};

/// The name of the one run in a folder's store.
const RUN: &str = "run";
const REFRESH: Duration = Duration::from_millis(250);
/// How long workers have to hear that no work remains. A later one reads it in the access file.
const FAREWELL: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Options {
    /// The study file
    study: PathBuf,
    #[command(flatten)]
    run: RunOptions,
}

#[derive(clap::Args)]
pub struct RunOptions {
    /// The folder for the results and the report
    #[arg(long, short, value_name = "DIR")]
    pub out: PathBuf,
    #[command(flatten)]
    pub slots: SlotOptions,
    #[command(flatten)]
    pub network: ListenOptions,
    /// Print summary.json in place of the table
    #[arg(long)]
    pub json: bool,
}

impl Options {
    pub fn run(self) -> Result<(), Failure> {
        // The self-test is done by the time the data has been read.
        std::thread::spawn(linkfold_models::fingerprint);
        run_job(job::load(&self.study, Goal::Evaluate)?, self.run)
    }
}

/// Computes what the folder lacks of the job, and writes the report there.
pub fn run_job(job: Job, options: RunOptions) -> Result<(), Failure> {
    run_job_with(job, options, |_| Ok(()))
}

/// `recruit` is given the access file once workers can join, unless nothing is left to do. What it
/// returns is dropped when computing ends, however it ends.
pub fn run_job_with<Guard>(
    job: Job,
    options: RunOptions,
    recruit: impl FnOnce(&Path) -> Result<Guard, Failure>,
) -> Result<(), Failure> {
    let resources = options.slots.resources()?;
    if options.is_alone() {
        check_programs(&job, &resources)?;
    }
    let coordinator = block_on(compute(job.clone(), &options, resources, recruit))?;
    // The store is held until the report is written, so that no other process writes one too.
    let store = coordinator.close();
    let run = store.collect(RUN, Some(job))?;
    reports::publish(&run, Some(&options.out), options.json)?;
    reports::verdict(&run.ending.unwrap_or_default())
}

impl RunOptions {
    /// Whether no other worker is expected.
    fn is_alone(&self) -> bool {
        self.network.listen.is_none() && self.slots.jobs != Some(0)
    }
}

fn check_programs(job: &Job, resources: &Resources) -> Result<(), Failure> {
    let offered = resources.programs.versions();
    let mut needed = job.plan.series.iter().filter_map(|series| series.program());
    match needed.find(|name| !offered.contains_key(*name)) {
        Some(name) => Err(Failure::bad_input(format!(
            "no worker offers the external model `{name}`; add --model {name}=COMMAND, \
             or --listen for workers that have it"
        ))),
        None => Ok(()),
    }
}

/// Returns once the run has ended and that is on disk.
async fn compute<Guard>(
    job: Job,
    options: &RunOptions,
    resources: Resources,
    recruit: impl FnOnce(&Path) -> Result<Guard, Failure>,
) -> Result<Coordinator, Failure> {
    let (out, interrupted) = (&options.out, interruption()?);
    let mut coordinator = options.network.coordinator(out)?;
    let mut credentials = Credentials::of_folder(out).map_err(refusal)?;
    let dataset = job.dataset.clone();
    let mut proposal = Proposal::new(RUN.to_owned(), job, linkfold_models::fingerprint());
    proposal.programs = resources.programs.versions();
    let dataset_hash = proposal.dataset_hash();
    (coordinator.run_only(proposal).await).map_err(|error| cannot_resume(out, error))?;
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
    let recruits = options.welcome(&coordinator, &credentials.access, &access_file, recruit)?;

    let stopped = tokio::select! {
        followed = follow(&coordinator, &mut local_worker, options.is_alone()) => followed.err(),
        fault = coordinator.fault() => Some(anyhow!(fault)),
        () = interrupted => Some(anyhow!("interrupted")),
    };
    if let Some(cause) = stopped {
        drop(recruits);
        let done = headline(&RunStatus {
            seconds_left: None,
            ..coordinator.status(RUN).unwrap_or_default()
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

impl RunOptions {
    /// Says where the run stands, and calls for workers if it needs any.
    fn welcome<Guard>(
        &self,
        coordinator: &Coordinator,
        access: &Access,
        access_file: &Path,
        recruit: impl FnOnce(&Path) -> Result<Guard, Failure>,
    ) -> Result<Option<Guard>, Failure> {
        let status = coordinator.status(RUN).unwrap_or_default();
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
        recruit(access_file).map(Some)
    }
}

fn cannot_resume(out: &Path, error: Error) -> Failure {
    match error {
        Error::Store(StoreError::Changed(how)) => Failure::bad_input(format!(
            "{} holds results that this study cannot go on from: {how}. Choose another --out",
            out.display()
        )),
        error => refusal(error),
    }
}

/// Shows progress until the run ends, or until nothing is left that could end it.
async fn follow(
    coordinator: &Coordinator,
    local_worker: &mut JoinSet<Result<(), WorkerError>>,
    is_alone: bool,
) -> anyhow::Result<()> {
    let (mut progress, mut stalls) = (Progress::start(), 0);
    loop {
        tokio::select! {
            _ = coordinator.ending(RUN) => return Ok(()),
            Some(ended) = local_worker.join_next() => ended??,
            () = sleep(REFRESH) => {}
        }
        let status = coordinator.status(RUN).unwrap_or_default();
        progress.show(&status);
        let is_stalled = is_alone && status.workers > 0 && status.running == 0;
        match status.waiting.first().filter(|_| is_stalled) {
            Some(why) if stalls > 1 => return Err(anyhow!("the run cannot go on: {why}")),
            Some(_) => stalls += 1,
            None => stalls = 0,
        }
    }
}
