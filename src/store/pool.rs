//! A connection pool with a timeout on every query.
//!
//! After a failover the old server may stay silent instead of closing its connections. sqlx waits on those without a
//! limit, also when it takes one back into the pool. So a timeout replaces the whole pool.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::future::BoxFuture;
use futures::stream::{self, BoxStream};
use futures::{FutureExt, StreamExt, TryFutureExt, TryStreamExt};
use sqlx::any::{AnyConnectOptions, AnyPoolOptions, AnyQueryResult, AnyRow, AnyStatement, AnyTypeInfo};
use sqlx::{Any, AnyPool, Either, Execute, Executor, SqlStr};

use super::Backend;
use super::health::WriteFailures;

const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(5);
const POSTGRES_READ_ONLY: &str = "25006";

/// What all pools of a store have in common.
#[derive(Debug)]
pub(super) struct PoolConfig {
    pub backend: Backend,
    pub options: AnyConnectOptions,
    pub timeout: Duration,
    pub failures: WriteFailures,
}

#[derive(Clone, Debug)]
pub struct Pool {
    pub(super) config: Arc<PoolConfig>,
    /// With the number of times that it has been replaced.
    current: Arc<Mutex<(u64, AnyPool)>>,
}

impl Pool {
    /// Connects when it is first used. `synchronous` is the value of SQLite's pragma.
    pub(super) fn new(config: &Arc<PoolConfig>, size: u32, synchronous: &str) -> Self {
        let limit = config.timeout.as_millis();
        let setup: Arc<str> = Arc::from(match config.backend {
            Backend::Sqlite => format!("PRAGMA journal_mode = WAL; PRAGMA synchronous = {synchronous}"),
            // The server gives up too, so that a connection that we abandon holds no lock.
            Backend::Postgres => {
                format!("SET statement_timeout = {limit}; SET idle_in_transaction_session_timeout = {limit}")
            }
        });
        let pool = AnyPoolOptions::new()
            .max_connections(size)
            .acquire_timeout(ACQUIRE_TIMEOUT)
            .after_connect(move |connection, _| {
                connection.execute(sqlx::AssertSqlSafe(setup.clone())).map_ok(drop).boxed()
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
            .connect_lazy_with(config.options.clone());
        Self { config: config.clone(), current: Arc::new(Mutex::new((0, pool))) }
    }

    /// Runs one query or one transaction within the timeout.
    pub(super) async fn run<T, F>(&self, work: impl FnOnce(AnyPool) -> F) -> sqlx::Result<T>
    where
        F: Future<Output = sqlx::Result<T>>,
    {
        let ((generation, pool), limit) = (self.current().clone(), self.config.timeout);
        let result = tokio::time::timeout(limit, work(pool)).await.unwrap_or_else(|_| {
            Err(io::Error::new(io::ErrorKind::TimedOut, format!("no answer within {} s", limit.as_secs())).into())
        });
        if let Err(error) = &result {
            self.config.failures.record(self.config.backend, error);
            if self.config.backend == Backend::Postgres && suggests_failover(error) {
                self.replace(generation);
            }
        }
        result
    }

    /// Queries that fail together replace the pool once.
    fn replace(&self, failed_generation: u64) {
        let (generation, pool) = &mut *self.current();
        if *generation == failed_generation {
            *pool = pool.options().clone().connect_lazy_with(self.config.options.clone());
            *generation += 1;
        }
    }

    fn current(&self) -> MutexGuard<'_, (u64, AnyPool)> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A server that has become read-only may have been demoted, and new connections may reach its successor.
fn suggests_failover(error: &sqlx::Error) -> bool {
    match error {
        sqlx::Error::PoolTimedOut => true,
        sqlx::Error::Io(error) => error.kind() == io::ErrorKind::TimedOut,
        sqlx::Error::Database(error) => error.code().is_some_and(|code| code == POSTGRES_READ_ONLY),
        _ => false,
    }
}

impl<'p> Executor<'p> for &'p Pool {
    type Database = Any;

    fn fetch_many<'e, 'q: 'e, E>(self, query: E) -> BoxStream<'e, sqlx::Result<Either<AnyQueryResult, AnyRow>>>
    where
        'p: 'e,
        E: 'q + Execute<'q, Any>,
    {
        let all = self.run(|pool| pool.fetch_many(query).try_collect::<Vec<_>>());
        all.map_ok(|items| stream::iter(items).map(Ok)).try_flatten_stream().boxed()
    }

    fn fetch_optional<'e, 'q: 'e, E>(self, query: E) -> BoxFuture<'e, sqlx::Result<Option<AnyRow>>>
    where
        'p: 'e,
        E: 'q + Execute<'q, Any>,
    {
        self.run(|pool| pool.fetch_optional(query)).boxed()
    }

    fn prepare_with<'e>(self, sql: SqlStr, parameters: &'e [AnyTypeInfo]) -> BoxFuture<'e, sqlx::Result<AnyStatement>>
    where
        'p: 'e,
    {
        self.run(|pool| pool.prepare_with(sql, parameters)).boxed()
    }
}
