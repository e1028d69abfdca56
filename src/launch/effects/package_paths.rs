//! Which package a path belongs to. A path may hold gaps, such as `$(python -c 'import vllm; ..')/x.py`.

use super::packages::{Modification, Package, RULES};
use super::{Action, Effect, Level};
use crate::syntax::Location;
use crate::syntax::shell::WORKSPACE;

pub enum Place {
    /// In the image's copy of a package that the rules know.
    Package(Package),
    /// Among the installed packages, but in none that can be named.
    Installed,
    Elsewhere,
}

impl Place {
    pub fn of(path: &str) -> Self {
        let (gap, tail) = split_last_command(path);
        let first_known = |path: &str| path.split('/').find_map(Package::named);
        if let Some((_, inside)) = tail.rsplit_once("-packages") {
            let folder = inside.split('/').find(|part| !part.is_empty()).unwrap_or_default();
            return Package::of_module(folder).map_or(Self::Installed, Self::Package);
        }
        if !gap.is_empty() && (RULES.patterns.locator.is_match(gap) || names_module(gap) || finds_package(gap)) {
            let package = Package::of_module(tail.trim_start_matches('/')).or_else(|| Package::mentioned(gap));
            return package.map_or(Self::Installed, Self::Package);
        }
        let in_image = RULES.image_folders.iter().find_map(|folder| path.strip_prefix(folder.as_str()));
        let package = match in_image {
            Some(inside) => first_known(inside),
            // Code under a folder that reading cannot tell: its other folders, or the variable's name, must say.
            None if path.starts_with('$') && RULES.patterns.code.is_match(path) => {
                let folders = path.rsplit_once('/').map_or("", |(folders, _)| folders);
                first_known(folders).or_else(|| Package::starting(path.trim_start_matches(['$', '{'])))
            }
            None => None,
        };
        package.map_or(Self::Elsewhere, Self::Package)
    }

    pub fn package(self) -> Option<Package> {
        if let Self::Package(package) = self { Some(package) } else { None }
    }

    /// What writing `path`, which is in this place, amounts to.
    pub fn written(&self, action: Action, path: &str, at: &Location) -> Option<Effect> {
        let (subject, level) = match self {
            _ if RULES.patterns.inert.is_match(path) => return None,
            Self::Package(package) if RULES.patterns.client.is_match(path) => (package.name.as_str(), Level::Note),
            Self::Package(package) => (package.name.as_str(), package.level(Modification::Edit)?),
            Self::Installed => ("site-packages", Level::Warn),
            Self::Elsewhere => return None,
        };
        Some(Effect::new(action, level, subject, brief(path), at).with_contents([file_name(brief(path))]))
    }
}

/// `$(locate vllm.v1.core)`: a helper of the script's own that is given a module.
fn names_module(command: &str) -> bool {
    let words = command.split([' ', '"', '\'', ')']).filter(|word| !word.contains('/'));
    let mut modules = words.filter_map(|word| word.split_once('.')).filter(|(_, rest)| !matches!(*rest, "log" | "pid"));
    modules.any(|(package, _)| Package::named(package).is_some())
}

/// `$(find / -path '*/vllm/*' -name x.py)`.
fn finds_package(command: &str) -> bool {
    let searched = command.split_once("find /").and_then(|(_, search)| Package::mentioned(search));
    searched.is_some() && !command.contains(WORKSPACE) && !command.contains("/tmp")
}

fn split_last_command(path: &str) -> (&str, &str) {
    path.rfind(')').filter(|_| path.contains("$(")).map_or(("", path), |end| path.split_at(end + 1))
}

/// The part of a path that a reader knows it by.
fn brief(path: &str) -> &str {
    let (_, tail) = split_last_command(path);
    let inside = tail.rsplit_once("-packages/").map_or(tail, |(_, inside)| inside);
    if inside.len() == path.len() { path } else { inside.trim_matches('/') }
}

pub fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// `path` as seen from `folder`. One that starts with a gap is taken to be absolute.
pub fn absolute(folder: &str, path: &str) -> String {
    let joined = if path.starts_with(['/', '$', '~']) { path.to_owned() } else { format!("{folder}/{path}") };
    let (gap, tail) = split_last_command(&joined);
    let mut parts: Vec<&str> = Vec::new();
    for (index, part) in tail.split('/').enumerate() {
        match part {
            "" | "." if index > 0 => {}
            ".." if parts.len() > 1 => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{gap}{}", parts.join("/"))
}

pub fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The path in the repository of a file under the workspace.
pub fn in_repository(path: &str) -> Option<&str> {
    path.strip_prefix(WORKSPACE)?.strip_prefix('/')
}
