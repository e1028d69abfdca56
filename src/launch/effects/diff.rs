//! Patch files: which package they change.

use super::package_paths::Place;
use super::packages::{Package, RULES};
use super::{Action, Effect};
use crate::syntax::Location;

/// The files that a diff changes, each with the line that names it.
pub fn targets(diff: &str) -> impl Iterator<Item = (&str, u32)> {
    diff.lines().zip(1..).filter_map(|(line, number)| {
        let path = line.strip_prefix("+++ ")?.split_whitespace().next()?;
        Some((path.strip_prefix("b/").unwrap_or(path), number))
    })
}

/// The lines that a diff adds and removes.
pub fn contents(diff: &str) -> impl Iterator<Item = &str> {
    diff.lines().filter(|line| line.starts_with(['+', '-']) && !line.starts_with("+++") && !line.starts_with("---"))
}

/// What applying `diff` does, going by the paths in it, or else by its own `name`.
pub fn effect(diff: &str, name: &str, action: Action, start: &Location) -> Option<Effect> {
    let owner = |path: &str| {
        let folders = path.rsplit_once('/').map_or("", |(folders, _)| folders);
        folders.split('/').find_map(Package::named)
    };
    let is_tooling = targets(diff).filter_map(|(path, _)| owner(path)).any(|package| package.is_tooling());
    let by_name = || {
        name.rsplit('/')
            .find_map(Package::starting)
            .or_else(|| name.split(['_', '-', '.', '/']).find_map(Package::named))
    };
    let edit = |(path, line): (&str, u32)| {
        let package =
            owner(path).or_else(|| by_name().filter(|_| !is_tooling && RULES.patterns.code.is_match(path)))?;
        Place::Package(package).written(action, path, &start.with_line(start.line + line - 1))
    };
    let worst = targets(diff).filter_map(edit).min_by_key(|effect| std::cmp::Reverse(effect.level));
    worst.map(|effect| effect.with_contents(contents(diff)))
}
