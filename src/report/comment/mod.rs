//! The verdict comment: its heading, what it opens with, and what becomes of it when it is no longer current.

mod body;
mod rows;
#[cfg(test)]
mod tests;

use itertools::Itertools;

use self::body::{body, details, fitting, what_changes};
use self::rows::Rows;
pub(super) use self::rows::check_name;
use super::CommentOptions;
use super::markdown::{link, mention, message};
use crate::checks::{CheckResult, Decision, Status, Verdict};
use crate::policy::Mode;
use crate::syntax::text::short_sha;

pub(super) const MAX_COMMENT_LEN: usize = 19_000;
const MAX_CHANGES_SINCE: usize = 10;

const PASS: &str = "## ✅✅✅ **Verdict: PASS** ✅✅✅";
const REJECTED: &str = "## ❌❌❌ **REJECTED** ❌❌❌";
const OUTDATED: &str = "## ⏳ **This verdict is no longer current**";

/// `flipped_from` is the verdict that this one reverses.
pub fn comment(verdict: &Verdict, flipped_from: Option<&Verdict>, options: CommentOptions) -> String {
    let summary = message(&verdict.summary);
    let cause = verdict.rows(Status::Fail).next().and_then(|row| row.findings.first());
    let (heading, lead, cause) = match verdict.decision {
        Decision::Pass => (PASS, summary, None),
        Decision::Rejected => {
            let signer = verdict.signoff.as_ref().map(|signoff| mention(&signoff.author) + " — ").unwrap_or_default();
            let effect = if options.mode == Mode::Enforce { "blocking" } else { "this would block" };
            // A lead that was cut short has not said it all.
            (
                REJECTED,
                format!("{signer}{effect}: {summary}"),
                cause.filter(|_| !summary.trim_end_matches('`').ends_with('…')),
            )
        }
        Decision::Pending | Decision::Error => ("## ⏳ **No verdict yet**", summary, None),
    };
    let flip = flipped_from.map(|old| flip(verdict, old)).unwrap_or_default();
    let parts = [lead, flip, body(verdict, options.public_url, cause), footer(verdict)];
    compose(&verdict.head_sha, heading, parts, options)
}

/// In place of the comment on `posted`, once no verdict stands. It says PASS nowhere.
pub fn outdated_comment(posted: &Verdict, current: &Verdict, options: CommentOptions) -> String {
    let signer = current.since_signoff.as_ref().map(|since| mention(&since.author) + " — ").unwrap_or_default();
    let parts = [signer + &message(&current.summary), since_signoff(current), last_verdict(posted)];
    compose(&posted.head_sha, OUTDATED, parts, options)
}

/// In place of the comment on `posted`, once a newer comment has the opposite verdict.
pub fn superseded_comment(posted: &Verdict, options: CommentOptions) -> String {
    compose(&posted.head_sha, OUTDATED, ["A newer comment has the verdict.".to_owned(), last_verdict(posted)], options)
}

/// The Markdown of the check run, which is also shown before anyone signs.
pub fn check_run_summary(verdict: &Verdict, options: CommentOptions) -> String {
    let cause = verdict.rows(Status::Fail).next().and_then(|row| row.findings.first());
    let lead = cause.filter(|_| verdict.decision == Decision::Rejected);
    let parts = [message(&verdict.summary), since_signoff(verdict), body(verdict, options.public_url, lead)];
    options.notice().into_iter().chain(parts).filter(|part| !part.is_empty()).join("\n\n")
}

fn compose(commit: &str, heading: &str, parts: impl IntoIterator<Item = String>, options: CommentOptions) -> String {
    let text = options.notice().into_iter().chain(parts).filter(|part| !part.is_empty()).join("\n\n");
    format!("{}\n{heading}\n{}", options.marker(commit), options.inert(&text))
}

fn flip(new: &Verdict, old: &Verdict) -> String {
    let change = |row: &CheckResult| {
        let before = old.checks.iter().find(|before| before.id == row.id)?.status;
        let flipped = (before == Status::Fail) != (row.status == Status::Fail);
        flipped.then(|| format!("Check {} went from {} to {}", row.number, before.label(), row.status.label()))
    };
    match new.checks.iter().filter_map(change).join("; ") {
        changes if changes.is_empty() => changes,
        changes => format!("Since the last verdict: {changes}."),
    }
}

fn since_signoff(verdict: &Verdict) -> String {
    let Some(since) = &verdict.since_signoff else { return String::new() };
    let range = format!("{}/compare/{}..{}", verdict.repository_url, since.commit, verdict.head_sha);
    let title = format!("**Since the sign-off** on {}", link(&format!("`{}`", short_sha(&since.commit)), &range));
    let changes = match what_changes(&format!("{title},"), &since.launches, MAX_CHANGES_SINCE, verdict) {
        _ if since.launches.changes.is_empty() => format!("{title}, no setting of any launch has changed."),
        changes => fitting(changes.lines(), &mut (MAX_COMMENT_LEN / 2)),
    };
    format!("{changes}\n\nTo sign the new commit, edit the sign-off or post it again.")
}

/// Its failures stay at hand, since the author is probably fixing them.
fn last_verdict(posted: &Verdict) -> String {
    let commit = short_sha(&posted.head_sha);
    match posted.decision {
        Decision::Rejected => {
            let rows = fitting(Rows::new(posted, None, None).open(3).lines(), &mut (MAX_COMMENT_LEN / 3));
            details(&format!("What was found at {commit}"), &rows)
        }
        _ => format!("<sub>Nothing had failed at `{commit}`.</sub>"),
    }
}

fn footer(verdict: &Verdict) -> String {
    let Some(signoff) = &verdict.signoff else { return String::new() };
    let carried =
        (signoff.commit != verdict.head_sha).then(|| format!(", carried over from `{}`", short_sha(&signoff.commit)));
    let commands = match verdict.decision {
        Decision::Rejected => {
            "`/signoff explain` says who can fix what. An admin can accept a failure with `/signoff override <check> <reason>`."
        }
        _ => "`/signoff help` lists the commands.",
    };
    let left = match verdict.left_to_reviewer.join(", ") {
        items if items.is_empty() => items,
        items => format!("Left to the reviewer: {}.\n", message(&items)),
    };
    let (head, signed) = (short_sha(&verdict.head_sha), link("this sign-off", &signoff.url));
    format!("{left}<sub>Checked at `{head}` on {signed}{}. {commands}</sub>", carried.unwrap_or_default())
}
