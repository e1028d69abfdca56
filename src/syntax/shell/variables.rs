//! Reading and setting variables.

use std::rc::Rc;

use compact_str::CompactString;

use super::choice::Choice;
use super::fields::Purpose;
use super::interpreter::{Attempt, Interpreter};
use super::state::{ARGUMENTS, Array, EXPORTS_ALL, Item, Subscript};
use super::store::Space;
use super::text::{Content, Text, without_segments};
use super::{Variable, limits};
use crate::syntax::Value;

/// Bash sets these itself, to what static analysis cannot know.
const DYNAMIC: [&str; 13] = [
    "SECONDS",
    "RANDOM",
    "BASHPID",
    "PPID",
    "UID",
    "EUID",
    "HOSTNAME",
    "LINENO",
    "PIPESTATUS",
    "FUNCNAME",
    "EPOCHSECONDS",
    "EPOCHREALTIME",
    "BASH_VERSION",
];

/// Values that were replaced for a while.
pub type Hidden = Vec<(Space, CompactString, Choice)>;

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

impl Interpreter<'_> {
    pub fn variable(&self, name: &str) -> Attempt<Item> {
        if !self.unwatched && self.options.watch.as_ref().is_some_and(|watch| watch.variable == name) {
            self.read_watched.set(true);
        }
        Ok(match self.read(self.state.names.get(Space::Variable, name))? {
            Item::Reference(target) => {
                self.read_watched.set(true);
                self.read(self.state.names.get(Space::Variable, &target))?
            }
            Item::Absent if name == "BASH_SOURCE" => {
                let names = std::iter::once(&self.code.name).chain(self.calls.iter().rev().map(|call| &call.caller));
                Item::list(names.map(|name| Text::unplaced(&**name)))
            }
            Item::Absent if DYNAMIC.contains(&name) => Item::Unknown,
            item => item,
        })
    }

    pub fn receive(&mut self, variables: &[Variable]) {
        for Variable { name, value, at, exported } in variables {
            let string = match value {
                Value::Known(string) => without_segments(string),
                Value::Unknown(label) => self.segments.open(&without_segments(label), Content::NotEmpty).to_string(),
            };
            let at = at.as_ref().map(|at| self.paths.position(at));
            self.set_text(name, at.map_or_else(|| Text::unplaced(&string), |at| Text::new(&string, at)));
            self.export(name, *exported);
        }
    }

    /// Accounts for code that runs in this shell and cannot be read.
    pub fn pass_unread_code(&mut self) {
        match &self.options.unread_sets {
            Some(variables) => self.receive(variables),
            None => self.state.open = true,
        }
    }

    pub fn arguments(&mut self) -> Attempt<Vec<Text>> {
        Ok(match self.read(self.state.names.get(Space::Shell, ARGUMENTS))? {
            Item::Unknown => vec![self.segments.text("${@}", Content::Any)],
            item => item.elements(),
        })
    }

    pub fn set_arguments(&mut self, arguments: Item) {
        self.state.names.set(Space::Shell, ARGUMENTS, Choice::Is(arguments));
    }

    pub fn set_text(&mut self, name: &str, text: Text) {
        self.set_variable(name, Item::text(text));
    }

    pub fn set_variable(&mut self, name: &str, item: Item) {
        // `set -x` expands this before each command.
        if let ("PS4", Item::Text(prompt)) = (name, &item) {
            self.run_trap(&prompt.derive(format!(": \"{}\"", prompt.as_str())));
        }
        match self.state.names.get(Space::Variable, name) {
            Choice::Is(Item::Reference(target)) => {
                self.state.names.set(Space::Variable, &target.clone(), Choice::Is(item))
            }
            _ => self.state.names.set(Space::Variable, name, Choice::Is(item)),
        }
        let exports_all = *self.state.names.get(Space::Shell, EXPORTS_ALL).any(&self.state.path) == Item::SUCCESS;
        if exports_all && !matches!(name, "PWD" | "OLDPWD") {
            self.export(name, true);
        }
    }

    pub fn export(&mut self, name: &str, exported: bool) {
        self.state.names.set(Space::Export, name, Choice::Is(if exported { Item::SUCCESS } else { Item::Absent }));
    }

    /// What `name` is now, to be put back later.
    pub fn hide(&self, name: &str) -> [(Space, CompactString, Choice); 2] {
        [Space::Variable, Space::Export].map(|space| (space, name.into(), self.state.names.get(space, name).clone()))
    }

    pub fn restore(&mut self, hidden: Hidden) {
        hidden.into_iter().rev().for_each(|(space, name, value)| self.state.names.set(space, &name, value));
    }

    /// `None` if static analysis cannot tell which element is meant.
    pub fn subscript(&mut self, array: &Array, source: &str) -> Attempt<Option<Subscript>> {
        if array.associative {
            let key = self.expand_text(Purpose::Whole, source, self.at)?;
            return Ok(key.known().map(|key| Subscript::Key(key.to_owned())));
        }
        let from_start = |index: i64| if index < 0 { index.saturating_add(array.next_index()) } else { index };
        Ok(self.arithmetic(source)?.map(from_start).map(Subscript::Index))
    }

    pub fn set_element(&mut self, name: &str, subscript: Option<Subscript>, text: Text) -> Attempt<()> {
        let item = self.variable(name)?;
        match subscript.filter(|_| item != Item::Unknown) {
            Some(subscript) => {
                let mut array = Array::clone(&item.to_array());
                array.entries.insert(subscript, Rc::new(text));
                self.set_array(name, array);
            }
            None => self.set_variable(name, Item::Unknown),
        }
        Ok(())
    }

    pub fn set_array(&mut self, name: &str, array: Array) {
        if array.entries.len() > limits::WORDS {
            self.exceed(limits::WORDS, "elements in one array");
        }
        self.spend(array.entries.len() / limits::BYTES_PER_UNIT);
        self.set_variable(name, Item::Array(Rc::new(array)));
    }
}
