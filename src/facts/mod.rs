//! Everything that a verdict depends on, as plain data. It is stored with the verdict, so later releases must read it.

pub mod checklist;
pub mod command;
pub mod ownership;
mod results;
mod signoff;
pub mod sweep;
#[cfg(test)]
pub mod testing;
pub mod upstream;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

pub use crate::snapshot::*;
pub use signoff::{HeadObservation, InvalidReason, InvalidSignoff, OverrideRequest, PullHistory, Reuse, Signoff};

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
    pub snapshot: Snapshot,
    /// The sign-offs that cover the head. The first is the one judged.
    pub signoffs: Vec<Signoff>,
    #[serde(rename = "attempt")]
    pub invalid_signoff: Option<InvalidSignoff>,
    pub memberships: Vec<ownership::Membership>,
    pub reuse: Option<Reuse>,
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
            snapshot,
            signoffs: Vec::new(),
            invalid_signoff: None,
            memberships: Vec::new(),
            reuse: None,
            overrides: Vec::new(),
            sweeps: sweep::Sweeps::default(),
            upstream: upstream::Upstream::default(),
            lost_rules: Vec::new(),
        }
    }

    pub fn signoff(&self) -> Option<&Signoff> {
        self.signoffs.first()
    }

    pub fn run_url(&self, id: u64) -> String {
        format!("{}/actions/runs/{id}", self.repository_url)
    }

    /// The page of a rule file, as the verdict read it.
    pub fn url_on_main(&self, path: &str) -> String {
        format!("{}/blob/{}/{path}", self.repository_url, self.snapshot.main.commit)
    }
}
