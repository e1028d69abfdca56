//! How fast webhooks are made durable in Postgres, by the gate and by Probot.
//!
//! Signed events go into a Postgres with `fsync` on, over 32 connections. The two alternate for three runs each, after a
//! warm-up, and the rows are counted afterwards. Probot writes the same rows, in one transaction for each event; the gate
//! joins the events that arrive together. For the rates, GitHub is delayed so that the workers are idle, because Probot has
//! none. For the latency they are busy, and each is measured from when its event was due. All share the machine.

use std::time::Duration;

use anyhow::Context;
use futures::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;
use signoff_gate::demo::fake_github::{Delivery, FakeGitHub};
use signoff_gate::demo::scenario::Scenario;
use signoff_gate::demo::server::Deployment;
use sqlx::Connection;
use tokio::time::Instant;

use crate::Bench;
use crate::common::postgres::Postgres;
use crate::figure::{Report, Target, median, milliseconds, percentile};
use crate::probot::Probot;

const CONNECTIONS: usize = 32;
const STEADY_RATE: u32 = 200;
/// The two servers alternate, so that a slow period of the machine affects both.
const TURNS: usize = 3;
/// Long enough to keep the gate's workers waiting, as Probot has none to compete with its intake.
const STALLED_GITHUB: Duration = Duration::from_secs(8);

pub fn measure(bench: &Bench, report: &mut Report) -> anyhow::Result<()> {
    let probot = Probot::install()?;
    let postgres = Postgres::start()?;
    let scenario = Scenario::new()?;
    let github = &scenario.github;
    github.world().access.quota = u64::from(u32::MAX);
    let signoffs = (0..bench.args.pulls.get()).filter_map(|_| {
        let pull = scenario.home.open_submission();
        pull.prepare();
        pull.sign();
        github.world().deliveries.drain(..).next_back()
    });
    let load = Load { github, signoffs: signoffs.collect(), events: bench.args.events.get() };
    let deployment = Deployment::new(github, &bench.binary)?;
    let serve = || deployment.serve(&[("DATABASE_URL", &postgres.url())]);

    github.world().delay = STALLED_GITHUB;
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..TURNS {
        let server = serve()?;
        ours.push(load.peak_rate(&server.webhook_url())?);
        drop(server);
        load.empty_database(&postgres)?;
        let baseline = probot.start(github, Some(postgres.url()))?;
        theirs.push(load.peak_rate(&baseline.webhook_url)?);
        load.empty_database(&postgres)?;
    }
    let (ours, theirs) = (median(ours), median(theirs));
    let without_insert = load.peak_rate(&probot.start(github, None)?.webhook_url)?;
    report.add("Intake: signoff-gate", ours, "events/s", Target::None);
    report.add("Intake: Probot, with the same insert", theirs, "events/s", Target::None);
    report.add("Intake: Probot, storing nothing", without_insert, "events/s", Target::None);
    report.add("Intake: our rate over Probot's, with the same insert", ours / theirs, "times", Target::AtLeast(2.0));

    github.world().delay = bench.delay();
    let server = serve()?;
    let waits = load.waits_at_steady_rate(&server.webhook_url())?;
    let name = format!("Intake at {STEADY_RATE} events/s, with workers busy");
    report.add(format!("{name}: median"), median(waits.clone()), "ms", Target::None);
    report.add(format!("{name}: p99"), percentile(waits, 99), "ms", Target::AtMost(50.0));
    Ok(())
}

/// Signed sign-off events, going round the pull requests.
struct Load<'a> {
    github: &'a FakeGitHub,
    signoffs: Vec<Delivery>,
    events: usize,
}

impl Load<'_> {
    fn requests(&self, receiver: &str) -> Vec<reqwest::RequestBuilder> {
        let (http, events) = (self.github.http(), self.signoffs.iter().cycle().take(self.events));
        events.map(|event| event.with_new_guid().request(&http, receiver)).collect()
    }

    /// Events a second over a fixed number of connections, after an untimed run that warms pools and compilers.
    fn peak_rate(&self, receiver: &str) -> anyhow::Result<f64> {
        let run = || {
            let requests = self.requests(receiver);
            self.github.block_on(async move {
                let started = Instant::now();
                stream::iter(requests).map(Ok).try_for_each_concurrent(CONNECTIONS, send).await?;
                anyhow::Ok(started.elapsed())
            })
        };
        run()?;
        Ok(self.events as f64 / run()?.as_secs_f64())
    }

    /// Each wait counts from when its event was due, so that a stall cannot hide by holding back later events.
    fn waits_at_steady_rate(&self, receiver: &str) -> anyhow::Result<Vec<f64>> {
        let requests = self.requests(receiver);
        self.github.block_on(async move {
            let started = Instant::now();
            let timed = |(request, number): (reqwest::RequestBuilder, u32)| {
                tokio::spawn(async move {
                    let due = started + Duration::from_secs(1) * number / STEADY_RATE;
                    tokio::time::sleep_until(due).await;
                    send(request).await.map(|()| milliseconds(due.elapsed()))
                })
            };
            let waits = requests.into_iter().zip(0..).map(timed).collect_vec();
            futures::future::try_join_all(waits).await?.into_iter().collect()
        })
    }

    /// Also proves that every event of the last two runs was stored.
    fn empty_database(&self, postgres: &Postgres) -> anyhow::Result<()> {
        let url = postgres.url();
        let stored: i64 = self.github.block_on(async move {
            let mut connection = sqlx::PgConnection::connect(&url).await?;
            let stored = sqlx::query_scalar("SELECT count(*) FROM deliveries").fetch_one(&mut connection).await;
            sqlx::query("TRUNCATE deliveries, jobs").execute(&mut connection).await.and(stored)
        })?;
        anyhow::ensure!(stored as usize == 2 * self.events, "{stored} events were stored, of {}", 2 * self.events);
        Ok(())
    }
}

async fn send(request: reqwest::RequestBuilder) -> anyhow::Result<()> {
    request.send().await?.error_for_status().context("an event was refused")?.bytes().await?;
    Ok(())
}
