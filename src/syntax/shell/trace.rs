//! What a script would do, as the commands that it reaches.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::environment::Environment;
use crate::syntax::paths::file_name;
use crate::syntax::{Location, Problem, Value, Word};

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// In the order of the script. A command whose words differ between undecided branches appears once for each.
    pub steps: Vec<Step>,
    /// Code that does not parse, or that exceeds a limit.
    pub problems: Vec<Problem>,
    /// The repository files that were evaluated, the script itself first.
    pub scripts: Vec<String>,
    /// The routines that were called and not followed. Their steps look like those of programs.
    pub routines: BTreeSet<String>,
    /// The answer to `Options::watch`.
    pub read_watched: bool,
}

/// One command after expansion, without plain wrappers such as `env`, `sudo` and `timeout`.
/// Tests, assignments and printing to the terminal are no steps. The redirects of a `{ }` or a loop belong to a `:`.
#[derive(Clone, Debug)]
pub struct Step {
    /// Never empty.
    pub argv: Vec<Word>,
    pub at: Location,
    /// The last line of the command, its heredoc included.
    pub last_line: u32,
    /// The calls and `source` lines that led here, outermost first.
    pub callers: Rc<[Location]>,
    /// The wrappers that it runs under, outermost first, those around its script included.
    pub wrappers: Rc<[Wrapper]>,
    /// Exported variables, and assignments in front of the command. Empty for the shell's own commands.
    /// Where undecided branches disagree it holds one of their values, unless `Options::pairs_env` asks for each.
    pub env: Environment,
    pub cwd: Value,
    /// A heredoc, a here-string or piped text, located at its first line.
    pub stdin: Option<Word>,
    /// The file named by `<`.
    pub stdin_file: Option<Word>,
    /// The index of the step whose output is piped into this one.
    pub piped_from: Option<usize>,
    pub redirects: Vec<Redirect>,
    /// The files that the arguments name and that the script itself wrote.
    pub inputs: Vec<Written>,
    /// False under a condition that static analysis cannot decide.
    pub certain: bool,
    /// The step that this line gave in an earlier turn of a loop. If nothing differs, that is this very step.
    pub earlier_turn: Option<usize>,
    /// Whether what the command runs was read too: a function, a script, or the text of `eval` or `bash -c`.
    pub followed: bool,
    /// Whether it is in a function that nothing calls.
    pub uncalled: bool,
}

/// A command such as `numactl` or `srun`, which starts another.
#[derive(Clone, Debug, PartialEq)]
pub struct Wrapper {
    /// Its name and its own options.
    pub command: Word,
    /// The container that it starts.
    pub image: Option<Word>,
}

/// Output sent to a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Redirect {
    pub target: Word,
    pub append: bool,
    /// What is written, where static analysis can tell some of it.
    pub text: Option<Word>,
}

/// A file as the script has written it so far.
#[derive(Clone, Debug, PartialEq)]
pub struct Written {
    /// The path as the command spells it.
    pub path: String,
    pub text: Word,
    /// The line that supplied each line of the text.
    pub lines: Vec<Location>,
}

impl Step {
    /// The command's name without its folder.
    pub fn program(&self) -> &str {
        self.argv.first().map_or("", |word| file_name(word.text()))
    }
}
