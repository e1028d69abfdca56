//! What changed from one verdict of a pull request to the next.

use maud::{Markup, html};
use serde::Serialize;

use crate::checks::{CheckResult, Excepted, Level, Override, Status, Verdict};
use crate::web::components::{commit, exception_note, mark, message, override_note};

#[derive(Serialize)]
#[serde(tag = "what", rename_all = "snake_case")]
pub enum Change {
    Head {
        from: String,
        to: String,
    },
    Signoff {
        from: Option<String>,
        to: Option<String>,
    },
    /// `came` and `went` are the messages of failures and warnings.
    Check {
        id: String,
        name: String,
        from: Option<Status>,
        to: Status,
        summary: String,
        came: Vec<String>,
        went: Vec<String>,
    },
    Override {
        id: String,
        name: String,
        from: Option<Override>,
        to: Option<Override>,
    },
    Exception {
        id: String,
        name: String,
        exception: Excepted,
    },
}

/// Of the first verdict, only what needs attention counts as a change.
pub fn changes(earlier: Option<&Verdict>, now: &Verdict) -> Vec<Change> {
    let mut changes = Vec::new();
    if let Some(earlier) = earlier.filter(|_| !now.checks.is_empty()) {
        if earlier.head_sha != now.head_sha {
            changes.push(Change::Head { from: earlier.head_sha.clone(), to: now.head_sha.clone() });
        }
        if earlier.signoff != now.signoff {
            let signer = |verdict: &Verdict| verdict.signoff.as_ref().map(|signoff| signoff.author.clone());
            changes.push(Change::Signoff { from: signer(earlier), to: signer(now) });
        }
    }
    for row in &now.checks {
        let old = earlier.and_then(|earlier| earlier.checks.iter().find(|old| old.id == row.id));
        let (id, name) = (|| row.id.clone(), || row.name.clone());
        let (came, went) = (findings_only_in(Some(row), old), findings_only_in(old, Some(row)));
        let is_changed = match old {
            Some(old) => old.status != row.status || (row.status > Status::Pass && old.summary != row.summary),
            None => row.status > Status::Pass,
        };
        if is_changed || !came.is_empty() || !went.is_empty() {
            let (from, summary) = (old.map(|old| old.status), row.summary.clone());
            changes.push(Change::Check { id: id(), name: name(), from, to: row.status, summary, came, went });
        }
        let from = old.and_then(|old| old.overridden.clone());
        if from != row.overridden {
            changes.push(Change::Override { id: id(), name: name(), from, to: row.overridden.clone() });
        }
        let is_new = |it: &&Excepted| old.iter().flat_map(|old| &old.exceptions).all(|old| old.reason != it.reason);
        let new = row.exceptions.iter().filter(is_new).cloned();
        changes.extend(new.map(|exception| Change::Exception { id: id(), name: name(), exception }));
    }
    changes
}

fn findings_only_in(row: Option<&CheckResult>, other: Option<&CheckResult>) -> Vec<String> {
    let messages = |row: Option<&CheckResult>| -> Vec<String> {
        let findings = row.into_iter().flat_map(|row| &row.findings);
        findings.filter(|it| matches!(it.level, Level::Warn | Level::Fail)).map(|it| it.message.clone()).collect()
    };
    let others = messages(other);
    messages(row).into_iter().filter(|message| !others.contains(message)).collect()
}

impl Change {
    pub fn item(&self, repository_url: &str) -> Markup {
        html! {
            li { @match self {
                Self::Head { from, to } => span {
                    strong { "head" } " moved from " (commit(repository_url, from)) " to " (commit(repository_url, to))
                },
                Self::Signoff { from, to } => span {
                    strong { "sign-off" }
                    @match to {
                        Some(signer) if from == to => { " updated by " bdi { (signer) } },
                        Some(signer) => { " given by " bdi { (signer) } },
                        None => " no longer covers the head",
                    }
                },
                Self::Check { name, from, to, summary, came, went, .. } => {
                    span.turn { @if let Some(from) = from.filter(|from| from != to) { (mark(from)) "→" } (mark(*to)) }
                    span {
                        strong { (name) } " " (message(summary))
                        @for text in came.iter().filter(|text| *text != summary) { span.came { em { "New: " } (message(text)) } }
                        @for text in went { span.went { em { "Gone: " } (message(text)) } }
                    }
                },
                Self::Override { name, to: Some(granted), .. } => span.notice.warn { strong { (name) ": " } (override_note(granted)) },
                Self::Override { name, from, .. } => span {
                    strong { (name) } ": the override" @if let Some(old) = from { " by " bdi { (old.by) } } " no longer applies"
                },
                Self::Exception { name, exception, .. } => span.notice.warn { strong { (name) ": " } (exception_note(exception)) },
            } }
        }
    }
}
