//! Check 12: an append-only pull request adds points, and leaves every existing point as it was.

mod launches;
#[cfg(test)]
mod tests;

use itertools::Itertools;

use super::{CheckContext, Finding, Level, Outcome, code, code_list};
use crate::launch::config::changelog::{Change, Item};
use crate::launch::config::{Entry, SearchSpaceRow};
use crate::launch::{Affected, Scenario};
use crate::syntax::text::counted;

const OPTION: &str = "append-only";
const EVAL_OPTIONS: [&str; 3] = ["evals-only", "all-evals", "eval-min-prefill-ep"];
const OR_SWEEP_ALL: &str = "or drop `append-only` so that the whole curve is swept again.";

pub fn check(context: &CheckContext) -> Outcome {
    let (analysis, log) = (&context.analysis, &context.analysis.changelog);
    let Some(claim) = log.added.iter().find(|item| item.says(OPTION)).map(|item| item.line_of(OPTION)) else {
        let unreadable = log.problem.iter().map(|problem| Finding::unreadable(Level::Warn, problem));
        return Outcome::na("no new changelog entry says `append-only: true`").with(unreadable);
    };
    let mut findings = log.added.iter().filter_map(mixed).collect_vec();
    findings.extend(analysis.problems.iter().map(|problem| Finding::unreadable(Level::Fail, problem)));
    if !analysis.reduced.is_empty() {
        let message = format!("existing points of {} are removed", code_list(&analysis.reduced));
        findings.push(Finding::fail(message).at(claim).fix(format!("Put them back, {OR_SWEEP_ALL}")));
    }
    let mut added = 0;
    for affected in &analysis.entries {
        findings.extend(judge_entry(affected, log));
        added +=
            affected.before.as_ref().map_or(0, |before| affected.entry.points().difference(&before.points()).count());
    }
    findings.extend(launches::changed(analysis));
    if added == 0 && findings.is_empty() {
        findings.push(
            Finding::fail("the changelog says append-only, but no point is added")
                .at(claim)
                .fix(format!("Add the new points, {OR_SWEEP_ALL}")),
        );
    }
    Outcome::pass(format!("{} added, and every existing point runs as before", counted(added, "point"))).with(findings)
}

fn mixed(item: &Item) -> Option<Finding> {
    let keys = code_list(item.config_keys.iter().map(|key| key.text()));
    if !item.says(OPTION) {
        let message = format!("the changelog entry for {keys} is not append-only, while another is");
        return Some(Finding::fail(message).at(&item.at).fix("Mark every new entry, or split the pull request."));
    }
    let option = EVAL_OPTIONS.into_iter().find(|option| item.says(option) || item.content[option].is_number())?;
    let message = format!("the append-only entry for {keys} also sets {}", code(option));
    Some(Finding::fail(message).at(item.line_of(option)).fix("Remove the eval option."))
}

fn judge_entry(Affected { entry, before, .. }: &Affected, log: &Change) -> Vec<Finding> {
    let fail = |message: String, at, fix: &str| {
        Finding::fail(format!("{} {message}", code(&entry.key))).at(at).fix(format!("{fix}, {OR_SWEEP_ALL}"))
    };
    let Some(before) = before else {
        return vec![fail(
            "is a new config, with no curve to append to".to_owned(),
            &entry.at,
            "Add it in another pull request",
        )];
    };
    let video = entry.rows.iter().find(|row| row.scenario == Scenario::Video);
    let unsupported = "generates video, which the sweep cannot append to";
    let mut findings = Vec::from_iter(video.map(|row| fail(unsupported.to_owned(), &row.at, "Leave it out")));
    let (fields, fields_before) = (entry.fields.values(), before.fields.values());
    for name in
        fields.keys().chain(fields_before.keys()).unique().filter(|name| fields.get(*name) != fields_before.get(*name))
    {
        let [now, was] =
            [&fields, &fields_before].map(|fields| fields.get(name).map_or_else(|| "unset".to_owned(), code));
        findings.push(fail(format!("changes {} from {was} to {now}", code(name)), entry.line_of(name), "Restore it"));
    }
    let (points, points_before) = (entry.points(), before.points());
    let lost = points_before.difference(&points).map(|point| point.concurrency).collect_vec();
    if !lost.is_empty() {
        let message =
            format!("removes or changes {}, at concurrency {}", counted(lost.len(), "existing point"), code_list(lost));
        findings.push(fail(message, &entry.at, "Restore them"));
    }
    for row in entry.rows.iter().filter(|row| row.points().any(|point| !points_before.contains(&point))) {
        if !log.selecting(&entry.key).any(|item| item.covers(row.scenario)) {
            findings.push(fail("gains points that no changelog entry selects".to_owned(), &row.at, "Select them"));
        } else if !extends_a_curve(row, before) {
            findings.push(fail(
                "gains points on a curve that it did not have".to_owned(),
                &row.at,
                "Add them in another pull request",
            ));
        }
    }
    findings
}

/// Within one entry, curves differ by scenario, KV offload, worker hardware and, at a fixed length, speculation.
fn extends_a_curve(row: &SearchSpaceRow, before: &Entry) -> bool {
    let curve = |row: &SearchSpaceRow| {
        let offloads = row.fields.known("kv-offloading").is_some_and(|kind| kind != "none");
        let hardware = ["prefill.hardware", "decode.hardware"].map(|field| row.fields.known(field).map(str::to_owned));
        (row.scenario, offloads, hardware, (row.scenario != Scenario::Agentic).then(|| row.spec_decoding().to_owned()))
    };
    before.rows.iter().any(|old| curve(old) == curve(row))
}
