//! The contents of `checks/recipes.yml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};
use serde::Deserialize;

use super::RecipeRepo;
use crate::launch::Engine;
use crate::policy::rule_data;

pub(super) static RULES: LazyLock<RecipeRules> = LazyLock::new(|| rule_data(include_str!("../../checks/recipes.yml")));

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(super) struct RecipeRules {
    pub repositories: Vec<RecipeRepo>,
    pub sites: Vec<Site>,
    pub gpus: BTreeMap<String, Gpu>,
    pub precision_hardware: BTreeMap<String, Vec<String>>,
    pub brands: BTreeMap<String, String>,
    pub hardware_names: Vec<HardwareName>,
    pub not_names: String,
    pub warns_against: String,
    pub strategies: BTreeMap<String, String>,
    pub supports_dcp: String,
    pub playground_knobs: BTreeMap<String, String>,
    pub inferred: BTreeMap<Engine, Vec<String>>,
    pub launchers: BTreeMap<Engine, Vec<String>>,
    pub needed_to_run: Vec<String>,
    pub noted_variables: Vec<String>,
    pub not_noted: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Site {
    pub host: String,
    pub prefix: Vec<String>,
    pub places: Vec<Place>,
}

#[derive(Deserialize)]
pub(super) struct Place {
    pub repository: String,
    pub path: String,
}

#[derive(Deserialize)]
pub(super) struct Gpu {
    pub generation: String,
    pub brand: String,
    #[serde(default)]
    pub also: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct HardwareName {
    pub pattern: String,
    pub brand: String,
    #[serde(default)]
    pub gpus: Vec<String>,
}

/// Compiles a pattern of these rules, which ignore case.
pub(super) fn pattern(text: &str) -> Regex {
    RegexBuilder::new(text).case_insensitive(true).build().expect("built-in patterns are valid")
}

pub(super) fn launchers(engine: Engine) -> &'static [String] {
    RULES.launchers.get(&engine).map_or(&[], Vec::as_slice)
}
