//! The verdict comment, in the format that InferenceX's reviewers know.

use itertools::Itertools;

use super::markdown::{attachments, link, mention, message, sources};
use crate::checks::{CheckResult, Decision, Finding, Level, Status, Verdict, code};
use crate::syntax::text::{short_sha, shorten};

/// How every verdict comment begins.
pub const MARKER: &str = "<!-- codeowner-signoff-verify";

pub(super) const MAX_COMMENT_LEN: usize = 19_000;

/// How much of each row is shown. The first that fits is used.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Detail {
    Attachments,
    Findings,
    Rows,
}
const MAX_FINDINGS: usize = 5;

/// `public_url` is where this server's pages are; with it, each row links to its check's page.
pub fn comment(verdict: &Verdict, public_url: Option<&str>) -> String {
    compose(verdict, "", "", public_url)
}

/// The comment that follows a change of verdict.
pub fn flipped_comment(new: &Verdict, old: &Verdict, public_url: Option<&str>) -> String {
    let change = |row: &CheckResult| {
        let before = old.checks.iter().find(|before| before.id == row.id)?.status;
        let flipped = (before == Status::Fail) != (row.status == Status::Fail);
        flipped.then(|| format!("Check {} went from {} to {}", row.number, before.label(), row.status.label()))
    };
    let changes = new.checks.iter().filter_map(change).join("; ");
    compose(
        new,
        "",
        &if changes.is_empty() { changes } else { format!("Since the last verdict: {changes}.") },
        public_url,
    )
}

/// An existing comment, marked as no longer current.
pub fn outdated_comment(posted: &Verdict, current: &Verdict, public_url: Option<&str>) -> String {
    compose(
        posted,
        &format!("> ⏳ **This verdict is no longer current.** {}\n\n", message(&current.summary)),
        "",
        public_url,
    )
}

fn compose(verdict: &Verdict, banner: &str, change: &str, public_url: Option<&str>) -> String {
    let signer = verdict.signoff.as_ref().map(|signoff| mention(&signoff.author) + " — ").unwrap_or_default();
    let summary = message(&verdict.summary);
    let (heading, lead) = match verdict.decision {
        Decision::Pass => ("## ✅✅✅ **Verdict: PASS** ✅✅✅", summary),
        Decision::Rejected => ("## ❌❌❌ **REJECTED** ❌❌❌", format!("{signer}blocking: {summary}")),
        Decision::Pending | Decision::Error => ("## ⏳ **No verdict yet**", summary),
    };
    let head = format!("{MARKER} sha={} -->\n{banner}{heading}\n{lead}", verdict.head_sha);
    let render = |detail| {
        let rows = verdict.checks.iter().map(|row| show_row(row, verdict, detail, public_url)).join("\n");
        [&head, change, &super::results::results(verdict), rows.trim_end(), &footer(verdict, public_url)]
            .into_iter()
            .filter(|part| !part.is_empty())
            .join("\n\n")
    };
    let mut versions = [Detail::Attachments, Detail::Findings].into_iter().map(render);
    versions
        .find(|text| text.chars().count() <= MAX_COMMENT_LEN)
        .unwrap_or_else(|| shorten(&render(Detail::Rows), MAX_COMMENT_LEN))
}

pub(super) fn check_name(row: &CheckResult, public_url: Option<&str>) -> String {
    let page = |site: &str| format!("{}/checks/{}", site.trim_end_matches('/'), row.id);
    public_url.map_or_else(|| row.name.clone(), |site| link(&row.name, &page(site)))
}

fn show_row(row: &CheckResult, verdict: &Verdict, detail: Detail, public_url: Option<&str>) -> String {
    let icon = match row.status {
        Status::Na => "➖",
        Status::Pass => "✅",
        Status::Warn => "⚠️",
        Status::Pending => "⏳",
        Status::Fail => "❌",
    };
    let name = check_name(row, public_url);
    let first = row.findings.first().filter(|_| detail < Detail::Rows);
    let links = first.map(|finding| sources(finding, verdict)).unwrap_or_default();
    let line =
        format!("{icon} Check {} ({name}): {} — {}{links}", row.number, row.status.label(), message(&row.summary));

    let shown =
        row.findings.iter().filter(|finding| finding.level > Level::Note || row.status == Status::Fail).collect_vec();
    let mut details = Vec::new();
    if let Some(granted) = &row.overridden {
        details.push(format!(
            "- {} by {}: {}",
            link("Overridden", &granted.url),
            code(&granted.by),
            code(&granted.reason)
        ));
    }
    if detail < Detail::Rows {
        details.extend(
            shown
                .iter()
                .take(MAX_FINDINGS)
                .enumerate()
                .flat_map(|(index, finding)| show_finding(finding, index == 0, verdict, detail)),
        );
        details.extend(
            shown
                .len()
                .checked_sub(MAX_FINDINGS + 1)
                .map(|more| format!("- and {} more; `signoff-gate check` lists all", more + 1)),
        );
    }
    if row.status == Status::Fail {
        details
            .push(format!("- A repository admin can grant an exception with `/signoff override {} <reason>`.", row.id));
    }
    // The blank line ends the list, which would otherwise include the next row.
    if details.is_empty() { line } else { format!("{line}\n{}\n", details.into_iter().unique().join("\n")) }
}

/// The row's own line already shows the first finding.
fn show_finding(finding: &Finding, is_first: bool, verdict: &Verdict, detail: Detail) -> Vec<String> {
    let text = (!is_first).then(|| format!("- {}{}", message(&finding.message), sources(finding, verdict)));
    let fix = finding.fix.as_ref().map(|fix| format!("- Fix: {}", message(fix)));
    let blocks =
        if detail == Detail::Attachments && finding.level > Level::Note { attachments(finding) } else { Vec::new() };
    text.into_iter().chain(fix).chain(blocks.into_iter().map(|block| format!("\n{block}\n"))).collect()
}

fn footer(verdict: &Verdict, public_url: Option<&str>) -> String {
    let mut lines = Vec::new();
    if !verdict.left_to_reviewer.is_empty() {
        lines.push(format!("Left to the reviewer: {}.", message(&verdict.left_to_reviewer.join(", "))));
    }
    if let Some(signoff) = &verdict.signoff {
        let carried = if signoff.commit == verdict.head_sha {
            String::new()
        } else {
            format!(", carried over from `{}`", short_sha(&signoff.commit))
        };
        let pages = match (verdict.decision, public_url) {
            (Decision::Rejected, None) => "`/signoff explain` shows each failing check's page, and ",
            _ => "",
        };
        lines.push(format!(
            "<sub>Checked at `{}` on {}{carried}. {pages}`/signoff help` lists the commands.</sub>",
            short_sha(&verdict.head_sha),
            link("this sign-off", &signoff.url)
        ));
    }
    lines.join("\n\n")
}
