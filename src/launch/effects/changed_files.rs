//! Reading each changed file by itself, before and after, so that what no row reaches is seen too.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Effect;
use super::formats::{FileEffects, Format, code_lines, read};
use super::packages::RULES;
use crate::facts::{Change, Files, Sides};
use crate::launch::Launch;
use crate::policy::Policy;
use crate::syntax::{Location, Problem};

/// What the changed files do.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Additions {
    pub added: Vec<Effect>,
    /// What the file did before too, or what came from another.
    pub kept: Vec<Effect>,
    /// Code that the pull request makes unreadable.
    pub problems: Vec<Problem>,
    /// How many scripts and other files of code were read.
    pub files: usize,
}

/// A changed file of code, read by itself.
pub struct Versions<'a> {
    change: &'a Change,
    before: FileEffects,
    now: FileEffects,
}

pub fn read_changes<'a>(sides: Sides<'a>, policy: &Policy) -> Vec<Versions<'a>> {
    let changes = sides.changes.iter().filter(|change| change.before != change.after || was_unused(change));
    let changes = changes.filter_map(|change| Some((change, Format::of(&change.path, policy)?))).collect_vec();
    sides.head.prefetch(changes.iter().map(|(change, _)| &change.path));
    let now = changes.iter().map(|(change, format)| read(&change.path, *format, sides.head, policy)).collect_vec();
    let has_findings = now.iter().any(|reading| !reading.effects.is_empty() || !reading.problems.is_empty());
    if has_findings {
        sides.base.prefetch(changes.iter().map(|(change, _)| change.old_path()));
    }
    let versions = |((change, format), now): ((&'a Change, Format), FileEffects)| {
        let is_compared = has_findings && !was_unused(change);
        let before =
            if is_compared { read(change.old_path(), format, sides.base, policy) } else { FileEffects::default() };
        Versions { change, before, now }
    };
    changes.into_iter().zip(now).map(versions).collect()
}

pub fn additions(changed: Vec<Versions>, sides: Sides, launches: &[Launch]) -> Additions {
    let files = changed.iter().filter(|file| file.change.after.is_some()).count();
    let mut additions = Additions { files, ..Additions::default() };
    let called = changed.iter().flat_map(|file| &file.now.effects).filter(|(_, effect)| !effect.uncalled);
    let usage = Usage { called: called.map(|(_, effect)| effect.at.clone()).collect(), launches, sides };
    let (mut lost, mut gained) = (Vec::new(), Vec::new());
    for Versions { change, before, now } in changed {
        lost.extend(by_scope(before.effects.iter().filter(|effect| !now.has(effect)).cloned()));
        let (kept, fresh): (Vec<_>, Vec<_>) = now.effects.into_iter().partition(|effect| before.has(effect));
        additions.kept.extend(kept.into_iter().map(|(_, effect)| effect));
        let fresh = fresh.into_iter().filter_map(|(scope, effect)| Some((scope, usage.settle(effect, change)?)));
        gained.extend(by_scope(fresh));
        let is_new = |problem: &Problem| before.problems.iter().all(|old| old.message != problem.message);
        additions.problems.extend(now.problems.into_iter().filter(is_new));
    }
    gained.into_iter().for_each(|effects| additions.gain(effects, &mut lost));
    additions
}

impl Additions {
    /// What one place has lost, one other may gain. A second copy is an addition.
    fn gain(&mut self, effects: Vec<Effect>, lost: &mut [Vec<Effect>]) {
        let (moved, added): (Vec<_>, Vec<_>) =
            effects.into_iter().partition(|effect| lost.iter().any(|place| effect.is_covered_by(place)));
        if let Some(origin) =
            lost.iter_mut().find(|place| moved.iter().any(|effect| effect.is_covered_by(place.iter())))
        {
            origin.retain(|old| !old.is_covered_by(&moved));
        }
        self.kept.extend(moved);
        self.added.extend(added);
    }
}

impl FileEffects {
    fn has(&self, (scope, effect): &(String, Effect)) -> bool {
        effect.is_covered_by(self.effects.iter().filter(|(own, _)| own == scope).map(|(_, known)| known))
    }
}

fn by_scope(effects: impl Iterator<Item = (String, Effect)>) -> Vec<Vec<Effect>> {
    let scopes = effects.chunk_by(|(scope, _)| scope.clone());
    scopes.into_iter().map(|(_, scope)| scope.map(|(_, effect)| effect).collect()).collect()
}

/// Bringing a file back from the archive adds all that it does.
fn was_unused(change: &Change) -> bool {
    RULES.patterns.unused.is_match(change.old_path())
}

/// A helper's functions are called from other files, so reading the helper alone does not show whether they run.
struct Usage<'a> {
    /// The effects that some changed file reaches.
    called: Vec<Location>,
    launches: &'a [Launch],
    sides: Sides<'a>,
}

impl Usage<'_> {
    /// `None` where the function is new and its callers have been read, as those then answer for it.
    fn settle(&self, effect: Effect, change: &Change) -> Option<Effect> {
        if !effect.uncalled || self.launches.iter().any(|launch| launch.source.as_ref() == Some(&change.path)) {
            return Some(effect);
        }
        let Sides { base, head, changes, .. } = self.sides;
        let text = head.read(&change.path).unwrap_or_default();
        let name = function_at(&text, effect.callers.first().unwrap_or(&effect.at).line);
        let names_it = |files: Files, path: &str| {
            files.read(path).is_ok_and(|text| code_lines(&text).any(|(line, _)| line.contains(name)))
        };
        let is_old = names_it(base, change.old_path());
        if !is_old && self.called.contains(&effect.at) {
            return None;
        }
        let mut others = changes.iter().filter(|other| other.path != change.path && other.path.ends_with(".sh"));
        Some(Effect { uncalled: !is_old && !others.any(|other| names_it(head, &other.path)), ..effect })
    }
}

/// The name of the last function that starts at or above `line`.
fn function_at(script: &str, line: u32) -> &str {
    let heads = script.lines().take(line as usize).filter_map(|line| match line.strip_prefix("function ") {
        Some(rest) => rest.split(['(', ' ']).next(),
        None => Some(line.split_once("()")?.0.trim_end()),
    });
    heads.filter(|name| name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')).last().unwrap_or_default()
}
