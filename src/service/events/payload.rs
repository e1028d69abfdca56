//! The fields of a webhook that are read. Nearly all are optional, so that an odd payload loses no event.

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Default, Deserialize)]
pub struct Payload {
    pub action: Option<String>,
    pub installation: Option<Id>,
    pub repository: Option<Repository>,
    pub sender: Option<User>,
    pub member: Option<User>,
    pub membership: Option<Membership>,
    pub pull_request: Option<Pull>,
    pub issue: Option<Issue>,
    pub comment: Option<Comment>,
    pub review: Option<Comment>,
    pub changes: Option<Changes>,
    pub before: Option<String>,
    pub r#ref: Option<String>,
    pub workflow_run: Option<Run>,
    pub merge_group: Option<Group>,
}

/// The fields to use when the rest does not parse.
#[derive(Deserialize)]
pub struct Envelope {
    pub installation: Option<Id>,
    pub repository: Option<Repository>,
}

#[derive(Deserialize)]
pub struct Id {
    pub id: u64,
}

#[derive(Deserialize)]
pub struct Repository {
    pub full_name: String,
    pub default_branch: Option<String>,
    pub private: Option<bool>,
}

#[derive(Deserialize)]
pub struct User {
    pub login: Option<String>,
}

#[derive(Deserialize)]
pub struct Membership {
    pub user: Option<User>,
}

#[derive(Deserialize)]
pub struct Pull {
    pub number: u64,
    pub head: Option<Head>,
    pub updated_at: Option<Timestamp>,
}

#[derive(Deserialize)]
pub struct Head {
    pub sha: String,
}

#[derive(Deserialize)]
pub struct Issue {
    pub number: u64,
    pub pull_request: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct Comment {
    pub id: Option<u64>,
    pub html_url: Option<String>,
    pub body: Option<String>,
    pub commit_id: Option<String>,
    pub state: Option<String>,
    pub user: Option<User>,
    pub performed_via_github_app: Option<Id>,
}

#[derive(Deserialize)]
pub struct Changes {
    pub base: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct Run {
    pub id: u64,
    pub head_sha: String,
    pub head_branch: Option<String>,
    pub event: Option<String>,
}

#[derive(Deserialize)]
pub struct Group {
    pub head_sha: String,
    pub head_ref: String,
    pub base_sha: Option<String>,
}
