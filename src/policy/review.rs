//! The policy keys for the review process: sign-offs, sweeps, evals and the reuse command.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Severity;
use super::suggest::quoted;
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
    /// Every label that starts a full sweep.
    pub full_labels: Vec<String>,
    /// The label under which a sweep runs only evals.
    pub evals_only_label: String,
    /// Whether the sweep workflow runs for pull requests from forks.
    pub runs_on_forks: bool,
    /// How a job's name describes the points that it runs.
    pub job_names: JobNames,
    /// Where a run stores its benchmark results.
    pub results: ResultFile,
    /// The artifacts that each hold the result of one agentic point. `*` stands for any text.
    pub agentic_results: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct JobNames {
    /// The prefix of the priority, which can change between attempts: `p` in `p4.250`.
    pub priority: String,
    /// The short name of each framework that has one.
    pub frameworks: BTreeMap<String, String>,
    /// The prefix of each parallel size, by its key in a search-space row: `TP` in `TP8`.
    pub sizes: BTreeMap<String, String>,
    /// The word for each switch that is on, by its key in a search-space row: `DPA` in `TP8/DPA`.
    pub switches: BTreeMap<String, String>,
    /// The word after each count, by its key in a search-space row: `GPUs` in `4 GPUs`.
    pub counts: BTreeMap<String, String>,
    /// The suffix of each role's worker count: `P` in `2P`.
    pub workers: BTreeMap<String, String>,
    /// The keys of a search-space row whose values follow the sizes.
    pub options: Vec<String>,
    /// Words that say nothing about the point.
    pub ignored_words: Vec<String>,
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
    /// Whether the merge also reads a run id on the line after the command.
    pub id_on_next_line: bool,
    /// Whether the merge reuses a run only while one of `sweep.full-labels` is on the pull request.
    pub needs_full_label: bool,
    /// Labels under which the merge refuses to reuse a run.
    pub forbidden_labels: Vec<String>,
    /// The merge reuses a run only if it has one of these artifacts. `*` stands for any text.
    pub artifacts: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct ParetoSettings {
    /// The number of frontier points that each curve needs.
    pub min_points: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct ResultSettings {
    /// How much worse than the published result a point may be: 0.1 is 10%.
    pub max_loss: f64,
    /// How many times as good as the published result a point may be.
    pub max_gain: f64,
    /// The share of a point's requests that may fail.
    pub max_failed_requests: f64,
    /// How far the ratio of input to output throughput may be from that of the lengths: 0.15 is 15%.
    pub length_tolerance: f64,
    /// The number of samples in each eval task.
    pub task_sizes: std::collections::BTreeMap<String, u64>,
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
        ("results.max-loss", (0.0..=1.0).contains(&policy.results.max_loss), "must be between 0 and 1"),
        ("results.max-gain", policy.results.max_gain >= 1.0, "must be at least 1"),
        (
            "results.max-failed-requests",
            (0.0..=1.0).contains(&policy.results.max_failed_requests),
            "must be between 0 and 1",
        ),
        ("results.length-tolerance", policy.results.length_tolerance >= 0.0, "must not be negative"),
        ("reuse.command", is_command(&policy.reuse.command), one_word),
        ("reuse.pin-commands", policy.reuse.pin_commands.iter().all(is_command), one_word),
    ];
    let broken = rules.into_iter().filter(|(_, holds, _)| !holds);
    let broken = broken.map(|(key, _, rule)| (key.to_owned(), format!("\"{key}\" {rule}")));
    broken.chain(policy.teams.iter().filter_map(|(team, members)| team_error(team, members))).collect()
}

fn team_error(team: &str, members: &[String]) -> Option<ValueError> {
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it));
    let message = if handle(team).split_once('/').is_some_and(|(org, slug)| is_name(org) && is_name(slug)) {
        let member = members.iter().find(|member| !is_name(handle(member)))?;
        format!("{} is not a login; write the members as a list, such as [one, two]", quoted(member))
    } else {
        format!("{} is not a team; write it as in CODEOWNERS, such as org/team", quoted(team))
    };
    Some((format!("teams.{team}"), message))
}

/// A login or a team without its `@`.
fn handle(name: &str) -> &str {
    name.trim().trim_start_matches('@')
}

impl super::Policy {
    /// Whether the policy lists `login` in `team`. `None` if it does not list the team.
    pub fn lists_member(&self, team: &str, login: &str) -> Option<bool> {
        let (_, members) = self.teams.iter().find(|(name, _)| handle(name).eq_ignore_ascii_case(handle(team)))?;
        Some(members.iter().any(|member| handle(member).eq_ignore_ascii_case(login)))
    }
}
