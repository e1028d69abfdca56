//! `signoff-gate queue`.

use std::process::ExitCode;

use anyhow::bail;
use jiff::{SignedDuration, Timestamp};

use super::output::{print, print_json};
use crate::report::plain;
use crate::service::database_url;
use crate::store::{MAX_ATTEMPTS, QueuedJob, Store};

#[derive(clap::Args)]
pub struct Args {
    /// Retry a dead job, such as owner/repo#123. With no name, retry every dead job
    #[arg(long, value_name = "JOB", conflicts_with = "json")]
    retry: Option<Option<String>>,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let store = Store::open_existing(&database_url()?).await?;
    if let Some(name) = args.retry {
        match (store.revive(name.as_deref(), MAX_ATTEMPTS).await?, name) {
            (0, Some(name)) => bail!("no dead job is called {name:?}; `signoff-gate queue` lists the jobs"),
            (0, None) => print("No job is dead.\n")?,
            (1, _) => print("1 job will be retried.\n")?,
            (count, _) => print(&format!("{count} jobs will be retried.\n"))?,
        }
    } else if args.json {
        print_json(&store.jobs().await?)?;
    } else {
        print(&table(&store.jobs().await?))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn table(jobs: &[QueuedJob]) -> String {
    let Some(width) = jobs.iter().map(|job| job.name.len()).max() else { return "The queue is empty.\n".to_owned() };
    let row = |job: &QueuedJob| {
        let QueuedJob { name, state, trigger, attempts, .. } = job;
        let age = format!("{:#}", SignedDuration::from_secs(Timestamp::now().duration_since(job.queued_at).as_secs()));
        let error = job.error.as_ref().map(|error| format!("    {}\n", plain(error))).unwrap_or_default();
        format!("{name:width$}  {state:8}  {attempts:>8}  {age:>11}  {trigger}\n{error}")
    };
    let heading = format!("{:width$}  {:8}  {:>8}  {:>11}  TRIGGER\n", "JOB", "STATE", "ATTEMPTS", "AGE");
    std::iter::once(heading).chain(jobs.iter().map(row)).collect()
}
