//! What is known to leave a benchmark as it is, as `checks/harmless.yml` lists it.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use serde::Deserialize;

use super::packages::Pattern;
use crate::policy::rule_data;
use crate::syntax::text::wildcard_match;

pub static HARMLESS: LazyLock<Harmless> = LazyLock::new(|| rule_data(include_str!("../../../checks/harmless.yml")));

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Harmless {
    pub programs: Names,
    pub side_effects: HashMap<String, Pattern>,
    pub queries: HashMap<String, Pattern>,
    pub machine: HashMap<String, Pattern>,
    pub git_commands: Names,
    pub builders: Names,
    pub modules: Names,
    pub packages: Names,
    pub setup_scripts: Names,
    pub python_calls: PythonCalls,
    pub patterns: Patterns,
}

#[derive(Deserialize)]
pub struct PythonCalls {
    pub machine: Pattern,
    pub save: Pattern,
    pub load: Pattern,
    pub request: Pattern,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Patterns {
    pub data_root: Pattern,
    pub output: Pattern,
    pub system_file: Pattern,
    pub kernel_cache: Pattern,
    pub profile: Pattern,
    pub shell_setup: Pattern,
    pub tool_folder: Pattern,
    pub index: Pattern,
    pub own_server: Pattern,
    pub endpoint: Pattern,
    pub results_folder: Pattern,
    pub measurements: Pattern,
    pub recipe: Pattern,
    pub scheduling_edit: Pattern,
}

/// Every command of every launch is looked up, so exact names are kept apart from those with a `*`.
#[derive(Deserialize)]
#[serde(from = "Vec<String>")]
pub struct Names {
    exact: HashSet<String>,
    wildcards: Vec<String>,
}

impl From<Vec<String>> for Names {
    fn from(names: Vec<String>) -> Self {
        let (wildcards, exact): (Vec<_>, Vec<_>) = names.into_iter().partition(|name| name.contains('*'));
        Self { exact: exact.into_iter().collect(), wildcards }
    }
}

impl Names {
    pub fn contains(&self, name: &str) -> bool {
        self.exact.contains(name) || self.wildcards.iter().any(|pattern| wildcard_match(pattern, name))
    }
}
