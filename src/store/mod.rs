//! SQL. Every statement runs on both SQLite and Postgres unless it asks for the [`Backend`].

mod connect;
mod contents;
mod deeds;
pub mod history;
mod verdicts;

use jiff::Timestamp;
use sqlx::AnyPool;

pub use connect::DEFAULT_DATABASE_URL;
pub use verdicts::{Inputs, NewVerdict, StoredVerdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Sqlite,
    Postgres,
}

#[derive(Clone)]
pub struct Store {
    backend: Backend,
    pool: AnyPool,
    /// Kept for webhooks, so that busy workers and slow pages cannot starve them.
    intake: AnyPool,
}

impl Store {
    pub fn backend(&self) -> Backend {
        self.backend
    }

    pub fn pool(&self) -> &AnyPool {
        &self.pool
    }

    /// Whether a webhook could be stored now.
    pub async fn ping(&self) -> anyhow::Result<()> {
        sqlx::query("SELECT 1 FROM bookmarks LIMIT 1").execute(&self.intake).await?;
        Ok(())
    }
}

fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

/// A time as the tables hold it.
fn time(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

/// Text from outside. Postgres refuses NUL.
fn storable(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

/// `($1, $2), ($3, $4)`, for a statement that takes many rows.
fn placeholders(rows: usize, columns: usize) -> String {
    use itertools::Itertools;
    let row = |row| format!("({})", (1..=columns).map(|column| format!("${}", row * columns + column)).join(", "));
    (0..rows).map(row).join(", ")
}
