//! Walking the steps of a script, and remembering what earlier ones fetched and wrote.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::commands::texts;
use super::package_paths::{absolute, file_name, in_repository};
use super::{Action, Effect};
use crate::facts::Files;
use crate::policy::Policy;
use crate::syntax::shell::{self, Options, Step, Trace, Variable, WORKSPACE};
use crate::syntax::text::is_named;
use crate::syntax::{Location, Problem, Value};

/// Scripts that write or name further scripts are followed this far.
const MAX_DEPTH: usize = 4;

pub struct Reader<'a> {
    pub files: Files<'a>,
    pub policy: &'a Policy,
    pub effects: Vec<Effect>,
    pub problems: Vec<Problem>,
    pub fetched: Vec<Fetched>,
    /// Every path written so far.
    pub written: Vec<String>,
    /// The paths of setup scripts by name. A launcher names the same few on each of its branches.
    pub setup_scripts: BTreeMap<String, Option<&'a str>>,
    depth: usize,
}

/// A clone or a download.
pub struct Fetched {
    pub path: String,
    pub url: String,
    /// The branches and commits that were asked for.
    pub revisions: Vec<String>,
    pub edited: bool,
}

pub fn of_trace(trace: &Trace, files: Files, policy: &Policy) -> Vec<Effect> {
    let mut reader = Reader::new(files, policy);
    reader.trace(trace);
    reader.effects
}

/// Options under which a script is read by itself, with no row to decide its branches.
pub fn every_branch() -> Options {
    let workspace =
        Variable { name: "GITHUB_WORKSPACE".into(), value: Value::Known(WORKSPACE.into()), at: None, exported: true };
    Options { everything: true, variables: vec![workspace], ..Options::default() }
}

impl<'a> Reader<'a> {
    pub fn new(files: Files<'a>, policy: &'a Policy) -> Self {
        Self {
            files,
            policy,
            effects: vec![],
            problems: vec![],
            fetched: vec![],
            written: vec![],
            setup_scripts: BTreeMap::new(),
            depth: 0,
        }
    }

    pub fn trace(&mut self, trace: &Trace) {
        for step in &trace.steps {
            let start = self.effects.len();
            self.step(step, trace);
            self.called_from(start, &step.callers, step.uncalled);
        }
    }

    fn step(&mut self, step: &Step, trace: &Trace) {
        self.redirects(step);
        self.container(step);
        if !step.followed {
            self.opaque_code(step, trace);
            self.command(&texts(&step.argv), step, trace);
        }
    }

    /// `words` are those of `step`, or of a command that it starts.
    pub fn command(&mut self, words: &[&str], step: &Step, trace: &Trace) {
        let Some((program, arguments)) = words.split_first() else { return };
        self.effects.extend(super::model_overrides::of_command(file_name(program), arguments, &step.at));
        if !self.install(words, step) && !self.python(program, arguments, step) {
            self.writer(file_name(program), arguments, step, trace);
        }
    }

    /// Reads shell code that stands at `at`, and gives its problems.
    pub fn script(&mut self, text: &str, at: &Location) -> Vec<Problem> {
        if self.depth == MAX_DEPTH {
            return vec![Problem::new(at.clone(), format!("scripts are nested more than {MAX_DEPTH} deep"))];
        }
        let trace = shell::evaluate_text(text, at, &self.files, &every_branch());
        self.depth += 1;
        self.trace(&trace);
        self.depth -= 1;
        trace.problems
    }

    /// Says how the effects from `start` on were reached, and drops those already known.
    pub fn called_from(&mut self, start: usize, callers: &[Location], uncalled: bool) {
        for mut effect in self.effects.split_off(start) {
            effect.callers.splice(0..0, callers.iter().cloned());
            effect.uncalled |= uncalled;
            // A variable is seen again by every later command.
            let repeats =
                |old: &Effect| matches!(old.action, Action::Shadow | Action::Preload) || old.callers == effect.callers;
            if !effect.is_covered_by(self.effects.iter().filter(|old| old.at == effect.at && repeats(old))) {
                self.effects.push(effect);
            }
        }
    }

    /// The repository's file that `word` names. Under a folder that is not known, a unique file name will do.
    pub fn locate(&self, word: &str, step: &Step) -> Option<&'a str> {
        let path = absolute(step.cwd.text(), word);
        let exact = in_repository(&path).and_then(|path| self.files.tree.files.get_key_value(path));
        if let Some((path, _)) = exact {
            return Some(path);
        }
        let name = file_name(&path);
        let mut alike = self.files.tree.files.keys().filter(|known| is_named(known, name));
        let is_scratch = path.starts_with("/tmp/") || self.fetched_at(&path).is_some();
        alike.next().filter(|_| !is_scratch && alike.next().is_none()).map(String::as_str)
    }

    /// The text of a file that the script wrote or that the repository holds, and where it starts.
    pub fn contents(&self, word: &str, step: &Step) -> Option<(Arc<str>, Location)> {
        if let Some(written) = step.inputs.iter().find(|written| written.path == word) {
            return Some((written.text.text().into(), written.lines.first().unwrap_or(&written.text.at).clone()));
        }
        let path = self.locate(word, step)?;
        Some((self.files.read(path).ok()?, Location::new(path, 1)))
    }

    pub fn fetched_at(&self, path: &str) -> Option<usize> {
        self.fetched.iter().rposition(|fetched| super::package_paths::is_within(path, &fetched.path))
    }
}
