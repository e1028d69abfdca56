//! `signoff-gate check`: run the checks on one pull request, without writing to GitHub.

use std::process::ExitCode;
use std::time::Duration;

use jiff::civil::Date;

use super::output::{exit_code, print, print_json};
use crate::checks::{CheckContext, Verdict, judge};
use crate::gather::sandbox::Sandbox;
use crate::gather::{Cause, Failure, Gathered, Gatherer, Options};
use crate::github::{Client, PullRef};
use crate::report;

const TIMEOUT: Duration = Duration::from_secs(28);
const MAX_CHANGES: usize = 20;

#[derive(clap::Args)]
#[command(
    after_help = "Reads GITHUB_TOKEN and GITHUB_API_URL. Exits 0 for pass, 1 for rejected, 2 for error and 3 for pending."
)]
pub struct Args {
    /// The pull request's URL, or owner/repo#N
    pull_request: String,
    /// Print one JSON object, for errors too
    #[arg(long)]
    json: bool,
    /// The review date [default: today]
    #[arg(long, value_name = "YYYY-MM-DD")]
    as_of: Option<String>,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    // Arguments are parsed here and not by clap, so that `--json` applies to their errors too.
    let pull = args.pull_request.parse::<PullRef>();
    let read = async {
        let pull = pull.clone().map_err(blocked)?;
        let bad_date = |text: &String| blocked(format!("--as-of takes a date such as 2026-07-23, not {text:?}"));
        let as_of = args.as_of.as_ref().map(|text| text.parse::<Date>().map_err(|_| bad_date(text))).transpose()?;
        let client = Client::from_env().map_err(blocked)?;
        let gatherer = Gatherer::new(Sandbox::of_current_exe().map_err(blocked)?.on_two_threads());
        gather(&gatherer, &client, &pull, as_of).await
    };
    match read.await {
        Ok(context) => {
            let verdict = judge(&context);
            if args.json {
                print_json(&verdict)?
            } else {
                let changes = report::terminal_changes(&verdict.launches, MAX_CHANGES);
                print(&if changes.is_empty() { changes } else { changes + "\n" })?;
                print(&report::terminal(&verdict, &context.facts.snapshot))?
            }
            Ok(exit_code(verdict.decision))
        }
        Err(failure) if args.json => {
            let (repository, number) = pull.map_or((String::new(), None), |pull| (pull.repository, Some(pull.number)));
            let verdict = Verdict::error(
                &repository,
                number,
                failure.pull.as_ref().map_or("", |info| &info.head),
                explain(&failure),
            );
            print_json(&verdict)?;
            Ok(exit_code(verdict.decision))
        }
        Err(failure) => anyhow::bail!(report::plain(&explain(&failure))),
    }
}

/// Reads a pull request for a command: whether it is open or closed, and with a timeout.
pub(super) async fn gather(
    gatherer: &Gatherer,
    client: &Client,
    pull: &PullRef,
    as_of: Option<Date>,
) -> Result<CheckContext, Failure> {
    let options = Options { as_of, ..Options::default() };
    tokio::select! {
        gathered = gatherer.gather(client, pull, &options) => match gathered? {
            Gathered::Ready { context, .. } => Ok(*context),
            Gathered::Inactive(_) => Err(blocked("the pull request is not open")),
        },
        () = gatherer.sandbox.sleep_apart_from_jobs(TIMEOUT) => {
            Err(blocked(format!("timed out after waiting {} s for GitHub", TIMEOUT.as_secs())))
        }
    }
}

fn blocked(cause: impl ToString) -> Failure {
    Failure { pull: None, policy: None, cause: Cause::Blocked(cause.to_string()) }
}

fn explain(failure: &Failure) -> String {
    let hint = match failure.cause.status() {
        Some(401) => ". Set GITHUB_TOKEN to a valid token",
        Some(403) => ". GITHUB_TOKEN must belong to someone with write access to the repository",
        Some(404) if failure.pull.is_none() => {
            ". Check the name and number, and that GITHUB_TOKEN can read the repository"
        }
        _ => "",
    };
    format!("{failure}{hint}")
}
