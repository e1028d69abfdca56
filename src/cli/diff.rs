//! `signoff-gate diff`.

use std::process::ExitCode;

use anyhow::bail;
use serde::Serialize;

use super::lint::{Proposal, print_error};
use super::output::{print, print_json};
use crate::checks::{CheckContext, launch_changes};
use crate::facts::changes::LaunchChanges;
use crate::report;
use crate::syntax::Problem;

#[derive(clap::Args)]
#[command(after_help = "Uncommitted and untracked files are included. Exits 0, or 2 for an error.")]
pub struct Args {
    #[command(flatten)]
    proposal: Proposal,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Diff<'a> {
    #[serde(flatten)]
    launches: LaunchChanges,
    /// Files that could not be read, so that what they change is unknown.
    problems: &'a [Problem],
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let context = match read(&args).await {
        Err(error) if args.json => return print_error(None, &error),
        context => context?,
    };
    let diff =
        Diff { launches: launch_changes(&context.analysis, &context.policy), problems: &context.analysis.problems };
    if args.json {
        print_json(&diff)?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut text = report::terminal_changes(&diff.launches, usize::MAX);
    text.extend(
        diff.problems.iter().map(|problem| format!("Could not read {}\n", report::printable(&problem.to_string()))),
    );
    print(if text.is_empty() { "No launch differs.\n" } else { &text })?;
    Ok(ExitCode::SUCCESS)
}

async fn read(args: &Args) -> anyhow::Result<CheckContext> {
    let context = args.proposal.read(None, None).await?;
    if let Some(problem) = &context.analysis.stopped {
        bail!("the launches could not be compared: {problem}");
    }
    Ok(context)
}
