//! What the comment and the check run share: the findings and the changes on one screen, and the rest collapsed.

use itertools::Itertools;

use super::MAX_COMMENT_LEN;
use super::rows::Rows;
use crate::checks::{Finding, Level, Status, Verdict};
use crate::facts::changes::{LaunchChange, LaunchChanges};
use crate::report::changes::{packed, sections, unchanged};
use crate::report::markdown::{MAX_SUGGESTION_LEN, fenced, line_link, message, table};
use crate::report::results::results;
use crate::syntax::text::{counted, shorten};

/// With the heading and the footer, that is one screen.
const MAX_LINES: usize = 24;
/// What the heading, the lead and the footer may take.
const RESERVED_LEN: usize = 3500;

/// How many findings of each row, changes and inherited findings are shown. The first that fits is used.
const LEVELS: [(usize, usize, usize); 6] = [(4, 12, 3), (3, 8, 2), (2, 6, 2), (1, 5, 1), (1, 3, 1), (1, 2, 1)];

pub fn body(verdict: &Verdict, public_url: Option<&str>, lead: Option<&Finding>) -> String {
    let lines = packed(&verdict.launches.changes);
    let render = |(findings, changes, inherited): (usize, usize, usize)| {
        let mut rows = Rows::new(verdict, public_url, lead);
        let (mut on_main, silenced) = rows.accepted();
        let more_on_main = on_main.split_off(inherited.min(on_main.len()));
        let more =
            if more_on_main.is_empty() { String::new() } else { format!(" ({} more below)", more_on_main.len()) };
        let shown = [
            rows.open(findings),
            what_changes("**What changes**", &verdict.launches, changes, verdict),
            results(verdict),
            titled(&format!("**Already on main**, and not held against this pull request{more}:"), &on_main),
        ];
        let others = lines.get(changes..).unwrap_or_default();
        let other_changes = listed(others, &verdict.launches, "In", verdict);
        let collapsed = [
            (counted(rows.rest.len(), "more finding"), rows.rest.clone()),
            (counted(others.iter().flatten().count(), "more change"), other_changes),
            (format!("{} more already on main", more_on_main.len()), more_on_main),
            (format!("{} that the policy excuses", counted(silenced.len(), "warning")), silenced),
        ];
        (shown.iter().filter(|part| !part.is_empty()).join("\n\n"), collapsed, rows.settled())
    };
    let fits = |shown: &String| shown.lines().filter(|line| !line.is_empty()).count() <= MAX_LINES;
    let (shown, collapsed, settled) =
        LEVELS.into_iter().map(render).find_or_last(|(shown, ..)| fits(shown)).unwrap_or_default();

    // Room goes first to what is shown, then to the other rows, and what is left is shared.
    let mut room = MAX_COMMENT_LEN - RESERVED_LEN;
    let shown = fitting(shown.lines(), &mut room);
    let settled = details(&tally(verdict), &fitting(settled.iter().map(String::as_str), &mut room));
    let mut parts = vec![shown];
    for (title, text) in attachments(verdict) {
        parts.extend(room.checked_sub(text.len()).filter(|left| *left > room / 2).map(|left| {
            room = left;
            details(&title, &text)
        }));
    }
    let collapsed = collapsed.iter().filter(|(_, lines)| !lines.is_empty()).collect_vec();
    let share = room / collapsed.len().max(1);
    parts.extend(
        collapsed
            .iter()
            .map(|(title, lines)| details(title, &fitting(lines.iter().map(String::as_str), &mut { share }))),
    );
    parts.into_iter().chain([settled]).filter(|part| !part.is_empty()).join("\n\n")
}

/// The first `limit` lines of changes, under a heading that opens with `title`.
pub fn what_changes(title: &str, launches: &LaunchChanges, limit: usize, verdict: &Verdict) -> String {
    let mut shown = packed(&launches.changes);
    shown.truncate(limit);
    let lines = listed(&shown, launches, &format!("{title} in"), verdict);
    let more = launches.changes.len() + launches.omitted_changes - shown.iter().flatten().count();
    let more = (more > 0).then(|| format!("And {}. `signoff-gate diff` lists all.", counted(more, "more change")));
    let rest = more.into_iter().chain(unchanged(launches).map(|text| message(&text))).join(" ");
    match lines.is_empty() {
        true if rest.is_empty() => rest,
        true => format!("{title}: {rest}"),
        false => format!("{}\n\n{rest}", lines.join("\n")).trim().to_owned(),
    }
}

fn listed(changes: &[Vec<&LaunchChange>], all: &LaunchChanges, opening: &str, verdict: &Verdict) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, section) in sections(changes, all).into_iter().enumerate() {
        lines.push(format!("{} {}:", if index == 0 { opening } else { "\nIn" }, message(&section.configs)));
        lines.extend(section.lines.iter().map(|(text, at)| {
            let source = at.map(|at| format!(" ({})", line_link("line", at, verdict))).unwrap_or_default();
            format!("- {}{source}", message(text))
        }));
    }
    lines
}

fn titled(title: &str, lines: &[String]) -> String {
    if lines.is_empty() { String::new() } else { format!("{title}\n{}", lines.join("\n")) }
}

fn tally(verdict: &Verdict) -> String {
    let [passed, skipped] = [Status::Pass, Status::Na].map(|status| verdict.rows(status).count());
    format!("{} passed, {skipped} {} not apply", counted(passed, "check"), if skipped == 1 { "does" } else { "do" })
}

/// The tables and the texts to copy, each with a title.
fn attachments(verdict: &Verdict) -> Vec<(String, String)> {
    let findings = verdict.checks.iter().flat_map(|row| row.findings.iter().map(move |finding| (row, finding)));
    let open = findings.filter(|(_, own)| own.level > Level::Note && (own.table.is_some() || own.suggestion.is_some()));
    let attachment = |(row, finding): (&crate::checks::CheckResult, &Finding)| {
        let copy = finding
            .suggestion
            .iter()
            .map(|text| format!("Text to add:\n\n{}", fenced(&shorten(text, MAX_SUGGESTION_LEN))));
        let title = if finding.suggestion.is_some() { "details, and the text to add" } else { "details" };
        (format!("Check {}: {title}", row.number), finding.table.iter().map(table).chain(copy).join("\n\n"))
    };
    open.map(attachment).collect()
}

pub fn details(title: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("<details><summary>{title}</summary>\n\n{text}\n\n</details>") }
}

/// Whole lines only: one that is cut inside a code span would let the pull request's text become markup.
pub fn fitting<'a>(lines: impl Iterator<Item = &'a str>, room: &mut usize) -> String {
    let mut kept = Vec::new();
    for line in lines {
        let Some(left) = room.checked_sub(line.chars().count() + 1) else {
            kept.push("\nThe rest does not fit here. `signoff-gate check` and `signoff-gate diff` list it.");
            break;
        };
        *room = left;
        kept.push(line);
    }
    kept.join("\n")
}
