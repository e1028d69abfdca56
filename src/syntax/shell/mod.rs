//! Bash, parsed and abstractly evaluated. Nothing is ever executed.

mod trace;

use std::sync::Arc;

pub use trace::{Redirect, Step, Trace, Written};

use super::{Location, Problem, Value, Word};

/// Where the repository is mounted, and the directory in which a script starts.
pub const WORKSPACE: &str = "/workspace";

/// The files that a script can source or run, by their paths in the repository.
pub trait Repository {
    fn exists(&self, path: &str) -> bool;
    fn read(&self, path: &str) -> Result<Arc<str>, Problem>;
}

#[derive(Clone, Default)]
pub struct Options {
    pub variables: Vec<Variable>,
    /// Reach every command of the script: each branch whatever its condition, and the functions that nothing calls.
    /// Variables that nothing sets are then unknown, not empty.
    pub everything: bool,
    /// The commands that get a step for each environment that undecided branches can give them.
    pub pairs_env: Option<fn(&[Word]) -> bool>,
}

/// An exported variable that the script starts with. An unknown one is taken not to be empty.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub value: Value,
    /// Without a line of its own, the value counts as supplied by the line that uses it.
    pub at: Option<Location>,
}

/// Evaluates the script at `path`.
pub fn evaluate(path: &str, repository: &dyn Repository, options: &Options) -> Trace {
    match repository.read(path) {
        Ok(text) => evaluate_text(&text, &Location::new(path, 1), repository, options),
        Err(problem) => Trace { problems: vec![problem], ..Trace::default() },
    }
}

/// Evaluates shell code that starts at `at`, such as a `run:` block.
pub fn evaluate_text(_text: &str, _at: &Location, _repository: &dyn Repository, _options: &Options) -> Trace {
    Trace::default()
}
