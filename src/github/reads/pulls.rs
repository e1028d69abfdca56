//! A pull request, and what happened to its branch.

use jiff::Timestamp;
use serde::Deserialize;

use super::Account;
use crate::facts::{CommitSha, HeadObservation};
use crate::github::{Client, Error, PullRef};

/// Read from a reply or from the `pull_request` of a webhook.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "Reply")]
pub struct PullInfo {
    pub number: u64,
    pub title: String,
    pub description: String,
    /// Empty if the account is deleted.
    pub author: String,
    pub head: String,
    pub head_ref: String,
    /// The id of the repository that holds the branch, unless that is deleted.
    pub head_repository: Option<u64>,
    pub from_fork: bool,
    pub labels: Vec<String>,
    pub base_ref: String,
    pub default_branch: String,
    pub repository: String,
    pub repository_url: String,
    pub private: bool,
    pub draft: bool,
    pub open: bool,
    pub merged_at: Option<Timestamp>,
    /// The commit that it was merged as. Until then, GitHub's test merge.
    pub merge_commit: Option<CommitSha>,
    pub updated_at: Option<Timestamp>,
}

#[derive(Deserialize)]
struct Reply {
    number: u64,
    title: Option<String>,
    body: Option<String>,
    user: Option<Account>,
    state: String,
    draft: Option<bool>,
    merged_at: Option<Timestamp>,
    merge_commit_sha: Option<CommitSha>,
    updated_at: Option<Timestamp>,
    labels: Option<Vec<Label>>,
    head: Branch<Option<Repository>>,
    base: Branch<Repository>,
}

#[derive(Deserialize)]
struct Label {
    name: String,
}

#[derive(Deserialize)]
struct Branch<R> {
    r#ref: String,
    sha: String,
    repo: R,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Repository {
    id: u64,
    full_name: String,
    html_url: String,
    default_branch: String,
    private: Option<bool>,
}

impl From<Reply> for PullInfo {
    fn from(reply: Reply) -> Self {
        Self {
            number: reply.number,
            title: reply.title.unwrap_or_default(),
            description: reply.body.unwrap_or_default(),
            author: reply.user.map(|user| user.login).unwrap_or_default(),
            head: reply.head.sha,
            head_ref: reply.head.r#ref,
            from_fork: reply.head.repo.as_ref().is_none_or(|repository| repository.id != reply.base.repo.id),
            labels: reply.labels.into_iter().flatten().map(|label| label.name).collect(),
            head_repository: reply.head.repo.map(|repository| repository.id),
            base_ref: reply.base.r#ref,
            default_branch: reply.base.repo.default_branch,
            repository: reply.base.repo.full_name,
            repository_url: reply.base.repo.html_url,
            private: reply.base.repo.private.unwrap_or(true),
            draft: reply.draft.unwrap_or(false),
            open: reply.state == "open",
            merged_at: reply.merged_at,
            merge_commit: reply.merge_commit_sha,
            updated_at: reply.updated_at,
        }
    }
}

impl Client {
    pub async fn pull(&self, pull: &PullRef) -> Result<PullInfo, Error> {
        self.get(&format!("/repos/{}/pulls/{}", pull.repository, pull.number)).await
    }

    /// Each force-push, with the commit that it made the head. That is empty where GitHub does not say.
    pub async fn force_pushes(&self, pull: &PullRef) -> Result<Vec<HeadObservation>, Error> {
        #[derive(Deserialize)]
        struct Event {
            event: Option<String>,
            commit_id: Option<CommitSha>,
            created_at: Option<Timestamp>,
        }
        let path = format!("/repos/{}/issues/{}/timeline", pull.repository, pull.number);
        let events = self.list::<Event>(&path, None).await?.into_iter();
        let forced = events.filter(|event| event.event.as_deref() == Some("head_ref_force_pushed"));
        let seen = |event: Event| HeadObservation {
            commit: event.commit_id.unwrap_or_default(),
            at: event.created_at.unwrap_or(Timestamp::MAX),
        };
        Ok(forced.map(seen).collect())
    }
}
