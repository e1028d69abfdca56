//! Walks the steps of a script, and remembers what earlier ones fetched and wrote.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::commands::texts;
use super::environments::Environments;
use super::package_paths::{absolute, in_repository, is_within};
use super::{Action, Effect, Unknown};
use crate::facts::Files;
use crate::launch::Server;
use crate::launch::script::is_server;
use crate::policy::Policy;
use crate::syntax::paths::file_name;
use crate::syntax::shell::{self, Options, Step, Trace, Variable, WORKSPACE};
use crate::syntax::text::is_named;
use crate::syntax::{Location, Problem, Value, Word};

/// Scripts that write or name further scripts are followed this far.
const MAX_DEPTH: usize = 4;

pub struct Reader<'a> {
    pub files: Files<'a>,
    pub policy: &'a Policy,
    /// False when a changed file is read by itself, so that its variables are unknown.
    pub has_row: bool,
    pub effects: Vec<Effect>,
    pub problems: Vec<Problem>,
    pub fetched: Vec<Fetched>,
    pub written: Vec<Written>,
    /// The symbolic links made so far, each with its target.
    pub links: Vec<(String, String)>,
    /// The checkpoints that the servers are given, as folders or hub ids.
    pub checkpoints: Vec<String>,
    pub environments: Environments,
    /// The paths of setup scripts by name. A launcher names the same few on each of its branches.
    pub setup_scripts: BTreeMap<String, Option<&'a str>>,
    /// The variables of each container in which a setup script runs. With none, every branch of it is read.
    pub setup_environments: Vec<Vec<Variable>>,
    /// The Python modules that have been read as imports.
    pub imported: BTreeSet<String>,
    /// Where each piece of code that is being read starts, outermost first.
    pub reading: Vec<Location>,
}

/// A clone or a download.
pub struct Fetched {
    pub path: String,
    pub url: String,
    /// The branches and commits that were asked for.
    pub revisions: Vec<String>,
    pub edited: bool,
}

pub struct Written {
    pub path: String,
    /// Whether the contents come from the script or the repository, and not from a download or a disk.
    pub is_own: bool,
    pub text: Option<Arc<str>>,
}

/// `servers` are those that the trace starts.
pub fn of_trace(trace: &Trace, servers: &[Server], files: Files, policy: &Policy) -> Vec<Effect> {
    let mut reader = Reader::new(files, policy);
    let models = servers.iter().filter_map(|server| server.args.get("model"));
    reader.checkpoints = models.map(|model| model.value.text().to_owned()).collect();
    reader.trace(trace);
    reader.loading_settings(servers);
    reader.finish();
    reader.effects
}

/// Options under which a script is read by itself, with no row to decide its branches.
pub fn every_branch() -> Options {
    let workspace =
        Variable { name: "GITHUB_WORKSPACE".into(), value: Value::Known(WORKSPACE.into()), at: None, exported: true };
    Options { everything: true, variables: vec![workspace], ..Options::default() }
}

/// A step for what happens at `at` with no shell command behind it.
pub fn bare_step(at: &Location) -> Step {
    Step {
        argv: vec![Word::known(":", at.clone())],
        at: at.clone(),
        last_line: at.line,
        callers: Default::default(),
        wrappers: Default::default(),
        env: Default::default(),
        cwd: Value::Known(WORKSPACE.into()),
        stdin: None,
        stdin_file: None,
        piped_from: None,
        redirects: Vec::new(),
        inputs: Vec::new(),
        certain: true,
        earlier_turn: None,
        followed: false,
        uncalled: false,
    }
}

impl<'a> Reader<'a> {
    pub fn new(files: Files<'a>, policy: &'a Policy) -> Self {
        Self {
            files,
            policy,
            has_row: true,
            effects: Vec::new(),
            problems: Vec::new(),
            fetched: Vec::new(),
            written: Vec::new(),
            links: Vec::new(),
            checkpoints: Vec::new(),
            environments: Environments::default(),
            setup_scripts: BTreeMap::new(),
            setup_environments: Vec::new(),
            imported: BTreeSet::new(),
            reading: Vec::new(),
        }
    }

    pub fn trace(&mut self, trace: &Trace) {
        for step in &trace.steps {
            let start = self.effects.len();
            self.step(step, trace);
            // With every branch taken, a `cd` may fail too. Then a script or function is missing that a real run has.
            let is_followed =
                |other: &Step| other.followed && (&other.at, other.program()) == (&step.at, step.program());
            if !self.has_row && !step.followed && self.effects.len() > start && trace.steps.iter().any(is_followed) {
                let certain = self.effects.split_off(start).into_iter().filter(|effect| !effect.is_unverified());
                self.effects.extend(certain);
            }
            self.called_from(start, &step.callers, step.uncalled);
        }
    }

    fn step(&mut self, step: &Step, trace: &Trace) {
        self.redirects(step);
        self.container(step);
        self.exported_python_path(step);
        if step.followed || trace.routines.contains(step.argv[0].text()) {
            return;
        }
        let words = texts(&step.argv);
        if is_server(&step.argv) {
            self.server(&words, step);
        } else if !self.opaque_code(&words, step, trace) {
            self.command(&words, step, trace);
        }
    }

    pub fn unverified(&mut self, unknown: Unknown, subject: &str, at: &Location) {
        self.effects.push(Effect::unverified(unknown, subject, at));
    }

    /// Reads shell code that stands at `at`, and gives its problems.
    pub fn script(&mut self, text: &str, at: &Location) -> Vec<Problem> {
        self.script_with(text, at, &every_branch())
    }

    pub fn script_with(&mut self, text: &str, at: &Location, options: &Options) -> Vec<Problem> {
        if self.reading.len() >= MAX_DEPTH {
            return vec![Problem::new(at.clone(), format!("scripts are nested more than {MAX_DEPTH} deep"))];
        }
        let trace = shell::evaluate_text(text, at, &self.files, options);
        self.reading.push(at.clone());
        self.trace(&trace);
        self.reading.pop();
        trace.problems
    }

    /// Reads a script that the line `caller` runs, unless that script is already being read.
    pub fn called_script(&mut self, text: &str, start: &Location, caller: &Location) {
        if !self.reading.contains(start) {
            let first = self.effects.len();
            let problems = self.script(text, start);
            self.problems.extend(problems);
            self.called_from(first, std::slice::from_ref(caller), false);
        }
    }

    /// Records how the effects from `start` on were reached, and drops those already known.
    pub fn called_from(&mut self, start: usize, callers: &[Location], uncalled: bool) {
        for mut effect in self.effects.split_off(start) {
            effect.callers.splice(0..0, callers.iter().cloned());
            effect.uncalled |= uncalled;
            // A variable is seen again by every later command.
            let is_variable = matches!(effect.action, Action::Shadow | Action::LoadsCode);
            let repeats = |old: &&Effect| {
                (&old.at, &old.environment) == (&effect.at, &effect.environment)
                    && (is_variable || old.callers == effect.callers)
            };
            if !effect.is_covered_by(self.effects.iter().filter(repeats)) {
                self.effects.push(effect);
            }
        }
    }

    /// The absolute path of `word`, through the links that the script made.
    pub fn resolve(&self, word: &str, step: &Step) -> String {
        let follow = |path: String, (link, target): &(String, String)| match is_within(&path, link) {
            true => format!("{target}{}", &path[link.len()..]),
            false => path,
        };
        self.links.iter().rev().fold(absolute(step.cwd.text(), word), follow)
    }

    /// The repository's file that `word` names.
    pub fn locate(&self, word: &str, step: &Step) -> Option<&'a str> {
        let (path, tree) = (self.resolve(word, step), &self.files.tree.files);
        if path.starts_with("/tmp/") || self.fetched_at(&path).is_some() {
            return None;
        }
        // Launchers mount the repository in many places, so a path is known by how it ends.
        let endings =
            path.match_indices('/').map(|(slash, _)| &path[slash + 1..]).filter(|ending| ending.contains('/'));
        let exact = in_repository(&path).into_iter().chain(endings).find_map(|ending| tree.get_key_value(ending));
        // Under an unknown folder, or in srt-slurm's own, a unique file name is enough.
        let by_name = || {
            let mut alike = tree.keys().filter(|known| is_named(known, file_name(&path)));
            let is_unplaced = path.starts_with('$') || is_within(&path, "/configs") || in_repository(&path).is_some();
            is_unplaced.then(|| alike.next()).flatten().filter(|_| alike.next().is_none())
        };
        exact.map(|(path, _)| path).or_else(by_name).map(String::as_str)
    }

    /// The text of a file that the script wrote or that the repository holds, and where it starts.
    pub fn contents(&self, word: &str, step: &Step) -> Option<(Arc<str>, Location)> {
        if let Some(written) = step.inputs.iter().find(|written| written.path == word) {
            return Some((written.text.text().into(), written.lines.first().unwrap_or(&written.text.at).clone()));
        }
        if let Some(text) = self.written_at(&self.resolve(word, step)).and_then(|written| written.text.clone()) {
            return Some((text, step.at.clone()));
        }
        let path = self.locate(word, step)?;
        Some((self.files.read(path).ok()?, Location::new(path, 1)))
    }

    pub fn written_at(&self, path: &str) -> Option<&Written> {
        self.written.iter().rfind(|written| written.path == path)
    }

    /// The names, relative to `folder`, of the files in it that come from the script or the repository.
    pub fn own_files(&self, folder: &str) -> Vec<&str> {
        let prefix = if folder == WORKSPACE {
            Some(String::new())
        } else {
            in_repository(folder).map(|path| format!("{path}/"))
        };
        let kept = prefix.iter().flat_map(|prefix| self.files.tree.under(prefix).map(|path| &path[prefix.len()..]));
        let own = self.written.iter().filter(|written| written.is_own);
        kept.chain(own.filter_map(|written| written.path.strip_prefix(folder)?.strip_prefix('/'))).collect()
    }

    /// Whether the file or folder comes from the script or the repository.
    pub fn is_own(&self, path: &str) -> bool {
        let is_kept =
            || in_repository(path).is_some_and(|path| self.files.exists(path)) || !self.own_files(path).is_empty();
        self.written_at(path).map_or_else(is_kept, |written| written.is_own)
    }

    pub fn fetched_at(&self, path: &str) -> Option<usize> {
        self.fetched.iter().rposition(|fetched| is_within(path, &fetched.path))
    }
}
