//! Separates the effects that a pull request adds from those that its launches already had.

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Analysis;
use crate::facts::Sides;
use crate::launch::Launch;
use crate::launch::config::Entry;
use crate::launch::effects::{self, Effect};
use crate::policy::{Level, Policy};
use crate::syntax::Location;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClassifiedEffect {
    pub effect: Effect,
    pub is_added: bool,
    /// The index of a launch that has it, one for each config. `None` if it was found only by reading a changed file.
    pub launch: Option<usize>,
}

/// The distinct effects of each config's launches in each `group`, each with the index of a launch that has it.
fn by_config(launches: &[Launch], group: impl Fn(&Launch) -> bool) -> Vec<(usize, Effect)> {
    let mut seen = HashSet::new();
    let mut distinct = Vec::new();
    for (index, launch) in launches.iter().enumerate() {
        let group = group(launch);
        for effect in launch.effects.iter().cloned().chain(effects::of_settings(launch)) {
            let lines = effect.lines().cloned().collect_vec();
            let what = (effect.action, effect.subject.clone(), effect.content_hashes.clone());
            if seen.insert((launch.name(), group, what, lines)) {
                distinct.push((index, effect));
            }
        }
    }
    distinct
}

fn before_by_config(analysis: &Analysis) -> HashMap<&str, Vec<Effect>> {
    let launches = &analysis.launches_before;
    let mut before: HashMap<_, _> = launches.iter().map(|launch| (launch.name(), Vec::new())).collect();
    for (index, effect) in by_config(launches, |_| true) {
        before.entry(launches[index].name()).or_default().push(effect);
    }
    before
}

/// The effects that indirectly affected launches gain.
pub fn added_indirectly(analysis: &Analysis) -> Vec<ClassifiedEffect> {
    let before = before_by_config(analysis);
    let is_new = |(index, effect): &(usize, Effect)| {
        !effect.is_covered_by(before.get(analysis.launches[*index].name()).into_iter().flatten())
    };
    let added = by_config(&analysis.launches, |_| true).into_iter().filter(is_new);
    added.map(|(index, effect)| ClassifiedEffect { effect, is_added: true, launch: Some(index) }).collect()
}

/// Every effect of the affected launches, and those that the changed files add beyond them.
pub fn classify(analysis: &Analysis, sides: Sides, policy: &Policy) -> Vec<ClassifiedEffect> {
    let before = before_by_config(analysis);
    let change_of = |at: &Location| sides.changes.iter().find(|change| change.path == *at.path);
    let mut new_lines = HashMap::new();
    let mut is_new_line = |at: &Location| {
        let Some(change) = change_of(at) else { return false };
        let lines = new_lines.entry(&change.path).or_insert_with(|| {
            let [old, new] =
                [sides.base.read(change.old_path()), sides.head.read(&change.path)].map(Result::unwrap_or_default);
            let known: HashSet<_> = old.lines().map(str::trim).collect();
            new.lines()
                .zip(1..)
                .filter(|(line, _)| !known.contains(line.trim()))
                .map(|(_, number)| number)
                .collect::<BTreeSet<u32>>()
        });
        lines.contains(&at.line)
    };
    let is_same = |one: &Effect, other: &Effect| one.at == other.at && one.is_same_kind(other);
    let changed_files = &analysis.additions;
    let is_run =
        |at: &Location| effects::is_read_with_variables(&at.path, policy) && analysis.code_files.contains(&*at.path);

    let mut classified = Vec::new();
    for (index, effect) in by_config(&analysis.launches, |launch| is_unchanged_row(launch, analysis)) {
        let launch = &analysis.launches[index];
        let is_unverified = matches!(effect.action, effects::Action::Unverified(_));
        let is_listed_in = |effects: &[Effect]| effects.iter().any(|other| is_same(&effect, other));
        let may_be_copy = match launch.source.as_deref() == Some(&*effect.at.path) {
            true => change_of(&effect.at).is_some_and(|change| change.before.is_none()),
            false => effect.at.path.ends_with(".yaml"),
        };
        let is_added = match before.get(launch.name()) {
            // A variable alone can change what a setup script does.
            had if effect.lines().any(is_run) => !effect.is_covered_by(had.into_iter().flatten()),
            // A new script, recipe or entry of a shared table adds it, even for a config that had it elsewhere.
            _ if may_be_copy && is_listed_in(&changed_files.added) => true,
            Some(had) if effect.is_covered_by(had) => false,
            // The same row did not reach it before. An image or a checkpoint in a command's words changes with the entry.
            Some(_) if is_unchanged_row(launch, analysis) && !(is_unverified && has_new_fields(launch, analysis)) => {
                effect.lines().any(|at| change_of(at).is_some())
            }
            // A new row that runs through an older patch adds nothing.
            _ => is_listed_in(&changed_files.added) || !is_listed_in(&changed_files.kept) && is_new_line(&effect.at),
        };
        // What could not be verified on main is not worth a note.
        if is_added || !is_unverified {
            classified.push(ClassifiedEffect { effect, is_added, launch: Some(index) });
        }
    }
    let is_classified = |added: &Effect| {
        let mut known = classified.iter().map(|known| &known.effect);
        known.any(|known| is_same(known, added) && known.callers.first() == added.callers.first())
    };
    // Launches answer for the setup scripts that they run. New code there that none reaches may still be reached
    // through a variable of the image.
    let unless_run = |added: &Effect| match added.lines().find(|at| is_run(at)) {
        None => Some(added.clone()),
        Some(at) => {
            let indirect = analysis.indirect.iter().flat_map(|indirect| &indirect.launches);
            let mut reached = analysis.launches.iter().chain(indirect).flat_map(|launch| &launch.effects);
            (is_new_line(at) && !reached.any(|own| own.at == added.at)).then(|| added.capped(Level::Warn))
        }
    };
    let unreached =
        changed_files.added.iter().filter(|added| !is_classified(added)).filter_map(unless_run).collect_vec();
    classified.extend(unreached.into_iter().map(|effect| ClassifiedEffect { effect, is_added: true, launch: None }));
    classified
}

fn entry_before<'a>(launch: &Launch, analysis: &'a Analysis) -> Option<&'a Entry> {
    analysis.entries.iter().filter_map(|affected| affected.before.as_ref()).find(|entry| entry.key == launch.name())
}

fn has_new_fields(launch: &Launch, analysis: &Analysis) -> bool {
    let entries = analysis.entry_of(launch).zip(entry_before(launch, analysis));
    entries.is_some_and(|(now, before)| now.fields.values() != before.fields.values())
}

/// Whether main has the launch's row as it is, so that only code can have changed what it reaches.
fn is_unchanged_row(launch: &Launch, analysis: &Analysis) -> bool {
    let Some(row) = analysis.row_of(launch) else { return true };
    entry_before(launch, analysis).into_iter().flat_map(|entry| &entry.rows).any(|old| {
        (old.scenario, &old.concurrencies) == (row.scenario, &row.concurrencies)
            && old.fields.values() == row.fields.values()
            && old.launcher_env().values() == row.launcher_env().values()
    })
}
