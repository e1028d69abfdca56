//! Check 10: agentic speculation runs at the golden acceptance length, and nothing else simulates acceptance.

mod acceptance;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::{CheckContext, Finding, Level, Outcome, code};
use crate::launch::flags::{self, AcceptanceChange, Class};
use crate::launch::srt::requested_injection;
use crate::launch::{Launch, Scenario, Setting};
use acceptance::AcceptanceCheck;

const SHOWN_VALUES: usize = 4;

pub fn check(context: &CheckContext) -> Outcome {
    let (analysis, folder) = (&context.analysis, &context.policy.paths.golden_curves);
    if context.facts.snapshot.main.tree.under(folder).next().is_none() {
        return Outcome::na(format!("the default branch has no golden curves in {}", code(folder)));
    }
    let (mut findings, mut golden) = (Vec::new(), Vec::new());
    for launch in analysis.launches.iter().filter(|launch| launch.target.scenario.is_text()) {
        if launch.target.scenario != Scenario::Agentic {
            findings.extend(changed_at_fixed_length(launch, &analysis.launches_before));
        } else if analysis.has_unread_speculation(launch, &context.policy) {
            findings.push(unseen(launch));
        } else {
            for check in launch.generators().filter_map(|server| AcceptanceCheck::new(context, launch, server)) {
                check.judge().map_or_else(|finding| findings.push(*finding), |value| golden.push(value));
            }
        }
    }
    let unreadable = analysis.unreadable().chain(&analysis.curves.problems);
    findings.extend(unreadable.map(|problem| Finding::unreadable(Level::Warn, problem)));
    let values = golden.iter().unique().collect_vec();
    let outcome = match values.len() {
        0 => Outcome::na(
            "no affected agentic launch uses speculative decoding, and no fixed-length launch simulates acceptance",
        ),
        1..=SHOWN_VALUES => Outcome::pass(format!("acceptance is golden: {}", values.iter().join(", "))),
        many => Outcome::pass(format!("acceptance is golden at all {many} draft lengths and curves")),
    };
    outcome.with(findings)
}

fn changed_at_fixed_length(launch: &Launch, before: &[Launch]) -> Vec<Finding> {
    let is_same = |old: &&Launch| old.name() == launch.name() && old.target.scenario == launch.target.scenario;
    let had = before.iter().filter(is_same).flat_map(acceptance_changes).collect_vec();
    let finding = |(setting, change): (&Setting, AcceptanceChange)| {
        let (level, verb) = match (change, setting.value.known()) {
            (_, None) => (Level::Warn, "may change"),
            (AcceptanceChange::SimulatesAcceptance, _) => (Level::Fail, "simulates"),
            (AcceptanceChange::RelaxesAcceptance, _) => (Level::Fail, "relaxes"),
        };
        let message = format!("{} {verb} acceptance at a fixed length, with {}", code(launch.name()), code(setting));
        let finding = match had.iter().any(|(old, _)| (&old.name, &old.value) == (&setting.name, &setting.value)) {
            true => Finding::note(format!("already on main: {message}")),
            false => Finding::new(level, message).fix("Remove it: fixed-length benchmarks measure real acceptance."),
        };
        finding.at(&setting.at)
    };
    acceptance_changes(launch).into_iter().map(finding).collect()
}

/// The settings that make a launch accept more draft tokens than the model would.
fn acceptance_changes(launch: &Launch) -> Vec<(&Setting, AcceptanceChange)> {
    let mut changes = Vec::from_iter(requested_injection(launch).map(|it| (it, AcceptanceChange::SimulatesAcceptance)));
    for server in &launch.servers {
        let inherited = launch.launcher_env.iter().filter(|setting| server.env.get(&setting.name).is_none());
        for setting in server.args.iter().chain(server.env.iter()).chain(inherited) {
            if let Some(Class::ChangesAcceptance(change)) = flags::classify(server.engine, setting) {
                changes.push((setting, change));
            }
        }
    }
    changes
}

fn unseen(launch: &Launch) -> Finding {
    // A file that is here but broken pins nothing. One that is elsewhere may.
    if let Some(problem) = launch.problems.iter().find(|problem| launch.source.as_deref() == Some(&problem.at.path)) {
        let message = format!(
            "{} uses speculative decoding, but pins no acceptance that can be read: {}",
            code(launch.name()),
            code(&problem.message)
        );
        return Finding::fail(message).at(&problem.at).fix("Fix the file, and then check its acceptance length.");
    }
    let why = launch.unresolved.as_ref().map_or("its speculative flags were not found", |problem| &problem.message);
    Finding::warn(format!(
        "{} uses speculative decoding, but its acceptance cannot be read: {}",
        code(launch.name()),
        code(why)
    ))
    .at(&launch.target.at)
    .fix("Confirm in a job's log that it runs at the golden acceptance length.")
}

static TOPIC: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i:golden|acceptance|accept[ _-]?len|acc[ _]len)|\bAL\b").expect("a valid pattern"));
static SOURCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)https?://|#\d+|\.ya?ml\b|speed-?bench|\b(run|pr) \d+|\b(source\w*|measured|collected|collection|(taken|comes?|is|are) from)\b").expect("a valid pattern")
});

/// Whether one paragraph of a sign-off mentions the acceptance length and gives a source, for a person to check.
fn names_source(detail: &str, length: f64) -> bool {
    let value = format!("{length:.2}");
    paragraphs(detail)
        .iter()
        .any(|paragraph| (TOPIC.is_match(paragraph) || paragraph.contains(&value)) && SOURCE.is_match(paragraph))
}

/// Each list item counts as a paragraph.
fn paragraphs(text: &str) -> Vec<String> {
    let mut paragraphs: Vec<String> = Vec::new();
    for line in text.lines() {
        match paragraphs.last_mut() {
            Some(paragraph) if !line.trim().is_empty() && !line.starts_with(['-', '*', '+']) => {
                paragraph.extend([" ", line])
            }
            _ => paragraphs.push(line.to_owned()),
        }
    }
    paragraphs
}
