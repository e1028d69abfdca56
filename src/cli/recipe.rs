//! `signoff-gate recipe`: Check 3 for any link, before anyone signs.

use std::process::ExitCode;

use anyhow::{Context, bail};
use serde_json::json;

use super::output::{exit_code, print, print_json};
use crate::checks::{CheckContext, Decision, Outcome, Status};
use crate::gather::Gatherer;
use crate::gather::sandbox::Sandbox;
use crate::github::{Client, PullRef};
use crate::recipe::links;
use crate::report;

#[derive(clap::Args)]
#[command(
    after_help = "Reads GITHUB_TOKEN and GITHUB_API_URL. Exits 1 if the check would fail, 2 for an error, and 0 otherwise."
)]
pub struct Args {
    /// The pull request's URL, or owner/repo#N
    pull_request: String,
    /// An upstream pull request, file or published page, as a sign-off would link it
    link: String,
    /// Print one JSON object, for errors too
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (context, outcome) = match compare(&args).await {
        Err(error) if args.json => {
            print_json(&json!({ "status": "error", "summary": format!("{error:#}"), "findings": [] }))?;
            return Ok(exit_code(Decision::Error));
        }
        compared => compared?,
    };
    if args.json {
        print_json(&outcome)?;
    } else {
        let details = report::terminal_findings(&outcome.findings, &outcome.summary, &context.facts.snapshot);
        print(&format!("{}: {}\n{details}", outcome.status.label(), report::plain(&outcome.summary)))?;
    }
    Ok(exit_code(if outcome.status == Status::Fail { Decision::Rejected } else { Decision::Pass }))
}

async fn compare(args: &Args) -> anyhow::Result<(CheckContext, Outcome)> {
    let pull: PullRef = args.pull_request.parse().map_err(anyhow::Error::msg)?;
    if links::references(&args.link).is_empty() {
        bail!(
            "{:?} is not a link to a recipe; give one such as vllm-project/recipes#673, \
             https://recipes.vllm.ai/<Org>/<Model> or https://docs.sglang.io/cookbook/<page>",
            args.link
        );
    }
    let client = Client::from_env()?;
    let gatherer = Gatherer::new(Sandbox::of_current_exe()?);
    let context = super::check::gather(&gatherer, &client, &pull, None).await;
    let context = context.map_err(|failure| anyhow::anyhow!(report::plain(&failure.to_string())))?;
    let outcome = gatherer.resolver.compare(&client, &gatherer.sandbox, &context, &args.link).await;
    Ok((context, outcome.context("could not follow the link")?))
}
