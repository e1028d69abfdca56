//! What a script would do, as the commands that it reaches.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::syntax::{Location, Problem, Value, Word};

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// In the order of the script. A command whose words differ between undecided branches appears once for each.
    pub steps: Vec<Step>,
    /// Code that does not parse, or that exceeds a limit.
    pub problems: Vec<Problem>,
}

/// One command after expansion.
#[derive(Clone, Debug)]
pub struct Step {
    pub argv: Vec<Word>,
    pub at: Location,
    /// The last line of the command, its heredoc included.
    pub last_line: u32,
    /// The calls and `source` lines that led here, outermost first.
    pub callers: Vec<Location>,
    /// Exported variables, and assignments in front of the command.
    pub env: Arc<BTreeMap<String, Word>>,
    pub cwd: Value,
    /// A heredoc, a here-string or text piped from `echo`, `printf` or `cat`, located at its first line.
    pub stdin: Option<Word>,
    /// The file named by `<`.
    pub stdin_file: Option<Word>,
    /// The index of the step whose output is piped into this one.
    pub piped_from: Option<usize>,
    pub redirects: Vec<Redirect>,
    /// False under a condition that reading cannot decide.
    pub certain: bool,
}

/// Output sent to a file.
#[derive(Clone, Debug)]
pub struct Redirect {
    pub target: Word,
    pub append: bool,
    /// What is written, where the command is `echo`, `printf` or `cat` of a heredoc.
    pub text: Option<Word>,
}
