//! `signoff-gate launch`.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, anyhow};
use futures::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;
use serde::Serialize;

use super::output;
use crate::gather::local::Checkout;
use crate::gather::sandbox::Sandbox;
use crate::launch::listing::{self, Listing};
use crate::launch::{Client, Launch, Scenario, Server, Setting, Settings};
use crate::syntax::Problem;
use crate::syntax::text::{counted, shorten, wildcard_match};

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
    let all = read(&args).await?;
    let [single_node, multi_node] =
        [false, true].map(|kind| RowCounts::of(all.iter().filter(|report| report.launch.target.multinode == kind)));
    if args.json {
        let tally = serde_json::json!({"single_node": single_node, "multi_node": multi_node});
        output::print_json(&serde_json::json!({"launches": all, "tally": tally}))?;
    } else if args.key.contains('*') {
        output::print(&format!(
            "{}\n{}{}",
            summarise(&all)?,
            single_node.line("single-node"),
            multi_node.line("multi-node")
        ))?;
    } else {
        output::print(&all.iter().map(describe).collect::<Result<Vec<_>, _>>()?.join("\n"))?;
    }
    Ok(ExitCode::SUCCESS)
}

async fn read(args: &Args) -> anyhow::Result<Vec<LaunchReport>> {
    let mut checkout = Checkout::open(&args.repo)?;
    let revision = checkout.working_tree()?;
    let policy = checkout.policy(&revision, None).context("the checkout's policy is not valid")?;
    let sandbox = Sandbox::of_current_exe()?.reusing_children();
    let list = async |key: &str| anyhow::Ok(sandbox.list_launches(&revision.tree, &policy, key, &checkout).await??);

    let listing = list(&args.key).await?;
    let keys = listing.keys.iter().filter(|key| wildcard_match(&args.key, key)).collect_vec();
    if keys.is_empty() {
        return Err(no_such_key(&args.key, &listing));
    }
    let launches = if args.key.contains('*') {
        // One job for each entry, so that the resource limits apply to each separately.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let listings: Vec<Listing> = stream::iter(keys).map(|key| list(key)).buffered(cores).try_collect().await?;
        listings.into_iter().flat_map(|listing| listing.launches).collect()
    } else {
        listing.launches
    };
    anyhow::ensure!(!launches.is_empty(), "`{}` has no search-space rows", args.key);
    Ok(launches
        .into_iter()
        .map(|launch| LaunchReport { problems: listing::doubts(&launch, &policy), launch })
        .collect())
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

fn describe(LaunchReport { launch, problems }: &LaunchReport) -> Result<String, std::fmt::Error> {
    let target = &launch.target;
    let scenario = match target.scenario {
        Scenario::FixedLength { isl, osl } => format!("{isl} in, {osl} out"),
        Scenario::Agentic => "agentic".to_owned(),
        Scenario::Video => "video".to_owned(),
        Scenario::Unknown => "unknown scenario".to_owned(),
    };
    let mut text = String::new();
    let heading = format!("{}: {scenario}, concurrency {}", launch.name(), target.concurrencies.iter().join(" "));
    line(&mut text, 0, BOLD, &heading, &target.at)?;
    for Server { engine, role, at, args, env, .. } in &launch.servers {
        line(&mut text, 2, BOLD, &format!("{engine} server, {role:?}").to_lowercase(), at)?;
        settings(&mut text, env, |setting| setting.to_string())?;
        settings(&mut text, args, flag)?;
    }
    for Client { at, args, chat_template, .. } in &launch.clients {
        let prompts =
            chat_template.map_or("chat template unknown", |chat| if chat { "chat template" } else { "raw prompts" });
        line(&mut text, 2, BOLD, &format!("client, {prompts}"), at)?;
        settings(&mut text, args, flag)?;
    }
    problems.iter().try_for_each(|problem| line(&mut text, 2, WARNING, &problem.message, &problem.at))?;
    Ok(text)
}

fn flag(setting: &Setting) -> String {
    match setting.value.known() {
        Some("true") => format!("--{}", setting.name),
        _ => format!("--{} {}", setting.name, setting.value),
    }
}

fn settings(text: &mut String, settings: &Settings, show: fn(&Setting) -> String) -> std::fmt::Result {
    settings.iter().try_for_each(|setting| match setting.value.known() {
        Some(_) => line(text, 4, Style::new(), &show(setting), origin(setting)),
        None => line(text, 4, WARNING, &format!("{} (unknown)", show(setting)), origin(setting)),
    })
}

fn origin(Setting { at, value_at, .. }: &Setting) -> String {
    match value_at {
        Some(source) if source.path == at.path => format!("{at}, from line {}", source.line),
        Some(source) => format!("{at}, from {source}"),
        None => at.to_string(),
    }
}

fn line(text: &mut String, indent: usize, style: Style, content: &str, at: impl ToString) -> std::fmt::Result {
    let width = VALUE_COLUMNS - indent;
    writeln!(text, "{:indent$}{style}{:<width$}{style:#} {DIM}{}{DIM:#}", "", printable(content), printable(at))
}

/// One line with no control characters.
fn printable(text: impl ToString) -> String {
    shorten(&text.to_string().replace(char::is_control, " "), MAX_VALUE_CHARS)
}
