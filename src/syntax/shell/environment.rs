//! The exported variables of each step. Few change between steps, so only those are read again.

use std::collections::BTreeMap;
use std::rc::Rc;

use compact_str::CompactString;

use super::choice::{Assumption, Choice};
use super::interpreter::{Attempt, Interpreter};
use super::state::Item;
use super::store::{Entry, Space, Store};
use crate::syntax::{Value, Word};

/// Variables in the order of their names. Copies share their memory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Environment(Rc<Vec<Rc<(CompactString, Word)>>>);

impl Environment {
    pub fn get(&self, name: &str) -> Option<&Word> {
        self.index_of(name).ok().map(|index| &self.0[index].1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Word)> {
        self.0.iter().map(|variable| (variable.0.as_str(), &variable.1))
    }

    fn index_of(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|variable| variable.0.as_str().cmp(name))
    }

    fn set(&mut self, name: &str, word: Option<Word>) {
        match (self.index_of(name), word) {
            (Ok(index), Some(word)) if self.0[index].1 == word => {}
            (Ok(index), Some(word)) => Rc::make_mut(&mut self.0)[index] = Rc::new((name.into(), word)),
            (Err(index), Some(word)) => Rc::make_mut(&mut self.0).insert(index, Rc::new((name.into(), word))),
            (Ok(index), None) => drop(Rc::make_mut(&mut self.0).remove(index)),
            (Err(_), None) => {}
        }
    }
}

/// The environment of the latest step, and what it was read from.
#[derive(Default)]
pub struct LastEnvironment {
    environment: Environment,
    names: Store,
    path: Rc<Vec<Assumption>>,
    /// The variables that depend on the path, each with the value that it got.
    undecided: BTreeMap<CompactString, Item>,
}

impl Interpreter<'_> {
    /// Where undecided branches disagree, it holds any value that this path allows.
    pub fn environment(&mut self) -> Environment {
        let last = &self.last_environment;
        let written = last.names.written_apart(&self.state.names);
        let is_exported = |name: &str| !matches!(self.state.names.get(Space::Export, name), Choice::Is(Item::Absent));
        let matters = |entry: &&Rc<Entry>| {
            entry.space == Space::Export || entry.space == Space::Variable && is_exported(&entry.name)
        };
        let mut stale: Vec<_> = written.iter().filter(matters).map(|entry| entry.name.clone()).collect();
        if last.path != self.state.path {
            let changed = last.undecided.iter().filter(|(name, item)| self.exported(name) != *item);
            stale.extend(changed.map(|(name, _)| name.clone()));
        }
        stale.sort_unstable();
        stale.dedup();
        self.spend((stale.len() + self.last_environment.undecided.len()) / 16);
        stale.into_iter().for_each(|name| self.read_again(name));
        let last = &mut self.last_environment;
        (last.names, last.path) = (self.state.names.clone(), self.state.path.clone());
        last.environment.clone()
    }

    /// The values of this very path.
    pub fn paired_environment(&mut self) -> Attempt<Environment> {
        let mut names = self.state.names.names(Space::Export);
        self.spend(names.len() / 16);
        names.sort_unstable();
        let mut variables = Vec::with_capacity(names.len());
        for name in names {
            if self.read(self.state.names.get(Space::Export, &name))? != Item::Absent {
                let item = self.read(self.state.names.get(Space::Variable, &name))?;
                variables.extend(self.exported_word(&name, &item).map(|word| Rc::new((name, word))));
            }
        }
        Ok(Environment(Rc::new(variables)))
    }

    fn read_again(&mut self, name: CompactString) {
        let item = self.exported(&name).clone();
        let word = self.exported_word(&name, &item);
        let is_undecided = match self.state.names.get(Space::Export, &name) {
            Choice::Is(Item::Absent) => false,
            Choice::Is(_) => matches!(self.state.names.get(Space::Variable, &name), Choice::When(_)),
            Choice::When(_) => true,
        };
        let last = &mut self.last_environment;
        last.environment.set(&name, word);
        if is_undecided {
            last.undecided.insert(name, item);
        } else {
            last.undecided.remove(&name);
        }
    }

    fn exported(&self, name: &str) -> &Item {
        match self.state.names.get(Space::Export, name).any(&self.state.path) {
            absent @ Item::Absent => absent,
            _ => self.state.names.get(Space::Variable, name).any(&self.state.path),
        }
    }

    fn exported_word(&self, name: &str, item: &Item) -> Option<Word> {
        match item {
            Item::Text(text) => Some(self.word(text)),
            Item::Unknown => Some(Word { value: Value::Unknown(format!("${{{name}}}")), at: self.location() }),
            _ => None,
        }
    }
}
