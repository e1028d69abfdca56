//! Command lines and YAML maps, read into settings.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::catalog::{Catalog, Position};
use super::json;
use super::spelling::Name;
use crate::launch::{Engine, Server, Setting, Settings};
use crate::syntax::yaml::{self, Data, Node};
use crate::syntax::{Location, Value, Word};

const CONFIG_FILE: &str = "config";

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
    let catalog = Catalog::of(engine);
    let (given, mut unread) = split_flags(catalog, argv);
    (resolve_repeats(catalog, given, &mut unread), unread)
}

/// As [`from_argv`], on top of the file that `--config` names. `read_file` gives `None` if it cannot be read.
pub fn from_command(
    engine: Engine,
    argv: &[Word],
    read_file: impl FnOnce(&Setting) -> Option<Settings>,
) -> (Settings, Vec<Word>) {
    let catalog = Catalog::of(engine);
    let (given, mut unread) = split_flags(catalog, argv);
    let flags: BTreeSet<_> = given.iter().map(|one| one.name.flag.clone()).collect();
    let typed = resolve_repeats(catalog, given, &mut unread);
    let Some(config) = typed.get(CONFIG_FILE) else { return (typed, unread) };
    let Some(from_file) = read_file(config) else {
        unread.push(Word { value: Value::Unknown(config.value.to_string()), at: config.at.clone() });
        return (typed, unread);
    };
    let is_replaced = |name: &str| name.split_once('.').is_some_and(|(flag, _)| flags.contains(flag));
    let kept = from_file.iter().filter(|setting| !(catalog.flags_replace_config && is_replaced(&setting.name)));
    (kept.chain(typed.iter()).cloned().collect(), unread)
}

/// Moves the variables that a server's config sets, as TRT-LLM's `env_overrides` does, into its environment.
pub fn move_variables(server: &mut Server) {
    let Some(key) = &Catalog::of(server.engine).variables_key else { return };
    let mut args = Settings::default();
    for setting in server.args.iter().cloned() {
        match setting.name.strip_prefix(key).and_then(|rest| rest.strip_prefix('.')).map(str::to_owned) {
            Some(name) => server.env.set(Setting { name, ..setting }),
            None => args.set(setting),
        }
    }
    server.args = args;
}

fn split_flags(catalog: &Catalog, argv: &[Word]) -> (Vec<Given>, Vec<Word>) {
    let (mut given, mut unread, mut assigned) = (Vec::<Given>::new(), Vec::new(), Vec::new());
    let mut wants_model = match catalog.positional_model {
        Some(Position::First) => {
            let mut flags = argv.iter().filter_map(split_flag);
            argv.first().is_some_and(|first| !first.text().starts_with('-'))
                && !flags.any(|(typed, _)| catalog.name(typed).flag == "model")
        }
        position => position.is_some(),
    };
    let mut words = argv.iter().filter(|word| !word.text().is_empty()).peekable();
    while let Some(word) = words.next() {
        let Some((typed, attached)) = split_flag(word) else {
            let is_model = wants_model && !word.text().starts_with('-');
            if word.value.known().is_none() && (!is_model || argv.len() == 1) {
                unread.push(word.clone());
            }
            if is_model {
                given.push(Given::new(catalog.name("model"), word.clone()));
                wants_model = false;
            }
            continue;
        };
        let name = catalog.name(typed);
        wants_model &= name.flag != "model";
        let is_known_value = |word: &&Word| !looks_like_flag(word.text()) && word.value.known().is_some();
        let first = attached.or_else(|| match catalog.is_switch(&name) {
            true => words.next_if(|word| is_known_value(word) && !wants_model && !name.negated).cloned(),
            false => words.next_if(|word| !looks_like_flag(word.text())).cloned(),
        });
        let mut value = first.unwrap_or_else(|| Word::known((!name.negated).to_string(), word.at.clone()));
        while let Some(more) = words.next_if(|word| is_known_value(word) && !wants_model && !name.negated) {
            let (Value::Known(text) | Value::Unknown(text)) = &mut value.value;
            text.extend([" ", more.text()]);
        }
        if catalog.set_flag.as_ref() != Some(&name.flag) {
            given.push(Given { name, value, at: word.at.clone() });
        } else if !add_assignment(catalog, &value, &word.at, &mut assigned) {
            unread.push(value);
        }
    }
    given.append(&mut assigned);
    (given, unread)
}

/// The `PATH=VALUE` of TRT-LLM's `--set`, whose value is YAML. False if the path cannot be read.
fn add_assignment(catalog: &Catalog, word: &Word, at: &Location, given: &mut Vec<Given>) -> bool {
    let Some((path, text)) = word.text().split_once('=').filter(|(path, _)| !path.contains('$')) else { return false };
    let parsed = word.value.known().and_then(|_| yaml::parse(&at.path, text).ok());
    let value = match parsed {
        Some(node) => Value::Known(node.scalar().unwrap_or_else(|| node.to_json().to_string())),
        None => Value::Unknown(text.to_owned()),
    };
    given.push(Given { name: catalog.name(path), value: Word { value, at: word.at.clone() }, at: at.clone() });
    true
}

/// The settings of a YAML map of flags without dashes. `file` names the file, and is added to no line.
pub fn from_yaml(engine: Engine, map: &Node, file: &Location) -> Settings {
    let catalog = Catalog::of(engine);
    let mut given = Vec::new();
    for (typed, node) in map.entries() {
        // What turns the map into a command line writes dashes, whatever the engine itself would accept.
        let name = catalog.name(&if catalog.separator.is_none() { typed.replace('_', "-") } else { typed.to_owned() });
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
    resolve_repeats(catalog, given, &mut Vec::new())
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
fn resolve_repeats(catalog: &Catalog, given: Vec<Given>, unread: &mut Vec<Word>) -> Settings {
    let dotted: BTreeSet<_> = given.iter().filter(|one| one.name.key.is_some()).map(|one| &one.name.flag).collect();
    let last: BTreeMap<_, _> = given.iter().enumerate().map(|(index, one)| (&one.name.flag, index)).collect();
    let mut settings = Settings::default();
    for (index, Given { name, value: word, at }) in given.iter().enumerate() {
        let is_replaced = dotted.contains(&name.flag) || last.get(&name.flag) != Some(&index);
        // `--set` merges each value into what is there.
        if name.key.is_none() && is_replaced && catalog.set_flag.is_none() {
            continue;
        }
        let mut set = |name: &str, value: Value| {
            let value_at = (word.at != *at).then(|| word.at.clone());
            settings.set(Setting { value_at, ..Setting::new(catalog.alias(name), value, at.clone()) });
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
