//! What someone can do to get a usable sweep, in the pull request's present state.

use jiff::ToSpan;

use crate::checks::{CheckContext, code};
use crate::facts::sweep::Sweep;

/// GitHub refuses to re-run an older run.
const RERUN_DAYS: i64 = 30;

pub fn is_unswept_fork(context: &CheckContext) -> bool {
    context.facts.from_fork && !context.policy.sweep.runs_on_forks
}

/// How to start a sweep. Once a reuse command is posted a push starts none, but adding a label does.
pub fn start(context: &CheckContext) -> String {
    let (facts, settings) = (&context.facts, &context.policy.sweep);
    if is_unswept_fork(context) {
        return "the merge cannot reuse a fork's runs: ask a maintainer to push the branch to this repository and open the pull request from there".to_owned();
    }
    let mut steps = Vec::new();
    if context.analysis.changelog.added.is_empty() {
        steps.push("add a changelog entry that selects the configs".to_owned());
    }
    if let Some(label) = facts.label_among(&context.policy.reuse.forbidden_labels) {
        steps.push(format!("remove the {} label", code(label)));
    }
    steps.push(match facts.label_among(&settings.full_labels) {
        Some(label) => format!("remove the {} label and add it again to start a new sweep", code(label)),
        None => format!("add the {} label to start a sweep", code(&settings.label)),
    });
    if facts.reuse.as_ref().is_some_and(|reuse| reuse.pinned.is_some()) {
        steps.push("post a reuse command with the new run's id".to_owned());
    }
    steps.join(", then ")
}

/// How to get another run than the judged one. Pinning an existing run costs no GPU time.
pub fn new_sweep(context: &CheckContext) -> String {
    match context.facts.sweeps.better_run {
        Some(id) => format!("post {} to pin a run that is green and fresh", pin(context, id)),
        None => start(context),
    }
}

pub fn failed_jobs(context: &CheckContext, sweep: &Sweep) -> String {
    let last_day = sweep.created_at.map(|created| context.policy.date_of(created).saturating_add(RERUN_DAYS.days()));
    let can_rerun = sweep.is_fresh() && last_day.is_none_or(|last_day| context.facts.date < last_day);
    if can_rerun && context.facts.sweeps.better_run.is_none() {
        "re-run the failed jobs, or fix them and sweep again".to_owned()
    } else {
        new_sweep(context)
    }
}

pub fn pin(context: &CheckContext, run: impl std::fmt::Display) -> String {
    code(format!("{} {run}", context.policy.reuse.pin_command()))
}
