//! Which entries and scripts a pull request affects.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::config::{Catalog, Entry, changelog};
use super::rows::Rows;
use crate::facts::{Change, Sides};
use crate::policy::Policy;
use crate::syntax::comments;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Affected {
    pub entry: Entry,
    /// The entry at the merge base.
    pub before: Option<Entry>,
    /// Whether the pull request adds or changes the entry itself.
    pub edited: bool,
    /// Whether it changes the entry's script or recipe.
    pub source_changed: bool,
    /// Whether a new changelog entry selects it.
    pub selected: bool,
    /// Whether every such changelog entry says `no-evals`.
    pub no_evals: bool,
}

impl Affected {
    pub fn indirectly(entry: &Entry, before: &Entry) -> Self {
        let (entry, before) = (entry.clone(), Some(before.clone()));
        Self { entry, before, edited: false, source_changed: true, selected: false, no_evals: false }
    }
}

/// The master configs at one commit, and the reader of their rows.
pub(crate) struct Side<'a> {
    pub catalog: Catalog,
    pub rows: Rows<'a>,
}

#[derive(Default)]
pub(crate) struct AffectedSet<'a> {
    pub entries: Vec<Affected>,
    /// The keys of entries that are removed, or that only lose points.
    pub reduced: Vec<String>,
    /// Files with new contents that no entry reaches.
    pub unreached: Vec<&'a Change>,
}

impl<'a> AffectedSet<'a> {
    pub fn find(head: &Side, base: &Side, log: &changelog::Change, sides: Sides<'a>, policy: &Policy) -> Self {
        let is_source =
            |change: &&Change| change.path != policy.paths.changelog && !policy.paths.is_master(&change.path);
        let sources = sides.changes.iter().filter(is_source).collect_vec();
        let changed = sources.iter().flat_map(|change| change.paths()).collect_vec();
        let comments_only = sources
            .iter()
            .filter(|change| changes_only_comments(change, sides))
            .map(|change| &change.path)
            .collect_vec();
        let is_same_code = |now: &[String], before: &[String]| {
            now == before && now.iter().all(|path| comments_only.contains(&path) || !changed.contains(&path.as_str()))
        };
        let (mut affected_set, mut reached) = (Self::default(), BTreeSet::new());
        for entry in head.catalog.entries() {
            let mut source_changed = false;
            for row in entry.rows.iter().filter(|_| !sources.is_empty()) {
                let [now, before] = [head, base].map(|side| side.rows.own_files(entry, row, &changed));
                // A recipe that is gone breaks the entry that names it. A script that is gone was retired.
                let is_retired = now.is_empty() && policy.scripts.deletion_retires;
                source_changed |=
                    !is_retired && sides.head.ids(&now) != sides.base.ids(&before) && !is_same_code(&now, &before);
                reached.extend(now);
            }
            let edited = !head.catalog.agrees_with(&base.catalog, &entry.key);
            let trimmed = edited && base.catalog.get(&entry.key).is_some_and(|before| entry.only_trims(before));
            let selected = log.selecting(&entry.key).next().is_some();
            if (edited && !trimmed) || source_changed || selected {
                let no_evals = selected && log.selecting(&entry.key).all(|item| item.says("no-evals"));
                let before = base.catalog.get(&entry.key).cloned();
                affected_set.entries.push(Affected {
                    entry: entry.clone(),
                    before,
                    edited,
                    source_changed,
                    selected,
                    no_evals,
                });
            } else if trimmed {
                affected_set.reduced.push(entry.key.clone());
            }
        }
        affected_set
            .reduced
            .extend(base.catalog.keys().filter(|key| head.catalog.get(key).is_none()).map(str::to_owned));
        affected_set.unreached = sources
            .into_iter()
            .filter(|change| {
                is_live(change, policy) && !comments_only.contains(&&change.path) && !reached.contains(&change.path)
            })
            .collect();
        affected_set
    }
}

/// Only for scripts and recipes, which the analysis reads anyway.
fn changes_only_comments(change: &Change, sides: Sides) -> bool {
    let is_modified = change.renamed_from.is_none() && change.before.is_some() && change.after.is_some();
    is_modified
        && (change.path.ends_with(".sh") || change.path.ends_with(".yaml"))
        && !changes_code(&change.path, sides)
}

/// Whether a file differs in more than its comments. One that cannot be read does.
pub(crate) fn changes_code(path: &str, sides: Sides) -> bool {
    let [before, after] =
        [sides.base, sides.head].map(|files| files.read(path).ok().map(|text| comments::strip(path, &text)));
    before.is_none() || before != after
}

/// Whether a change leaves new contents where a sweep could run them.
fn is_live(change: &Change, policy: &Policy) -> bool {
    let is_swept =
        |path: &str| !path.split('/').any(|folder| policy.scripts.never_swept.iter().any(|own| own == folder));
    change.after.is_some() && is_swept(&change.path) && (change.after != change.before || !is_swept(change.old_path()))
}
