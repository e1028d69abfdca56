//! The earlier pull requests that published results for the configs that a pull request sends to the sweep.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Catalog;
use super::changelog::{Change, Item};
use crate::facts::Files;
use crate::launch::Scenario;
use crate::policy::Policy;

const MAX_PER_CONFIG: usize = 4;
const SCENARIOS: [Scenario; 2] = [Scenario::FixedLength { isl: 0, osl: 0 }, Scenario::Agentic];

/// By config key, newest first.
pub type Publications = BTreeMap<String, Vec<Publication>>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Publication {
    pub pull: u64,
    /// Whether it and the newer ones hold every point. Older ones then matter only if its link is wrong.
    pub is_complete: bool,
}

/// `own` is the number of the pull request, which is in main's changelog once it is merged.
pub fn read([main, base, head]: [Files; 3], policy: &Policy, own: u64) -> Publications {
    let path = &policy.paths.changelog;
    let text = |files: Files| files.read(path).unwrap_or_default();
    let change = Change::between(path, &text(base), &text(head));
    let catalog = LazyCell::new(|| Catalog::load(head, policy));
    let patterns = change.added.iter().flat_map(|item| &item.config_keys).map(|pattern| pattern.text());
    let keys = match patterns.clone().any(|pattern| pattern.contains('*')) {
        true => catalog.keys().collect_vec(),
        false => patterns.collect(),
    };
    let log = Change::between(path, "", &text(main)).added;
    let earlier = &log[..log.iter().rposition(|item| item.linked_pull() == Some(own)).unwrap_or(log.len())];

    let of_key = |key: &str| {
        let is_swept = |scenario: &Scenario| change.selecting(key).any(|item| item.covers(*scenario));
        let mut open = SCENARIOS.into_iter().filter(is_swept).collect_vec();
        let items = earlier.iter().rev().filter(|item| item.selects(key) && runs_benchmarks(item)).collect_vec();
        // Only then is it worth parsing the master configs to see which scenarios the entry has.
        if open.len() > 1 && items.iter().any(|item| !SCENARIOS.iter().all(|scenario| item.covers(*scenario))) {
            let rows = catalog.get(key).map_or(&[][..], |entry| &entry.rows);
            let is_agentic = |scenario: Scenario| scenario == Scenario::Agentic;
            open.retain(|scenario| rows.iter().any(|row| is_agentic(row.scenario) == is_agentic(*scenario)));
        }
        let found = publications(&items, open, own);
        (!found.is_empty()).then(|| (key.to_owned(), found))
    };
    keys.into_iter().filter_map(of_key).collect()
}

fn publications(newest_first: &[&Item], wanted: Vec<Scenario>, own: u64) -> Vec<Publication> {
    let (mut found, mut open) = (Vec::new(), wanted.clone());
    for item in newest_first {
        let useful = if open.is_empty() { &wanted } else { &open };
        let Some(pull) = item.linked_pull().filter(|pull| *pull != own) else { continue };
        if useful.iter().any(|scenario| item.covers(*scenario)) {
            open.retain(|scenario| item.says("append-only") || !item.covers(*scenario));
            found.push(Publication { pull, is_complete: open.is_empty() });
        }
    }
    found.truncate(MAX_PER_CONFIG);
    found
}

fn runs_benchmarks(item: &Item) -> bool {
    !["evals-only", "all-evals", "retired"].iter().any(|option| item.says(option))
}

impl Item {
    fn linked_pull(&self) -> Option<u64> {
        let (_, tail) = self.link_text()?.split_once("/pull/")?;
        tail.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::testing::snapshot;
    use crate::policy::Profile;

    const MASTER: &str = "heron-a: {scenarios: {agentic-coding: [{search-space: [{tp: 8}]}]}}
heron-b: {scenarios: {agentic-coding: [{search-space: [{tp: 8}]}], fixed-seq-len: [{search-space: [{tp: 8}]}]}}\n";

    /// The pull requests that must be read for each key, when the old entries are linked to 1, 2, 3 and so on.
    fn needed(old: &[&str], new: &str, own: u64) -> Vec<(String, Vec<u64>)> {
        let entry =
            |(link, text)| format!("- {{config-keys: {text}, pr-link: 'https://github.com/a/b/pull/{link}'}}\n");
        let log: String = (1..).zip(old.iter().copied()).map(entry).collect();
        let base = [("configs/amd-master.yaml", MASTER), ("perf-changelog.yaml", &log)];
        let snapshot = snapshot(&base, &[("perf-changelog.yaml", &(log.clone() + &entry((99, new))))]);
        let sides = snapshot.sides();
        let found = read([sides.main, sides.base, sides.head], &Policy::builtin(Profile::Flat), own);
        let pulls = |all: Vec<Publication>| {
            all.into_iter().take_while_inclusive(|it| !it.is_complete).map(|it| it.pull).collect()
        };
        found.into_iter().map(|(key, all)| (key, pulls(all))).collect()
    }

    #[test]
    fn the_newest_entry_that_ran_benchmarks_is_the_baseline() {
        let old = ["[heron-a]", "['heron-*']", "[heron-a], evals-only: true", "[ibis]"];
        assert_eq!(needed(&old, "[heron-a, new]", 99), [("heron-a".into(), vec![2])]);
        assert_eq!(needed(&old, "['*-b']", 99), [("heron-b".into(), vec![2])]);
        assert_eq!(needed(&old, "[heron-a]", 2), [("heron-a".into(), vec![1])]);
    }

    #[test]
    fn an_entry_that_published_only_some_points_needs_the_one_before() {
        let old = ["['*']", "['*']", "['*'], scenario-type: [agentic-coding]", "[heron-a], append-only: true"];
        assert_eq!(needed(&old, "['*']", 99), [("heron-a".into(), vec![4, 3]), ("heron-b".into(), vec![3, 2])]);
    }
}
