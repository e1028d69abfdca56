//! `signoff-gate lint`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::output::{exit_code, print, print_json};
use crate::checks::{self, CheckContext, Decision, Verdict};
use crate::gather::local::{Checkout, RecipeClones};
use crate::gather::sandbox::Sandbox;
use crate::report;

#[derive(clap::Args)]
#[command(
    after_help = "Uncommitted and untracked files are included. Exits 0 for pass, 1 for rejected and 2 for error."
)]
pub struct Args {
    #[command(flatten)]
    proposal: Proposal,
    /// The pull request's number, for its changelog link and its waiver
    #[arg(long, value_name = "N")]
    pr: Option<u64>,
    /// The review date [default: today]
    #[arg(long, value_name = "YYYY-MM-DD")]
    as_of: Option<Date>,
    #[command(flatten)]
    recipes: Recipes,
    /// Print one JSON object, as `check --json` does
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Terminal)]
    format: Format,
}

/// A checkout, as a pull request.
#[derive(clap::Args)]
pub(super) struct Proposal {
    /// The branch that the change will merge into. Its rules apply [default: the default branch]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// The checkout
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
}

#[derive(clap::Args)]
pub(super) struct Recipes {
    /// A clone of the vLLM recipes or of SGLang, with which Check 3 runs too. May be given twice
    #[arg(long, value_name = "DIR")]
    recipes: Vec<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Rows with source excerpts
    Terminal,
    /// Annotations for a GitHub Actions workflow
    Github,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (context, verdict) = match lint(&args).await {
        Err(error) if args.json => return print_error(args.pr, &error),
        linted => linted?,
    };
    match args.format {
        _ if args.json => print_json(&verdict)?,
        Format::Terminal => print(&report::terminal(&verdict, &context.facts.snapshot))?,
        Format::Github => super::output::print_unchanged(&report::annotations(&verdict))?,
    }
    Ok(exit_code(verdict.decision))
}

async fn lint(args: &Args) -> anyhow::Result<(CheckContext, Verdict)> {
    let clones = args.recipes.open()?;
    let mut context = args.proposal.read(args.pr, args.as_of).await?;
    clones.add_to(&mut context, end_of(args.as_of), &Sandbox::of_current_exe()?).await?;
    let verdict = checks::lint_with_recipes(&context, &clones.engines());
    Ok((context, verdict))
}

pub(super) fn print_error(number: Option<u64>, error: &anyhow::Error) -> anyhow::Result<ExitCode> {
    print_json(&Verdict::error("", number, "", format!("{error:#}")))?;
    Ok(exit_code(Decision::Error))
}

pub(super) fn end_of(day: Option<Date>) -> Option<Timestamp> {
    TimeZone::UTC.to_timestamp(day?.at(23, 59, 59, 0)).ok()
}

impl Proposal {
    pub async fn read(&self, number: Option<u64>, as_of: Option<Date>) -> anyhow::Result<CheckContext> {
        let mut checkout = Checkout::open(&self.repo)?;
        let base = match &self.base {
            Some(base) => base,
            None => checkout.default_branch().context("name the branch to compare with, using `--base REF`")?,
        };
        let snapshot = checkout.proposal(base)?;
        let policy =
            checkout.policy(&snapshot.main, None).with_context(|| format!("the policy of `{base}` is not valid"))?;
        let date = as_of.unwrap_or_else(|| policy.today());
        checkout.context(snapshot, policy.into(), number, date, &Sandbox::of_current_exe()?.on_two_threads()).await
    }
}

impl Recipes {
    pub fn open(&self) -> anyhow::Result<RecipeClones> {
        RecipeClones::open(&self.recipes).context("could not use `--recipes`")
    }
}
