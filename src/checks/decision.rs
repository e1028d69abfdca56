//! From rows to the verdict, and the sentence that explains it.

use super::{CheckContext, CheckResult, Decision, Finding, Status, code, code_list};
use crate::facts::ownership::{is_guarded, owner_requirements};
use crate::facts::{IgnoreReason, InvalidReason, InvalidSignoff};
use crate::policy::Check;
use crate::syntax::paths::file_name;
use crate::syntax::text::counted;

/// Whether the pull request changes benchmark code, a config, a workflow, a rule file or a specifically owned path.
pub fn needs_signoff(context: &CheckContext) -> bool {
    let snapshot = &context.facts.snapshot;
    context.analysis.affects_benchmarks()
        || snapshot
            .changes
            .iter()
            .flat_map(|change| change.paths())
            .any(|path| is_guarded(path, &context.policy) || context.analysis.code_files.contains(path))
        || owner_requirements(snapshot)
            .is_some_and(|requirements| requirements.iter().any(|requirement| requirement.specific))
}

pub fn decide(context: &CheckContext, needs_signoff: bool, rows: &[CheckResult]) -> (Decision, String) {
    let facts = &context.facts;
    let with = |status| rows.iter().filter(move |row| row.status == status);
    if !needs_signoff {
        return (
            Decision::Pass,
            "No sign-off is needed: no benchmark, config, workflow, rule or owned file changes.".into(),
        );
    }
    let Some(signoff) = facts.signoff() else {
        return (
            Decision::Pending,
            facts.invalid_signoff.as_ref().map_or("Waiting for a CODEOWNER's sign-off.".into(), |invalid| {
                explain_invalid(invalid, &context.policy.signoff.opening)
            }),
        );
    };
    if let Some(row) = with(Status::Fail).next() {
        let fix = row.findings.first().and_then(|finding| finding.fix.clone()).unwrap_or_default();
        let others = match with(Status::Fail).count() - 1 {
            0 => String::new(),
            1 => "One more check fails.".to_owned(),
            more => format!("{more} more checks fail."),
        };
        let parts = [format!("Check {}: {}.", row.number, row.summary.trim_end_matches('.')), fix, others];
        return (Decision::Rejected, itertools::join(parts.iter().filter(|part| !part.is_empty()), " "));
    }
    if let Some(row) = with(Status::Pending).next() {
        return (Decision::Pending, format!("Check {} is waiting: {}.", row.number, row.summary.trim_end_matches('.')));
    }
    let warnings = match with(Status::Warn).count() {
        0 => String::new(),
        count => format!(", with {}", counted(count, "warning")),
    };
    (Decision::Pass, format!("The sign-off by {} is verified{warnings}.", code(&signoff.author)))
}

/// The fix comes early, as a status shows only 140 characters.
fn explain_invalid(InvalidSignoff { author, reason, changes, .. }: &InvalidSignoff, opening: &str) -> String {
    let (author, opening) = (code(author), code(opening));
    match reason {
        InvalidReason::Malformed => format!(
            "Waiting for a sign-off: one starts a line with {opening}, unquoted, and has the checklist. {author}'s does not."
        ),
        InvalidReason::NoWriteAccess => {
            format!("Waiting for a sign-off: {author} has no write access, so theirs does not count.")
        }
        InvalidReason::Dismissed => format!("Waiting for a sign-off: {author}'s review was dismissed."),
        InvalidReason::Hidden => format!("Waiting for a sign-off: {author}'s is hidden, so it does not count."),
        InvalidReason::ChangesRequested => format!("Waiting for a sign-off: {author} has requested changes."),
        InvalidReason::EditedByAnother => {
            format!("Waiting for a sign-off: {author}'s was last edited by someone else.")
        }
        InvalidReason::Undated => {
            format!("Cannot tell which commit {author} signed. Post the checklist again as a PR review.")
        }
        InvalidReason::ForcePushed => {
            format!("A force-push came after {author} signed. Post the checklist again as a PR review.")
        }
        InvalidReason::Outdated(files) => {
            let names = files.iter().map(|path| file_name(path));
            let waiting = format!("Waiting for a new sign-off: {} changed since {author} signed", code_list(names));
            match code_list(changes.iter().flat_map(|all| &all.changes).map(|change| &change.name)) {
                settings if settings.is_empty() => format!("{waiting}."),
                settings => format!("{waiting} ({settings})."),
            }
        }
    }
}

/// Why the newest override of a failing check does not count.
pub fn ignored_override(check: &Check, context: &CheckContext) -> Option<Finding> {
    let mut ignored = context.facts.ignored_overrides.iter();
    let ignored = ignored.find(|command| Check::named(&command.text).is_some_and(|named| named.id == check.id))?;
    let message = format!("the override by {} does not count: {}", code(&ignored.author), why_ignored(&ignored.reason));
    Some(Finding::note(message).link("the override", &ignored.url))
}

pub fn why_ignored(reason: &IgnoreReason) -> String {
    match reason {
        IgnoreReason::NotAllowed => "only a repository admin can override a check",
        IgnoreReason::NotInConversation => "commands work only in the conversation, not in reviews or inline comments",
        IgnoreReason::Malformed => "it gives no reason",
        IgnoreReason::Invalid(InvalidReason::EditedByAnother) => "someone else edited it last",
        IgnoreReason::Invalid(InvalidReason::Hidden) => "its comment is hidden",
        IgnoreReason::Invalid(InvalidReason::Outdated(files)) => {
            return format!("{} changed after it", code_list(files));
        }
        IgnoreReason::Invalid(_) => "the gate cannot tell which commit it was written for",
    }
    .to_owned()
}
