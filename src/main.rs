//! The command line: arguments, progress and exit codes.

mod cluster;
mod example;
mod failure;
mod inspect;
mod job;

use clap::{Parser, Subcommand};
use failure::Failure;
use std::process::ExitCode;

/// Leak-free, repeatable, distributed cross-validation of link prediction models.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    logs: cluster::Logs,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Inspect(inspect::Command),
    #[command(flatten)]
    Cluster(cluster::Command),
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    cli.logs.start();
    let done = match cli.command {
        Command::Inspect(command) => command.run(),
        Command::Cluster(command) => command.run(),
    };
    done.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
