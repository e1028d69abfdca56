//! The answer for one commit of a pull request. It is stored, and printed by `--json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Finding, Status};
use crate::facts::changes::LaunchChanges;
use crate::policy::CheckId;
use crate::syntax::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Pass,
    Pending,
    Rejected,
    /// Required data could not be fetched.
    Error,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    #[serde(rename = "verdict")]
    pub decision: Decision,
    /// What blocks, what is awaited, or why it passes.
    pub summary: String,
    pub repository: String,
    pub repository_url: String,
    pub pull_request: Option<u64>,
    pub head_sha: String,
    /// The sign-off that was judged. A pass without one needed none, and gets no comment.
    pub signoff: Option<Signed>,
    pub checks: Vec<CheckResult>,
    /// The keys `configs`, `changes` and `omitted_changes`.
    #[serde(flatten)]
    pub launches: LaunchChanges,
    /// What the judged run measured, beside what was last published.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub results: Vec<super::results::ConfigResults>,
    /// What the push that voided the sign-off changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since_signoff: Option<SinceSignoff>,
    /// Checklist items that no check decides.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_to_reviewer: Vec<String>,
    /// By the id of an override's comment, the failures that it excuses.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub overrides: BTreeMap<u64, Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signed {
    pub author: String,
    pub url: String,
    /// When its author last wrote it.
    pub written_at: jiff::Timestamp,
    /// The head at that time.
    pub commit: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SinceSignoff {
    pub author: String,
    /// The commit that was signed.
    pub commit: String,
    #[serde(flatten)]
    pub launches: LaunchChanges,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    /// Text, because a later release may have stored a check that this one does not know.
    pub id: String,
    pub number: u8,
    pub name: String,
    pub status: Status,
    pub summary: String,
    /// The lines behind the status.
    pub evidence: Vec<Location>,
    pub findings: Vec<Finding>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overridden: Option<Override>,
    /// The policy's exceptions that excuse a finding here.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exceptions: Vec<Excepted>,
}

/// An entry of the policy's `exceptions`, as it was applied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Excepted {
    pub config: Option<String>,
    pub setting: Option<String>,
    pub until: Option<jiff::civil::Date>,
    pub reason: String,
    /// Its line of the policy file, on the default branch.
    pub at: Location,
    pub url: String,
}

/// An admin's exception, which turned a failure into a warning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Override {
    pub by: String,
    pub reason: String,
    pub url: String,
}

impl CheckResult {
    pub fn is(&self, id: CheckId) -> bool {
        self.id == id.as_str()
    }
}

impl Decision {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Pending => "pending",
            Self::Rejected => "rejected",
            Self::Error => "error",
        }
    }
}

impl Status {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Na => "na",
            Self::Pass => "pass",
            Self::Warn => "warn",
            Self::Pending => "pending",
            Self::Fail => "fail",
        }
    }
}

impl Verdict {
    /// `head_sha` is empty if not even that could be read.
    pub fn error(repository: &str, pull_request: Option<u64>, head_sha: &str, cause: impl Into<String>) -> Self {
        Self {
            decision: Decision::Error,
            summary: cause.into(),
            repository: repository.to_owned(),
            repository_url: String::new(),
            pull_request,
            head_sha: head_sha.to_owned(),
            signoff: None,
            checks: Vec::new(),
            launches: LaunchChanges::default(),
            results: Vec::new(),
            since_signoff: None,
            left_to_reviewer: Vec::new(),
            overrides: BTreeMap::new(),
        }
    }

    /// To be recorded, so that an override never comes to excuse a failure that its author did not see.
    pub fn granted_overrides(&self) -> impl Iterator<Item = (u64, Vec<String>)> {
        self.overrides.clone().into_iter()
    }

    pub fn rows(&self, status: Status) -> impl Iterator<Item = &CheckResult> {
        self.checks.iter().filter(move |row| row.status == status)
    }
}
