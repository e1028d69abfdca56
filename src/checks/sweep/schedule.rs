//! What the sweep runs for a pull request. This follows InferenceX's `process_changelog.py`.

use itertools::Itertools;

use crate::checks::CheckContext;
use crate::launch::config::changelog::Item;
use crate::launch::config::{Entry, SearchSpaceRow};
use crate::launch::{Affected, Scenario};

const APPEND_ONLY: &str = "append-only";
const ALL_EVALS: &str = "all-evals";
const EVALS_ONLY: &str = "evals-only";
const MIN_PREFILL_EP: &str = "eval-min-prefill-ep";

/// The affected entries that a sweep should run: those edited or selected, or else all.
pub fn swept_entries(context: &CheckContext) -> Vec<&Affected> {
    let entries = || context.analysis.entries_to_sweep();
    let named = entries().filter(|affected| affected.edited || affected.selected).collect_vec();
    if named.is_empty() { entries().collect() } else { named }
}

/// Those of [`swept_entries`] that the changelog selects, if it selects any.
pub fn scheduled_entries(context: &CheckContext) -> Vec<&Affected> {
    let mut entries = swept_entries(context);
    if entries.iter().any(|affected| affected.selected) {
        entries.retain(|affected| affected.selected);
    }
    entries
}

/// Whether the entry is added or changed. Removing points needs no new results.
pub fn needs_results(affected: &Affected) -> bool {
    affected.edited && !affected.before.as_ref().is_some_and(|before| affected.entry.only_trims(before))
}

/// Whether the changelog asks for only the evals of this entry.
pub fn is_evals_only(context: &CheckContext, affected: &Affected) -> bool {
    let items = selecting(context, affected);
    !items.is_empty() && items.iter().all(|item| skips_benchmarks(item))
}

/// Whether the label that drops all benchmarks is on.
pub fn has_evals_only_label(context: &CheckContext) -> bool {
    context.facts.label_among(std::slice::from_ref(&context.policy.sweep.evals_only_label)).is_some()
}

/// The points of an entry that the changelog sends to the benchmarks.
pub fn scheduled_points<'a>(context: &CheckContext, affected: &'a Affected) -> Vec<(&'a SearchSpaceRow, u64)> {
    let items = selecting(context, affected);
    let appends = items.iter().any(|item| item.says(APPEND_ONLY));
    let mut seen = affected.before.as_ref().filter(|_| appends).map(Entry::points).unwrap_or_default();
    let is_selected = |row: &&SearchSpaceRow| {
        items.is_empty() || items.iter().any(|item| item.covers(row.scenario) && !skips_benchmarks(item))
    };
    let points =
        affected.entry.rows.iter().filter(is_selected).flat_map(|row| row.points().map(move |point| (row, point)));
    points.filter(|(_, point)| seen.insert(point.clone())).map(|(row, point)| (row, point.concurrency)).collect()
}

/// The entries for which the sweep schedules evals.
pub fn evaluated_entries(context: &CheckContext) -> Vec<&Affected> {
    scheduled_entries(context)
        .into_iter()
        .filter(|affected| !affected.no_evals && has_evals(context, affected))
        .collect()
}

/// The entries that would have evals, if the changelog did not say `no-evals`.
pub fn entries_without_evals(context: &CheckContext) -> Vec<&Affected> {
    swept_entries(context).into_iter().filter(|affected| affected.no_evals && has_evals(context, affected)).collect()
}

fn has_evals(context: &CheckContext, affected: &Affected) -> bool {
    let (entry, settings) = (&affected.entry, &context.policy.evals);
    let items = selecting(context, affected);
    let lane = if entry.multinode { &settings.multi_node_agentic_lane } else { &settings.agentic_lane };
    let has_agentic_lane = context.analysis.documents.has_eval_lane(lane);
    entry.rows.iter().any(|row| {
        // The first changelog entry that covers a scenario decides its evals, and `all-evals` entries come first.
        let item = items.iter().filter(|item| item.covers(row.scenario)).min_by_key(|item| !item.says(ALL_EVALS));
        let is_dropped =
            |item: &&Item| item.says(APPEND_ONLY) || prefill_ep(row).is_some_and(|ep| Some(ep) < min_prefill_ep(item));
        let is_busy = item.is_some_and(|item| item.says(ALL_EVALS))
            || row.concurrencies.iter().any(|concurrency| *concurrency >= settings.min_concurrency);
        item.map_or(items.is_empty(), |item| !is_dropped(item))
            && match row.scenario {
                Scenario::Agentic => has_agentic_lane && (is_busy || !entry.multinode),
                fixed => {
                    is_busy
                        && fixed == Scenario::FixedLength { isl: settings.input_length, osl: settings.output_length }
                }
            }
    })
}

fn selecting<'a>(context: &'a CheckContext, affected: &'a Affected) -> Vec<&'a Item> {
    context.analysis.changelog.selecting(&affected.entry.key).collect()
}

fn skips_benchmarks(item: &Item) -> bool {
    item.says(EVALS_ONLY) || item.says(ALL_EVALS)
}

/// `None` for a single-node row.
fn prefill_ep(row: &SearchSpaceRow) -> Option<u64> {
    let role = ["prefill", "worker"].into_iter().find(|role| row.fields.get(&format!("{role}.tp")).is_some())?;
    Some(row.fields.number(&format!("{role}.ep")).unwrap_or(1))
}

fn min_prefill_ep(item: &Item) -> Option<u64> {
    let value = item.content.get(MIN_PREFILL_EP)?;
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}
