//! The files in `checks/settings/`. Each is parsed when it is first needed.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use super::Class;
use crate::launch::Engine;
use crate::policy::{Pattern, rule_data};
use crate::syntax::text::wildcard_match;

macro_rules! catalog {
    ($name:literal) => {
        LazyLock::new(|| rule_data(include_str!(concat!("../../../checks/settings/", $name, ".yml"))))
    };
}

static VLLM: LazyLock<Catalog> = catalog!("vllm");
static SGLANG: LazyLock<Catalog> = catalog!("sglang");
static TRTLLM: LazyLock<Catalog> = catalog!("trtllm");
static ATOM: LazyLock<Catalog> = catalog!("atom");
static TOKENSPEED: LazyLock<Catalog> = catalog!("tokenspeed");
static TILERT: LazyLock<Catalog> = catalog!("tilert");
static VLLM_OMNI: LazyLock<Catalog> = LazyLock::new(|| {
    let mut catalog: Catalog = rule_data(include_str!("../../../checks/settings/vllm.yml"));
    let own: Catalog = rule_data(include_str!("../../../checks/settings/vllm-omni.yml"));
    catalog.aliases.extend(own.aliases);
    catalog.settings.exact.extend(own.settings.exact);
    catalog.settings.families.extend(own.settings.families);
    Catalog { row_sizes: own.row_sizes, ..catalog }
});
static OTHER: LazyLock<Catalog> = catalog!("other");
pub(in crate::launch) static COMMON: LazyLock<Common> = catalog!("common");

/// For names, then for values: the first pattern that matches gives the class. Names are in lower case, with `_`
/// for `-`. A value that cannot be read is unclear.
pub(super) type ValueClasses = IndexMap<String, IndexMap<String, Class>>;

/// One engine's settings. `docs/settings.md` explains the entries and their classes.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub(in crate::launch) struct Catalog {
    pub(super) positional_model: Option<Position>,
    /// What both `-` and `_` mean before the first dot. Without it, they differ.
    pub(super) separator: Option<String>,
    /// Whether a unique prefix gives the whole flag, as in argparse.
    pub(super) abbreviations: bool,
    /// Whether a flag replaces the whole value from a `--config` file. Otherwise they merge key by key.
    pub(super) flags_replace_config: bool,
    /// Whether a `--model` without a slash names a built-in profile, and not a checkpoint.
    pub(super) model_is_profile: bool,
    /// TRT-LLM's `--set PATH=VALUE`, which is applied last.
    pub(super) set_flag: Option<String>,
    /// The key of the config that sets variables, as TRT-LLM's `env_overrides` does.
    pub(super) variables_key: Option<String>,
    /// Flags that take no value, besides those whose default is `true` or `false`.
    pub(super) switches: Vec<String>,
    pub(super) aliases: BTreeMap<String, String>,
    /// What an upstream recipe must document.
    pub(super) major: Vec<String>,
    pub(super) major_kernels: Option<MajorKernels>,
    /// The sizes that turn a kind of parallelism on.
    pub(super) parallelism: Vec<String>,
    /// The settings that name a checkpoint.
    pub(super) checkpoints: Vec<String>,
    /// By setting, values that mean the same as another.
    pub(super) same_values: IndexMap<String, IndexMap<String, String>>,
    pub(super) dashes_are_underscores: Vec<String>,
    /// What a documented setting also documents. A parallel size of 2 means any size above 1.
    pub(super) implies: Vec<Implication>,
    /// Variables that the engine's ROCm images export.
    pub(super) image_defaults: BTreeMap<String, String>,
    /// For each size of a row, the flags whose product it is.
    pub row_sizes: IndexMap<String, Vec<String>>,
    pub speculation: SpeculationNames,
    pub(super) values: ValueClasses,
    pub(super) settings: Entries,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(in crate::launch) struct Common {
    pub(super) variable_prefixes: BTreeMap<String, Engine>,
    pub(super) any_engine: Entries,
    pub(super) values: ValueClasses,
    /// Settings that turn off what a framework's frontend does instead, such as tokenizing under Dynamo.
    pub(super) left_to_frontend: BTreeMap<String, Vec<String>>,
    pub(super) off_values: Vec<String>,
    pub(super) unquantized_values: Vec<String>,
    pub drafts: DraftNames,
    pub(super) settings: Entries,
}

/// Makes the engine's own `picks-kernel` settings major.
#[derive(Deserialize)]
pub(super) struct MajorKernels {
    pub except: Vec<String>,
}

/// Where the checkpoint may be given without a flag.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Position {
    First,
    Anywhere,
}

#[derive(Deserialize)]
pub(super) struct Implication {
    pub given: BTreeMap<String, String>,
    pub then: BTreeMap<String, String>,
}

/// The names under which an engine takes its speculative settings, best first.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub(in crate::launch) struct SpeculationNames {
    pub method: Vec<String>,
    pub draft: Vec<String>,
    pub length: Vec<String>,
    pub length_by_method: BTreeMap<String, DraftLength>,
    pub pins: Vec<Pin>,
    /// The settings without which a pin does nothing.
    pub pins_need: BTreeMap<String, String>,
    /// What the launchers' injector sets besides the pin.
    pub injected: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(in crate::launch) struct DraftLength {
    pub settings: Vec<String>,
    /// Whether it counts the token that the model itself adds.
    #[serde(default)]
    pub counts_own_token: bool,
}

/// A setting that fixes the acceptance length.
#[derive(Deserialize)]
pub(in crate::launch) struct Pin {
    pub setting: String,
    pub unit: Unit,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(in crate::launch) enum Unit {
    /// The acceptance length itself.
    Length,
    /// The length without the token that the model itself adds.
    DraftTokens,
    /// The share of draft tokens that is accepted.
    Rate,
    /// For each draft position, the chance that it is accepted with all before it.
    Rates,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(in crate::launch) struct DraftNames {
    pub native_head: Vec<String>,
    pub native_head_means: BTreeMap<String, String>,
    pub named_by_method: Vec<String>,
    pub quantized_name: Pattern,
}

#[derive(Default, Deserialize)]
#[serde(from = "IndexMap<Class, Vec<String>>")]
pub(super) struct Entries {
    pub exact: BTreeMap<String, Entry>,
    pub families: Vec<(String, Entry)>,
}

pub(super) struct Entry {
    pub class: Class,
    pub defaults: Vec<String>,
}

impl From<IndexMap<Class, Vec<String>>> for Entries {
    fn from(lists: IndexMap<Class, Vec<String>>) -> Self {
        let listed = lists.iter().flat_map(|(class, items)| items.iter().map(move |item| (*class, item)));
        let entries = listed.map(|(class, item)| {
            let (name, defaults) = item.split_once('=').unwrap_or((item, ""));
            (name.to_owned(), Entry { class, defaults: defaults.split_terminator('|').map(str::to_owned).collect() })
        });
        let (families, exact): (Vec<_>, Vec<_>) = entries.partition(|(name, _)| name.contains('*'));
        Self { exact: exact.into_iter().collect(), families }
    }
}

impl Entries {
    pub fn families_of(&self, name: &str) -> impl Iterator<Item = &Entry> {
        self.families.iter().filter(move |(pattern, _)| wildcard_match(pattern, name)).map(|(_, entry)| entry)
    }
}

impl Catalog {
    pub fn of(engine: Engine) -> &'static Self {
        match engine {
            Engine::Vllm => &VLLM,
            Engine::Sglang => &SGLANG,
            Engine::Trtllm => &TRTLLM,
            Engine::Atom => &ATOM,
            Engine::Tokenspeed => &TOKENSPEED,
            Engine::Tilert => &TILERT,
            Engine::VllmOmni => &VLLM_OMNI,
            Engine::Other => &OTHER,
        }
    }

    /// The entry with exactly this name, here or among the common settings.
    pub(super) fn entry(&self, name: &str) -> Option<&Entry> {
        self.settings.exact.get(name).or_else(|| COMMON.settings.exact.get(name))
    }
}
