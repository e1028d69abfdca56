//! The variables with which a recipe's setup script runs.

use itertools::Itertools;

use super::Recipe;
use super::vocabulary::RULES;
use crate::launch::config::{Entry, SearchSpaceRow};
use crate::launch::script::variables;
use crate::launch::{Launch, Setting};
use crate::policy::Policy;
use crate::syntax::shell::Variable;
use crate::syntax::text::wildcard_match;

/// Whether Slurm, srt-slurm or the image may set a variable.
pub fn is_inherited_variable(name: &str) -> bool {
    RULES.inherited_variables.iter().any(|pattern| wildcard_match(pattern, name))
}

impl Recipe<'_> {
    /// The script runs in the container of each role, and in the frontend's. Empty if every branch is to be judged.
    pub(super) fn setup_environments(
        &self,
        launch: &Launch,
        entry: &Entry,
        row: &SearchSpaceRow,
        policy: &Policy,
    ) -> Vec<Vec<Variable>> {
        if policy.launcher.setup_variables.is_empty() || self.root.get("setup_script").is_none() {
            return Vec::new();
        }
        let mut common = variables::of_row(entry, row, policy);
        common.extend(["CONC", "CONC_LIST"].map(variables::unknown));
        common.extend(policy.launcher.setup_variables.iter().map(|(name, field)| {
            let given = row.fields.get(field).or(entry.fields.get(field));
            given.map_or_else(|| variables::known(name, ""), |given| variables::of_setting(name, given))
        }));
        let frontend = self.root.at("frontend.env").map(|own| {
            self.root.get("environment").into_iter().chain([own]).flat_map(|map| self.leaves(map, &[])).collect()
        });
        let own = launch.servers.iter().map(|server| server.env.clone()).chain(frontend).unique();
        // The launcher fills in a value such as `@fabric.socket-ifname`.
        let variable = |setting: &Setting| match setting.value.text().starts_with('@') {
            true => variables::unknown(&setting.name),
            false => variables::of_setting(&setting.name, setting),
        };
        own.map(|own| {
            common.iter().cloned().chain(launch.launcher_env.iter().chain(own.iter()).map(variable)).collect()
        })
        .collect()
    }
}
