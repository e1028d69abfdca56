//! Check 4: someone with write access has posted a reuse command that the merge can obey.

use super::sweep::{NO_BENCHMARK, advice, bad_pin, still_running, with_run};
use super::{CheckContext, Finding, Level, Outcome, code};
use crate::facts::sweep::{Conclusion, JobKind, Results, Sweep, Unpublishable};
use crate::facts::{IgnoreReason, IgnoredCommand, Reuse};

pub fn check(context: &CheckContext) -> Outcome {
    let facts = &context.facts;
    if !context.analysis.affects_benchmarks() {
        return Outcome::na(NO_BENCHMARK);
    }
    let Some(reuse) = &facts.reuse else { return missing(context) };
    let (author, command) = (code(&reuse.author), code(&context.policy.reuse.command));
    let fact = match (reuse.pinned, &facts.sweeps.judged) {
        (Some(id), _) => format!("{author} pinned run {id}"),
        (None, Some(sweep)) => format!("{author} posted {command}, which selects run {}", sweep.id),
        (None, None) => format!("{author} posted {command}"),
    };
    // Anyone can comment, so a stranger's command must not cause a warning.
    let ignored = facts.ignored_reuse.as_ref().map(|ignored| {
        let level = if ignored.reason == IgnoreReason::NotAllowed { Level::Note } else { Level::Warn };
        explain_ignored(context, ignored, level, "the merge will obey an older command")
    });
    Outcome::pass(fact)
        .with(bad_pin(context).or_else(|| run_problem(context, reuse)))
        .with(labels(context))
        .with(ignored)
}

fn missing(context: &CheckContext) -> Outcome {
    let settings = &context.policy.reuse;
    let Some(level) = Level::of(settings.missing) else { return Outcome::na("the policy needs no reuse command") };
    let command = settings.pin_commands.first().map_or(settings.command.clone(), |pin| format!("{pin} <run id>"));
    let message = format!("nobody with write access has posted {}", code(command));
    let finding = match &context.facts.ignored_reuse {
        Some(ignored) => explain_ignored(context, ignored, level, &message),
        None => Finding::new(level, message).fix("post it in the conversation, on a line of its own"),
    };
    if advice::is_unswept_fork(context) { finding.fix(advice::start(context)) } else { finding }.into()
}

fn explain_ignored(context: &CheckContext, ignored: &IgnoredCommand, level: Level, effect: &str) -> Finding {
    let why = match ignored.reason {
        IgnoreReason::NotAllowed => "its author has no write access",
        IgnoreReason::NotInConversation => "the merge does not read reviews or inline comments",
        IgnoreReason::Malformed | IgnoreReason::Invalid(_) => "the merge does not recognise that form",
    };
    let (bare, pinned) = (code(&context.policy.reuse.command), advice::pin(context, "<run id>"));
    Finding::new(
        level,
        format!("{effect}; {} by {} is ignored, because {why}", code(&ignored.text), code(&ignored.author)),
    )
    .link("the comment", &ignored.url)
    .fix(format!(
        "someone with write access posts {bare} or {pinned} in the conversation, as plain text on a line of its own"
    ))
}

fn run_problem(context: &CheckContext, reuse: &Reuse) -> Option<Finding> {
    let (facts, sweep) = (&context.facts, context.facts.sweeps.judged.as_ref());
    let finding = match (facts.sweeps.unpublishable, sweep) {
        (Some(Unpublishable::NoRun), Some(sweep)) if sweep.is_running() => return Some(still_running(facts, sweep)),
        (Some(Unpublishable::NoRun), _) => {
            Finding::fail("the merge will find no run to publish: none concluded `success` and has unexpired results")
                .fix(match sweep {
                    _ if facts.sweeps.better_run.is_some() => advice::new_sweep(context),
                    Some(sweep) if sweep.conclusion != Some(Conclusion::Success) => advice::failed_jobs(context, sweep),
                    _ => advice::start(context),
                })
        }
        (_, None) => return None,
        (_, Some(sweep)) if sweep.is_running() => return Some(still_running(facts, sweep)),
        (Some(Unpublishable::NoResults), Some(sweep)) => {
            let message = format!("the merge cannot publish run {}: its results are missing or have expired", sweep.id);
            Finding::fail(message).fix(advice::new_sweep(context))
        }
        (None, Some(sweep)) => incomplete(context, sweep)?,
    };
    Some(finding.link("the command", &reuse.url))
}

/// The merge accepts a pinned run that failed or was cancelled, and publishes whatever results it has.
fn incomplete(context: &CheckContext, sweep: &Sweep) -> Option<Finding> {
    let finding = match sweep.conclusion.as_ref()? {
        Conclusion::Success => return None,
        Conclusion::Failure | Conclusion::Cancelled => {
            let lacks_results = sweep.has(JobKind::Benchmark) && sweep.benchmarks == Results::Missing;
            let artifact = code(&context.policy.sweep.results.artifact);
            let message =
                format!("run {} did not collect its {artifact}, so its benchmarks may not be published", sweep.id);
            lacks_results.then(|| Finding::warn(message))?
        }
        other => Finding::fail(format!("the merge refuses run {}, which ended in {}", sweep.id, code(other.as_str()))),
    };
    Some(with_run(finding.fix(advice::failed_jobs(context, sweep)), &context.facts, sweep.id))
}

fn labels(context: &CheckContext) -> Option<Finding> {
    let (facts, policy) = (&context.facts, &context.policy);
    if let Some(label) = facts.label_among(&policy.reuse.forbidden_labels) {
        let finding = Finding::fail(format!("the merge refuses to reuse a run while the {} label is on", code(label)));
        return Some(finding.fix("remove the label, and reuse a run that was made without it"));
    }
    let lacks_label = facts.labels.is_some() && facts.label_among(&policy.sweep.full_labels).is_none();
    (policy.reuse.needs_full_label && lacks_label).then(|| {
        Finding::fail("the merge reuses a run only while a full-sweep label is on")
            .fix(format!("add the {} label, and keep it until the merge", code(&policy.sweep.label)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Status;
    use crate::checks::sweep::testing::{assert_outcome, run_mut, swept};

    fn labelled(labels: &[&str]) -> Outcome {
        let mut context = swept();
        context.facts.labels = Some(labels.iter().map(|label| (*label).to_owned()).collect());
        check(&context)
    }

    #[test]
    fn labels_must_allow_the_reuse() {
        assert_outcome(&labelled(&["full-sweep-enabled", "all-evals"]), Status::Pass, "selects run 11");
        assert_outcome(&labelled(&["sweep-enabled"]), Status::Fail, "only while a full-sweep label is on");
        assert_outcome(&labelled(&["full-sweep-enabled", "agentx-fast"]), Status::Fail, "`agentx-fast` label is on");
    }

    #[test]
    fn a_bare_command_waits_for_a_run_that_may_still_succeed() {
        let mut context = swept();
        context.facts.sweeps.unpublishable = Some(Unpublishable::NoRun);
        assert_outcome(&check(&context), Status::Fail, "no run to publish");
        run_mut(&mut context).finished = false;
        assert_outcome(&check(&context), Status::Pending, "still going");
    }

    #[test]
    fn a_pinned_run_may_have_failed_but_not_timed_out() {
        let mut context = swept();
        run_mut(&mut context).conclusion = Some(Conclusion::Failure);
        assert_eq!(check(&context).status, Status::Pass);
        run_mut(&mut context).benchmarks = Results::Missing;
        assert_outcome(&check(&context), Status::Warn, "did not collect its `results_bmk`");
        run_mut(&mut context).conclusion = Some(Conclusion::Other("timed_out".into()));
        assert_outcome(&check(&context), Status::Fail, "ended in `timed_out`");
    }
}
