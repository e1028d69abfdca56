//! Opening and migrating the database.

use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, bail};
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::migrate::Migrator;
use sqlx::{AnyPool, ConnectOptions};

use super::{Backend, Store, migrations};

pub const DEFAULT_DATABASE_URL: &str = "sqlite://signoff-gate.db";

const CONNECTIONS: u32 = 8;
const WEBHOOK_CONNECTIONS: u32 = 2;
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(5);
const SQLITE_MIGRATION_TRIES: u32 = 5;

impl Backend {
    pub fn of_url(url: &str) -> anyhow::Result<Self> {
        match url.split_once(':') {
            Some(("sqlite", path)) if !path.trim_start_matches('/').is_empty() => Ok(Self::Sqlite),
            Some(("postgres" | "postgresql", _)) => Ok(Self::Postgres),
            _ => bail!("DATABASE_URL should be `postgres://user:password@host/database` or `sqlite://<path>`"),
        }
    }
}

impl Store {
    /// Connects and migrates. A SQLite file is created if it is missing.
    pub async fn open(url: &str) -> anyhow::Result<Self> {
        let store = Self::connect(url, "rwc").await?;
        store.migrate().await.context("could not migrate the database of DATABASE_URL")?;
        Ok(store)
    }

    /// Connects to a database that a server has set up, and changes nothing in it.
    pub async fn open_existing(url: &str) -> anyhow::Result<Self> {
        let store = Self::connect(url, "rw").await?;
        store.ping().await.context("the database of DATABASE_URL has no tables yet: `serve` makes them")?;
        Ok(store)
    }

    async fn connect(url: &str, sqlite_mode: &str) -> anyhow::Result<Self> {
        sqlx::any::install_default_drivers();
        let backend = Backend::of_url(url)?;
        let (url, place) = match backend {
            Backend::Sqlite => sqlite_url(url, sqlite_mode),
            Backend::Postgres => (url.to_owned(), "the Postgres database".to_owned()),
        };
        let options = AnyConnectOptions::from_str(&url).context("DATABASE_URL is not a valid URL")?;
        let options = options.disable_statement_logging();
        // A webhook must survive a power cut. All else is derived again, so it need not wait for the disk.
        let pools = async {
            let pool = pool(&options, backend, CONNECTIONS, "PRAGMA synchronous = NORMAL").await?;
            let webhook_pool = self::pool(&options, backend, WEBHOOK_CONNECTIONS, "PRAGMA synchronous = FULL").await?;
            anyhow::Ok((pool, webhook_pool))
        };
        let (pool, webhook_pool) =
            pools.await.with_context(|| format!("could not open {place} that DATABASE_URL names"))?;
        Ok(Self { backend, pool, webhook_pool, arrivals: Default::default() })
    }

    async fn migrate(&self) -> anyhow::Result<()> {
        let mut migrator = Migrator::with_migrations(migrations::for_backend(self.backend));
        // During a rolling deploy the old release restarts on the new schema.
        migrator.set_ignore_missing(true);

        // Postgres takes a lock. SQLite has none, so the loser of a race tries again and finds the work done.
        if self.backend == Backend::Sqlite {
            for _ in 1..SQLITE_MIGRATION_TRIES {
                if migrator.run(&self.pool).await.is_ok() {
                    return Ok(());
                }
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
        Ok(migrator.run(&self.pool).await?)
    }
}

/// The URL in a form that keeps a relative path as it was typed, and the file's name for messages.
fn sqlite_url(url: &str, mode: &str) -> (String, String) {
    let rest = url.trim_start_matches("sqlite:");
    let rest = rest.strip_prefix("//").unwrap_or(rest);
    let path = rest.split_once('?').map_or(rest, |(path, _)| path);
    (format!("sqlite:{path}?mode={mode}"), format!("the file {path}"))
}

async fn pool(options: &AnyConnectOptions, backend: Backend, size: u32, sync: &'static str) -> sqlx::Result<AnyPool> {
    AnyPoolOptions::new()
        .max_connections(size)
        .acquire_timeout(ACQUIRE_TIMEOUT)
        .after_connect(move |connection, _| {
            Box::pin(async move {
                if backend == Backend::Sqlite {
                    for pragma in ["PRAGMA journal_mode = WAL", sync] {
                        sqlx::query(pragma).execute(&mut *connection).await?;
                    }
                }
                Ok(())
            })
        })
        // Only a connection that has been idle is worth a ping.
        .test_before_acquire(false)
        .before_acquire(|connection, age| {
            Box::pin(async move {
                if age.idle_for > Duration::from_millis(100) {
                    sqlx::Connection::ping(connection).await?;
                }
                Ok(true)
            })
        })
        .connect_with(options.clone())
        .await
}
