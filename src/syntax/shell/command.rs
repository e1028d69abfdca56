//! Simple commands, and the steps that they become.

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Part, SourceLocation};

use super::assign::{Assigned, DECLARATIONS};
use super::branches::Jump;
use super::interpreter::{Attempt, Interpreter};
use super::limits;
use super::redirect::Io;
use super::state::Item;
use super::store::Space;
use super::text::Text;
use super::trace::{Step, Wrapper};
use super::variables::Hidden;
use super::wrappers::{self, Wrapped};

impl Interpreter<'_> {
    pub fn run_simple(&mut self, command: &ast::SimpleCommand) {
        let before = command.prefix.as_ref().map_or(&[][..], |prefix| &prefix.0);
        let after = command.suffix.as_ref().map_or(&[][..], |suffix| &suffix.0);
        let name = command.word_or_name.as_ref();
        let start = before.first().and_then(Part::location).or_else(|| name?.location());
        start.iter().for_each(|span| self.move_to(span));

        // Messages mention many variables, and are not worth a reading for each of their values.
        let is_plain = |part: &Part| matches!(part, Part::Word(_));
        let is_message =
            name.is_some_and(|name| name.value == "echo") && !self.streams.captured && after.iter().all(is_plain);
        let excepted = self.options.watch.iter().flat_map(|watch| watch.except_by);
        let was_unwatched = self.unwatched;
        // With a comparison in its words, the lowest and the highest value would not stand for those between.
        let compares = |part: &Part| matches!(part, Part::Word(word) if word.value.contains(['?', '<', '>', '=', '%', '&', '|', '^', '[']));
        let is_excepted = name.is_some_and(|name| excepted.into_iter().any(|own| *own == name.value));
        self.unwatched |= is_message || (is_excepted && !after.iter().any(compares));
        self.each_case_within(if is_message { 0 } else { limits::FORKS }, &|interpreter| match name {
            Some(name) if DECLARATIONS.contains(&name.value.as_str()) => {
                interpreter.run_declaration(&name.value, after)
            }
            _ => interpreter.run_parts(before, name, after),
        });
        self.unwatched = was_unwatched;
    }

    fn run_parts(&mut self, before: &[Part], name: Option<&ast::Word>, after: &[Part]) -> Attempt<()> {
        let (mut argv, mut io, mut hidden) =
            (Vec::with_capacity(usize::from(name.is_some()) + after.len()), Io::default(), Hidden::new());
        name.into_iter().try_for_each(|name| self.expand_into(name, &mut argv))?;
        for part in after {
            match part {
                Part::Word(word) | Part::AssignmentWord(_, word) => self.expand_into(word, &mut argv)?,
                Part::IoRedirect(redirect) => self.add_redirect(redirect, &mut io)?,
                Part::ProcessSubstitution(_, subshell) => {
                    let (text, path) = (self.process_output(subshell)?, format!("/dev/fd/{}", 60 + argv.len()));
                    self.write_file(&path, &text, false)?;
                    argv.push(Text::new(path, self.at));
                }
            }
        }
        for part in before {
            match part {
                Part::IoRedirect(redirect) => self.add_redirect(redirect, &mut io)?,
                Part::AssignmentWord(assignment, _) => {
                    let assigned = self.expand_assignment(assignment)?;
                    if argv.is_empty() { self.assign(assigned)? } else { self.lend(assigned, &mut hidden)? }
                }
                Part::Word(_) | Part::ProcessSubstitution(..) => {}
            }
        }
        let end = after.last().and_then(Part::location).or_else(|| name?.location());
        io.last_line = io.last_line.max(end.map_or(0, |span| self.code.origin.line(span.end.line as u32).line));

        if argv.is_empty() {
            if self.statement.next_substitution == 0 {
                self.set_status(0);
            }
            if io.writes_file() {
                self.writing(&io, &|_| {});
            }
            return Ok(());
        }
        self.reading(&io, |interpreter| interpreter.dispatch(&argv, &io))?;
        self.restore(hidden);
        Ok(())
    }

    /// Exports a variable for one command.
    fn lend(&mut self, assigned: Assigned, hidden: &mut Hidden) -> Attempt<()> {
        hidden.extend(self.hide(&assigned.name));
        self.export(&assigned.name, true);
        self.assign(assigned)
    }

    fn dispatch(&mut self, argv: &[Text], io: &Io) -> Attempt<()> {
        let Some(name) = argv.first().filter(|_| self.running()) else { return Ok(()) };
        match self.read(self.state.names.get(Space::Function, name.as_str()))? {
            Item::Function(function) => self.call(&function, argv, io),
            _ => self.run_command_named(argv, io),
        }
    }

    fn run_command_named(&mut self, argv: &[Text], io: &Io) -> Attempt<()> {
        if self.run_builtin(argv, io)? {
            return Ok(());
        }
        match wrappers::unwrap(argv) {
            Some(wrapped) => self.nested(|interpreter| interpreter.run_wrapped(argv, wrapped, io)).unwrap_or(Ok(())),
            None if self.run_as_script(argv, io)? => Ok(()),
            None => self.run_program_named(argv, io),
        }
    }

    fn run_wrapped(&mut self, argv: &[Text], wrapped: Wrapped, io: &Io) -> Attempt<()> {
        if wrapped.is_step {
            let step = self.step(argv, io)?;
            self.record(Step { followed: true, ..step });
        }
        let mut hidden = Hidden::new();
        for name in &wrapped.unset {
            hidden.extend(self.hide(name.as_str()));
            self.export(name.as_str(), false);
        }
        wrapped
            .variables
            .iter()
            .filter_map(Assigned::of_word)
            .try_for_each(|assigned| self.lend(assigned, &mut hidden))?;
        let own = Text::join(argv.iter().take(wrapped.own_words), " ", self.at);
        let word = |text| self.word(text);
        let wrapper = Wrapper { command: word(&own), image: wrapped.image.as_ref().map(word) };
        let outer = self.wrappers.clone();
        self.wrappers = outer.iter().cloned().chain([wrapper]).collect();
        let ran = self.run_command_named(&wrapped.argv, io);
        self.wrappers = outer;
        ran?;
        self.restore(hidden);
        Ok(())
    }

    /// A step of the shell's own, which has no environment and reads nothing.
    pub fn shell_step(&self, argv: &[Text]) -> Step {
        let directory = self.state.names.get(Space::Variable, "PWD").any(&self.state.path).last_text();
        Step {
            argv: argv.iter().map(|text| self.word(text)).collect(),
            at: self.location(),
            last_line: self.at.line,
            callers: self.callers.clone(),
            wrappers: self.wrappers.clone(),
            env: self.no_environment.clone(),
            cwd: self.segments.value(directory.map_or("", Text::as_str)),
            stdin: None,
            stdin_file: None,
            piped_from: None,
            redirects: Vec::new(),
            inputs: Vec::new(),
            certain: self.undecided == 0 && self.jumps.iter().all(|(jump, _)| *jump == Jump::Exit),
            earlier_turn: None,
            followed: false,
            uncalled: self.in_uncalled,
        }
    }

    pub fn step(&mut self, argv: &[Text], io: &Io) -> Attempt<Step> {
        let directory = self.directory()?;
        let step = self.shell_step(argv);
        let stdin = self.read(&self.state.input)?.last_text().map(|text| self.word(text));
        let stdin_file = self.streams.stdin_file.clone();
        let mut inputs = self.inputs(argv)?;
        inputs.extend(self.inputs(stdin_file.as_slice())?);
        let is_paired = self.options.pairs_env.as_ref().is_some_and(|pairs| pairs(&step));
        Ok(Step {
            last_line: io.last_line.max(step.last_line),
            cwd: self.segments.value(&directory),
            inputs,
            env: if is_paired { self.paired_environment()? } else { self.environment() },
            stdin,
            stdin_file: stdin_file.map(|text| self.word(&text)),
            piped_from: self.streams.piped_from,
            ..step
        })
    }

    /// Adds a step, unless its line has already given the same.
    pub fn record(&mut self, step: Step) {
        let earlier = self.steps_at.get(&step.at).map_or(&[][..], |indexes| indexes);
        let is_same = |old: &Step| {
            (&old.argv, &old.callers, &old.cwd, &old.stdin) == (&step.argv, &step.callers, &step.cwd, &step.stdin)
                && (&old.redirects, &old.inputs, &old.env) == (&step.redirects, &step.inputs, &step.env)
        };
        let recent = || earlier.iter().rev().take(limits::FORKS).map(|index| (*index, &self.trace.steps[*index]));
        let is_of_earlier_turn = |index| self.earlier_turns.iter().any(|steps| steps.contains(&index));
        let earlier_turn = recent().find(|(index, old)| is_of_earlier_turn(*index) && old.callers == step.callers);
        let earlier_turn = earlier_turn.map(|(index, _)| index);
        self.last_step = recent().find(|(_, old)| is_same(old)).map(|(index, _)| index);
        if let Some(same) = self.last_step.filter(|index| is_of_earlier_turn(*index)) {
            self.trace.steps[same].earlier_turn = Some(same);
        }
        if self.trace.steps.len() >= limits::STEPS {
            self.exceed(limits::STEPS, "commands");
        }
        let bytes = step
            .argv
            .iter()
            .chain(&step.stdin)
            .chain(step.inputs.iter().map(|input| &input.text))
            .map(|word| word.text().len());
        if self.spend(bytes.sum::<usize>() / limits::BYTES_PER_UNIT) && self.last_step.is_none() {
            self.last_step = Some(self.trace.steps.len());
            self.steps_at.entry(step.at.clone()).or_default().push(self.trace.steps.len());
            self.trace.steps.push(Step { earlier_turn, ..step });
        }
    }
}
