//! SQL. Every statement runs on both SQLite and Postgres unless it asks for the [`Backend`].

mod blob_store;
mod completed_actions;
mod connect;
mod deliveries;
mod details;
mod git_objects;
mod health;
pub mod history;
mod job;
mod maintenance;
mod migrations;
mod observations;
mod pool;
mod published;
mod published_runs;
mod pulls;
mod queue;
mod sessions;
mod usage;
mod verdicts;

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use jiff::Timestamp;
use tokio::sync::Notify;

pub use completed_actions::CompletedActions;
pub use connect::DEFAULT_DATABASE_URL;
pub use deliveries::{Delivery, Visibility};
pub use job::{Hint, Job, MergeGroup, Priority, Request, Subject};
pub use observations::{Observation, PullObservation};
pub use pool::Pool;
pub use published::{OtherVerdict, PostedComment, StatusLock, SupersededComment};
pub use pulls::{EvaluationFingerprint, MainVersion, PublishConfig, TrackedPull};
pub use queue::{JobOutcome, JobState, LeaseState, MAX_ATTEMPTS, QueuedJob};
pub use usage::Usage;
pub use verdicts::{Inputs, NewVerdict, StoredVerdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Sqlite,
    Postgres,
}

#[derive(Clone)]
pub struct Store {
    backend: Backend,
    pool: Pool,
    /// Kept for webhooks, so that busy workers and slow pages cannot starve them.
    webhook_pool: Pool,
    arrivals: Arc<Notify>,
}

impl Store {
    pub fn backend(&self) -> Backend {
        self.backend
    }

    pub fn pool(&self) -> &Pool {
        &self.pool
    }
}

fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

fn after(wait: Duration) -> i64 {
    now().saturating_add(wait.as_millis().try_into().unwrap_or(i64::MAX))
}

/// Distinguishes one holder of a lease from the next.
fn new_token() -> String {
    format!("{:x}-{:x}", std::process::id(), fastrand::u64(..))
}

/// A time as the tables hold it.
fn time(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

/// Text from outside. Postgres refuses NUL.
fn storable(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

fn to_json(value: &impl serde::Serialize) -> sqlx::Result<String> {
    serde_json::to_string(value).map_err(|error| sqlx::Error::Encode(error.into()))
}

/// `($1, $2), ($3, $4)`, for a statement that takes many rows.
fn placeholders(rows: usize, columns: usize) -> String {
    let row = |row| format!("({})", (1..=columns).map(|column| format!("${}", row * columns + column)).join(", "));
    (0..rows).map(row).join(", ")
}
