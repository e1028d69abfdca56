//! Where a path leads. It may hold unknown segments, as in `$(python -c 'import vllm; ..')/x.py`.

use super::harmless::HARMLESS;
use super::packages::{Modification, Package, RULES};
use super::{Action, Effect, Level};
use crate::syntax::Location;
use crate::syntax::paths::{file_name, normalize, parent};
use crate::syntax::shell::WORKSPACE;
use crate::syntax::text::has_unknown;

pub enum Place {
    /// In the image's copy of a package that the rules know.
    Package(Package),
    /// Among the installed packages, but in none that the rules know.
    Installed,
    /// In the image's other software.
    System,
    /// The kernel's settings.
    Machine,
    /// Outside the image's software: the workspace, `/tmp`, a disk.
    Data,
    /// It could be any of these.
    Unknown,
}

impl Place {
    pub fn of(path: &str) -> Self {
        let (command, tail) = split_last_command(path);
        let first_known = |path: &str| path.split('/').find_map(Package::named);
        if let Some((_, inside)) = tail.rsplit_once("-packages") {
            let mut folders = inside.split('/').filter(|part| !part.is_empty());
            // NVIDIA's wheels share one folder.
            let package = match folders.next().unwrap_or_default() {
                "nvidia" => Package::named(file_name(inside)),
                folder => Package::of_module(folder),
            };
            return package.map_or(Self::Installed, Self::Package);
        }
        if RULES.patterns.locator.is_match(command) || names_module(command) || finds_package(command) {
            let package = Package::of_module(tail.trim_start_matches('/')).or_else(|| Package::mentioned(command));
            return package.map_or(Self::Installed, Self::Package);
        }
        if HARMLESS.patterns.data_root.is_match(path) {
            return Self::Data;
        }
        let under = |folder: &String| is_within(path, folder.trim_end_matches('/')).then(|| path.get(folder.len()..));
        if let Some(inside) = RULES.image_folders.iter().find_map(under) {
            return inside.and_then(first_known).map_or(Self::System, Self::Package);
        }
        if RULES.system_folders.iter().any(|folder| under(folder).is_some()) {
            let library = Package::named(file_name(path)).filter(|package| package.name.starts_with("lib"));
            return library.map_or(Self::System, Self::Package);
        }
        if is_within(path, "/sys") || is_within(path, "/proc") && !path.contains("/fd/") {
            return Self::Machine;
        }
        if !path.trim_start_matches('/').starts_with('$') && path != "/" {
            return Self::Data;
        }
        // Code under an unknown folder: its other folders, or the variable's name, may tell.
        let named = || first_known(parent(path)).or_else(|| Package::starting(path.trim_start_matches(['$', '{'])));
        RULES.patterns.code.is_match(path).then(named).flatten().map_or(Self::Unknown, Self::Package)
    }

    pub fn package(self) -> Option<Package> {
        if let Self::Package(package) = self { Some(package) } else { None }
    }

    pub fn is_installed(&self) -> bool {
        matches!(self, Self::Package(_) | Self::Installed)
    }

    /// Whether what is here came with the image.
    pub fn is_in_image(&self) -> bool {
        self.is_installed() || matches!(self, Self::System)
    }

    /// What Check 9 makes of writing `path`, which is in this place.
    pub fn written(&self, action: Action, path: &str, at: &Location) -> Option<Effect> {
        let (subject, level) = match self {
            Self::Package(package) if RULES.patterns.client.is_match(path) => (package.name.as_str(), Level::Note),
            Self::Package(package) => (package.name.as_str(), package.level(Modification::Edit)?),
            Self::Installed => ("site-packages", Level::Warn),
            _ => return None,
        };
        let effect = Effect::new(action, level, subject, brief(path), at).with_contents([file_name(brief(path))]);
        (!RULES.patterns.inert.is_match(path)).then_some(effect)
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

/// A path that starts with an unknown segment, split after the last command in it.
fn split_last_command(path: &str) -> (&str, &str) {
    let end = path.rfind(')').filter(|_| path.starts_with('$') && path.contains("$("));
    end.map_or(("", path), |end| path.split_at(end + 1))
}

/// The part of a path by which a reader knows it.
fn brief(path: &str) -> &str {
    let (_, tail) = split_last_command(path);
    let inside = tail.rsplit_once("-packages/").map_or(tail, |(_, inside)| inside);
    if inside.len() == path.len() { path } else { inside.trim_matches('/') }
}

/// `path` as seen from `folder`. One that starts with an unknown segment is taken to be absolute.
pub fn absolute(folder: &str, path: &str) -> String {
    let joined = if path.starts_with(['/', '$', '~']) { path.to_owned() } else { format!("{folder}/{path}") };
    let (command, tail) = split_last_command(&joined);
    match normalize(tail, has_unknown).0 {
        tail if tail == "/" && !command.is_empty() => command.to_owned(),
        tail => format!("{command}{tail}"),
    }
}

pub fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The path in the repository of a file under the workspace.
pub fn in_repository(path: &str) -> Option<&str> {
    path.strip_prefix(WORKSPACE)?.strip_prefix('/')
}
