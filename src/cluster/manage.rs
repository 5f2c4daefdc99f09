//! `submit`, `status`, `watch` and `cancel`: the commands that talk to a coordinator.

use super::progress::{Progress, details, headline};
use super::{block_on, reports};
use crate::job::{self, Question};
use crate::{failure::Failure, output::print};
use anyhow::anyhow;
use linkfold_coordinator::{Proposal, check_name, remote};
use linkfold_proto::{Access, Client, ClusterStatus, RunName, RunState, RunStatus};
use linkfold_study::Goal;
use linkfold_study::words::{counted, printable};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use tonic::Code;

/// How long `watch` waits for a coordinator to come back.
const OUTAGE: Duration = Duration::from_secs(600);
const RETRY: Duration = Duration::from_millis(500);
const WORKERS_SHOWN: usize = 20;

#[derive(clap::Args)]
#[command(mut_group("Question", |flags| flags.requires("predict")))]
pub struct Options {
    /// The study file
    study: PathBuf,
    #[command(flatten)]
    remote: Remote,
    /// The run's name; give an earlier one to let that run grow [default: from the study]
    #[arg(long, value_parser = check_name)]
    name: Option<String>,
    /// Submit an audit, as `linkfold audit` runs it
    #[arg(long, conflicts_with = "predict")]
    audit: bool,
    /// Submit a prediction, as `linkfold predict` runs it
    #[arg(long)]
    predict: bool,
    #[command(flatten, next_help_heading = "With --predict")]
    question: Question,
}

#[derive(clap::Args)]
struct Remote {
    /// The coordinator's access.json
    #[arg(long, value_name = "FILE", env = "LINKFOLD_ACCESS")]
    access: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct Target {
    /// The run's name, which may be left out if there is only one
    run: Option<String>,
    #[command(flatten)]
    remote: Remote,
}

impl Options {
    /// Prints the run's name, or its status as JSON.
    pub fn run(self) -> Result<(), Failure> {
        let job = match (self.audit, self.predict) {
            (true, _) => job::load(&self.study, Goal::Audit),
            (_, true) => self.question.job(&self.study),
            _ => job::load(&self.study, Goal::Evaluate),
        }?;
        let Remote { access, json } = self.remote;
        let mut proposal = Proposal::new(String::new(), job, linkfold_models::fingerprint());
        proposal.name = (self.name).unwrap_or_else(|| proposal.name_after(&self.study));
        let name = proposal.name.clone();
        let status = block_on(async {
            let submitted = remote::submit(&mut connect(&access).await?, proposal).await;
            submitted.map_err(|status| match status.code() {
                Code::FailedPrecondition => Failure::bad_input(format!(
                    "the run {name} has results that this study cannot go on from: {}. \
                 Choose another --name",
                    status.message()
                )),
                _ => Failure::of_call(status),
            })
        })?;
        show(json, &status, || format!("{name}\n"))
    }
}

impl Target {
    fn name(&self) -> RunName {
        let name = self.run.clone().unwrap_or_default();
        RunName { name }
    }

    pub async fn status(self) -> Result<(), Failure> {
        let mut client = connect(&self.remote.access).await?;
        let reply = client
            .get_status(self.name())
            .await
            .map_err(Failure::of_call)?;
        let cluster = reply.get_ref();
        show(self.remote.json, cluster, || cluster_in_words(cluster))
    }

    pub async fn cancel(self) -> Result<(), Failure> {
        let mut client = connect(&self.remote.access).await?;
        let reply = client.cancel(self.name()).await.map_err(Failure::of_call)?;
        let status = reply.get_ref();
        show(self.remote.json, status, || run_in_words(status))
    }

    /// Once it has seen the run, it waits out a restart of the coordinator.
    pub async fn watch(mut self) -> Result<(), Failure> {
        let (mut progress, mut heard) = (Progress::start(), None);
        let status = loop {
            match self.follow(&mut progress, &mut heard).await {
                Ok(status) => break status,
                Err(Failure::Run(_)) if self.may_come_back(heard) => {
                    tokio::time::sleep(RETRY).await
                }
                Err(failure) => return Err(failure),
            }
        };
        drop(progress);
        show(self.remote.json, &status, || run_in_words(&status))?;
        reports::verdict(&status, &[])
    }

    fn may_come_back(&self, heard: Option<Instant>) -> bool {
        let is_finished = Access::read(&self.remote.access).is_ok_and(|access| access.finished);
        !is_finished && heard.is_some_and(|heard| heard.elapsed() < OUTAGE)
    }

    async fn follow(
        &mut self,
        progress: &mut Progress,
        heard: &mut Option<Instant>,
    ) -> Result<RunStatus, Failure> {
        let mut client = connect(&self.remote.access).await?;
        let mut reply = client.watch(self.name()).await.map_err(Failure::of_call)?;
        while let Some(status) = reply.get_mut().message().await.map_err(Failure::of_call)? {
            if status.state() != RunState::Running {
                return Ok(status);
            }
            if self.remote.json {
                show(true, &status, String::new)?;
            } else {
                progress.show(&status);
            }
            (self.run, *heard) = (Some(status.run), Some(Instant::now()));
        }
        Err(anyhow!("the coordinator has gone").into())
    }
}

pub(super) async fn connect(access_file: &Path) -> Result<Client, Failure> {
    let access = Access::read(access_file).map_err(Failure::bad_input)?;
    access
        .connect()
        .await
        .map_err(|error| match access.finished {
            true => {
                anyhow!("{error}. Its run has ended; `linkfold report` reads its folder").into()
            }
            false => error.into(),
        })
}

/// JSON is one line, so that `watch` gives a line for each update.
fn show(
    json: bool,
    value: &impl serde::Serialize,
    words: impl FnOnce() -> String,
) -> Result<(), Failure> {
    match json {
        true => print(&(serde_json::to_string(value)? + "\n")),
        false => print(&words()),
    }
}

fn run_in_words(status: &RunStatus) -> String {
    let (name, state) = (printable(&status.run), status.state().in_words());
    let details = details(status)
        .into_iter()
        .map(|line| format!("  {line}\n"));
    format!("{name} ({state}): {}\n", headline(status)) + &String::from_iter(details)
}

fn cluster_in_words(ClusterStatus { runs, workers }: &ClusterStatus) -> String {
    let mut words = String::from_iter(runs.iter().map(run_in_words));
    if runs.is_empty() {
        words += "no run\n";
    }
    let slots = workers.iter().map(|worker| worker.slots as usize).sum();
    let (count, slots) = (counted(workers.len(), "worker"), counted(slots, "slot"));
    words += &format!("{count} with {slots}\n");
    for worker in workers.iter().take(WORKERS_SHOWN) {
        let mut line = format!("{}: {} of {} busy", worker.name, worker.busy, worker.slots);
        if !worker.programs.is_empty() {
            line += &format!(", offers {}", worker.programs.join(", "));
        }
        words += &format!("  {}\n", printable(&line));
    }
    if workers.len() > WORKERS_SHOWN {
        words += &format!("  and {} more\n", workers.len() - WORKERS_SHOWN);
    }
    words
}
