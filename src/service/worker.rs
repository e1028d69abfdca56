//! Taking jobs from the queue, and keeping their leases while they run.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use futures::FutureExt;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, Span};

use super::errors::{JobError, JobResult};
use super::retry::{FIRST_BACKOFF, Progress};
use super::{JobContext, Service};
use crate::github;
use crate::store::{Job, MAX_ATTEMPTS, Priority, Request, Subject};

const WORKERS: usize = 8;
/// The reconciler's jobs start only while fewer than this run, so an event always finds a worker.
const BACKGROUND_WORKERS: usize = 4;
/// For retries that are due and leases that have expired. A new job is noticed at once.
const POLL: Duration = Duration::from_millis(250);
/// How long a stop waits for running jobs.
pub const SHUTDOWN_GRACE: Duration = Duration::from_secs(20);
const MAX_JITTER: Duration = Duration::from_secs(10);
const JOB_TIMEOUT: Duration = Duration::from_secs(300);

impl Service {
    /// Runs jobs until `stop` is cancelled.
    pub(super) async fn work(self: &Arc<Self>, stop: &CancellationToken) {
        let mut running = JoinSet::new();
        while !stop.is_cancelled() {
            if let Err(error) = self.fill(&mut running, stop).await {
                tracing::error!(error = format!("{error:#}"), "could not read the queue");
                stop.run_until_cancelled(sleep(FIRST_BACKOFF)).await;
            }
            tokio::select! {
                () = self.store.job_arrived(), if running.len() < WORKERS => {}
                Some(_) = running.join_next() => {}
                () = sleep(POLL) => {}
                () = stop.cancelled() => {}
            }
        }
        while running.join_next().await.is_some() {}
    }

    async fn fill(self: &Arc<Self>, running: &mut JoinSet<()>, stop: &CancellationToken) -> anyhow::Result<()> {
        while running.len() < WORKERS && !stop.is_cancelled() {
            let least_urgent = if running.len() < BACKGROUND_WORKERS { Priority::Background } else { Priority::Event };
            let Some(job) = self.store.claim(least_urgent, self.settings.lease).await? else { break };
            running.spawn(self.clone().run(job, stop.clone()).instrument(log_span()));
        }
        Ok(())
    }

    async fn run(self: Arc<Self>, job: Job, stop: CancellationToken) {
        Span::current().record("delivery", job.request.delivery.as_deref());
        record_subject(&job.request.subject);
        self.supervise(&job, self.perform(&job), &stop).await;
    }

    /// Keeps the job's lease while `work` runs, and releases it however that ends.
    async fn supervise(&self, job: &Job, work: impl Future<Output = JobResult<Progress>>, stop: &CancellationToken) {
        let heartbeat = async {
            loop {
                sleep(self.settings.lease / 3).await;
                if let Err(error) = self.store.extend_lease(job, self.settings.lease).await {
                    tracing::warn!(error = format!("{error:#}"), "could not extend the lease");
                }
            }
        };
        let interrupted = |why: &str| Err(JobError::UnconfirmedWrite(why.to_owned()));
        let result = tokio::select! {
            result = timeout(JOB_TIMEOUT, AssertUnwindSafe(work).catch_unwind()) => match result {
                Ok(Ok(result)) => result,
                Ok(Err(_)) => interrupted("the job panicked"),
                Err(_) => interrupted("the job ran for too long"),
            },
            () = async { stop.cancelled().await; sleep(SHUTDOWN_GRACE).await } => interrupted("the server stopped"),
            never = heartbeat => never,
        };
        // If this fails the lease runs out, and the job is taken over.
        if let Err(error) = self.finish_job(job, result).await {
            tracing::error!(error = format!("{error:#}"), "could not release the job");
        }
    }

    async fn perform(&self, job: &Job) -> JobResult<Progress> {
        if job.attempts > MAX_ATTEMPTS {
            return Err(anyhow!("every worker that took this job crashed").into());
        }
        let request = &job.request;
        let client = match request.subject {
            Subject::App => self.app.client(),
            _ => self.app.installation(request.installation),
        };
        if let Some(wait) = delay_for_events(request, &client) {
            return Ok(Progress::Postponed(wait));
        }
        let worker = JobContext { service: self, store: &self.store, client: &client, job };
        let result = match &request.subject {
            Subject::Pull(pull) => return worker.evaluate(pull).boxed().await,
            Subject::Repository { name, all } => worker.reconcile_repository(name, *all).boxed().await,
            Subject::Commit { repository, sha, branch } => {
                worker.find_pulls(repository, sha, branch).await.map(|()| Progress::Done)
            }
            Subject::MergeGroup(group) => worker.evaluate_merge_group(group).boxed().await.map(|()| Progress::Done),
            Subject::Installation { all } => worker.reconcile_installation(*all).await.map(|()| Progress::Done),
            Subject::App => worker.reconcile_app().await.map(|()| Progress::Done),
        };
        match result {
            Err(error) if !request.revocations.is_empty() => {
                Err(error.with_report(worker.withdraw_all_revoked().await))
            }
            result => result,
        }
    }
}

/// How long background work waits, so that events keep their share of GitHub's rate limits.
fn delay_for_events(request: &Request, client: &github::Client) -> Option<Duration> {
    if request.priority == Priority::Event || !request.revocations.is_empty() {
        return None;
    }
    // Spread out, so that waiting jobs do not all come back at once.
    let paced = Some(client.background_delay()).filter(|wait| !wait.is_zero());
    let jitter = if request.priority == Priority::Green { Duration::ZERO } else { MAX_JITTER.mul_f64(fastrand::f64()) };
    client.quota().and_then(|quota| wait_for_quota(request.priority, quota)).or(paced.map(|wait| wait + jitter))
}

/// The reconciler leaves the last fifth of the quota to events, and spends half of that only on greens.
fn wait_for_quota(priority: Priority, quota: github::Quota) -> Option<Duration> {
    let reserve = match priority {
        Priority::Event => 0,
        Priority::Green => quota.limit / 10,
        Priority::Background => quota.limit / 5,
    };
    (quota.remaining < reserve).then(|| quota.resets_at.saturating_duration_since(tokio::time::Instant::now()))
}

/// The fields of every log line about a delivery or a job, each filled in once it is known.
pub fn log_span() -> Span {
    use tracing::field::Empty;
    tracing::error_span!("work", delivery = Empty, repository = Empty, pull = Empty, commit = Empty)
}

pub fn record_subject(subject: &Subject) {
    let (pull, commit) = match subject {
        Subject::Pull(pull) => (Some(pull.number), None),
        Subject::MergeGroup(group) => (Some(group.pull.number), Some(&group.sha)),
        Subject::Commit { sha, .. } => (None, Some(sha)),
        _ => (None, None),
    };
    Span::current().record("repository", subject.repository()).record("pull", pull).record("commit", commit);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::demo::fake_github::access::private_key_pem;
    use crate::gather::sandbox::Sandbox;
    use crate::service::Settings;
    use crate::store::JobState;

    #[tokio::test]
    async fn a_job_that_panics_is_released_for_a_retry_with_its_writes_unconfirmed() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name).display().to_string();
        std::fs::write(path("app.pem"), private_key_pem()).unwrap();
        let variables = [
            ("GITHUB_APP_ID", "1".to_owned()),
            ("GITHUB_API_URL", "http://127.0.0.1:1".to_owned()),
            ("GITHUB_PRIVATE_KEY_PATH", path("app.pem")),
            ("GITHUB_WEBHOOK_SECRET", "secret".to_owned()),
            ("DATABASE_URL", format!("sqlite://{}", path("gate.db"))),
        ];
        let settings = Settings::of(variables.map(|(name, value)| (name.to_owned(), value)).into()).unwrap();
        let service = Service::open(settings, Sandbox::new("unused".into())).await.unwrap();
        let (store, event) = (&service.store, [Request::new(Subject::App, 0, Priority::Event, "test")]);
        let claim = async || {
            store.enqueue(&event).await.unwrap();
            store.claim(Priority::Event, JOB_TIMEOUT).await.unwrap().unwrap()
        };

        service.supervise(&claim().await, async { panic!("a bug") }, &CancellationToken::new()).await;
        let job = store.jobs().await.unwrap().remove(0);
        assert!(
            job.state == JobState::Retrying && job.error.as_ref().unwrap().ends_with("the job panicked"),
            "{job:?}"
        );
        assert!(claim().await.unconfirmed_write_at.is_some());
    }
}
