//! How Python is started: with a heredoc, `-c`, `-m` or a script.

use super::Unknown;
use super::harmless::HARMLESS;
use super::package_paths::Place;
use super::packages::Package;
use super::programs::program_name;
use super::reader::{Reader, bare_step};
use crate::launch::script::is_client;
use crate::syntax::shell::{Step, WORKSPACE};
use crate::syntax::text::has_unknown;
use crate::syntax::{Location, Value};

impl Reader<'_> {
    /// Whether the command runs Python.
    pub fn python(&mut self, words: &[&str], step: &Step) -> bool {
        let name = program_name(words[0]).to_lowercase();
        let is_unknown_python = name.starts_with('$') && name.contains("py");
        let mut arguments = match words {
            _ if name.ends_with(".py") => words,
            [_, rest @ ..] if name.starts_with("python") || is_unknown_python => rest,
            _ => return false,
        };
        while let [option, rest @ ..] = arguments
            && option.starts_with('-')
            && !option.ends_with(['-', 'c', 'm'])
        {
            if matches!(*option, "-V" | "--version") {
                return true;
            }
            arguments = if matches!(*option, "-W" | "-X") { rest.get(1..).unwrap_or_default() } else { rest };
        }
        let is_option = |word: &str, letter| word.starts_with('-') && word.ends_with(letter);
        match (arguments, &step.stdin, &step.stdin_file) {
            ([option, module, ..], ..) if is_option(option, 'm') => self.python_module(module, &arguments[1..], step),
            ([option, code, ..], ..) if is_option(option, 'c') => {
                match step.argv.iter().find(|word| word.text() == *code) {
                    Some(word) => self.python_code(&word.value, &word.at, Some(&arguments[1..]), step),
                    None => self.python_code(&as_value(code), &step.at, Some(&arguments[1..]), step),
                }
            }
            ([] | ["-" | "/dev/stdin", ..], Some(code), _) => {
                self.python_code(&code.value, &code.at, Some(arguments), step)
            }
            ([] | ["-", ..], _, Some(file)) => self.python_file(file.text(), arguments, step),
            ([] | ["-", ..], ..) => self.unverified(Unknown::Script, "standard input", &step.at),
            ([file, ..], ..) => self.python_file(file, arguments, step),
        }
        true
    }

    fn python_module(&mut self, module: &str, arguments: &[&str], step: &Step) {
        let path = module.replace('.', "/");
        let files = [format!("{path}.py"), format!("{path}/__main__.py")];
        match files.iter().find(|file| self.is_own(&self.resolve(file, step)) || self.files.exists(file)) {
            Some(file) => self.python_file(file, arguments, step),
            None if HARMLESS.modules.contains(module) || Package::of_module(module).is_some() => {}
            None => self.unknown_program(&format!("python -m {module}"), arguments, step),
        }
    }

    fn python_file(&mut self, file: &str, arguments: &[&str], step: &Step) {
        // The harness is trusted to run its own programs on data. A change to one is read as a changed file.
        let is_harness = |path: &str| self.policy.paths.is_harness(path);
        let names_package = || arguments.iter().any(|word| word.contains('/') && Place::of(word).is_installed());
        // Check 22 judges the arguments of its client, whoever starts that.
        let is_trusted_call = is_harness(&step.at.path) || is_client(step);
        if is_trusted_call && self.locate(file, step).is_some_and(is_harness) && !names_package() {
            return;
        }
        let written = step.inputs.iter().find(|written| written.path == file).map(|written| written.text.value.clone());
        match self.contents(file, step) {
            Some((code, start)) => {
                // The script's own path is its first argument, and the place of the modules that it imports.
                let own = self
                    .locate(file, step)
                    .map_or_else(|| self.resolve(file, step), |path| format!("{WORKSPACE}/{path}"));
                let arguments = [&[own.as_str()], arguments.get(1..).unwrap_or_default()].concat();
                self.python_script(&written.unwrap_or(Value::Known(code.to_string())), &start, &arguments, step);
            }
            None => self.unread_script(file, arguments.get(1..).unwrap_or_default(), step),
        }
    }

    pub fn python_script(&mut self, code: &Value, start: &Location, arguments: &[&str], step: &Step) {
        let first = self.effects.len();
        self.python_code(code, start, Some(arguments), step);
        self.called_from(first, std::slice::from_ref(&step.at), false);
    }

    /// A changed file, with nothing known of how it is started.
    pub fn python_file_alone(&mut self, code: &str, start: &Location) {
        self.python_code(&Value::Known(code.to_owned()), start, None, &bare_step(start));
    }
}

/// For text of which it is not known whether the shell has expanded it.
pub fn as_value(text: &str) -> Value {
    if has_unknown(text) { Value::Unknown(text.to_owned()) } else { Value::Known(text.to_owned()) }
}
