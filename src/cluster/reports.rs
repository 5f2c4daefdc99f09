//! `report`, and the way from a folder or a coordinator to a run's results.

use super::{block_on, manage::connect, progress::headline};
use crate::{failure::Failure, output::print};
use anyhow::anyhow;
use linkfold_coordinator::{Collected, Store, StoreError, remote};
use linkfold_proto::{Access, RunState, RunStatus};
use linkfold_report::{Comparison, Report};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

/// How long to wait for a store whose holder does not answer.
const PATIENCE: Duration = Duration::from_secs(20);
const RETRY: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Options {
    /// A run's folder, or with --access or --state its name; several are set side by side
    #[arg(value_name = "RUN", required_unless_present = "origin")]
    runs: Vec<PathBuf>,
    #[command(flatten)]
    origin: Origin,
    /// The folder for the report's files [default: a single run's own, if it is not in use]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[group(id = "origin", multiple = false)]
pub struct Origin {
    /// Ask the coordinator of this access.json
    #[arg(long, value_name = "FILE")]
    access: Option<PathBuf>,
    /// Read from the folder of this lasting coordinator
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
}

pub struct Found {
    pub run: Collected,
    /// The run's own folder, with its store, which keeps other processes from writing there.
    pub home: Option<(PathBuf, Store)>,
}

impl Origin {
    /// `run` is a folder, or a name at the coordinator; an empty name means its only run.
    pub fn find(&self, run: &Path) -> Result<Found, Failure> {
        let name = run.to_string_lossy();
        let (folder, name) = match (&self.access, &self.state) {
            (Some(access), _) => return ask(access, &name),
            (None, Some(state)) => (&**state, &*name),
            (None, None) => (run, ""),
        };
        let (access, started) = (folder.join(Access::FILE), Instant::now());
        let store = loop {
            match Store::open(folder) {
                Err(StoreError::InUse(_)) if block_on(connect(&access)).is_ok() => {
                    return ask(&access, name);
                }
                // Whoever has it is starting, ending or reporting.
                Err(StoreError::InUse(_)) if started.elapsed() < PATIENCE => thread::sleep(RETRY),
                store => break store.map_err(Failure::of_coordinator)?,
            }
        };
        Ok(Found {
            run: store.collect(name, None).map_err(Failure::of_coordinator)?,
            home: self.state.is_none().then(|| (folder.into(), store)),
        })
    }
}

fn ask(access: &Path, name: &str) -> Result<Found, Failure> {
    let run = block_on(async {
        let mut client = connect(access).await?;
        (remote::collect(&mut client, name.to_owned()).await).map_err(Failure::of_call)
    });
    run.map(|run| Found { run, home: None })
}

impl Options {
    pub fn run(self) -> Result<(), Failure> {
        if self.runs.len() > 1 {
            return self.compare();
        }
        let run = self.runs.first().cloned().unwrap_or_default();
        self.check_out(&run)?;
        let Found { run, home } = self.origin.find(&run)?;
        let home = home.as_ref().filter(|(_, store)| store.is_writable());
        let home = home.map(|(folder, _)| folder);
        publish(
            &run,
            self.out.as_ref().or(home).map(|out| &**out),
            self.json,
        )
    }

    /// One run's report must not take the place of another's.
    fn check_out(&self, run: &Path) -> Result<(), Failure> {
        let Some(out) = self.out.as_ref().filter(|out| Store::is_in(out)) else {
            return Ok(());
        };
        let own = match (&self.origin.access, &self.origin.state) {
            (Some(access), _) => access.with_file_name("."),
            (None, state) => state.as_deref().unwrap_or(run).into(),
        };
        if own.canonicalize().ok() == out.canonicalize().ok() {
            return Ok(());
        }
        let out = out.display();
        Err(Failure::bad_input(format!(
            "{out} holds another run; choose another --out"
        )))
    }

    fn compare(&self) -> Result<(), Failure> {
        let mut runs = Vec::new();
        for run in &self.runs {
            let results = self.origin.find(run)?.run.results;
            runs.push((run.to_string_lossy().into_owned(), results));
        }
        let comparison = Comparison::new(&runs);
        if let Some(out) = &self.out {
            comparison.write(out)?;
        }
        print(&match self.json {
            true => comparison.json(),
            false => comparison.text(),
        })
    }
}

/// Prints a run's report, and writes its files into `folder`.
pub fn publish(run: &Collected, folder: Option<&Path>, json: bool) -> Result<(), Failure> {
    let report = Report::new(&run.results);
    if let Some(folder) = folder {
        report.write(folder)?;
        run.write_timings(folder)?;
    }
    print(&if json { report.json() } else { report.text() })
}

/// Fails for a run that has ended in any way but with all of its tasks done.
pub fn verdict(ending: &RunStatus, failures: &[String]) -> Result<(), Failure> {
    let done = headline(ending);
    let first = failures
        .first()
        .map(|first| format!(". The first is {first}"));
    Err(Failure::Run(match ending.state() {
        RunState::Done => return Ok(()),
        RunState::Cancelled => anyhow!("the run was cancelled with {done}"),
        RunState::Failed => anyhow!(
            "the run was stopped at {}. One of them computes wrongly; \
             starting the run again recomputes that task",
            linkfold_study::words::printable(ending.error())
        ),
        RunState::Running | RunState::Incomplete => anyhow!(
            "the run is incomplete: {done}. Its report says what is missing, \
             and starting it again gives those tasks another try{}",
            first.unwrap_or_default()
        ),
    }))
}
