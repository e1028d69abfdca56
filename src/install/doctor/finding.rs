//! What `doctor` found, as JSON and for a terminal.

use itertools::Itertools;
use serde::Serialize;

use crate::checks::Status;
use crate::github;
use crate::report::{colour, printable};
use crate::syntax::text::counted;

/// Leaves room for the longest status and id.
const MARGIN: usize = 18;

#[derive(Serialize)]
pub struct Finding {
    id: &'static str,
    /// The account or repository, where there can be several.
    subject: Option<String>,
    status: Status,
    summary: String,
    fix: Option<String>,
}

/// One thing that is checked, from which its findings are made.
#[derive(Clone, Copy)]
pub(super) struct Topic<'a> {
    id: &'static str,
    subject: Option<&'a str>,
}

#[derive(Serialize)]
pub struct Report {
    /// Nothing failed. There may be warnings.
    pub ok: bool,
    checks: Vec<Finding>,
}

impl<'a> Topic<'a> {
    pub const fn new(id: &'static str) -> Self {
        Self { id, subject: None }
    }

    pub fn of(id: &'static str, subject: &'a str) -> Self {
        Self { id, subject: Some(subject) }
    }

    pub fn pass(self, summary: impl Into<String>) -> Finding {
        self.finding(Status::Pass, summary.into(), None)
    }

    pub fn skip(self, summary: impl Into<String>) -> Finding {
        self.finding(Status::Na, summary.into(), None)
    }

    pub fn warn(self, summary: impl Into<String>, fix: impl Into<String>) -> Finding {
        self.finding(Status::Warn, summary.into(), Some(fix.into()))
    }

    pub fn fail(self, summary: impl Into<String>, fix: impl Into<String>) -> Finding {
        self.finding(Status::Fail, summary.into(), Some(fix.into()))
    }

    /// For a failed request that `serve` would need too.
    pub fn request_failed(self, error: &github::Error) -> Finding {
        let fix = match error {
            github::Error::Unavailable(_) => "check GITHUB_API_URL and this machine's network, then run doctor again",
            github::Error::Refused { .. } => "fix the permissions and the installation, then run doctor again",
            _ => "run doctor again later",
        };
        self.fail(format!("could not be checked: {error}"), fix)
    }

    fn finding(self, status: Status, summary: String, fix: Option<String>) -> Finding {
        Finding { id: self.id, subject: self.subject.map(str::to_owned), status, summary, fix }
    }
}

impl Finding {
    fn terminal(&self) -> String {
        let (style, label) = (colour(self.status), self.status.label());
        let subject = self.subject.as_ref().map(|subject| format!("{subject}: ")).unwrap_or_default();
        let fix = self.fix.as_ref().map(|fix| format!("{:MARGIN$}fix: {}\n", "", printable(fix))).unwrap_or_default();
        format!("{style}{label:<5}{style:#}{:<13}{}\n{fix}", self.id, printable(&(subject + &self.summary)))
    }
}

impl Report {
    pub(super) fn new(checks: Vec<Finding>) -> Self {
        Self { ok: checks.iter().all(|finding| finding.status != Status::Fail), checks }
    }

    pub fn terminal(&self) -> String {
        let count = |status, noun| counted(self.checks.iter().filter(|found| found.status == status).count(), noun);
        let rows = self.checks.iter().map(Finding::terminal).join("");
        format!("{rows}\n{}, {}\n", count(Status::Fail, "failure"), count(Status::Warn, "warning"))
    }
}
