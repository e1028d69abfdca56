//! The queue: one run at a time for each subject, and one more if a request arrives meanwhile.

mod state;
mod upsert;

use std::time::Duration;

use itertools::Itertools;
use jiff::Timestamp;
use sqlx::any::AnyRow;
use sqlx::{AnyPool, AssertSqlSafe, Row};

pub use state::{JobState, QueuedJob};
pub(super) use upsert::upsert;

use super::{Backend, Hint, Job, Priority, Request, Store, after, new_token, now, storable, time};

/// With the worker's back-off, about three minutes of failures.
pub const MAX_ATTEMPTS: u32 = 20;
const MAX_REVOCATIONS_LEN: usize = 32 << 10;

/// How a run of a job ended.
#[derive(Debug, Default)]
pub struct JobOutcome {
    /// When to run again. `None` removes the job, unless it was asked for meanwhile.
    pub retry_in: Option<Duration>,
    /// The attempts in a row that count against it. At [`MAX_ATTEMPTS`] it is dead.
    pub attempts: u32,
    /// Whether the requests that it ran for need nothing more.
    pub is_complete: bool,
    /// It has acted on its revocations as far as it can without reading, so the rest can wait for the pause to end.
    pub waits_for_pause: bool,
    pub error: Option<String>,
    pub unconfirmed_write_at: Option<Timestamp>,
}

/// The state of a running job's lease.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeaseState {
    Current,
    /// An event has arrived since it started.
    Superseded,
    /// Another worker has taken it over.
    Lost,
}

impl Store {
    pub async fn enqueue(&self, requests: &[Request]) -> anyhow::Result<()> {
        if requests.is_empty() {
            return Ok(());
        }
        self.pool.run(|pool| async move { upsert(&mut *pool.acquire().await?, requests).await }).await?;
        self.arrivals.notify_one();
        Ok(())
    }

    /// Takes the most urgent job that is due. If its last worker crashed, that worker's writes are unconfirmed.
    ///
    /// A job that may revoke a sign-off also runs during a pause, since writes have quota reserved for them.
    pub async fn claim(&self, least_urgent: Priority, lease: Duration) -> anyhow::Result<Option<Job>> {
        let skip_locked = if self.backend == Backend::Postgres { "FOR UPDATE SKIP LOCKED" } else { "" };
        let claim = sqlx::query(AssertSqlSafe(format!(
            "UPDATE jobs SET lease_token = $1, lease_until = $2, attempts = attempts + 1,
                doubted_at = CASE WHEN lease_token IS NULL THEN doubted_at ELSE $3 END
             WHERE lease_until <= $3 AND name = (
                SELECT name FROM jobs WHERE dead = 0 AND priority <= $4 AND run_at <= $3 AND lease_until <= $3
                AND (installation NOT IN (SELECT installation FROM pauses WHERE resume_at > $3)
                    OR may_revoke = 1)
                ORDER BY priority, run_at LIMIT 1 {skip_locked})
             RETURNING name, subject, installation, priority, triggered_by, delivery, hint, queued_at, attempts,
                doubted_at, lease_token, generation, events, may_revoke, revocations"
        )));
        let claim = claim.bind(new_token()).bind(after(lease)).bind(now()).bind(least_urgent as i64);
        claim.fetch_all(&self.pool).await?.first().map(read_job).transpose()
    }

    pub async fn extend_lease(&self, job: &Job, lease: Duration) -> anyhow::Result<()> {
        let extend = sqlx::query("UPDATE jobs SET lease_until = $3 WHERE name = $1 AND lease_token = $2");
        extend.bind(&job.name).bind(&job.token).bind(after(lease)).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn lease_state(&self, job: &Job) -> anyhow::Result<LeaseState> {
        let select = sqlx::query_scalar::<_, i64>("SELECT events FROM jobs WHERE name = $1 AND lease_token = $2");
        Ok(match select.bind(&job.name).bind(&job.token).fetch_optional(&self.pool).await? {
            Some(events) if events == job.events => LeaseState::Current,
            Some(_) => LeaseState::Superseded,
            None => LeaseState::Lost,
        })
    }

    pub async fn finish(&self, job: &Job, outcome: &JobOutcome) -> anyhow::Result<()> {
        if outcome.retry_in.is_none() {
            let delete = sqlx::query("DELETE FROM jobs WHERE name = $1 AND lease_token = $2 AND generation = $3");
            let delete = delete.bind(&job.name).bind(&job.token).bind(job.generation);
            if delete.execute(&self.pool).await?.rows_affected() == 1 {
                return Ok(());
            }
        }
        if !self.pool.run(|pool| release(pool, job, outcome)).await? {
            // The lease expired, so our writes may have overwritten a newer result.
            self.enqueue(std::slice::from_ref(&job.request)).await?;
        }
        Ok(())
    }

    /// Holds back one installation's jobs on every replica. A wait of zero lifts the pause.
    pub async fn pause(&self, installation: u64, wait: Duration) -> anyhow::Result<()> {
        let pause = sqlx::query(
            "INSERT INTO pauses (installation, resume_at) VALUES ($1, $2)
             ON CONFLICT (installation) DO UPDATE SET resume_at = excluded.resume_at",
        );
        pause.bind(installation.cast_signed()).bind(after(wait)).execute(&self.pool).await?;
        Ok(())
    }

    /// Drops the jobs of installations that no longer exist.
    pub async fn keep_jobs_of(&self, installations: &[u64]) -> anyhow::Result<()> {
        let kept = installations.iter().chain([&0]).join(", ");
        let delete = format!("DELETE FROM jobs WHERE installation NOT IN ({kept})");
        sqlx::query(AssertSqlSafe(delete)).execute(&self.pool).await?;
        Ok(())
    }

    /// Gives one dead job, or all, `attempts` more tries. Returns how many jobs that was.
    pub async fn revive(&self, name: Option<&str>, attempts: u32) -> anyhow::Result<u64> {
        let revive = sqlx::query(
            "UPDATE jobs SET dead = 0, attempts = $1, run_at = $2 WHERE dead = 1 AND name = COALESCE($3, name)",
        );
        let revive = revive.bind(i64::from(MAX_ATTEMPTS.saturating_sub(attempts))).bind(now()).bind(name);
        Ok(revive.execute(&self.pool).await?.rows_affected())
    }
}

/// Ends the lease and schedules the next run. False if another worker has taken the job over.
async fn release(pool: AnyPool, job: &Job, outcome: &JobOutcome) -> sqlx::Result<bool> {
    let mut transaction = pool.begin().await?;
    let unlease = sqlx::query_as::<_, (i64, i64)>(
        "UPDATE jobs SET lease_token = NULL, lease_until = 0 WHERE name = $1 AND lease_token = $2
             RETURNING events, generation",
    );
    let counts = unlease.bind(&job.name).bind(&job.token).fetch_all(&mut *transaction).await?.pop();
    let Some((events, generation)) = counts else { return Ok(false) };
    let (has_new_event, has_new_request) = (events != job.events, generation != job.generation);

    // The same rule as in `upsert`: an event skips any wait, and another request any wait but a backoff.
    let is_due = has_new_event || (has_new_request && outcome.error.is_none());
    let wait = outcome.retry_in.filter(|_| !is_due).unwrap_or_default();
    let is_dead = outcome.attempts >= MAX_ATTEMPTS && !has_new_event;
    sqlx::query(
        "UPDATE jobs SET run_at = $2, attempts = $3, dead = $4, last_error = $5, doubted_at = $6 WHERE name = $1",
    )
    .bind(&job.name)
    .bind(after(wait))
    .bind(i64::from(if is_dead { outcome.attempts } else { outcome.attempts.min(MAX_ATTEMPTS - 1) }))
    .bind(i64::from(is_dead))
    .bind(outcome.error.as_deref().map(storable))
    .bind(outcome.unconfirmed_write_at.map(Timestamp::as_millisecond))
    .execute(&mut *transaction)
    .await?;

    if outcome.is_complete {
        let restart_clock = sqlx::query("UPDATE jobs SET queued_at = $2 WHERE name = $1");
        restart_clock.bind(&job.name).bind(now()).execute(&mut *transaction).await?;
    }
    // A request that arrived during the run may have brought a hint that this run did not see.
    let clear = match outcome {
        JobOutcome { is_complete: true, .. } if !has_new_request => {
            Some("UPDATE jobs SET hint = NULL, revocations = '', may_revoke = 0 WHERE name = $1")
        }
        JobOutcome { is_complete: true, .. } if !has_new_event => Some("UPDATE jobs SET hint = NULL WHERE name = $1"),
        JobOutcome { waits_for_pause: true, .. } if !has_new_request => {
            Some("UPDATE jobs SET may_revoke = 0 WHERE name = $1")
        }
        _ => None,
    };
    if let Some(clear) = clear {
        sqlx::query(clear).bind(&job.name).execute(&mut *transaction).await?;
    }
    transaction.commit().await.map(|()| true)
}

/// An older release sets only the hint.
fn read_revocations(row: &AnyRow, hint: Option<&Hint>) -> sqlx::Result<Vec<Hint>> {
    let text: String = row.try_get("revocations")?;
    if text.is_empty() && row.try_get::<i64, _>("may_revoke")? == 1 {
        return Ok(hint.into_iter().cloned().collect());
    }
    let hints = text.lines().filter_map(|line| serde_json::from_str(line).ok());
    Ok(hints.chain((text.len() > MAX_REVOCATIONS_LEN).then_some(Hint::Overflow)).collect())
}

fn read_job(row: &AnyRow) -> anyhow::Result<Job> {
    let hint = row.try_get::<Option<String>, _>("hint")?.and_then(|hint| serde_json::from_str(&hint).ok());
    let request = Request {
        subject: serde_json::from_str(&row.try_get::<String, _>("subject")?)?,
        installation: row.try_get::<i64, _>("installation")?.cast_unsigned(),
        priority: match row.try_get::<i64, _>("priority")? {
            0 => Priority::Event,
            1 => Priority::Green,
            _ => Priority::Background,
        },
        trigger: row.try_get("triggered_by")?,
        delivery: row.try_get("delivery")?,
        revocations: read_revocations(row, hint.as_ref())?,
        hint,
    };
    Ok(Job {
        name: row.try_get("name")?,
        request,
        attempts: row.try_get::<i64, _>("attempts")?.try_into()?,
        queued_at: time(row.try_get("queued_at")?),
        unconfirmed_write_at: row.try_get::<Option<i64>, _>("doubted_at")?.map(time),
        token: row.try_get("lease_token")?,
        generation: row.try_get("generation")?,
        events: row.try_get("events")?,
    })
}
