//! How long a verdict takes, with the caches full and empty.
//!
//! A server on SQLite sees a pull request open and its sweep end. The time runs from the sign-off until GitHub answers
//! the status request. Two more events follow, and then the sign-off is deleted.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::json;
use signoff_gate::demo::fake_github::{LoggedRequest, render};
use signoff_gate::demo::scenario::AUTHOR;

use crate::Bench;
use crate::figure::{Report, Target, median, milliseconds};
use crate::fixture::{Fixture, Size, timed};
use crate::trace::Trace;

/// What the server did for one pull request that it had already seen.
struct Sample {
    signing: Trace,
    /// The gate's own comment and status are changes, so this evaluation still uses quota.
    second_evaluation: Trace,
    unchanged_evaluation: Trace,
    revoking: Trace,
}

pub fn warm(bench: &Bench, report: &mut Report) -> anyhow::Result<()> {
    let fixture = Fixture::new(bench, Size::REAL)?;
    let _server = fixture.deployment.serve(&[])?;
    let samples = bench.sample(|| measure_one(bench, &fixture))?;

    let delay = bench.delay();
    // A status takes effect on arrival, but its round trip is counted whole.
    let total = |trace: &Trace| milliseconds(trace.until_last_arrival() + delay);
    let trips = |trace: &Trace| f64::from(trace.round_trips());
    let own = |trace: &Trace| total(trace) - trips(trace) * milliseconds(delay);
    let charged = |trace: &Trace| trace.count(LoggedRequest::is_charged);
    let mut add = |name: &str, unit, target, measure: &dyn Fn(&Sample) -> f64| {
        report.add(name, median(samples.iter().map(measure)), unit, target);
    };
    add("Sign-off to status: dependent round trips", "trips", Target::AtMost(5.0), &|it| trips(&it.signing));
    add("Sign-off to status: processing time", "ms", Target::AtMost(50.0), &|it| own(&it.signing));
    add(&format!("Sign-off to status: total time, at {delay:?} a reply"), "ms", Target::None, &|it| total(&it.signing));
    add("Sign-off to status: calls", "calls", Target::None, &|it| it.signing.count(|_| true));
    add("Sign-off to status: calls charged", "calls", Target::None, &|it| charged(&it.signing));
    add("Deleted sign-off to pending: dependent round trips", "trips", Target::None, &|it| trips(&it.revoking));
    add("Deleted sign-off to pending: processing time", "ms", Target::None, &|it| own(&it.revoking));
    add("First evaluation after our own writes: calls charged", "calls", Target::None, &|it| {
        charged(&it.second_evaluation)
    });
    add("Unchanged pull request: calls charged", "calls", Target::AtMost(2.0), &|it| charged(&it.unchanged_evaluation));

    let evaluations = samples.iter().flat_map(|sample| [&sample.second_evaluation, &sample.unchanged_evaluation]);
    let writes = evaluations.map(|trace| trace.count(|request| request.is_write)).sum();
    report.add("Unchanged pull request: writes", writes, "writes", Target::AtMost(0.0));
    report.traces.extend(samples.into_iter().last().map(|sample| ("From a sign-off to its status", sample.signing)));
    Ok(())
}

fn measure_one(bench: &Bench, fixture: &Fixture) -> anyhow::Result<Sample> {
    let github = &fixture.scenario.github;
    github.world().delay = Duration::ZERO;
    let pull = fixture.ready_pull();
    fixture.expect_status(&pull, "pending")?;
    fixture.settle()?;
    github.world().delay = bench.delay();
    github.take_requests();

    let trace_from = |acted: Timestamp, state| {
        let started = Instant::now() - Timestamp::now().duration_since(acted).unsigned_abs();
        fixture.expect_status(&pull, state)?;
        fixture.settle().map(|()| Trace::new(started, github.take_requests()))
    };
    let signoff = pull.sign();
    let signing = trace_from(pull.comment(signoff).created, "success")?.until_status()?;

    let last_run = pull.repo.with(|home| home.runs.last().map(|run| render::run(home, run)));
    let re_evaluate = || {
        pull.repo.emit("workflow_run", AUTHOR, json!({"action": "completed", "workflow_run": last_run}));
        trace_from(Timestamp::now(), "success")
    };
    let (second_evaluation, unchanged_evaluation) = (re_evaluate()?, re_evaluate()?);
    anyhow::ensure!(!unchanged_evaluation.requests.is_empty(), "the server did not re-evaluate");

    pull.delete(signoff);
    let revoking = trace_from(pull.with(|pull| pull.updated), "pending")?.until_status()?;
    Ok(Sample { signing, second_evaluation, unchanged_evaluation, revoking })
}

pub fn cold(bench: &Bench, report: &mut Report) -> anyhow::Result<()> {
    let fixture = Fixture::new(bench, Size::REAL)?;
    let github = &fixture.scenario.github;
    let pull = fixture.ready_pull();
    pull.sign();
    github.world().delay = bench.delay();
    let samples = bench.sample(|| {
        let started = Instant::now();
        let (took, _) = timed(&mut fixture.check(&pull), &[0])?;
        Ok((Trace::new(started, github.take_requests()), took))
    })?;

    let trips = samples.iter().map(|(trace, _)| trace.round_trips().into());
    report.add("Cold `check`: dependent round trips", median(trips), "trips", Target::AtMost(10.0));
    let calls = samples.iter().map(|(trace, _)| trace.count(|_| true));
    report.add("Cold `check`: calls", median(calls), "calls", Target::AtMost(40.0));
    let times = samples.iter().map(|(_, took)| milliseconds(*took));
    report.add(format!("Cold `check`: total time, at {:?} a reply", bench.delay()), median(times), "ms", Target::None);
    report.traces.extend(samples.into_iter().last().map(|(trace, _)| ("A cold check", trace)));
    Ok(())
}
