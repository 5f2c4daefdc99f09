//! `verify`: recomputes a sample of a run, and checks the report in its folder against its store.

use super::reports::{Found, Origin};
use super::slots::SlotOptions;
use crate::{failure::Failure, output::print};
use anyhow::anyhow;
use linkfold_report::Report;
use linkfold_study::words::{counted, printable};
use linkfold_study::{Goal, Hash, Results};
use linkfold_worker::verify::{Finding, verify};
use serde::Serialize;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::{fs, num::NonZeroUsize};

#[derive(clap::Args)]
pub struct Options {
    /// The run's folder, or with --access or --state its name
    #[arg(required_unless_present = "origin")]
    run: Option<PathBuf>,
    #[command(flatten)]
    origin: Origin,
    /// How many folds of each model to recompute
    #[arg(long, value_name = "N", default_value = "5")]
    sample: NonZeroUsize,
    #[command(flatten)]
    slots: SlotOptions,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Verification {
    /// How many folds gave the stored bytes again.
    same: usize,
    mismatches: Vec<String>,
    /// What the promise of the same bytes does not cover, or this machine cannot recompute.
    notes: Vec<String>,
}

impl Options {
    pub fn run(self) -> Result<(), Failure> {
        let Found { run, home } = self.origin.find(&self.run.unwrap_or_default())?;
        let (results, mut found) = (&run.results, Verification::default());
        let own = linkfold_models::fingerprint();
        if own != results.fingerprint {
            return Err(Failure::bad_input(format!(
                "the run's numerics fingerprint is {} and this linkfold's is {own}; \
                 verify it with the release that made it",
                results.fingerprint
            )));
        }
        if let Some((folder, _store)) = home.filter(|_| run.ending.is_some()) {
            found.check_files(&folder, results);
        }
        let plan = &results.job.plan;
        for (task, finding) in verify(results, self.sample.get(), &self.slots.resources()?) {
            let is_program = plan.series[task.series as usize].program().is_some();
            let task = plan.describe(task);
            match finding {
                Finding::Same => found.same += 1,
                Finding::Different if is_program => (found.notes).push(format!(
                    "{task}: differs, so the program is not deterministic"
                )),
                Finding::Different => {
                    (found.mismatches).push(format!("{task}: differs from the stored result"))
                }
                Finding::Failed(error) => found.mismatches.push(format!("{task}: {error}")),
                Finding::Skipped(why) => found.notes.push(format!("{task}: skipped, as {why}")),
            }
        }
        match self.json {
            true => print(&(serde_json::to_string(&found)? + "\n"))?,
            false => print(&found.in_words())?,
        }
        match found.mismatches.len() {
            0 if found.same == 0 => Err(anyhow!("no fold could be confirmed").into()),
            0 => Ok(()),
            _ => Err(anyhow!("the run does not verify").into()),
        }
    }
}

impl Verification {
    fn in_words(&self) -> String {
        let same = counted(self.same, "recomputed fold");
        let lines = self.mismatches.iter().chain(&self.notes);
        String::from_iter(lines.map(|line| format!("{}\n", printable(line))))
            + &format!("{same} gave the stored bytes\n")
    }

    /// Compares the report in `folder` with the one that the stored results give.
    fn check_files(&mut self, folder: &Path, results: &Results) {
        let summary = Report::new(results).json();
        let parsed = serde_json::from_str::<Value>(&summary).unwrap_or_default();
        let listing = match results.job.plan.goal {
            Goal::Predict(_) => "predictions.tsv",
            _ => "ranks.tsv",
        };
        let summary_hash = Value::from(Hash::of(summary.as_bytes()).to_string());
        for (name, hash) in [
            ("summary.json", &summary_hash),
            (listing, &parsed["digest"]),
        ] {
            match fs::read(folder.join(name)) {
                Ok(bytes) if *hash == Hash::of(&bytes).to_string() => {}
                Ok(_) => (self.mismatches)
                    .push(format!("{name}: differs from what the stored results give")),
                Err(error) => self.notes.push(format!("{name}: not checked: {error}")),
            }
        }
    }
}
