use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {}
    }
}

#[derive(clap::Args)]
pub struct Logs {}

impl Logs {
    pub fn start(&self) {}
}
