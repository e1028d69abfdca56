//! `signoff-gate audit`.

use std::path::PathBuf;
use std::process::ExitCode;

use itertools::Itertools;
use jiff::civil::Date;
use serde_json::Value as Json;

use super::lint::{Recipes, print_error};
use super::output::{exit_code, print, print_json};
use crate::checks::{self, CheckContext, Verdict};
use crate::gather::local::Checkout;
use crate::gather::sandbox::{Limits, Sandbox};
use crate::policy::Exception;
use crate::report;

/// One analysis reads every config, where a pull request has a few.
const LIMITS: Limits = Limits { cpu_seconds: 600, memory_mib: 4096 };

#[derive(clap::Args)]
#[command(
    after_help = "Uncommitted and untracked files are included. Exits 0 for pass, 1 for rejected and 2 for error."
)]
pub struct Args {
    /// The checkout
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The review date [default: today]
    #[arg(long, value_name = "YYYY-MM-DD")]
    as_of: Option<Date>,
    #[command(flatten)]
    recipes: Recipes,
    /// Print one JSON object, as `lint --json` does
    #[arg(long)]
    json: bool,
    /// Print the policy's `exceptions` block that excuses today's findings, and exit 0
    #[arg(long, conflicts_with = "json")]
    exceptions: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (context, verdict) = match audit(&args).await {
        Err(error) if args.json => return print_error(None, &error),
        audited => audited?,
    };
    if args.exceptions {
        print(&block(&checks::excusing(&context, &verdict))?)?;
        return Ok(ExitCode::SUCCESS);
    }
    if args.json {
        print_json(&verdict)?;
    } else {
        print(&report::terminal(&verdict, &context.facts.snapshot))?;
    }
    Ok(exit_code(verdict.decision))
}

async fn audit(args: &Args) -> anyhow::Result<(CheckContext, Verdict)> {
    let (clones, sandbox) = (args.recipes.open()?, Sandbox::of_current_exe()?.with_limits(LIMITS).on_two_threads());
    let mut context = Checkout::open(&args.repo)?.whole(args.as_of, &sandbox).await?;
    clones.add_to(&mut context, super::lint::end_of(args.as_of), &sandbox).await?;
    let verdict = checks::audit(&context, &clones.engines());
    Ok((context, verdict))
}

/// One line for each. JSON's quoting is valid YAML.
fn block(exceptions: &[Exception]) -> serde_json::Result<String> {
    let mut text = if exceptions.is_empty() { "exceptions: []\n" } else { "exceptions:\n" }.to_owned();
    for exception in exceptions {
        let Json::Object(fields) = serde_json::to_value(exception)? else { continue };
        let field = |(key, value): (String, Json)| match value {
            Json::Array(items) if items.len() == 1 => format!("{key}: {}", items[0]),
            Json::Array(items) => format!("{key}: [{}]", items.iter().join(", ")),
            value => format!("{key}: {value}"),
        };
        text += &format!("  - {{{}}}\n", fields.into_iter().map(field).join(", "));
    }
    Ok(text)
}
