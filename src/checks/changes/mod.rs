//! The launch diff as a reviewer reads it: each change once, for all the points and configs that have it.

mod config;
mod labels;
#[cfg(test)]
mod tests;
mod weight;

use indexmap::IndexMap;
use itertools::Itertools;

use self::config::Config;
pub use self::labels::{row_names, scenario_name};
use self::weight::Scale;
use crate::analysis::Analysis;
use crate::facts::changes::{AffectedConfig, ChangeKind, LaunchChange, LaunchChanges};
use crate::launch::config::Entry;
use crate::policy::Policy;

pub fn launch_changes(analysis: &Analysis, policy: &Policy) -> LaunchChanges {
    let (mut configs, mut changes) = (IndexMap::new(), Vec::new());
    let indirect = analysis.indirect.as_deref().map(|indirect| (indirect, true));
    for (analysis, indirect) in [(analysis, false)].into_iter().chain(indirect) {
        let scale = Scale::new(analysis, policy);
        for config in configs_of(analysis) {
            let described = config.describe(&scale);
            changes.extend(described.changes);
            if let Some(entry) = config.after.or(config.before) {
                let affected = AffectedConfig { indirect, unchanged_rows: described.unchanged_rows, ..affected(entry) };
                // A trimmed entry can also differ through shared code.
                configs
                    .entry(config.key)
                    .and_modify(|old: &mut AffectedConfig| old.unchanged_rows = None)
                    .or_insert(affected);
            }
        }
    }
    let mut changes = merge_configs(merge_roles(changes));
    changes.sort_by_key(|change| match change.new_to_repository {
        true => (false, ChangeKind::Argument, false),
        false => (!change.important, change.kind, true),
    });
    LaunchChanges { configs: configs.into_values().collect(), changes, omitted_changes: 0 }
}

fn configs_of(analysis: &Analysis) -> impl Iterator<Item = Config<'_>> {
    let affected = analysis.entries.iter().map(|own| (&*own.entry.key, own.before.as_ref(), Some(&own.entry)));
    let reduced = analysis.reduced_entries.iter().map(|(before, after)| (&*before.key, Some(before), after.as_ref()));
    let scripts = analysis.launches.iter().filter(|launch| launch.target.key.is_none());
    let scripts = scripts.map(|launch| (launch.name(), None, None));
    affected.chain(reduced).chain(scripts).map(move |(key, before, after)| Config { key, before, after, analysis })
}

fn affected(entry: &Entry) -> AffectedConfig {
    AffectedConfig {
        key: entry.key.clone(),
        model: entry.model.clone(),
        model_prefix: entry.model_prefix.clone(),
        precision: entry.precision.clone(),
        hardware: entry.hardware.clone(),
        framework: entry.framework.clone(),
        image: entry.image.clone(),
        indirect: false,
        unchanged_rows: None,
    }
}

/// What a change says, apart from its role, its configs and its line.
fn identity(change: &LaunchChange) -> impl std::hash::Hash + Eq + use<> {
    let LaunchChange { kind, name, before, after, points, values_at, .. } = change.clone();
    (kind, name, before, after, points, values_at)
}

fn merge_roles(changes: Vec<LaunchChange>) -> Vec<LaunchChange> {
    let key = |change: &LaunchChange| (identity(change), change.configs.clone(), change.role.is_some());
    merge(changes, key, |all, other| {
        all.role = all.role.take().map(|own| [own].into_iter().chain(other.role).unique().join(" and "))
    })
}

fn merge_configs(changes: Vec<LaunchChange>) -> Vec<LaunchChange> {
    merge(
        changes,
        |change| (identity(change), change.role.clone()),
        |all, other| {
            all.configs.extend(other.configs);
            all.configs.dedup();
            all.important |= other.important;
            all.new_to_repository |= other.new_to_repository;
        },
    )
}

fn merge<K: std::hash::Hash + Eq>(
    changes: Vec<LaunchChange>,
    key: impl Fn(&LaunchChange) -> K,
    combine: impl Fn(&mut LaunchChange, LaunchChange),
) -> Vec<LaunchChange> {
    let mut merged = IndexMap::new();
    for change in changes {
        match merged.entry(key(&change)) {
            indexmap::map::Entry::Occupied(mut all) => combine(all.get_mut(), change),
            indexmap::map::Entry::Vacant(place) => drop(place.insert(change)),
        }
    }
    merged.into_values().collect()
}
