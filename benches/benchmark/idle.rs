//! What a server costs while nothing happens.
//!
//! Half of the open pull requests are green. An hour is the reconciler's 12 passes, run 5 s apart. The token is replaced
//! after the sixth, which invalidates every ETag.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Context;
use itertools::Itertools;
use signoff_gate::demo::fake_github::LoggedRequest;

use crate::Bench;
use crate::common::memory;
use crate::figure::{Report, Target};
use crate::fixture::{Fixture, Size};
use crate::trace::Trace;

/// At the default of 300 s between them.
const RECONCILIATIONS_AN_HOUR: u64 = 12;

pub fn measure(bench: &Bench, report: &mut Report) -> anyhow::Result<()> {
    let fixture = Fixture::new(bench, Size::REAL)?;
    let github = &fixture.scenario.github;
    let resident = |pid| memory(pid, "VmRSS").context("memory is read from Linux's /proc");
    {
        let server = fixture.deployment.serve(&[])?;
        fixture.settle()?;
        report.add("Memory: idle, with no open pull request", resident(server.pid())?, "MB", Target::AtMost(40.0));
    }

    // Half are green and half wait for a sign-off.
    github.world().is_live = false;
    let pulls = (0..bench.args.pulls.get()).map(|_| fixture.ready_pull()).collect_vec();
    pulls.iter().step_by(2).for_each(|pull| _ = pull.sign());
    github.world().deliveries.clear();
    github.take_requests();

    let period = bench.args.idle_seconds / RECONCILIATIONS_AN_HOUR;
    let server = fixture.deployment.serve(&[("SIGNOFF_GATE_RECONCILE_SECONDS", &period.to_string())])?;
    for (pull, state) in pulls.iter().zip(["success", "pending"].into_iter().cycle()) {
        fixture.expect_status(pull, state)?;
    }
    let name = format!("{} open pull requests", pulls.len());
    let charged = || Trace::new(Instant::now(), github.take_requests()).count(LoggedRequest::is_charged);
    // Two more rounds, in which the reconciler sees the gate's own comments.
    sleep(Duration::from_secs(2 * period));
    fixture.settle()?;
    report.add(format!("{name}: calls charged for their first evaluation"), charged(), "calls", Target::None);

    let half_hour = Duration::from_secs(period * RECONCILIATIONS_AN_HOUR / 2);
    sleep(half_hour);
    // A new token makes every ETag useless.
    github.world().access.tokens.clear();
    sleep(half_hour);
    anyhow::ensure!(!github.world().access.tokens.is_empty(), "the server did not renew its token");
    report.add(format!("{name}: calls charged in an idle hour"), charged(), "calls", Target::AtMost(999.0));
    report.add(format!("Memory: idle after evaluating {name}"), resident(server.pid())?, "MB", Target::AtMost(200.0));
    Ok(())
}
