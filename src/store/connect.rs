//! Opening and migrating the database.

use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use sqlx::any::AnyConnectOptions;
use sqlx::migrate::Migrator;
use sqlx::{AnyConnection, ConnectOptions, Connection, Executor, Row};

use super::pool::{Pool, PoolConfig};
use super::{Backend, Store, migrations};

pub const DEFAULT_DATABASE_URL: &str = "sqlite://signoff-gate.db";

const CONNECTIONS: u32 = 8;
const WEBHOOK_CONNECTIONS: u32 = 2;
const PAGE_CONNECTIONS: u32 = 3;
const QUERY_TIMEOUT: Duration = Duration::from_secs(10);
/// `history` can read the whole table of verdicts.
const COMMAND_QUERY_TIMEOUT: Duration = Duration::from_secs(120);
const MIGRATION_TIMEOUT: Duration = Duration::from_secs(280);
const STARTUP_WAIT: Duration = Duration::from_secs(5);
const POOLER_ADVICE: &str = "it is behind a pooler in transaction mode, such as PgBouncer, which is not supported. \
                             Connect to Postgres directly, or set `pool_mode = session`";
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
        let (store, mut connection) = Self::connect(url, "rwc", QUERY_TIMEOUT).await?;
        let migrated = within(MIGRATION_TIMEOUT, migrate(&mut connection, store.backend)).await;
        migrated.context("could not migrate the database of DATABASE_URL")?;
        connection.close().await?;
        Ok(store)
    }

    /// Connects to a database that a server has set up, and does not migrate it.
    pub async fn open_existing(url: &str) -> anyhow::Result<Self> {
        let (store, connection) = Self::connect(url, "rw", COMMAND_QUERY_TIMEOUT).await?;
        connection.close().await?;
        store.checkpoint("any").await.context("the database of DATABASE_URL has no tables yet: `serve` makes them")?;
        Ok(store)
    }

    /// The same database through connections of its own, so that readers of the pages cannot delay a verdict.
    pub fn for_pages(&self) -> Self {
        Self { pool: Pool::new(&self.pool.config, PAGE_CONNECTIONS, "NORMAL"), ..self.clone() }
    }

    async fn connect(url: &str, sqlite_mode: &str, timeout: Duration) -> anyhow::Result<(Self, AnyConnection)> {
        sqlx::any::install_default_drivers();
        let backend = Backend::of_url(url)?;
        let (url, place) = match backend {
            Backend::Sqlite => sqlite_url(url, sqlite_mode),
            Backend::Postgres => (url.to_owned(), "the Postgres database".to_owned()),
        };
        let options = AnyConnectOptions::from_str(&url).context("DATABASE_URL is not a valid URL")?;
        let options = options.disable_statement_logging();
        let connection = within(QUERY_TIMEOUT, first_connection(backend, &options)).await;
        let connection = connection.with_context(|| format!("could not open {place} that DATABASE_URL names"))?;

        let config = Arc::new(PoolConfig { backend, options, timeout, failures: Default::default() });
        // A webhook must survive a power cut. All else can be recomputed, so it need not wait for the disk.
        let (pool, webhook_pool) =
            (Pool::new(&config, CONNECTIONS, "NORMAL"), Pool::new(&config, WEBHOOK_CONNECTIONS, "FULL"));
        Ok((Self { backend, pool, webhook_pool, arrivals: Default::default() }, connection))
    }
}

async fn first_connection(backend: Backend, options: &AnyConnectOptions) -> anyhow::Result<AnyConnection> {
    let started = Instant::now();
    let mut connection = loop {
        match AnyConnection::connect_with(options).await {
            Err(error) if error.to_string().contains("unsupported startup parameter") => {
                bail!(
                    "{error}. For PgBouncer, set `ignore_startup_parameters = extra_float_digits` and `pool_mode = session`"
                )
            }
            Err(error) if is_starting(&error) && started.elapsed() < STARTUP_WAIT => {
                tokio::time::sleep(Duration::from_millis(200)).await;
            }
            result => break result?,
        }
    };
    if backend == Backend::Postgres {
        refuse_transaction_pooling(&mut connection, options).await?;
    }
    Ok(connection)
}

/// Whether Postgres may be starting at the same time as we are.
fn is_starting(error: &sqlx::Error) -> bool {
    match error {
        sqlx::Error::Io(error) => error.kind() == std::io::ErrorKind::ConnectionRefused,
        sqlx::Error::Database(error) => error.is_transient_in_connect_phase(),
        _ => false,
    }
}

/// The URL in a form that keeps a relative path as it was typed, and the file's name for messages.
fn sqlite_url(url: &str, mode: &str) -> (String, String) {
    let rest = url.trim_start_matches("sqlite:");
    let rest = rest.strip_prefix("//").unwrap_or(rest);
    let path = rest.split_once('?').map_or(rest, |(path, _)| path);
    (format!("sqlite:{path}?mode={mode}"), format!("the file {path}"))
}

/// A pooler in transaction mode lends one server connection to several clients. That breaks prepared statements,
/// `LISTEN`, the session's timeouts and the lock on migrations, but only now and then.
async fn refuse_transaction_pooling(first: &mut AnyConnection, options: &AnyConnectOptions) -> anyhow::Result<()> {
    let mut second = AnyConnection::connect_with(options).await?;
    let before = backend_pid(first).await?;
    // The second client occupies a server connection: the first one's, if that is shared.
    second.execute("BEGIN").await?;
    let is_shared = backend_pid(&mut second).await? == before || backend_pid(first).await? != before;
    second.execute("ROLLBACK").await?;
    second.close().await?;
    ensure!(!is_shared, POOLER_ADVICE);
    Ok(())
}

async fn backend_pid(connection: &mut AnyConnection) -> sqlx::Result<String> {
    connection.fetch_one("SELECT CAST(pg_backend_pid() AS TEXT)").await?.try_get(0)
}

async fn migrate(connection: &mut AnyConnection, backend: Backend) -> anyhow::Result<()> {
    let mut migrator = Migrator::with_migrations(migrations::for_backend(backend));
    // During a rolling deploy the old release restarts on the new schema.
    migrator.set_ignore_missing(true);

    // Postgres takes a lock. SQLite has none, so the loser of a race tries again and finds the work done.
    if backend == Backend::Sqlite {
        for _ in 1..SQLITE_MIGRATION_TRIES {
            if connection.execute("PRAGMA journal_mode = WAL").await.is_ok()
                && migrator.run_direct(None, &mut *connection, false).await.is_ok()
            {
                return Ok(());
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }
    Ok(migrator.run_direct(None, connection, false).await?)
}

async fn within<T>(limit: Duration, work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::time::timeout(limit, work).await.unwrap_or_else(|_| bail!("no answer within {} s", limit.as_secs()))
}
