//! `signoff-gate history`.

use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::output::{print, print_json};
use crate::github::PullRef;
use crate::report::plain;
use crate::service;
use crate::store::Store;
use crate::store::history::{Cause, Disagreement, Filter, Merge, Overridden, TimeToGreen, VerdictRow};
use crate::syntax::text::{short_sha, shorten};

const MAX_CELL_LEN: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// Only this repository (owner/repo) or pull request (owner/repo#N, or its URL)
    #[arg(value_name = "WHERE", value_parser = parse_scope)]
    scope: Option<(String, Option<i64>)>,
    /// The verdict that was current when each pull request was merged
    #[arg(long, group = "view")]
    merges: bool,
    /// The most common causes of rejection
    #[arg(long, group = "view")]
    causes: bool,
    /// Failures that an admin overrode, and why
    #[arg(long, group = "view")]
    overrides: bool,
    /// The time from each pull request's first sign-off to its first pass
    #[arg(long, group = "view")]
    time_to_green: bool,
    /// Commits on which the other gate's verdict differed from ours, in shadow mode
    #[arg(long, group = "view")]
    disagreements: bool,
    /// Only from this date on (UTC)
    #[arg(long, value_name = "YYYY-MM-DD")]
    since: Option<Date>,
    /// The maximum number of rows
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let store = Store::open_existing(&service::database_url()?).await?;
    let since = args.since.map(|day| TimeZone::UTC.to_timestamp(day.into())).transpose()?;
    let (repository, pull_request) = args.scope.clone().unzip();
    // One extra row shows whether any were left out.
    let limit = Some(args.limit.saturating_add(1));
    let filter =
        Filter { repository, pull_request: pull_request.flatten(), with_private: true, since, until: None, limit };
    match args {
        Args { merges: true, .. } => show(store.merges(&filter).await?, &args),
        Args { causes: true, .. } => show(store.causes(&filter).await?, &args),
        Args { overrides: true, .. } => show(store.overridden(&filter).await?, &args),
        Args { time_to_green: true, .. } => show(store.times_to_green(&filter).await?, &args),
        Args { disagreements: true, .. } => show(store.disagreements(&filter).await?, &args),
        _ => show(store.list_verdicts(&filter, None).await?, &args),
    }
}

fn parse_scope(typed: &str) -> Result<(String, Option<i64>), String> {
    let name = typed.trim().trim_end_matches('/');
    match (typed.parse::<PullRef>(), format!("{name}#1").parse::<PullRef>()) {
        (Ok(pull), _) => Ok((pull.repository, Some(pull.number.cast_signed()))),
        (_, Ok(pull)) => Ok((pull.repository, None)),
        _ => Err("expected owner/repo, owner/repo#123 or the URL of a pull request".to_owned()),
    }
}

fn show<T: TableRow>(mut rows: Vec<T>, args: &Args) -> anyhow::Result<ExitCode> {
    let is_truncated = rows.len() > args.limit as usize;
    rows.truncate(args.limit as usize);
    match rows.is_empty() {
        _ if args.json => print_json(&rows)?,
        true => print(&format!("No {} found.\n", T::NOUN))?,
        false => print(&table(T::HEADINGS, &rows.iter().map(T::cells).collect_vec()))?,
    }
    if is_truncated {
        anstream::eprintln!("There are more than these {}; raise --limit to see them.", args.limit);
    }
    Ok(ExitCode::SUCCESS)
}

fn table(headings: &[&str], rows: &[Vec<String>]) -> String {
    let mut lines = vec![headings.iter().map(|heading| heading.to_uppercase()).collect_vec()];
    lines.extend(rows.iter().map(|row| row.iter().map(|cell| shorten(&plain(cell), MAX_CELL_LEN)).collect()));
    let width =
        |column| lines.iter().filter_map(|line| line.get(column)).map(|cell: &String| cell.chars().count()).max();
    let widths = (0..headings.len() - 1).map(|column| width(column).unwrap_or(0)).chain([0]).collect_vec();
    let render = |(index, line): (usize, &Vec<String>)| {
        let cell = |(cell, &width): (&String, &usize)| {
            let style = match cell.as_str() {
                _ if index == 0 => Style::new().bold(),
                "pass" => AnsiColor::Green.on_default(),
                "pending" => AnsiColor::Yellow.on_default(),
                "rejected" | "error" => AnsiColor::Red.on_default(),
                _ => Style::new(),
            };
            format!("{style}{cell:width$}{style:#}")
        };
        line.iter().zip(&widths).map(cell).join("  ") + "\n"
    };
    lines.iter().enumerate().map(render).collect()
}

/// A row of a table in the terminal.
trait TableRow: Serialize {
    const NOUN: &str;
    const HEADINGS: &[&str];
    fn cells(&self) -> Vec<String>;
}

macro_rules! cells {
    ($($cell:expr),*) => { vec![$($cell.to_string()),*] };
}

fn pull(repository: &str, number: i64) -> String {
    format!("{repository}#{number}")
}

fn or_none(text: &Option<String>) -> &str {
    text.as_deref().unwrap_or("none")
}

impl TableRow for VerdictRow {
    const NOUN: &str = "verdicts";
    const HEADINGS: &[&str] = &["id", "decided", "pull request", "commit", "verdict", "summary"];
    fn cells(&self) -> Vec<String> {
        let pull = pull(&self.repository, self.pull_request);
        cells![self.verdict_id, self.decided_at, pull, short_sha(&self.head_sha), self.verdict, self.summary]
    }
}

impl TableRow for Merge {
    const NOUN: &str = "merges";
    const HEADINGS: &[&str] = &["merged", "pull request", "verdict", "judged", "signer", "title"];
    fn cells(&self) -> Vec<String> {
        let judged = match &self.head_sha {
            Some(commit) if *commit == self.pull_head_sha => "the head",
            Some(_) => "an earlier commit",
            None => "nothing",
        };
        let pull = pull(&self.repository, self.pull_request);
        cells![self.merged_at, pull, or_none(&self.verdict), judged, or_none(&self.signer), self.title]
    }
}

impl TableRow for Cause {
    const NOUN: &str = "rejections";
    const HEADINGS: &[&str] = &["check", "pull requests", "verdicts"];
    fn cells(&self) -> Vec<String> {
        cells![self.check_id, self.pull_requests, self.verdicts]
    }
}

impl TableRow for Overridden {
    const NOUN: &str = "overrides";
    const HEADINGS: &[&str] = &["decided", "pull request", "check", "by", "reason"];
    fn cells(&self) -> Vec<String> {
        let pull = pull(&self.repository, self.pull_request);
        cells![self.decided_at, pull, self.check_id, self.overridden_by, self.override_reason]
    }
}

impl TableRow for TimeToGreen {
    const NOUN: &str = "signed passes";
    const HEADINGS: &[&str] = &["pull request", "first signed", "green", "took"];
    fn cells(&self) -> Vec<String> {
        let took = format!("{:#}", jiff::SignedDuration::from_secs(self.seconds.max(0)));
        cells![pull(&self.repository, self.pull_request), self.signed_at, self.green_at, took]
    }
}

impl TableRow for Disagreement {
    const NOUN: &str = "disagreements";
    const HEADINGS: &[&str] = &["written", "pull request", "commit", "theirs", "ours", "their comment", "our reason"];
    fn cells(&self) -> Vec<String> {
        let (pull, commit) = (pull(&self.repository, self.pull_request), short_sha(&self.head_sha));
        let (ours, reason) = (or_none(&self.verdict), self.summary.as_deref().unwrap_or("this commit was not judged"));
        cells![self.written_at, pull, commit, self.other_verdict, ours, self.other_url, reason]
    }
}
