//! The policy keys for the review process: sign-offs, sweeps, evals and the reuse command.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Severity;
use super::values::ValueError;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct SignoffSettings {
    /// The words that start a sign-off. Case and spacing are ignored.
    pub opening: String,
    /// The words that follow the opening in the template. Only the reminder comment uses them.
    pub opening_suffix: String,
    /// Whether a link to a recipe repository that is no longer maintained counts as a recipe link.
    pub accept_retired_recipe_links: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct SweepSettings {
    /// The label that we recommend for starting a sweep.
    pub label: String,
    /// How a job's name describes the points that it runs.
    pub job_names: JobNames,
    /// Where a run stores its benchmark results.
    pub results: ResultFile,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct JobNames {
    /// The short name of each framework that has one.
    pub frameworks: BTreeMap<String, String>,
    /// The prefix of each parallel size, by its key in a search-space row: `TP` in `TP8`.
    pub sizes: BTreeMap<String, String>,
    /// The prefix of the concurrency list: `c` in `c4x8x16`.
    pub concurrency: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ResultFile {
    /// The name of the artifact.
    pub artifact: String,
    /// The JSON file in it that lists the results.
    pub file: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct EvalSettings {
    /// The input length of the fixed-length points that the sweep evaluates.
    pub input_length: u64,
    /// Their output length.
    pub output_length: u64,
    /// The lowest concurrency that the sweep evaluates.
    pub min_concurrency: u64,
    /// Single-node agentic points need evals only if the sweep workflow has this lane.
    pub agentic_lane: String,
    /// The same for multi-node agentic points.
    pub multi_node_agentic_lane: String,
    /// The threshold for a task that the thresholds file does not list.
    pub default_threshold: f64,
    /// The severity of a score that is more than two standard errors below a comparable one.
    pub below_sibling: Severity,
    /// Where a run stores its eval results.
    pub results: ResultFile,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct ReuseSettings {
    /// The command that makes the merge publish a sweep. A run id is optional.
    pub command: String,
    /// Other spellings of the command, which need a run id. The first is the one that we recommend.
    pub pin_commands: Vec<String>,
    /// The severity of a missing command.
    pub missing: Severity,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct ParetoSettings {
    /// The number of frontier points that each curve needs.
    pub min_points: usize,
}

impl JobNames {
    /// How job names spell a framework.
    pub fn framework<'a>(&'a self, name: &'a str) -> &'a str {
        self.frameworks.get(name).map_or(name, String::as_str)
    }
}

impl ReuseSettings {
    /// The recommended command for pinning a run.
    pub fn pin_command(&self) -> &str {
        self.pin_commands.first().unwrap_or(&self.command)
    }
}

/// Values that fit the schema but cannot work.
pub(super) fn errors(policy: &super::Policy) -> Vec<ValueError> {
    let is_command = |command: &String| command.starts_with('/') && !command.contains(char::is_whitespace);
    let one_word = "must be one word that starts with /";
    let rules = [
        ("signoff.opening", !policy.signoff.opening.trim().contains('\n'), "must be one line"),
        ("evals.default-threshold", (0.0..=1.0).contains(&policy.evals.default_threshold), "must be between 0 and 1"),
        ("reuse.command", is_command(&policy.reuse.command), one_word),
        ("reuse.pin-commands", policy.reuse.pin_commands.iter().all(is_command), one_word),
    ];
    let broken = rules.into_iter().filter(|(_, holds, _)| !holds);
    broken.map(|(key, _, rule)| (key.to_owned(), format!("\"{key}\" {rule}"))).collect()
}
