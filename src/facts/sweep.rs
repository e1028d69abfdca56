//! Runs of the sweep workflow, and their results.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::CommitSha;
pub use super::baselines::{Baselines, Published, PublishedRun};
pub use super::results::{BenchmarkRow, EvalRow, Metrics};
use crate::policy::Lanes;
use crate::syntax::text::wildcard_match;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sweeps {
    /// The run that Checks 1, 2, 17 and 24 examine.
    pub judged: Option<Sweep>,
    /// The newest finished run that ran anything. Read only if the policy wants links to it.
    pub last_finished: Option<u64>,
    /// Why the pinned run is no sweep of this pull request.
    pub bad_pin: Option<RunProblem>,
    /// Runs linked in the sign-off that failed or belong elsewhere.
    pub bad_links: BTreeMap<u64, RunProblem>,
    /// Why the merge could not obey the reuse command, apart from `bad_pin`.
    #[serde(default)]
    pub unpublishable: Option<Unpublishable>,
    /// A green and fresh run to pin, where the merge would publish a worse one.
    #[serde(default)]
    pub better_run: Option<u64>,
    /// Whether GitHub has deleted a run that we once saw.
    #[serde(default)]
    pub has_deleted_runs: bool,
    #[serde(default)]
    pub baselines: Baselines,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unpublishable {
    /// A bare command finds no successful run with results.
    NoRun,
    /// The pinned run has no unexpired result artifact.
    NoResults,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunProblem {
    Unknown,
    OtherWorkflow,
    OtherCommit,
    /// It was started by hand or by a push, and not by the pull request.
    OtherEvent,
    /// GitHub has no such run.
    Missing,
    Failed,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sweep {
    pub id: u64,
    pub commit: CommitSha,
    pub finished: bool,
    #[serde(default)]
    pub conclusion: Option<Conclusion>,
    #[serde(default)]
    pub created_at: Option<Timestamp>,
    /// The newest attempt of each benchmark and eval job that was not skipped.
    pub jobs: Vec<Job>,
    /// Files in which the pull request's own change differs between the swept commit and the head.
    pub stale_files: Vec<String>,
    /// The same for files that are named like documentation. They matter only if a launch reads them.
    #[serde(default)]
    pub changed_docs: Vec<String>,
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
    pub conclusion: Option<Conclusion>,
}

/// How a run or a job ended.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    Success,
    Failure,
    Cancelled,
    Skipped,
    /// Such as `timed_out`. The text is kept, so that it can be shown and stored.
    #[serde(untagged)]
    Other(String),
}

impl Conclusion {
    pub fn as_str(&self) -> &str {
        match self {
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Cancelled => "cancelled",
            Self::Skipped => "skipped",
            Self::Other(text) => text,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobKind {
    Benchmark,
    Eval,
    Validation,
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

impl<Row> Results<Row> {
    pub fn rows(&self) -> &[Row] {
        if let Self::Rows(rows) = self { rows } else { &[] }
    }
}

impl Sweep {
    pub fn ran(&self, kind: JobKind) -> impl Iterator<Item = &Job> {
        self.jobs.iter().filter(move |job| job.kind == kind)
    }

    pub fn has(&self, kind: JobKind) -> bool {
        self.ran(kind).next().is_some()
    }

    pub fn is_fresh(&self) -> bool {
        self.stale_files.is_empty()
    }

    pub fn is_running(&self) -> bool {
        !self.finished || self.jobs.iter().any(|job| job.conclusion.is_none())
    }

    pub fn is_green(&self) -> bool {
        !self.is_running() && self.has(JobKind::Benchmark) && self.jobs.iter().all(Job::succeeded)
    }
}

impl Job {
    pub fn succeeded(&self) -> bool {
        self.conclusion == Some(Conclusion::Success)
    }
}

/// A job's name up to its first slash.
pub fn lane(job_name: &str) -> &str {
    job_name.split('/').next().unwrap_or_default().trim()
}

impl JobKind {
    /// `None` for aggregators and setup jobs.
    pub fn of(job_name: &str, lanes: &Lanes) -> Option<Self> {
        let within = |patterns: &[String]| patterns.iter().any(|pattern| wildcard_match(pattern, lane(job_name)));
        [(Self::Eval, &lanes.eval), (Self::Benchmark, &lanes.benchmark), (Self::Validation, &lanes.validation)]
            .into_iter()
            .find(|(_, names)| within(names))
            .map(|(kind, _)| kind)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_conclusion_survives_storage() {
        for text in ["success", "failure", "cancelled", "skipped", "timed_out", "added_next_year"] {
            let conclusion: Conclusion = serde_json::from_value(text.into()).unwrap();
            assert_eq!((conclusion.as_str(), serde_json::to_value(&conclusion).unwrap()), (text, text.into()));
        }
        assert_eq!(serde_json::from_value::<Conclusion>("success".into()).unwrap(), Conclusion::Success);
    }
}
