//! Where a command reads from and writes to.

use std::mem;

use brush_parser::ast::{self, IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect, SourceLocation};

use super::choice::Choice;
use super::interpreter::{Attempt, Interpreter};
use super::state::Item;
use super::text::{Content, Text};
use super::trace::Redirect;

/// How many values of an output are told apart.
const OUTPUT_FORKS: usize = 8;

#[derive(Clone, Default)]
pub struct Streams {
    /// Whether anything will read what is printed.
    pub captured: bool,
    /// Whether that is the next command of a pipeline.
    pub piped: bool,
    pub piped_from: Option<usize>,
    pub stdin_file: Option<Text>,
}

/// The redirects of one command, expanded.
#[derive(Default)]
pub struct Io {
    stdin: Option<Text>,
    stdin_file: Option<Text>,
    outputs: Vec<Output>,
    /// Whether standard output goes elsewhere.
    diverted: bool,
    pub last_line: u32,
}

struct Output {
    target: Text,
    append: bool,
    is_stdout: bool,
}

impl Io {
    pub fn writes_file(&self) -> bool {
        !self.outputs.is_empty()
    }
}

impl Interpreter<'_> {
    pub fn add_redirect(&mut self, redirect: &IoRedirect, io: &mut Io) -> Attempt<()> {
        let (word, append, is_stdout) = match redirect {
            IoRedirect::OutputAndError(word, append) => (word, *append, true),
            IoRedirect::File(_, Kind::Read, Target::Filename(word)) => {
                io.stdin_file = Some(self.expand_whole(word)?);
                return Ok(());
            }
            IoRedirect::File(descriptor, kind, Target::Filename(word)) => {
                (word, matches!(kind, Kind::Append | Kind::ReadAndWrite), descriptor.unwrap_or(1) == 1)
            }
            IoRedirect::File(descriptor, kind, target) => {
                let printed = match target {
                    Target::ProcessSubstitution(_, subshell) => Some(self.process_output(subshell)?),
                    _ => None,
                };
                match kind {
                    Kind::Read | Kind::DuplicateInput => io.stdin = printed,
                    _ => io.diverted |= descriptor.unwrap_or(1) == 1,
                }
                return Ok(());
            }
            IoRedirect::HereString(_, word) => {
                let text = self.expand_whole(word)?;
                io.stdin = Some(Text::join([&text, &Text::default()], "\n", self.at));
                return Ok(());
            }
            IoRedirect::HereDocument(_, heredoc) => {
                let (source, at) = (&heredoc.doc.value, self.place_of(&heredoc.doc));
                io.last_line = at.line + source.matches('\n').count() as u32;
                let expands = heredoc.requires_expansion;
                io.stdin = Some(if expands { self.expand_heredoc(source, at)? } else { Text::from_source(source, at) });
                return Ok(());
            }
        };
        let target = self.expand_whole(word)?;
        io.diverted |= is_stdout;
        io.last_line = io.last_line.max(self.place_of(word).line);
        if !target.as_str().starts_with("/dev/") || target.as_str().starts_with("/dev/shm/") {
            io.outputs.push(Output { target, append, is_stdout });
        }
        Ok(())
    }

    /// What `<( )` prints.
    pub fn process_output(&mut self, subshell: &ast::SubshellCommand) -> Attempt<Text> {
        self.output_of("…", |interpreter| interpreter.run_list(&subshell.list))
    }

    pub fn with_redirects(&mut self, redirects: Option<&ast::RedirectList>, body: &dyn Fn(&mut Self)) {
        let Some(redirects) = redirects else { return body(self) };
        let first_word = redirects.0.iter().find_map(|redirect| match redirect {
            IoRedirect::File(_, _, Target::Filename(word)) | IoRedirect::OutputAndError(word, _) => word.location(),
            _ => None,
        });
        first_word.iter().for_each(|span| self.move_to(span));
        self.each_case(&|interpreter| {
            let mut io = Io::default();
            redirects.0.iter().try_for_each(|redirect| interpreter.add_redirect(redirect, &mut io))?;
            interpreter.reading(&io, |interpreter| interpreter.writing(&io, body));
            Ok(())
        });
    }

    /// Runs `body` with the standard input of `io`.
    pub fn reading<T>(&mut self, io: &Io, body: impl FnOnce(&mut Self) -> T) -> T {
        if io.stdin.is_none() && io.stdin_file.is_none() {
            return body(self);
        }
        let streams = Streams { piped_from: None, stdin_file: io.stdin_file.clone(), ..self.streams.clone() };
        let outer = mem::replace(&mut self.streams, streams);
        let input = mem::replace(&mut self.state.input, Choice::Is(io.stdin.clone().map_or(Item::Absent, Item::text)));
        let mark = self.jumps.len();
        let result = body(self);
        self.states_since(mark).for_each(|state| state.input = input.clone());
        self.streams = outer;
        result
    }

    /// Runs `body`, which may be any code, with the standard output of `io`.
    pub fn writing(&mut self, io: &Io, body: &dyn Fn(&mut Self)) {
        let at = self.at;
        let outer = self.streams.clone();
        // Nothing reads a log, and keeping all that a script prints is costly.
        let kept = io.outputs.iter().any(|output| output.is_stdout && !output.target.as_str().ends_with(".log"));
        let (output, mark) = (self.state.output.clone(), self.jumps.len());
        if io.diverted {
            (self.streams.captured, self.streams.piped) = (kept, false);
            self.state.output = Choice::Is(Item::text(Text::default()));
        }
        body(self);
        let printed = self.state.output.clone();
        if io.diverted {
            self.states_since(mark).for_each(|state| state.output = output.clone());
        }
        (self.streams, self.at) = (outer, at);
        if io.writes_file() {
            self.each_case_within(OUTPUT_FORKS, &|interpreter| {
                let text = match interpreter.read(&printed)? {
                    Item::Text(text) if kept => Text::clone(&text),
                    _ => interpreter.segments.text("$(…)", Content::Any),
                };
                let mut step = interpreter.shell_step(&[Text::new(":", interpreter.at)]);
                step.redirects = interpreter.redirects(io, &text);
                interpreter.write_files(io, &text)?;
                interpreter.record(step);
                Ok(())
            });
        }
    }

    /// Whether what a command prints with these redirects is ever read.
    pub fn output_matters(&self, io: &Io) -> bool {
        if io.diverted { io.writes_file() } else { self.streams.captured }
    }

    pub fn redirects(&self, io: &Io, printed: &Text) -> Vec<Redirect> {
        let telling = printed.as_str().chars().any(|c| !super::text::is_unknown_segment(c) && c != '\n')
            || printed.known().is_some();
        let redirect = |output: &Output| Redirect {
            target: self.word(&output.target),
            append: output.append,
            text: (output.is_stdout && telling).then(|| self.word(printed)),
        };
        io.outputs.iter().map(redirect).collect()
    }

    /// Sends what a command prints where its redirects say.
    pub fn print(&mut self, io: &Io, printed: &Text) -> Attempt<()> {
        self.write_files(io, printed)?;
        if !io.diverted && self.streams.captured && !printed.as_str().is_empty() {
            self.each_case_within(OUTPUT_FORKS, &|interpreter| {
                let before = interpreter.read(&interpreter.state.output)?;
                interpreter.state.output = Choice::Is(interpreter.appended(&before, printed));
                Ok(())
            });
        }
        Ok(())
    }

    fn write_files(&mut self, io: &Io, printed: &Text) -> Attempt<()> {
        let mut outputs = io.outputs.iter().filter(|output| output.is_stdout);
        outputs.try_for_each(|output| self.write_file(output.target.as_str(), printed, output.append))
    }

    pub fn appended(&mut self, before: &Item, more: &Text) -> Item {
        let before = match before {
            Item::Text(text) => Text::clone(text),
            Item::Unknown => self.segments.text("$(…)", Content::Any),
            _ => Text::default(),
        };
        self.spend_bytes(before.as_str().len() + more.as_str().len());
        Item::text(Text::join([&before, more], "", self.at))
    }

    /// What is left of standard input, if reading knows any of it.
    pub fn input(&mut self) -> Attempt<Option<Text>> {
        Ok(match (self.read(&self.state.input)?, self.streams.stdin_file.clone()) {
            (Item::Text(text), _) => Some(Text::clone(&text)),
            (Item::Absent, Some(file)) => self.file_text(file.as_str())?,
            _ => None,
        })
    }
}
