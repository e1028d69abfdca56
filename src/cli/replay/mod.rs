//! `signoff-gate replay`.

mod summary;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use anyhow::Context;
use futures::{StreamExt, TryStreamExt, stream};
use indicatif::{ProgressBar, ProgressStyle};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use regex::Regex;

use self::summary::{Replayed, Summary};
use super::output::{print, print_json};
use crate::checks::{self, Verdict};
use crate::facts::{Revision, Snapshot};
use crate::gather::local::{Checkout, Merged, RecipeClones};
use crate::gather::sandbox::Sandbox;
use crate::policy;

/// The commit subjects that GitHub gives a merged and a squashed pull request.
static PULL_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^Merge pull request #([0-9]+)|.*\(#([0-9]+)\)").expect("valid"));

#[derive(clap::Args)]
pub struct Args {
    /// The clone
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The branch, or any other revision, whose history is replayed [default: the default branch]
    #[arg(long, value_name = "REF")]
    branch: Option<String>,
    #[command(flatten)]
    recipes: super::lint::Recipes,
    /// Only commits from this date on (UTC)
    #[arg(long, value_name = "YYYY-MM-DD")]
    since: Option<Date>,
    /// Show what this policy file would have changed
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

struct Replay {
    checkout: Checkout,
    recipes: RecipeClones,
    sandbox: Sandbox,
    /// The name and text of the proposed policy file.
    proposed: Option<(String, String)>,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let started = Instant::now();
    let checkout = Checkout::open(&args.repo)?;
    let branch = args.branch.as_deref().unwrap_or_else(|| checkout.default_branch().unwrap_or("HEAD"));
    let mut commits = checkout.history(branch)?;
    commits.retain(|merged| args.since.is_none_or(|since| merged.at.to_zoned_datetime(TimeZone::UTC).date() >= since));
    let proposed = args.policy.map(|path| read_proposal(&checkout, branch, path)).transpose()?;
    let replay = Replay {
        checkout,
        recipes: args.recipes.open()?,
        sandbox: Sandbox::of_current_exe()?.reusing_children(),
        proposed,
    };
    let summary = Summary::of(Arc::new(replay).lint_all(commits).await?);
    if args.json {
        print_json(&summary)?;
    } else {
        print(&summary.to_string())?;
        anstream::eprintln!("Took {:.1} s.", started.elapsed().as_secs_f64());
    }
    Ok(ExitCode::SUCCESS)
}

/// An error in the file is reported once, not for each commit.
fn read_proposal(checkout: &Checkout, branch: &str, path: PathBuf) -> anyhow::Result<(String, String)> {
    let name = path.display().to_string();
    let text = std::fs::read_to_string(path).with_context(|| format!("could not read {name}"))?;
    let tip = checkout.revision(&checkout.commit(branch)?)?;
    if let Err(problems) = policy::validate_text(&tip.tree, &name, &text) {
        anyhow::bail!("{}", itertools::join(problems, "\n"));
    }
    Ok((name, text))
}

impl Replay {
    async fn lint_all(self: Arc<Self>, commits: Vec<Merged>) -> anyhow::Result<Vec<Replayed>> {
        let progress = ProgressBar::new(commits.len() as u64)
            .with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} commits, {eta} left")?);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let mut previous: Option<Revision> = None;
        let start = |merged: Merged| {
            let known = previous.take().filter(|previous| previous.commit == merged.parent);
            let parent = known.map_or_else(|| self.checkout.revision(&merged.parent), Ok)?;
            let head = previous.insert(self.checkout.revision(&merged.commit)?).clone();
            let task = tokio::spawn(self.clone().lint_commit(merged, parent, head));
            anyhow::Ok(async { task.await? })
        };
        let running = stream::iter(commits).map(start).try_buffer_unordered(cores + 1);
        let mut replayed: Vec<Replayed> = running.inspect(|_| progress.inc(1)).try_collect().await?;
        progress.finish_and_clear();
        replayed.sort_by(|left, right| (left.merged_at, &left.commit).cmp(&(right.merged_at, &right.commit)));
        Ok(replayed)
    }

    async fn lint_commit(
        self: Arc<Self>,
        merged: Merged,
        parent: Revision,
        head: Revision,
    ) -> anyhow::Result<Replayed> {
        let snapshot = self.checkout.merged(parent, head)?;
        let verdict = self.lint(&merged, snapshot.clone(), None).await?;
        let proposed = match &self.proposed {
            Some((name, text)) => Some(self.lint(&merged, snapshot, Some((name, text))).await?),
            None => None,
        };
        Ok(Replayed { commit: merged.commit, merged_at: merged.at, subject: merged.subject, verdict, proposed })
    }

    async fn lint(&self, merged: &Merged, snapshot: Snapshot, file: Option<(&str, &str)>) -> anyhow::Result<Verdict> {
        let number = pull_number(&merged.subject);
        let policy = match self.checkout.policy(&snapshot.main, file) {
            Ok(policy) => policy,
            Err(error) => return Ok(Verdict::error("", number, &merged.commit, format!("{error:#}"))),
        };
        let date = policy.date_of(merged.at);
        let mut context = self.checkout.context(snapshot, policy.into(), number, date, &self.sandbox).await?;
        self.recipes.add_to(&mut context, Some(merged.at), &self.sandbox).await?;
        Ok(checks::lint_with_recipes(&context, &self.recipes.engines()))
    }
}

fn pull_number(subject: &str) -> Option<u64> {
    PULL_NUMBER.captures(subject)?.iter().skip(1).flatten().next()?.as_str().parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_number_comes_from_the_subject() {
        let subjects = ["Revert \"Tune (#3)\" (#12)", "Merge pull request #4 from a/b", "Fix #5"];
        assert_eq!(subjects.map(pull_number), [Some(12), Some(4), None]);
    }
}
