//! The states of a job, and the list of jobs for `queue` and the metrics.

use std::fmt;

use jiff::Timestamp;
use serde::{Serialize, Serializer};
use sqlx::Row;
use sqlx::any::AnyRow;

use crate::store::{Store, now, time};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobState {
    /// Due, and waiting for a worker.
    Waiting,
    Running,
    /// Scheduled for later without a failure: to read back a write, or to wait for a lagging API or for quota.
    Delayed,
    /// Its last attempt failed.
    Retrying,
    /// GitHub has rate-limited or suspended its installation.
    Paused,
    /// It has used all its attempts.
    Dead,
}

#[derive(Debug, Serialize)]
pub struct QueuedJob {
    pub name: String,
    pub state: JobState,
    pub trigger: String,
    pub attempts: i64,
    pub queued_at: Timestamp,
    pub error: Option<String>,
}

impl JobState {
    pub const ALL: [Self; 6] = [Self::Waiting, Self::Running, Self::Delayed, Self::Retrying, Self::Paused, Self::Dead];

    /// The name that operators see. A delayed job shows as waiting.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Waiting | Self::Delayed => "waiting",
            Self::Running => "running",
            Self::Retrying => "retrying",
            Self::Paused => "paused",
            Self::Dead => "dead",
        }
    }

    fn of(row: &AnyRow, now: i64) -> sqlx::Result<Self> {
        let number = |column| row.try_get::<i64, _>(column);
        Ok(match () {
            () if number("dead")? == 1 => Self::Dead,
            () if number("lease_until")? > now => Self::Running,
            () if number("resume_at")? > now => Self::Paused,
            () if row.try_get::<Option<String>, _>("last_error")?.is_some() => Self::Retrying,
            () if number("run_at")? > now => Self::Delayed,
            () => Self::Waiting,
        })
    }
}

impl fmt::Display for JobState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Serialize for JobState {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl Store {
    /// Oldest first.
    pub async fn jobs(&self) -> anyhow::Result<Vec<QueuedJob>> {
        let select = sqlx::query(
            "SELECT name, triggered_by, attempts, queued_at, last_error, dead, lease_until, run_at,
                COALESCE(resume_at, 0) AS resume_at
             FROM jobs LEFT JOIN pauses USING (installation) ORDER BY queued_at, name",
        );
        let job = |row: &AnyRow| {
            Ok(QueuedJob {
                name: row.try_get("name")?,
                state: JobState::of(row, now())?,
                trigger: row.try_get("triggered_by")?,
                attempts: row.try_get("attempts")?,
                queued_at: time(row.try_get("queued_at")?),
                error: row.try_get("last_error")?,
            })
        };
        select.fetch_all(&self.pool).await?.iter().map(job).collect()
    }
}
