//! Valid sign-offs, overrides and reuse commands.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::CommitSha;
use super::checklist::Item;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Signoff {
    pub author: String,
    pub url: String,
    /// When its author last wrote it.
    pub written_at: Timestamp,
    /// The head at that time.
    pub commit: CommitSha,
    pub items: Vec<Item>,
    /// All that follows the last checklist item.
    pub detail: String,
    /// The whole comment. Empty in facts from releases that did not store it.
    #[serde(default)]
    pub body: String,
    #[serde(default)]
    pub is_admin: bool,
}

/// The newest attempt at a sign-off, where none covers the head.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InvalidSignoff {
    pub author: String,
    #[serde(rename = "flaw")]
    pub reason: InvalidReason,
    /// The commit that was signed, if a later one has voided the sign-off.
    #[serde(default)]
    pub commit: Option<CommitSha>,
    /// What differs in the launches since then, if that could be read.
    #[serde(default)]
    pub changes: Option<super::changes::LaunchChanges>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InvalidReason {
    /// The opening is quoted, in code or mid-line, or no items follow it.
    Malformed,
    NoWriteAccess,
    Dismissed,
    Hidden,
    ChangesRequested,
    EditedByAnother,
    /// No timestamp from GitHub shows which commit it was written for.
    Undated,
    /// A force-push came after it, and we have no record of the commit signed.
    ForcePushed,
    /// These files changed after it.
    Outdated(Vec<String>),
}

/// The newest `/reuse-sweep-run` by someone with write access.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reuse {
    pub author: String,
    pub url: String,
    pub pinned: Option<u64>,
}

/// A command that has no effect.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IgnoredCommand {
    pub author: String,
    pub url: String,
    /// The line of a reuse command, or the check that an override names.
    pub text: String,
    pub reason: IgnoreReason,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IgnoreReason {
    NotAllowed,
    /// It is in a review or an inline comment.
    NotInConversation,
    Malformed,
    /// An override is invalid for the same reasons as a sign-off.
    Invalid(InvalidReason),
}

/// An admin's `/signoff override` that covers the head.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OverrideRequest {
    pub comment_id: u64,
    pub author: String,
    pub url: String,
    /// A check's id or number, as typed.
    pub check: String,
    pub reason: String,
    /// The messages of the failures that it was first applied to. `None` until then.
    pub findings: Option<Vec<String>>,
}

/// What the server recorded about a pull request. Empty for the `check` command.
#[derive(Clone, Debug, Default)]
pub struct PullHistory {
    /// Oldest first.
    pub heads: Vec<HeadObservation>,
    /// The commit that each review named when first seen, as GitHub moves it after some rebases.
    pub reviews: BTreeMap<u64, CommitSha>,
    /// The workflow runs seen so far, each with the newest update time seen. GitHub's list of runs can lose them.
    pub runs: BTreeMap<u64, Timestamp>,
    /// By comment, the failures that an override was granted for.
    pub overrides: BTreeMap<u64, Vec<String>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HeadObservation {
    pub commit: CommitSha,
    pub at: Timestamp,
}
