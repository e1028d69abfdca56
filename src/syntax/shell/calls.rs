//! Code that runs other code: functions, `source`, `eval`, `trap` and child shells.

use std::mem;
use std::rc::Rc;
use std::sync::Arc;

use brush_parser::ast;

use super::branches::Jump;
use super::choice::Choice;
use super::files::source_text;
use super::interpreter::{Attempt, Call, Interpreter};
use super::origin::Origin;
use super::parse::{self, Code, Function};
use super::position::Position;
use super::redirect::Io;
use super::state::{ARGUMENTS, EXPORTS_ALL, Item};
use super::store::Space;
use super::text::{Text, is_unknown_segment};
use super::trace::Step;
use super::{WORKSPACE, wrappers};
use crate::syntax::Location;
use crate::syntax::paths::file_name;

const SCRIPT_ENDINGS: [&str; 4] = [".sh", ".bash", ".slurm", ".sbatch"];

/// Code that is about to run.
struct Loaded {
    text: Arc<str>,
    origin: Origin,
    name: Rc<str>,
}

/// Runs a body of code in a scope of its choosing.
type Runner<'a, M> = &'a dyn Fn(&mut M, &dyn Fn(&mut M));

impl Loaded {
    /// `None` if all of it is unknown.
    fn of_text(text: &Text, name: Rc<str>, at: Position) -> Option<Self> {
        let is_unknown = text.known().is_none() && text.as_str().trim().chars().all(is_unknown_segment);
        (!is_unknown).then(|| Self { text: text.as_str().into(), origin: Origin::of_text(text, at), name })
    }
}

impl Interpreter<'_> {
    pub fn run_code(&mut self, text: &str, origin: Origin, name: Rc<str>) {
        self.spend(text.len() / super::limits::BYTES_PER_UNIT);
        match parse::script(text) {
            Ok(script) => self.within(Rc::new(Code { script, origin, name }), Self::run_program),
            Err(fault) => {
                self.report_at(origin.line(fault.line), fault.message);
                self.set_unknown_status();
            }
        }
    }

    fn within(&mut self, code: Rc<Code>, body: impl FnOnce(&mut Self)) {
        let (outer, at) = (mem::replace(&mut self.code, code), self.at);
        self.nested(body);
        (self.code, self.at) = (outer, at);
    }

    pub fn define(&mut self, definition: &ast::FunctionDefinition) {
        let function = Function { definition: self.code.script.function(definition), code: self.code.clone() };
        self.at = self.place_of(&definition.fname);
        if self.reaches_everything() && self.defined.iter().all(|(known, _)| *known != function) {
            self.defined.push((function.clone(), false));
        }
        if self.options.routines.as_ref().is_some_and(|routines| routines.library != **self.paths.path(self.at)) {
            self.own_functions.insert(definition.fname.value.clone());
        }
        self.state.names.set(Space::Function, &definition.fname.value, Choice::Is(Item::Function(function)));
        if definition.fname.value == "command_not_found_handle" {
            self.run_trap(&Text::new(&definition.fname.value, self.at));
        }
        self.set_status(0);
    }

    /// A routine is read after all if the script has replaced something that it may call.
    fn is_routine(&self, function: &Function) -> bool {
        let name = &function.definition.fname.value;
        self.options.routines.as_ref().is_some_and(|routines| routines.names.contains(name))
            && !self.own_functions.iter().any(|own| function.code.script.mentions(own))
    }

    pub fn call(&mut self, function: &Function, argv: &[Text], io: &Io) -> Attempt<()> {
        if self.is_routine(function) {
            self.trace.routines.insert(function.definition.fname.value.clone());
            return self.run_program_named(argv, io);
        }
        let step = self.step(argv, io)?;
        self.record(Step { followed: true, ..step });
        // Recursion that the outside world ends is read a few levels deep, the last time for any arguments.
        let running = self.calls.iter().filter(|call| call.function.as_ref() == Some(function));
        let arguments = match running.filter(|call| call.decisions < self.decisions.count()).count() {
            0 | 1 => Item::list(argv.iter().skip(1).cloned()),
            2 => Item::Unknown,
            _ => {
                self.set_unknown_status();
                return Ok(());
            }
        };
        self.writing(io, &|interpreter| interpreter.enter(function, arguments.clone()));
        Ok(())
    }

    fn enter(&mut self, function: &Function, arguments: Item) {
        self.defined.iter_mut().filter(|(known, _)| known == function).for_each(|(_, called)| *called = true);
        let ast::FunctionBody(body, redirects) = &function.definition.body;
        self.framed(Some(function.clone()), Some(arguments), |interpreter| {
            interpreter.within(function.code.clone(), |interpreter| interpreter.run_block(body, redirects.as_ref()));
        });
    }

    /// Runs what `return` ends.
    fn framed(&mut self, function: Option<Function>, arguments: Option<Item>, body: impl FnOnce(&mut Self)) {
        let mut hidden = Vec::new();
        if let Some(arguments) = arguments {
            hidden.push((Space::Shell, ARGUMENTS.into(), self.state.names.get(Space::Shell, ARGUMENTS).clone()));
            self.set_arguments(arguments);
        }
        let (mark, loops) = (self.jumps.len(), mem::take(&mut self.loops));
        self.calls.push(Call { function, caller: self.code.name.clone(), decisions: self.decisions.count(), hidden });
        let callers = self.add_caller();
        body(self);
        self.land(mark, Jump::Return);
        self.callers = callers;
        let hidden = self.calls.pop().map(|call| call.hidden);
        self.restore(hidden.unwrap_or_default());
        self.loops = loops;
    }

    /// Adds this command to the callers, and returns them as they were.
    fn add_caller(&mut self) -> Rc<[Location]> {
        let callers = self.callers.iter().cloned().chain([self.location()]).collect();
        mem::replace(&mut self.callers, callers)
    }

    /// Reads the functions that nothing called, the last first: it tends to call those above it.
    pub fn run_uncalled(&mut self) {
        self.in_uncalled = true;
        while let Some((function, _)) = self.defined.iter().rev().find(|(_, called)| !called).cloned() {
            let span = function.definition.fname.loc.as_ref();
            self.at = span.map_or_else(|| self.at, |span| function.code.origin.locate(&span.start));
            let state = self.state.clone();
            self.enter(&function, Item::Unknown);
            self.state = state;
        }
    }

    fn load(&mut self, path: &str) -> Attempt<Option<Loaded>> {
        Ok(match self.file(path)? {
            Item::Text(text) => Loaded::of_text(&text, path.into(), self.at),
            // A batch job is a large script in its own right, and is read as one where it changes.
            Item::Reference(path) if self.options.everything && path.ends_with(".slurm") => None,
            Item::Reference(path) => {
                let text = self.repository.read(&path).map_err(|problem| self.report(problem)).ok();
                if !self.trace.scripts.iter().any(|seen| **seen == *path) {
                    self.trace.scripts.push(path.to_string());
                }
                let (origin, name) = (
                    Origin::Lines(self.paths.position(&Location::new(self.repository.real_path(&path), 1))),
                    format!("{WORKSPACE}/{path}").into(),
                );
                text.map(|text| Loaded { text: source_text(text), origin, name })
            }
            _ => None,
        })
    }

    /// Records the command, and runs its code if there is any to read.
    fn follow(&mut self, argv: &[Text], io: &Io, code: Option<Loaded>, run: Runner<Self>) -> Attempt<()> {
        let Some(code) = code else { return self.run_program_named(argv, io) };
        let step = self.step(argv, io)?;
        self.record(Step { followed: true, ..step });
        let file = matches!(code.origin, Origin::Lines(_)).then(|| code.name.clone());
        // A script that may start itself again, as under a lock, is read a few levels deep, like such a function.
        let repeats = self.running_files.iter().filter(|running| Some(*running) == file.as_ref()).count();
        if repeats >= 2 && (self.undecided > 0 || self.options.everything) {
            self.set_unknown_status();
            return Ok(());
        }
        let depth = self.running_files.len();
        self.running_files.extend(file);
        let body = |interpreter: &mut Self| interpreter.run_code(&code.text, code.origin.clone(), code.name.clone());
        self.writing(io, &|interpreter| run(interpreter, &body));
        self.running_files.truncate(depth);
        Ok(())
    }

    pub fn run_source(&mut self, argv: &[Text], io: &Io) -> Attempt<()> {
        let [_, path, arguments @ ..] = argv else { return Ok(()) };
        let code = self.load(path.as_str())?;
        // The image's own profiles and virtual environments set none of the script's variables.
        let is_images_own =
            path.as_str().ends_with("activate") || (path.as_str().starts_with('/') && !self.is_file(path.as_str())?);
        if code.is_none() && !is_images_own {
            self.pass_unread_code();
        }
        if let Some(environment) = self.absolute(path.as_str())?.strip_suffix("/bin/activate") {
            self.export("VIRTUAL_ENV", true);
            self.set_text("VIRTUAL_ENV", Text::new(environment, self.at));
        }
        let arguments = (!arguments.is_empty()).then(|| Item::list(arguments.iter().cloned()));
        self.follow(argv, io, code, &|interpreter, body| interpreter.framed(None, arguments.clone(), body))
    }

    pub fn run_eval(&mut self, argv: &[Text], io: &Io) -> Attempt<()> {
        let text = Text::join(argv.iter().skip(1), " ", self.at);
        let code = Loaded::of_text(&text, self.code.name.clone(), self.at);
        if code.is_none() {
            self.pass_unread_code();
        }
        self.follow(argv, io, code, &|interpreter, body| body(interpreter))
    }

    /// A handler is read where it is set, as one of the things that may happen.
    pub fn run_trap(&mut self, handler: &Text) {
        if !handler.as_str().starts_with('-') && self.traps.insert(handler.as_str().to_owned()) {
            let origin = Origin::of_text(handler, self.at);
            self.undecided += 1;
            self.subshell(|interpreter| interpreter.run_code(handler.as_str(), origin, interpreter.code.name.clone()));
            self.undecided -= 1;
        }
    }

    /// Follows `bash file`, `bash -c text`, text piped into a shell, and a script run by its path.
    pub fn run_as_script(&mut self, argv: &[Text], io: &Io) -> Attempt<bool> {
        let Some(program) = argv.first().map(Text::as_str) else { return Ok(false) };
        let (code, arguments) = match wrappers::shell_operands(argv) {
            Some((true, [text, rest @ ..])) => {
                let name = rest.first().map_or(program, Text::as_str);
                (Loaded::of_text(text, name.into(), self.at), rest.get(1..).unwrap_or_default())
            }
            Some((false, [path, arguments @ ..])) if path.as_str() != "-" => (self.load(path.as_str())?, arguments),
            Some(_) => (self.input()?.and_then(|text| Loaded::of_text(&text, program.into(), self.at)), &[][..]),
            None if self.is_shell_script(program)? => (self.load(program)?, argv.get(1..).unwrap_or_default()),
            None => return Ok(false),
        };
        let name = code.as_ref().map_or_else(|| program.into(), |code| code.name.clone());
        self.follow(argv, io, code, &|interpreter, body| interpreter.child_shell(&name, arguments, body))?;
        Ok(true)
    }

    fn is_shell_script(&mut self, path: &str) -> Attempt<bool> {
        let name = file_name(path);
        if SCRIPT_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
            return Ok(true);
        }
        let text = if path.contains('/') && !name.ends_with(".py") { self.file_text(path)? } else { None };
        let first_line = text.as_ref().and_then(|text| text.as_str().lines().next());
        Ok(first_line.is_some_and(|line| line.starts_with("#!") && line.contains("sh")))
    }

    fn child_shell(&mut self, name: &Rc<str>, arguments: &[Text], body: &dyn Fn(&mut Self)) {
        let (outer_name, calls) = (mem::replace(&mut self.script_name, name.clone()), mem::take(&mut self.calls));
        let callers = self.add_caller();
        self.isolated(|interpreter| {
            for name in interpreter.state.names.names(Space::Variable) {
                if name != "PWD"
                    && matches!(interpreter.state.names.get(Space::Export, &name), Choice::Is(Item::Absent))
                {
                    interpreter.state.names.set(Space::Variable, &name, Choice::Is(Item::Absent));
                }
            }
            interpreter.state.names.set(Space::Shell, EXPORTS_ALL, Choice::Is(Item::Absent));
            interpreter.in_subshell = false;
            interpreter.state.input = Choice::Is(Item::Absent);
            interpreter.set_arguments(Item::list(arguments.iter().cloned()));
            body(interpreter);
        });
        (self.script_name, self.calls, self.callers) = (outer_name, calls, callers);
    }
}
