//! Checkpoints of periodic tasks, pruning, and notifications of new jobs.

use std::time::Duration;

use sqlx::ConnectOptions;
use sqlx::postgres::PgListener;
use tokio::time::timeout;

use super::{Backend, Store, now};

/// The channel of the trigger on `jobs`.
const CHANNEL: &str = "signoff_gate_jobs";
const MAX_QUIET: Duration = Duration::from_secs(600);
const MAX_CACHE_BYTES: i64 = 256 << 20;
const DAY: i64 = 24 * 60 * 60 * 1000;
/// Twice the three days for which GitHub can redeliver, and no less than Enterprise Server's seven.
const RETENTION: i64 = 7 * DAY;

impl Store {
    /// Resolves when a job may have been added, here or, while [`Self::listen`] runs, on another replica.
    pub async fn job_arrived(&self) {
        self.arrivals.notified().await;
    }

    /// Relays other replicas' notifications. Never returns.
    pub async fn listen(&self) {
        if self.backend != Backend::Postgres {
            return std::future::pending().await;
        }
        loop {
            if let Err(error) = self.relay_notifications().await {
                tracing::debug!(%error, "not listening for jobs");
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    /// Returns after a quiet period, so that a connection to a server that has gone silent is replaced.
    async fn relay_notifications(&self) -> anyhow::Result<()> {
        let url = self.pool.config.options.to_url_lossy();
        let mut listener = timeout(MAX_QUIET, PgListener::connect(url.as_str())).await??;
        timeout(MAX_QUIET, listener.listen(CHANNEL)).await??;
        while let Ok(notification) = timeout(MAX_QUIET, listener.recv()).await {
            notification?;
            self.arrivals.notify_one();
        }
        Ok(())
    }

    pub async fn checkpoint(&self, name: &str) -> anyhow::Result<Option<i64>> {
        let select = sqlx::query_scalar("SELECT reached FROM bookmarks WHERE name = $1");
        Ok(select.bind(name).fetch_optional(&self.pool).await?)
    }

    pub async fn set_checkpoint(&self, name: &str, reached: i64) -> anyhow::Result<()> {
        let set = sqlx::query(
            "INSERT INTO bookmarks (name, reached) VALUES ($1, $2)
             ON CONFLICT (name) DO UPDATE SET reached = excluded.reached",
        );
        set.bind(name).bind(reached).execute(&self.pool).await?;
        Ok(())
    }

    /// Claims a run of the task, unless a replica has run it within `period`.
    pub async fn claim_periodic_task(&self, name: &str, period: Duration) -> anyhow::Result<bool> {
        let take = sqlx::query(
            "INSERT INTO bookmarks (name, reached) VALUES ($1, $2)
             ON CONFLICT (name) DO UPDATE SET reached = excluded.reached WHERE bookmarks.reached + $3 <= $2",
        );
        let take = take.bind(name).bind(now()).bind(i64::try_from(period.as_millis())?);
        Ok(take.execute(&self.pool).await?.rows_affected() == 1)
    }

    /// Deletes expired rows. Verdicts and their facts are kept.
    pub async fn prune(&self) -> anyhow::Result<()> {
        for sql in [
            "DELETE FROM deliveries WHERE received_at < $1",
            "DELETE FROM merge_groups WHERE created_at < $1",
            // The last status of an open pull request is what lets us withdraw a green without a read. That of a
            // closed one tells the pages that its green was withdrawn.
            "DELETE FROM statuses WHERE lock_until < $1 AND NOT EXISTS (
                SELECT 1 FROM pulls WHERE repository = statuses.repository AND head_sha = statuses.sha
                AND (state IN ('open', 'draft') OR statuses.state <> 'success'))",
            "DELETE FROM pull_usage WHERE started_at < $1",
            "DELETE FROM ended_sessions WHERE expires_at < $1",
            "DELETE FROM pauses WHERE resume_at < $1",
        ] {
            sqlx::query(sql).bind(now() - RETENTION).execute(&self.pool).await?;
        }
        self.prune_git_objects(MAX_CACHE_BYTES).await
    }
}
