//! Running the checks under the policy and the admins' overrides.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::decision::{decide, ignored_override, needs_signoff};
use super::shared_code::SharedCode;
use super::{CheckContext, CheckResult, Decision, Finding, Level, Outcome, Override, Signed, Status, Verdict};
use super::{code, launch_changes, run, template};
use crate::facts::OverrideRequest;
use crate::policy::{CHECKS, Check, Needs, Severity};
use crate::syntax::Problem;

pub fn judge(context: &CheckContext) -> Verdict {
    let mut overrides = BTreeMap::new();
    let shared = SharedCode::of(context);
    let mut rows = checks(context)
        .map(|check| row(check, outcome(check, context, shared.as_ref()), context, &mut overrides))
        .collect_vec();
    let is_needed =
        needs_signoff(context) || rows.iter().any(|row| row.status == Status::Fail && row.needs(Needs::Files));
    if !is_needed {
        let awaits_signoff = |row: &&mut CheckResult| row.status >= Status::Pending || row.needs(Needs::Signoff);
        for row in rows.iter_mut().filter(awaits_signoff) {
            row.show(Outcome::na("this change needs no sign-off"));
        }
    }
    let signoff = context.facts.signoff().filter(|_| is_needed).map(|signoff| Signed {
        author: signoff.author.clone(),
        url: signoff.url.clone(),
        written_at: signoff.written_at,
        commit: signoff.commit.to_string(),
    });
    let (decision, summary) = decide(context, is_needed, &rows);
    let left_to_reviewer = if signoff.is_some() { template::left_to_reviewer(context) } else { Vec::new() };
    let results = super::results::measure(context);
    Verdict { signoff, results, left_to_reviewer, overrides, ..verdict(context, decision, summary, rows) }
}

/// The checks that need no GitHub. No sign-off is awaited.
pub fn lint(context: &CheckContext) -> Verdict {
    let local = checks(context).filter(|check| check.needs == Needs::Files);
    let shared = SharedCode::of(context);
    let rows = local
        .map(|check| row(check, outcome(check, context, shared.as_ref()), context, &mut BTreeMap::new()))
        .collect_vec();
    match rows.iter().filter(|row| row.status == Status::Fail).map(|row| format!("Check {}", row.number)).join(", ") {
        failing if failing.is_empty() => {
            verdict(context, Decision::Pass, "No check that reads only files fails.".into(), rows)
        }
        failing => verdict(context, Decision::Rejected, format!("Failing: {failing}."), rows),
    }
}

fn verdict(context: &CheckContext, decision: Decision, summary: String, checks: Vec<CheckResult>) -> Verdict {
    let facts = &context.facts;
    let bare = Verdict::error(&facts.repository, facts.number, &facts.snapshot.head.commit, summary);
    let launches = launch_changes(&context.analysis, &context.policy).bounded();
    Verdict { decision, checks, launches, repository_url: facts.repository_url.clone(), ..bare }
}

fn checks(context: &CheckContext) -> impl Iterator<Item = &'static Check> {
    CHECKS.iter().filter(|check| context.policy.lists(check))
}

fn outcome(check: &Check, context: &CheckContext, shared: Option<&SharedCode>) -> Outcome {
    let severity = context.policy.severity(check.id);
    let outcome = match (&context.analysis.stopped, shared) {
        _ if severity == Severity::Off => return Outcome::na("switched off by the policy"),
        (Some(problem), _) if check.needs != Needs::Signoff => not_checked(problem).into(),
        (_, Some(shared)) if check.needs == Needs::Files => shared.add_to(run(check.id, context), check.id),
        _ => run(check.id, context),
    };
    let outcome = outcome.with(lost_rules(check, context));
    if severity == Severity::Warn { outcome.softened(|_| true) } else { outcome }
}

/// Every check fails by itself, so that excusing one excuses no other.
fn not_checked(problem: &Problem) -> Finding {
    Finding::unreadable(Level::Fail, problem).fix("Simplify it, or split the pull request: nothing could be checked.")
}

fn row(
    check: &Check,
    mut outcome: Outcome,
    context: &CheckContext,
    granted: &mut BTreeMap<u64, Vec<String>>,
) -> CheckResult {
    let mut overridden = None;
    for exception in context
        .facts
        .overrides
        .iter()
        .filter(|exception| Check::named(&exception.check).is_some_and(|named| named.id == check.id))
    {
        let excused = outcome
            .findings
            .iter()
            .filter(|finding| excuses(exception, finding))
            .map(|finding| finding.message.clone())
            .collect_vec();
        if !excused.is_empty() {
            outcome = outcome.softened(|finding| excuses(exception, finding));
            overridden.get_or_insert(Override {
                by: exception.author.clone(),
                reason: exception.reason.clone(),
                url: exception.url.clone(),
            });
        }
        // One comment can hold several overrides.
        granted.entry(exception.comment_id).or_default().extend(excused);
    }
    if outcome.status == Status::Fail {
        outcome = outcome.with(ignored_override(check, context));
    }
    let mut row = CheckResult {
        id: check.id.as_str().to_owned(),
        number: check.number,
        name: check.name.to_owned(),
        status: Status::Na,
        summary: String::new(),
        evidence: Vec::new(),
        findings: Vec::new(),
        overridden,
        exceptions: Vec::new(),
    };
    row.show(outcome);
    row
}

fn excuses(exception: &OverrideRequest, finding: &Finding) -> bool {
    finding.level == Level::Fail && exception.findings.as_ref().is_none_or(|seen| seen.contains(&finding.message))
}

fn lost_rules(check: &Check, context: &CheckContext) -> Option<Finding> {
    let lost = check.rule_paths(&context.policy).into_iter().find(|path| context.facts.lost_rules.contains(path))?;
    let remedy = match check.rule_file.as_ref()?.key {
        Some(key) => format!("set `{key}` in `.github/signoff-gate.yml` to its new place"),
        None => format!("restore it, or set `checks.{}` to `off` in `.github/signoff-gate.yml`", check.id.as_str()),
    };
    Some(Finding::warn(format!("the default branch has lost {}, so this check lacks its rules: {remedy}", code(lost))))
}

impl CheckResult {
    fn needs(&self, needs: Needs) -> bool {
        Check::named(&self.id).is_some_and(|check| check.needs == needs)
    }

    fn show(&mut self, Outcome { status, summary, findings }: Outcome) {
        let decisive = findings.iter().filter(|finding| finding.level > Level::Note);
        self.evidence = decisive.flat_map(|finding| &finding.evidence).unique().cloned().collect();
        (self.status, self.summary, self.findings) = (status, summary, findings);
    }
}

impl Outcome {
    /// The same, with the chosen findings no more severe than warnings.
    fn softened(self, chosen: impl Fn(&Finding) -> bool) -> Self {
        let soften = |finding: Finding| Finding {
            level: if chosen(&finding) { finding.level.min(Level::Warn) } else { finding.level },
            ..finding
        };
        Self { status: self.status.min(Status::Warn), summary: self.summary, findings: Vec::new() }
            .with(self.findings.into_iter().map(soften))
    }
}
