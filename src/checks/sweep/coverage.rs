//! Which of the affected entries and points a run left out.

use std::collections::HashSet;

use itertools::Itertools;

use super::advice;
use super::evidence::{Evidence, Point, evidence};
use super::schedule::{
    has_evals_only_label, is_evals_only, needs_results, scheduled_entries, scheduled_points, swept_entries,
};
use crate::checks::{CheckContext, Finding, code, code_list};
use crate::facts::sweep::Sweep;
use crate::launch::Affected;
use crate::launch::config::{Entry, default_of};
use crate::policy::JobNames;
use crate::syntax::text::counted;

/// The points that the run must have benchmarked.
pub fn expected_points(context: &CheckContext) -> Vec<Point<'_>> {
    let is_expected =
        |affected: &&Affected| !(affected.selected && has_evals_only_label(context)) || needs_results(affected);
    // Where two entries look alike and only one ran, the changed one gets no benefit of the doubt.
    let entries =
        scheduled_entries(context).into_iter().filter(is_expected).sorted_by_key(|affected| needs_results(affected));
    let mut points = Vec::new();
    for affected in entries {
        let scheduled = scheduled_points(context, affected).into_iter();
        points.extend(scheduled.map(|(row, concurrency)| Point { entry: &affected.entry, row, concurrency }));
    }
    points
}

/// What the changelog keeps out of every sweep, so that sweeping again cannot help.
pub fn unscheduled(context: &CheckContext) -> Vec<Finding> {
    let swept = swept_entries(context);
    let of_entry = |affected: &&Affected| {
        let (key, scheduled) = (code(&affected.entry.key), scheduled_points(context, affected));
        let finding = if needs_results(affected) && !affected.selected {
            Finding::fail(format!(
                "{key} is changed, but no new changelog entry selects it, so the run did not benchmark it"
            ))
            .fix("add the key to the changelog entry and sweep again")
        } else if is_evals_only(context, affected) {
            let message =
                |what| format!("{what} changed, but its changelog entry asks only for evals, so it is not benchmarked");
            let finding = match (needs_results(affected), affected.source_changed) {
                (true, _) => Finding::fail(message(format!("{key} is"))),
                (false, true) => Finding::warn(message(format!("the script or recipe of {key} is"))),
                (false, false) => return None,
            };
            finding.fix("also select it in a changelog entry without `evals-only` or `all-evals`, and sweep again")
        } else {
            let before = affected.before.as_ref().map(Entry::points).unwrap_or_default();
            let is_left_out = |scenario| scheduled.iter().all(|(row, _)| row.scenario != scenario);
            let new = affected.entry.points().difference(&before).filter(|point| is_left_out(point.scenario)).count();
            let finding = if scheduled.is_empty() && needs_results(affected) {
                Finding::fail(format!("{key} is changed, but its changelog entry selects none of its points"))
            } else if new > 0 {
                Finding::warn(format!("the changelog entry of {key} leaves out {}", counted(new, "new point")))
            } else {
                return None;
            };
            finding.fix("correct the entry's `scenario-type` or `append-only`, and sweep again")
        };
        Some(finding.at(&affected.entry.at))
    };
    swept.iter().filter_map(of_entry).chain(unselected(context, &swept)).collect()
}

/// Entries that now run another script or recipe, and that the sweep was not asked to run.
fn unselected(context: &CheckContext, swept: &[&Affected]) -> Option<Finding> {
    let entries = context.analysis.entries_to_sweep().map(|affected| &affected.entry);
    let left = entries.filter(|entry| swept.iter().all(|affected| affected.entry.key != entry.key)).collect_vec();
    let (at, keys) = (&left.first()?.at, code_list(left.iter().map(|entry| &entry.key)));
    let message = format!("the script or recipe of {keys} changes, but no new changelog entry sends it to the sweep");
    Some(Finding::warn(message).at(at).fix("select it and sweep again, or check that it runs as before"))
}

/// Entries whose launches differ through shared code, in something other than their servers' arguments.
pub fn unswept_shared_code(context: &CheckContext) -> Option<Finding> {
    let analysis = &context.analysis;
    let swept: HashSet<_> = analysis.entries_to_sweep().map(|affected| &affected.entry.key).collect();
    let differences =
        analysis.indirect.as_ref()?.diff.differences().filter(|(points, _)| !swept.contains(&points.config));
    let (keys, differences): (Vec<_>, Vec<_>) = differences.map(|(points, own)| (&points.config, own)).unzip();
    let names = code_list(differences.iter().map(|own| &own.name));
    let message =
        format!("shared code changes {names} for {}, which no new changelog entry sends to the sweep", code_list(keys));
    let line = differences
        .iter()
        .filter_map(|own| own.after.as_ref())
        .map(|word| &word.at)
        .find(|at| context.is_changed(&at.path));
    let finding = Finding::warn(message).fix("select them and sweep again, or check that they run as before");
    (!differences.is_empty()).then(|| line.into_iter().fold(finding, Finding::at))
}

/// What the changelog schedules and the run lacks.
pub fn gaps(context: &CheckContext, sweep: &Sweep) -> Vec<Finding> {
    let (points, grammar) = (expected_points(context), &context.policy.sweep.job_names);
    let by_entry =
        points.iter().zip(evidence(&points, sweep, grammar)).into_group_map_by(|(point, _)| &point.entry.key);
    let nothing_ran = by_entry.values().all(|points| best(points) == Evidence::Absent);
    let gap = |affected: &Affected| {
        let points = by_entry.get(&affected.entry.key).filter(|_| affected.selected || !affected.edited)?;
        let key = code(&affected.entry.key);
        let finding = match best(points) {
            Evidence::Confirmed => trimmed(points, grammar)?.fix(advice::new_sweep(context)),
            Evidence::Partial | Evidence::Anonymous => {
                Finding::warn(format!("the run's results and job names do not show whether it benchmarked {key}"))
                    .fix("look for it in the run")
            }
            Evidence::Absent if needs_results(affected) || nothing_ran => {
                Finding::fail(format!("the run did not benchmark {key}")).fix(advice::new_sweep(context))
            }
            Evidence::Absent => Finding::warn(format!("the changelog selects {key}, but the run did not benchmark it")),
        };
        Some(finding.at(&affected.entry.at))
    };
    swept_entries(context).into_iter().filter_map(gap).collect()
}

/// Anonymous jobs count for an entry only if there is one for each of its points.
fn best(points: &[(&Point, Evidence)]) -> Evidence {
    match points.iter().map(|(_, evidence)| *evidence).minmax().into_option() {
        None | Some((Evidence::Absent, Evidence::Anonymous)) => Evidence::Absent,
        Some((_, best)) => best,
    }
}

fn trimmed(points: &[(&Point, Evidence)], grammar: &JobNames) -> Option<Finding> {
    let missing =
        points.iter().filter(|(_, evidence)| *evidence == Evidence::Absent).map(|(point, _)| point).collect_vec();
    let key = code(&missing.first()?.entry.key);
    let labels = code_list(missing.iter().map(|point| label(point, grammar)));
    Some(Finding::warn(format!(
        "the run left out {} of the {} of {key}: {labels}",
        missing.len(),
        counted(points.len(), "point")
    )))
}

/// A point as its job's name would describe it.
pub fn label(point: &Point, grammar: &JobNames) -> String {
    let set = |key: &str| point.field(key).filter(|value| default_of(key) != Some(value));
    let sizes = |role: &str| {
        let sizes = grammar.sizes.iter().sorted_by_key(|(key, _)| *key != "tp");
        let sizes = sizes.filter_map(|(key, prefix)| Some(format!("{prefix}{}", set(&format!("{role}{key}"))?)));
        let switches = grammar.switches.iter().filter(|(key, _)| set(&format!("{role}{key}")).is_some());
        sizes.chain(switches.map(|(_, word)| word.clone())).join("/")
    };
    let roles = grammar.workers.iter().rev().filter_map(|(role, suffix)| {
        let count = set(&format!("{role}.num-worker")).filter(|count| *count != "0")?;
        Some(format!("{count}{suffix} ({})", sizes(&format!("{role}."))))
    });
    let options = grammar.options.iter().filter_map(|key| set(key)).map(str::to_owned);
    let concurrency = format!("{}{}", grammar.concurrency, point.concurrency);
    let counts = grammar.counts.iter().filter_map(|(key, unit)| Some(format!("{} {unit}", set(key)?)));
    let parts = [sizes("")].into_iter().chain(counts).chain(roles).chain(options).chain([concurrency]);
    parts.filter(|part| !part.is_empty()).join(" ")
}
