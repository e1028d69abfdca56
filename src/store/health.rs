//! Whether the database accepts writes. A full disk or a read-only server still answers reads.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::bail;

use super::{Backend, Store, now};

/// A full disk can still fit the small test write, so a failed real write counts for this long.
const FAILURE_MEMORY: Duration = Duration::from_secs(15);
const SPACE_PROBE_BYTES: usize = 1 << 20;

/// The newest error that says that the database cannot store data.
#[derive(Debug, Default)]
pub(super) struct WriteFailures(Mutex<Option<(Instant, String)>>);

impl WriteFailures {
    pub fn record(&self, backend: Backend, error: &sqlx::Error) {
        let Some(code) = error.as_database_error().and_then(|error| error.code()) else { return };
        // In both lists: read-only, I/O error, disk full.
        let is_storage_error = match backend {
            Backend::Postgres => ["25006", "58030", "53100"].contains(&&*code),
            Backend::Sqlite => code.parse().is_ok_and(|code: u32| [8, 10, 13].contains(&(code & 0xff))),
        };
        if is_storage_error {
            *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some((Instant::now(), error.to_string()));
        }
    }

    fn recent(&self) -> Option<String> {
        let newest = self.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        newest.filter(|(at, _)| at.elapsed() < FAILURE_MEMORY).map(|(_, message)| message)
    }
}

impl Store {
    /// Whether a webhook could be stored now.
    pub async fn check_writable(&self) -> anyhow::Result<()> {
        if let Some(message) = self.pool.config.failures.recent() {
            bail!(message);
        }
        let write = sqlx::query(
            "INSERT INTO bookmarks (name, reached) VALUES ('write test', $1)
             ON CONFLICT (name) DO UPDATE SET reached = excluded.reached",
        );
        write.bind(now()).execute(&self.webhook_pool).await?;
        Ok(())
    }

    /// Writes a megabyte and deletes it again. It is random, so that it cannot be compressed.
    pub async fn check_free_space(&self) -> anyhow::Result<()> {
        let text: String = std::iter::repeat_with(fastrand::alphanumeric).take(SPACE_PROBE_BYTES).collect();
        let insert = sqlx::query("INSERT INTO contents (hash, json) VALUES ('space test', $1) ON CONFLICT DO NOTHING");
        insert.bind(text).execute(&self.pool).await?;
        sqlx::query("DELETE FROM contents WHERE hash = 'space test'").execute(&self.pool).await?;
        Ok(())
    }
}
