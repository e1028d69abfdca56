//! The fake GitHub's state. All of it is public, so that a test can set up what no scenario action does.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use jiff::Timestamp;

use super::Delivery;
use super::access::Access;
use super::git::{Change, Commit, Git};
use super::registration::{Protection, Registration};

pub const DEFAULT_BRANCH: &str = "main";

/// Ids rise, and exceed 32 bits as GitHub's are.
pub fn new_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(6_000_000_000);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

#[derive(Default)]
pub struct World {
    pub repositories: Vec<Repository>,
    /// By `org/slug` and login, in lower case: `active` or `pending`.
    pub teams: BTreeMap<String, BTreeMap<String, String>>,
    pub access: Access,
    pub quirks: Quirks,
    pub registration: Registration,
    /// How long each reply takes to arrive.
    pub delay: Duration,
    /// The addresses that receive webhooks, round-robin. With none, a delivery fails as if it could not connect.
    pub receivers: Vec<String>,
    /// Whether events are dropped, leaving nothing to redeliver.
    pub drops_events: bool,
    /// Set once a server is running. Before that, actions are dated in the past, so that they need not wait for the clock.
    pub is_live: bool,
    /// Finished attempts, oldest first.
    pub deliveries: Vec<Delivery>,
    pub(super) outbox: Vec<Delivery>,
}

/// Ways in which GitHub is known to misbehave.
pub struct Quirks {
    /// A larger page of jobs is answered with 502, if the run has that many.
    pub max_jobs_per_page: usize,
    /// What lists of runs show in place of a run: nothing, or an older state of it.
    pub stale_runs: BTreeMap<u64, Option<Run>>,
    /// Whether comments come without `performed_via_github_app`.
    pub omits_app: bool,
    /// Whether `minimizeComment` is answered with `UNPROCESSABLE`.
    pub refuses_minimizing: bool,
    /// Commits for which a comparison is answered with 422, as one that takes too long is.
    pub slow_comparisons: Vec<String>,
}

impl Default for Quirks {
    fn default() -> Self {
        Self {
            max_jobs_per_page: 30,
            stale_runs: BTreeMap::new(),
            omits_app: false,
            refuses_minimizing: false,
            slow_comparisons: Vec::new(),
        }
    }
}

#[derive(Default)]
pub struct Repository {
    pub id: u64,
    /// `owner/name`.
    pub name: String,
    pub is_private: bool,
    pub installation: Option<u64>,
    pub git: Git,
    /// Branches other than those of pull requests.
    pub branches: BTreeMap<String, String>,
    pub pulls: BTreeMap<u64, PullRequest>,
    /// By login in lower case: `admin`, `maintain`, `write`, `triage` or `read`.
    pub roles: BTreeMap<String, String>,
    /// Oldest first.
    pub runs: Vec<Run>,
    /// By commit, oldest first.
    pub statuses: BTreeMap<String, Vec<Status>>,
    /// The App's own, oldest first.
    pub check_runs: Vec<CheckRun>,
    pub protection: Protection,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct CheckRun {
    pub id: u64,
    pub name: String,
    pub head: String,
    pub conclusion: String,
    pub title: String,
    pub summary: String,
    pub annotations: Vec<serde_json::Value>,
}

#[derive(Debug, Clone, Default)]
pub struct PullRequest {
    pub number: u64,
    pub title: String,
    pub body: String,
    pub author: String,
    pub head: String,
    pub branch: String,
    pub base: String,
    /// The tip of the base when this was opened, which GitHub goes on reporting as `base.sha`.
    pub opened_against: String,
    pub labels: Vec<String>,
    pub from_fork: bool,
    pub is_draft: bool,
    pub is_closed: bool,
    pub merge_commit: Option<String>,
    pub created: Timestamp,
    pub updated: Timestamp,
    pub comments: Vec<Comment>,
    /// When each came, and the commit that it left as the head.
    pub force_pushes: Vec<(Timestamp, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum CommentKind {
    #[default]
    Conversation,
    Review,
    Inline,
}

#[derive(Debug, Clone, Default)]
pub struct Comment {
    pub id: u64,
    pub kind: CommentKind,
    /// `None` is a deleted account.
    pub author: Option<String>,
    pub body: String,
    pub created: Timestamp,
    /// Who last edited it, and when.
    pub edited: Option<(String, Timestamp)>,
    /// The head when it was written.
    pub commit: String,
    /// Of a review: `APPROVED`, `COMMENTED`, `CHANGES_REQUESTED`, `DISMISSED` or `PENDING`.
    pub state: String,
    pub is_minimized: bool,
    pub reactions: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Run {
    pub id: u64,
    /// The workflow's file.
    pub path: String,
    pub event: String,
    pub head: String,
    pub branch: String,
    pub created: Timestamp,
    pub updated: Timestamp,
    pub jobs: Vec<Job>,
    pub artifacts: Vec<Artifact>,
}

#[derive(Debug, Clone)]
pub struct Job {
    pub id: u64,
    pub name: String,
    /// `None` while it runs.
    pub conclusion: Option<&'static str>,
    pub attempt: u32,
}

#[derive(Debug, Clone)]
pub struct Artifact {
    pub id: u64,
    pub name: String,
    pub archive: Vec<u8>,
    pub is_expired: bool,
}

#[derive(Debug, Clone)]
pub struct Status {
    pub id: u64,
    pub context: String,
    pub state: String,
    pub description: String,
    pub target_url: Option<String>,
    pub creator: String,
    pub created: Timestamp,
}

impl Repository {
    pub fn owner(&self) -> &str {
        self.name.split('/').next().unwrap_or_default()
    }

    /// The commit that a branch, `pull/N/head` or an id names.
    pub fn resolve(&self, name: &str) -> Option<&Commit> {
        let name = name.trim_start_matches("refs/").trim_start_matches("heads/");
        let name = if name == "HEAD" { DEFAULT_BRANCH } else { name };
        let number = name.strip_prefix("pull/").and_then(|rest| rest.strip_suffix("/head")?.parse().ok());
        let of_pull = || self.pulls.values().find(|pull| pull.branch == name || number == Some(pull.number));
        self.git.find(self.branches.get(name).or_else(|| Some(&of_pull()?.head)).map_or(name, String::as_str))
    }

    /// Where a pull request left its base. Merges are squashes, so merging does not move it.
    pub fn fork_point(&self, pull: &PullRequest) -> Option<&str> {
        Some(&self.git.merge_base(self.branches.get(&pull.base)?, &pull.head)?.id)
    }

    pub fn commits_of(&self, pull: &PullRequest) -> Vec<&Commit> {
        self.git.between(self.fork_point(pull).unwrap_or_default(), &pull.head)
    }

    pub fn changes_of(&self, pull: &PullRequest) -> Vec<Change> {
        self.git.changes(self.fork_point(pull), &pull.head)
    }
}

impl Comment {
    pub fn node_id(&self) -> String {
        format!("C_{}", self.id)
    }

    pub fn updated(&self) -> Timestamp {
        self.edited.as_ref().map_or(self.created, |(_, time)| *time)
    }
}

impl Run {
    pub fn attempt(&self) -> u32 {
        self.jobs.iter().map(|job| job.attempt).max().unwrap_or(1)
    }

    /// The newest attempt of each job.
    pub fn latest_jobs(&self) -> Vec<&Job> {
        // A job that is run again may have another priority in its name.
        let key = |job: &Job| {
            (
                job.name.split('/').next().map(str::to_owned),
                job.name.split_once(" | ").map(|(_, rest)| rest.to_owned()).unwrap_or(job.name.clone()),
            )
        };
        let mut newest = BTreeMap::new();
        for job in &self.jobs {
            let attempt = newest.entry(key(job)).or_insert(0);
            *attempt = job.attempt.max(*attempt);
        }
        self.jobs.iter().filter(|job| newest[&key(job)] == job.attempt).collect()
    }

    pub fn conclusion(&self) -> Option<&'static str> {
        let jobs = self.latest_jobs();
        let worst_first = [None, Some("failure"), Some("cancelled")];
        let worst = worst_first.into_iter().find(|worst| jobs.iter().any(|job| job.conclusion == *worst));
        worst.unwrap_or(Some("success"))
    }
}

impl Job {
    pub fn new(name: &str, conclusion: Option<&'static str>) -> Self {
        Self { id: new_id(), name: name.to_owned(), conclusion, attempt: 1 }
    }
}

impl Artifact {
    /// A zip that holds one file.
    pub fn of_file(name: &str, file: &str, content: &[u8]) -> Self {
        let pack = || -> anyhow::Result<Vec<u8>> {
            let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
            archive.start_file(file, zip::write::SimpleFileOptions::default())?;
            std::io::Write::write_all(&mut archive, content)?;
            Ok(archive.finish()?.into_inner())
        };
        let archive = pack().expect("writing to memory does not fail");
        Self { id: new_id(), name: name.to_owned(), archive, is_expired: false }
    }
}
