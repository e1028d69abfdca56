//! The name of the setting that a typed flag gives.

use std::ops::Bound;

use super::catalog::Catalog;
use crate::syntax::text::wildcard_match;

/// A flag's name, taken apart: `--no-x`, `--speculative-config.method`.
pub(super) struct Name {
    pub flag: String,
    pub key: Option<String>,
    pub negated: bool,
}

impl Catalog {
    pub(super) fn name(&self, typed: &str) -> Name {
        let typed = typed.trim_start_matches('-');
        let (flag, key) = typed.split_once('.').map_or((typed, None), |(flag, key)| (flag, Some(key.to_owned())));
        let flag = self.separator.as_ref().map_or_else(|| flag.to_owned(), |to| flag.replace(['-', '_'], to));
        let positive = flag.strip_prefix("no-").or_else(|| flag.strip_prefix("no_"));
        Name { flag: self.alias(self.complete(positive.unwrap_or(&flag))).to_owned(), key, negated: positive.is_some() }
    }

    pub(super) fn alias<'a>(&'a self, name: &'a str) -> &'a str {
        self.aliases.get(name).map_or(name, String::as_str)
    }

    pub(super) fn is_switch(&self, name: &Name) -> bool {
        let default = self.entry(&name.flag).and_then(|entry| entry.defaults.first());
        let is_boolean = default.is_some_and(|default| matches!(default.as_str(), "true" | "false"));
        let is_listed = || self.switches.iter().any(|pattern| wildcard_match(pattern, &name.flag));
        name.negated || name.key.is_none() && (is_boolean || is_listed())
    }

    /// As argparse does, takes a unique prefix for the whole flag. The catalog joins several releases, so a prefix also
    /// gives the flag that all the other candidates extend: it is the only one in a release that lacks them.
    fn complete<'a>(&'a self, flag: &'a str) -> &'a str {
        if !self.abbreviations || flag.is_empty() || self.aliases.contains_key(flag) || self.entry(flag).is_some() {
            return flag;
        }
        let from_here = self.settings.exact.range::<str, _>((Bound::Excluded(flag), Bound::Unbounded));
        let candidates = from_here.map(|(name, _)| name).take_while(|name| name.starts_with(flag));
        let mut candidates = candidates.filter(|name| !name.contains('.') && !super::is_variable(name));
        let Some(first) = candidates.next() else { return flag };
        if candidates.all(|other| other.starts_with(first) || self.alias(other) == self.alias(first)) {
            first
        } else {
            flag
        }
    }
}

impl Name {
    pub fn dotted(&self) -> String {
        self.key.as_ref().map_or_else(|| self.flag.clone(), |key| format!("{}.{key}", self.flag))
    }
}
