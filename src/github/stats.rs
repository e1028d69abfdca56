//! Counters for `/metrics`.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Quota;

#[derive(Debug, Clone, Default)]
pub struct Stats {
    /// Requests sent since the start, by outcome: `ok`, `not_modified`, `refused`, `rate_limited` or `failed`.
    pub calls: Vec<(&'static str, u64)>,
    /// The REST quota of each installation, as GitHub last reported it.
    pub quotas: Vec<(u64, Quota)>,
}

#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Ok,
    NotModified,
    Refused,
    RateLimited,
    Failed,
}

const OUTCOMES: [&str; 5] = ["ok", "not_modified", "refused", "rate_limited", "failed"];

#[derive(Default)]
pub(super) struct Counters([AtomicU64; OUTCOMES.len()]);

impl Counters {
    pub fn count(&self, outcome: Outcome) {
        self.0[outcome as usize].fetch_add(1, Ordering::Relaxed);
    }

    pub fn read(&self) -> Vec<(&'static str, u64)> {
        OUTCOMES.into_iter().zip(self.0.iter().map(|count| count.load(Ordering::Relaxed))).collect()
    }
}
