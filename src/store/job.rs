//! What the queue holds.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::github::PullRef;

/// What a job works on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Pull(PullRef),
    /// Whichever pull requests a workflow run belongs to.
    Commit {
        repository: String,
        sha: String,
        branch: String,
    },
    MergeGroup(MergeGroup),
    /// Its open pull requests: `all` of them, or those that seem to have changed.
    Repository {
        name: String,
        all: bool,
    },
    Installation {
        all: bool,
    },
    /// Every installation, and the deliveries that never reached us.
    App,
}

/// A commit that a merge queue made by merging one pull request into `parent`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MergeGroup {
    pub pull: PullRef,
    pub sha: String,
    pub parent: String,
}

/// What an event says that GitHub should now show. The API can lag behind its webhooks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hint {
    /// This commit is no longer the head of the pull request, or of the repository's default branch.
    HeadLeft(String),
    /// The pull request is open and no draft.
    Active,
    Closed,
    Retargeted,
    /// The comment at `url` now has the text with this digest.
    Written {
        url: String,
        digest: String,
    },
    /// The comment at this address was deleted, or the review dismissed.
    Withdrawn(String),
    RunStarted(u64),
    RunEnded(u64),
    /// The person with this login has requested changes in a review.
    ChangesRequested(String),
    /// A permission or a team has changed. The login is given if that person may have lost access.
    AccessChanged(Option<String>),
    /// More revocations have arrived than the job can record.
    Overflow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Event = 0,
    /// The reconciler's work on a status that could be wrongly green.
    Green = 1,
    Background = 2,
}

/// A request for a job. Requests with one name make one job.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub subject: Subject,
    /// Zero for [`Subject::App`].
    pub installation: u64,
    pub priority: Priority,
    /// Such as `issue_comment.created`.
    pub trigger: String,
    pub delivery: Option<String>,
    pub hint: Option<Hint>,
    /// The hints that may revoke a green status, oldest first. Later requests for the same job do not replace them.
    pub revocations: Vec<Hint>,
}

/// A job under lease.
#[derive(Clone, Debug)]
pub struct Job {
    pub name: String,
    pub request: Request,
    /// This one included.
    pub attempts: u32,
    pub queued_at: jiff::Timestamp,
    /// The time of a write that timed out, which GitHub may still apply.
    pub unconfirmed_write_at: Option<jiff::Timestamp>,
    pub(super) token: String,
    pub(super) generation: i64,
    pub(super) events: i64,
}

impl Subject {
    pub fn repository(&self) -> Option<&str> {
        match self {
            Self::Pull(pull) | Self::MergeGroup(MergeGroup { pull, .. }) => Some(&pull.repository),
            Self::Commit { repository: name, .. } | Self::Repository { name, .. } => Some(name),
            Self::Installation { .. } | Self::App => None,
        }
    }
}

impl Hint {
    /// The comment that it is about.
    pub fn url(&self) -> Option<&str> {
        match self {
            Self::Written { url, .. } | Self::Withdrawn(url) => Some(url),
            _ => None,
        }
    }
}

impl Request {
    /// The newest hint and the revocations, without those that a later one about the same comment replaces. A
    /// withdrawal is final, so it is never replaced.
    pub fn hints(&self) -> Vec<&Hint> {
        let newest_first = self.hint.iter().chain(self.revocations.iter().rev());
        let mut hints: Vec<&Hint> = Vec::new();
        for hint in newest_first.sorted_by_key(|hint| !matches!(hint, Hint::Withdrawn(_))) {
            if !hints.iter().any(|kept| *kept == hint || (kept.url().is_some() && kept.url() == hint.url())) {
                hints.push(hint);
            }
        }
        hints
    }

    /// A request that no event made.
    pub fn new(subject: Subject, installation: u64, priority: Priority, trigger: &str) -> Self {
        Self {
            subject,
            installation,
            priority,
            trigger: trigger.to_owned(),
            delivery: None,
            hint: None,
            revocations: Vec::new(),
        }
    }

    /// A request for the same reason as this one.
    pub fn about(&self, subject: Subject) -> Self {
        Self { subject, hint: None, revocations: Vec::new(), ..self.clone() }
    }
}

/// The job's name.
impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scope = |all: &bool| if *all { ":all" } else { "" };
        match &self.subject {
            Subject::Pull(pull) => write!(f, "{pull}"),
            Subject::Commit { repository, sha, .. } => write!(f, "{repository}@{sha}"),
            Subject::MergeGroup(group) => write!(f, "{}@{}", group.pull, group.sha),
            Subject::Repository { name, all } => write!(f, "{name}{}", scope(all)),
            Subject::Installation { all } => write!(f, "installation:{}{}", self.installation, scope(all)),
            Subject::App => write!(f, "app"),
        }
    }
}
