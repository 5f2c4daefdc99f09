//! The command line: arguments, progress and exit codes.

mod catalogue;
mod cluster;
mod example;
mod failure;
mod inspect;
mod job;
mod output;

use clap::{CommandFactory, Parser, Subcommand};
use failure::Failure;
use std::process::ExitCode;

/// The system's allocator hands large blocks back to the kernel, so that each fold would fault its
/// matrices in anew.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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
    Cluster(Box<cluster::Command>),
    /// List the models, with their parameters, defaults and sources
    Models(catalogue::Options),
    /// Print a script that completes linkfold's commands in a shell
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    cli.logs.start();
    let done = match cli.command {
        Command::Inspect(command) => command.run(),
        Command::Cluster(command) => command.run(),
        Command::Models(options) => options.run(),
        Command::Completions { shell } => print_completions(shell),
    };
    done.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn print_completions(shell: clap_complete::Shell) -> Result<(), Failure> {
    // Collected first, since `generate` panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "linkfold", &mut script);
    output::print(&String::from_utf8_lossy(&script))
}
