//! The retry policy: whether a job is finished, retried, delayed or paused after a run.

use std::time::Duration;

use jiff::Timestamp;

use super::errors::{JobError, JobResult};
use super::{JobContext, Service};
use crate::github;
use crate::store::{Job, JobOutcome, MAX_ATTEMPTS};

pub const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const MAX_BACKOFF: Duration = Duration::from_secs(10);
const SUSPENSION_PAUSE: Duration = Duration::from_secs(60);
/// How many times we evaluate again while the API lags behind a webhook. That takes about half a minute.
const LAG_ATTEMPTS: u32 = 7;
/// How long we read back after an unconfirmed write.
const READBACK_WINDOW: Duration = Duration::from_secs(90);

/// After this many failures in a row the status reports the error. A brief outage must not block a merge.
const MAX_FAILURES: u32 = 3;
/// The same limit when GitHub does not answer and no event suggests that the status is wrong.
pub const MAX_IDLE_FAILURES: u32 = 7;

/// The result of a job that did not fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Done,
    /// GitHub does not yet show what its event said.
    Lagging,
    Postponed(Duration),
}

impl Service {
    pub(super) async fn finish_job(&self, job: &Job, result: JobResult<Progress>) -> anyhow::Result<()> {
        let mut outcome = JobOutcome { unconfirmed_write_at: job.unconfirmed_write_at, ..JobOutcome::default() };
        let uncounted = job.attempts.saturating_sub(1);
        match result {
            Ok(Progress::Lagging) if job.attempts <= LAG_ATTEMPTS => {
                (outcome.retry_in, outcome.attempts) = (Some(backoff(job.attempts)), job.attempts);
            }
            Ok(Progress::Done | Progress::Lagging) => {
                outcome.retry_in = job.unconfirmed_write_at.and_then(next_read_back);
                outcome.is_complete = true;
            }
            Ok(Progress::Postponed(wait)) => (outcome.retry_in, outcome.attempts) = (Some(wait), uncounted),
            Err(JobError::GitHub { error: github::Error::CommentsPaused { wait }, message }) => {
                tracing::warn!(error = message, "comments are paused");
                (outcome.retry_in, outcome.attempts, outcome.error) = (Some(wait), uncounted, Some(message));
            }
            Err(error) => {
                if error.is_unconfirmed_write() {
                    outcome.unconfirmed_write_at = Some(Timestamp::now());
                }
                let message = error.to_string();
                if let Some(wait) = requested_pause(&error) {
                    tracing::warn!(error = message, "the installation is paused");
                    // The event that ends a suspension can be lost like any other.
                    let is_suspended = matches!(error.github(), Some(github::Error::Suspended { .. }));
                    let wait = if is_suspended { wait.min(self.settings.reconcile) } else { wait };
                    self.store.pause(job.request.installation, wait).await?;
                    // A withdrawal that was itself rate-limited is tried again, even if a longer pause follows.
                    outcome.waits_for_pause = !matches!(error, JobError::Unreported { .. });
                    let wait = if outcome.waits_for_pause { Duration::ZERO } else { wait };
                    (outcome.retry_in, outcome.attempts) = (Some(wait), uncounted);
                } else {
                    let is_dead = job.attempts >= MAX_ATTEMPTS;
                    tracing::warn!(error = message, job = job.name, attempt = job.attempts, is_dead, "the job failed");
                    (outcome.retry_in, outcome.attempts) = (Some(backoff(job.attempts)), job.attempts);
                }
                outcome.error = Some(message);
            }
        }
        self.store.finish(job, &outcome).await
    }
}

impl JobContext<'_> {
    /// Whether this job has failed often enough to report the error instead of only retrying.
    pub(super) fn is_persistent(self, error: &JobError, is_urgent: bool) -> bool {
        let max_failures = if is_urgent || error.status().is_some() { MAX_FAILURES } else { MAX_IDLE_FAILURES };
        let is_rate_limit = matches!(error.github(), Some(github::Error::CommentsPaused { .. }));
        self.job.attempts >= max_failures && !is_rate_limit && requested_pause(error).is_none()
    }
}

/// The wait of a throttled or suspended installation. Neither is the job's fault.
fn requested_pause(error: &JobError) -> Option<Duration> {
    match error.github()? {
        github::Error::RateLimited { wait } => Some(*wait),
        github::Error::Suspended { .. } => Some(SUSPENSION_PAUSE),
        _ => None,
    }
}

fn backoff(attempts: u32) -> Duration {
    let wait = FIRST_BACKOFF.saturating_mul(2_u32.saturating_pow(attempts.saturating_sub(1)));
    wait.min(MAX_BACKOFF).mul_f64(0.8 + 0.2 * fastrand::f64())
}

/// Often at first, as most late writes are only a little late.
fn next_read_back(unconfirmed_write_at: Timestamp) -> Option<Duration> {
    let elapsed = Timestamp::now().duration_since(unconfirmed_write_at).unsigned_abs();
    (elapsed < READBACK_WINDOW).then(|| (elapsed / 2).max(Duration::from_secs(1)))
}
