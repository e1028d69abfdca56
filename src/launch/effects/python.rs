//! What Python code does: a heredoc, `-c`, a script of the repository, or a start-up hook.

use std::cell::RefCell;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::Itertools;

use super::package_paths::{Place, absolute, file_name};
use super::packages::{Modification, Package, RULES};
use super::reader::Reader;
use super::{Action, Effect, Level, model_overrides};
use crate::syntax::python::{Module, Sink, ValueSource};
use crate::syntax::shell::{Step, WORKSPACE};
use crate::syntax::{Location, Value};

/// Programs that change the files they are given.
const EDITORS: [&str; 6] = ["patch", "apply", "sed", "cp", "mv", "rsync"];

thread_local! {
    /// Code that was read and did nothing. Every point of a sweep runs the same few helpers.
    static HARMLESS: RefCell<HashSet<u64>> = RefCell::default();
}

/// How the code was started.
#[derive(Clone, Copy, Default)]
pub struct Invocation<'a> {
    /// `sys.argv`.
    arguments: &'a [&'a str],
    step: Option<&'a Step>,
}

impl Reader<'_> {
    /// Whether the command runs Python.
    pub fn python(&mut self, program: &str, arguments: &[&str], step: &Step) -> bool {
        let name = file_name(program).to_lowercase();
        let whole = [&[program], arguments].concat();
        let arguments = match arguments {
            _ if name.ends_with(".py") => &whole[..],
            ["run", rest @ ..] if name == "uv" => {
                &rest[rest.iter().take_while(|word| !word.ends_with(".py")).count()..]
            }
            _ if name.starts_with("python") || program.starts_with('$') && name.contains("py") => arguments,
            _ => return false,
        };
        let is_option = |word: &&&str| word.starts_with('-') && !matches!(**word, "-" | "-c" | "-m");
        let arguments = &arguments[arguments.iter().take_while(is_option).count()..];
        let invocation = |arguments| Invocation { arguments, step: Some(step) };
        match (arguments, &step.stdin, &step.stdin_file) {
            (["-m", ..], ..) => {}
            (["-c", code, ..], ..) => {
                let at = step.argv.iter().find(|word| word.text() == *code).map_or(&step.at, |word| &word.at);
                self.python_code(code, at, invocation(&arguments[1..]));
            }
            ([] | ["-" | "/dev/stdin", ..], Some(code), _) => {
                self.python_code(code.text(), &code.at, invocation(arguments))
            }
            ([] | ["-", ..], _, Some(file)) => self.python_file(file.text(), step, invocation(arguments)),
            ([] | ["-", ..], ..) => {}
            ([file, ..], ..) => self.python_file(file, step, invocation(arguments)),
        }
        true
    }

    fn python_file(&mut self, file: &str, step: &Step, invocation: Invocation) {
        // Reading the harness for every launch would cost calls. A change to it is surveyed by itself.
        let is_harness = |path: &str| self.policy.paths.harness.iter().any(|folder| path.starts_with(folder));
        if !file.ends_with(".py") && step.inputs.is_empty() || self.locate(file, step).is_some_and(is_harness) {
            return;
        }
        let start = self.effects.len();
        match self.contents(file, step) {
            Some((code, at)) => {
                self.python_code(&code, &at, invocation);
                self.called_from(start, std::slice::from_ref(&step.at), false);
            }
            None => self.unread_script(file, step),
        }
    }

    pub fn python_code(&mut self, code: &str, start: &Location, invocation: Invocation) {
        let key = invocation.key(code);
        if self.fetched.is_empty() && HARMLESS.with_borrow(|known| known.contains(&key)) {
            return;
        }
        let before = self.effects.len();
        self.python_module(code, start, invocation);
        if self.effects.len() == before {
            HARMLESS.with_borrow_mut(|known| known.insert(key));
        }
    }

    fn python_module(&mut self, code: &str, start: &Location, invocation: Invocation) {
        let module = Module::read(code);
        let at = |line: u32| start.with_line(start.line + line - 1);
        let cwd = invocation.step.map_or(WORKSPACE, |step| step.cwd.text());
        let mut writes = module.writes();
        for command in module.commands() {
            let texts = invocation.texts(&command);
            let words = texts.iter().flat_map(|text| text.split_whitespace()).collect_vec();
            match words.iter().position(|word| word.starts_with("pip")) {
                Some(pip) => self.pip(&words[pip + 1..], cwd, &at(command.line)),
                None if words.iter().take(4).any(|word| EDITORS.contains(word)) => writes.push(command),
                None => {}
            }
        }
        let mut found = Vec::new();
        for write in &writes {
            let texts = invocation.texts(write);
            if texts.iter().any(|text| model_overrides::is_model_config(text)) {
                let settings = module.assignments_by_key().into_iter().filter_map(|set| {
                    let value = set.value.map_or(Value::Unknown("…".into()), |value| Value::Known(value.into()));
                    model_overrides::of_config_key(set.key, &value, &at(set.line))
                });
                self.effects.extend(settings);
            } else if texts.iter().any(|text| RULES.patterns.hook.is_match(text)) {
                module.literals().for_each(|code| self.hook(code, "sitecustomize.py", &at(write.line)));
            } else {
                found.extend(self.python_write(write, &texts, &module, cwd, &at(write.line)));
            }
        }
        for rebind in module.monkey_patches() {
            found.extend(
                modules(&rebind).find_map(|name| rebound(name, name, Modification::MonkeyPatch, &at(rebind.line))),
            );
        }
        let arguments = invocation.arguments.iter().skip(1).map(|word| file_name(word));
        let contents = module.literals().chain(arguments).collect_vec();
        self.effects.extend(found.into_iter().map(|effect| effect.with_contents(&contents)));
        let hidden =
            |line| Effect::new(Action::RunsOpaqueCode, Level::Fail, "exec", "", &at(line)).with_contents(&contents);
        self.effects.extend(module.hidden_code().into_iter().map(hidden));
    }

    fn python_write(
        &mut self,
        write: &Sink,
        texts: &[&str],
        module: &Module,
        cwd: &str,
        at: &Location,
    ) -> Option<Effect> {
        let paths = texts.iter().filter(|text| !text.contains(char::is_whitespace) || text.contains("$("));
        let paths = paths.copied().collect_vec();
        let file = paths.iter().find(|path| RULES.patterns.code.is_match(path)).copied();
        let names = || modules(write).chain(paths.iter().copied());
        if write.sources.contains(&ValueSource::Locator) {
            let package =
                names().find_map(Package::of_module).or_else(|| module.literals().find_map(Package::of_module));
            let named = names().find(|name| name.contains('.') && Package::of_module(name).is_some());
            let path = if RULES.patterns.client.is_match(&names().join("/")) { named } else { file.or(named) };
            return package.map_or(Place::Installed, Place::Package).written(
                Action::Edit,
                path.unwrap_or_default(),
                at,
            );
        }
        let whole = paths.iter().filter(|path| path.contains(['/', '.', '$'])).map(|path| absolute(cwd, path));
        let candidates = whole.chain([absolute(cwd, &paths.join("/"))]).collect_vec();
        for index in candidates.iter().filter_map(|path| self.fetched_at(path)).collect_vec() {
            self.fetched[index].edited |= file.is_some();
        }
        let places = candidates.iter().map(|path| (Place::of(path), path));
        let (place, path) = places.min_by_key(|(place, _)| match place {
            Place::Package(_) => 0,
            Place::Installed => 1,
            Place::Elsewhere => 2,
        })?;
        let is_log = paths.iter().any(|path| RULES.patterns.inert.is_match(path)) && file.is_none();
        place.written(Action::Edit, file.filter(|file| !path.ends_with(file)).unwrap_or(path), at).filter(|_| !is_log)
    }

    /// Code that Python loads into every process. It counts if it reaches for the serving stack, not for a client.
    pub fn hook(&mut self, code: &str, file: &str, at: &Location) {
        let module = Module::read(code);
        let dotted = module.literals().filter(|text| text.contains('.') && !text.contains([' ', '/']));
        let names = module.imports().chain(dotted).collect_vec();
        let serves_tooling =
            names.iter().filter_map(|name| Package::of_module(name)).any(|package| package.is_tooling());
        let modification = if serves_tooling { Modification::MonkeyPatch } else { Modification::Edit };
        let effect = names.iter().find_map(|name| rebound(name, file_name(file), modification, at));
        let lines = code.lines().filter(|line| !line.trim_start().starts_with('#'));
        self.effects.extend(effect.map(|effect| effect.with_contents(lines)));
    }
}

fn rebound(module: &str, detail: &str, modification: Modification, at: &Location) -> Option<Effect> {
    let package = Package::of_module(module)?;
    let level = if RULES.patterns.client.is_match(module) { Level::Note } else { package.level(modification)? };
    Some(Effect::new(Action::MonkeyPatch, level, &package.name, detail, at).with_contents([module]))
}

fn modules<'r>(reach: &'r Sink) -> impl Iterator<Item = &'r str> {
    reach
        .sources
        .iter()
        .filter_map(|source| if let ValueSource::Module(name) = source { Some(name.as_str()) } else { None })
}

impl<'a> Invocation<'a> {
    /// Equal for runs of `code` whose inputs differ only in numbers and in variables that it does not name.
    fn key(&self, code: &str) -> u64 {
        let variables = self.step.iter().flat_map(|step| step.env.iter()).filter(|(name, _)| code.contains(*name));
        let inputs = variables.map(|(_, value)| value.text()).chain(self.step.map(|step| step.cwd.text()));
        let mut hasher = DefaultHasher::new();
        code.hash(&mut hasher);
        for input in inputs.chain(self.arguments.iter().copied()) {
            input.replace(|letter: char| letter.is_ascii_digit(), "").hash(&mut hasher);
        }
        hasher.finish()
    }

    /// The texts that go into a target, with arguments and variables filled in.
    fn texts<'t>(&self, reach: &Sink<'t>) -> Vec<&'t str>
    where
        'a: 't,
    {
        let variable = |name: &str| self.step.and_then(|step| step.env.get(name)).map(|word| word.text());
        let texts = reach.sources.iter().flat_map(|source| match source {
            ValueSource::Text(text) => vec![variable(text).unwrap_or(text)],
            ValueSource::Argument(Some(position)) => self.arguments.get(*position).copied().into_iter().collect(),
            ValueSource::Argument(None) => self.arguments.iter().skip(1).copied().collect(),
            ValueSource::Module(_) | ValueSource::Locator => Vec::new(),
        });
        texts.collect()
    }
}
