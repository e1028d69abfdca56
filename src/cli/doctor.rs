//! `signoff-gate doctor`: check an installation, and say how to fix any problem.

use std::process::ExitCode;

use super::output::{print, print_json};
use crate::install::doctor;

#[derive(clap::Args)]
#[command(
    after_help = "Reads the settings of `serve`, and changes nothing. Exits 1 if a check fails, and 0 if there are only warnings."
)]
pub struct Args {
    /// Check only this repository [default: all that the App is installed on]
    #[arg(value_name = "OWNER/REPO")]
    repository: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let report = doctor::diagnose(args.repository.as_deref().map(str::trim)).await;
    if args.json {
        print_json(&report)?;
    } else {
        print(&report.terminal())?;
    }
    Ok(if report.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
