//! The queue and the stored verdicts, on both databases.

use std::time::Duration;

use signoff_gate::github::PullRef;
use signoff_gate::store::{
    EvaluationFingerprint, JobOutcome, LeaseState, MAX_ATTEMPTS, Priority, Request, Store, Subject,
};

use crate::faults::{idle, nudge, serve_until, signed};
use crate::support::{CommandOutput, Gate, postgres};

const LEASE: Duration = Duration::from_secs(60);

fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work)
}

fn request(number: u64, priority: Priority) -> Request {
    Request::new(Subject::Pull(PullRef { repository: "a/b".to_owned(), number }), 1, priority, "test")
}

async fn execute(url: &str, sql: &'static str) {
    sqlx::raw_sql(sql).execute(Store::open(url).await.unwrap().pool()).await.unwrap();
}

async fn exercise_queue(url: &str) -> anyhow::Result<()> {
    let store = Store::open(url).await?;
    let claim = async |lease| store.claim(Priority::Background, lease).await;
    let (event, revisit) = ([request(1, Priority::Event)], [request(1, Priority::Background)]);

    store.enqueue(&[request(2, Priority::Background), event[0].clone(), event[0].clone()]).await?;
    let job = claim(LEASE).await?.unwrap();
    assert_eq!(job.name, "a/b#1", "an event goes first");
    store.finish(&claim(LEASE).await?.unwrap(), &JobOutcome::default()).await?;

    store.enqueue(&revisit).await?;
    assert_eq!(store.lease_state(&job).await?, LeaseState::Current, "the reconciler must not starve a slow job");
    store.enqueue(&event).await?;
    assert_eq!(store.lease_state(&job).await?, LeaseState::Superseded);
    assert!(claim(LEASE).await?.is_none(), "one run at a time");
    store.finish(&job, &JobOutcome::default()).await?;

    let expired = claim(Duration::ZERO).await?.unwrap();
    let successor = claim(LEASE).await?.unwrap();
    assert_eq!(
        (store.lease_state(&expired).await?, successor.attempts, successor.unconfirmed_write_at.is_some()),
        (LeaseState::Lost, 2, true)
    );
    store.finish(&successor, &JobOutcome::default()).await?;
    assert!(store.jobs().await?.is_empty());
    store.finish(&expired, &JobOutcome::default()).await?;
    assert_eq!(store.jobs().await?.len(), 1, "what a worker wrote without its lease is evaluated again");

    let rest = |error: Option<&str>| JobOutcome {
        retry_in: Some(LEASE),
        attempts: 3,
        error: error.map(Into::into),
        ..JobOutcome::default()
    };
    store.finish(&claim(LEASE).await?.unwrap(), &rest(Some("an outage"))).await?;
    store.enqueue(&revisit).await?;
    assert!(claim(LEASE).await?.is_none(), "the reconciler does not cut a back-off short");
    store.enqueue(&event).await?;
    let job = claim(LEASE).await?.unwrap();
    store.enqueue(&revisit).await?;
    store.finish(&job, &rest(None)).await?;
    let job = claim(LEASE).await?.expect("a request during a run does not wait for the read-back");
    store.finish(&job, &rest(None)).await?;
    store.enqueue(&revisit).await?;
    let job = claim(LEASE).await?.expect("nor does one after it");
    store.finish(&job, &rest(None)).await?;
    store.enqueue(&event).await?;
    let job = claim(LEASE).await?.unwrap();
    assert_eq!(job.attempts, 1, "reads of a lagging API do not count against the next event");
    store.finish(&job, &JobOutcome { retry_in: Some(Duration::ZERO), ..JobOutcome::default() }).await?;

    store.pause(1, LEASE).await?;
    assert!(claim(LEASE).await?.is_none());
    store.pause(1, Duration::ZERO).await?;
    let death = JobOutcome {
        retry_in: Some(Duration::ZERO),
        attempts: MAX_ATTEMPTS,
        error: Some("\0 poison".into()),
        ..JobOutcome::default()
    };
    store.finish(&claim(LEASE).await?.unwrap(), &death).await?;
    assert!(claim(LEASE).await?.is_none());

    let pull = "a/b#1".parse().unwrap();
    assert_eq!(
        [store.record_action(&pull, "reminder").await?, store.record_action(&pull, "reminder").await?],
        [true, false]
    );
    assert_eq!(
        [store.claim_periodic_task("pass", LEASE).await?, store.claim_periodic_task("pass", LEASE).await?],
        [true, false]
    );
    Ok(())
}

#[test]
fn the_queue_coalesces_leases_and_keeps_a_dead_job_for_its_operator() {
    let (gate, postgres) = (Gate::new(), postgres());
    for url in postgres.iter().map(|postgres| postgres.url()).chain([gate.deployment.sqlite_url()]) {
        block_on(exercise_queue(&url)).unwrap();
        let queue = |arguments: &[&str]| {
            CommandOutput::of(gate.deployment.command().env("DATABASE_URL", &url).arg("queue").args(arguments))
        };
        let listed = queue(&[]).stdout;
        assert!(listed.contains("a/b#1  dead") && listed.contains("poison"), "{listed}");
        assert_eq!(queue(&["--retry", "a/b#2"]).code, 2);
        assert_eq!(queue(&["--retry", "a/b#1"]).stdout, "1 job will be retried.\n");
        assert_eq!(queue(&["--json"]).json()[0]["attempts"], 0);
    }
}

#[test]
fn a_verdict_is_recomputed_offline_and_a_difference_is_shown() {
    let (gate, pull, _) = signed();
    drop(serve_until(&gate, &pull, "success"));
    gate.github.take_requests();
    let same = gate.run(&["verify", "1"]);
    assert!(same.code == 0 && gate.github.requests().is_empty(), "{same:?}");

    let tamper = r#"UPDATE verdicts SET verdict = REPLACE(verdict, '"verdict":"pass"', '"verdict":"rejected"')"#;
    block_on(execute(&gate.deployment.sqlite_url(), tamper));
    let differs = gate.run(&["verify", "1"]);
    assert!(differs.code == 1 && differs.stdout.contains("+  \"verdict\": \"pass\""), "{differs:?}");
}

#[test]
fn a_pass_evaluates_what_has_expired_and_a_few_more_and_prunes() {
    let (gate, pull, _) = signed();
    let others: Vec<_> = (0..7).map(|_| gate.home.open_submission()).collect();
    gate.github.world().deliveries.clear();
    let server = serve_until(&gate, &pull, "success");
    others.iter().chain([&pull]).for_each(nudge);
    idle(&gate);
    drop(server);

    let url = gate.deployment.sqlite_url();
    let guid = gate.github.world().deliveries.last().unwrap().guid.clone();
    let fingerprint: EvaluationFingerprint =
        block_on(async { Store::open(&url).await?.tracked_pull(&pull.name().parse().unwrap()).await })
            .unwrap()
            .unwrap()
            .fingerprint;
    let end = fingerprint.expires_at.unwrap().as_second();
    assert!(end % 86_400 == 0 && (end - jiff::Timestamp::now().as_second()).abs() <= 86_400, "{end}");
    block_on(execute(
        &url,
        "UPDATE pulls SET expires_at = 1, looked_at = 1e15 WHERE number = 8; UPDATE deliveries SET received_at = 1",
    ));

    gate.github.take_requests();
    let _server = gate.serve();
    gate.wait_until("the pass", || gate.github.requests().iter().any(|request| request.target.ends_with("/pulls/8")));
    idle(&gate);
    let requests = gate.github.requests();
    let seen = (1..=8).filter(|number| requests.iter().any(|it| it.target.ends_with(&format!("/pulls/{number}"))));
    let seen: Vec<_> = seen.collect();
    assert!(
        matches!(seen[..], [1, _, _, _, _, 8]),
        "one whose recipe is new to us, four in turn, one expired: {seen:?}"
    );
    assert!(!block_on(async { Store::open(&url).await?.has_delivery(&guid).await }).unwrap());
}
