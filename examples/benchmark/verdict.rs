//! How long a verdict takes, with the caches full and empty.

use std::time::{Duration, Instant};

use anyhow::Context;
use jiff::Timestamp;
use serde_json::json;
use signoff_gate::demo::hub::{Logged, render};
use signoff_gate::demo::scene::AUTHOR;

use crate::Bench;
use crate::figure::{Report, Target, median, milliseconds};
use crate::stage::{Size, Stage, timed};
use crate::trace::Trace;

pub fn warm(bench: &Bench, report: &mut Report) -> anyhow::Result<()> {
    let stage = Stage::new(bench, Size::REAL)?;
    let hub = &stage.scene.hub;
    let _server = stage.deployment.serve(&[])?;
    let samples = bench.sample(|| {
        hub.world().delay = Duration::ZERO;
        let pull = stage.ready_pull();
        stage.expect_status(&pull, "pending")?;
        stage.settle()?;

        hub.world().delay = bench.delay();
        hub.take_requests();
        let signed = pull.comment(pull.sign()).created;
        let started = Instant::now() - Timestamp::now().duration_since(signed).unsigned_abs();
        stage.expect_status(&pull, "success")?;
        stage.settle()?;
        let signing = Trace::new(started, hub.take_requests()).until_status().context("no status was written")?;

        // The gate's own comment has changed the pull request, so it is the second look that finds nothing new.
        let last_run = pull.repo.with(|home| home.runs.last().map(|run| render::run(home, run)));
        let look_again = || {
            pull.repo.emit("workflow_run", AUTHOR, json!({"action": "completed", "workflow_run": last_run}));
            stage.settle().map(|()| Trace::new(started, hub.take_requests()))
        };
        let (after_comment, unchanged) = (look_again()?, look_again()?);
        anyhow::ensure!(!unchanged.requests.is_empty(), "the server did not look again");
        Ok([signing, after_comment, unchanged])
    })?;

    let middle = |measure: &dyn Fn(&[Trace; 3]) -> f64| median(samples.iter().map(measure));
    // The status takes effect on arrival, but its round trip is counted whole.
    let total = |trace: &Trace| {
        trace.requests.last().map(|status| status.arrived - trace.started).unwrap_or_default() + bench.delay()
    };
    let own = |trace: &Trace| milliseconds(total(trace)) - milliseconds(bench.delay() * trace.round_trips());
    let name = "Sign-off to status";
    report.add(
        format!("{name}: dependent round trips"),
        middle(&|[it, ..]| it.round_trips().into()),
        "trips",
        Target::AtMost(6.0),
    );
    report.add(format!("{name}: time of our own"), middle(&|[it, ..]| own(it)), "ms", Target::AtMost(50.0));
    report.add(
        format!("{name}: in all, at {:?} a reply", bench.delay()),
        middle(&|[it, ..]| milliseconds(total(it))),
        "ms",
        Target::None,
    );
    report.add(format!("{name}: calls"), middle(&|[it, ..]| it.count(|_| true)), "calls", Target::None);
    report.add(
        format!("{name}: calls charged"),
        middle(&|[it, ..]| it.count(Logged::is_charged)),
        "calls",
        Target::None,
    );
    report.add(
        "First look after our own comment: calls charged",
        middle(&|[_, it, _]| it.count(Logged::is_charged)),
        "calls",
        Target::None,
    );
    report.add(
        "Unchanged pull request: calls charged",
        middle(&|[.., it]| it.count(Logged::is_charged)),
        "calls",
        Target::AtMost(2.0),
    );
    let writes = samples.iter().flat_map(|[_, looks @ ..]| looks).map(|look| look.count(|request| request.is_write));
    report.add("Unchanged pull request: writes", writes.sum(), "writes", Target::AtMost(0.0));
    report.traces.extend(samples.into_iter().last().map(|[signing, ..]| ("From a sign-off to its status", signing)));
    Ok(())
}

pub fn cold(bench: &Bench, report: &mut Report) -> anyhow::Result<()> {
    let stage = Stage::new(bench, Size::REAL)?;
    let hub = &stage.scene.hub;
    let pull = stage.ready_pull();
    pull.sign();
    hub.world().delay = bench.delay();
    let samples = bench.sample(|| {
        let started = Instant::now();
        let (took, _) = timed(&mut stage.check(&pull), &[0])?;
        Ok((Trace::new(started, hub.take_requests()), took))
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
