//! What an evaluation of a pull request depended on, in a form that the reconciler can compare cheaply.

use itertools::Itertools;
use jiff::{Timestamp, ToSpan};

use super::lag::digest;
use crate::checks::{CheckContext, Decision, Verdict};
use crate::facts::Tree;
use crate::facts::upstream::State;
use crate::github::reads::PullInfo;
use crate::policy::{POLICY_PATHS, Profile};
use crate::store::{EvaluationFingerprint, MainVersion};
use crate::syntax::codeowners;

/// What changes in the list of pull requests when one of them needs a new evaluation.
pub fn pull_fingerprint(info: &PullInfo) -> String {
    format!("{} {} {} {}", info.head, info.base_ref, info.draft, info.updated_at.unwrap_or_default())
}

/// The part of main that decides whether a sign-off is needed, and whose.
pub fn ownership_digest(main: &Tree) -> String {
    let files = POLICY_PATHS.iter().chain(&codeowners::PATHS).map(|path| main.files.get(*path)).collect_vec();
    digest(&format!("{files:?} {}", Profile::of_layout(main).as_str()))
}

pub fn without_facts(info: &PullInfo, main: MainVersion) -> EvaluationFingerprint {
    EvaluationFingerprint {
        pull: pull_fingerprint(info),
        main,
        depends_on_access: true,
        ..EvaluationFingerprint::default()
    }
}

pub fn of_verdict(info: &PullInfo, context: &CheckContext, verdict: &Verdict) -> EvaluationFingerprint {
    let (facts, main) = (&context.facts, &context.facts.snapshot.main);
    // Most open pull requests wait for a sign-off, and go on waiting whatever else lands on main, on any date.
    if verdict.decision == Decision::Pending && facts.signoff().is_none() {
        return EvaluationFingerprint {
            depends_on_access: facts.invalid_signoff.is_some(),
            ..without_facts(info, MainVersion::Ownership(ownership_digest(&main.tree)))
        };
    }
    let followed = facts.upstream.links.iter().filter(|link| !matches!(link.state, State::Fork | State::Foreign));
    EvaluationFingerprint {
        upstream: followed.map(|link| link.repository.clone()).unique().collect(),
        expires_at: facts.signoff().and_then(|_| end_of_day(context)),
        ..without_facts(info, MainVersion::Commit(main.commit.to_string()))
    }
}

/// When the review date ends in the policy's time zone. Every zone's midnight is on a quarter of an hour.
fn end_of_day(context: &CheckContext) -> Option<Timestamp> {
    const QUARTER: i64 = 15 * 60;
    let start = Timestamp::from_second(Timestamp::now().as_second() / QUARTER * QUARTER).ok()?;
    start.series(QUARTER.seconds()).find(|moment| context.policy.date_of(*moment) > context.facts.date)
}
