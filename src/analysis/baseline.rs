//! Separates the effects that a pull request adds from those that its launches already had.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Analysis;
use crate::facts::Sides;
use crate::launch::Launch;
use crate::launch::effects::{self, Effect};
use crate::syntax::Location;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClassifiedEffect {
    pub effect: Effect,
    pub is_added: bool,
    /// The index of the launch that has it. `None` if it was found only by reading a changed file.
    pub launch: Option<usize>,
}

/// Every effect of the affected launches, and those that the changed files add beyond them.
pub fn classify(analysis: &Analysis, sides: Sides) -> Vec<ClassifiedEffect> {
    let effects_of = |launch: &Launch| [launch.effects.clone(), effects::of_settings(launch)].concat();
    let before = analysis.launches_before.iter().map(|launch| (launch.name(), effects_of(launch))).into_group_map();
    let change_of = |at: &Location| sides.changes.iter().find(|change| change.path == *at.path);
    let is_new_line = |at: &Location| {
        let Some(change) = change_of(at) else { return false };
        let [old, new] =
            [sides.base.read(change.old_path()), sides.head.read(&change.path)].map(Result::unwrap_or_default);
        let line = new.lines().nth(at.line.saturating_sub(1) as usize).unwrap_or_default();
        old.lines().all(|known| known.trim() != line.trim())
    };
    let is_same = |one: &Effect, other: &Effect| one.at == other.at && one.is_same_kind(other);
    let changed_files = &analysis.additions;

    let mut classified = Vec::new();
    for (index, launch) in analysis.launches.iter().enumerate() {
        for effect in effects_of(launch) {
            let is_listed_in = |effects: &[Effect]| effects.iter().any(|other| is_same(&effect, other));
            let may_be_copy = match launch.source.as_deref() == Some(&*effect.at.path) {
                true => change_of(&effect.at).is_some_and(|change| change.before.is_none()),
                false => effect.at.path.ends_with(".yaml"),
            };
            let is_added = match before.get(launch.name()) {
                // A new script, recipe or entry of a shared table adds it, even for a config that had it elsewhere.
                _ if may_be_copy && is_listed_in(&changed_files.added) => true,
                Some(had) if effect.is_covered_by(had.iter().flatten()) => false,
                // The same row did not reach it before.
                Some(_) if is_old_row(launch, analysis) => effect.lines().any(|at| change_of(at).is_some()),
                // A new row that runs through an older patch adds nothing.
                _ => {
                    is_listed_in(&changed_files.added) || !is_listed_in(&changed_files.kept) && is_new_line(&effect.at)
                }
            };
            classified.push(ClassifiedEffect { effect, is_added, launch: Some(index) });
        }
    }
    let unreached = changed_files.added.iter().filter(|added| {
        !classified
            .iter()
            .any(|known| is_same(&known.effect, added) && known.effect.callers.first() == added.callers.first())
    });
    let unreached =
        unreached.map(|effect| ClassifiedEffect { effect: effect.clone(), is_added: true, launch: None }).collect_vec();
    classified.extend(unreached);
    classified
}

/// Whether main has the launch's row as it is, so that only code can have changed what it reaches.
fn is_old_row(launch: &Launch, analysis: &Analysis) -> bool {
    let Some(row) = analysis.row_of(launch) else { return true };
    let before = analysis.entries.iter().filter_map(|affected| affected.before.as_ref());
    let mut rows = before.filter(|entry| entry.key == launch.name()).flat_map(|entry| &entry.rows);
    rows.any(|old| {
        (old.scenario, &old.concurrencies, old.fields.values())
            == (row.scenario, &row.concurrencies, row.fields.values())
            && old.launcher_env().values() == row.launcher_env().values()
    })
}
