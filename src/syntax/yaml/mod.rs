//! YAML as a tree whose nodes know their lines. As in PyYAML, the last of two equal keys wins.

mod merge;
mod sections;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

pub use sections::{Document, Part, parse_differences, parse_in_sections};

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value as Json;
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy, Spanned};

use super::text::without_bom;
use super::{Location, Problem};

/// Nodes are equal when their data is, wherever they are.
#[derive(Clone, Debug)]
pub struct Node {
    pub data: Data,
    /// The line of the node's key, or of the node itself where it has none.
    pub line: u32,
    /// Whether this node replaced an earlier one under the same key.
    pub repeats_key: bool,
    /// The node's own file, in a tree that was merged from several.
    origin: Option<Arc<str>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    List(Vec<Node>),
    Map(IndexMap<String, Node>),
}

pub fn parse(path: &str, text: &str) -> Result<Node, Problem> {
    let options = serde_saphyr::options! {
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        strict_booleans: true,
        with_snippet: false,
        // The parser refuses to hold more than about a thousand comment lines in a row.
        emit_comments: false,
        // A short commit id such as 12e4567 overflows as a number.
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        leading_zero_numbers_as_strings: true,
        // Real recipes use one anchor 150 times. The node and byte budgets still refuse an alias bomb.
        budget: serde_saphyr::budget! { enforce_alias_anchor_ratio: false },
    };
    serde_saphyr::from_str_with_options(without_bom(text), options).map_err(|error| {
        let line = error.location().map_or(1, |location| location.line().max(1) as u32);
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        Problem::new(Location::new(path, line), format!("not valid YAML: {cause}"))
    })
}

impl Node {
    pub fn new(data: Data, line: u32) -> Self {
        Self { data, line, repeats_key: false, origin: None }
    }

    /// Where the node is: in `file`, unless it was merged in from another.
    pub fn location(&self, file: &Location) -> Location {
        Location::new(self.origin.as_ref().unwrap_or(&file.path).clone(), self.line)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        match &self.data {
            Data::Map(map) => map.get(key),
            _ => None,
        }
    }

    /// The node at a dotted path such as `roles.decode.args`.
    pub fn at(&self, path: &str) -> Option<&Node> {
        path.split('.').try_fold(self, Node::get)
    }

    /// The pairs of a map; nothing for any other node.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Node)> {
        let map = if let Data::Map(map) = &self.data { Some(map) } else { None };
        map.into_iter().flatten().map(|(key, node)| (key.as_str(), node))
    }

    /// The items of a list; nothing for any other node.
    pub fn items(&self) -> &[Node] {
        if let Data::List(items) = &self.data { items } else { &[] }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Data::Text(text) = &self.data { Some(text) } else { None }
    }

    /// Any scalar but null, as text.
    pub fn scalar(&self) -> Option<String> {
        match &self.data {
            Data::Bool(value) => Some(value.to_string()),
            Data::Int(value) => Some(value.to_string()),
            Data::Float(value) => Some(format!("{value:?}")),
            Data::Text(text) => Some(text.clone()),
            Data::Null | Data::List(_) | Data::Map(_) => None,
        }
    }

    /// The scalar at a dotted path, as text.
    pub fn text_at(&self, path: &str) -> Option<String> {
        self.at(path)?.scalar()
    }

    pub fn is_map(&self) -> bool {
        matches!(self.data, Data::Map(_))
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Data::Bool(value) = self.data { Some(value) } else { None }
    }

    pub fn as_u64(&self) -> Option<u64> {
        self.scalar()?.parse().ok()
    }

    pub fn as_f64(&self) -> Option<f64> {
        self.scalar()?.parse().ok()
    }

    /// Every value under a map that is neither a map nor null, by its dotted path. Keys in `skip` are left out.
    pub fn leaves(&self, skip: &[&str]) -> Vec<(String, &Node)> {
        let mut leaves = Vec::new();
        for (key, node) in self.entries().filter(|(key, _)| !skip.contains(key)) {
            match node.data {
                Data::Null => {}
                Data::Map(_) => {
                    leaves.extend(node.leaves(skip).into_iter().map(|(path, leaf)| (format!("{key}.{path}"), leaf)));
                }
                _ => leaves.push((key.to_owned(), node)),
            }
        }
        leaves
    }

    /// A scalar as text, and anything else as JSON.
    pub fn to_text(&self) -> String {
        self.scalar().unwrap_or_else(|| self.to_json().to_string())
    }

    pub fn to_json(&self) -> Json {
        match &self.data {
            Data::Null => Json::Null,
            Data::Bool(value) => Json::from(*value),
            Data::Int(value) => Json::from(*value),
            Data::Float(value) => Json::from(*value),
            Data::Text(text) => Json::from(text.as_str()),
            Data::List(items) => items.iter().map(Node::to_json).collect(),
            Data::Map(map) => map.iter().map(|(key, node)| (key.clone(), node.to_json())).collect(),
        }
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.data == other.data
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = Spanned::<Data>::deserialize(deserializer)?;
        Ok(Node::new(spanned.value, spanned.defined.line().max(1) as u32))
    }
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DataVisitor)
    }
}

struct DataVisitor;

impl<'de> Visitor<'de> for DataVisitor {
    type Value = Data;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    fn visit_unit<E>(self) -> Result<Data, E> {
        Ok(Data::Null)
    }

    fn visit_none<E>(self) -> Result<Data, E> {
        Ok(Data::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Data, E> {
        Ok(Data::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Data, E> {
        Ok(Data::Int(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Data, E> {
        Ok(i64::try_from(value).map_or_else(|_| Data::Text(value.to_string()), Data::Int))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Data, E> {
        Ok(Data::Float(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<Data, E> {
        Ok(Data::Text(value.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Data, A::Error> {
        std::iter::from_fn(|| access.next_element().transpose()).collect::<Result<_, _>>().map(Data::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Data, A::Error> {
        let mut map = IndexMap::new();
        while let Some((key, value)) = access.next_entry::<Node, Data>()? {
            let name = key.to_text();
            let repeats_key = map.contains_key(&name);
            map.insert(name, Node { repeats_key, ..Node::new(value, key.line) });
        }
        Ok(Data::Map(map))
    }
}
