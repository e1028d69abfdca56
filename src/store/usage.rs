//! What each pull request has cost in its current hour.

use jiff::Timestamp;

use super::{Store, now, time};
use crate::github::PullRef;

const HOUR: i64 = 3_600_000;

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// Charged calls to GitHub.
    pub calls: u64,
    /// The size of the pull request's own files that were downloaded.
    pub bytes: u64,
    pub resets_at: Timestamp,
}

impl Store {
    pub async fn usage(&self, pull: &PullRef) -> anyhow::Result<Usage> {
        let select = sqlx::query_as(
            "SELECT calls, bytes, started_at FROM pull_usage WHERE repository = $1 AND number = $2 AND started_at > $3",
        );
        let select = select.bind(&pull.repository).bind(pull.number.cast_signed()).bind(now() - HOUR);
        let usage = |(calls, bytes, started_at): (i64, i64, i64)| Usage {
            calls: calls.cast_unsigned(),
            bytes: bytes.cast_unsigned(),
            resets_at: time(started_at + HOUR),
        };
        Ok(select.fetch_optional(&self.pool).await?.map(usage).unwrap_or_default())
    }

    /// Starts a new hour if the last one is over.
    pub async fn add_usage(&self, pull: &PullRef, calls: u32, bytes: usize) -> anyhow::Result<()> {
        let is_over = format!("pull_usage.started_at <= $3 - {HOUR}");
        sqlx::query(sqlx::AssertSqlSafe(format!(
            "INSERT INTO pull_usage (repository, number, started_at, calls, bytes) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (repository, number) DO UPDATE SET
                started_at = CASE WHEN {is_over} THEN $3 ELSE pull_usage.started_at END,
                calls = $4 + CASE WHEN {is_over} THEN 0 ELSE pull_usage.calls END,
                bytes = $5 + CASE WHEN {is_over} THEN 0 ELSE pull_usage.bytes END"
        )))
        .bind(&pull.repository)
        .bind(pull.number.cast_signed())
        .bind(now())
        .bind(i64::from(calls))
        .bind(i64::try_from(bytes)?)
        .execute(&self.pool)
        .await?;
        Ok(())
    }
}
