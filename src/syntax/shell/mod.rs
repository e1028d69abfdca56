//! Bash, parsed and abstractly evaluated. Nothing is ever executed.

mod arithmetic;
mod assign;
mod branches;
mod builtins;
mod calculator;
mod calls;
mod choice;
mod command;
mod condition;
mod control;
mod edit;
mod environment;
mod expand;
mod fields;
mod files;
mod filters;
mod glob;
mod interpreter;
mod limits;
mod loops;
mod origin;
mod outline;
mod parameter;
mod parse;
mod position;
mod printf;
#[cfg(test)]
mod properties;
mod read;
mod redirect;
mod state;
mod store;
mod substitutions;
#[cfg(test)]
mod tests;
mod text;
mod tokens;
mod tools;
mod trace;
mod variables;
mod wrappers;

use std::rc::Rc;
use std::sync::Arc;

pub use outline::{Outline, edited};
pub use trace::{Step, Trace};

use self::interpreter::Interpreter;
use self::origin::Origin;
use self::parse::Code;
use self::position::Paths;
use self::state::Item;
use self::text::Text;
use super::{Location, Problem, Value};

/// Where the repository is mounted, and the directory in which a script starts.
pub const WORKSPACE: &str = "/workspace";

/// The files that a script can source or run, by their paths in the repository.
pub trait Repository {
    fn exists(&self, path: &str) -> bool;
    fn read(&self, path: &str) -> Result<Arc<str>, Problem>;

    /// The path without symbolic links, under which a change to the file is known.
    fn real_path(&self, path: &str) -> String {
        path.to_owned()
    }
}

#[derive(Clone, Default)]
pub struct Options {
    pub variables: Vec<Variable>,
    /// What sourced or evaluated code that cannot be read is known to set. Without this, it may set anything.
    pub unread_sets: Option<Vec<Variable>>,
    /// Reach every command of the script: each branch whatever its condition, and the functions that nothing calls.
    /// Variables that nothing sets are then unknown, not empty.
    pub everything: bool,
    /// Functions that are not worth reading again for each script.
    pub routines: Option<Routines>,
    pub watch: Option<Watch>,
    /// The commands that get a step for each environment that undecided branches can give them.
    pub pairs_env: Option<CommandFilter>,
}

pub type CommandFilter = Rc<dyn Fn(&Step) -> bool>;

/// Functions of a library that set nothing which matters. Calls to them are steps, and are not followed.
#[derive(Clone)]
pub struct Routines {
    pub library: String,
    pub names: Arc<[String]>,
}

/// Asks whether a variable is read, other than for a message or directly by one of some commands.
#[derive(Clone)]
pub struct Watch {
    pub variable: &'static str,
    pub except_by: &'static [String],
}

/// A variable that is set from outside the script. An unknown one is taken not to be empty.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub value: Value,
    /// Without a line of its own, the value counts as supplied by the line that uses it.
    pub at: Option<Location>,
    pub exported: bool,
}

/// Evaluates the script at `path`.
pub fn evaluate(path: &str, repository: &dyn Repository, options: &Options) -> Trace {
    match repository.read(path) {
        Ok(text) => evaluate_text(&text, &Location::new(path, 1), repository, options),
        Err(problem) => Trace { problems: vec![problem], ..Trace::default() },
    }
}

/// Evaluates shell code that starts at `at`, such as a `run:` block.
pub fn evaluate_text(text: &str, at: &Location, repository: &dyn Repository, options: &Options) -> Trace {
    let mut paths = Paths::default();
    let origin = Origin::Lines(paths.position(at));
    let script = match parse::script(&files::source_text(text.into())) {
        Ok(script) => script,
        Err(fault) => {
            let problem = Problem::new(paths.location(origin.line(fault.line)), fault.message);
            return Trace { problems: vec![problem], ..Trace::default() };
        }
    };
    let name = format!("{WORKSPACE}/{}", at.path).into();
    let mut interpreter = Interpreter::new(Rc::new(Code { script, origin, name }), paths, repository, options);
    interpreter.set_text("PWD", Text::unplaced(WORKSPACE));
    interpreter.receive(&options.variables);
    if options.everything {
        interpreter.set_arguments(Item::Unknown);
    }
    interpreter.run_program();
    interpreter.run_uncalled();
    Trace { read_watched: interpreter.read_watched.get(), ..interpreter.trace }
}
