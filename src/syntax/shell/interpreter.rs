//! The evaluator's core: its budgets, and reading one command for each value that it needs.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};
use std::mem;
use std::ops::Range;
use std::rc::Rc;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use smallvec::SmallVec;

use super::branches::Jump;
use super::choice::{Assumption, Choice, Decisions};
use super::environment::{Environment, LastEnvironment};
use super::parse::{Code, Function};
use super::position::{Paths, Position};
use super::redirect::Streams;
use super::state::{Item, State};
use super::text::{Text, UnknownSegments};
use super::trace::Wrapper;
use super::variables::Hidden;
use super::{Options, Repository, Trace, limits};
use crate::syntax::{Location, Problem, Word};

/// The command needs a value that depends on this, and must be read once with it and once without.
pub struct Split(pub Assumption);

pub type Attempt<T> = Result<T, Split>;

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
    pub steps_at: HashMap<Location, SmallVec<[usize; 2]>, RandomState>,
    /// The step that the latest command gave.
    pub last_step: Option<usize>,
    pub state: State,
    pub last_environment: LastEnvironment,
    /// Shared by the steps that have none.
    pub no_environment: Environment,
    pub paths: Paths,
    pub segments: UnknownSegments,
    pub decisions: Decisions,
    pub statement: Statement,
    pub streams: Streams,
    pub code: Rc<Code>,
    /// The command that is being read.
    pub at: Position,
    /// What `$0` says.
    pub script_name: Rc<str>,
    pub calls: Vec<Call>,
    /// The lines of those calls, and of the commands that started this shell.
    pub callers: Rc<[Location]>,
    pub wrappers: Rc<[Wrapper]>,
    /// The lines that have made a temporary file, each with its caller.
    pub temporary_files: IndexSet<(Position, Option<Location>)>,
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
    /// For each running loop, the steps of its turns before this one.
    pub earlier_turns: Vec<Range<usize>>,
    /// How many undecided branches enclose this point.
    pub undecided: usize,
    /// How many enclosing commands are being read more than once.
    repeated: u32,
    depth: usize,
    work: usize,
    stopped: bool,
}

impl<'a> Interpreter<'a> {
    pub fn new(code: Rc<Code>, paths: Paths, repository: &'a dyn Repository, options: &'a Options) -> Self {
        let at = code.origin.line(1);
        Self {
            repository,
            options,
            trace: Trace { scripts: vec![paths.path(at).to_string()], ..Trace::default() },
            steps_at: HashMap::default(),
            last_step: None,
            state: State { open: options.everything, ..State::default() },
            last_environment: LastEnvironment::default(),
            no_environment: Environment::default(),
            paths,
            segments: UnknownSegments::default(),
            decisions: Decisions::default(),
            statement: Statement::default(),
            streams: Streams::default(),
            script_name: code.name.clone(),
            code,
            at,
            calls: Vec::new(),
            callers: Rc::default(),
            wrappers: Rc::default(),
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
            earlier_turns: Vec::new(),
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
        self.options.everything && self.at.is_in_first_file()
    }

    pub fn report(&mut self, problem: Problem) {
        if !self.stopped && !self.trace.problems.contains(&problem) {
            self.trace.problems.push(problem);
        }
    }

    pub fn report_at(&mut self, at: Position, message: impl Into<String>) {
        self.report(Problem::new(self.paths.location(at), message));
    }

    /// The line of the command that is being read.
    pub fn location(&self) -> Location {
        self.paths.location(self.at)
    }

    pub fn word(&self, text: &Text) -> Word {
        Word { value: self.segments.value(text.as_str()), at: self.paths.location(text.origin(0).unwrap_or(self.at)) }
    }

    /// Gives up on the whole script.
    pub fn exceed(&mut self, limit: usize, of: &str) {
        self.report_at(self.at, format!("shell code exceeds the limit of {limit} {of}"));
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
        let (repeated, at) = (self.repeated, self.at);
        self.attempt(run, repeated + 1, at);
        (self.statement, self.repeated) = (outer, repeated);
    }

    fn attempt(&mut self, run: &dyn Fn(&mut Self) -> Attempt<()>, repeated: u32, at: Position) {
        if !self.spend(1) {
            return;
        }
        let before = self.state.clone();
        self.statement.next_substitution = 0;
        self.at = at;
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
}
