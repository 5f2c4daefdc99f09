//! The commands that look at a study or at data files, and run nothing.

mod check;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Read a study and all its files, and say what was read
    Check(check::Options),
}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::Check(options) => check::run(&options),
        }
    }
}

fn print(text: &str) -> Result<(), Failure> {
    Ok(std::io::Write::write_all(
        &mut std::io::stdout(),
        text.as_bytes(),
    )?)
}
