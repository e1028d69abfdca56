//! Loops. One that waits on the outside world is cut short, and what it changes becomes unknown.

use std::cell::Cell;

use brush_parser::ast;

use super::branches::Jump;
use super::interpreter::Interpreter;
use super::limits;
use super::state::{ARGUMENTS, Item};
use super::store::{Space, Store};
use super::text::{Content, Text};

/// Two turns show what a loop sets once and what it keeps changing.
const UNDECIDED_TURNS: usize = 2;

struct Loop<'l, 'a> {
    /// Prepares a turn, and leaves a success if there is one.
    begin: &'l dyn Fn(&mut Interpreter<'a>),
    body: &'l ast::CompoundList,
    advance: &'l dyn Fn(&mut Interpreter<'a>),
    /// Whether each turn must be read, as each brings other words.
    exhaustive: bool,
}

impl<'a> Interpreter<'a> {
    pub fn run_while(&mut self, clause: &ast::WhileOrUntilClauseCommand, on_success: bool) {
        let begin = |interpreter: &mut Self| {
            interpreter.run_list(&clause.0);
            if !on_success {
                interpreter.negate_status();
            }
        };
        self.run_loop(&Loop { begin: &begin, body: &clause.1.list, advance: &|_| {}, exhaustive: false });
    }

    pub fn run_counting_for(&mut self, clause: &ast::ArithmeticForClauseCommand) {
        let run = |interpreter: &mut Self, expression: &Option<ast::UnexpandedArithmeticExpr>| {
            interpreter.move_to(&clause.loc);
            let text = expression.as_ref().map(|expression| expression.value.trim()).filter(|text| !text.is_empty());
            interpreter.run_arithmetic(text.unwrap_or("1"));
        };
        run(self, &clause.initializer);
        self.run_loop(&Loop {
            begin: &|interpreter| run(interpreter, &clause.condition),
            body: &clause.body.list,
            advance: &|interpreter| run(interpreter, &clause.updater),
            exhaustive: false,
        });
    }

    pub fn run_for(&mut self, clause: &ast::ForClauseCommand) {
        self.move_to(&clause.loc);
        self.each_case(&|interpreter| {
            let mut words = Vec::new();
            match &clause.values {
                Some(values) => values.iter().try_for_each(|word| interpreter.expand_into(word, &mut words))?,
                None => words = interpreter.arguments()?,
            }
            if words.is_empty() && interpreter.reaches_everything() {
                words.push(interpreter.segments.text(&format!("${{{}}}", clause.variable_name), Content::NotEmpty));
            }
            interpreter.visit(clause, &words);
            Ok(())
        });
    }

    fn visit(&mut self, clause: &ast::ForClauseCommand, words: &[Text]) {
        let next = Cell::new(0);
        let begin = |interpreter: &mut Self| {
            let word = words.get(next.replace(next.get() + 1));
            interpreter.set_status(word.is_none().into());
            word.into_iter().for_each(|word| interpreter.set_text(&clause.variable_name, word.clone()));
        };
        let counts = words.len() > limits::POLLS / 4 && words.iter().all(|word| word.as_str().parse::<i64>().is_ok());
        self.run_loop(&Loop { begin: &begin, body: &clause.body.list, advance: &|_| {}, exhaustive: !counts });
    }

    fn run_loop(&mut self, spec: &Loop<'_, 'a>) {
        self.loops += 1;
        let (level, mark, undecided) = (self.loops, self.jumps.len(), self.undecided);
        let (mut undecided_turns, mut polls, mut last_turn) = (0, 0, false);
        let (depth, first_step) = (self.earlier_turns.len(), self.trace.steps.len());
        while self.running() && self.spend(1) {
            self.earlier_turns.truncate(depth);
            self.earlier_turns.push(first_step..self.trace.steps.len());
            let (before, decisions, leavers) = (self.state.clone(), self.decisions.count(), self.leavers(mark));
            let turn_steps = self.trace.steps.len();
            (spec.begin)(self);
            if !self.running() {
                break;
            }
            match self.decisions.success(&self.state.status, &self.state.path) {
                Ok(true) => {}
                Ok(false) if spec.exhaustive || !self.reaches_everything() => {
                    self.set_status(0);
                    break;
                }
                answer => {
                    let goes_on = answer.err().unwrap_or_else(|| self.decisions.fresh());
                    self.set_status(0);
                    let mut left = self.state.clone();
                    left.assume(goes_on.negated());
                    self.jumps.push((Jump::Break(level), left));
                    self.state.assume(goes_on);
                }
            }
            let turn = self.jumps.len();
            self.run_list(spec.body);
            self.land(turn, Jump::Continue(level));
            if self.running() {
                (spec.advance)(self);
            }
            if spec.exhaustive {
                continue;
            }
            let changes = before.names.differences(&self.state.names);
            let stuck = changes.is_empty() && before.input.same(&self.state.input);
            if stuck && self.running() {
                // The next turn would give the same steps.
                (turn_steps..self.trace.steps.len())
                    .for_each(|index| self.trace.steps[index].earlier_turn = Some(index));
            }
            if last_turn || stuck || self.reaches_everything() {
                break;
            }
            // A loop that consumes its arguments ends by itself, and each argument matters.
            let shifts = changes.iter().any(|entry| entry.space == Space::Shell && entry.name == ARGUMENTS);
            undecided_turns += usize::from(!shifts && self.leavers(mark) > leavers);
            polls += usize::from(self.decisions.count() > decisions);
            if undecided_turns >= UNDECIDED_TURNS || polls >= limits::POLLS {
                self.forget_changes(&before.names);
                last_turn = true;
            }
        }
        self.earlier_turns.truncate(depth);
        self.land(mark, Jump::Break(level));
        (self.loops, self.undecided) = (level - 1, undecided);
    }

    /// How many paths have left the loop and will go on elsewhere.
    fn leavers(&self, mark: usize) -> usize {
        self.jumps.iter().skip(mark).filter(|(jump, _)| *jump != Jump::Exit).count()
    }

    fn forget_changes(&mut self, before: &Store) {
        for entry in before.differences(&self.state.names).iter().filter(|entry| entry.space == Space::Variable) {
            self.set_variable(&entry.name, Item::Unknown);
        }
    }
}
