//! How long a verdict takes, with the caches full and empty.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::json;
use signoff_gate::demo::fake_github::{LoggedRequest, render};
use signoff_gate::demo::scenario::AUTHOR;

use crate::Bench;
use crate::figure::{Report, Target, median, milliseconds};
use crate::stage::{Size, Stage, timed};
use crate::trace::Trace;

/// What the server did for one pull request that it had already seen.
struct Life {
    signing: Trace,
    /// The gate's own comment and status are changes, so this look is not yet free.
    next_look: Trace,
    unchanged_look: Trace,
    revoking: Trace,
}

pub fn warm(bench: &Bench, report: &mut Report) -> anyhow::Result<()> {
    let stage = Stage::new(bench, Size::REAL)?;
    let _server = stage.deployment.serve(&[])?;
    let lives = bench.sample(|| live(bench, &stage))?;

    let delay = bench.delay();
    // A status takes effect on arrival, but its round trip is counted whole.
    let total = |trace: &Trace| milliseconds(trace.until_last_arrival() + delay);
    let trips = |trace: &Trace| f64::from(trace.round_trips());
    let own = |trace: &Trace| total(trace) - trips(trace) * milliseconds(delay);
    let charged = |trace: &Trace| trace.count(LoggedRequest::is_charged);
    let mut add = |name: &str, unit, target, measure: &dyn Fn(&Life) -> f64| {
        report.add(name, median(lives.iter().map(measure)), unit, target);
    };
    add("Sign-off to status: dependent round trips", "trips", Target::AtMost(6.0), &|it| trips(&it.signing));
    add("Sign-off to status: time of our own", "ms", Target::AtMost(50.0), &|it| own(&it.signing));
    add(&format!("Sign-off to status: in all, at {delay:?} a reply"), "ms", Target::None, &|it| total(&it.signing));
    add("Sign-off to status: calls", "calls", Target::None, &|it| it.signing.count(|_| true));
    add("Sign-off to status: calls charged", "calls", Target::None, &|it| charged(&it.signing));
    add("Deleted sign-off to pending: dependent round trips", "trips", Target::None, &|it| trips(&it.revoking));
    add("Deleted sign-off to pending: time of our own", "ms", Target::None, &|it| own(&it.revoking));
    add("First look after our own writes: calls charged", "calls", Target::None, &|it| charged(&it.next_look));
    add("Unchanged pull request: calls charged", "calls", Target::AtMost(2.0), &|it| charged(&it.unchanged_look));

    let looks = lives.iter().flat_map(|life| [&life.next_look, &life.unchanged_look]);
    let writes = looks.map(|look| look.count(|request| request.is_write)).sum();
    report.add("Unchanged pull request: writes", writes, "writes", Target::AtMost(0.0));
    report.traces.extend(lives.into_iter().last().map(|life| ("From a sign-off to its status", life.signing)));
    Ok(())
}

fn live(bench: &Bench, stage: &Stage) -> anyhow::Result<Life> {
    let github = &stage.scenario.github;
    github.world().delay = Duration::ZERO;
    let pull = stage.ready_pull();
    stage.expect_status(&pull, "pending")?;
    stage.settle()?;
    github.world().delay = bench.delay();
    github.take_requests();

    let trace_from = |acted: Timestamp, state| {
        let started = Instant::now() - Timestamp::now().duration_since(acted).unsigned_abs();
        stage.expect_status(&pull, state)?;
        stage.settle().map(|()| Trace::new(started, github.take_requests()))
    };
    let signoff = pull.sign();
    let signing = trace_from(pull.comment(signoff).created, "success")?.until_status()?;

    let last_run = pull.repo.with(|home| home.runs.last().map(|run| render::run(home, run)));
    let look_again = || {
        pull.repo.emit("workflow_run", AUTHOR, json!({"action": "completed", "workflow_run": last_run}));
        trace_from(Timestamp::now(), "success")
    };
    let (next_look, unchanged_look) = (look_again()?, look_again()?);
    anyhow::ensure!(!unchanged_look.requests.is_empty(), "the server did not look again");

    pull.delete(signoff);
    let revoking = trace_from(pull.with(|pull| pull.updated), "pending")?.until_status()?;
    Ok(Life { signing, next_look, unchanged_look, revoking })
}

pub fn cold(bench: &Bench, report: &mut Report) -> anyhow::Result<()> {
    let stage = Stage::new(bench, Size::REAL)?;
    let github = &stage.scenario.github;
    let pull = stage.ready_pull();
    pull.sign();
    github.world().delay = bench.delay();
    let samples = bench.sample(|| {
        let started = Instant::now();
        let (took, _) = timed(&mut stage.check(&pull), &[0])?;
        Ok((Trace::new(started, github.take_requests()), took))
    })?;

    let trips = samples.iter().map(|(trace, _)| trace.round_trips().into());
    report.add("Cold `check`: dependent round trips", median(trips), "trips", Target::AtMost(10.0));
    let calls = samples.iter().map(|(trace, _)| trace.count(|_| true));
    report.add("Cold `check`: calls", median(calls), "calls", Target::AtMost(40.0));
    let times = samples.iter().map(|(_, took)| milliseconds(*took));
    report.add(format!("Cold `check`: in all, at {:?} a reply", bench.delay()), median(times), "ms", Target::None);
    report.traces.extend(samples.into_iter().last().map(|(trace, _)| ("A cold check", trace)));
    Ok(())
}
