//! Check 1: a sweep of this change really ran, and was green.

mod coverage;

use itertools::Itertools;

use super::{CheckContext, Finding, Level, Outcome, code, code_list};
use crate::facts::Facts;
use crate::facts::ownership::{is_doc, is_under};
use crate::facts::sweep::{Conclusion, JobKind, RunProblem, Sweep};
use crate::launch::{Affected, Scenario};
use crate::syntax::text::{counted, short_sha};

pub use coverage::scheduled_points;

pub const NO_BENCHMARK: &str = "no benchmark is affected";

pub fn check(context: &CheckContext) -> Outcome {
    let facts = &context.facts;
    let sweep = match judged(context) {
        Ok(sweep) => sweep,
        Err(outcome) => return outcome.with(bad_links(facts)),
    };
    let count = |kind| sweep.ran(kind).count();
    let fact = format!(
        "{} and {} succeeded at {}",
        counted(count(JobKind::Benchmark), "benchmark job"),
        counted(count(JobKind::Eval), "eval job"),
        code(short_sha(&sweep.commit)),
    );
    let failures = failures(context, sweep);
    // Coverage of a stale or failed run would only add noise.
    let gaps = if failures.is_empty() { coverage::gaps(context, sweep) } else { Vec::new() };
    let findings = failures.into_iter().chain(gaps).chain([Finding::note(&fact)]);
    Outcome::pass(fact)
        .with(findings.map(|finding| finding.link(format!("run {}", sweep.id), facts.run_url(sweep.id))))
        .with(harness_edits(context))
        .with(bad_links(facts))
}

/// The finished run to examine, or the outcome of a check that has none.
pub fn judged(context: &CheckContext) -> Result<&Sweep, Outcome> {
    let facts = &context.facts;
    match &facts.sweeps.judged {
        _ if !context.analysis.affects_benchmarks() => Err(Outcome::na(NO_BENCHMARK)),
        Some(sweep) if sweep.is_running() => {
            let waiting = Finding::new(Level::Pending, format!("run {} is still going", sweep.id));
            Err(waiting.link(format!("run {}", sweep.id), facts.run_url(sweep.id)).into())
        }
        Some(sweep) => Ok(sweep),
        None => {
            let none =
                Finding::fail("no sweep ran a benchmark on any commit that is in this pull request now").fix(format!(
                    "add the {} label, and a changelog entry that selects the configs",
                    code(&context.policy.sweep.label)
                ));
            Err(bad_pin(facts).unwrap_or(none).into())
        }
    }
}

/// The affected entries that a sweep should run: those edited or selected, or else all.
pub fn swept_entries(context: &CheckContext) -> Vec<&Affected> {
    let entries = &context.analysis.entries;
    let named = entries.iter().filter(|affected| affected.edited || affected.selected).collect_vec();
    if named.is_empty() { entries.iter().collect() } else { named }
}

/// Those of [`swept_entries`] for which the sweep schedules evals.
pub fn evaluated_entries(context: &CheckContext) -> Vec<&Affected> {
    let lanes = context.analysis.documents.eval_lanes.as_ref();
    let evals = &context.policy.evals;
    let evaluated = Scenario::FixedLength { isl: evals.input_length, osl: evals.output_length };
    let has_agentic_lane = |multinode: bool| {
        let lane = if multinode { &evals.multi_node_agentic_lane } else { &evals.agentic_lane };
        lanes.is_none_or(|lanes| lanes.contains(lane))
    };
    let is_evaluated = |affected: &&Affected| {
        !affected.no_evals
            && scheduled_points(context, affected).any(|(row, concurrency)| match row.scenario {
                Scenario::Agentic if affected.entry.multinode => {
                    has_agentic_lane(true) && concurrency >= evals.min_concurrency
                }
                Scenario::Agentic => has_agentic_lane(false),
                fixed => fixed == evaluated && concurrency >= evals.min_concurrency,
            })
    };
    swept_entries(context).into_iter().filter(is_evaluated).collect()
}

fn failures(context: &CheckContext, sweep: &Sweep) -> Vec<Finding> {
    let mut failures = Vec::new();
    let failed = sweep.jobs.iter().filter(|job| !job.succeeded()).collect_vec();
    if let Some(job) = failed.first() {
        let end = code(job.conclusion.as_ref().map_or("", Conclusion::as_str));
        let message = format!(
            "{} of run {} did not succeed; {} ended in {end}",
            counted(failed.len(), "job"),
            sweep.id,
            code(&job.name)
        );
        failures.push(Finding::fail(message).fix("re-run the failed jobs, or fix them and sweep again"));
    } else if sweep.ran(JobKind::Benchmark).next().is_none() {
        failures.push(Finding::fail(format!("run {} ran no benchmark job", sweep.id)).fix("run a full sweep"));
    } else if sweep.ran(JobKind::Eval).next().is_none() && !evaluated_entries(context).is_empty() {
        failures
            .push(Finding::fail(format!("run {} ran no eval job", sweep.id)).fix("run a full sweep, evals included"));
    }
    if !sweep.stale_files.is_empty() {
        let message = format!(
            "run {} swept {}, and {} changed since",
            sweep.id,
            code(short_sha(&sweep.commit)),
            code_list(&sweep.stale_files)
        );
        failures.push(Finding::fail(message).fix("sweep again; if a reuse command pins the old run, post a new one"));
    }
    failures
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

pub fn bad_pin(facts: &Facts) -> Option<Finding> {
    let (problem, reuse) = (facts.sweeps.bad_pin?, facts.reuse.as_ref()?);
    let message = format!("the reuse command pins run {}, which {}", reuse.pinned?, describe(problem));
    Some(
        Finding::fail(message)
            .link("the command", &reuse.url)
            .fix("post a new reuse command with the id of a sweep of this pull request"),
    )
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
        RunProblem::OtherWorkflow => "is not a run of the sweep workflow",
        RunProblem::OtherCommit => "ran on a commit that is not in this pull request",
        RunProblem::Failed => "did not succeed",
    }
}
