//! The commands that look at a study or at data files, and run nothing.

mod check;
mod init;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Read a study and all its files, and say what was read
    Check(check::Options),
    /// Look at data files and write a commented study for them
    Init(init::Options),
}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::Check(options) => check::run(&options),
            Self::Init(options) => init::run(&options),
        }
    }
}
