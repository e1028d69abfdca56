//! The keys of the policy file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Policy {
    pub profile: Profile,
    pub mode: Mode,
    pub status_name: String,
    pub time_zone: String,
    pub paths: Paths,
    pub checks: BTreeMap<String, Severity>,
    pub lanes: Lanes,
    pub hardware: Hardware,
    pub image_owners: BTreeMap<String, Vec<String>>,
    pub flag_classes: BTreeMap<String, FlagClass>,
    pub exact_reduce_models: Vec<String>,
    pub comments: Comments,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    Flat,
    E2e,
    Generic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    Enforce,
    Advisory,
    Shadow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Fail,
    Warn,
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FlagClass {
    Major,
    Tuning,
}

/// Folders end in `/`. Where a list names one file, the first that exists is used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Paths {
    /// Folders that hold `*-master.yaml` and `runners.yaml`.
    pub configs: Vec<String>,
    pub benchmarks: String,
    pub launchers: Vec<String>,
    pub changelog: String,
    pub checklist: String,
    pub models: String,
    pub thresholds: Vec<String>,
    pub golden_curves: String,
    pub waivers: String,
    pub sweep_workflow: String,
    /// The workflows, the eval code and the benchmark client.
    pub harness: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lanes {
    pub benchmark: Vec<String>,
    pub eval: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hardware {
    pub established: Vec<String>,
    pub new: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Comments {
    pub reminder: bool,
    pub run_links: bool,
    /// Markdown. `{owners}`, `{checklist}` and `{opening}` are filled in.
    pub reminder_text: String,
    /// The site that shows a run's results.
    pub visualizer: String,
}
