//! Running the checks under the policy and the admins' overrides.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::decision::{decide, needs_signoff};
use super::inherited::MergeBase;
use super::shared_code::SharedCode;
use super::{CheckContext, CheckResult, Decision, Finding, Level, Outcome, Signed, SinceSignoff, Status, Verdict};
use super::{code, exceptions, launch_changes, overrides, recipe, run, template};
use crate::launch::Engine;
use crate::policy::{CHECKS, Check, CheckId, Needs, Severity};
use crate::syntax::Problem;

pub fn judge(context: &CheckContext) -> Verdict {
    let mut overrides = BTreeMap::new();
    let runner = Runner::new(context, None);
    let mut rows =
        checks(context).map(|check| row(check, runner.outcome(check), context, &mut overrides)).collect_vec();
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
    let since_signoff = context.facts.invalid_signoff.as_ref().filter(|_| is_needed).and_then(|invalid| {
        let (commit, launches) = (invalid.commit.as_ref()?.to_string(), invalid.changes.clone()?);
        Some(SinceSignoff { author: invalid.author.clone(), commit, launches })
    });
    let launches = launch_changes(&context.analysis, &context.policy).bounded();
    Verdict {
        signoff,
        since_signoff,
        launches,
        results: super::results::measure(context),
        left_to_reviewer,
        overrides,
        ..verdict(context, decision, summary, rows)
    }
}

/// The checks that need no GitHub. No sign-off is awaited.
pub fn lint(context: &CheckContext) -> Verdict {
    lint_with_recipes(context, &[])
}

/// With Check 3 for the engines whose published recipes `context` holds.
pub fn lint_with_recipes(context: &CheckContext, recipes: &[Engine]) -> Verdict {
    let launches = launch_changes(&context.analysis, &context.policy).bounded();
    Verdict { launches, ..lint_verdict(context, file_rows(context, recipes, &[])) }
}

pub(super) fn file_rows(context: &CheckContext, recipes: &[Engine], skipped: &[CheckId]) -> Vec<CheckResult> {
    let is_local = |check: &&Check| check.needs == Needs::Files || check.id == CheckId::Recipe && !recipes.is_empty();
    let runner = Runner::new(context, Some(recipes));
    let local = checks(context).filter(is_local).filter(|check| !skipped.contains(&check.id));
    local.map(|check| row(check, runner.outcome(check), context, &mut BTreeMap::new())).collect()
}

pub(super) fn lint_verdict(context: &CheckContext, rows: Vec<CheckResult>) -> Verdict {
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
    Verdict { decision, checks, repository_url: facts.repository_url.clone(), ..bare }
}

fn checks(context: &CheckContext) -> impl Iterator<Item = &'static Check> {
    CHECKS.iter().filter(|check| context.policy.lists(check))
}

struct Runner<'a> {
    context: &'a CheckContext,
    shared: Option<SharedCode>,
    merge_base: MergeBase<'a>,
    /// Without GitHub: the engines whose recipes were read from a clone.
    offline: Option<&'a [Engine]>,
}

impl<'a> Runner<'a> {
    fn new(context: &'a CheckContext, offline: Option<&'a [Engine]>) -> Self {
        Self { context, shared: SharedCode::of(context), merge_base: MergeBase::of(context), offline }
    }

    fn outcome(&self, check: &Check) -> Outcome {
        let (context, severity) = (self.context, self.context.policy.severity(check.id));
        let outcome = match (&context.analysis.stopped, &self.shared) {
            _ if severity == Severity::Off => return Outcome::na("switched off by the policy"),
            (Some(problem), _) if check.needs != Needs::Signoff => not_checked(problem).into(),
            (_, Some(shared)) if check.needs == Needs::Files => shared.add_to(self.direct(check), check.id),
            _ => self.direct(check),
        };
        let outcome = outcome.with(lost_rules(check, context));
        if severity == Severity::Warn { outcome.softened(|_| true) } else { outcome }
    }

    /// For the entries that are judged whole.
    fn direct(&self, check: &Check) -> Outcome {
        let run = |context: &CheckContext| match self.offline {
            Some(engines) if check.id == CheckId::Recipe => recipe::offline::check(context, engines),
            _ => run(check.id, context),
        };
        let outcome = exceptions::apply(run(self.context), check.id, self.context);
        self.merge_base.mark(outcome, check, run)
    }
}

/// Every check fails by itself, so that excusing one excuses no other.
fn not_checked(problem: &Problem) -> Finding {
    Finding::unreadable(Level::Fail, problem).fix("Simplify it, or split the pull request: nothing could be checked.")
}

fn row(
    check: &Check,
    outcome: Outcome,
    context: &CheckContext,
    granted: &mut BTreeMap<u64, Vec<String>>,
) -> CheckResult {
    let (outcome, overridden) = overrides::apply(outcome, check, context, granted);
    let used = outcome.findings.iter().flat_map(|finding| &finding.exceptions).unique();
    let mut row = CheckResult {
        id: check.id.as_str().to_owned(),
        number: check.number,
        name: check.name.to_owned(),
        status: Status::Na,
        summary: String::new(),
        evidence: Vec::new(),
        findings: Vec::new(),
        overridden,
        exceptions: used.map(|index| exceptions::record(*index, context)).collect(),
    };
    row.show(outcome);
    row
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

    pub(super) fn show(&mut self, Outcome { status, summary, findings }: Outcome) {
        let decisive = findings.iter().filter(|finding| finding.level > Level::Note);
        self.evidence = decisive.flat_map(|finding| &finding.evidence).unique().cloned().collect();
        (self.status, self.summary, self.findings) = (status, summary, findings);
    }
}

impl Outcome {
    /// The same, with the chosen findings no more severe than warnings.
    pub(super) fn softened(self, chosen: impl Fn(&Finding) -> bool) -> Self {
        let soften = |finding: Finding| Finding {
            level: if chosen(&finding) { finding.level.min(Level::Warn) } else { finding.level },
            ..finding
        };
        Self { status: self.status.min(Status::Warn), summary: self.summary, findings: Vec::new() }
            .with(self.findings.into_iter().map(soften))
    }
}
