//! What a pull request does to the changelog.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::entry::one_or_many;
use crate::facts::{Files, Sides};
use crate::launch::Scenario;
use crate::launch::names::NAMES;
use crate::syntax::text::wildcard_match;
use crate::syntax::yaml::{self, Data, Document, Node};
use crate::syntax::{Location, Problem, Word};

const LINK: &str = "pr-link";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Change {
    pub added: Vec<Item>,
    /// Old entries of which only the link changed.
    pub relinked: Vec<Item>,
    /// Old entries that now say something else, as they are at the head.
    pub reworded: Vec<Item>,
    /// Old entries that are gone. Their lines are those of the merge base.
    pub removed: Vec<Item>,
    /// Whether every old line is still at the start of the file.
    pub appended: bool,
    /// Why the file cannot be read whole at the head.
    pub problem: Option<Problem>,
    /// The repository that the last old entry links to, which has another name if it was renamed since.
    pub repository_before: Option<String>,
}

/// One entry of the changelog.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    pub at: Location,
    /// Patterns, in which `*` stands for anything.
    pub config_keys: Vec<Word>,
    pub link: Option<Word>,
    /// Every key of the entry, with its line.
    pub keys: Vec<Word>,
    /// Keys given twice, as when one entry is spliced into another.
    pub repeated_keys: Vec<Word>,
    /// All that the entry says, but for its link.
    pub content: Json,
}

/// The entries that `after` adds or rewords, in a form that is equal whatever their position, link and layout.
pub fn new_entries(before: &str, after: &str) -> Result<Vec<String>, Problem> {
    let change = Change::between("the changelog", before, after);
    if let Some(problem) = change.problem {
        return Err(problem);
    }
    let mut entries: Vec<_> =
        change.added.iter().chain(&change.reworded).map(|item| item.content.to_string()).collect();
    entries.sort();
    Ok(entries)
}

impl Change {
    pub fn of(sides: Sides, path: &str) -> Self {
        let Some(change) = sides.changes.iter().find(|change| change.path == path && change.before != change.after)
        else {
            return Self::default();
        };
        let text = |files: Files, path| if files.exists(path) { files.read(path) } else { Ok("".into()) };
        match text(sides.head, path) {
            Ok(after) => Self::between(path, &text(sides.base, change.old_path()).unwrap_or_default(), &after),
            Err(problem) => Self { problem: Some(problem), ..Self::default() },
        }
    }

    pub fn between(path: &str, before: &str, after: &str) -> Self {
        let (old, new) = yaml::parse_differences(path, before, after);
        let (mut removed, mut added) = (items(path, &old), items(path, &new));
        // Each old entry is paired with the closest new one, the surest kind of likeness first.
        let mut pair = |alike: fn(&Item, &Item) -> bool| -> Vec<Item> {
            let mut take = |item: &Item| removed.iter().position(|old| alike(old, item)).map(|at| removed.remove(at));
            added.extract_if(.., |item| take(item).is_some()).collect()
        };
        pair(|old, new| old.content == new.content && old.link_text() == new.link_text());
        let relinked = pair(|old, new| old.content == new.content);
        let reworded = pair(|old, new| {
            old.link_text() == new.link_text() && old.content.get("config-keys") == new.content.get("config-keys")
        });
        let shapeless = new.parts.iter().find(|part| !matches!(part.node.data, Data::List(_) | Data::Null));
        let not_a_list = shapeless.map(|part| {
            Problem::new(Location::new(path, part.lines_before + part.node.line), "expected a list of entries")
        });
        Self {
            added,
            relinked,
            reworded,
            removed,
            appended: after.starts_with(before.trim_end()),
            problem: new.problem.or(not_a_list),
            repository_before: before.lines().rev().find_map(linked_repository).map(str::to_owned),
        }
    }

    pub fn is_empty(&self) -> bool {
        [&self.added, &self.relinked, &self.reworded, &self.removed].iter().all(|items| items.is_empty())
            && self.problem.is_none()
    }

    /// The new entries that select a config key. One that announces a retirement asks for no sweep.
    pub fn selecting<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a Item> {
        self.added.iter().filter(move |item| item.selects(key) && !item.says("retired"))
    }
}

impl Item {
    pub fn selects(&self, key: &str) -> bool {
        self.config_keys.iter().any(|pattern| wildcard_match(pattern.text(), key))
    }

    /// Whether `scenario-type` is absent or names this scenario.
    pub fn covers(&self, scenario: Scenario) -> bool {
        let Some(name) = NAMES.name_of(scenario) else { return true };
        match self.content.get("scenario-type") {
            Some(Json::Array(names)) => names.iter().any(|listed| listed == name),
            Some(Json::String(only)) => only == name,
            _ => true,
        }
    }

    /// Whether an option such as `append-only` or `evals-only` is on.
    pub fn says(&self, option: &str) -> bool {
        match self.content.get(option) {
            Some(Json::Bool(on)) => *on,
            Some(Json::String(word)) => ["true", "yes", "on"].iter().any(|on| word.eq_ignore_ascii_case(on)),
            _ => false,
        }
    }

    /// The line of a key, or of the entry if it lacks the key.
    pub fn line_of(&self, key: &str) -> &Location {
        self.keys.iter().find(|word| word.text() == key).map_or(&self.at, |word| &word.at)
    }

    pub fn link_text(&self) -> Option<&str> {
        self.link.as_ref().map(Word::text)
    }

    fn read(node: &Node, origin: &Location) -> Self {
        let at = |node: &Node| origin.with_line(origin.line + node.line);
        let word = |node: &Node| Some(Word::known(node.scalar()?, at(node)));
        let key = |(key, node): (&str, &Node)| Word::known(key, at(node));
        let mut content = node.to_json();
        content.as_object_mut().map(|map| map.remove(LINK));
        content.sort_all_objects();
        Self {
            at: at(node),
            config_keys: node.get("config-keys").map(one_or_many).unwrap_or_default().iter().filter_map(word).collect(),
            link: node.get(LINK).and_then(word),
            keys: node.entries().map(key).collect(),
            repeated_keys: node.entries().filter(|(_, node)| node.repeats_key).map(key).collect(),
            content,
        }
    }
}

fn linked_repository(line: &str) -> Option<&str> {
    let (_, path) = line.split_once(LINK)?.1.split_once("github.com/")?;
    Some(path.split_once("/pull/")?.0)
}

fn items(path: &str, document: &Document) -> Vec<Item> {
    let file = Location::new(path, 0);
    let nodes = document.parts.iter().flat_map(|part| part.node.items().iter().map(|node| (node, part.lines_before)));
    nodes.map(|(node, lines_before)| Item::read(node, &file.with_line(lines_before))).collect()
}
