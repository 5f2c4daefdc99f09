//! The commands that look at a study or at data files, and run nothing.

mod check;
mod init;

use crate::output::print_with;
use crate::{failure::Failure, job};
use linkfold_study::Goal;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Read a study and all its files, and say what was read
    Check(check::Options),
    /// Look at data files and write a commented study for them
    Init(init::Options),
    /// Print a study's folds; `scheme = "given"` reads those of k-fold and leave-one-out back
    Folds {
        /// The study file
        study: PathBuf,
    },
}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::Check(options) => check::run(&options),
            Self::Init(options) => init::run(&options),
            Self::Folds { study } => {
                let job = job::load(&study, Goal::Evaluate)?;
                print_with(|stdout| linkfold_report::write_folds(&job, stdout))
            }
        }
    }
}
