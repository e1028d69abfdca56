//! What a setting does to a benchmark.

use std::sync::LazyLock;

use quick_cache::sync::Cache;
use serde::{Deserialize, Serialize};

use super::catalog::{COMMON, Catalog, Entry, ValueClasses};
use super::is_variable;
use super::meaning::{comparable, is_off};
use crate::launch::{Engine, Setting};
use crate::syntax::Value;
use crate::syntax::text::{shorten, wildcard_match};

const MIN_SIMILARITY: f64 = 0.75;
const MAX_NAME_LEN: usize = 100;
const CACHED_SETTINGS: usize = 8192;
const MAX_CACHED_BYTES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    /// Also any setting at its default.
    Tuning,
    PicksKernel,
    LoadsCode,
    /// The engine has it, but its effect on the result depends on more than its name.
    Unclear,
    #[serde(untagged)]
    LowersPrecision(Precision),
    #[serde(untagged)]
    RemovesComputation(Removal),
    #[serde(untagged)]
    ChangesAcceptance(AcceptanceChange),
    #[serde(untagged)]
    ChangesWorkload(WorkloadChange),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Precision {
    /// A usual format of weights or caches, which the evals cover.
    CommonPrecision,
    LowersPrecision,
    QuantizesAllReduce,
    QuantizesDraft,
    BannedDraftQuantization,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Removal {
    SkipsIndexer,
    SimulatesRouting,
    DummyWeights,
    #[serde(rename(serialize = "trims"), alias = "trims")]
    ResizesModel,
    DropsContext,
    /// Harmless only if the checkpoint is made for it.
    MaySkipWork,
    /// It sets a key of the model's config, and the key decides.
    OverridesConfig,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AcceptanceChange {
    SimulatesAcceptance,
    RelaxesAcceptance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WorkloadChange {
    TruncatesPrompts,
    SkipsPhase,
    ChangesWorkload,
}

impl Class {
    pub fn is_harmless(self) -> bool {
        matches!(self, Self::Tuning | Self::PicksKernel | Self::LowersPrecision(Precision::CommonPrecision))
    }
}

/// The class of a server's flag or variable with this value. `None` if the catalog does not have the name.
pub fn classify(engine: Engine, Setting { name, value, .. }: &Setting) -> Option<Class> {
    cached(Some(engine), name, value, || classify_for(engine, name, value))
}

/// Thousands of launches have the same few settings, and each answer takes a search through all the patterns.
fn cached(engine: Option<Engine>, name: &str, value: &Value, find: impl FnOnce() -> Option<Class>) -> Option<Class> {
    type Question = (Option<Engine>, String, Value);
    static ANSWERS: LazyLock<Cache<Question, Option<Class>>> = LazyLock::new(|| Cache::new(CACHED_SETTINGS));
    if name.len() + value.text().len() > MAX_CACHED_BYTES {
        return find();
    }
    let question = (engine, name.to_owned(), value.clone());
    ANSWERS.get(&question).unwrap_or_else(|| {
        let class = find();
        ANSWERS.insert(question, class);
        class
    })
}

fn classify_for(engine: Engine, name: &str, value: &Value) -> Option<Class> {
    let owner = COMMON.variable_prefixes.iter().find(|(prefix, _)| name.starts_with(*prefix)).map(|(_, owner)| *owner);
    let owner = owner.filter(|owner| *owner != engine.base());
    let class = classify_in(Catalog::of(owner.unwrap_or(engine)), name, value)?;
    // Another engine's variable probably does nothing here, so it breaks no rule for certain.
    let is_foreign = engine != Engine::Other && owner.is_some();
    let is_certain_break = matches!(class, Class::ChangesAcceptance(_) | Class::ChangesWorkload(_));
    Some(if is_foreign && is_certain_break { Class::Unclear } else { class })
}

/// Whether the catalog says that the setting cannot change what is measured.
pub fn is_known_harmless(engine: Engine, setting: &Setting) -> bool {
    classify(engine, setting).is_some_and(Class::is_harmless)
}

/// The class of a name that was found in text, where the engine is not known. This loads no engine's file.
pub fn classify_any_engine(name: &str, value: &Value) -> Option<Class> {
    cached(None, name, value, || {
        let name = normalize(name);
        let by_value = value.known().and_then(|value| value_class(&COMMON.values, &name, value));
        by_value.or_else(|| any_engine_entry(&name).map(|entry| entry.class_of(value)))
    })
}

/// The listed name that `name` was most likely meant to be.
pub fn nearest(engine: Engine, name: &str) -> Option<&'static str> {
    let typed = normalize(&shorten(name, MAX_NAME_LEN));
    let catalog = Catalog::of(engine);
    let names = catalog.settings.exact.keys().chain(COMMON.settings.exact.keys());
    let alike = names.filter(|listed| is_variable(listed) == is_variable(name) && *listed != name);
    let scored = alike.map(|listed| (strsim::normalized_damerau_levenshtein(&typed, &normalize(listed)), listed));
    let best = scored.filter(|(score, _)| *score >= MIN_SIMILARITY).max_by(|left, right| left.0.total_cmp(&right.0));
    best.map(|(_, listed)| listed.as_str())
}

fn classify_in(catalog: &Catalog, name: &str, value: &Value) -> Option<Class> {
    let normal = normalize(name);
    let families = || catalog.settings.families_of(name).chain(COMMON.settings.families_of(name));
    let entry = catalog.entry(name).or_else(|| families().find(|entry| entry.class.judges_keys()));
    let entry = entry.or_else(|| any_engine_entry(&normal));
    let entry = entry.or_else(|| families().min_by_key(|entry| entry.class.is_harmless()))?;
    let rules = [&catalog.values, &COMMON.values];
    let class = entry.class_of(value);
    if class.judges_keys() {
        return Some(class);
    }
    let Some(text) = value.known() else {
        let depends_on_value = rules.iter().flat_map(|rules| rules.keys()).any(|own| wildcard_match(own, &normal));
        let is_number = value.text().starts_with("$((") && value.text().ends_with("))");
        let may_hide = class.is_harmless() && !is_number && (depends_on_value || has_doubtful_key(catalog, name));
        return Some(if may_hide { Class::Unclear } else { class });
    };
    let by_value = rules.iter().find_map(|rules| value_class(rules, &normal, text));
    Some(by_value.unwrap_or(class))
}

impl Class {
    /// The keys under an override belong to the model's config, whatever they are called.
    fn judges_keys(self) -> bool {
        self == Self::RemovesComputation(Removal::OverridesConfig)
    }
}

impl Entry {
    fn class_of(&self, value: &Value) -> Class {
        let Some(text) = value.known().filter(|_| !self.class.is_harmless() && !self.class.judges_keys()) else {
            return self.class;
        };
        let is_off_by_default = self.defaults.is_empty() || self.defaults.iter().any(|default| is_off(default));
        let is_unquantized = || COMMON.unquantized_values.iter().any(|full| full.eq_ignore_ascii_case(text));
        match self.class {
            _ if self.defaults.iter().any(|default| comparable(default) == comparable(text)) => Class::Tuning,
            _ if is_off_by_default && is_off(text) => Class::Tuning,
            Class::LowersPrecision(_) if is_unquantized() => Class::LowersPrecision(Precision::CommonPrecision),
            class => class,
        }
    }
}

fn value_class(rules: &ValueClasses, normal_name: &str, value: &str) -> Option<Class> {
    let values = rules.iter().filter(|(name, _)| wildcard_match(name, normal_name)).flat_map(|(_, values)| values);
    let mut values = values.map(|(pattern, class)| (pattern, *class)).peekable();
    values.peek()?;
    let value = value.trim().to_lowercase();
    // A catch-all does not cover the values that mean "not set".
    let matches = |pattern: &String| wildcard_match(pattern, &value) && (pattern != "*" || !is_off(&value));
    values.find(|(pattern, _)| matches(pattern)).map(|(_, class)| class)
}

fn any_engine_entry(normal_name: &str) -> Option<&'static Entry> {
    let last_key = normal_name.rsplit_once('.').map(|(_, key)| key);
    let entries = &COMMON.any_engine;
    let find = |name: &str| {
        let family = || entries.families.iter().find(|(pattern, _)| wildcard_match(pattern, name));
        entries.exact.get(name).or_else(|| family().map(|(_, entry)| entry))
    };
    find(normal_name).or_else(|| find(last_key?))
}

/// Whether a JSON flag has a key that is not harmless.
fn has_doubtful_key(catalog: &Catalog, flag: &str) -> bool {
    let prefix = format!("{flag}.");
    let mut keys = catalog.settings.exact.range(prefix.clone()..).take_while(|(name, _)| name.starts_with(&prefix));
    keys.any(|(_, entry)| !entry.class.is_harmless())
}

fn normalize(name: &str) -> String {
    name.to_ascii_lowercase().replace('-', "_")
}
