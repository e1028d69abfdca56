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
const DOUBT: Style = AnsiColor::Yellow.on_default();

#[derive(clap::Args)]
pub struct Args {
    /// A key of a master config. With `*` in it: a line for each entry that matches, and a tally
    key: String,
    /// The checkout, read with its uncommitted changes
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Read {
    #[serde(flatten)]
    launch: Launch,
    doubts: Vec<Problem>,
}

/// Rows of one kind: all, those whose script or recipe is in the repository, and those known in every major setting.
#[derive(Default, Serialize)]
struct Tally {
    rows: usize,
    in_repository: usize,
    known: usize,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let all = read(&args).await?;
    let [single_node, multi_node] =
        [false, true].map(|kind| Tally::of(all.iter().filter(|read| read.launch.target.multinode == kind)));
    if args.json {
        let tally = serde_json::json!({"single_node": single_node, "multi_node": multi_node});
        output::print_json(&serde_json::json!({"launches": all, "tally": tally}))?;
    } else if args.key.contains('*') {
        output::print(&format!(
            "{}\n{}{}",
            survey(&all)?,
            single_node.line("single-node"),
            multi_node.line("multi-node")
        ))?;
    } else {
        output::print(&all.iter().map(describe).collect::<Result<Vec<_>, _>>()?.join("\n"))?;
    }
    Ok(ExitCode::SUCCESS)
}

async fn read(args: &Args) -> anyhow::Result<Vec<Read>> {
    let mut checkout = Checkout::open(&args.repo)?;
    let revision = checkout.working_tree()?;
    let policy = checkout.policy(&revision, None).context("the checkout's policy is unusable")?;
    let sandbox = Sandbox::of_current_exe()?.reusing_children();
    let list = async |key: &str| anyhow::Ok(sandbox.list_launches(&revision.tree, &policy, key, &checkout).await??);

    let listing = list(&args.key).await?;
    let keys = listing.keys.iter().filter(|key| wildcard_match(&args.key, key)).collect_vec();
    if keys.is_empty() {
        return Err(no_such_key(&args.key, &listing));
    }
    let launches = if args.key.contains('*') {
        // One job an entry, so that each has the limits to itself.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let listings: Vec<Listing> = stream::iter(keys).map(|key| list(key)).buffered(cores).try_collect().await?;
        listings.into_iter().flat_map(|listing| listing.launches).collect()
    } else {
        listing.launches
    };
    anyhow::ensure!(!launches.is_empty(), "`{}` has no search-space rows", args.key);
    Ok(launches.into_iter().map(|launch| Read { doubts: listing::doubts(&launch, &policy), launch }).collect())
}

fn no_such_key(key: &str, listing: &Listing) -> anyhow::Error {
    let nearest = listing.keys.iter().min_by_key(|known| strsim::levenshtein(key, known));
    match (listing.problems.first(), nearest) {
        (Some(problem), _) => anyhow!("no entry matches `{key}`, and a master config cannot be read: {problem}"),
        (None, Some(nearest)) => anyhow!("no entry matches `{key}`; the nearest key is `{}`", printable(nearest)),
        (None, None) => anyhow!("this checkout has no master config; name the benchmark repository with `--repo DIR`"),
    }
}

impl Tally {
    fn of<'r>(launches: impl Iterator<Item = &'r Read>) -> Self {
        let rows = launches
            .into_group_map_by(|read| (&read.launch.target.key, &read.launch.target.at, read.launch.target.scenario));
        let count = |holds: fn(&Read) -> bool| rows.values().filter(|row| row.iter().all(|read| holds(read))).count();
        Self {
            rows: rows.len(),
            in_repository: count(|read| read.launch.source.is_some()),
            known: count(|read| read.doubts.is_empty()),
        }
    }

    fn line(&self, kind: &str) -> String {
        let Self { rows, in_repository, known } = self;
        let rows = counted(*rows, &format!("{kind} row"));
        format!("{rows}: {in_repository} with a script or recipe here, {known} with every major setting known\n")
    }
}

fn survey(all: &[Read]) -> Result<String, std::fmt::Error> {
    let mut text = String::new();
    for entry in all.chunk_by(|left, right| left.launch.name() == right.launch.name()) {
        let Tally { rows, known, .. } = Tally::of(entry.iter());
        let name = entry.first().map(|read| printable(read.launch.name())).unwrap_or_default();
        writeln!(text, "{name:<VALUE_COLUMNS$} {known} of {} known", counted(rows, "row"))?;
        if let Some(doubt) = entry.iter().find_map(|read| read.doubts.first()) {
            writeln!(text, "  {DOUBT}{}{DOUBT:#}", printable(doubt))?;
        }
    }
    Ok(text)
}

fn describe(Read { launch, doubts }: &Read) -> Result<String, std::fmt::Error> {
    let target = &launch.target;
    let scenario = match target.scenario {
        Scenario::FixedLength { isl, osl } => format!("{isl} in, {osl} out"),
        Scenario::Agentic => "agentic".to_owned(),
    };
    let mut text = String::new();
    let heading = format!("{}: {scenario}, concurrency {}", launch.name(), target.concurrencies.iter().join(" "));
    line(&mut text, 0, BOLD, &heading, &target.at)?;
    for Server { engine, role, at, args, env, .. } in &launch.servers {
        line(&mut text, 2, BOLD, &format!("{engine:?} server, {role:?}").to_lowercase(), at)?;
        settings(&mut text, env, |setting| setting.to_string())?;
        settings(&mut text, args, flag)?;
    }
    for Client { at, args, chat_template } in &launch.clients {
        let prompts =
            chat_template.map_or("chat template unknown", |chat| if chat { "chat template" } else { "raw prompts" });
        line(&mut text, 2, BOLD, &format!("client, {prompts}"), at)?;
        settings(&mut text, args, flag)?;
    }
    doubts.iter().try_for_each(|doubt| line(&mut text, 2, DOUBT, &doubt.message, &doubt.at))?;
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
        None => line(text, 4, DOUBT, &format!("{} (unknown)", show(setting)), origin(setting)),
    })
}

fn origin(Setting { at, value_at, .. }: &Setting) -> String {
    match value_at {
        Some(supplier) if supplier.path == at.path => format!("{at}, from line {}", supplier.line),
        Some(supplier) => format!("{at}, from {supplier}"),
        None => at.to_string(),
    }
}

fn line(text: &mut String, indent: usize, style: Style, content: &str, at: impl ToString) -> std::fmt::Result {
    let width = VALUE_COLUMNS - indent;
    writeln!(text, "{:indent$}{style}{:<width$}{style:#} {DIM}{}{DIM:#}", "", printable(content), printable(at))
}

/// One line that cannot steer the terminal.
fn printable(text: impl ToString) -> String {
    shorten(&text.to_string().replace(char::is_control, " "), MAX_VALUE_CHARS)
}
