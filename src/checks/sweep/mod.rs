//! Check 1: the run that the merge will publish really swept this change, and was green.

pub mod advice;
mod coverage;
mod evidence;
mod schedule;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

use itertools::Itertools;

use super::{CheckContext, Finding, Level, Outcome, code, code_list};
use crate::facts::Facts;
use crate::facts::ownership::{is_doc, is_under};
use crate::facts::sweep::{Conclusion, JobKind, RunProblem, Sweep};
use crate::syntax::text::{counted, short_sha};

pub use coverage::label;
pub use evidence::{Evidence, Point, job_evidence, scenario_of};
pub use schedule::{evaluated_entries, scheduled_points, swept_entries};

pub const NO_BENCHMARK: &str = "no benchmark is affected";

pub fn check(context: &CheckContext) -> Outcome {
    let facts = &context.facts;
    let sweep = match judged(context) {
        Ok(sweep) => sweep,
        Err(outcome) if !context.analysis.affects_benchmarks() => {
            return outcome.with(coverage::unswept_shared_code(context));
        }
        Err(outcome) => return outcome.with(bad_links(facts)),
    };
    let count = |kind| sweep.ran(kind).count();
    let fact = format!(
        "{} and {} succeeded at {}",
        counted(count(JobKind::Benchmark), "benchmark job"),
        counted(count(JobKind::Eval), "eval job"),
        code(short_sha(&sweep.commit)),
    );
    let mut findings = failures(context, sweep);
    // Coverage of a stale or failed run would only add noise.
    if findings.is_empty() {
        findings =
            [coverage::unscheduled(context), coverage::gaps(context, sweep), vec![Finding::note(&fact)]].concat();
    }
    Outcome::pass(fact)
        .with(findings.into_iter().map(|finding| with_run(finding, facts, sweep.id)))
        .with(coverage::unswept_shared_code(context))
        .with(skipped_evals(context))
        .with(harness_edits(context))
        .with(bad_links(facts))
}

/// The finished run to examine, or the outcome of a check that has none.
pub fn judged(context: &CheckContext) -> Result<&Sweep, Outcome> {
    let facts = &context.facts;
    match &facts.sweeps.judged {
        _ if !context.analysis.affects_benchmarks() => Err(Outcome::na(NO_BENCHMARK)),
        Some(sweep) if sweep.is_running() => Err(still_running(facts, sweep).into()),
        Some(sweep) => Ok(sweep),
        None => Err(bad_pin(context).unwrap_or_else(|| no_run(context)).into()),
    }
}

pub fn with_run(finding: Finding, facts: &Facts, id: u64) -> Finding {
    finding.link(format!("run {id}"), facts.run_url(id))
}

pub fn still_running(facts: &Facts, sweep: &Sweep) -> Finding {
    with_run(Finding::new(Level::Pending, format!("run {} is still going", sweep.id)), facts, sweep.id)
}

fn no_run(context: &CheckContext) -> Finding {
    let cause = match context.facts.sweeps.has_deleted_runs {
        _ if advice::is_unswept_fork(context) => ", because the sweep workflow does not run for forks",
        true => ", or its run has expired: GitHub has deleted runs of this pull request",
        false => "",
    };
    Finding::fail(format!("no sweep ran a benchmark on any commit that is in this pull request now{cause}"))
        .fix(advice::start(context))
}

fn failures(context: &CheckContext, sweep: &Sweep) -> Vec<Finding> {
    let is_published = context.facts.reuse.is_some() && context.facts.sweeps.unpublishable.is_none();
    let run = match context.facts.sweeps.better_run {
        Some(_) if is_published => format!("run {}, which the merge will publish,", sweep.id),
        _ => format!("run {}", sweep.id),
    };
    let rejected = |problem: String| Finding::fail(format!("{run} {problem}")).fix(advice::new_sweep(context));
    let needs_benchmarks = context.analysis.entries.is_empty() || !coverage::expected_points(context).is_empty();
    let mut failures = Vec::new();
    let failed = sweep.jobs.iter().filter(|job| !job.succeeded()).collect_vec();
    if let Some(job) = failed.first() {
        let (jobs, end) = (counted(failed.len(), "job"), code(job.conclusion.as_ref().map_or("", Conclusion::as_str)));
        let message = format!("{jobs} of run {} did not succeed; {} ended in {end}", sweep.id, code(&job.name));
        failures.push(Finding::fail(message).fix(advice::failed_jobs(context, sweep)));
    } else if !sweep.has(JobKind::Benchmark) && needs_benchmarks {
        failures.push(rejected("ran no benchmark job".to_owned()));
    } else if !sweep.has(JobKind::Eval) && !evaluated_entries(context).is_empty() {
        failures.push(rejected("ran no eval job".to_owned()));
    } else if sweep.jobs.is_empty() {
        failures.push(rejected("skipped every job".to_owned()));
    }
    if !sweep.is_fresh() {
        let (commit, files) = (code(short_sha(&sweep.commit)), code_list(&sweep.stale_files));
        failures.push(rejected(format!("swept {commit}, and {files} changed since")));
    }
    failures
}

fn skipped_evals(context: &CheckContext) -> Option<Finding> {
    let entries = schedule::entries_without_evals(context);
    let item = context.analysis.changelog.selecting(&entries.first()?.entry.key).next()?;
    let keys = code_list(entries.iter().map(|affected| &affected.entry.key));
    let finding = Finding::warn(format!("the changelog says `no-evals`, so the accuracy of {keys} was not measured"));
    Some(finding.at(item.line_of("no-evals")).fix("check that the change cannot affect accuracy"))
}

fn harness_edits(context: &CheckContext) -> Option<Finding> {
    let is_harness =
        |path: &&str| !is_doc(path) && context.policy.paths.harness.iter().any(|prefix| is_under(path, prefix));
    let edited =
        context.facts.snapshot.changes.iter().flat_map(|change| change.paths()).filter(is_harness).collect_vec();
    let finding = Finding::warn(format!("the sweep ran under this pull request's own edits to {}", code_list(&edited)))
        .fix("check that they change neither what is measured nor how it is scored");
    (!edited.is_empty()).then_some(finding)
}

pub fn bad_pin(context: &CheckContext) -> Option<Finding> {
    let (sweeps, reuse) = (&context.facts.sweeps, context.facts.reuse.as_ref()?);
    let message = format!("the reuse command pins run {}, which {}", reuse.pinned?, describe(sweeps.bad_pin?));
    Some(Finding::fail(message).link("the command", &reuse.url).fix(advice::new_sweep(context)))
}

fn bad_links(facts: &Facts) -> impl Iterator<Item = Finding> {
    facts.sweeps.bad_links.iter().map(|(id, problem)| {
        Finding::warn(format!("the sign-off links run {id}, which {}", describe(*problem)))
            .fix("check that the signer looked at the right run")
    })
}

fn describe(problem: RunProblem) -> &'static str {
    match problem {
        RunProblem::Unknown => "is not a run of this pull request",
        RunProblem::Missing => "does not exist in this repository, or has expired",
        RunProblem::OtherWorkflow => "is not a run of the sweep workflow",
        RunProblem::OtherEvent => "was not started by this pull request",
        RunProblem::OtherCommit => "ran on a commit that is not in this pull request",
        RunProblem::Failed => "did not succeed",
    }
}
