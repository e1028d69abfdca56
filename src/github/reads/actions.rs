//! Workflow runs, jobs and artifacts. Only the GitHub Actions App can create these, unlike check runs.

use bytes::Bytes;
use itertools::Itertools;
use jiff::Timestamp;
use serde::Deserialize;

use super::PullInfo;
use crate::facts::sweep::Conclusion;
use crate::facts::{CommitSha, RepoName};
use crate::github::{Client, Error, encode};

/// GitHub times out on pages of 100 jobs of a large run, and sometimes on pages of 30.
const JOBS_PER_PAGE: usize = 30;
const JOBS_PER_SMALL_PAGE: usize = 10;

#[derive(Clone, Debug, Deserialize)]
pub struct Run {
    pub id: u64,
    path: String,
    pub head_sha: CommitSha,
    head_branch: Option<String>,
    head_repository: Option<RepositoryId>,
    event: Option<String>,
    status: Option<RunStatus>,
    pub conclusion: Option<Conclusion>,
    pub run_attempt: Option<u32>,
    pub created_at: Timestamp,
    pub updated_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum RunStatus {
    Completed,
    #[serde(other)]
    Unfinished,
}

#[derive(Clone, Debug, Deserialize)]
struct RepositoryId {
    id: u64,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Job {
    pub name: String,
    pub conclusion: Option<Conclusion>,
    pub run_attempt: Option<u32>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Artifact {
    pub id: u64,
    pub name: String,
    pub expired: bool,
    created_at: Option<Timestamp>,
}

impl Run {
    pub fn is_of(&self, workflow: &str) -> bool {
        self.path.strip_prefix(workflow).is_some_and(|rest| rest.is_empty() || rest.starts_with('@'))
    }

    pub fn is_on_branch_of(&self, pull: &PullInfo) -> bool {
        self.head_branch.as_ref() == Some(&pull.head_ref)
            && self.head_repository.as_ref().map(|fork| fork.id) == pull.head_repository
    }

    pub fn is_for_pull_request(&self) -> bool {
        self.event.as_deref() == Some("pull_request")
    }

    /// When GitHub last changed it.
    pub fn version(&self) -> Timestamp {
        self.updated_at.unwrap_or(self.created_at)
    }

    pub fn is_finished(&self) -> bool {
        self.status == Some(RunStatus::Completed)
    }
}

impl Client {
    /// The runs of every workflow on the pull request's branch, newest first.
    pub async fn branch_runs(&self, repository: &RepoName, pull: &PullInfo) -> Result<Vec<Run>, Error> {
        // A fork's `main` would otherwise bring every run of ours.
        let event = if pull.head_ref == pull.default_branch { "&event=pull_request" } else { "" };
        let mut runs = self.runs(repository, &format!("branch={}{event}", encode(&pull.head_ref))).await?;
        runs.retain(|run| run.head_repository.as_ref().map(|fork| fork.id) == pull.head_repository);
        Ok(runs)
    }

    pub async fn commit_runs(&self, repository: &RepoName, commit: &CommitSha) -> Result<Vec<Run>, Error> {
        self.runs(repository, &format!("head_sha={}", encode(commit))).await
    }

    async fn runs(&self, repository: &RepoName, filter: &str) -> Result<Vec<Run>, Error> {
        let path = format!("/repos/{repository}/actions/runs?{filter}&exclude_pull_requests=true");
        let mut runs: Vec<Run> = self.list(&path, Some("workflow_runs")).await?;
        runs.sort_by_key(|run| std::cmp::Reverse((run.created_at, run.id)));
        Ok(runs)
    }

    pub async fn run(&self, repository: &RepoName, id: u64) -> Result<Option<Run>, Error> {
        self.get_optional(&format!("/repos/{repository}/actions/runs/{id}")).await
    }

    /// The jobs of every attempt. GitHub's own choice of the latest would merge jobs whose names it cut alike.
    pub async fn jobs(&self, repository: &RepoName, run: u64) -> Result<Vec<Job>, Error> {
        let path = |size| format!("/repos/{repository}/actions/runs/{run}/jobs?filter=all&per_page={size}");
        match self.list(&path(JOBS_PER_PAGE), Some("jobs")).await {
            Err(Error::Unavailable(_)) => self.list(&path(JOBS_PER_SMALL_PAGE), Some("jobs")).await,
            answer => answer,
        }
    }

    /// The newest artifact of each name, since a partial re-run leaves the older one in place.
    pub async fn artifacts(&self, repository: &RepoName, run: u64) -> Result<Vec<Artifact>, Error> {
        let path = format!("/repos/{repository}/actions/runs/{run}/artifacts");
        let all = self.list::<Artifact>(&path, Some("artifacts")).await?.into_iter();
        let newest_first = all.sorted_by_key(|artifact| std::cmp::Reverse((artifact.created_at, artifact.id)));
        Ok(newest_first.unique_by(|artifact| artifact.name.clone()).collect())
    }

    pub async fn artifact_archive(&self, repository: &RepoName, id: u64, max_bytes: usize) -> Result<Bytes, Error> {
        self.download(&format!("/repos/{repository}/actions/artifacts/{id}/zip"), max_bytes).await
    }
}
