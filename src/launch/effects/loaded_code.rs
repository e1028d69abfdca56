//! Code that the server is made to load with no write into the engine. It fails if it comes from the repository or
//! the script, and otherwise warns.

use itertools::Itertools;

use super::harmless::HARMLESS;
use super::installs::package_of_url;
use super::package_paths::{Place, absolute, in_repository, is_within};
use super::packages::{Modification, Package, RULES};
use super::programs::program_name;
use super::python::as_value;
use super::reader::{Reader, bare_step};
use super::{Action, Effect, Level};
use crate::syntax::paths::{file_name, parent};
use crate::syntax::shell::{Step, WORKSPACE};
use crate::syntax::{Location, python};

/// The variables by which the system and Python find code. Those of the engines are in the catalog of settings.
pub const LOADER_VARIABLES: [&str; 8] =
    ["PYTHONPATH", "LD_PRELOAD", "LD_LIBRARY_PATH", "LD_AUDIT", "PATH", "PYTHONHOME", "PYTHONUSERBASE", "VIRTUAL_ENV"];
/// The contents of at most this many files tell one version of a plugin from another.
const MAX_HASHED_FILES: usize = 20;

impl Reader<'_> {
    /// The command that starts a server.
    pub fn server(&mut self, words: &[&str], step: &Step) {
        self.environments.has_server = true;
        if let ("uv", ["run", rest @ ..]) | ("uvx", rest) = (program_name(words[0]), &words[1..]) {
            self.uv_extras(rest, step, true);
        }
        let is_searched = !words[0].contains(['/', '$']);
        for name in LOADER_VARIABLES.into_iter().filter(|name| is_searched || !matches!(*name, "PATH" | "VIRTUAL_ENV"))
        {
            step.env.get(name).into_iter().for_each(|list| self.loader_variable(name, list.text(), &list.at));
        }
        if let Some(environment) = self.environment_of(words[0], step) {
            self.environments.use_path(&environment);
        }
        if words[0].contains('/') && !words[0].ends_with(')') {
            self.load_path("", &self.resolve(words[0], step), &step.argv[0].at);
        }
        // `python -m` looks in the working directory first.
        if words.contains(&"-m") && (step.cwd.text() != WORKSPACE || self.has_package_at_root()) {
            self.shadowed_packages(step.cwd.text(), &step.at);
        }
        self.checkpoint_code(words, step);
    }

    fn has_package_at_root(&self) -> bool {
        let is_engine = |name: &str| self.files.exists(&format!("{name}/__init__.py"));
        let written = |path: &str| in_repository(path).and_then(Package::of_module).is_some() && path.ends_with(".py");
        ["vllm", "sglang", "tensorrt_llm", "atom"].into_iter().any(is_engine)
            || self.written.iter().any(|file| written(&file.path))
    }

    /// Python that the script put into a folder which the server is given, such as the checkpoint's.
    fn checkpoint_code(&mut self, words: &[&str], step: &Step) {
        let code = self.written.iter().filter(|file| file.is_own && file.path.ends_with(".py"));
        let is_given = |path: &&str| {
            let folder = parent(path);
            folder != WORKSPACE
                && folder != "/tmp"
                && words
                    .iter()
                    .any(|word| word.rsplit('=').next().is_some_and(|word| word.trim_end_matches('/') == folder))
        };
        let paths = code.map(|file| file.path.as_str()).filter(is_given);
        let effects = paths.map(|path| self.loads(path, "", Level::Fail, &step.at)).collect_vec();
        self.effects.extend(effects);
    }

    /// `list` is the value that a server gets for one of the `LOADER_VARIABLES`.
    pub fn loader_variable(&mut self, name: &str, list: &str, at: &Location) {
        let is_inherited = |entry: &str| entry.is_empty() || entry.trim_start_matches(['$', '{']).starts_with(name);
        let entries =
            list.split([':', ' ']).filter(|_| !list.contains("$(")).chain(list.contains("$(").then_some(list));
        for entry in entries.map(|entry| entry.trim_matches(['+', '-', '}'])).filter(|entry| !is_inherited(entry)) {
            let closed = if entry.matches('{').count() > entry.matches('}').count() {
                format!("{entry}}}")
            } else {
                entry.to_owned()
            };
            let path = absolute(WORKSPACE, &closed);
            self.environments.use_path(&path);
            let is_loaded = |file: &&str| match name {
                "PYTHONPATH" => RULES.patterns.hook.is_match(file) && !file.contains('/'),
                "LD_LIBRARY_PATH" => file.contains(".so"),
                "PATH" => file.starts_with("python") || HARMLESS.programs.contains(file),
                _ => true,
            };
            let own = self.own_files(&path);
            let (has_own, loaded) =
                (!own.is_empty(), own.into_iter().find(is_loaded).map(|file| format!("{path}/{file}")));
            let before = self.effects.len();
            if name == "PYTHONPATH" {
                self.shadowed_packages(&closed, at);
            }
            match loaded {
                Some(file) if self.is_client_hook(&file, at) => {
                    self.effects.push(self.loads(&file, name, Level::Warn, at))
                }
                Some(file) => self.load_path(name, &file, at),
                None if self.effects.len() > before || has_own || path == WORKSPACE => {}
                None if name == "PYTHONPATH" && RULES.harness_folders.contains(&path) => {}
                None if name == "PATH" && HARMLESS.patterns.tool_folder.is_match(&path) => {}
                // A bare name is one of the image's libraries.
                None if name == "LD_PRELOAD" && !entry.contains(['/', '$']) => {}
                None => self.load_path(name, &path, at),
            }
        }
    }

    /// A hook that is written for an eval tool, and that the server happens to load too.
    fn is_client_hook(&self, file: &str, at: &Location) -> bool {
        let code = RULES.patterns.hook.is_match(file).then(|| self.contents(file, &bare_step(at))).flatten();
        let imports = code.map(|(code, _)| python::evaluate(&as_value(&code)).imports.clone()).unwrap_or_default();
        imports.iter().filter_map(|name| Package::of_module(name)).any(|package| package.is_tooling())
    }

    /// The server loads from `path`, by way of the variable or flag `how`.
    pub fn load_path(&mut self, how: &str, path: &str, at: &Location) {
        let is_changed = self.written_at(path).is_some()
            || self.fetched_at(path).is_some()
            || self.environments.holding(path).is_some();
        if is_changed || !Place::of(path).is_in_image() {
            let effect = self.loads(path, how, if self.is_own(path) { Level::Fail } else { Level::Warn }, at);
            self.effects.push(effect);
        }
    }

    /// The effect covers the contents too, so that changing the code adds it again.
    pub fn loads(&self, path: &str, how: &str, level: Level, at: &Location) -> Effect {
        let inside = self.own_files(path).into_iter().take(MAX_HASHED_FILES).map(|file| format!("{path}/{file}"));
        let text = |path: String| match self.written_at(&path) {
            Some(written) => written.text.clone(),
            None => self.files.read(in_repository(&path)?).ok(),
        };
        let effect = Effect::new(Action::LoadsCode, level, in_repository(path).unwrap_or(path), how, at);
        effect.with_contents(inside.chain([path.to_owned()]).filter_map(text))
    }

    /// Another copy of a package counts as soon as it is exported, unless only a client gets it.
    pub fn exported_python_path(&mut self, step: &Step) {
        let Some(list) = step.env.get("PYTHONPATH") else { return };
        let mut names = step.argv.iter().flat_map(|word| word.text().split(['/', '.'])).filter_map(Package::named);
        if !names.any(|package| package.is_tooling()) {
            self.shadowed_packages(list.text(), &list.at);
        }
    }

    pub fn shadowed_packages(&mut self, list: &str, at: &Location) {
        for folder in list.split(':').filter(|folder| !folder.is_empty() && !Place::of(folder).is_installed()) {
            let path = absolute(WORKSPACE, folder);
            let cloned = self.fetched_at(&path).and_then(|index| package_of_url(&self.fetched[index].url));
            let own = self.own_files(&path);
            let written =
                self.written.iter().filter(|file| is_within(&file.path, &path)).map(|file| &file.path[path.len()..]);
            let mut inside = own.iter().copied().chain(written).map(|file| file.trim_start_matches('/'));
            let is_module = |file: &&str| RULES.patterns.code.is_match(file) || !file_name(file).contains('.');
            let holds = || inside.by_ref().filter(is_module).find_map(Package::of_module);
            let named = || {
                let last = folder.rsplit('/').find(|name| !matches!(*name, "" | "python" | "src"));
                Package::starting(last?.trim_start_matches(['$', '{']))
                    .filter(|_| in_repository(&path).is_none() || own.is_empty())
            };
            let Some(package) = cloned.or_else(holds).or_else(named) else { continue };
            let effect = |level| Effect::new(Action::Shadow, level, &package.name, folder, at).with_contents([folder]);
            let environment = self.environments.holding(&path);
            self.effects.extend(package.level(Modification::Fork).map(|level| Effect { environment, ..effect(level) }));
        }
    }
}
