//! Abstract values. Strings, numbers and paths are all text, and so is whatever cannot be told.

use std::rc::Rc;

use itertools::Itertools;
use ruff_python_ast::{StmtClassDef, StmtFunctionDef};

use crate::syntax::paths::file_name;
use crate::syntax::text::has_unknown;

/// Beyond each of these, the rest counts as unknown.
const MAX_ALTERNATIVES: usize = 32;
const MAX_JOINED_LEN: usize = 8192;
const MAX_NESTED_VALUES: usize = 1000;

/// Stands for the folder of installed packages, wherever the image has it.
pub const SITE_PACKAGES: &str = "/site-packages";

#[derive(Clone, PartialEq)]
pub enum Value<'a> {
    Text(Rc<str>),
    /// A builtin or something imported, by its dotted name.
    Name(Rc<str>),
    Function(&'a StmtFunctionDef),
    Class(&'a StmtClassDef),
    /// An object of a class of this module. All of them share one set of fields.
    Object,
    List(Rc<[Values<'a>]>),
    /// Each item is a list of the key and the value.
    Dict(Rc<[Values<'a>]>),
}

/// All that an expression can be. `None` adds nothing.
#[derive(Clone, Default, PartialEq)]
pub struct Values<'a>(Vec<Value<'a>>);

impl<'a> From<Value<'a>> for Values<'a> {
    fn from(value: Value<'a>) -> Self {
        Self(vec![value])
    }
}

impl<'a> FromIterator<Values<'a>> for Values<'a> {
    fn from_iter<I: IntoIterator<Item = Self>>(all: I) -> Self {
        all.into_iter().fold(Self::default(), Self::or)
    }
}

impl<'a> Values<'a> {
    pub fn text(text: impl AsRef<str>) -> Self {
        Value::Text(text.as_ref().into()).into()
    }

    pub fn name(name: impl AsRef<str>) -> Self {
        Value::Name(name.as_ref().into()).into()
    }

    pub fn unknown(label: &str) -> Self {
        Self::text(format!("${{{label}}}"))
    }

    /// The result of an operation that is not modelled. It keeps the installed file that it was made from.
    pub fn derived<'v>(label: &str, inputs: impl IntoIterator<Item = &'v Self>) -> Self
    where
        'a: 'v,
    {
        let installed = inputs.into_iter().flat_map(Self::texts).find(|text| text.contains("-packages/"));
        match installed.filter(|path| path.len() < MAX_JOINED_LEN) {
            Some(path) => Self::text(format!("$({label} {path})")),
            None => Self::unknown(label),
        }
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::from(Value::List(items.into_iter().collect())).bounded()
    }

    pub fn dict(pairs: impl IntoIterator<Item = Self>) -> Self {
        Self::from(Value::Dict(pairs.into_iter().collect())).bounded()
    }

    fn bounded(self) -> Self {
        if self.size() > MAX_NESTED_VALUES { Self::unknown("items") } else { self }
    }

    fn size(&self) -> usize {
        let size = |value: &Value| match value {
            Value::List(items) | Value::Dict(items) => 1 + items.iter().map(Values::size).sum::<usize>(),
            _ => 1,
        };
        self.0.iter().map(size).sum()
    }

    pub fn or(mut self, other: Self) -> Self {
        for value in other.0 {
            if self.0.len() < MAX_ALTERNATIVES && !self.0.contains(&value) {
                self.0.push(if self.0.len() + 1 < MAX_ALTERNATIVES { value } else { Value::Text("${more}".into()) });
            }
        }
        self
    }

    pub fn iter(&self) -> impl Iterator<Item = &Value<'a>> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each alternative as text. There is at least one.
    pub fn texts(&self) -> Vec<Rc<str>> {
        let text = |value: &Value| match value {
            Value::Text(text) => text.clone(),
            Value::Name(name) => format!("${{{}}}", name.replace('.', "_")).into(),
            _ => "${object}".into(),
        };
        if self.is_empty() { vec!["${None}".into()] } else { self.0.iter().map(text).collect() }
    }

    pub fn map_text(&self, change: impl Fn(&str) -> String) -> Self {
        self.texts().iter().map(|text| Self::text(change(text))).collect()
    }

    /// Each text of this with each text of `other`.
    pub fn combine(&self, other: &Self, join: impl Fn(&str, &str) -> String) -> Self {
        let joined = |(left, right): (Rc<str>, Rc<str>)| match left.len() + right.len() > MAX_JOINED_LEN {
            true => Self::unknown("text"),
            false => Self::text(join(&left, &right)),
        };
        self.texts().into_iter().cartesian_product(other.texts()).map(joined).collect()
    }

    pub fn concat(&self, other: &Self) -> Self {
        self.combine(other, |left, right| format!("{left}{right}"))
    }

    pub fn join_path(&self, other: &Self) -> Self {
        self.combine(other, join_path)
    }

    /// The items of each alternative. What is not a known sequence has one item that stands for all.
    pub fn sequences(&self) -> Vec<Vec<Self>> {
        let items = |value: &Value<'a>| match value {
            Value::List(items) => items.to_vec(),
            Value::Dict(pairs) => pairs.iter().map(|pair| pair.item(0)).collect(),
            other => vec![Self::derived("item", [&other.clone().into()])],
        };
        self.0.iter().map(items).collect()
    }

    /// What a loop over it gives.
    pub fn any_item(&self) -> Self {
        self.sequences().into_iter().flatten().collect()
    }

    /// The item at `index`, or any item if there is none there.
    pub fn item(&self, index: usize) -> Self {
        let pick = |items: Vec<Self>| items.get(index).cloned().unwrap_or_else(|| items.into_iter().collect());
        self.sequences().into_iter().map(pick).collect()
    }

    pub fn appended(&self, more: &Self) -> Self {
        let pairs = self.sequences().into_iter().cartesian_product(more.sequences());
        pairs.map(|(first, second)| Self::list(first.into_iter().chain(second))).collect()
    }

    pub fn is_list(&self) -> bool {
        self.0.iter().any(|value| matches!(value, Value::List(_)))
    }

    /// The pairs of the alternatives that are dictionaries.
    pub fn pairs(&self) -> Vec<Self> {
        let pairs = |value: &Value<'a>| if let Value::Dict(pairs) = value { pairs.to_vec() } else { Vec::new() };
        self.0.iter().flat_map(pairs).collect()
    }
}

pub fn join_path(folder: &str, path: &str) -> String {
    if path.starts_with('/') || folder == "." { path.to_owned() } else { format!("{folder}/{path}") }
}

/// A placeholder may be filled with several folders, so `..` is left for later.
pub fn parent(path: &str) -> String {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some((folder, name)) if !has_unknown(name) && !name.ends_with([')', '.']) => folder.to_owned(),
        _ => format!("{path}/.."),
    }
}

pub fn base_name(path: &str) -> String {
    let name = file_name(path);
    if has_unknown(name) || name.ends_with(')') { "${name}" } else { name }.to_owned()
}

pub fn module_folder(module: &str) -> String {
    format!("{SITE_PACKAGES}/{}", module.replace('.', "/"))
}

pub fn module_file(module: &str) -> String {
    module_folder(module) + if module.contains('.') { ".py" } else { "/__init__.py" }
}
