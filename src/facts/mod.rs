//! Everything that a verdict depends on, as plain data. It is stored with the verdict, so later releases must read it.

mod baselines;
pub mod changes;
pub mod checklist;
pub mod command;
pub mod job_name;
pub mod ownership;
mod results;
mod signoff;
pub mod sweep;
#[cfg(test)]
pub mod testing;
pub mod upstream;

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

pub use crate::snapshot::*;
pub use signoff::{
    HeadObservation, IgnoreReason, IgnoredCommand, InvalidReason, InvalidSignoff, OverrideRequest, PullHistory, Reuse,
    Signoff,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Facts {
    pub repository: RepoName,
    /// The repository's page.
    pub repository_url: String,
    /// Unknown for a local checkout that has no pull request yet.
    pub number: Option<u64>,
    /// The review date, in the policy's time zone.
    pub date: Date,
    /// The pull request's description.
    pub description: String,
    /// `None` where they were not read.
    #[serde(default)]
    pub labels: Option<Vec<String>>,
    #[serde(default)]
    pub from_fork: bool,
    pub snapshot: Snapshot,
    /// The sign-offs that cover the head. The first is the one judged.
    pub signoffs: Vec<Signoff>,
    #[serde(rename = "attempt")]
    pub invalid_signoff: Option<InvalidSignoff>,
    pub memberships: Vec<ownership::Membership>,
    /// Owners of changed paths who cannot sign, as CODEOWNERS spells them.
    #[serde(default)]
    pub invalid_owners: BTreeMap<String, ownership::OwnerProblem>,
    pub reuse: Option<Reuse>,
    /// The newest attempt at a reuse command, if it does not count and no valid command came after it.
    #[serde(default)]
    pub ignored_reuse: Option<IgnoredCommand>,
    #[serde(default)]
    pub ignored_overrides: Vec<IgnoredCommand>,
    #[serde(rename = "exceptions")]
    pub overrides: Vec<OverrideRequest>,
    pub sweeps: sweep::Sweeps,
    pub upstream: upstream::Upstream,
    /// Rule files that existed on main and are now missing.
    pub lost_rules: Vec<String>,
}

impl Facts {
    /// The facts that need no GitHub access.
    pub fn local(repository: &str, number: Option<u64>, date: Date, snapshot: Snapshot) -> Self {
        Self {
            repository: repository.into(),
            repository_url: format!("https://github.com/{repository}"),
            number,
            date,
            description: String::new(),
            labels: None,
            from_fork: false,
            snapshot,
            signoffs: Vec::new(),
            invalid_signoff: None,
            memberships: Vec::new(),
            invalid_owners: BTreeMap::new(),
            reuse: None,
            ignored_reuse: None,
            ignored_overrides: Vec::new(),
            overrides: Vec::new(),
            sweeps: sweep::Sweeps::default(),
            upstream: upstream::Upstream::default(),
            lost_rules: Vec::new(),
        }
    }

    pub fn signoff(&self) -> Option<&Signoff> {
        self.signoffs.first()
    }

    /// The first of `names` that is a label of the pull request.
    pub fn label_among<'a>(&self, names: &'a [String]) -> Option<&'a String> {
        names.iter().find(|name| self.labels.iter().flatten().any(|label| label == *name))
    }

    pub fn run_url(&self, id: u64) -> String {
        format!("{}/actions/runs/{id}", self.repository_url)
    }

    /// The page of a rule file, as the verdict read it.
    pub fn url_on_main(&self, path: &str) -> String {
        format!("{}/blob/{}/{path}", self.repository_url, self.snapshot.main.commit)
    }
}
