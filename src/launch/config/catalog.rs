//! The entries of all master configs at one commit.

use std::cell::OnceCell;

use indexmap::IndexMap;

use super::Entry;
use crate::facts::Files;
use crate::policy::Policy;
use crate::syntax::yaml::{self, Data, Node, Part};
use crate::syntax::{Location, Problem};

#[derive(Default)]
pub struct Catalog {
    items: IndexMap<String, Item>,
    /// What could not be read. The other entries of a broken file are still listed.
    pub problems: Vec<Problem>,
}

/// Most entries of the merge base are only compared, so an `Entry` is built when it is first asked for.
struct Item {
    part: Part,
    origin: Location,
    entry: OnceCell<Entry>,
}

impl Catalog {
    pub fn load(files: Files, policy: &Policy) -> Self {
        let masters = policy.paths.masters(files.tree);
        files.prefetch(&masters);
        let mut catalog = Self::default();
        for path in &masters {
            match files.read(path) {
                Ok(text) => catalog.add(path, &text),
                Err(problem) => catalog.problems.push(problem),
            }
        }
        catalog
    }

    pub fn get(&self, key: &str) -> Option<&Entry> {
        let item = self.items.get(key)?;
        let node = item.part.node.get(key)?;
        Some(item.entry.get_or_init(|| Entry::read(key, node, &item.origin)))
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.items.keys().map(String::as_str)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.keys().filter_map(|key| self.get(key))
    }

    /// Whether `other` holds the same data under this key, wherever and however it is written.
    pub fn agrees_with(&self, other: &Catalog, key: &str) -> bool {
        match (self.node(key), other.node(key)) {
            (Some(ours), Some(theirs)) => std::ptr::eq(ours, theirs) || ours == theirs,
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        }
    }

    fn node(&self, key: &str) -> Option<&Node> {
        self.items.get(key)?.part.node.get(key)
    }

    fn add(&mut self, path: &str, text: &str) {
        let document = yaml::parse_in_sections(path, text);
        self.problems.extend(document.problem);
        let file = Location::new(path, 0);
        for part in document.parts {
            let origin = file.with_line(part.lines_before);
            let problem = |node: &Node, message: String| Problem::new(file.with_line(origin.line + node.line), message);
            if !matches!(part.node.data, Data::Map(_) | Data::Null) {
                self.problems.push(problem(&part.node, "expected a map from config keys to entries".to_owned()));
            }
            for (key, node) in part.node.entries() {
                if !node.is_map() {
                    self.problems.push(problem(node, format!("the entry {key} is not a map")));
                    continue;
                }
                let item = Item { part: part.clone(), origin: origin.clone(), entry: OnceCell::new() };
                // Within a file the last key wins. Across files, either entry would hide the other.
                if let Some(other) = self.items.insert(key.to_owned(), item)
                    && other.origin.path != file.path
                {
                    let line = other.part.node.get(key).map_or(1, |node| other.origin.line + node.line);
                    self.problems.push(Problem::new(other.origin.with_line(line), format!("{key} is also in {path}")));
                    self.problems.push(problem(node, format!("{key} is also in {}", other.origin.path)));
                }
            }
        }
    }
}
