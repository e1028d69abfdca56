//! From a pull request's files to all that the checks need to know about its benchmarks.

mod baseline;
pub mod documents;

use std::thread;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub use self::baseline::ClassifiedEffect;
use self::documents::Documents;
use crate::facts::{Change, Sides};
use crate::launch::affected::{Affected, AffectedSet, Side};
use crate::launch::config::{Catalog, Entry, SearchSpaceRow, changelog};
use crate::launch::golden::Curves;
use crate::launch::rows::Rows;
use crate::launch::{Engine, Launch, Server, effects, script, siblings};
use crate::policy::{Policy, Profile};
use crate::syntax::Problem;
use crate::syntax::text::wildcard_match;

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
    /// The golden curves of the models that speculate on agentic traffic.
    pub curves: Curves,
    /// What the pull request adds outside the affected launches.
    pub additions: effects::Additions,
    /// Every effect of the affected launches and of the changed files.
    pub effects: Vec<ClassifiedEffect>,
    pub documents: Documents,
    pub siblings: siblings::Comparison,
    /// Files that could not be read, so that what they affect is unknown.
    pub problems: Vec<Problem>,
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
        let is_unknown = !self.problems.is_empty() || self.changelog.problem.is_some();
        is_unknown || !self.entries.is_empty() || !self.launches.is_empty()
    }

    /// What could not be read of the configs and of the affected launches.
    pub fn unreadable(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().chain(self.launches.iter().flat_map(|launch| &launch.problems))
    }

    /// Whether a launch's row, or else its name, says that it uses speculative decoding, while it cannot be read far enough to see how.
    pub fn has_unread_speculation(&self, launch: &Launch, policy: &Policy) -> bool {
        let is_opaque = |server: &Server| !server.unread.is_empty() || server.engine == Engine::Other;
        !launch.is_speculative()
            && (launch.servers.is_empty() || launch.servers.iter().any(is_opaque))
            && self.row_of(launch).map_or_else(
                || launch.name().contains(&policy.scripts.speculative_suffix),
                |row| row.spec_decoding() != "none",
            )
    }

    /// The search-space row that an affected launch runs.
    pub fn row_of(&self, launch: &Launch) -> Option<&SearchSpaceRow> {
        let affected = self.entries.iter().find(|affected| Some(&affected.entry.key) == launch.target.key.as_ref())?;
        affected.entry.rows.iter().find(|row| row.at == launch.target.at)
    }
}

/// With a stack size for a `second_thread`, the changed files are read there while the launches are read here.
pub fn analyse(sides: Sides, policy: &Policy, description: &str, second_thread: Option<usize>) -> Analysis {
    let mut analysis = analyse_code(sides, policy, second_thread);
    analysis.effects = baseline::classify(&analysis, sides);
    analysis.documents = Documents::read(&analysis, description, sides, policy);
    analysis
}

fn analyse_code(sides: Sides, policy: &Policy, second_thread: Option<usize>) -> Analysis {
    if policy.profile == Profile::Generic {
        return Analysis::default();
    }
    let paths = &policy.paths;
    let folders = || paths.configs.iter().chain([&paths.benchmarks]);
    let matters = |path: &str| path == paths.changelog || folders().any(|folder| path.starts_with(folder));
    let touches_benchmarks = sides.changes.iter().flat_map(Change::paths).any(matters);
    let read_changes = || effects::read_changes(sides, policy);
    thread::scope(|scope| {
        let spawn = |bytes| thread::Builder::new().stack_size(bytes).spawn_scoped(scope, read_changes).ok();
        let helper = second_thread.and_then(spawn);
        let analysis = if touches_benchmarks { read_benchmarks(sides, policy) } else { Analysis::default() };
        let changed = helper.and_then(|helper| helper.join().ok()).unwrap_or_else(read_changes);
        Analysis { additions: effects::additions(changed, sides, &analysis.launches), ..analysis }
    })
}

fn read_benchmarks(sides: Sides, policy: &Policy) -> Analysis {
    prefetch_configs(sides, policy);
    let changelog = changelog::Change::of(sides, &policy.paths.changelog);
    let [head, base] = [sides.head, sides.base]
        .map(|files| Side { catalog: Catalog::load(files, policy), rows: Rows::new(files, policy) });
    let AffectedSet { entries, reduced, unreached } = AffectedSet::find(&head, &base, &changelog, sides, policy);

    let now = entries.iter().map(|affected| &affected.entry).collect_vec();
    let before = entries.iter().filter_map(|affected| affected.before.as_ref()).collect_vec();
    let wanted = [
        head.rows.blobs_to_read(&now),
        base.rows.blobs_to_read(&before),
        Curves::blobs_to_read(&now, sides.main, policy),
        sides.main.ids(documents::workflow_to_read(&now, policy)),
    ];
    sides.head.source.prefetch(&wanted.into_iter().flatten().unique().collect_vec());
    let (mut launches, mut launches_before) = (head.rows.launches(&now), base.rows.launches(&before));
    // A script that an entry's own hands over to has been read with that entry's values.
    let served_from = launches.iter().flat_map(|launch| &launch.servers).map(|server| &*server.at.path).collect_vec();
    let unreached = unreached.into_iter().filter(|change| !served_from.contains(&&*change.path)).collect_vec();
    for change in unreached {
        launches.extend(script::read_unreached(&change.path, sides.head, policy));
        if change.before.is_some() {
            launches_before.extend(script::read_unreached(change.old_path(), sides.base, policy));
        }
    }

    let all = head.catalog.entries().collect_vec();
    Analysis {
        listed: all.iter().map(|entry| Listed::of(entry)).collect(),
        curves: Curves::load(&launches, sides, policy),
        siblings: siblings::compare(&launches, &all, &|some| head.rows.launches(some)),
        problems: own_problems(&head.catalog, &changelog, sides),
        entries,
        launches,
        launches_before,
        reduced,
        changelog,
        ..Analysis::default()
    }
}

fn prefetch_configs(sides: Sides, policy: &Policy) {
    let changelog = sides.changes.iter().filter(|change| change.path == policy.paths.changelog);
    let changelog = changelog.flat_map(|change| change.before.iter().chain(&change.after)).cloned();
    let masters = [sides.head, sides.base].into_iter().flat_map(|files| files.ids(policy.paths.masters(files.tree)));
    sides.head.source.prefetch(&masters.chain(changelog).unique().collect_vec());
}

/// A master that the pull request leaves alone is not its fault, unless it may hold what the changelog selects.
fn own_problems(head: &Catalog, changelog: &changelog::Change, sides: Sides) -> Vec<Problem> {
    let mut patterns = changelog.added.iter().flat_map(|item| &item.config_keys);
    let selects_unknown = patterns.any(|pattern| !head.keys().any(|key| wildcard_match(pattern.text(), key)));
    let is_changed = |problem: &Problem| sides.changes.iter().any(|change| change.path == *problem.at.path);
    head.problems.iter().filter(|problem| selects_unknown || is_changed(problem)).cloned().collect()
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
