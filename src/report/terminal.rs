//! A verdict for a terminal, with the source lines behind each finding. Print it through `anstream`, which drops the
//! colours where they are not wanted.

use std::collections::HashSet;

use annotate_snippets::{AnnotationKind, Group, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use itertools::Itertools;

use super::changes::{sections, unchanged};
use super::message::{plain, printable};
use crate::checks::{CheckResult, Decision, Finding, Level, Status, Table, Verdict};
use crate::facts::Snapshot;
use crate::facts::changes::LaunchChanges;
use crate::syntax::Location;
use crate::syntax::text::{counted, short_sha};

const INDENT: &str = "        ";
const MAX_EXCERPTS: usize = 3;
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

pub fn terminal(verdict: &Verdict, snapshot: &Snapshot) -> String {
    let name_width = verdict.checks.iter().map(|row| row.name.len()).max().unwrap_or(0);
    let mut quoted = HashSet::new();
    let rows = verdict.checks.iter().map(|row| show_row(row, name_width, snapshot, &mut quoted)).join("");
    let left = match verdict.left_to_reviewer.as_slice() {
        [] => String::new(),
        items => format!("{DIM}Left to the reviewer: {}{DIM:#}\n", plain(&items.join(", "))),
    };
    let style = colour(match verdict.decision {
        Decision::Pass => Status::Pass,
        Decision::Pending => Status::Pending,
        Decision::Rejected | Decision::Error => Status::Fail,
    });
    let subject = verdict.pull_request.map(|number| format!("{}#{number} ", verdict.repository)).unwrap_or_default();
    let (decision, commit) = (verdict.decision.as_str().to_uppercase(), short_sha(&verdict.head_sha));
    format!("{rows}{left}\n{style}{decision}{style:#} {DIM}{subject}{commit}{DIM:#}\n{}\n", printable(&verdict.summary))
}

/// The first `limit` launch changes, each with its line.
pub fn terminal_changes(launches: &LaunchChanges, limit: usize) -> String {
    let mut text = String::new();
    let lines = launches.changes.iter().take(limit).map(|change| vec![change]).collect_vec();
    for section in sections(&lines, launches) {
        text += &format!("{BOLD}{}{BOLD:#}\n", plain(&section.configs));
        for (line, at) in section.lines {
            let place = at.map(|at| format!("  {DIM}{}{DIM:#}", printable(&at.to_string()))).unwrap_or_default();
            text += &format!("  {}{place}\n", plain(&line));
        }
    }
    let more = (launches.changes.len() + launches.omitted_changes).saturating_sub(limit);
    let more = (more > 0).then(|| format!("And {}; `--json` lists them.", counted(more, "more change")));
    text.extend(more.into_iter().chain(unchanged(launches).map(|line| plain(&line))).map(|line| line + "\n"));
    text
}

fn show_row(row: &CheckResult, name_width: usize, snapshot: &Snapshot, quoted: &mut HashSet<Location>) -> String {
    let (style, quiet) = (colour(row.status), if row.status == Status::Na { DIM } else { Style::new() });
    let mut text = format!(
        "{style}{:<7}{style:#} {quiet}{:>2} {:<name_width$}  {}{quiet:#}\n",
        row.status.label(),
        row.number,
        row.name,
        printable(&row.summary),
    );
    let mut details = show_findings(&row.findings, &row.summary, snapshot, quoted);
    if let Some(granted) = &row.overridden {
        details += &format!("overridden by {}: {}\n", plain(&granted.by), plain(&granted.reason));
    }
    text.extend(details.lines().map(|line| format!("{INDENT}{line}\n")));
    text + if row.status >= Status::Warn && !details.is_empty() { "\n" } else { "" }
}

/// Findings with their excerpts, tables and fixes. A message equal to `summary` is not repeated.
pub fn terminal_findings(findings: &[Finding], summary: &str, snapshot: &Snapshot) -> String {
    show_findings(findings, summary, snapshot, &mut HashSet::new())
}

/// A line that is among `quoted` is only named.
fn show_findings(findings: &[Finding], summary: &str, snapshot: &Snapshot, quoted: &mut HashSet<Location>) -> String {
    let mut lines = Vec::new();
    for finding in findings {
        let (label, style) = match finding.level {
            Level::Note => ("note", DIM),
            Level::Warn => ("warning", colour(Status::Warn)),
            Level::Pending => ("waiting", colour(Status::Pending)),
            Level::Fail => ("failure", colour(Status::Fail)),
        };
        if finding.message != summary {
            lines.push(format!("{style}{label}:{style:#} {}", printable(&finding.message)));
        }
        if finding.level > Level::Note {
            let (shown, more) = finding.evidence.split_at(finding.evidence.len().min(MAX_EXCERPTS));
            lines.extend(shown.iter().map(|at| match quoted.insert(at.clone()) {
                true => excerpt(at, finding.level, snapshot),
                false => pointer(at),
            }));
            lines.extend((!more.is_empty()).then(|| format!("{DIM}and {} more{DIM:#}", more.len())));
        }
        lines.extend(finding.table.iter().flat_map(table));
        lines.extend(
            finding.links.iter().map(|link| format!("{DIM}{}: {}{DIM:#}", plain(&link.text), printable(&link.url))),
        );
        lines.extend(finding.fix.iter().map(|fix| format!("{BOLD}fix:{BOLD:#} {}", printable(fix))));
        lines.extend(
            finding.suggestion.iter().flat_map(|text| text.lines()).map(|line| format!("    {}", printable(line))),
        );
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

fn pointer(at: &Location) -> String {
    format!("{DIM}--> {}{DIM:#}", printable(&at.to_string()))
}

fn excerpt(at: &Location, level: Level, snapshot: &Snapshot) -> String {
    let text = snapshot.sides().head.read(&at.path).unwrap_or_default();
    let Some(line) = text.lines().nth((at.line as usize).saturating_sub(1)).map(printable) else {
        return pointer(at);
    };
    let code = line.len() - line.trim_start().len()..line.len();
    let source = Snippet::source(&line).path(printable(&at.path)).line_start(at.line as usize);
    let level = if level == Level::Fail { annotate_snippets::Level::ERROR } else { annotate_snippets::Level::WARNING };
    Renderer::styled()
        .render(&[Group::with_level(level).element(source.annotation(AnnotationKind::Primary.span(code)))])
}

fn table(table: &Table) -> Vec<String> {
    let cell = |cell: &crate::checks::Cell| match &cell.link {
        Some(link) => format!("{} ({})", plain(&cell.text), plain(&link.text)),
        None => plain(&cell.text),
    };
    let body = table.rows.iter().map(|row| row.iter().map(cell).collect_vec());
    let rows =
        std::iter::once(table.headings.iter().map(|heading| plain(heading)).collect_vec()).chain(body).collect_vec();
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|text| text.chars().count()).max().unwrap_or(0)
    };
    let show = |(index, row): (usize, &Vec<String>)| {
        let line = row.iter().enumerate().map(|(column, text)| format!("{text:<0$}", width(column))).join("  ");
        let style = if index == 0 { BOLD } else { Style::new() };
        format!("{style}{}{style:#}", line.trim_end())
    };
    rows.iter().enumerate().map(show).collect()
}

pub fn colour(status: Status) -> Style {
    match status {
        Status::Na => DIM,
        Status::Pass => AnsiColor::Green.on_default().bold(),
        Status::Warn => AnsiColor::Yellow.on_default().bold(),
        Status::Pending => AnsiColor::Cyan.on_default().bold(),
        Status::Fail => AnsiColor::Red.on_default().bold(),
    }
}
