//! The flags and variables with which an engine is told to load a plugin, a class or a library.

use itertools::Itertools;

use super::loaded_code::LOADER_VARIABLES;
use super::package_paths::absolute;
use super::packages::{Package, RULES};
use super::reader::{Reader, bare_step};
use super::{Action, Effect, Level};
use crate::launch::flags::{self, Class};
use crate::launch::{Server, Setting};
use crate::syntax::shell::WORKSPACE;
use crate::syntax::text::is_named;

impl Reader<'_> {
    pub fn loading_settings(&mut self, servers: &[Server]) {
        let start = self.effects.len();
        for server in servers {
            let settings = server.args.iter().chain(server.env.iter());
            let loading = settings.filter(|setting| flags::classify(server.engine, setting) == Some(Class::LoadsCode));
            for setting in loading.filter(|setting| !LOADER_VARIABLES.contains(&setting.name.as_str())) {
                self.loading_setting(setting);
            }
        }
        self.called_from(start, &[], false);
    }

    /// The value is a path or a dotted name, a list of them, or JSON that holds some.
    fn loading_setting(&mut self, Setting { name, value, at, .. }: &Setting) {
        let text = value.text();
        let words = match value.known() {
            Some(_) => {
                text.split([',', ' ', '[', ']', '{', '}', '"']).filter(|word| !matches!(*word, "" | ":")).collect()
            }
            None => vec![text],
        };
        let mut is_unknown = false;
        for word in words {
            if word.contains('/') || RULES.patterns.code.is_match(word) {
                let path =
                    absolute(WORKSPACE, word.split(':').next().filter(|_| value.known().is_some()).unwrap_or(word));
                let found = self.locate(&path, &bare_step(at)).map(|file| format!("{WORKSPACE}/{file}"));
                self.load_path(name, &found.unwrap_or(path), at);
            } else if Package::of_module(word).is_none_or(|package| package.is_tooling()) {
                let own = self.own_module(word).map(|path| self.loads(&path, name, Level::Fail, at));
                is_unknown |= own.is_none();
                self.effects.extend(own);
            }
        }
        self.effects.extend(is_unknown.then(|| Effect::new(Action::LoadsCode, Level::Warn, text, name, at)));
    }

    /// The file of the script or the repository that holds the module or class `name`.
    fn own_module(&self, name: &str) -> Option<String> {
        let parts = name.split(['.', ':']).collect_vec();
        let modules = (1..=parts.len()).map(|length| parts[..length].join("/"));
        let files = modules.flat_map(|module| [format!("{module}.py"), format!("{module}/__init__.py")]).collect_vec();
        let is_module = |path: &&String| files.iter().any(|file| is_named(path, file));
        let written = self.written.iter().filter(|file| file.is_own).map(|file| &file.path).find(is_module).cloned();
        written.or_else(|| self.files.tree.files.keys().find(is_module).map(|file| format!("{WORKSPACE}/{file}")))
    }
}
