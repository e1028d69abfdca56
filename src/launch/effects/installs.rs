//! What installing a package amounts to, going by its name and where it comes from.

use super::commands::Command;
use super::harmless::HARMLESS;
use super::installers::PIP_VALUED;
use super::package_paths::Place;
use super::packages::{Modification, Package, RULES, normal};
use super::reader::{Fetched, Reader};
use super::{Action, Effect, Level, Unknown};
use crate::syntax::Location;
use crate::syntax::paths::{file_name, without_scheme};
use crate::syntax::shell::Step;

const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];
const INDEX_VARIABLES: [&str; 8] = [
    "PIP_INDEX_URL",
    "PIP_EXTRA_INDEX_URL",
    "PIP_FIND_LINKS",
    "UV_INDEX",
    "UV_INDEX_URL",
    "UV_DEFAULT_INDEX",
    "UV_EXTRA_INDEX_URL",
    "UV_FIND_LINKS",
];

impl Reader<'_> {
    /// `arguments` follow `pip`.
    pub fn pip(&mut self, arguments: &[&str], step: &Step) {
        let command = Command::parse(arguments, PIP_VALUED);
        let Some((verb, requirements)) = command.operands.split_first().filter(|_| !command.has("dry-run help")) else {
            return;
        };
        match *verb {
            "install" | "sync" => {
                requirements.iter().for_each(|requirement| self.install(requirement, &command, step));
                command.values("r requirement").iter().for_each(|list| self.install_list(list, &command, step));
                let indexes = command.values("i index-url extra-index-url index default-index f find-links");
                let exported = INDEX_VARIABLES.iter().filter_map(|name| step.env.get(name));
                let exported = exported.flat_map(|list| list.text().split_whitespace());
                indexes.into_iter().chain(exported).for_each(|index| self.package_index(index, step));
            }
            "config" => {
                if let ["set", key, index] = requirements
                    && (key.ends_with("index-url") || key.ends_with("find-links"))
                {
                    self.package_index(index, step);
                }
            }
            "uninstall" => self.effects.extend(requirements.iter().filter_map(|name| {
                let package = Package::named(name)?;
                Some(Effect::new(Action::Uninstall, package.level(Modification::Replace)?, &package.name, "", &step.at))
            })),
            _ => {}
        }
    }

    fn package_index(&mut self, index: &str, step: &Step) {
        if !HARMLESS.patterns.index.is_match(index) {
            self.unverified(Unknown::Install, &format!("packages from {index}"), &step.at);
        }
    }

    fn install_list(&mut self, list: &str, command: &Command, step: &Step) {
        let Some((text, _)) = self.contents(list, step) else {
            return self.unverified(Unknown::Install, &format!("-r {list}"), &step.at);
        };
        for line in text.lines().filter_map(|line| line.split(" #").next()).map(str::trim) {
            match line.strip_prefix("-e ").unwrap_or(line).trim() {
                line if line.is_empty() || line.starts_with('#') => {}
                option if option.starts_with('-') => self.unverified(Unknown::Install, option, &step.at),
                requirement => self.install(requirement, command, step),
            }
        }
    }

    fn install(&mut self, requirement: &str, command: &Command, step: &Step) {
        let name = requirement.split(|letter| "[=<>!~@; ".contains(letter)).next().unwrap_or_default();
        let is_path = requirement.starts_with(['.', '$']) || name.contains('/') || name.ends_with(".whl");
        let (package, modification) = if let Some(start) = requirement.find("://") {
            let url = requirement[start..].split('#').next().unwrap_or_default();
            let inner = requirement.split_once("subdirectory=").and_then(|(_, folder)| innermost(folder));
            let package = Package::named(name).or(inner).or_else(|| package_of_url(url));
            let modification = package.as_ref().map_or(Modification::Fork, |package| package.source_kind(url));
            (package, modification)
        } else if is_path {
            return self.install_path(requirement, step);
        } else if HARMLESS.packages.contains(&normal(name)) {
            return;
        } else if command.has("force-reinstall reinstall I ignore-installed") {
            (Package::named(name), Modification::Replace)
        } else if requirement.contains(['=', '<', '>']) || command.has("U upgrade") {
            (Package::named(name), Modification::Release)
        } else {
            (Package::named(name), Modification::Add)
        };
        match package {
            Some(package) => self.installed(&package, modification, requirement, &[], &step.at),
            None => self.unverified(
                Unknown::Install,
                if requirement.contains("://") { requirement } else { name },
                &step.at,
            ),
        }
    }

    fn installed(
        &mut self,
        package: &Package,
        modification: Modification,
        source: &str,
        revisions: &[String],
        at: &Location,
    ) {
        let action = if modification == Modification::Edit { Action::Edit } else { Action::Install };
        match package.level(modification) {
            Some(level) => {
                let effect = Effect::new(action, level, &package.name, source, at);
                self.effects.push(effect.with_contents([source]).with_contents(revisions));
            }
            // Anyone can name a repository after a client tool.
            None if package.is_tooling() && modification == Modification::Fork => {
                self.unverified(Unknown::Install, source, at)
            }
            None => {}
        }
    }

    /// A wheel or a folder.
    fn install_path(&mut self, requirement: &str, step: &Step) {
        let path = self.resolve(requirement.split('[').next().unwrap_or_default(), step);
        if requirement.contains(&RULES.package_list)
            || self.install_from(&path, &step.at)
            || self.install_plugin(&path, step)
        {
            return;
        }
        // The script does not show where it comes from, so its name must say what it is.
        let mut words = path.rsplit(['/', ' ', '{', '}', '(', ')', '"', '\'']).map(|word| word.trim_start_matches('_'));
        let last_clone = || {
            let clone = self.fetched.iter().rev().find(|fetched| package_of_url(&fetched.url).is_some());
            clone.filter(|_| path.starts_with("$(")).map(|fetched| fetched.path.clone())
        };
        match (words.find_map(Package::starting), last_clone()) {
            (Some(package), _) if package.is_tooling() && self.is_submodule(&path) => {}
            (Some(package), _) => self.installed(&package, Modification::Fork, requirement, &[], &step.at),
            (None, Some(clone)) => drop(self.install_from(&clone, &step.at)),
            (None, None) => self.unverified(Unknown::Install, &path, &step.at),
        }
    }

    fn is_submodule(&self, path: &str) -> bool {
        self.files.tree.submodules.iter().any(|submodule| path.ends_with(submodule.as_str()))
    }

    pub fn install_unknown(&mut self, folder: &str, step: &Step) {
        if !self.install_plugin(folder, step) {
            self.unverified(Unknown::Install, folder, &step.at);
        }
    }

    /// Whether `folder` is a package of the script or the repository that an engine would load by itself.
    fn install_plugin(&mut self, folder: &str, step: &Step) -> bool {
        let manifests = MANIFESTS.iter().filter_map(|name| self.contents(&format!("{folder}/{name}"), step));
        let group =
            manifests.filter_map(|(text, _)| Some(RULES.patterns.plugin_group.find(&text)?.as_str().to_owned())).next();
        let hook =
            || self.own_files(folder).into_iter().find(|file| RULES.patterns.hook.is_match(file)).map(str::to_owned);
        let Some(how) = group.or_else(hook) else { return false };
        let effect = self.loads(folder, &how, Level::Fail, &step.at);
        self.effects.push(effect);
        true
    }

    /// Installs what was fetched to `path`, or rebuilds the image's checkout there. False if it is no known package.
    pub fn install_from(&mut self, path: &str, at: &Location) -> bool {
        if let Some(Fetched { path: root, url, revisions, edited }) =
            self.fetched_at(path).map(|index| &self.fetched[index])
            && let Some(package) = innermost(&path[root.len()..]).or_else(|| package_of_url(url))
        {
            let modification =
                if *edited && !package.is_tooling() { Modification::Edit } else { package.source_kind(url) };
            let (url, revisions) = (url.clone(), revisions.clone());
            self.installed(&package, modification, &url, &revisions, at);
            return true;
        }
        let Some(package) = Place::of(path).package() else { return false };
        let rebuilt = |level| Effect::new(Action::Install, level, &package.name, path, at);
        self.effects.extend(package.level(Modification::Upstream).map(rebuilt));
        true
    }
}

fn innermost(folder: &str) -> Option<Package> {
    folder.rsplit('/').find_map(Package::named)
}

/// A wheel is known by its file name, and a repository or its archive by the repository's.
pub fn package_of_url(url: &str) -> Option<Package> {
    let path = without_scheme(url);
    let repository = path.split('/').nth(2).filter(|_| !url.ends_with(".whl"));
    let names = repository.into_iter().chain([file_name(path)]);
    names.filter_map(|name| name.split('@').next()).find_map(Package::starting)
}
