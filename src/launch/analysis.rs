//! From a pull request's files to all that the checks need to know about its benchmarks.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::config::{Catalog, Entry, changelog};
use super::rows::{files_to_read, launches_of, own_files};
use super::{Launch, Scenario, effects, script, siblings};
use crate::facts::{BlobId, Change, Files, Sides};
use crate::policy::{Policy, Profile};
use crate::syntax::Problem;
use crate::syntax::text::wildcard_match;

/// Folders of scripts that no sweep runs.
const NEVER_SWEPT: [&str; 2] = ["deprecated", "speedbench"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Analysis {
    pub entries: Vec<Affected>,
    /// The affected launches, at the head.
    pub launches: Vec<Launch>,
    /// What the same entries and scripts ran at the merge base.
    pub launches_before: Vec<Launch>,
    /// The keys of entries that the pull request removes, or only takes points from. That affects nothing.
    pub reduced: Vec<String>,
    /// Every entry at the head. Empty if no config, changelog entry or benchmark file changes.
    pub listed: Vec<Listed>,
    pub changelog: changelog::Change,
    /// What the pull request adds outside the affected launches.
    pub additions: effects::Additions,
    pub siblings: siblings::Survey,
    /// Files that could not be read, so that what they affect is unknown.
    pub problems: Vec<Problem>,
}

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

/// An entry in brief.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    pub key: String,
    pub model_prefix: String,
    pub hardware: String,
    pub framework: String,
}

impl Analysis {
    pub fn affects_benchmarks(&self) -> bool {
        !(self.entries.is_empty() && self.launches.is_empty() && self.problems.is_empty())
    }
}

pub fn analyse(sides: Sides, policy: &Policy) -> Analysis {
    if policy.profile == Profile::Generic {
        return Analysis::default();
    }
    let mut analysis = Analysis::default();
    let paths = &policy.paths;
    let matters = |path: &str| {
        path == paths.changelog
            || paths.configs.iter().chain([&paths.benchmarks]).any(|folder| path.starts_with(folder))
    };
    if sides.changes.iter().flat_map(Change::paths).any(matters) {
        prefetch_configs(sides, policy);
        analysis.changelog = changelog::Change::of(sides, &paths.changelog);
        let (head, base) = (Catalog::load(sides.head, policy), Catalog::load(sides.base, policy));
        let scripts = analysis.find_affected(&head, &base, sides, policy);
        analysis.read_launches(&scripts, sides, policy);
        analysis.keep_problems(&head, sides);
        let entries = head.entries().collect_vec();
        analysis.listed = entries.iter().map(|entry| Listed::of(entry)).collect();
        analysis.siblings =
            siblings::survey(&analysis.launches, &entries, &|some| launches_of(some, sides.head, policy));
    }
    analysis.additions = effects::additions(sides, &analysis.launches, policy);
    analysis
}

fn prefetch_configs(sides: Sides, policy: &Policy) {
    let changelog = sides.changes.iter().filter(|change| change.path == policy.paths.changelog);
    let changelog = changelog.flat_map(|change| change.before.iter().chain(&change.after)).cloned();
    let masters = [sides.head, sides.base].into_iter().flat_map(|files| files.ids(policy.paths.masters(files.tree)));
    sides.head.source.prefetch(&masters.chain(changelog).unique().collect_vec());
}

impl Analysis {
    /// Fills `entries` and `reduced`, and returns the changed files that no entry reaches.
    fn find_affected<'a>(
        &mut self,
        head: &Catalog,
        base: &Catalog,
        sides: Sides<'a>,
        policy: &Policy,
    ) -> Vec<&'a Change> {
        let is_source =
            |change: &&Change| change.path != policy.paths.changelog && !policy.paths.is_master(&change.path);
        let sources = sides.changes.iter().filter(is_source).collect_vec();
        let mut reached = BTreeSet::new();
        for entry in head.entries() {
            let edited = !head.agrees_with(base, &entry.key);
            let source_changed = !sources.is_empty() && source_changed(entry, sides, policy, &mut reached);
            let selectors = self.changelog.selecting(&entry.key).collect_vec();
            let selected = !selectors.is_empty();
            let no_evals = selected && selectors.iter().all(|item| item.says("no-evals"));
            let trimmed = edited && base.get(&entry.key).is_some_and(|before| entry.only_trims(before));
            if (edited && !trimmed) || source_changed || selected {
                let before = base.get(&entry.key).cloned();
                self.entries.push(Affected {
                    entry: entry.clone(),
                    before,
                    edited,
                    source_changed,
                    selected,
                    no_evals,
                });
            } else if trimmed {
                self.reduced.push(entry.key.clone());
            }
        }
        self.reduced.extend(base.keys().filter(|key| head.get(key).is_none()).map(str::to_owned));
        let is_swept = |path: &str| !path.split('/').any(|folder| NEVER_SWEPT.contains(&folder));
        let is_new_text = |change: &Change| change.after.is_some() && change.after != change.before;
        let unreached =
            |change: &&Change| is_new_text(change) && is_swept(&change.path) && !reached.contains(&change.path);
        sources.into_iter().filter(unreached).collect()
    }

    fn read_launches(&mut self, unreached: &[&Change], sides: Sides, policy: &Policy) {
        let now = self.entries.iter().map(|affected| &affected.entry).collect_vec();
        let before = self.entries.iter().filter_map(|affected| affected.before.as_ref()).collect_vec();
        let ids = |entries: &[&Entry], files: Files| {
            files.ids(entries.iter().flat_map(|entry| files_to_read(entry, files, policy)).unique())
        };
        let mut wanted = [ids(&now, sides.head), ids(&before, sides.base)].concat();
        if now.iter().any(|entry| entry.rows.iter().any(|row| row.scenario == Scenario::Agentic)) {
            wanted.extend(curve_ids(sides, policy));
        }
        sides.head.source.prefetch(&wanted.into_iter().unique().collect_vec());
        self.launches = launches_of(&now, sides.head, policy);
        self.launches_before = launches_of(&before, sides.base, policy);
        for change in unreached {
            self.launches.extend(script::read_unreached(&change.path, sides.head, policy));
            if change.before.is_some() {
                self.launches_before.extend(script::read_unreached(change.old_path(), sides.base, policy));
            }
        }
    }

    /// A master that the pull request leaves alone is not its fault, unless it may hold what the changelog selects.
    fn keep_problems(&mut self, head: &Catalog, sides: Sides) {
        let mut patterns = self.changelog.added.iter().flat_map(|item| &item.config_keys);
        let selects_unknown = patterns.any(|pattern| !head.keys().any(|key| wildcard_match(pattern.text(), key)));
        let is_changed = |problem: &Problem| sides.changes.iter().any(|change| change.path == *problem.at.path);
        self.problems.extend(head.problems.iter().filter(|problem| selects_unknown || is_changed(problem)).cloned());
    }
}

/// Whether an entry's rows run other files than they would at the merge base. Adds those files to `reached`.
fn source_changed(entry: &Entry, sides: Sides, policy: &Policy, reached: &mut BTreeSet<String>) -> bool {
    let located = |files: Files| {
        let paths = entry.rows.iter().flat_map(|row| own_files(entry, row, files, policy)).unique();
        paths.flat_map(|path| [files.resolve(&path), Some(path)]).flatten().unique().collect_vec()
    };
    let (now, before) = (located(sides.head), located(sides.base));
    let (ids, ids_before) = (sides.head.ids(&now), sides.base.ids(&before));
    reached.extend(now);
    // A recipe that is gone breaks the entry that names it. A script that is gone was retired.
    let lost_recipe = policy.profile == Profile::E2e && ids.len() < ids_before.len();
    lost_recipe || ids.iter().any(|id| !ids_before.contains(id))
}

fn curve_ids(sides: Sides, policy: &Policy) -> Vec<BlobId> {
    sides.main.ids(sides.main.tree.under(&policy.paths.golden_curves).filter(|path| path.ends_with(".yaml")))
}

impl Listed {
    fn of(entry: &Entry) -> Self {
        Self {
            key: entry.key.clone(),
            model_prefix: entry.model_prefix.clone(),
            hardware: entry.hardware.clone(),
            framework: entry.framework.clone(),
        }
    }
}
