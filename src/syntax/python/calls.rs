//! What a module does beyond computing: the files that it writes, the commands that it runs, the code that it replaces.

use itertools::Itertools;

use super::flow::{Module, ValueSource};
use super::tokens::Token::{Name, Sign, Text};
use super::tokens::{Call, Token, calls, split};

const WRITE_METHODS: [&str; 5] = ["write_text", "write_bytes", "symlink_to", "hardlink_to", "unlink"];
const COPIERS: [&str; 8] =
    ["copy", "copy2", "copyfile", "copytree", "move", "urlretrieve", "symlink", "unpack_archive"];
const RUNNERS: [&str; 6] = ["run", "call", "check_call", "check_output", "Popen", "system"];
const DECODERS: [&str; 8] =
    ["b64decode", "b85decode", "b32decode", "decompress", "fromhex", "unhexlify", "urlopen", "codecs"];
const REPORTERS: [&str; 6] = ["print", "raise", "assert", "sys", "logger", "logging"];

/// A statement that reaches outside the module, and what goes into its target.
#[derive(Debug, PartialEq)]
pub struct Sink<'a> {
    pub line: u32,
    pub sources: Vec<ValueSource<'a>>,
}

/// `table["key"] = value`, or a pair of `table.update(..)`.
#[derive(Debug, PartialEq)]
pub struct Assignment<'a> {
    pub line: u32,
    pub key: &'a str,
    /// `None` unless it is a literal.
    pub value: Option<&'a str>,
}

impl<'a> Module<'a> {
    /// The files that are written, replaced or removed.
    pub fn writes(&self) -> Vec<Sink<'a>> {
        self.sinks(|tokens| calls(tokens, |_| true).filter_map(|call| written(&call)).collect())
    }

    /// The commands that are started.
    pub fn commands(&self) -> Vec<Sink<'a>> {
        self.sinks(|tokens| {
            let started = calls(tokens, |name| RUNNERS.contains(&name));
            let started = started.filter(|call| matches!(call.receiver, [] | [Name("os" | "subprocess")]));
            started.map(|call| call.arguments.join(&Sign(","))).collect()
        })
    }

    /// The objects whose attributes are replaced.
    pub fn monkey_patches(&self) -> Vec<Sink<'a>> {
        self.sinks(|tokens| {
            let set = calls(tokens, |name| name == "setattr").filter_map(|call| call.arguments.first().copied());
            let assigned = match split(tokens, Sign("="))[..] {
                [[owner @ .., Sign("."), Name(_)], _] => Some(owner),
                _ => None,
            };
            let is_imported = |owner: &&[Token]| matches!(owner, [Name(name), ..] if self.imported.contains_key(name));
            set.chain(assigned).filter(is_imported).map(<[Token]>::to_vec).collect()
        })
    }

    /// The lines that run code which was decoded or downloaded.
    pub fn hidden_code(&self) -> Vec<u32> {
        let decodes = |token: &Token| matches!(token, Name(name) if DECODERS.contains(name));
        if !self.statements.iter().flat_map(|statement| &statement.tokens).any(decodes) {
            return Vec::new();
        }
        let runs = |tokens| calls(tokens, |name| matches!(name, "exec" | "eval")).any(|call| call.receiver.is_empty());
        self.statements.iter().filter(|statement| runs(&statement.tokens)).map(|statement| statement.line).collect()
    }

    pub fn assignments_by_key(&self) -> Vec<Assignment<'a>> {
        let mut found = Vec::new();
        for statement in &self.statements {
            let mut add = |key, value: &[Token<'a>]| {
                let value = if let [Name(value) | Text(value)] = value { Some(*value) } else { None };
                found.push(Assignment { line: statement.line, key, value });
            };
            if let [[.., Sign("["), Text(key), Sign("]")], value] = split(&statement.tokens, Sign("="))[..] {
                add(key, value);
            }
            for argument in calls(&statement.tokens, |name| name == "update").flat_map(|call| call.arguments) {
                let pairs = if let [Sign("{"), rest @ ..] = argument { split(rest, Sign(",")) } else { vec![argument] };
                for pair in pairs {
                    if let [Text(key), Sign(":"), value @ ..] | [Name(key), Sign("="), value @ ..] = pair {
                        add(key, value);
                    }
                }
            }
        }
        found
    }

    /// The dotted names of all that is imported.
    pub fn imports(&self) -> impl Iterator<Item = &str> {
        self.imported.values().map(String::as_str).sorted()
    }

    /// The string literals, without docstrings and messages.
    pub fn literals(&self) -> impl Iterator<Item = &'a str> {
        let works = self.statements.iter().filter(|statement| match statement.tokens[..] {
            [Text(_)] => false,
            [Name(first), ..] => !REPORTERS.contains(&first),
            _ => true,
        });
        let tokens = works.flat_map(|statement| &statement.tokens);
        tokens.filter_map(|token| if let Text(text) = token { Some(*text) } else { None })
    }

    fn sinks(&self, targets: impl Fn(&[Token<'a>]) -> Vec<Vec<Token<'a>>>) -> Vec<Sink<'a>> {
        let mut found = Vec::new();
        for (index, statement) in self.statements.iter().enumerate() {
            let reach = |target: Vec<Token<'a>>| Sink { line: statement.line, sources: self.sources(&target, index) };
            found.extend(targets(&statement.tokens).into_iter().map(reach));
        }
        found
    }
}

/// The expression that names the file which `call` writes.
fn written<'a>(call: &Call<'_, 'a>) -> Option<Vec<Token<'a>>> {
    let is_function = matches!(call.receiver, [] | [Name("os" | "io" | "codecs" | "shutil")] | [.., Name("request")]);
    let is_write_mode = |argument: &&[Token]| match argument {
        [Text(mode)] | [Name("mode"), Sign("="), Text(mode)] => mode.len() <= 3 && mode.contains(['w', 'a', 'x', '+']),
        _ => argument.iter().any(|token| matches!(token, Name("O_WRONLY" | "O_RDWR" | "inplace"))),
    };
    let target = match (call.name, is_function, &call.arguments[..]) {
        ("open", true, [path, rest @ ..]) | ("input" | "FileInput", _, [path, rest @ ..]) => {
            rest.iter().any(is_write_mode).then_some(*path)?
        }
        ("open", false, arguments) if arguments.iter().any(is_write_mode) => call.receiver,
        (name, false, _) if WRITE_METHODS.contains(&name) => call.receiver,
        (name, true, [_, target, ..]) if COPIERS.contains(&name) => target,
        ("replace" | "rename", true, [_, target]) | ("replace" | "rename" | "extractall", false, [target]) => target,
        ("remove" | "unlink" | "rmtree", true, [target, ..]) => target,
        _ => return None,
    };
    Some(target.to_vec())
}
