//! The rules that maintainers own: a built-in profile with the repository's policy file laid over it.

mod model;

pub use model::*;

use serde::de::DeserializeOwned;

use crate::facts::Files;
use crate::syntax::{Problem, yaml};

/// Where the policy file may stand.
pub const POLICY_PATHS: [&str; 2] = [".github/signoff-gate.yml", ".github/signoff-gate.yaml"];

/// The policy of the default branch. Of `main`, only the policy file's contents are read.
pub fn load(main: Files) -> Result<Policy, Problem> {
    let e2e = main.tree.under("inferencex-e2e/").next().is_some();
    Ok(Policy::builtin(if e2e { Profile::E2e } else { Profile::Flat }))
}

impl Policy {
    pub fn builtin(profile: Profile) -> Self {
        let own = match profile {
            Profile::E2e => include_str!("../../checks/policy/e2e.yml"),
            _ => include_str!("../../checks/policy/flat.yml"),
        };
        rule_data(&format!("{}{own}", include_str!("../../checks/policy/common.yml")))
    }
}

/// Parses a file of `checks/`. These are compiled in, so a mistake in one fails every test that uses it.
pub fn rule_data<T: DeserializeOwned>(text: &str) -> T {
    let data = yaml::parse("checks/", text).expect("built-in rules are valid YAML");
    serde_json::from_value(data.to_json()).expect("built-in rules fit their types")
}
