//! Taking jobs from the queue, keeping their leases, and deciding what follows each run.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use futures::FutureExt;
use jiff::Timestamp;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, Span};

use super::publish::Unconfirmed;
use super::{Service, Task};
use crate::github;
use crate::store::{Ending, Job, MAX_ATTEMPTS, Priority, Subject};

const WORKERS: usize = 8;
/// The reconciler's jobs start only while fewer than this run, so an event always finds a worker.
const BACKGROUND_WORKERS: usize = 4;
/// For retries that have fallen due and leases that have run out. A new job wakes us at once.
const POLL: Duration = Duration::from_millis(250);
/// How long a stop waits for running jobs.
pub const GRACE: Duration = Duration::from_secs(20);
const JOB_TIMEOUT: Duration = Duration::from_secs(300);

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(10);
const SUSPENSION_PAUSE: Duration = Duration::from_secs(60);
/// How often we look again for an API that lags. That takes about half a minute.
const LAG_ATTEMPTS: u32 = 7;
/// How long we read back after a write of unknown fate.
const DOUBT: Duration = Duration::from_secs(90);

/// How a job went, if it did not fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Done,
    /// GitHub does not yet show what its event said.
    Lagging,
    Postponed(Duration),
}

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
        while running.len() < WORKERS {
            let least_urgent = if running.len() < BACKGROUND_WORKERS { Priority::Background } else { Priority::Event };
            let Some(job) = self.store.claim(least_urgent, self.settings.lease).await? else { break };
            running.spawn(self.clone().run(job, stop.clone()).instrument(log_span()));
        }
        Ok(())
    }

    async fn run(self: Arc<Self>, job: Job, stop: CancellationToken) {
        Span::current().record("delivery", job.request.delivery.as_deref());
        record_subject(&job.request.subject);
        let heartbeat = async {
            loop {
                sleep(self.settings.lease / 3).await;
                if let Err(error) = self.store.extend_lease(&job, self.settings.lease).await {
                    tracing::warn!(error = format!("{error:#}"), "could not extend the lease");
                }
            }
        };
        let interrupted = |why| Err(anyhow::Error::msg(why).context(Unconfirmed));
        let result = tokio::select! {
            result = timeout(JOB_TIMEOUT, AssertUnwindSafe(self.perform(&job)).catch_unwind()) => match result {
                Ok(Ok(result)) => result,
                Ok(Err(_)) => interrupted("the job panicked"),
                Err(_) => interrupted("the job ran for too long"),
            },
            () = async { stop.cancelled().await; sleep(GRACE).await } => interrupted("the server stopped"),
            never = heartbeat => never,
        };
        // If this fails the lease runs out, and the job is taken over.
        if let Err(error) = self.conclude(&job, result).await {
            tracing::error!(error = format!("{error:#}"), "could not release the job");
        }
    }

    async fn perform(&self, job: &Job) -> anyhow::Result<Progress> {
        if job.attempts > MAX_ATTEMPTS {
            return Err(anyhow!("every worker that took this job died"));
        }
        let request = &job.request;
        let client = match request.subject {
            Subject::App => self.app.client(),
            _ => self.app.installation(request.installation),
        };
        if let Some(wait) = client.quota().and_then(|quota| wait_for_quota(request.priority, quota)) {
            return Ok(Progress::Postponed(wait));
        }
        let task = Task { service: self, store: &self.store, client: &client, job };
        match &request.subject {
            Subject::Pull(pull) => return task.evaluate(pull).boxed().await,
            Subject::Commit { repository, sha, branch } => task.find_pulls(repository, sha, branch).await?,
            Subject::MergeGroup(group) => task.judge_group(group).boxed().await?,
            Subject::Repository { name, all } => return task.sweep_repository(name, *all).boxed().await,
            Subject::Installation { all } => task.sweep_installation(*all).await?,
            Subject::App => task.sweep_app().await?,
        }
        Ok(Progress::Done)
    }

    async fn conclude(&self, job: &Job, result: anyhow::Result<Progress>) -> anyhow::Result<()> {
        let mut ending = Ending { doubted_at: job.doubted_at, ..Ending::default() };
        let uncounted = job.attempts.saturating_sub(1);
        match result {
            Ok(Progress::Lagging) if job.attempts <= LAG_ATTEMPTS => {
                (ending.again_in, ending.attempts) = (Some(backoff(job.attempts)), job.attempts);
            }
            Ok(Progress::Done | Progress::Lagging) => {
                ending.again_in = job.doubted_at.and_then(next_read_back);
                ending.is_answered = true;
            }
            Ok(Progress::Postponed(wait)) => (ending.again_in, ending.attempts) = (Some(wait), uncounted),
            Err(error) => {
                if error.is::<Unconfirmed>() {
                    ending.doubted_at = Some(Timestamp::now());
                }
                let message = format!("{error:#}");
                if let Some(wait) = pause_asked_by(&error) {
                    tracing::warn!(error = message, "the installation is paused");
                    self.store.pause(job.request.installation, wait).await?;
                    (ending.again_in, ending.attempts) = (Some(Duration::ZERO), uncounted);
                } else {
                    let is_dead = job.attempts >= MAX_ATTEMPTS;
                    tracing::warn!(error = message, job = job.name, attempt = job.attempts, is_dead, "the job failed");
                    (ending.again_in, ending.attempts) = (Some(backoff(job.attempts)), job.attempts);
                }
                ending.error = Some(message);
            }
        }
        self.store.finish(job, &ending).await
    }
}

/// The wait of a throttled or suspended installation. Neither is the job's fault.
pub fn pause_asked_by(error: &anyhow::Error) -> Option<Duration> {
    match error.downcast_ref()? {
        github::Error::RateLimited { wait } => Some(*wait),
        github::Error::Suspended { .. } => Some(SUSPENSION_PAUSE),
        _ => None,
    }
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

fn backoff(attempts: u32) -> Duration {
    let wait = FIRST_BACKOFF.saturating_mul(2_u32.saturating_pow(attempts.saturating_sub(1)));
    wait.min(LONGEST_BACKOFF).mul_f64(0.8 + 0.2 * fastrand::f64())
}

/// Often at first, as most late writes are only a little late.
fn next_read_back(doubted_at: Timestamp) -> Option<Duration> {
    let elapsed = Timestamp::now().duration_since(doubted_at).unsigned_abs();
    (elapsed < DOUBT).then(|| (elapsed / 2).max(Duration::from_secs(1)))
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
