//! The command line: one file for each subcommand.

mod audit;
mod check;
mod completions;
mod demo;
mod diff;
mod doctor;
mod history;
mod launch;
mod lint;
mod output;
mod policy;
mod queue;
mod recipe;
mod replay;
mod serve;
mod setup;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::checks::Decision;
use crate::gather::sandbox::{self, Limits};

#[derive(Parser)]
#[command(name = "signoff-gate", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the checks on one pull request, without writing to GitHub
    Check(check::Args),
    /// Run the checks that only read files, on a local checkout
    Lint(lint::Args),
    /// Print what a local checkout changes in the launches
    Diff(diff::Args),
    /// Run the checks that only read files, on every config of a checkout
    Audit(audit::Args),
    /// Print what each row of a config would run
    Launch(launch::Args),
    /// Compare a pull request's launches with an upstream recipe
    Recipe(recipe::Args),
    /// Run the checks on past commits, using the policy at each commit
    Replay(replay::Args),
    /// Validate or print the policy
    Policy(policy::Args),
    /// Receive webhooks and publish verdicts
    Serve(serve::Args),
    /// List stored verdicts
    History(history::Args),
    /// Recompute a stored verdict offline and compare
    Verify(verify::Args),
    /// List the queue's jobs, and retry dead ones
    Queue(queue::Args),
    /// Create the GitHub App and write its settings
    Setup(setup::Args),
    /// Check an installation, and say how to fix any problem
    Doctor(doctor::Args),
    /// Run a local demo against a fake GitHub
    Demo(demo::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// The child process that parses untrusted files
    #[command(hide = true)]
    Analyse { cpu_seconds: u64, memory_mib: u64 },
}

pub fn main() -> ExitCode {
    run(Cli::parse().command).unwrap_or_else(|error| {
        anstream::eprintln!("error: {}", output::sanitize(&format!("{error:#}")));
        output::exit_code(Decision::Error)
    })
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Check(args) => block_on(check::run(args)),
        Command::Lint(args) => block_on(lint::run(args)),
        Command::Diff(args) => block_on(diff::run(args)),
        Command::Audit(args) => block_on(audit::run(args)),
        Command::Launch(args) => block_on(launch::run(args)),
        Command::Recipe(args) => block_on(recipe::run(args)),
        Command::Replay(args) => block_on(replay::run(args)),
        Command::Policy(args) => block_on(policy::run(args)),
        Command::Serve(args) => block_on(serve::run(args)),
        Command::History(args) => block_on(history::run(args)),
        Command::Verify(args) => block_on(verify::run(args)),
        Command::Queue(args) => block_on(queue::run(args)),
        Command::Setup(args) => block_on(setup::run(args)),
        Command::Doctor(args) => block_on(doctor::run(args)),
        Command::Demo(args) => block_on(demo::run(args)),
        Command::Completions(args) => completions::run(args),
        Command::Analyse { cpu_seconds, memory_mib } => {
            sandbox::serve(Limits { cpu_seconds, memory_mib })?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn block_on(command: impl Future<Output = anyhow::Result<ExitCode>>) -> anyhow::Result<ExitCode> {
    tokio::runtime::Runtime::new()?.block_on(command)
}
