//! `signoff-gate lint`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use jiff::civil::Date;

use super::output::{exit_code, print, print_json};
use crate::checks::{self, CheckContext, Decision, Verdict};
use crate::gather::local::Checkout;
use crate::gather::sandbox::Sandbox;
use crate::report;

#[derive(clap::Args)]
#[command(
    after_help = "Uncommitted and untracked files are included. Exits 0 for pass, 1 for rejected and 2 for error."
)]
pub struct Args {
    /// The branch that the change will merge into. Its rules apply [default: the default branch]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// The pull request's number, for its changelog link and its waiver
    #[arg(long, value_name = "N")]
    pr: Option<u64>,
    /// The checkout
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The review date [default: today]
    #[arg(long, value_name = "YYYY-MM-DD")]
    as_of: Option<Date>,
    /// Print one JSON object, as `check --json` does
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Terminal)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Rows with source excerpts
    Terminal,
    /// Annotations for a GitHub Actions workflow
    Github,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let context = match gather(&args).await {
        Ok(context) => context,
        Err(error) if args.json => {
            print_json(&Verdict::error("", args.pr, "", format!("{error:#}")))?;
            return Ok(exit_code(Decision::Error));
        }
        Err(error) => return Err(error),
    };
    let verdict = checks::lint(&context);
    match args.format {
        _ if args.json => print_json(&verdict)?,
        Format::Terminal => print(&report::terminal(&verdict, &context.facts.snapshot))?,
        Format::Github => super::output::print_unchanged(&report::annotations(&verdict))?,
    }
    Ok(exit_code(verdict.decision))
}

async fn gather(args: &Args) -> anyhow::Result<CheckContext> {
    let mut checkout = Checkout::open(&args.repo)?;
    let base = match &args.base {
        Some(base) => base,
        None => checkout.default_branch().context("name the branch to compare with, using `--base REF`")?,
    };
    let snapshot = checkout.proposal(base)?;
    let policy =
        checkout.policy(&snapshot.main, None).with_context(|| format!("the policy of `{base}` is not valid"))?;
    let date = args.as_of.unwrap_or_else(|| policy.today());
    checkout.context(snapshot, policy.into(), args.pr, date, &Sandbox::of_current_exe()?.on_two_threads()).await
}
