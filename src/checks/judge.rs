//! Running the checks, and deciding.

use itertools::Itertools;

use super::{CHECKS, Case, Check, Decision, Level, Needs, Outcome, Row, Status, Verdict};
use crate::policy::Severity;

pub fn judge(case: &Case) -> Verdict {
    verdict(case, rows(case, |_| true))
}

/// The checks that need no GitHub. No sign-off is awaited.
pub fn lint(case: &Case) -> Verdict {
    verdict(case, rows(case, |check| check.needs == Needs::Files))
}

fn verdict(case: &Case, checks: Vec<Row>) -> Verdict {
    let failed = checks.iter().any(|row| row.status == Status::Fail);
    let facts = &case.facts;
    let blank = Verdict::error(&facts.repository, facts.number, &facts.snapshot.head.commit, "");
    Verdict { decision: if failed { Decision::Rejected } else { Decision::Pass }, checks, ..blank }
}

fn rows(case: &Case, wanted: impl Fn(&Check) -> bool) -> Vec<Row> {
    let applies = |check: &&Check| wanted(check) && check.profiles.contains(&case.policy.profile);
    CHECKS.iter().filter(applies).map(|check| row(check, outcome(check, case))).collect()
}

fn outcome(check: &Check, case: &Case) -> Outcome {
    match case.policy.checks.get(check.id).copied().unwrap_or(Severity::Fail) {
        Severity::Off => Outcome::na("switched off by the policy"),
        Severity::Fail => (check.run)(case),
        Severity::Warn => {
            let mut outcome = (check.run)(case);
            outcome.status = outcome.status.min(Status::Warn);
            outcome.findings.iter_mut().for_each(|finding| finding.level = finding.level.min(Level::Warn));
            outcome
        }
    }
}

fn row(check: &Check, Outcome { status, summary, findings }: Outcome) -> Row {
    let decisive = findings.iter().filter(|finding| finding.level > Level::Note);
    Row {
        id: check.id.to_owned(),
        number: check.number,
        name: check.name.to_owned(),
        evidence: decisive.flat_map(|finding| &finding.evidence).unique().cloned().collect(),
        status,
        summary,
        findings,
        overridden: None,
    }
}
