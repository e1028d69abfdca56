//! The command line: one file for each subcommand.

mod analyse;
mod check;
mod completions;
mod demo;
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

#[derive(Parser)]
#[command(name = "signoff-gate", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Judge one pull request on GitHub, writing nothing
    Check(check::Args),
    /// Run the checks that need no GitHub on a local checkout
    Lint(lint::Args),
    /// Print what each row of a config would run
    Launch(launch::Args),
    /// Compare a pull request's launches with an upstream recipe
    Recipe(recipe::Args),
    /// Lint each merged commit of a clone by the rules of its day
    Replay(replay::Args),
    /// Validate or print the policy
    Policy(policy::Args),
    /// Receive webhooks and publish verdicts
    Serve(serve::Args),
    /// List stored verdicts
    History(history::Args),
    /// Derive a stored verdict again, offline
    Verify(verify::Args),
    /// List the queue's jobs, and retry dead ones
    Queue(queue::Args),
    /// Create the GitHub App and write its settings
    Setup(setup::Args),
    /// Check an installation, and say how to mend it
    Doctor(doctor::Args),
    /// Play a pull request through the real server, on loopback
    Demo(demo::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// The child process in which untrusted files are read
    #[command(hide = true)]
    Analyse(analyse::Args),
}

pub fn main() -> ExitCode {
    run(Cli::parse().command).unwrap_or_else(|error| {
        anstream::eprintln!("error: {error:#}");
        output::exit_code(Decision::Error)
    })
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Check(args) => block_on(check::run(args)),
        Command::Lint(args) => block_on(lint::run(args)),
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
        Command::Analyse(args) => analyse::run(args),
    }
}

fn block_on(command: impl Future<Output = anyhow::Result<ExitCode>>) -> anyhow::Result<ExitCode> {
    tokio::runtime::Runtime::new()?.block_on(command)
}
