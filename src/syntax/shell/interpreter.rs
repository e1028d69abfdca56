//! The evaluator's core: its budgets, and how paths part and join.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};
use std::mem;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexSet;

use super::choice::{Assumption, Choice, Decisions};
use super::parse::{Code, Function};
use super::redirect::Streams;
use super::state::{Item, State};
use super::text::UnknownSegments;
use super::trace::Wrapper;
use super::variables::Hidden;
use super::{Options, Repository, Trace, limits};
use crate::syntax::{Location, Problem};

/// The command needs a value that depends on this, and must be read once with it and once without.
pub struct Split(pub Assumption);

pub type Attempt<T> = Result<T, Split>;

#[derive(Clone, Copy, PartialEq)]
pub enum Jump {
    Exit,
    Return,
    /// With the depth of the loop that it names.
    Break(usize),
    Continue(usize),
}

/// The command that is being read, over all its attempts.
#[derive(Default)]
pub struct Statement {
    forks_left: usize,
    /// The ends of its command substitutions, which a further attempt must not run again.
    pub substitutions: Vec<State>,
    pub next_substitution: usize,
}

/// A function call or a sourced file.
pub struct Call {
    pub function: Option<Function>,
    /// `BASH_SOURCE` of the caller.
    pub caller: Rc<str>,
    /// How many decisions there were when it began.
    pub decisions: usize,
    /// What its local variables hide.
    pub hidden: Hidden,
}

pub struct Interpreter<'a> {
    pub repository: &'a dyn Repository,
    pub options: &'a Options,
    pub trace: Trace,
    /// The steps of each line, to find repeats.
    pub steps_at: HashMap<Location, Vec<usize>>,
    /// The step that the latest command gave.
    pub last_step: Option<usize>,
    pub state: State,
    pub segments: UnknownSegments,
    pub decisions: Decisions,
    pub statement: Statement,
    pub streams: Streams,
    pub code: Rc<Code>,
    /// The command that is being read.
    pub at: Location,
    /// What `$0` says.
    pub script_name: Rc<str>,
    pub calls: Vec<Call>,
    /// The lines of those calls, and of the commands that started this shell.
    pub callers: Vec<Location>,
    pub wrappers: Arc<[Wrapper]>,
    /// The lines that have made a temporary file, each with its caller.
    pub temporary_files: IndexSet<(Location, Option<Location>)>,
    /// The repository's files that those calls and commands run.
    pub running_files: Vec<Rc<str>>,
    /// Paths that have jumped, and wait for the construct that takes them back.
    pub jumps: Vec<(Jump, State)>,
    /// The functions that the script itself defines, and whether anything has called them.
    pub defined: Vec<(Function, bool)>,
    /// The names of the functions that are outside the library of `Options::routines`.
    pub own_functions: BTreeSet<String>,
    pub traps: BTreeSet<String>,
    /// Whether the command that is being read is one that `Options::watch` excepts.
    pub unwatched: bool,
    pub read_watched: Cell<bool>,
    pub in_uncalled: bool,
    pub in_subshell: bool,
    pub loops: usize,
    /// How many undecided branches enclose this point.
    pub undecided: usize,
    /// How many enclosing commands are being read more than once.
    repeated: u32,
    depth: usize,
    work: usize,
    stopped: bool,
}

/// The arms of an `if` or a `case` that have ended.
pub struct Arms {
    ended: Vec<State>,
    undecided: usize,
}

impl<'a> Interpreter<'a> {
    pub fn new(code: Rc<Code>, repository: &'a dyn Repository, options: &'a Options) -> Self {
        let at = code.origin.line(1);
        Self {
            repository,
            options,
            trace: Trace { scripts: vec![at.path.to_string()], ..Trace::default() },
            steps_at: HashMap::new(),
            last_step: None,
            state: State { open: options.everything, ..State::default() },
            segments: UnknownSegments::default(),
            decisions: Decisions::default(),
            statement: Statement::default(),
            streams: Streams::default(),
            script_name: code.name.clone(),
            code,
            at,
            calls: Vec::new(),
            callers: Vec::new(),
            wrappers: Arc::default(),
            temporary_files: IndexSet::new(),
            running_files: Vec::new(),
            jumps: Vec::new(),
            defined: Vec::new(),
            own_functions: BTreeSet::new(),
            traps: BTreeSet::new(),
            unwatched: false,
            read_watched: Cell::new(false),
            in_uncalled: false,
            in_subshell: false,
            loops: 0,
            undecided: 0,
            repeated: 0,
            depth: 0,
            work: 0,
            stopped: false,
        }
    }

    pub fn running(&self) -> bool {
        self.state.running && !self.stopped
    }

    /// Whether conditions are to be ignored here.
    pub fn reaches_everything(&self) -> bool {
        self.options.everything && self.trace.scripts.first().is_some_and(|own| **own == *self.at.path)
    }

    pub fn report(&mut self, problem: Problem) {
        if !self.stopped && !self.trace.problems.contains(&problem) {
            self.trace.problems.push(problem);
        }
    }

    /// Gives up on the whole script.
    pub fn exceed(&mut self, limit: usize, of: &str) {
        self.report(Problem::new(self.at.clone(), format!("shell code exceeds the limit of {limit} {of}")));
        self.stopped = true;
    }

    /// Accounts for some work. False once a budget is spent.
    pub fn spend(&mut self, units: usize) -> bool {
        self.work = self.work.saturating_add(units);
        if self.work > limits::WORK || self.segments.exhausted() {
            self.exceed(limits::WORK, "evaluation steps");
        }
        !self.stopped
    }

    /// Accounts for a text that is about to be built.
    pub fn spend_bytes(&mut self, bytes: usize) -> bool {
        if bytes > limits::TEXT_BYTES {
            self.exceed(limits::TEXT_BYTES, "bytes in one text");
        }
        self.spend(bytes / limits::BYTES_PER_UNIT)
    }

    /// Runs `body` one level deeper, if the limit allows.
    pub fn nested<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= limits::DEPTH {
            self.exceed(limits::DEPTH, "nested blocks and calls");
        }
        self.depth += 1;
        let result = (!self.stopped).then(|| body(self));
        self.depth -= 1;
        result
    }

    pub fn set_status(&mut self, code: i64) {
        self.state.status = Choice::Is(Item::Status(Some(code)));
    }

    pub fn set_unknown_status(&mut self) {
        self.state.status = Choice::status_of(self.decisions.fresh());
    }

    /// The value on this path.
    pub fn read(&self, choice: &Choice) -> Attempt<Item> {
        match self.decisions.resolve(choice, &self.state.path) {
            Ok(item) => Ok(item.clone()),
            Err(open) if self.statement.forks_left > 0 => Err(Split(open)),
            Err(_) if self.options.everything => Ok(choice.any(&self.state.path).clone()),
            Err(_) => Ok(Item::Unknown),
        }
    }

    /// Reads one command, again and again until each reading has the values that it needs.
    pub fn each_case(&mut self, run: &dyn Fn(&mut Self) -> Attempt<()>) {
        self.each_case_within(limits::FORKS, run);
    }

    pub fn each_case_within(&mut self, forks: usize, run: &dyn Fn(&mut Self) -> Attempt<()>) {
        // Forks multiply when a command that is read many times calls a function.
        let halvings = 3 * self.repeated + 2 * (self.work / limits::WORK_PER_TAPER) as u32;
        let most = if self.options.everything { limits::FORKS_OF_EVERYTHING } else { limits::FORKS };
        let forks_left = forks.min(most.checked_shr(halvings).unwrap_or(0).max(1));
        let outer = mem::replace(&mut self.statement, Statement { forks_left, ..Statement::default() });
        let (repeated, at) = (self.repeated, self.at.clone());
        self.attempt(run, repeated + 1, &at);
        (self.statement, self.repeated) = (outer, repeated);
    }

    fn attempt(&mut self, run: &dyn Fn(&mut Self) -> Attempt<()>, repeated: u32, at: &Location) {
        if !self.spend(1) {
            return;
        }
        let before = self.state.clone();
        self.statement.next_substitution = 0;
        self.at = at.clone();
        let work = self.work;
        let Err(Split(assumption)) = run(self) else {
            if self.work - work > limits::COSTLY_COMMAND {
                self.statement.forks_left = 0;
            }
            return;
        };
        self.state = before;
        self.statement.forks_left = self.statement.forks_left.saturating_sub(1);
        self.repeated = repeated;
        let shared = self.statement.substitutions.len();
        let mut arms = self.arms();
        self.undecided_arm(&mut arms, assumption, |interpreter| interpreter.attempt(run, repeated, at));
        self.statement.substitutions.truncate(shared);
        self.attempt(run, repeated, at);
        self.join(arms);
    }

    /// The value of `make`, for each path that gives another.
    pub fn compute(&mut self, make: &dyn Fn(&mut Self) -> Attempt<Item>) -> Choice {
        self.each_case(&|interpreter| make(interpreter).map(|item| interpreter.state.scratch = Choice::Is(item)));
        mem::replace(&mut self.state.scratch, Choice::Is(Item::Absent))
    }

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
        let (outer, at, mark) = (self.state.clone(), self.at.clone(), self.jumps.len());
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
