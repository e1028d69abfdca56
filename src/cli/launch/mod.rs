//! `signoff-gate launch`.

mod describe;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, anyhow};
use futures::{StreamExt, TryFutureExt, TryStreamExt, stream};
use itertools::Itertools;
use serde::Serialize;

use super::output;
use crate::gather::local::Checkout;
use crate::gather::sandbox::Sandbox;
use crate::launch::Launch;
use crate::launch::config::Entry;
use crate::launch::listing::{self, Listing};
use crate::syntax::Problem;
use crate::syntax::text::{counted, shorten, wildcard_match};

/// Each job is sent the tree and the policy, and has the resource limits to itself.
const ENTRIES_PER_JOB: RangeInclusive<usize> = 3..=32;
const VALUE_COLUMNS: usize = 64;
const MAX_VALUE_CHARS: usize = 200;
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const WARNING: Style = AnsiColor::Yellow.on_default();

#[derive(clap::Args)]
pub struct Args {
    /// A key of a master config. With a `*` wildcard, print one line for each matching entry, and totals
    key: String,
    /// The checkout, read with its uncommitted changes
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// Read this commit, branch or tag, and not the working tree
    #[arg(long, value_name = "REF")]
    rev: Option<String>,
    /// Only the points of this concurrency
    #[arg(long, value_name = "N", alias = "concurrency")]
    conc: Option<u64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct LaunchReport {
    #[serde(flatten)]
    launch: Launch,
    /// What static analysis could not resolve.
    #[serde(rename = "doubts")]
    problems: Vec<Problem>,
}

/// Rows of one kind: all, those whose script or recipe is in the repository, and those known in every major setting.
#[derive(Default, Serialize)]
struct RowCounts {
    rows: usize,
    in_repository: usize,
    known: usize,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (entry, all) = read(&args).await?;
    let [single_node, multi_node] =
        [false, true].map(|kind| RowCounts::of(all.iter().filter(|report| report.launch.target.multinode == kind)));
    if args.json {
        let tally = serde_json::json!({"single_node": single_node, "multi_node": multi_node});
        output::print_json(&serde_json::json!({"launches": all, "tally": tally}))?;
    } else if let Some(entry) = entry {
        output::print(&describe::describe(&entry, &all))?;
    } else {
        output::print(&format!(
            "{}\n{}{}",
            summarise(&all)?,
            single_node.line("single-node"),
            multi_node.line("multi-node")
        ))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A key with a wildcard gives no entry.
async fn read(args: &Args) -> anyhow::Result<(Option<Entry>, Vec<LaunchReport>)> {
    let mut checkout = Checkout::open(&args.repo)?;
    let revision = match &args.rev {
        Some(name) => checkout.revision(&checkout.commit(name)?)?,
        None => checkout.working_tree()?,
    };
    let policy = checkout.policy(&revision, None).context("the checkout's policy is not valid")?;
    let sandbox = Sandbox::of_current_exe()?.reusing_children();
    let list = async |keys| anyhow::Ok(sandbox.list_launches(&revision.tree, &policy, keys, &checkout).await??);

    let listing = list(vec![args.key.clone()]).await?;
    let keys = listing.keys.iter().filter(|key| wildcard_match(&args.key, key)).cloned().collect_vec();
    if keys.is_empty() {
        return Err(no_such_key(&args.key, &listing));
    }
    let mut launches: Vec<_> = if args.key.contains('*') {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let jobs = batches(&keys, cores).enumerate();
        let jobs = jobs.map(|(index, some)| list(some.to_vec()).map_ok(move |listing| (index, listing)));
        let listings: BTreeMap<_, _> = stream::iter(jobs).buffer_unordered(cores).try_collect().await?;
        listings.into_values().flat_map(|listing| listing.launches).collect()
    } else {
        listing.launches
    };
    anyhow::ensure!(!launches.is_empty(), "`{}` has no search-space rows", args.key);
    if let Some(wanted) = args.conc {
        let all = launches.iter().flat_map(|launch| &launch.target.concurrencies).sorted().dedup().join(", ");
        launches.iter_mut().for_each(|launch| launch.target.concurrencies.retain(|own| *own == wanted));
        launches.retain(|launch| !launch.target.concurrencies.is_empty());
        anyhow::ensure!(!launches.is_empty(), "`{}` has no point of concurrency {wanted}; it has {all}", args.key);
    }
    let reports =
        launches.into_iter().map(|launch| LaunchReport { problems: listing::doubts(&launch, &policy), launch });
    Ok((listing.entries.into_iter().next(), reports.collect()))
}

/// They get smaller towards the end, so that all cores finish together.
fn batches(mut keys: &[String], cores: usize) -> impl Iterator<Item = &[String]> {
    std::iter::from_fn(move || {
        let size = (keys.len() / (2 * cores)).clamp(*ENTRIES_PER_JOB.start(), *ENTRIES_PER_JOB.end());
        keys.split_off(..size.min(keys.len())).filter(|batch| !batch.is_empty())
    })
}

fn no_such_key(key: &str, listing: &Listing) -> anyhow::Error {
    let nearest = listing.keys.iter().min_by_key(|known| strsim::levenshtein(key, known));
    match (listing.problems.first(), nearest) {
        (Some(problem), _) => anyhow!("no entry matches `{key}`, and a master config cannot be read: {problem}"),
        (None, Some(nearest)) => anyhow!("no entry matches `{key}`; the nearest key is `{}`", printable(nearest)),
        (None, None) => anyhow!("this checkout has no master config; name the benchmark repository with `--repo DIR`"),
    }
}

impl RowCounts {
    fn of<'r>(launches: impl Iterator<Item = &'r LaunchReport>) -> Self {
        let rows = launches.into_group_map_by(|report| {
            (&report.launch.target.key, &report.launch.target.at, report.launch.target.scenario)
        });
        let count = |matches: fn(&LaunchReport) -> bool| {
            rows.values().filter(|row| row.iter().all(|report| matches(report))).count()
        };
        Self {
            rows: rows.len(),
            in_repository: count(|report| report.launch.source.is_some()),
            known: count(|report| report.problems.is_empty()),
        }
    }

    fn line(&self, kind: &str) -> String {
        let Self { rows, in_repository, known } = self;
        let rows = counted(*rows, &format!("{kind} row"));
        format!("{rows}: {in_repository} with a script or recipe here, {known} with every major setting known\n")
    }
}

fn summarise(all: &[LaunchReport]) -> Result<String, std::fmt::Error> {
    let mut text = String::new();
    for entry in all.chunk_by(|left, right| left.launch.name() == right.launch.name()) {
        let RowCounts { rows, known, .. } = RowCounts::of(entry.iter());
        let name = entry.first().map(|report| printable(report.launch.name())).unwrap_or_default();
        writeln!(text, "{name:<VALUE_COLUMNS$} {known} of {} known", counted(rows, "row"))?;
        if let Some(problem) = entry.iter().find_map(|report| report.problems.first()) {
            writeln!(text, "  {WARNING}{}{WARNING:#}", printable(problem))?;
        }
    }
    Ok(text)
}

/// One line with no control characters.
fn printable(text: impl ToString) -> String {
    shorten(&text.to_string().replace(char::is_control, " "), MAX_VALUE_CHARS)
}
