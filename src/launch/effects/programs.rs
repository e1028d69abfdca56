//! Sends each command to the code that knows its program. What is left is harmless only if the rules say so.

use super::harmless::HARMLESS;
use super::package_paths::Place;
use super::packages::RULES;
use super::reader::Reader;
use super::{Action, Effect, Level, Unknown, model_overrides};
use crate::syntax::paths::{file_name, parent};
use crate::syntax::shell::{Step, Trace};
use crate::syntax::text::{has_unknown, shorten};

/// The name of the program that a command's first word starts.
pub fn program_name(word: &str) -> &str {
    let found = ["$(command -v ", "$(which "].iter().find_map(|lookup| word.strip_prefix(lookup)?.strip_suffix(')'));
    found.map_or_else(|| if word.ends_with(')') { word } else { file_name(word) }, file_name)
}

impl Reader<'_> {
    /// `words` are those of `step`, or of a command that it starts.
    pub fn command(&mut self, words: &[&str], step: &Step, trace: &Trace) {
        let Some((word, arguments)) = words.split_first() else { return };
        let program = program_name(word);
        self.effects.extend(model_overrides::of_command(program, arguments, &step.at));
        // Read by itself, a file has no values for the names that a row would spell out.
        if program == "export" && self.has_row {
            let unread = arguments.iter().filter(|word| word.split('=').next().is_some_and(has_unknown));
            unread.for_each(|word| self.unverified(Unknown::Export, word, &step.at));
        }
        self.side_effects(program, arguments, step);
        let is_known = self.installer(words, step, trace)
            || self.python(words, step)
            || self.writer(program, arguments, step, trace)
            || self.listed_program(program, arguments, step);
        // Python scripts have been read above.
        let is_path = word.contains('/') && !word.ends_with(')') && !has_unknown(program) && !program.ends_with(".py");
        let is_trusted = || is_known && self.is_trusted_program(word, step);
        if is_path && !is_trusted() {
            self.unread_script(word, arguments, step);
        } else if !is_known {
            self.unknown_program(program, arguments, step);
        }
    }

    /// Anyone can name a program `ls`. Such a name counts in a `bin` folder, or where the script downloaded it.
    fn is_trusted_program(&self, word: &str, step: &Step) -> bool {
        let path = self.resolve(word, step);
        !self.is_own(&path)
            && (parent(&path).ends_with("bin")
                || self.written_at(&path).is_some()
                || !matches!(Place::of(&path), Place::Data))
    }

    /// Judges a program that `checks/harmless.yml` lists. False for any other.
    fn listed_program(&mut self, program: &str, arguments: &[&str], step: &Step) -> bool {
        if program.is_empty() || HARMLESS.programs.contains(program) {
            return true;
        }
        let line = arguments.join(" ");
        if let Some(query) = HARMLESS.machine.get(program) {
            if !query.is_match(&line) {
                self.unverified(Unknown::Machine, format!("{program} {line}").trim_end(), &step.at);
            }
            return true;
        }
        if HARMLESS.queries.get(program).is_some_and(|query| query.is_match(&line)) {
            return true;
        }
        let is_builder = HARMLESS.builders.contains(program);
        if is_builder {
            self.build(arguments, step);
        }
        is_builder
    }

    pub fn unknown_program(&mut self, program: &str, arguments: &[&str], step: &Step) {
        if !self.exposes_package(program, arguments, step) {
            self.unverified(Unknown::Program, program, &step.at);
        }
    }

    /// No list of writers is complete, so any other program that is given a package's code may change it.
    pub fn exposes_package(&mut self, program: &str, arguments: &[&str], step: &Step) -> bool {
        let before = self.effects.len();
        for word in arguments.iter().filter(|word| word.contains(['/', '.']) && !word.contains("://")) {
            // As in `--out=PATH` and `-oPATH`.
            let start = word.find(['/', '$']).filter(|_| word.starts_with('-')).unwrap_or(0);
            let path = self.resolve(&word[start..], step);
            let is_folder = word[start..].starts_with(['/', '$']) && !file_name(&path).contains('.');
            if is_folder || RULES.patterns.code.is_match(&path) {
                let given = Place::of(&path).written(Action::Expose, &path, &step.at);
                let given = given.filter(|effect| effect.level == Level::Fail);
                self.effects.extend(given.map(|effect| Effect {
                    level: Level::Warn,
                    detail: shorten(program, 40),
                    ..effect
                }));
            }
        }
        self.effects.len() > before
    }
}
