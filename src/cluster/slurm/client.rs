//! Slurm's own commands, for the jobs of one run. Their name is all that marks them as its own.

use super::roster::{Entry, State};
use std::process::{Command, Stdio};
use std::{env, io, os::unix::process::CommandExt};

#[derive(Debug, thiserror::Error)]
pub enum SlurmError {
    #[error("cannot start {0}: {1}; --slurm needs Slurm's commands on the PATH")]
    Missing(&'static str, io::Error),
    #[error("{0} failed:\n{1}")]
    Refused(&'static str, String),
}

pub struct Client {
    pub job_name: String,
    /// The options of `sbatch`, of which later ones override earlier ones.
    pub options: Vec<String>,
    /// The shell command of a job.
    pub script: String,
}

impl Client {
    /// Submits a job array, and returns the ids of its entries.
    pub fn submit(&self, count: usize) -> Result<Vec<String>, SlurmError> {
        let own = [
            "--parsable".to_owned(),
            format!("--job-name={}", self.job_name),
            format!("--array=0-{}", count - 1),
            format!("--wrap={}", self.script),
        ];
        let answer = call("sbatch", self.options.iter().chain(&own))?;
        // "ID" or "ID;CLUSTER", after whatever a site's wrapper prints.
        let last_line = answer.lines().last().unwrap_or_default();
        let id = last_line.split(';').next().unwrap_or_default();
        Ok((0..count).map(|index| format!("{id}_{index}")).collect())
    }

    /// Slurm forgets an entry some minutes after its end.
    pub fn list(&self) -> Result<Vec<Entry>, SlurmError> {
        let name = format!("--name={}", self.job_name);
        let shape = ["--array", "--noheader", "--format=%i|%T"];
        let filter = ["--me", "--all", "--states=all", &name];
        let listing = call("squeue", filter.iter().chain(&shape))?;
        let entry = |line: &str| {
            let (id, state) = line.trim().split_once('|')?;
            let (id, state) = (id.to_owned(), state_named(state));
            Some(Entry { id, state })
        };
        Ok(listing.lines().filter_map(entry).collect())
    }

    pub fn cancel(&self) -> Result<(), SlurmError> {
        call("scancel", ["--me", &format!("--name={}", self.job_name)]).map(drop)
    }
}

/// A job that is `COMPLETING` is still alive, since Slurm does not yet show how it ended.
fn state_named(name: &str) -> State {
    match name {
        "CANCELLED" | "DEADLINE" => State::Cancelled,
        "BOOT_FAIL" | "COMPLETED" | "FAILED" | "NODE_FAIL" | "OUT_OF_MEMORY" | "PREEMPTED"
        | "REVOKED" | "TIMEOUT" => State::Ended,
        _ => State::Alive,
    }
}

fn call(
    program: &'static str,
    arguments: impl IntoIterator<Item: AsRef<std::ffi::OsStr>>,
) -> Result<String, SlurmError> {
    let mut command = Command::new(program);
    // In a group of its own, Ctrl-C cannot cut a submission short and leave its fate unknown.
    command
        .args(arguments)
        .stdin(Stdio::null())
        .process_group(0);
    // A user's standing filters, such as SQUEUE_PARTITION, would hide jobs.
    for (variable, _) in env::vars_os() {
        let name = variable.to_string_lossy();
        if name.starts_with("SQUEUE_") || name.starts_with("SCANCEL_") {
            command.env_remove(&variable);
        }
    }
    let output = (command.output()).map_err(|error| SlurmError::Missing(program, error))?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
    match output.status.success() {
        true => Ok(text(&output.stdout)),
        false => Err(SlurmError::Refused(program, text(&output.stderr))),
    }
}
