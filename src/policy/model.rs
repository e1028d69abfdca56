//! The keys of the policy file. Their doc comments become the descriptions in the JSON Schema.
//!
//! A [`Policy`] is stored with each verdict, so no key may be renamed.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Launcher, Rule, Scope, Scripts, SrtRecipes};
use crate::syntax::Location;

/// The policy of signoff-gate. Every key is optional, and overrides the built-in profile.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Policy {
    /// The built-in profile to start from. By default, the one that fits the default branch's layout.
    pub profile: Profile,
    /// What the gate writes to GitHub.
    pub mode: Mode,
    /// The context of the commit status.
    pub status_name: String,
    /// The IANA time zone in which the review date is taken, such as `America/Los_Angeles`.
    pub time_zone: String,
    /// Where things are, from the repository's root.
    pub paths: Paths,
    /// How launch scripts are found.
    pub scripts: Scripts,
    /// How srt-slurm recipes are found.
    pub srt_recipes: SrtRecipes,
    /// What the repository's launchers do for every benchmark.
    pub launcher: Launcher,
    /// What some checks cover.
    pub scope: Scope,
    /// The severity of each check, by its id.
    #[serde(default)]
    pub checks: BTreeMap<String, Severity>,
    /// The sweep's jobs, by their names up to the first ` /`. `*` stands for any text.
    pub lanes: Lanes,
    /// How a sign-off is recognised.
    pub signoff: super::SignoffSettings,
    /// The members of CODEOWNERS teams that GitHub cannot show to the App, by `org/team`.
    pub teams: BTreeMap<String, Vec<String>>,
    /// How sweeps are started, and how their jobs and results are read.
    pub sweep: super::SweepSettings,
    /// Which points the sweep evaluates, and how the scores are judged.
    pub evals: super::EvalSettings,
    /// The command that makes the merge publish a sweep.
    pub reuse: super::ReuseSettings,
    /// The Pareto frontier check.
    pub pareto: super::ParetoSettings,
    /// When a sweep's results are worth a warning.
    pub results: super::ResultSettings,
    /// GPU SKUs, such as `mi355x`.
    pub hardware: Hardware,
    /// For each framework, the Docker Hub owners whose images it may run.
    pub image_owners: BTreeMap<String, Vec<String>>,
    /// Flags and variables that the recipe check should class otherwise than it does.
    pub flag_classes: BTreeMap<String, FlagClass>,
    /// Model prefixes for which a quantised all-reduce fails.
    pub exact_reduce_models: Vec<String>,
    /// For each model prefix, sizes from its `config.json`, such as `num_hidden_layers`. An override may repeat them.
    #[serde(default)]
    pub published_sizes: BTreeMap<String, BTreeMap<String, u64>>,
    /// Flags, variables and values that launches must not have, or must have.
    pub rules: Vec<Rule>,
    /// Findings that the maintainers have accepted.
    #[serde(default)]
    pub exceptions: Vec<super::Exception>,
    /// The courtesy comments.
    pub comments: Comments,
    /// The line of the policy file that set each dotted key. All other values are built in.
    #[schemars(skip)]
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub origins: BTreeMap<String, Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    Flat,
    E2e,
    Generic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    Enforce,
    Advisory,
    Shadow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Fail,
    Warn,
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FlagClass {
    Major,
    Tuning,
}

// Once loaded, folders end in `/`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Paths {
    /// Folders that hold `*-master.yaml` and `runners.yaml`.
    pub configs: Vec<String>,
    /// The folder of launch scripts and recipes.
    pub benchmarks: String,
    /// Folders of the code that starts a launch on a runner.
    pub launchers: Vec<String>,
    /// The performance changelog.
    pub changelog: String,
    /// The page that holds the sign-off template.
    pub checklist: String,
    /// The page that says which models and scenarios are retired.
    pub models: String,
    /// The eval thresholds. The first of these files that exists is used.
    pub thresholds: Vec<String>,
    /// The folder of golden acceptance curves.
    pub golden_curves: String,
    /// The folder of patch waivers.
    pub waivers: String,
    /// The workflow that runs sweeps.
    pub sweep_workflow: String,
    /// How the paths of the workflows, the eval code and the benchmark client begin.
    pub harness: Vec<String>,
    /// How the paths of the programs that send the load, score evals and compute results begin.
    pub clients: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Lanes {
    /// Jobs that run benchmarks.
    pub benchmark: Vec<String>,
    /// Jobs that run evals.
    pub eval: Vec<String>,
    /// Jobs that check the results. They must not fail, and prove nothing by themselves.
    pub validation: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Hardware {
    /// SKUs that must run upstream images.
    pub established: Vec<String>,
    /// SKUs that may run any image, unless they are also established.
    pub new: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Comments {
    /// Whether to say, once on each pull request, how to get a sweep and a sign-off.
    pub reminder: bool,
    /// Whether to link each finished sweep to the visualizer.
    pub run_links: bool,
    /// The reminder, in Markdown. `{owners}`, `{checklist}` and `{opening}` are filled in.
    pub reminder_text: String,
    /// The site that shows a run's results.
    pub visualizer: String,
}
