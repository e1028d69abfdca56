//! Reading a policy file against the schema: what it says, on which lines, and what is wrong with its shape.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::{Map, Value as Json};

use super::schema;
use super::suggest::{or_else_listed, quoted};
use crate::syntax::yaml::{self, Data, Node};
use crate::syntax::{Location, Problem};

/// The values that a policy file sets.
pub struct Overlay {
    pub values: Json,
    /// By dotted key. The items of a list count from 0: `rules.0.ban`.
    pub origins: BTreeMap<String, Location>,
}

struct OverlayReader<'a> {
    path: &'a str,
    origins: BTreeMap<String, Location>,
    problems: Vec<Problem>,
}

impl Overlay {
    pub fn read(path: &str, text: &str) -> Result<Self, Vec<Problem>> {
        let root = yaml::parse(path, text).map_err(|problem| vec![problem])?;
        let mut reader = OverlayReader { path, origins: BTreeMap::new(), problems: Vec::new() };
        let values = reader.value("", &root, schema()).unwrap_or_else(|| Map::new().into());
        if reader.problems.is_empty() { Ok(Self { values, origins: reader.origins }) } else { Err(reader.problems) }
    }
}

/// Maps merge key by key. Anything else, a list included, replaces what was there.
pub fn apply_overrides(base: &mut Json, overlay: Json) {
    match (base, overlay) {
        (Json::Object(base), Json::Object(overlay)) => {
            overlay.into_iter().for_each(|(key, value)| apply_overrides(base.entry(key).or_insert(Json::Null), value));
        }
        (base, overlay) => *base = overlay,
    }
}

impl OverlayReader<'_> {
    /// `None` if the node sets nothing, or is wrong.
    fn value(&mut self, key: &str, node: &Node, schema: &Json) -> Option<Json> {
        let items = schema.get("items");
        let holds_maps = schema["type"] == "object" || items.is_some_and(|items| items["type"] == "object");
        let value = match (&node.data, items) {
            // A section whose lines are all commented out.
            (Data::Null, _) if holds_maps => return None,
            (Data::Map(_), _) if schema["type"] == "object" => self.map(key, node, schema),
            (Data::List(nodes), Some(items)) => self.list(key, nodes, items),
            (Data::Text(_), Some(items)) if !holds_maps => self.list(key, std::slice::from_ref(node), items),
            _ => scalar(key, node, schema).map_err(|message| self.refuse(node, message)).ok()?,
        };
        if !key.is_empty() {
            self.origins.insert(key.to_owned(), Location::new(self.path, node.line));
        }
        Some(value)
    }

    fn list(&mut self, key: &str, nodes: &[Node], items: &Json) -> Json {
        let nodes = nodes.iter().filter(|node| node.data != Data::Null).enumerate();
        nodes.filter_map(|(index, node)| self.value(&format!("{key}.{index}"), node, items)).collect()
    }

    fn map(&mut self, parent: &str, node: &Node, schema: &Json) -> Json {
        let mut values = Map::new();
        for (name, child) in node.entries() {
            let key = if parent.is_empty() { name.to_owned() } else { format!("{parent}.{name}") };
            let any_key = schema.get("additionalProperties").filter(|any| any.is_object());
            match schema["properties"].get(name).or(any_key) {
                None => self.refuse(child, unknown_key(parent, name, schema)),
                Some(_) if child.repeats_key => self.refuse(child, format!("{} is given twice", quoted(&key))),
                Some(schema) => values.extend(self.value(&key, child, schema).map(|value| (name.to_owned(), value))),
            }
        }
        values.into()
    }

    fn refuse(&mut self, node: &Node, message: String) {
        self.problems.push(Problem::new(Location::new(self.path, node.line), message));
    }
}

fn scalar(key: &str, node: &Node, schema: &Json) -> Result<Json, String> {
    let choices = schema["enum"].as_array().into_iter().flatten().filter_map(Json::as_str).collect_vec();
    let value = match (schema["type"].as_str(), node.scalar()) {
        (Some("integer"), _) => node.as_u64().map(Json::from),
        (Some("boolean"), Some(text)) => switch(&text).map(Json::from),
        (Some("number"), Some(text)) => text.trim().parse().ok().and_then(serde_json::Number::from_f64).map(Json::from),
        (Some("string"), Some(text)) if !choices.is_empty() => {
            let chosen = choices.iter().find(|choice| choice.eq_ignore_ascii_case(&text));
            let refusal =
                || format!("{} cannot be {}; {}", described(key), quoted(&text), or_else_listed(&text, &choices));
            Some(Json::from(*chosen.ok_or_else(refusal)?))
        }
        (Some("string"), _) => node.as_str().filter(|text| !text.trim().is_empty()).map(Json::from),
        _ => None,
    };
    value.ok_or_else(|| format!("{} must be {}, but is {}", described(key), expected(schema, &choices), found(node)))
}

/// The spellings that YAML 1.1 reads as booleans.
fn switch(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

fn unknown_key(parent: &str, name: &str, schema: &Json) -> String {
    let known = schema["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str).collect_vec();
    let hint = match home_of(name) {
        Some(home) if !known.iter().any(|key| key.eq_ignore_ascii_case(name)) => format!("it belongs {home}"),
        _ => or_else_listed(name, &known),
    };
    match parent {
        "" => format!("unknown key {}; {hint}", quoted(name)),
        "checks" => format!("unknown check {}; {hint}", quoted(name)),
        _ => format!("unknown key {} in {}; {hint}", quoted(name), described(parent)),
    }
}

/// Where a key that was indented wrongly is known, if that is one place.
fn home_of(name: &str) -> Option<String> {
    let knows = |section: &Json| section.get("items").unwrap_or(section)["properties"].get(name).is_some();
    let sections = schema()["properties"].as_object()?.iter().filter(|(_, section)| knows(section));
    let homes = sections.map(|(key, _)| format!("under {}", quoted(key)));
    homes.chain(knows(schema()).then(|| "at the top level".to_owned())).exactly_one().ok()
}

/// A key without the positions of list items, which the line already tells.
fn described(key: &str) -> String {
    match key {
        "" => "the policy".to_owned(),
        _ => quoted(&key.split('.').filter(|part| part.parse::<usize>().is_err()).join(".")),
    }
}

fn expected(schema: &Json, choices: &[&str]) -> String {
    match schema["type"].as_str() {
        _ if !choices.is_empty() => format!("one of {}", choices.join(", ")),
        Some("object") => "a map of keys to values".to_owned(),
        Some("boolean") => "true or false".to_owned(),
        Some("integer") => "a whole number".to_owned(),
        Some("number") => "a number".to_owned(),
        Some("string") => "text".to_owned(),
        _ => "a list".to_owned(),
    }
}

fn found(node: &Node) -> String {
    match (&node.data, node.scalar().filter(|text| !text.trim().is_empty())) {
        (Data::List(_), _) => "a list".to_owned(),
        (Data::Map(_), _) => "a map".to_owned(),
        (Data::Int(_) | Data::Float(_), Some(number)) => format!("the number {number}"),
        (_, Some(text)) => quoted(&text),
        (_, None) => "empty".to_owned(),
    }
}
