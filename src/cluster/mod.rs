//! The commands that compute runs, and those that manage them.

mod listening;
mod logs;
mod manage;
mod progress;
mod reports;
mod run;
mod serve;
mod slots;
mod slurm;
mod verify;

pub use logs::{Logs, log_last_words};

use crate::failure::Failure;
use crate::job::{self, Question};
use linkfold_study::Goal;
use std::{io, time::Duration};
use tokio::signal::unix::{SignalKind, signal};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Cross-validate a study's models; run it again to resume, or after adding to the study
    Run(run::RunOptions),
    /// Measure how much of each model's AUC comes from leaks, from degrees and from orphan links
    Audit(run::RunOptions),
    /// Train on all links, and rank the unknown pairs
    Predict {
        #[command(flatten)]
        question: Question,
        #[command(flatten)]
        options: run::RunOptions,
    },
    /// Compute folds for the coordinator that wrote an access file
    Worker(serve::WorkerOptions),
    /// Run a lasting coordinator, to which studies are submitted
    Coordinator(serve::CoordinatorOptions),
    /// Make a coordinator's access file, certificate and key beforehand
    Access(serve::AccessOptions),
    /// Start, resume or grow a run on a lasting coordinator
    Submit(manage::Options),
    /// Show a coordinator's runs and workers
    Status(manage::Target),
    /// Follow a run until it ends
    Watch(manage::Target),
    /// Stop a run; its results stay, and submitting it again resumes it
    Cancel(manage::Target),
    /// Report on a run, finished or not, or set several side by side
    Report(reports::Options),
    /// Recompute a sample of a run's folds, and compare them with the stored results
    Verify(verify::Options),
}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::Run(options) => options.run(|study| job::load(study, Goal::Evaluate)),
            Self::Audit(options) => options.run(|study| job::load(study, Goal::Audit)),
            Self::Predict { question, options } => options.run(|study| question.job(study)),
            Self::Worker(options) => options.run(),
            Self::Coordinator(options) => options.run(),
            Self::Access(options) => options.run(),
            Self::Submit(options) => options.run(),
            Self::Status(target) => block_on(target.status()),
            Self::Watch(target) => block_on(target.watch()),
            Self::Cancel(target) => block_on(target.cancel()),
            Self::Report(options) => options.run(),
            Self::Verify(options) => options.run(),
        }
    }
}

/// Gives the network a thread for every four cores: the slots need the others.
fn block_on<T>(work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads((linkfold_worker::allowed_cores() / 4).clamp(1, 4))
        .enable_all()
        .build()?;
    let done = runtime.block_on(work);
    runtime.shutdown_background();
    done
}

/// Ends at the first Ctrl-C or SIGTERM from now on.
fn interruption() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// `90s`, `10m` or `1h 30m`; a bare number is seconds.
fn duration(text: &str) -> Result<Duration, String> {
    const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).map_err(|error| error.to_string())?,
        Err(_) => humantime::parse_duration(text).map_err(|error| error.to_string())?,
    };
    match duration <= YEAR {
        true => Ok(duration),
        false => Err("the limit is a year".to_owned()),
    }
}
