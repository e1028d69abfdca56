//! A verdict as a check run, which shows the findings on the diff before anyone signs.

use itertools::Itertools;

use super::CommentOptions;
use super::comment::check_run_summary;
use super::message::plain;
use crate::checks::{CheckResult, Finding, Level, Status, Verdict};
use crate::github::check_runs::{Annotation, CheckRun, Output};
use crate::syntax::Location;
use crate::syntax::text::{counted, shorten};

const NAME: &str = "signoff-gate findings";
/// What GitHub takes in one request.
const MAX_ANNOTATIONS: usize = 50;
const MAX_MESSAGE_LEN: usize = 2000;

/// Only files that `is_changed` are in the diff, so their annotations come first.
pub fn check_run(verdict: &Verdict, options: CommentOptions, is_changed: impl Fn(&str) -> bool) -> CheckRun {
    let findings = verdict.checks.iter().flat_map(|row| row.findings.iter().map(move |finding| (row, finding)));
    let open = findings.filter(|(_, finding)| matches!(finding.level, Level::Fail | Level::Warn));
    let lines =
        open.flat_map(|(row, own)| own.evidence.iter().enumerate().map(move |(index, at)| (index, row, own, at)));
    let lines =
        lines.sorted_by_key(|(index, _, own, at)| (*index > 0, own.level != Level::Fail, !is_changed(&at.path)));
    let left_out = match lines.len().saturating_sub(MAX_ANNOTATIONS) {
        0 => String::new(),
        count => format!("\n\nThere is no room to annotate {}.", counted(count, "more line")),
    };
    let annotations = lines.take(MAX_ANNOTATIONS).map(|(_, row, finding, at)| annotation(row, finding, at)).collect();

    let count = |status| verdict.checks.iter().filter(|row| row.findings.iter().any(|own| own.level == status)).count();
    let counts = [(count(Level::Fail), "failing check"), (verdict.rows(Status::Warn).count(), "warning")];
    let title = counts.iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(*count, noun)).join(", ");
    CheckRun {
        // A neutral check run satisfies a required status of the same name.
        name: if options.status_name.eq_ignore_ascii_case(NAME) {
            format!("{NAME} (details)")
        } else {
            NAME.to_owned()
        },
        head_sha: verdict.head_sha.clone(),
        // Any other conclusion stops InferenceX's merge script. The status alone decides.
        conclusion: if title.is_empty() { "success" } else { "neutral" },
        output: Output {
            title: if title.is_empty() { "No findings".to_owned() } else { title },
            summary: check_run_summary(verdict, options) + &left_out,
            annotations,
        },
    }
}

fn annotation(row: &CheckResult, finding: &Finding, at: &Location) -> Annotation {
    let fix = finding.fix.as_ref().map(|fix| format!("\nFix: {}", plain(fix))).unwrap_or_default();
    Annotation {
        path: at.path.to_string(),
        start_line: at.line.max(1),
        end_line: at.line.max(1),
        annotation_level: if finding.level == Level::Fail { "failure" } else { "warning" },
        title: format!("Check {} ({})", row.number, row.name),
        message: shorten(&(plain(&finding.message) + &fix), MAX_MESSAGE_LEN),
    }
}
