//! Whether existing points still run what they ran.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::Value as Json;

use super::OR_SWEEP_ALL;
use crate::analysis::Analysis;
use crate::checks::{CheckContext, Finding, code, code_list};
use crate::launch::config::SearchSpaceRow;
use crate::launch::{Affected, Launch};
use crate::syntax::Location;

/// One thing that a launch does, apart from the line that says so.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Trait {
    owner: String,
    text: String,
}

pub(super) fn changed(Affected { entry, before, source_changed, .. }: &Affected, analysis: &Analysis) -> Vec<Finding> {
    let name = code(&entry.key);
    let mut findings = Vec::new();
    for (old_row, point) in
        before.iter().flat_map(|before| &before.rows).flat_map(|row| row.points().map(move |point| (row, point)))
    {
        let Some(row) = entry.rows.iter().find(|row| row.points().any(|own| own == point)) else { continue };
        let now = launches_at(&analysis.launches, row, point.concurrency);
        let was = launches_at(&analysis.launches_before, old_row, point.concurrency);
        if now.iter().chain(&was).any(|launch| launch.unresolved.is_some() || !launch.problems.is_empty()) {
            let message =
                format!("the script or recipe of {name} changes, and cannot be read to compare its existing points");
            findings.extend(
                source_changed.then(|| {
                    Finding::warn(message).at(&row.at).fix("Confirm that only the new points reach the change.")
                }),
            );
            continue;
        }
        let [now, was] = [now, was].map(|launches| launches.into_iter().flat_map(traits).collect_vec());
        let only_in = |ours: &[(Trait, Location)], theirs: &[(Trait, Location)]| {
            let theirs: BTreeSet<_> = theirs.iter().map(|(what, _)| what).collect();
            ours.iter()
                .filter(|(what, _)| !theirs.contains(what))
                .map(|(what, at)| (what.text.clone(), at.clone()))
                .collect_vec()
        };
        let (gained, lost) = (only_in(&now, &was), only_in(&was, &now));
        let said = [("gain", &gained), ("lose", &lost)].into_iter().filter(|(_, traits)| !traits.is_empty());
        let said = said
            .map(|(verb, traits)| format!("{verb} {}", code_list(traits.iter().map(|(text, _)| text))))
            .join(" and ");
        if !said.is_empty() {
            let finding = Finding::fail(format!("existing points of {name} {said}"))
                .at(gained.first().map_or(&row.at, |(_, at)| at));
            findings
                .push(finding.fix(format!("Guard the change so that only the new points reach it, {OR_SWEEP_ALL}")));
        }
    }
    findings
}

/// Helpers and launchers also serve configs that the pull request does not affect, whose launches are not read.
pub(super) fn shared_code(context: &CheckContext) -> Option<Finding> {
    let (paths, launches) = (&context.policy.paths, &context.analysis.launches);
    let is_code = |path: &str| {
        paths.launchers.iter().chain([&paths.benchmarks]).any(|folder| path.starts_with(folder))
            && !path.ends_with(".md")
    };
    let is_compared = |path: &str| {
        launches.iter().any(|launch| launch.target.key.is_some() && launch.source.as_deref() == Some(path))
    };
    let edits =
        context.facts.snapshot.changes.iter().filter(|change| change.before.is_some() && change.after.is_some());
    let shared = edits.map(|change| &*change.path).filter(|path| is_code(path) && !is_compared(path)).collect_vec();
    let at = Location::new(*shared.first()?, 1);
    let message = format!("shared code changes, and existing points may reach it: {}", code_list(shared));
    Some(Finding::warn(message).at(&at).fix("Confirm that only the new points reach the change."))
}

fn launches_at<'a>(launches: &'a [Launch], row: &SearchSpaceRow, concurrency: u64) -> Vec<&'a Launch> {
    launches
        .iter()
        .filter(|launch| launch.target.at == row.at && launch.target.concurrencies.contains(&concurrency))
        .collect()
}

fn traits(launch: &Launch) -> Vec<(Trait, Location)> {
    let mut traits = Vec::new();
    let mut add = |owner: String, text: String, at: &Location| traits.push((Trait { owner, text }, at.clone()));
    for server in &launch.servers {
        let owner = || format!("{:?} {:?}", server.engine, server.role);
        server.args.iter().chain(server.env.iter()).for_each(|setting| add(owner(), setting.to_string(), &setting.at));
        server.unread.iter().for_each(|word| add(owner(), word.text().to_owned(), &word.at));
    }
    for setting in launch.clients.iter().flat_map(|client| client.args.iter()).chain(launch.orchestration.iter()) {
        add(String::new(), setting.to_string(), &setting.at);
    }
    for effect in &launch.effects {
        let what = without_lines(serde_json::to_value(effect).unwrap_or_default());
        add(what.to_string(), format!("a write or install in {}", effect.at.path), &effect.at);
    }
    traits
}

fn without_lines(json: Json) -> Json {
    match json {
        Json::Object(map) => map
            .into_iter()
            .filter(|(key, _)| !key.ends_with("line"))
            .map(|(key, value)| (key, without_lines(value)))
            .collect(),
        Json::Array(items) => items.into_iter().map(without_lines).collect(),
        scalar => scalar,
    }
}
