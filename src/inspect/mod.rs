use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {}
    }
}
