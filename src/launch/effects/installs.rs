//! Commands that install packages, and where they take them from.

use super::commands::Command;
use super::package_paths::{Place, absolute, file_name};
use super::packages::{Modification, Package, RULES};
use super::reader::{Fetched, Reader};
use super::{Action, Effect, Level};
use crate::syntax::Location;
use crate::syntax::shell::Step;

const PIP_VALUED: &str = "r requirement c constraint i index-url extra-index-url index f find-links t target python p \
    prefix root cache-dir C config-settings timeout retries trusted-host index-strategy only-binary no-binary \
    root-user-action progress-bar torch-backend upgrade-strategy";
const PACKAGE_MANAGERS: [&str; 7] = ["conda", "mamba", "micromamba", "apt", "apt-get", "dnf", "yum"];

impl Reader<'_> {
    /// Whether `words` are those of an installer.
    pub fn install(&mut self, words: &[&str], step: &Step) -> bool {
        let cwd = step.cwd.text();
        let is_pip = |word: &&str| file_name(word).starts_with("pip") || word.to_lowercase().contains("pip}");
        if let Some(start) = words.iter().take(4).take_while(|word| **word != "xargs").position(is_pip) {
            let command = Command::parse(&words[start + 1..], PIP_VALUED);
            for list in command.values("r requirement") {
                let text = self.contents(list, step).map(|(text, _)| text).unwrap_or_default();
                let lines = text.lines().filter_map(|line| line.split('#').next());
                lines.for_each(|line| self.pip(&["install", line.trim()], cwd, &step.at));
            }
            self.pip(&words[start + 1..], cwd, &step.at);
            return true;
        }
        if let Some(requirements) = system_packages(words) {
            self.pip(&[&["install"], requirements].concat(), cwd, &step.at);
            return true;
        }
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
        let folder = match (words.iter().find(|word| file_name(word) == "setup.py"), file_name(words[0])) {
            (Some(setup), _) if has(&["install", "develop", "--inplace"]) => setup.trim_end_matches("setup.py"),
            (_, "make" | "ninja" | "cmake" | "maturin") if has(&["install", "--install", "develop"]) => {
                let option = words.windows(2).find(|pair| matches!(pair[0], "-C" | "--install" | "--build"));
                option.map_or(".", |pair| pair[1])
            }
            _ => return false,
        };
        let built = self.built_from(&absolute(cwd, folder), &step.at);
        self.effects.extend(built.flatten());
        true
    }

    /// `arguments` follow `pip`.
    pub fn pip(&mut self, arguments: &[&str], cwd: &str, at: &Location) {
        let command = Command::parse(arguments, PIP_VALUED);
        let Some((verb, requirements)) = command.operands.split_first().filter(|_| !command.has("dry-run help")) else {
            return;
        };
        let environment = command.value("p python").unwrap_or_default().split('/').find_map(Package::starting);
        let is_for_client = environment.is_some_and(|package| package.is_tooling());
        for requirement in requirements {
            let effect = match *verb {
                "install" => self.installed(requirement, &command, cwd, at),
                "uninstall" => Package::named(requirement).and_then(|package| {
                    Some(Effect::new(Action::Uninstall, package.level(Modification::Replace)?, &package.name, "", at))
                }),
                _ => None,
            };
            self.effects.extend(effect.filter(|effect| !is_for_client || effect.level > Level::Note));
        }
    }

    fn installed(&self, requirement: &str, command: &Command, cwd: &str, at: &Location) -> Option<Effect> {
        let forced = command.has("force-reinstall reinstall I ignore-installed");
        let name = requirement.split(|letter| "[=<>!~@; ".contains(letter)).next().unwrap_or_default();
        let effect = |package: Package, modification| {
            let level = package.level(modification)?;
            Some(Effect::new(Action::Install, level, &package.name, requirement, at).with_contents([requirement]))
        };
        if let Some(start) = requirement.find("://") {
            let url = requirement[start..].split('#').next().unwrap_or_default();
            let inner = requirement.split_once("subdirectory=").and_then(|(_, folder)| innermost(folder));
            let package = Package::named(name).or(inner).or_else(|| package_of_url(url))?;
            return effect(package.clone(), package.source_kind(url));
        }
        if !requirement.starts_with(['.', '$']) && !name.contains('/') && !name.ends_with(".whl") {
            let is_chosen = requirement.contains(['=', '<', '>']) || command.has("U upgrade");
            let modification = if is_chosen { Modification::Release } else { Modification::Add };
            return effect(Package::named(name)?, if forced { Modification::Replace } else { modification });
        }
        let path = absolute(cwd, requirement.split('[').next().unwrap_or_default());
        if let Some(ruled) = self.built_from(&path, at) {
            return ruled;
        }
        // A wheel or a folder from nowhere that the script shows: its name must say what it is.
        let words = || path.rsplit(['/', ' ', '{', '}', '(', ')', '"', '\'']).map(|word| word.trim_start_matches('_'));
        match words().find_map(Package::starting) {
            Some(package) => effect(package, Modification::Fork),
            None if forced && path.contains('$') && !path.contains(&RULES.package_list) => {
                let clone = self.fetched.iter().rev().find_map(|fetched| built(fetched, "", at));
                let unknown = Effect::new(Action::Install, Level::Warn, "an unnamed package", requirement, at);
                clone.unwrap_or(Some(unknown.with_contents([requirement])))
            }
            None => None,
        }
    }

    /// `None` if `path` is in no known package; otherwise the effect, if the rules object.
    fn built_from(&self, path: &str, at: &Location) -> Option<Option<Effect>> {
        let fetched = self.fetched_at(path).map(|index| &self.fetched[index]);
        fetched.and_then(|fetched| built(fetched, &path[fetched.path.len()..], at)).or_else(|| {
            let package = Place::of(path).package()?;
            let rebuilt = |level| Effect::new(Action::Install, level, &package.name, path, at);
            Some(package.level(Modification::Upstream).map(rebuilt))
        })
    }
}

/// What follows `install` for a package manager other than pip, whose names and versions read much alike.
fn system_packages<'w>(words: &'w [&'w str]) -> Option<&'w [&'w str]> {
    let is_manager = |word: &&&str| PACKAGE_MANAGERS.contains(&file_name(word));
    words.first().filter(is_manager)?;
    words.get(words.iter().position(|word| *word == "install")? + 1..)
}

/// Installing the folder `inside` of what was fetched.
fn built(fetched: &Fetched, inside: &str, at: &Location) -> Option<Option<Effect>> {
    let package = innermost(inside).or_else(|| package_of_url(&fetched.url))?;
    let (action, modification) = if fetched.edited {
        (Action::Edit, Modification::Edit)
    } else {
        (Action::Install, package.source_kind(&fetched.url))
    };
    let effect = |level| Effect::new(action, level, &package.name, &fetched.url, at);
    Some(
        package
            .level(modification)
            .map(|level| effect(level).with_contents(fetched.revisions.iter().chain([&fetched.url]))),
    )
}

fn innermost(folder: &str) -> Option<Package> {
    folder.rsplit('/').find_map(Package::named)
}

/// A wheel is known by its file name, and a repository or its archive by the repository's.
pub fn package_of_url(url: &str) -> Option<Package> {
    let path = url.split_once("://").map_or(url, |(_, rest)| rest);
    let repository = path.split('/').nth(2).filter(|_| !url.ends_with(".whl"));
    let names = repository.into_iter().chain([file_name(path)]);
    names.filter_map(|name| name.split('@').next()).find_map(Package::starting)
}
