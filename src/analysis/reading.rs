//! The launches of a pull request, read at the merge base and at the head.

use std::cell::RefCell;
use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Analysis, Listed, documents, readers};
use crate::facts::{Change, ReadLog, Searches, Sides};
use crate::launch::affected::{Affected, AffectedSet, Side, changes_code};
use crate::launch::config::{Catalog, changelog};
use crate::launch::diff::ChangedPrograms;
use crate::launch::golden::Curves;
use crate::launch::rows::Rows;
use crate::launch::{Scenario, runners, script, siblings};
use crate::policy::Policy;
use crate::syntax::paths::{file_name, is_test};
use crate::syntax::text::wildcard_match;
use crate::syntax::{Location, Problem, shell};

pub struct Reading<'a> {
    pub sides: Sides<'a>,
    pub policy: &'a Policy,
    pub head: Side<'a>,
    pub base: Side<'a>,
    pub programs: ChangedPrograms,
    /// The stack size of a second thread, if one may be used.
    pub second_thread: Option<usize>,
    searches: RefCell<Searches>,
}

pub fn read(sides: Sides, policy: &Policy, second_thread: Option<usize>) -> Analysis {
    let paths = &policy.paths;
    let changed = sides.changes.iter().flat_map(Change::paths);
    let (configs, code): (Vec<_>, Vec<_>) = changed.partition(|path| *path == paths.changelog || paths.is_master(path));
    let mut searches = sides.searches.clone();
    let find = || if code.is_empty() { BTreeSet::new() } else { readers::find(&code, sides, policy) };
    let readers = searches.entry("readers".to_owned()).or_insert_with(find).clone();
    let folders = || paths.configs.iter().chain(&paths.launchers).chain([&paths.benchmarks]);
    if configs.is_empty() && !readers.iter().any(|path| folders().any(|folder| path.starts_with(folder))) {
        return Analysis { searches, ..Analysis::default() };
    }

    prefetch(sides, policy);
    let edited = edited_library_functions(sides, policy);
    let logs = [sides.head, sides.base].map(ReadLog::new);
    let [head, base] = logs
        .each_ref()
        .map(|log| Side { catalog: Catalog::load(log.files(), policy), rows: Rows::new(log, policy, edited.clone()) });
    let reading = Reading {
        sides,
        policy,
        head,
        base,
        programs: programs(sides, policy),
        second_thread,
        searches: searches.into(),
    };
    let mut analysis = reading.direct();
    let mut indirect = reading.indirect(&analysis.entries, &readers);
    analysis.code_files.append(&mut indirect.code_files);
    if !indirect.entries.is_empty() {
        reading.complete(&mut indirect);
        let is_read = |path: &&&str| indirect.launches.iter().any(|launch| launch.files.contains(**path));
        indirect.first_changed_line = code.iter().find(is_read).map(|path| first_changed_line(path, sides));
        analysis.indirect = Some(Box::new(indirect));
    }
    Analysis { searches: reading.searches.take(), ..analysis }
}

impl Reading<'_> {
    /// The result of an earlier search of this name, or else that of `find`.
    pub fn search(&self, name: &str, find: impl FnOnce() -> BTreeSet<String>) -> BTreeSet<String> {
        self.searches.borrow_mut().entry(name.to_owned()).or_insert_with(find).clone()
    }

    fn direct(&self) -> Analysis {
        let Self { sides, policy, ref head, ref base, ref programs, .. } = *self;
        let changelog = changelog::Change::of(sides, &policy.paths.changelog);
        let AffectedSet { entries, reduced, unreached } = AffectedSet::find(head, base, &changelog, sides, policy);

        let now = entries.iter().map(|affected| &affected.entry).collect_vec();
        let before = entries.iter().filter_map(|affected| affected.before.as_ref()).collect_vec();
        let wanted = [
            head.rows.blobs_to_read(&now),
            base.rows.blobs_to_read(&before),
            Curves::blobs_to_read(&now, sides.main, policy),
            sides.main.ids(documents::workflow_to_read(&now, policy)),
        ];
        sides.head.source.prefetch(&wanted.into_iter().flatten().unique().collect_vec());
        let mut analysis = Analysis::default();
        // Most pull requests affect one entry, so its two sides are read apart.
        let both_sides = entries.iter().cartesian_product([true, false]).collect_vec();
        let read = |head: &Rows, base: &Rows, &(affected, is_head): &(&Affected, bool)| match is_head {
            true => head.launches(&[&affected.entry]),
            false => base.launches(affected.before.as_ref().as_slice()),
        };
        for (affected, (launches, old)) in entries.iter().zip(self.read_each(&both_sides, read).into_iter().tuples()) {
            let before = affected.before.as_ref().map(|before| (before, &old[..]));
            analysis.diff.add_entry((&affected.entry, &launches), before, programs);
            analysis.launches.extend(launches);
            analysis.launches_before.extend(old);
        }
        // A script that an entry's own hands over to has been read with that entry's values.
        let servers = analysis.launches.iter().flat_map(|launch| &launch.servers);
        let served_from: BTreeSet<_> = servers.map(|server| server.at.path.clone()).collect();
        for change in unreached.into_iter().filter(|change| !served_from.contains(&*change.path)) {
            let Some(launch) = head.rows.read_unreached(&change.path) else { continue };
            let old = change.before.as_ref().and_then(|_| base.rows.read_unreached(change.old_path()));
            analysis.diff.add_script(&launch, old.as_ref(), programs);
            analysis.launches.push(launch);
            analysis.launches_before.extend(old);
        }

        let all = head.catalog.entries().collect_vec();
        let both = analysis.launches.iter().chain(&analysis.launches_before);
        let on_both_sides = |key: &String| Some((base.catalog.get(key)?.clone(), head.catalog.get(key).cloned()));
        let mut analysis = Analysis {
            code_files: both.flat_map(|launch| &launch.files).cloned().collect(),
            listed: all.iter().map(|entry| Listed::of(entry)).collect(),
            siblings: siblings::compare(&analysis.launches, &all, &|some| head.rows.script_launches(some)),
            problems: own_problems(&head.catalog, &changelog, sides),
            entries,
            reduced_entries: reduced.iter().filter_map(on_both_sides).collect(),
            reduced,
            changelog,
            ..analysis
        };
        self.complete(&mut analysis);
        analysis
    }

    /// Adds what the launches are compared with.
    fn complete(&self, analysis: &mut Analysis) {
        analysis.curves = Curves::load(&analysis.launches, self.sides, self.policy);
        analysis.added_settings = self.added_settings(analysis);
        for entry in analysis.entries.iter().map(|affected| &affected.entry) {
            let row = entry.rows.iter().find(|row| row.scenario == Scenario::Agentic);
            let replay = row.and_then(|row| self.base.rows.scripts.standard_replay(entry, row));
            analysis.standard_replays.extend(replay.map(|replay| (entry.key.clone(), replay.args)));
        }
    }
}

fn prefetch(sides: Sides, policy: &Policy) {
    let paths = &policy.paths;
    let is_code = |path: &str| paths.launchers.iter().chain([&paths.benchmarks]).any(|folder| path.starts_with(folder));
    let changed = sides
        .changes
        .iter()
        .filter(|change| change.path == paths.changelog || (is_code(&change.path) && change.after.is_some()));
    let changed = changed.flat_map(|change| change.before.iter().chain(&change.after)).cloned();
    let configs = [sides.head, sides.base]
        .into_iter()
        .flat_map(|files| files.ids(paths.masters(files.tree).into_iter().chain(runners::list(files, policy))));
    sides.head.source.prefetch(&configs.chain(changed).unique().collect_vec());
}

pub fn edited_library_functions(sides: Sides, policy: &Policy) -> BTreeSet<String> {
    let library = script::library(policy);
    let is_changed = sides.changes.iter().any(|change| change.path == library);
    let texts = is_changed.then(|| [sides.base, sides.head].map(|files| files.read(&library).unwrap_or_default()));
    texts.and_then(|[before, after]| shell::edited(&before, &after)).unwrap_or_default().functions
}

fn programs(sides: Sides, policy: &Policy) -> ChangedPrograms {
    let paths = &policy.paths;
    let is_code = |path: &str| paths.launchers.iter().chain([&paths.benchmarks]).any(|folder| path.starts_with(folder));
    let is_program =
        |path: &str| (path.ends_with(".py") && !is_test(path)) || file_name(path) == policy.scripts.batch_file;
    let edited = sides.changes.iter().filter(|change| change.before.is_some() && change.after.is_some());
    let edited =
        edited.map(|change| &change.path).filter(|path| is_code(path) && is_program(path) && changes_code(path, sides));
    edited.map(|path| (path.clone(), first_changed_line(path, sides))).collect()
}

fn first_changed_line(path: &str, sides: Sides) -> Location {
    let [before, after] = [sides.base, sides.head].map(|files| files.read(path).unwrap_or_default());
    let same = before.lines().zip(after.lines()).take_while(|(old, new)| old == new).count();
    Location::new(path, (same + 1).min(after.lines().count().max(1)) as u32)
}

/// A master that the pull request leaves alone is not its fault, unless it may hold what the changelog selects.
fn own_problems(head: &Catalog, changelog: &changelog::Change, sides: Sides) -> Vec<Problem> {
    let mut patterns = changelog.added.iter().flat_map(|item| &item.config_keys);
    let selects_unknown = patterns.any(|pattern| !head.keys().any(|key| wildcard_match(pattern.text(), key)));
    let is_changed = |problem: &Problem| sides.changes.iter().any(|change| change.path == *problem.at.path);
    head.problems.iter().filter(|problem| selects_unknown || is_changed(problem)).cloned().collect()
}
