//! Command lines and YAML maps, read into settings.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::dialect::{Dialect, Name};
use super::json;
use crate::launch::{Engine, Setting, Settings};
use crate::syntax::yaml::{Data, Node};
use crate::syntax::{Location, Value, Word};

/// One flag as given, before later ones replace it.
struct Given {
    name: Name,
    value: Word,
    /// The line of the flag. A finding points here, not at the variable that supplied the value.
    at: Location,
}

impl Given {
    fn new(name: Name, value: Word) -> Self {
        Self { name, at: value.at.clone(), value }
    }
}

/// The settings of a command line, given the words after the program (`vllm serve`), and the words that may hide flags.
pub fn from_argv(engine: Engine, argv: &[Word]) -> (Settings, Vec<Word>) {
    let dialect = Dialect::of(engine);
    let (mut given, mut unread) = (Vec::<Given>::new(), Vec::new());
    let mut wants_model = dialect.positional_model;
    let mut words = argv.iter().filter(|word| !word.text().is_empty()).peekable();
    while let Some(word) = words.next() {
        let Some((typed, attached)) = split_flag(word) else {
            let is_model = wants_model && !word.text().starts_with('-');
            if word.value.known().is_none() && (!is_model || argv.len() == 1) {
                unread.push(word.clone());
            }
            if is_model {
                given.push(Given::new(dialect.name("model"), word.clone()));
                wants_model = false;
            }
            continue;
        };
        let name = dialect.name(typed);
        wants_model &= name.flag != "model";
        let is_known_value = |word: &&Word| !looks_like_flag(word.text()) && word.value.known().is_some();
        let first = attached.or_else(|| match dialect.is_switch(&name) {
            true => words.next_if(|word| is_known_value(word) && !wants_model && !name.negated).cloned(),
            false => words.next_if(|word| !looks_like_flag(word.text())).cloned(),
        });
        let mut value = first.unwrap_or_else(|| Word::known((!name.negated).to_string(), word.at.clone()));
        while let Some(more) = words.next_if(|word| is_known_value(word) && !wants_model && !name.negated) {
            let (Value::Known(text) | Value::Unknown(text)) = &mut value.value;
            text.extend([" ", more.text()]);
        }
        given.push(Given { name, value, at: word.at.clone() });
    }
    let settings = resolve_repeats(dialect, given, &mut unread);
    (settings, unread)
}

/// The settings of a YAML map of flags without dashes. `file` names the file, and is added to no line.
pub fn from_yaml(engine: Engine, map: &Node, file: &Location) -> Settings {
    let dialect = Dialect::of(engine);
    let mut given = Vec::new();
    for (typed, node) in map.entries() {
        // What turns the map into a command line writes dashes, whatever the engine itself would accept.
        let name = dialect.name(&if dialect.separator.is_none() { typed.replace('_', "-") } else { typed.to_owned() });
        let at = node.location(file);
        match &node.data {
            Data::Bool(true) if name.negated => given.push(Given::new(name, Word::known("false", at))),
            _ if name.negated => {}
            Data::List(items) if items.iter().all(|item| item.scalar().is_some()) => {
                given.push(Given::new(name, Word::known(items.iter().filter_map(Node::scalar).join(" "), at)));
            }
            _ => add_leaves(name, node, file, &mut given),
        }
    }
    resolve_repeats(dialect, given, &mut Vec::new())
}

fn add_leaves(name: Name, node: &Node, file: &Location, given: &mut Vec<Given>) {
    for (inner, child) in node.entries() {
        let key = name.key.as_ref().map_or_else(|| inner.to_owned(), |key| format!("{key}.{inner}"));
        add_leaves(Name { flag: name.flag.clone(), key: Some(key), negated: false }, child, file, given);
    }
    if !matches!(node.data, Data::Null | Data::Map(_)) {
        let text = node.scalar().unwrap_or_else(|| node.to_json().to_string());
        given.push(Given::new(name, Word::known(text, node.location(file))));
    }
}

fn looks_like_flag(text: &str) -> bool {
    text.starts_with("--") || text.strip_prefix('-').is_some_and(|rest| rest.starts_with(char::is_alphabetic))
}

/// The name of a flag, and the value attached to it: `--a=1`, `-O3`.
fn split_flag(word: &Word) -> Option<(&str, Option<Word>)> {
    let text = word.text();
    let level = text.strip_prefix("-O").filter(|level| level.parse::<u8>().is_ok()).map(|level| ("-O", level));
    let (typed, attached) = level.or_else(|| text.split_once('=')).map_or((text, None), |(a, b)| (a, Some(b)));
    let is_name = |letter: char| letter.is_alphanumeric() || "-_.+".contains(letter);
    if !looks_like_flag(typed) || typed.trim_start_matches('-').is_empty() || !typed.chars().all(is_name) {
        return None;
    }
    let value = |text: &str| match word.value {
        Value::Known(_) => Value::Known(text.to_owned()),
        Value::Unknown(_) => Value::Unknown(text.to_owned()),
    };
    Some((typed, attached.map(|text| Word { value: value(text), at: word.at.clone() })))
}

/// The last value of a flag replaces earlier ones whole, and dotted flags replace a whole value in any position.
fn resolve_repeats(dialect: &Dialect, given: Vec<Given>, unread: &mut Vec<Word>) -> Settings {
    let dotted: HashSet<_> = given.iter().filter(|one| one.name.key.is_some()).map(|one| &one.name.flag).collect();
    let last: HashMap<_, _> = given.iter().enumerate().map(|(index, one)| (&one.name.flag, index)).collect();
    let mut settings = Settings::default();
    for (index, Given { name, value: word, at }) in given.iter().enumerate() {
        if name.key.is_none() && (dotted.contains(&name.flag) || last.get(&name.flag) != Some(&index)) {
            continue;
        }
        let mut set = |name: &str, value: Value| {
            let value_at = (word.at != *at).then(|| word.at.clone());
            settings.set(Setting { value_at, ..Setting::new(dialect.alias(name), value, at.clone()) });
        };
        let name = name.dotted();
        if let Some(object) = json::flatten(&word.value) {
            unread.extend(object.open.then(|| word.clone()));
            object.leaves.into_iter().for_each(|(key, value)| set(&format!("{name}.{key}"), value));
        } else if let (Some(list), Some(items)) = (name.strip_suffix('+'), word.value.known()) {
            set(list, Value::Known(serde_json::Value::from_iter(items.split(',')).to_string()));
        } else {
            set(name.trim_end_matches('+'), word.value.clone());
        }
    }
    settings
}
