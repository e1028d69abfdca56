//! The rule data of Check 5.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::policy::{Pattern, rule_data};

pub static RULES: LazyLock<ChecklistRules> = LazyLock::new(|| rule_data(include_str!("../../../checks/checklist.yml")));

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct ChecklistRules {
    pub topics: Vec<Topic>,
    pub not_looked_up: Vec<Lookup>,
    pub boilerplate: Pattern,
    pub filler: BTreeSet<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Topic {
    pub name: String,
    item: Pattern,
    pub label: Pattern,
    pub check: Option<String>,
    #[serde(default)]
    pub optional: bool,
    #[serde(default)]
    pub links_run: bool,
}

#[derive(Deserialize)]
pub struct Lookup {
    pub name: String,
    pub when: Changed,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Changed {
    Benchmarks,
    Images,
    Nvidia,
    Workflows,
}

impl Topic {
    pub fn of(item: &str) -> Option<&'static Self> {
        RULES.topics.iter().find(|topic| topic.item.is_match(item))
    }
}
