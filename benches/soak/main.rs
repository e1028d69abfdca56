//! Two replicas on Postgres under load, while GitHub fails, servers are killed, the database crashes and fails over
//! silently, readers keep the pages busy and a huge pull request is pushed to.
//! It ends by itself, and exits with 1 if an event was lost, a status was wrong or a comment was duplicated.

mod actor;
mod audit;
mod cluster;
#[path = "../common/mod.rs"]
mod common;
#[path = "../../tests/gate/support/proxy.rs"]
mod proxy;

use std::num::{NonZeroU32, NonZeroUsize};
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use clap::Parser;
use fastrand::Rng;
use itertools::Itertools;
use signoff_gate::demo::fake_github::Reply;
use signoff_gate::demo::fake_github::git::Edits;
use signoff_gate::demo::scenario::{Pull, Scenario, edits};
use signoff_gate::demo::server::Deployment;
use signoff_gate::demo::wait_for;

use crate::actor::Actor;
use crate::cluster::Cluster;

/// Threads that act, so that one slow answer to a webhook does not hold up the rest.
const ACTOR_THREADS: usize = 20;
const EVENTS_PER_PUSH_TO_MAIN: usize = 1000;
const READERS: usize = 8;
const HUGE_PULL_FILES: usize = 5200;
const TIME_TO_CONVERGE: Duration = Duration::from_secs(400);

/// Soak two replicas of signoff-gate on a temporary Postgres, all on loopback.
#[derive(Parser)]
struct Args {
    #[arg(long, default_value = "10000")]
    events: NonZeroUsize,
    #[arg(long, default_value = "200")]
    pulls: NonZeroUsize,
    /// Events a second
    #[arg(long, default_value = "40")]
    rate: NonZeroU32,
    /// The share of GitHub calls that fail, in percent; half of them after being applied
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(..=50))]
    failing: u32,
    /// How many times a replica gets kill -9
    #[arg(long, default_value_t = 20)]
    kills: usize,
    /// Use a repository of InferenceX's size, not the small bundled one
    #[arg(long)]
    real_size: bool,
    /// Seeds what people do and which calls fail; the interleaving still varies
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Write the servers' log here
    #[arg(long, value_name = "FILE")]
    log: Option<std::path::PathBuf>,
    #[command(flatten)]
    binary: common::Binary,
}

fn main() -> anyhow::Result<ExitCode> {
    let args = Args::parse();
    let scenario = Scenario::new()?;
    scenario.github.world().access.quota = u64::from(u32::MAX);
    if args.real_size {
        common::data::grow(&scenario.home, common::data::FILES);
    }
    let deployment = Deployment::new(&scenario.github, args.binary.locate()?)?;
    let mut actors = (0..args.pulls.get()).map(|_| Actor::new(scenario.home.open_submission())).collect_vec();
    let huge = scenario.home.open("Add traces", huge_change(0));
    scenario.github.world().deliveries.clear();
    let mut cluster = Cluster::start(&deployment)?;

    eprintln!("playing {} events over {} pull requests", args.events, args.pulls);
    let started = Instant::now();
    fail_some_calls(&scenario, &args);
    let (played, pages_read) = (AtomicUsize::new(0), AtomicUsize::new(0));
    thread::scope(|threads| {
        for (number, actors) in actors.chunks_mut(args.pulls.get().div_ceil(ACTOR_THREADS)).enumerate() {
            let (scenario, args, played) = (&scenario, &args, &played);
            threads.spawn(move || {
                send_events(scenario, actors, args, played, started, Rng::with_seed(args.seed + number as u64))
            });
        }
        for _ in 0..READERS {
            threads.spawn(|| read_pages(&scenario, &args, &played, &pages_read));
        }
        cluster.inject_faults(&args, &played, &huge)
    })?;
    let playing = started.elapsed();
    scenario.github.stop_intercepting();

    eprintln!("faults have stopped; waiting for every status to be right");
    let is_right = |actor: &Actor| {
        let checks = [audit::wrong_final_status, audit::wrong_final_comment, audit::duplicate_comment];
        checks.iter().all(|check| check(actor).is_none())
    };
    let converged =
        wait_for("convergence", TIME_TO_CONVERGE, || actors.iter().all(is_right).then(|| started.elapsed()));
    // Whatever is still queued must not undo it. The audit reports a queue that never empties.
    let database = cluster.postgres.url();
    let is_drained = || audit::jobs_left(&scenario.github, &database).ok().filter(Vec::is_empty);
    wait_for("the queue to empty", TIME_TO_CONVERGE, is_drained).ok();

    print_load(&scenario, &actors);
    println!("kill -9: {}; crashes of Postgres: 1; silent failovers: 1; played for {playing:.0?}", args.kills);
    println!("pages read: {pages_read:?}");
    match converged {
        Ok(at) => println!("all was right {:.1?} after the last event", at - playing),
        Err(error) => println!("{error}"),
    }
    println!("peak memory of a replica: {:.0} MB\n", cluster.peak_memory());
    let is_ok = print_audit(&scenario, &deployment, &actors, &huge, &database)?;
    if let Some(path) = &args.log {
        std::fs::write(path, deployment.log())?;
    }
    Ok(if is_ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn fail_some_calls(scenario: &Scenario, args: &Args) {
    let (rng, failing) = (Mutex::new(Rng::with_seed(args.seed)), args.failing);
    scenario.github.intercept(move |_, answer| {
        let (roll, is_applied) = rng.lock().map(|mut rng| (rng.u32(..100), rng.bool())).expect("rolling cannot panic");
        if roll >= failing {
            return answer();
        }
        if is_applied {
            answer();
        }
        Reply::bad_gateway()
    });
}

fn huge_change(version: usize) -> Edits {
    edits(
        (0..HUGE_PULL_FILES).map(|number| (format!("benchmarks/data/{number}.json"), format!("[{version}, {number}]"))),
    )
}

/// Requests pages from the replicas, one after another, until the events end.
fn read_pages(scenario: &Scenario, args: &Args, played: &AtomicUsize, pages_read: &AtomicUsize) {
    while played.load(Ordering::Relaxed) < args.events.get() {
        let webhook = fastrand::choice(scenario.github.world().receivers.clone()).unwrap_or_default();
        let verdict = format!("verdicts/{}", fastrand::usize(1..=args.pulls.get()));
        let url = webhook.replace("webhook", ["pulls", "rejections", &verdict][fastrand::usize(..3)]);
        let request = scenario.github.http().get(url).send();
        match scenario.github.block_on(async { request.await?.error_for_status()?.bytes().await }) {
            Ok(_) => _ = pages_read.fetch_add(1, Ordering::Relaxed),
            Err(_) => thread::sleep(Duration::from_millis(100)),
        }
    }
}

/// Takes events from the shared count until none are left, each at its turn in the schedule.
fn send_events(
    scenario: &Scenario,
    actors: &mut [Actor],
    args: &Args,
    played: &AtomicUsize,
    started: Instant,
    mut rng: Rng,
) {
    loop {
        let number = played.fetch_add(1, Ordering::Relaxed);
        if number >= args.events.get() {
            return;
        }
        let due = Duration::from_secs(number as u64) / args.rate.get();
        thread::sleep(due.saturating_sub(started.elapsed()));
        if number.is_multiple_of(EVENTS_PER_PUSH_TO_MAIN) {
            scenario.home.land("Add a note", edits([(format!("docs/note-{number}.md"), "A note.\n")]));
        } else {
            actors[rng.usize(..actors.len())].act(&mut rng);
        }
    }
}

fn print_load(scenario: &Scenario, actors: &[Actor]) {
    let deliveries = scenario.github.world().deliveries.clone();
    let (again, first): (Vec<_>, Vec<_>) = deliveries
        .iter()
        .filter(|delivery| !audit::is_own_event(delivery))
        .partition(|delivery| delivery.is_redelivery);
    let acknowledged = first.iter().filter(|delivery| delivery.is_acknowledged()).count();
    println!("events: {}; acknowledged at once: {acknowledged}; redeliveries asked for: {}", first.len(), again.len());

    let calls = scenario.github.take_requests();
    let count = |status| calls.iter().filter(|call| call.status == status).count();
    println!("calls to GitHub: {}; failed: {}; not modified: {}", calls.len(), count(502), count(304));

    let statuses =
        scenario.home.with(|repository| repository.statuses.values().flatten().map(|it| it.state.clone()).counts());
    let statuses = statuses.iter().sorted().map(|(state, count)| format!("{count} {state}")).join(", ");
    let comments: usize = actors.iter().map(|actor| actor.pull.verdicts().len()).sum();
    println!("statuses written: {statuses}; verdict comments: {comments}");
}

fn print_audit(
    scenario: &Scenario,
    deployment: &Deployment,
    actors: &[Actor],
    huge: &Pull,
    database: &str,
) -> anyhow::Result<bool> {
    let each = |check: &dyn Fn(&Actor) -> Option<String>| actors.iter().filter_map(check).collect_vec();
    let findings = [
        ("acknowledged events lost", audit::lost_events(&scenario.github, database)?),
        ("jobs left in the queue", audit::jobs_left(&scenario.github, database)?),
        (
            "statuses that were never right for their commit",
            actors.iter().flat_map(audit::unjustified_statuses).collect(),
        ),
        ("wrong statuses at the end", each(&audit::wrong_final_status)),
        ("wrong comments at the end", each(&audit::wrong_final_comment)),
        ("huge pull requests that were not refused", audit::not_refused(huge).into_iter().collect()),
        ("duplicate comments", each(&audit::duplicate_comment)),
        ("statuses that differ from a fresh check", each(&|actor| audit::disagreement_with_check(deployment, actor))),
    ];
    for (what, violations) in &findings {
        println!("{what}: {}", violations.len());
        violations.iter().take(10).for_each(|violation| println!("    {violation}"));
    }
    Ok(findings.iter().all(|(_, violations)| violations.is_empty()))
}
