//! One engine's part of `checks/flags.yml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Deserialize;

use crate::launch::Engine;
use crate::policy::rule_data;
use crate::syntax::text::wildcard_match;

static DIALECTS: LazyLock<BTreeMap<Engine, Dialect>> =
    LazyLock::new(|| rule_data(include_str!("../../../checks/flags.yml")));

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub(super) struct Dialect {
    pub positional_model: bool,
    pub separator: Option<String>,
    aliases: BTreeMap<String, String>,
    flags: Vec<String>,
    switches: Vec<String>,
    pub major: Vec<String>,
    pub parallelism: Vec<String>,
    pub checkpoints: Vec<String>,
    pub defaults: IndexMap<String, String>,
    pub same_values: BTreeMap<String, BTreeMap<String, String>>,
    pub implies: Vec<Implication>,
}

#[derive(Deserialize)]
pub(super) struct Implication {
    pub given: BTreeMap<String, String>,
    pub then: BTreeMap<String, String>,
}

/// A flag's name, taken apart: `--no-x`, `--speculative-config.method`.
pub(super) struct Name {
    pub flag: String,
    pub key: Option<String>,
    pub negated: bool,
}

impl Dialect {
    pub fn of(engine: Engine) -> &'static Self {
        &DIALECTS[&engine]
    }

    pub fn name(&self, typed: &str) -> Name {
        let typed = typed.trim_start_matches('-');
        let (flag, key) = typed.split_once('.').map_or((typed, None), |(flag, key)| (flag, Some(key.to_owned())));
        let flag = self.separator.as_ref().map_or_else(|| flag.to_owned(), |to| flag.replace(['-', '_'], to));
        let positive = flag.strip_prefix("no-").or_else(|| flag.strip_prefix("no_"));
        Name { flag: self.alias(self.complete(positive.unwrap_or(&flag))).to_owned(), key, negated: positive.is_some() }
    }

    pub fn alias<'a>(&'a self, name: &'a str) -> &'a str {
        self.aliases.get(name).map_or(name, String::as_str)
    }

    pub fn is_switch(&self, name: &Name) -> bool {
        name.negated || name.key.is_none() && self.switches.iter().any(|pattern| wildcard_match(pattern, &name.flag))
    }

    /// As argparse does, takes a unique prefix for the whole flag.
    fn complete<'a>(&'a self, flag: &'a str) -> &'a str {
        if self.aliases.contains_key(flag) || self.aliases.values().any(|full| full == flag) {
            return flag;
        }
        self.flags.iter().filter(|full| full.starts_with(flag)).exactly_one().map_or(flag, String::as_str)
    }
}

impl Name {
    pub fn dotted(&self) -> String {
        self.key.as_ref().map_or_else(|| self.flag.clone(), |key| format!("{}.{key}", self.flag))
    }
}
