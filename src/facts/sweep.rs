//! Runs of the sweep workflow, and their results.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::policy::Lanes;
use crate::syntax::text::wildcard_match;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sweeps {
    /// The run that Checks 1, 2 and 17 examine.
    pub judged: Option<Sweep>,
    /// The newest finished run that ran anything. Read only if the policy wants links to it.
    pub last_finished: Option<u64>,
    /// Why the pinned run is no sweep of this pull request.
    pub bad_pin: Option<RunFlaw>,
    /// Runs that the sign-off links in vain.
    pub bad_links: BTreeMap<u64, RunFlaw>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunFlaw {
    Unknown,
    OtherWorkflow,
    OtherCommit,
    Failed,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sweep {
    pub id: u64,
    pub commit: String,
    pub finished: bool,
    /// The newest attempt of each benchmark and eval job that was not skipped.
    pub jobs: Vec<Job>,
    /// Files in which the pull request's own change differs between the swept commit and the head.
    pub stale_files: Vec<String>,
    /// Affected entries whose image was another at the swept commit, or which did not exist there.
    pub other_images: BTreeMap<String, Option<String>>,
    pub evals: Results<EvalRow>,
    pub benchmarks: Results<BenchmarkRow>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub name: String,
    pub kind: JobKind,
    /// `None` while it runs.
    pub conclusion: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobKind {
    Benchmark,
    Eval,
}

/// The contents of an artifact.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Results<Row> {
    #[default]
    Missing,
    Expired,
    Unreadable(String),
    Rows(Vec<Row>),
}

/// A row of `agg_eval_all.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EvalRow {
    pub model_prefix: String,
    pub hw: String,
    pub framework: String,
    pub precision: String,
    pub task: String,
    pub tp: Option<u64>,
    pub conc: Option<u64>,
    pub score: Option<f64>,
    pub score_se: Option<f64>,
    pub em_strict: Option<f64>,
    pub em_flexible: Option<f64>,
    pub n_eff: Option<f64>,
    pub infrastructure_success: Option<bool>,
}

/// A row of `agg_bmk.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BenchmarkRow {
    pub infmax_model_prefix: String,
    pub hw: String,
    pub framework: String,
    pub precision: String,
    pub spec_decoding: Option<String>,
    pub isl: Option<u64>,
    pub osl: Option<u64>,
    pub tput_per_gpu: Option<f64>,
    pub median_e2el: Option<f64>,
    pub p90_e2el: Option<f64>,
}

impl Sweep {
    pub fn ran(&self, kind: JobKind) -> impl Iterator<Item = &Job> {
        self.jobs.iter().filter(move |job| job.kind == kind)
    }

    pub fn is_running(&self) -> bool {
        !self.finished || self.jobs.iter().any(|job| job.conclusion.is_none())
    }

    pub fn is_green(&self) -> bool {
        !self.is_running() && self.ran(JobKind::Benchmark).next().is_some() && self.jobs.iter().all(Job::succeeded)
    }
}

impl Job {
    pub fn succeeded(&self) -> bool {
        self.conclusion.as_deref() == Some("success")
    }
}

/// A job's name up to its first slash.
pub fn lane(job_name: &str) -> &str {
    job_name.split('/').next().unwrap_or_default().trim()
}

impl JobKind {
    /// `None` for aggregators and other plumbing.
    pub fn of(job_name: &str, lanes: &Lanes) -> Option<Self> {
        let within = |patterns: &[String]| patterns.iter().any(|pattern| wildcard_match(pattern, lane(job_name)));
        [(Self::Eval, &lanes.eval), (Self::Benchmark, &lanes.benchmark)]
            .into_iter()
            .find(|(_, names)| within(names))
            .map(|(kind, _)| kind)
    }
}
