//! Python, parsed by ruff's parser and abstractly evaluated. Nothing is ever executed.
//!
//! The result does not depend on how the code is started. Texts hold placeholders for arguments and variables, which
//! [`Inputs::fill`] replaces. Any other unknown segment is written `${name}` or `$(call)`, as in the shell's traces.

mod calls;
mod expressions;
mod inputs;
mod interpreter;
mod library;
mod methods;
mod source;
mod statements;
#[cfg(test)]
mod tests;
mod value;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

pub use inputs::Inputs;

use self::interpreter::Interpreter;
use self::source::Source;
use super::Value;

const MAX_CACHED_MODULES: usize = 512;

thread_local! {
    /// By exact text. Every point of a sweep runs the same few helpers.
    static CACHE: RefCell<HashMap<Value, Rc<Module>>> = RefCell::default();
}

/// What a piece of Python does beyond computing.
#[derive(Debug, Default)]
pub struct Module {
    pub operations: Vec<Operation>,
    /// The dotted names of all that is imported.
    pub imports: BTreeSet<String>,
    /// The string literals, without docstrings and messages.
    pub literals: Vec<String>,
    /// Whether it decodes or downloads anything.
    pub decodes: bool,
    /// The line and the message of the first syntax error or exceeded limit.
    pub error: Option<(u32, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    pub line: u32,
    /// The working directory, relative to the one in which Python was started.
    pub folder: String,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Write(String),
    Copy {
        from: String,
        to: String,
    },
    Remove(String),
    /// A program with its arguments.
    Run(Vec<String>),
    RunShell(String),
    /// Python code that static analysis cannot tell.
    RunUnknown,
    /// An attribute of this module, or of something in it, is replaced.
    MonkeyPatch(String),
    /// A call of an imported function that is not modelled, with those of its arguments that may be paths or URLs.
    Call {
        function: String,
        paths: Vec<String>,
    },
    /// `table[key] = value`.
    SetKey {
        key: String,
        value: String,
    },
}

pub fn evaluate(code: &Value) -> Rc<Module> {
    if let Some(module) = CACHE.with_borrow(|cache| cache.get(code).cloned()) {
        return module;
    }
    let module = Rc::new(Interpreter::run(&Source::parse(code)));
    CACHE.with_borrow_mut(|cache| {
        if cache.len() == MAX_CACHED_MODULES {
            cache.clear();
        }
        cache.insert(code.clone(), module.clone());
    });
    module
}
