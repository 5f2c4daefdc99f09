//! `--slurm`: keeps a run's workers in Slurm's queue for as long as the run needs them.

mod client;
mod roster;

use crate::failure::Failure;
use anyhow::{Context, anyhow};
use client::{Client, SlurmError};
use linkfold_proto::RunStatus;
use linkfold_study::Hash;
use linkfold_study::words::counted;
use roster::{Roster, Verdict};
use std::path::{Path, PathBuf};
use std::{env, fs, time::Duration};
use tokio::task::block_in_place;

/// Slurm asks that programs call it sparingly. It remembers an ended job for 300 s by default.
const REVIEW_INTERVAL: Duration = Duration::from_secs(15);

#[derive(clap::Args)]
pub struct SlurmOptions {
    /// Keep this many workers in Slurm's queue until the run ends; --jobs then defaults to 0
    #[arg(long = "slurm", value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub workers: Option<u16>,
    /// Options for each worker's job, such as --time=4:00:00 --cpus-per-task=8
    #[arg(last = true, requires = "workers", value_name = "SBATCH_OPTIONS", value_parser = sbatch_option)]
    sbatch: Vec<String>,
}

/// A run's jobs, which are cancelled when this is dropped.
pub struct Fleet {
    client: Client,
    roster: Roster,
    logs: PathBuf,
}

impl SlurmOptions {
    /// Submits the workers that the queue lacks, if any were asked for.
    pub fn launch(&self, access_file: &Path, flags: Vec<String>) -> Result<Option<Fleet>, Failure> {
        let Some(workers) = self.workers else {
            return Ok(None);
        };
        let access_file = access_file.canonicalize()?;
        let logs = access_file.with_file_name("slurm");
        fs::create_dir_all(&logs).with_context(|| logs.display().to_string())?;
        let (program, access_file) = (text(&env::current_exe()?)?, text(&access_file)?);
        let worker = ["exec", &program, "worker", "--access", &access_file];
        let words = worker.into_iter().chain(flags.iter().map(String::as_str));
        let output = format!("--output={}/%A_%a.log", text(&logs)?.replace('%', "%%"));
        let client = Client {
            job_name: format!("linkfold-{:.12}", Hash::of(access_file.as_bytes())),
            options: [&[output], &self.sbatch[..]].concat(),
            script: shlex::try_join(words)?,
        };
        let mut roster = Roster::new(workers.into());
        refill(&client, &mut roster, 0).map_err(Failure::bad_input)?;
        Ok(Some(Fleet {
            client,
            roster,
            logs,
        }))
    }
}

impl Fleet {
    /// Replaces workers as they end. Returns only when the run has no hope of any.
    pub async fn tend(&mut self, status: impl Fn() -> RunStatus) -> anyhow::Error {
        loop {
            tokio::time::sleep(REVIEW_INTERVAL).await;
            let RunStatus { done, workers, .. } = status();
            match refill(&self.client, &mut self.roster, done) {
                Ok(Verdict::GiveUp) if workers == 0 => {
                    return anyhow!(
                        "every Slurm worker was cancelled, or kept ending before it finished a \
                         task; see the logs in {}, and allow a --time longer than a fold",
                        self.logs.display()
                    );
                }
                Ok(_) => {}
                Err(error) => tracing::warn!(%error, "Slurm will be asked again"),
            }
        }
    }
}

impl Drop for Fleet {
    fn drop(&mut self) {
        if let Err(error) = block_in_place(|| self.client.cancel()) {
            let name = &self.client.job_name;
            tracing::warn!(%error, "jobs may be left; end them with: scancel --name={name}");
        }
    }
}

fn refill(client: &Client, roster: &mut Roster, tasks_done: u64) -> Result<Verdict, SlurmError> {
    block_in_place(|| {
        let verdict = roster.review(&client.list()?, tasks_done);
        if let Verdict::Submit(count) = verdict {
            roster.submitted(client.submit(count)?);
            let (workers, name) = (counted(count, "worker"), &client.job_name);
            tracing::info!("submitted {workers} to Slurm as {name}");
        }
        Ok(verdict)
    })
}

fn text(path: &Path) -> Result<String, Failure> {
    let refuse = || Failure::bad_input(format!("--slurm needs {} in UTF-8", path.display()));
    Ok(path.to_str().ok_or_else(refuse)?.to_owned())
}

fn sbatch_option(word: &str) -> Result<String, &'static str> {
    match word.starts_with("-M") || word.starts_with("--clusters") {
        true => Err("set SLURM_CLUSTERS instead, so that squeue and scancel follow it too"),
        false => Ok(word.to_owned()),
    }
}
