//! From a pull request's files to all that the checks need to know about its benchmarks.

mod added_settings;
mod baseline;
pub mod documents;
mod indirect;
mod packed;
mod parallel;
mod readers;
mod reading;

use std::collections::{BTreeMap, BTreeSet};
use std::thread;

use serde::{Deserialize, Serialize};

pub use self::added_settings::AddedSetting;
pub use self::baseline::ClassifiedEffect;
use self::documents::Documents;
pub use self::packed::PackedAnalysis;
use crate::facts::{Searches, Sides};
use crate::launch::config::{Entry, SearchSpaceRow, changelog};
use crate::launch::diff::{LaunchDiff, Part};
use crate::launch::golden::Curves;
use crate::launch::{Affected, Engine, Launch, Server, Settings, effects, siblings};
use crate::policy::{Policy, Profile};
use crate::syntax::{Location, Problem};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Analysis {
    pub entries: Vec<Affected>,
    /// The affected launches, at the head.
    pub launches: Vec<Launch>,
    /// What the same entries and scripts ran at the merge base.
    pub launches_before: Vec<Launch>,
    pub diff: LaunchDiff,
    /// The same for the entries whose launches differ through shared code. Only their differences are judged.
    pub indirect: Option<Box<Analysis>>,
    /// The files that the compared launches read, on either side.
    pub code_files: BTreeSet<String>,
    /// The first changed line of those files. A finding about something that was removed points there.
    pub first_changed_line: Option<Location>,
    pub added_settings: Vec<AddedSetting>,
    /// By config, the arguments of the replay that the merge base's library starts by default.
    pub standard_replays: BTreeMap<String, Settings>,
    /// The keys of entries that the pull request removes, or only takes points from. That affects nothing.
    pub reduced: Vec<String>,
    /// The same entries at the merge base, and at the head if they are still there.
    pub reduced_entries: Vec<(Entry, Option<Entry>)>,
    /// Every entry at the head. Empty if no config, changelog entry or benchmark file changes.
    pub listed: Vec<Listed>,
    pub changelog: changelog::Change,
    /// The golden curves of the models that use speculative decoding on agentic traffic.
    pub curves: Curves,
    /// What the pull request adds outside the affected launches.
    pub additions: effects::Additions,
    /// Every effect of the affected launches and of the changed files.
    pub effects: Vec<ClassifiedEffect>,
    pub documents: Documents,
    pub siblings: siblings::Comparison,
    /// Files that could not be read, so that what they affect is unknown.
    pub problems: Vec<Problem>,
    /// The limit that the analysis hit. Nothing else is known then.
    pub stopped: Option<Problem>,
    pub searches: Searches,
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
    pub fn stopped(problem: Problem) -> Self {
        Self { problems: vec![problem.clone()], stopped: Some(problem), ..Self::default() }
    }

    pub fn launch_count(&self) -> usize {
        self.launches.len() + self.launches_before.len() + self.indirect.as_ref().map_or(0, |own| own.launch_count())
    }

    /// The same entries as they were at the merge base, to tell which findings are new.
    pub fn at_merge_base(&self) -> Self {
        let old = |affected: &Affected| affected.before.as_ref().map(|before| Affected::indirectly(before, before));
        Self {
            entries: self.entries.iter().filter_map(old).collect(),
            launches: self.launches_before.clone(),
            launches_before: self.launches_before.clone(),
            standard_replays: self.standard_replays.clone(),
            curves: Curves { proposed: Vec::new(), ..self.curves.clone() },
            documents: self.documents.clone(),
            ..Self::default()
        }
    }

    pub fn affects_benchmarks(&self) -> bool {
        let is_unknown = !self.problems.is_empty() || self.changelog.problem.is_some();
        is_unknown || self.entries_to_sweep().next().is_some() || !self.launches.is_empty()
    }

    /// The affected entries, and those whose server arguments differ through shared code.
    pub fn entries_to_sweep(&self) -> impl Iterator<Item = &Affected> {
        self.entries.iter().chain(self.indirect.iter().flat_map(|indirect| indirect.entries_with_new_arguments()))
    }

    fn entries_with_new_arguments(&self) -> impl Iterator<Item = &Affected> {
        let arguments = self.diff.differences().filter(|(_, difference)| difference.part == Part::Argument);
        let configs: BTreeSet<_> = arguments.map(|(points, _)| &points.config).collect();
        self.entries.iter().filter(move |affected| configs.contains(&affected.entry.key))
    }

    /// What could not be read of the configs and of the affected launches.
    pub fn unreadable(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().chain(self.launches.iter().flat_map(|launch| &launch.problems))
    }

    /// Whether a launch's row or name says that it uses speculative decoding, and the launch does not show how.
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
        self.entry_of(launch)?.rows.iter().find(|row| row.at == launch.target.at)
    }

    pub fn entry_of(&self, launch: &Launch) -> Option<&Entry> {
        self.entries.iter().map(|affected| &affected.entry).find(|entry| Some(&entry.key) == launch.target.key.as_ref())
    }
}

/// With a stack size for a `second_thread`, the changed files are read there, and so is a share of the launches.
pub fn analyse(sides: Sides, policy: &Policy, description: &str, second_thread: Option<usize>) -> Analysis {
    let mut analysis = analyse_code(sides, policy, second_thread);
    analysis.effects = baseline::classify(&analysis, sides, policy);
    analysis.documents = Documents::read(&analysis, description, sides, policy);
    if let Some(indirect) = &mut analysis.indirect {
        indirect.effects = baseline::added_indirectly(indirect);
        drop_copies(indirect);
    }
    drop_copies(&mut analysis);
    analysis
}

/// Every launch repeats its launcher's effects and files. Checks find them once, in `effects` and `code_files`.
fn drop_copies(analysis: &mut Analysis) {
    for launch in analysis.launches.iter_mut().chain(&mut analysis.launches_before) {
        (launch.effects, launch.files) = Default::default();
    }
}

fn analyse_code(sides: Sides, policy: &Policy, second_thread: Option<usize>) -> Analysis {
    if policy.profile == Profile::Generic {
        return Analysis::default();
    }
    let read_changes = || effects::read_changes(sides, policy);
    thread::scope(|scope| {
        let spawn = |bytes| thread::Builder::new().stack_size(bytes).spawn_scoped(scope, read_changes).ok();
        let helper = second_thread.and_then(spawn);
        let analysis = reading::read(sides, policy, second_thread);
        let changed = helper.and_then(|helper| helper.join().ok()).unwrap_or_else(read_changes);
        Analysis { additions: effects::additions(changed, sides, &analysis.launches), ..analysis }
    })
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
