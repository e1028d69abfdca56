//! How paths part and join: undecided branches, jumps and subshells.

use std::mem;

use super::choice::{Assumption, Choice};
use super::interpreter::Interpreter;
use super::state::{Item, State};

#[derive(Clone, Copy, PartialEq)]
pub enum Jump {
    Exit,
    Return,
    /// With the depth of the loop that it names.
    Break(usize),
    Continue(usize),
}

/// The arms of an `if` or a `case` that have ended.
pub struct Arms {
    ended: Vec<State>,
    undecided: usize,
}

impl Interpreter<'_> {
    pub fn arms(&self) -> Arms {
        Arms { ended: Vec::new(), undecided: self.undecided }
    }

    /// Runs `body` on the paths where the last command's success is `success`, and leaves the others running.
    pub fn arm(&mut self, arms: &mut Arms, success: bool, body: impl FnOnce(&mut Self)) {
        if !self.running() {
            return;
        }
        let answer = match self.decisions.success(&self.state.status, &self.state.path) {
            Ok(_) if self.reaches_everything() => Err(self.decisions.fresh()),
            answer => answer,
        };
        let status = |success| Choice::Is(if success { Item::SUCCESS } else { Item::Status(None) });
        match answer {
            Ok(answer) if answer != success => {}
            Ok(_) => {
                body(self);
                arms.ended.push(self.state.clone());
                self.state.running = false;
            }
            Err(succeeds) => {
                self.undecided_arm(arms, if success { succeeds } else { succeeds.negated() }, |interpreter| {
                    interpreter.state.status = status(success);
                    body(interpreter);
                });
                self.state.status = status(!success);
            }
        }
    }

    pub fn undecided_arm(&mut self, arms: &mut Arms, assumption: Assumption, body: impl FnOnce(&mut Self)) {
        let mut otherwise = self.state.clone();
        otherwise.assume(assumption.negated());
        self.state.assume(assumption);
        self.undecided += 1;
        body(self);
        arms.ended.push(mem::replace(&mut self.state, otherwise));
    }

    pub fn join(&mut self, arms: Arms) {
        self.undecided = arms.undecided;
        arms.ended.into_iter().rev().for_each(|ended| self.state.merge(ended));
    }

    pub fn jump(&mut self, jump: Jump) {
        let mut arms = self.arms();
        let leave = |interpreter: &mut Self| {
            interpreter.jumps.push((jump, interpreter.state.clone()));
            interpreter.state.running = false;
        };
        if self.reaches_everything() {
            let assumption = self.decisions.fresh();
            self.undecided_arm(&mut arms, assumption, leave);
        } else {
            leave(self);
        }
        self.join(arms);
    }

    /// Takes back the paths that made such a jump since there were `mark` of them.
    pub fn land(&mut self, mark: usize, jump: Jump) {
        let mark = mark.min(self.jumps.len());
        let landed: Vec<_> = self.jumps.extract_if(mark.., |(made, _)| *made == jump).collect();
        landed.into_iter().rev().for_each(|(_, state)| self.state.merge(state));
    }

    /// The running path, and those that have jumped since there were `mark` of them.
    pub fn states_since(&mut self, mark: usize) -> impl Iterator<Item = &mut State> {
        self.jumps.iter_mut().skip(mark).map(|(_, state)| state).chain([&mut self.state])
    }

    /// Runs `body` in a copy of the shell, and returns the state in which it ends.
    pub fn subshell(&mut self, body: impl FnOnce(&mut Self)) -> State {
        let (outer, at, mark) = (self.state.clone(), self.at, self.jumps.len());
        let was_subshell = mem::replace(&mut self.in_subshell, true);
        let unwatched = mem::take(&mut self.unwatched);
        self.nested(body);
        let mut end = mem::replace(&mut self.state, outer);
        end.names = self.state.names.clone();
        for (_, left) in self.jumps.drain(mark.min(self.jumps.len())..).rev() {
            end.merge(State { names: self.state.names.clone(), ..left });
        }
        (self.at, self.in_subshell, self.unwatched) = (at, was_subshell, unwatched);
        end
    }

    /// Runs `body` in a subshell that shares this one's output.
    pub fn isolated(&mut self, body: impl FnOnce(&mut Self)) {
        let end = self.subshell(body);
        (self.state.files, self.state.status, self.state.output) = (end.files, end.status, end.output);
    }
}
