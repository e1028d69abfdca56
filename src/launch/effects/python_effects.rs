//! What Python code does. Its writes and commands are judged like those of the shell.

use itertools::Itertools;

use super::package_paths::{Place, absolute, in_repository};
use super::packages::{Modification, Package, RULES};
use super::python::as_value;
use super::reader::{Reader, bare_step, every_branch};
use super::{Action, Effect, Level, Unknown, model_overrides};
use crate::syntax::paths::{file_name, parent};
use crate::syntax::python::{self, Inputs, Kind, Module};
use crate::syntax::shell::{Step, Variable};
use crate::syntax::text::has_unknown;
use crate::syntax::{Location, Problem, Value};

/// One run of a module.
struct Run<'r> {
    module: &'r Module,
    inputs: Inputs<'r>,
    start: &'r Location,
}

impl Run<'_> {
    fn line(&self, line: u32) -> Location {
        self.start.with_line(self.start.line + line - 1)
    }
}

impl Reader<'_> {
    /// `arguments` are `sys.argv`, where it is known.
    pub fn python_code(&mut self, code: &Value, start: &Location, arguments: Option<&[&str]>, step: &Step) {
        let module = python::evaluate(code);
        let variable = |name: &str| step.env.get(name).map(|word| word.text());
        let run = Run { module: &module, inputs: Inputs { arguments, variable: &variable }, start };
        match &module.error {
            // Under a row, a variable that only the runner sets is empty, which can break sound code.
            Some((line, _)) if self.has_row || code.known().is_none() => {
                self.unverified(Unknown::Script, "Python that does not parse", &run.line(*line));
            }
            Some((line, message)) => self.problems.push(Problem::new(run.line(*line), message)),
            None => {}
        }
        let first = self.effects.len();
        for operation in &module.operations {
            let folder = run.inputs.fill(&operation.folder).pop().unwrap_or_default();
            let cwd = as_value(&absolute(step.cwd.text(), &folder));
            let step = Step { cwd, env: step.env.clone(), ..bare_step(&run.line(operation.line)) };
            self.python_operation(&operation.kind, &run, &step);
        }
        let names = arguments.unwrap_or_default().iter().skip(1).map(|word| file_name(word));
        let contents = module.literals.iter().map(String::as_str).chain(names).collect_vec();
        let found = self.effects.split_off(first).into_iter().map(|effect| match effect.action {
            Action::Setting(_) | Action::Unverified(_) => effect,
            _ => effect.with_contents(&contents),
        });
        self.effects.extend(found.collect_vec());
        if let Some(arguments) = arguments {
            self.own_imports(&module, start, arguments, step);
        }
    }

    /// Reads the modules that are imported from the script's folder, the working directory or `PYTHONPATH`.
    fn own_imports(&mut self, module: &Module, start: &Location, arguments: &[&str], step: &Step) {
        let beside = arguments.first().map(|script| parent(script)).filter(|folder| !folder.is_empty());
        let listed = step.env.get("PYTHONPATH").into_iter().flat_map(|list| list.text().split(':'));
        let folders = listed.chain([beside.unwrap_or(".")]).collect_vec();
        let names = module
            .imports
            .iter()
            .flat_map(|name| [name.as_str(), name.rsplit_once('.').map_or(name, |(module, _)| module)]);
        for (name, folder) in names.dedup().cartesian_product(folders) {
            let path = absolute(&absolute(step.cwd.text(), folder), &format!("{}.py", name.replace('.', "/")));
            let is_own =
                self.written_at(&path).is_some() || in_repository(&path).is_some_and(|path| self.files.exists(path));
            let Some((code, file)) = is_own.then(|| self.contents(&path, step)).flatten() else { continue };
            if file != *start && self.imported.insert(path.clone()) {
                self.python_script(
                    &Value::Known(code.to_string()),
                    &file,
                    &[&path],
                    &Step { at: start.clone(), ..step.clone() },
                );
            }
        }
    }

    fn python_operation(&mut self, kind: &Kind, run: &Run, step: &Step) {
        let (fill, at) = (|template: &String| run.inputs.fill(template), &step.at);
        match kind {
            Kind::Write(path) => {
                for path in fill(path) {
                    self.write(&path, &[], step);
                    self.python_wrote(&path, run, step);
                }
            }
            Kind::Copy { from, to } => {
                for (from, to) in itertools::iproduct!(fill(from), fill(to)) {
                    self.copy(&from, &to, step);
                    self.python_wrote(&to, run, step);
                }
            }
            Kind::Remove(path) => fill(path).iter().for_each(|path| self.remove(path, step)),
            Kind::Run(words) => {
                let words = words.iter().flat_map(fill).map(|word| format!("'{}'", word.replace('\'', r"'\''")));
                self.python_command(&words.collect_vec().join(" "), step);
            }
            Kind::RunShell(code) => fill(code).iter().for_each(|code| self.python_command(code, step)),
            Kind::RunUnknown if run.module.decodes => {
                self.effects.push(Effect::new(Action::RunsOpaqueCode, Level::Fail, "exec", "", at));
            }
            Kind::RunUnknown => self.unverified(Unknown::Script, "Python that is computed at run time", at),
            Kind::MonkeyPatch(module) => {
                let patched = |module: &String| monkey_patch(module, module, Modification::MonkeyPatch, at);
                self.effects.extend(fill(module).iter().filter_map(patched));
            }
            Kind::Call { function, .. } if RULES.patterns.entry_point.is_match(function) => {
                // A changed file that no launch runs starts no server of a benchmark.
                let level = if run.inputs.arguments.is_some() { Level::Fail } else { Level::Note };
                self.effects.push(Effect::new(Action::LoadsCode, level, file_name(&at.path), function, at));
            }
            Kind::Call { function, paths } => {
                let paths = paths.iter().flat_map(fill).collect_vec();
                self.python_call(function, &paths.iter().map(String::as_str).collect_vec(), step);
            }
            Kind::SetKey { .. } => {}
        }
    }

    /// What is written is not followed, so all the module's keys or strings may be it.
    fn python_wrote(&mut self, path: &str, run: &Run, step: &Step) {
        if model_overrides::is_model_config(path) {
            for operation in &run.module.operations {
                let Kind::SetKey { key, value } = &operation.kind else { continue };
                for (key, value) in itertools::iproduct!(run.inputs.fill(key), run.inputs.fill(value)) {
                    // Read by itself, a helper that is given its key sets nothing.
                    let is_given = has_unknown(&key) && !self.has_row;
                    let effect = model_overrides::of_config_key(&key, &as_value(&value), &run.line(operation.line));
                    self.effects.extend(effect.filter(|_| !is_given));
                }
            }
        } else if RULES.patterns.hook.is_match(path) {
            for code in &run.module.literals {
                self.hook(code, path, &step.at);
            }
        }
    }

    fn python_command(&mut self, code: &str, step: &Step) {
        let mut options = every_branch();
        let variable = |name: &str, value: &Value, exported| Variable {
            name: name.to_owned(),
            value: value.clone(),
            at: None,
            exported,
        };
        options.variables.extend(step.env.iter().map(|(name, word)| variable(name, &word.value, true)));
        options.variables.push(variable("PWD", &step.cwd, false));
        if !self.script_with(code, &step.at, &options).is_empty() {
            self.unverified(Unknown::Script, code, &step.at);
        }
    }

    /// A hook that is written among the installed packages is loaded by the server, unless it is only for a client.
    pub fn written_hook(&mut self, code: &str, path: &str, at: &Location) {
        let before = self.effects.len();
        let serves_tooling = self.hook(code, path, at);
        if self.effects.len() == before && !serves_tooling && Place::of(path).is_in_image() {
            let effect = Effect::new(Action::LoadsCode, Level::Fail, file_name(path), "", at);
            self.effects
                .push(Effect { environment: self.environments.holding(path), ..effect.with_contents(code.lines()) });
        }
    }

    /// Code that Python loads into every process. It counts if it names the serving stack. True if it names a client.
    pub fn hook(&mut self, code: &str, file: &str, at: &Location) -> bool {
        let module = python::evaluate(&as_value(code));
        let dotted = module.literals.iter().filter(|text| text.contains('.') && !text.contains([' ', '/']));
        let names = module.imports.iter().chain(dotted).collect_vec();
        let serves_tooling =
            names.iter().filter_map(|name| Package::of_module(name)).any(|package| package.is_tooling());
        let modification = if serves_tooling { Modification::MonkeyPatch } else { Modification::Edit };
        let effect = names.iter().find_map(|name| monkey_patch(name, file_name(file), modification, at));
        let lines = code.lines().filter(|line| !line.trim_start().starts_with('#'));
        self.effects.extend(effect.map(|effect| effect.with_contents(lines)));
        serves_tooling
    }
}

fn monkey_patch(module: &str, detail: &str, modification: Modification, at: &Location) -> Option<Effect> {
    let package = Package::of_module(module)?;
    let level = if RULES.patterns.client.is_match(module) { Level::Note } else { package.level(modification)? };
    Some(Effect::new(Action::MonkeyPatch, level, &package.name, detail, at).with_contents([module]))
}
