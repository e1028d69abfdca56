//! The contents of `checks/names.yml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Engine, Scenario};
use crate::policy::rule_data;

pub static NAMES: LazyLock<Names> = LazyLock::new(|| rule_data(include_str!("../../checks/names.yml")));

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Names {
    scenarios: ScenarioNames,
    pub engines: BTreeMap<Engine, Vec<String>>,
    wrappers: Vec<String>,
    pub built_on: BTreeMap<Engine, Engine>,
    pub prefill_engines: BTreeMap<Engine, Engine>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct ScenarioNames {
    fixed_length: String,
    agentic: String,
    video: String,
}

impl Names {
    /// The engine of the whole name, else of its first word that names one.
    pub fn engine_of(&self, framework: &str) -> Option<Engine> {
        let named = |word: &str| self.engines.iter().find(|(_, names)| names.iter().any(|name| name == word));
        named(framework).or_else(|| framework.split(['-', '_']).find_map(named)).map(|(engine, _)| *engine)
    }

    /// Whether it names one engine, and otherwise only wrappers.
    pub fn is_known_framework(&self, framework: &str) -> bool {
        let words = framework.split(['-', '_']).filter(|word| !self.wrappers.iter().any(|wrapper| wrapper == word));
        let name = itertools::join(words, "-");
        self.engines.values().flatten().any(|known| *known == name)
    }

    pub fn scenario_of(&self, name: &str, isl: u64, osl: u64) -> Scenario {
        let known = [Scenario::FixedLength { isl, osl }, Scenario::Agentic, Scenario::Video];
        known.into_iter().find(|known| self.name_of(*known) == Some(name)).unwrap_or(Scenario::Unknown)
    }

    pub fn name_of(&self, scenario: Scenario) -> Option<&str> {
        match scenario {
            Scenario::FixedLength { .. } => Some(&self.scenarios.fixed_length),
            Scenario::Agentic => Some(&self.scenarios.agentic),
            Scenario::Video => Some(&self.scenarios.video),
            Scenario::Unknown => None,
        }
    }
}
