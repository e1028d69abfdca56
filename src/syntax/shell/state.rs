//! All that a running script remembers. Copies are cheap, since every command takes one.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::choice::{Assumption, Choice};
use super::parse::Function;
use super::store::Store;
use super::text::Text;

#[derive(Clone, PartialEq)]
pub enum Item {
    /// Never set by the script.
    Absent,
    Unset,
    /// One of too many values to tell apart.
    Unknown,
    Text(Rc<Text>),
    Array(Rc<Array>),
    /// Another variable's name, from `declare -n`; among files, a path of the repository.
    Reference(Rc<str>),
    Function(Function),
    /// `None` is a failure whose code is unknown.
    Status(Option<i64>),
}

impl Item {
    pub const SUCCESS: Self = Self::Status(Some(0));

    pub fn text(text: Text) -> Self {
        Self::Text(Rc::new(text))
    }

    pub fn list(texts: impl IntoIterator<Item = Text>) -> Self {
        let entries = (0..).map(Subscript::Index).zip(texts.into_iter().map(Rc::new)).collect();
        Self::Array(Rc::new(Array { associative: false, entries }))
    }

    /// A text is an array of one element.
    pub fn to_array(&self) -> Rc<Array> {
        match self {
            Self::Array(array) => array.clone(),
            Self::Text(text) => {
                Rc::new(Array { associative: false, entries: [(Subscript::Index(0), text.clone())].into() })
            }
            _ => Rc::default(),
        }
    }

    /// A text, or the last element of an array.
    pub fn last_text(&self) -> Option<&Text> {
        match self {
            Self::Text(text) => Some(text),
            Self::Array(array) => array.entries.values().next_back().map(Rc::as_ref),
            _ => None,
        }
    }

    /// The elements of an array, or a text as the only one.
    pub fn elements(&self) -> Vec<Text> {
        match self {
            Self::Text(text) => vec![Text::clone(text)],
            Self::Array(array) => array.entries.values().map(|text| Text::clone(text)).collect(),
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Array {
    pub associative: bool,
    pub entries: BTreeMap<Subscript, Rc<Text>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subscript {
    Index(i64),
    Key(String),
}

impl Array {
    pub fn get(&self, index: i64) -> Option<Text> {
        self.entries.get(&Subscript::Index(index)).map(|text| Text::clone(text))
    }

    pub fn next_index(&self) -> i64 {
        match self.entries.keys().next_back() {
            Some(Subscript::Index(last)) => last.saturating_add(1),
            _ => 0,
        }
    }
}

pub const ARGUMENTS: &str = "arguments";
/// The stack of `pushd`.
pub const DIRECTORIES: &str = "directories";
/// Holds a success under `set -a`.
pub const EXPORTS_ALL: &str = "allexport";

#[derive(Clone)]
pub struct State {
    /// False once this path has left by `exit`, `return`, `break` or `continue`.
    pub running: bool,
    /// What was assumed on the way here.
    pub path: Rc<Vec<Assumption>>,
    pub names: Store,
    /// What the script wrote, by absolute path.
    pub files: Store,
    pub status: Choice,
    /// What is left of standard input.
    pub input: Choice,
    /// What was printed since capturing began.
    pub output: Choice,
    /// Where `Interpreter::compute` collects its result.
    pub scratch: Choice,
    /// Whether code that could not be read may have set variables.
    pub open: bool,
}

impl Default for State {
    fn default() -> Self {
        Self {
            running: true,
            path: Rc::default(),
            names: Store::default(),
            files: Store::default(),
            status: Choice::Is(Item::SUCCESS),
            input: Choice::Is(Item::Absent),
            output: Choice::Is(Item::Absent),
            scratch: Choice::Is(Item::Absent),
            open: false,
        }
    }
}

impl State {
    pub fn assume(&mut self, assumption: Assumption) {
        Rc::make_mut(&mut self.path).push(assumption);
    }

    /// Joins a path that parted from this one earlier. Several are joined from the latest to the earliest,
    /// so that what each assumed need only tell it from those that went on.
    pub fn merge(&mut self, earlier: Self) {
        if !earlier.running {
            return;
        }
        if !self.running {
            *self = earlier;
            return;
        }
        let shared = self.path.iter().zip(earlier.path.iter()).take_while(|(ours, theirs)| ours == theirs).count();
        let own = earlier.path.get(shared..).unwrap_or_default();
        let opposed = own.iter().find(|made| self.path.contains(&made.negated()));
        let guard: Rc<[Assumption]> = opposed.map_or(own, std::slice::from_ref).into();

        self.names.merge(&guard, &earlier.names);
        self.files.merge(&guard, &earlier.files);
        self.status = Choice::when(&guard, &earlier.status, &self.status);
        self.input = Choice::when(&guard, &earlier.input, &self.input);
        self.output = Choice::when(&guard, &earlier.output, &self.output);
        self.scratch = Choice::when(&guard, &earlier.scratch, &self.scratch);
        self.open |= earlier.open;
        Rc::make_mut(&mut self.path).truncate(shared);
    }
}
