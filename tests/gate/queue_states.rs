//! What each kind of request does to a job in each state, on both databases.

use std::time::Duration;

use signoff_gate::github::PullRef;
use signoff_gate::store::JobState::{Dead, Delayed, Paused, Retrying, Running, Waiting};
use signoff_gate::store::Priority::{Background, Event};
use signoff_gate::store::{Hint, JobOutcome, JobState, MAX_ATTEMPTS, Priority, Request, Store, Subject};

use crate::support::postgres;

const LONG: Duration = Duration::from_secs(600);

/// The state, the request, and then the new state, the attempts used and whether a worker can take the job.
const TRANSITIONS: [(JobState, Priority, (JobState, u32, bool)); 12] = [
    (Waiting, Event, (Waiting, 0, true)),
    (Waiting, Background, (Waiting, 0, true)),
    (Running, Event, (Running, 1, false)),
    (Running, Background, (Running, 1, false)),
    (Delayed, Event, (Waiting, 0, true)),
    (Delayed, Background, (Waiting, 3, true)),
    (Retrying, Event, (Waiting, 3, true)),
    (Retrying, Background, (Retrying, 3, false)),
    (Paused, Event, (Paused, 0, false)),
    (Paused, Background, (Paused, 0, false)),
    (Dead, Event, (Waiting, 0, true)),
    (Dead, Background, (Retrying, MAX_ATTEMPTS - 1, true)),
];

fn request(priority: Priority) -> Request {
    Request::new(Subject::Pull(PullRef { repository: "a/b".into(), number: 1 }), 1, priority, "test")
}

/// Leaves one job in the queue, in `state`.
async fn prepare(store: &Store, state: JobState) -> anyhow::Result<()> {
    store.keep_jobs_of(&[]).await?;
    store.pause(1, if state == Paused { LONG } else { Duration::ZERO }).await?;
    store.enqueue(&[request(Background)]).await?;
    if !matches!(state, Waiting | Paused) {
        let job = store.claim(Background, LONG).await?.unwrap();
        let (wait, attempts) = if state == Dead { (Duration::ZERO, MAX_ATTEMPTS) } else { (LONG, 3) };
        let error = (state != Delayed).then(|| "an outage".to_owned());
        if state != Running {
            store.finish(&job, &JobOutcome { retry_in: Some(wait), attempts, error, ..JobOutcome::default() }).await?;
        }
    }
    assert_eq!(store.jobs().await?[0].state, state);
    Ok(())
}

async fn check_transitions(store: &Store) -> anyhow::Result<()> {
    for (state, priority, expected) in TRANSITIONS {
        prepare(store, state).await?;
        store.enqueue(&[request(priority)]).await?;
        let job = store.jobs().await?.remove(0);
        let found = (job.state, job.attempts.try_into()?, store.claim(Background, LONG).await?.is_some());
        assert_eq!(found, expected, "{state:?} after {priority:?} on {:?}", store.backend());
    }
    Ok(())
}

async fn check_revocation(store: &Store) -> anyhow::Result<()> {
    prepare(store, Paused).await?;
    let deleted = vec![Hint::Withdrawn("a comment".into())];
    store.enqueue(&[Request { revocations: deleted.clone(), ..request(Event) }, request(Event)]).await?;
    store.enqueue(&[request(Event)]).await?;
    let job = store.claim(Event, LONG).await?.expect("a revocation runs during a pause, whatever followed it");
    assert_eq!(job.request.revocations, deleted);
    let paused = JobOutcome { retry_in: Some(Duration::ZERO), waits_for_pause: true, ..JobOutcome::default() };
    store.finish(&job, &paused).await?;
    assert!(store.claim(Event, LONG).await?.is_none(), "it runs once during the pause");

    store.pause(1, Duration::ZERO).await?;
    let job = store.claim(Event, LONG).await?.unwrap();
    assert_eq!(job.request.revocations, deleted);
    let read_back = JobOutcome { retry_in: Some(Duration::ZERO), is_complete: true, ..JobOutcome::default() };
    store.finish(&job, &read_back).await?;
    assert!(store.claim(Event, LONG).await?.unwrap().request.revocations.is_empty());
    Ok(())
}

#[tokio::test]
async fn every_state_takes_every_request() {
    let (folder, postgres) = (tempfile::tempdir().unwrap(), postgres());
    let sqlite = format!("sqlite://{}", folder.path().join("gate.db").display());
    for url in postgres.iter().map(|postgres| postgres.url()).chain([sqlite]) {
        let store = Store::open(&url).await.unwrap();
        check_transitions(&store).await.unwrap();
        check_revocation(&store).await.unwrap();
    }
}
