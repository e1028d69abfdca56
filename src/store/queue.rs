//! The queue: one run at a time for each subject, and one more if a request arrives meanwhile.

use std::collections::BTreeMap;
use std::time::Duration;

use itertools::Itertools;
use jiff::Timestamp;
use serde::Serialize;
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Row};

use super::{Backend, Job, Priority, Request, Store, after, new_token, now, placeholders, storable, time};

/// With the worker's back-off, about three minutes of failures.
pub const MAX_ATTEMPTS: u32 = 20;
const JOBS_PER_INSERT: usize = 64;
/// These get one try during a pause, since the quota kept for writes can still withdraw a green.
const MAY_REVOKE: &str =
    "triggered_by LIKE '%.deleted' OR triggered_by LIKE '%.dismissed' OR triggered_by LIKE '%.edited'";
/// It waits to read back, or for a lagging API. No request need wait for that, as it must for a job that has failed.
const IS_RESTING: &str = "jobs.last_error IS NULL AND jobs.run_at > excluded.run_at";

/// How a run of a job ended.
#[derive(Debug, Default)]
pub struct JobOutcome {
    /// When to run again. `None` removes the job, unless it was asked for meanwhile.
    pub retry_in: Option<Duration>,
    /// The attempts in a row that count against it. At [`MAX_ATTEMPTS`] it is dead.
    pub attempts: u32,
    /// Whether the requests that it ran for need nothing more.
    pub is_complete: bool,
    pub error: Option<String>,
    pub unconfirmed_write_at: Option<Timestamp>,
}

/// Where a job stands while it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeaseState {
    Current,
    /// An event has arrived since it started.
    Superseded,
    /// Another worker has taken it over.
    Lost,
}

#[derive(Debug, Serialize)]
pub struct QueuedJob {
    pub name: String,
    /// `waiting`, `running`, `retrying`, `paused` or `dead`.
    pub state: String,
    pub trigger: String,
    pub attempts: i64,
    pub queued_at: Timestamp,
    pub error: Option<String>,
}

/// Adds jobs, or asks once more for those that exist.
pub(super) async fn upsert<'a>(
    connection: &mut AnyConnection,
    requests: impl IntoIterator<Item = &'a Request>,
) -> anyhow::Result<()> {
    // One row for each name, as a statement may not touch a row twice; and in order, so that writers cannot deadlock.
    let named: BTreeMap<_, _> = requests.into_iter().map(|request| (storable(&request.to_string()), request)).collect();
    for batch in Vec::from_iter(named).chunks(JOBS_PER_INSERT) {
        let newest = |column| {
            format!(
                "{column} = CASE WHEN excluded.priority <= jobs.priority THEN excluded.{column} ELSE jobs.{column} END"
            )
        };
        let mut insert = sqlx::query(AssertSqlSafe(format!(
            "INSERT INTO jobs (name, subject, installation, priority, triggered_by, delivery, hint, queued_at, run_at)
             VALUES {} ON CONFLICT (name) DO UPDATE SET {},
                installation = excluded.installation,
                hint = COALESCE(excluded.hint, jobs.hint),
                generation = jobs.generation + 1,
                events = jobs.events + CASE WHEN excluded.priority = 0 THEN 1 ELSE 0 END,
                run_at = CASE WHEN {IS_RESTING} OR excluded.priority = 0 AND excluded.run_at < jobs.run_at
                    THEN excluded.run_at ELSE jobs.run_at END,
                queued_at = CASE WHEN excluded.priority < jobs.priority THEN excluded.queued_at ELSE jobs.queued_at END,
                attempts = CASE WHEN {IS_RESTING} AND excluded.priority = 0 THEN 0 WHEN jobs.dead = 0 THEN jobs.attempts
                    WHEN excluded.priority = 0 THEN 0 ELSE {MAX_ATTEMPTS} - 1 END,
                last_error = CASE WHEN excluded.priority = 0 THEN NULL ELSE jobs.last_error END,
                dead = 0",
            placeholders(batch.len(), 9),
            ["priority", "triggered_by", "delivery"].map(newest).join(", "),
        )));
        for (name, request) in batch {
            insert = insert
                .bind(name)
                .bind(serde_json::to_string(&request.subject)?)
                .bind(request.installation.cast_signed())
                .bind(request.priority as i64)
                .bind(storable(&request.trigger))
                .bind(request.delivery.clone())
                .bind(request.hint.as_ref().map(serde_json::to_string).transpose()?)
                .bind(now())
                .bind(now());
        }
        insert.execute(&mut *connection).await?;
    }
    Ok(())
}

impl Store {
    pub async fn enqueue(&self, requests: &[Request]) -> anyhow::Result<()> {
        upsert(&mut *self.pool.acquire().await?, requests).await?;
        self.arrivals.notify_one();
        Ok(())
    }

    /// Takes the most urgent job that is due. Taking one over from a dead worker puts that worker's writes in doubt.
    pub async fn claim(&self, least_urgent: Priority, lease: Duration) -> anyhow::Result<Option<Job>> {
        let skip_locked = if self.backend == Backend::Postgres { "FOR UPDATE SKIP LOCKED" } else { "" };
        let claim = sqlx::query(AssertSqlSafe(format!(
            "UPDATE jobs SET lease_token = $1, lease_until = $2, attempts = attempts + 1,
                doubted_at = CASE WHEN lease_token IS NULL THEN doubted_at ELSE $3 END
             WHERE lease_until <= $3 AND name = (
                SELECT name FROM jobs WHERE dead = 0 AND priority <= $4 AND run_at <= $3 AND lease_until <= $3
                AND (installation NOT IN (SELECT installation FROM pauses WHERE resume_at > $3)
                    OR last_error IS NULL AND ({MAY_REVOKE}))
                ORDER BY priority, run_at LIMIT 1 {skip_locked})
             RETURNING name, subject, installation, priority, triggered_by, delivery, hint, queued_at, attempts,
                doubted_at, lease_token, generation, events"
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
        let released = sqlx::query(
            "UPDATE jobs SET lease_token = NULL, lease_until = 0, attempts = $3, dead = $4, last_error = $5,
                doubted_at = $6,
                run_at = CASE WHEN events = $7 AND (generation = $11 OR $5 IS NOT NULL) THEN $8 ELSE $9 END,
                queued_at = CASE WHEN $10 = 1 THEN $9 ELSE queued_at END,
                hint = CASE WHEN $10 = 1 AND events = $7 THEN NULL ELSE hint END
             WHERE name = $1 AND lease_token = $2",
        )
        .bind(&job.name)
        .bind(&job.token)
        .bind(i64::from(outcome.attempts))
        .bind(i64::from(outcome.attempts >= MAX_ATTEMPTS))
        .bind(outcome.error.as_deref().map(storable))
        .bind(outcome.unconfirmed_write_at.map(Timestamp::as_millisecond))
        .bind(job.events)
        .bind(after(outcome.retry_in.unwrap_or_default()))
        .bind(now())
        .bind(i64::from(outcome.is_complete))
        .bind(job.generation);
        if released.execute(&self.pool).await?.rows_affected() == 0 {
            // The lease ran out, so what we wrote may have landed on top of a newer answer.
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

    /// Oldest first.
    pub async fn jobs(&self) -> anyhow::Result<Vec<QueuedJob>> {
        let select = sqlx::query_as(
            "SELECT name, CASE WHEN dead = 1 THEN 'dead' WHEN lease_until > $1 THEN 'running'
                WHEN installation IN (SELECT installation FROM pauses WHERE resume_at > $1) THEN 'paused'
                WHEN last_error IS NOT NULL THEN 'retrying' ELSE 'waiting' END,
             triggered_by, attempts, queued_at, last_error FROM jobs ORDER BY queued_at, name",
        );
        let job = |(name, state, trigger, attempts, queued_at, error)| QueuedJob {
            name,
            state,
            trigger,
            attempts,
            queued_at: time(queued_at),
            error,
        };
        Ok(select.bind(now()).fetch_all(&self.pool).await?.into_iter().map(job).collect())
    }
}

fn read_job(row: &AnyRow) -> anyhow::Result<Job> {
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
        hint: row.try_get::<Option<String>, _>("hint")?.and_then(|hint| serde_json::from_str(&hint).ok()),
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
