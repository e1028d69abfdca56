//! Changes since a sweep that only remove points or entries. The sweep still covers all that is left.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::config::{Catalog, Entry, SearchSpaceRow};
use super::rows::Rows;
use crate::facts::{Files, ReadLog};
use crate::policy::Policy;
use crate::syntax::paths::file_name;

/// Those of `paths` that are master configs which only lost points or entries, or deleted scripts and recipes that
/// only those points ran. `files` are the swept commit's merge base, that commit, the head's merge base and the head.
pub fn only_removals(files: [Files; 4], policy: &Policy, paths: Vec<String>) -> Vec<String> {
    let masters = files.iter().flat_map(|files| files.ids(policy.paths.masters(files.tree)));
    files[0].source.prefetch(&masters.unique().collect_vec());
    let [swept_base, swept, base, head] = &files.map(|files| Catalog::load(files, policy));
    let [_, swept_files, base_files, head_files] = files;
    if !swept.problems.is_empty() || !head.problems.is_empty() {
        return Vec::new();
    }
    let is_covered =
        |key: &&str| is_within(head, swept, key) || (is_within(head, base, key) && is_within(swept, swept_base, key));
    let changed = head
        .keys()
        .filter(|key| !is_covered(key))
        .flat_map(|key| [head.get(key), swept.get(key)])
        .flatten()
        .collect_vec();

    let log = ReadLog::new(swept_files);
    let rows = Rows::new(&log, policy, Default::default());
    let served_only_removed_points = |path: &str| {
        let all = swept.entries().flat_map(|entry| entry.rows.iter().map(move |row| (entry, row)));
        let users =
            all.filter(|(entry, row)| rows.own_files(entry, row, &[path]).iter().any(|own| own == path)).collect_vec();
        !users.is_empty() && !users.iter().any(|(entry, row)| survives(entry, row, head))
    };
    // A script that stays may have sourced the deleted one, if it was there.
    let is_mentioned = |path: &str| {
        let changes = base_files.tree.changes_to(head_files.tree, &BTreeMap::new());
        let mut code = changes.iter().filter(|change| change.after.is_some() && change.path != policy.paths.changelog);
        code.any(|change| {
            !policy.paths.is_master(&change.path)
                && head_files.read(&change.path).is_ok_and(|text| text.contains(file_name(path)))
        })
    };
    let is_removal = |path: &String| match policy.paths.is_master(path) {
        true => changed.iter().all(|entry| *entry.at.path != **path),
        false => !head_files.exists(path) && served_only_removed_points(path) && !is_mentioned(path),
    };
    paths.into_iter().filter(is_removal).collect()
}

/// Whether the entry in `part` is that of `whole`, or less of it.
fn is_within(part: &Catalog, whole: &Catalog, key: &str) -> bool {
    part.agrees_with(whole, key)
        || part.get(key).is_none_or(|entry| whole.get(key).is_some_and(|whole| entry.only_trims(whole)))
}

fn survives(entry: &Entry, row: &SearchSpaceRow, head: &Catalog) -> bool {
    head.get(&entry.key).map(Entry::points).is_some_and(|points| row.points().any(|point| points.contains(&point)))
}
