//! The shell's own commands.

use std::rc::Rc;

use super::branches::Jump;
use super::choice::Choice;
use super::interpreter::{Attempt, Interpreter};
use super::printf;
use super::redirect::Io;
use super::state::{ARGUMENTS, Array, DIRECTORIES, EXPORTS_ALL, Item};
use super::store::Space;
use super::text::{Text, has_unknown_segment};
use super::trace::Step;

/// These change how later commands run. A command that has one counts as an unknown program.
const UNMODELLED: [&str; 3] = ["expand_aliases", "lastpipe", "DEBUG"];

impl Interpreter<'_> {
    /// False if `argv` names none.
    pub fn run_builtin(&mut self, argv: &[Text], io: &Io) -> Attempt<bool> {
        let Some((name, arguments)) = argv.split_first() else { return Ok(false) };
        let first = arguments.first().map(Text::as_str);
        let status = self.state.status.clone();
        self.set_status(0);
        match name.as_str() {
            "shopt" | "trap" if arguments.iter().any(|word| UNMODELLED.contains(&word.as_str())) => {
                return Ok(false);
            }
            "hash" if first == Some("-p") => return Ok(false),
            "mapfile" | "readarray" if arguments.iter().any(|word| word.as_str().starts_with("-C")) => {
                return Ok(false);
            }
            ":" | "true" if io.writes_file() => self.writing(io, &|_| {}),
            ":" | "true" | "shopt" | "ulimit" | "umask" | "disown" | "hash" => {}
            "false" => self.set_status(1),
            "[" | "test" => self.run_test(arguments)?,
            "echo" => self.print_own(argv, io, &printf::echo(arguments, self.at))?,
            "printf" => self.run_printf(argv, io)?,
            "source" | "." => self.run_source(argv, io)?,
            "eval" => self.run_eval(argv, io)?,
            "trap" => arguments.first().into_iter().for_each(|handler| self.run_trap(handler)),
            "exit" | "return" => self.leave(argv, status)?,
            "break" | "continue" if self.loops > 0 => {
                let levels: usize = first.and_then(|levels| levels.parse().ok()).unwrap_or(1);
                let level = (self.loops + 1).saturating_sub(levels).clamp(1, self.loops);
                self.jump(if name.as_str() == "break" { Jump::Break(level) } else { Jump::Continue(level) });
            }
            "shift" => self.shift(first.map_or(Some(1), |count| count.parse().ok()))?,
            "set" => self.run_set(arguments),
            "unset" => arguments.iter().try_for_each(|name| self.unset(name.as_str(), first == Some("-f")))?,
            "deactivate" => self.unset("VIRTUAL_ENV", false)?,
            "let" => arguments.iter().for_each(|expression| self.run_arithmetic(expression.as_str())),
            "cd" | "pushd" | "popd" => self.change_directory(argv)?,
            "read" => self.run_read(arguments)?,
            "mapfile" | "readarray" => self.run_mapfile(arguments)?,
            "getopts" => {
                let names = arguments.get(1).map(Text::as_str).into_iter().chain(["OPTARG", "OPTIND"]);
                names.for_each(|name| self.set_variable(name, Item::Unknown));
                self.set_unknown_status();
            }
            "command" if matches!(first, Some("-v" | "-V")) => self.run_program_named(argv, io)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn run_set(&mut self, mut arguments: &[Text]) {
        while let [first, rest @ ..] = arguments {
            let option = first.as_str();
            if option == "--" || !option.starts_with(['-', '+']) {
                return self.set_arguments(Item::list(if option == "--" { rest } else { arguments }.iter().cloned()));
            }
            let named = rest.split_first().filter(|_| option.ends_with('o'));
            if option.contains('a') || named.is_some_and(|(name, _)| name.as_str() == EXPORTS_ALL) {
                let state = if option.starts_with('-') { Item::SUCCESS } else { Item::Absent };
                self.state.names.set(Space::Shell, EXPORTS_ALL, Choice::Is(state));
            }
            arguments = named.map_or(rest, |(_, rest)| rest);
        }
    }

    fn print_own(&mut self, argv: &[Text], io: &Io, text: &Text) -> Attempt<()> {
        if io.writes_file() || (self.streams.piped && self.output_matters(io)) {
            let cwd = self.directory().map(|directory| self.segments.value(&directory))?;
            let step = self.shell_step(argv);
            self.record(Step {
                redirects: self.redirects(io, text),
                last_line: io.last_line.max(step.last_line),
                cwd,
                ..step
            });
        }
        self.print(io, text)
    }

    fn run_printf(&mut self, argv: &[Text], io: &Io) -> Attempt<()> {
        let (variable, words) = match argv {
            [_, option, name, words @ ..] if option.as_str() == "-v" => (Some(name), words),
            _ => (None, argv.get(1..).unwrap_or_default()),
        };
        let words = if words.first().is_some_and(|word| word.as_str() == "--") { words.get(1..) } else { Some(words) };
        let Some([format, arguments @ ..]) = words else { return Ok(()) };
        let text = printf::printf(format, arguments, self.at).unwrap_or_else(|| self.unknown_output(argv, None));
        self.spend_bytes(text.as_str().len());
        match variable {
            Some(name) => self.set_text(name.as_str(), text),
            None => self.print_own(argv, io, &text)?,
        }
        Ok(())
    }

    fn leave(&mut self, argv: &[Text], status: Choice) -> Attempt<()> {
        let code = argv.get(1).map(|code| code.as_str().parse::<i64>());
        match &code {
            None => self.state.status = status,
            Some(Ok(code)) => self.set_status(code & 0xff),
            Some(Err(_)) => self.set_unknown_status(),
        }
        let exits = argv.first().is_some_and(|name| name.as_str() == "exit");
        let step = self.shell_step(argv);
        // A script that surely fails lacks something that its launcher gives it. Stopping would hide the rest.
        if exits && step.certain && !self.in_subshell && matches!(code, Some(Ok(1..))) {
            self.record(step);
        } else if exits || !self.calls.is_empty() {
            self.jump(if exits { Jump::Exit } else { Jump::Return });
        }
        Ok(())
    }

    fn shift(&mut self, count: Option<usize>) -> Attempt<()> {
        let all = self.read(self.state.names.get(Space::Shell, ARGUMENTS))?;
        let Some(count) = count.filter(|_| all != Item::Unknown) else {
            self.set_arguments(Item::Unknown);
            return Ok(());
        };
        let array = all.to_array();
        // An unknown word may have been several.
        if count > array.entries.len() && !array.entries.values().any(|word| has_unknown_segment(word.as_str())) {
            self.set_status(1);
        } else {
            let entries =
                (0..).map(super::state::Subscript::Index).zip(array.entries.values().skip(count).cloned()).collect();
            self.set_arguments(Item::Array(Rc::new(Array { associative: false, entries })));
        }
        Ok(())
    }

    fn unset(&mut self, name: &str, is_function: bool) -> Attempt<()> {
        if is_function {
            self.state.names.set(Space::Function, name, Choice::Is(Item::Absent));
        } else if let Some((name, index)) = name.strip_suffix(']').and_then(|element| element.split_once('[')) {
            let mut array = Array::clone(&self.variable(name)?.to_array());
            match self.subscript(&array, index)? {
                Some(subscript) => {
                    array.entries.remove(&subscript);
                    self.set_array(name, array);
                }
                None => self.set_variable(name, Item::Unknown),
            }
        } else {
            self.set_variable(name, Item::Unset);
            self.export(name, false);
        }
        Ok(())
    }

    fn change_directory(&mut self, argv: &[Text]) -> Attempt<()> {
        let Some((name, arguments)) = argv.split_first() else { return Ok(()) };
        let here = Text::unplaced(self.directory()?);
        let mut stack = self.read(self.state.names.get(Space::Shell, DIRECTORIES))?.elements();
        let operand = arguments.iter().find(|word| word.as_str() == "-" || !word.as_str().starts_with('-'));
        let target = match (name.as_str(), operand) {
            ("popd", _) => stack.pop(),
            (_, Some(word)) if word.as_str() == "-" => self.variable("OLDPWD")?.last_text().cloned(),
            (_, Some(word)) => Some(word.derive(self.absolute(word.as_str())?)),
            (_, None) => Some(self.segments.of_variable("HOME")),
        };
        if name.as_str() == "pushd" {
            stack.push(here.clone());
        }
        self.record(self.shell_step(argv));
        self.state.names.set(Space::Shell, DIRECTORIES, Choice::Is(Item::list(stack)));
        self.set_text("PWD", target.unwrap_or_else(|| here.clone()));
        self.set_text("OLDPWD", here);
        // A script may do other things if it fails. In `$(cd ... && pwd)` it only names a folder.
        if !self.streams.captured {
            self.set_unknown_status();
        }
        Ok(())
    }
}
