//! One entry of a master config, and the rows of its search spaces.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;

use serde::{Deserialize, Serialize};

use crate::launch::names::NAMES;
use crate::launch::{Scenario, Setting, Settings, Target};
use crate::syntax::yaml::{Data, Node};
use crate::syntax::{Location, Value};

const ADDITIONAL_SETTINGS: &str = "additional-settings";
/// Keys that give an entry its structure, and so are no fields.
const STRUCTURE: [&str; 7] =
    ["scenarios", "seq-len-configs", "search-space", "conc-list", "conc-start", "conc-end", ADDITIONAL_SETTINGS];
/// What a row means by leaving a field out.
const DEFAULTS: [(&str, &str); 7] = [
    ("kv-offloading", "none"),
    ("spec-decoding", "none"),
    ("ep", "1"),
    ("pp", "1"),
    ("dcp-size", "1"),
    ("pcp-size", "1"),
    ("dp-attn", "false"),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub key: String,
    pub at: Location,
    pub image: String,
    pub model: String,
    pub model_prefix: String,
    pub precision: String,
    pub framework: String,
    /// The runner label, such as `cluster:b200-dgxc`.
    pub runner: String,
    /// The SKU, such as `b200`.
    pub hardware: String,
    pub multinode: bool,
    pub disagg: bool,
    /// Every scalar of the entry, by its own key, with its line.
    pub fields: Settings,
    pub rows: Vec<SearchSpaceRow>,
}

/// One row of a search space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchSpaceRow {
    pub at: Location,
    pub scenario: Scenario,
    pub concurrencies: Vec<u64>,
    /// Every scalar of the row and of its scenario: `tp`, `spec-decoding`, `prefill.num-worker`.
    /// The name of an unknown scenario is the field `scenario`.
    pub fields: Settings,
    /// `additional-settings`, by the worker (`prefill`, `decode`) that lists them.
    pub additional_settings: BTreeMap<String, Settings>,
}

/// One benchmark of an entry. Points are equal however their rows are written, split or ordered.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point<'a> {
    pub scenario: Scenario,
    pub concurrency: u64,
    fields: BTreeMap<&'a str, &'a Value>,
    additional_settings: BTreeMap<(&'a str, &'a str), &'a Value>,
}

/// What a row means by leaving out this key, such as `prefill.ep`.
pub fn default_of(key: &str) -> Option<&'static str> {
    DEFAULTS.iter().find(|(name, _)| key.rsplit('.').next() == Some(name)).map(|(_, value)| *value)
}

/// The SKU of a runner label.
pub fn hardware_of(runner: &str) -> String {
    runner.trim_start_matches("cluster:").split(['-', '_']).next().unwrap_or_default().to_ascii_lowercase()
}

impl Entry {
    /// `origin` names the file, and its line is added to those of the nodes.
    pub(super) fn read(key: &str, node: &Node, origin: &Location) -> Self {
        let fields: Settings = EntryReader(origin).fields(node).collect();
        let text = |name| fields.known(name).unwrap_or_default().to_owned();
        let runner = text("runner");
        Self {
            key: key.to_owned(),
            at: EntryReader(origin).at(node),
            image: text("image"),
            model: text("model"),
            model_prefix: text("model-prefix"),
            precision: text("precision"),
            framework: text("framework"),
            hardware: hardware_of(&runner),
            runner,
            multinode: fields.switch("multinode").unwrap_or(false),
            disagg: fields.switch("disagg").unwrap_or(false),
            rows: EntryReader(origin).rows(node),
            fields,
        }
    }

    /// The line of a field such as `image`, or of the entry's key if it has no such field.
    pub fn line_of(&self, field: &str) -> &Location {
        self.fields.get(field).map_or(&self.at, |setting| &setting.at)
    }

    pub fn target(&self, row: &SearchSpaceRow) -> Target {
        Target {
            key: Some(self.key.clone()),
            at: row.at.clone(),
            model_prefix: self.model_prefix.clone(),
            model: Some(self.model.clone()).filter(|model| !model.is_empty()),
            precision: self.precision.clone(),
            framework: self.framework.clone(),
            hardware: self.hardware.clone(),
            multinode: self.multinode,
            scenario: row.scenario,
            concurrencies: row.concurrencies.clone(),
        }
    }

    pub fn points(&self) -> BTreeSet<Point<'_>> {
        self.rows.iter().flat_map(SearchSpaceRow::points).collect()
    }

    /// Whether this is `before` with points taken away, and no other change.
    pub fn only_trims(&self, before: &Entry) -> bool {
        let (points, points_before) = (self.points(), before.points());
        self.fields.values() == before.fields.values()
            && points.len() < points_before.len()
            && points.is_subset(&points_before)
    }
}

impl SearchSpaceRow {
    /// The `additional-settings` of all workers, as the workflow exports them: the decode worker's last.
    pub fn exports(&self) -> impl Iterator<Item = &Setting> {
        let others = self.additional_settings.iter().filter(|(worker, _)| *worker != "decode");
        others.map(|(_, settings)| settings).chain(self.additional_settings.get("decode")).flat_map(Settings::iter)
    }

    pub fn launcher_env(&self) -> Settings {
        self.exports().cloned().collect()
    }

    /// `none`, `mtp` or `draft_model`.
    pub fn spec_decoding(&self) -> &str {
        self.fields.known("spec-decoding").unwrap_or("none")
    }

    pub fn points(&self) -> impl Iterator<Item = Point<'_>> {
        let point = self.point(0);
        self.concurrencies.iter().map(move |&concurrency| Point { concurrency, ..point.clone() })
    }

    pub fn point(&self, concurrency: u64) -> Point<'_> {
        let mut fields = self.fields.values();
        fields.retain(|name, value| !DEFAULTS.contains(&(name.rsplit('.').next().unwrap_or(name), value.text())));
        let mut additional_settings = BTreeMap::new();
        for (worker, settings) in &self.additional_settings {
            additional_settings.extend(settings.values().into_iter().map(|(name, value)| ((&**worker, name), value)));
        }
        Point { scenario: self.scenario, concurrency, fields, additional_settings }
    }
}

impl Point<'_> {
    /// Whether both are published under the same label, whatever their recipes and `additional-settings`.
    pub fn has_label_of(&self, other: &Self) -> bool {
        let is_label = |(name, _): &(&&str, _)| !name.ends_with("srt-recipe");
        (self.scenario, self.concurrency) == (other.scenario, other.concurrency)
            && self.fields.iter().filter(is_label).eq(other.fields.iter().filter(is_label))
    }
}

struct EntryReader<'a>(&'a Location);

impl EntryReader<'_> {
    fn at(&self, node: &Node) -> Location {
        self.0.with_line(self.0.line + node.line)
    }

    fn fields(&self, node: &Node) -> impl Iterator<Item = Setting> {
        node.leaves(&STRUCTURE).into_iter().map(|(name, leaf)| Setting::known(name, leaf.to_text(), self.at(leaf)))
    }

    fn rows(&self, entry: &Node) -> Vec<SearchSpaceRow> {
        let oldest_form = entry.get("seq-len-configs").map(|list| ("fixed-seq-len", list));
        let scenarios = entry.get("scenarios").into_iter().flat_map(Node::entries).chain(oldest_form);
        let mut rows = Vec::new();
        for (name, block) in scenarios.flat_map(|(name, list)| one_or_many(list).iter().map(move |block| (name, block)))
        {
            let search_space = block.get("search-space").map(one_or_many).unwrap_or_default();
            rows.extend(search_space.iter().filter(|row| row.is_map()).map(|row| self.row(name, block, row)));
        }
        rows
    }

    fn row(&self, name: &str, block: &Node, row: &Node) -> SearchSpaceRow {
        let mut fields: Settings = self.fields(block).chain(self.fields(row)).collect();
        let length = |name| fields.number(name).unwrap_or(0);
        let scenario = NAMES.scenario_of(name, length("isl"), length("osl"));
        if scenario == Scenario::Unknown {
            fields.set(Setting::known("scenario", name, self.at(block)));
        }
        let listed =
            |(worker, node): (&str, &Node)| Some((worker.to_owned(), self.exports(node.get(ADDITIONAL_SETTINGS)?)));
        let additional_settings = row.entries().chain([("", row)]).filter_map(listed).collect();
        SearchSpaceRow { at: self.at(row), scenario, concurrencies: concurrencies(row), fields, additional_settings }
    }

    /// A list of `NAME=value`, each of which the workflow hands to the shell's `export`.
    fn exports(&self, list: &Node) -> Settings {
        let export = |item: &Node| {
            let (name, value) = item.as_str()?.split_once('=')?;
            let unquoted = ['"', '\''].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
            Some(Setting::known(name.trim(), unquoted.unwrap_or(value).trim(), self.at(item)))
        };
        one_or_many(list).iter().filter_map(export).collect()
    }
}

/// The items of a list, or the node that is in its place.
pub(super) fn one_or_many(node: &Node) -> &[Node] {
    match &node.data {
        Data::List(items) => items,
        Data::Null => &[],
        _ => std::slice::from_ref(node),
    }
}

/// A range doubles from its start, and always holds its end.
fn concurrencies(row: &Node) -> Vec<u64> {
    let listed = row.get("conc-list").map(one_or_many).unwrap_or_default();
    let bound = |name| row.get(name).and_then(Node::as_u64);
    match (bound("conc-start"), bound("conc-end")) {
        (Some(start), Some(end)) if listed.is_empty() && (1..=end).contains(&start) => {
            successors(Some(start), |last| (*last < end).then(|| last.saturating_mul(2).min(end))).collect()
        }
        _ => listed.iter().filter_map(Node::as_u64).collect(),
    }
}
