//! A limit on the charged calls of one piece of work, such as an evaluation.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

use super::{Client, Error};

/// Anyone can add comments to a pull request, and their pages are read at the same time.
const MAX_JSON_BYTES: usize = 64 << 20;

#[derive(Clone)]
pub(super) struct Budget {
    used: Arc<AtomicU32>,
    limit: u32,
    json_bytes: Arc<AtomicUsize>,
}

impl Budget {
    /// Counts a call before it is sent, so that concurrent calls cannot exceed the limit together.
    pub fn reserve(&self, is_exempt: bool) -> Result<(), Error> {
        let add = |used: u32| (is_exempt || used < self.limit).then_some(used + 1);
        let reserved = self.used.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add);
        reserved.map(drop).map_err(|_| Error::OverBudget(format!("{} calls to GitHub", self.limit)))
    }

    pub fn add_json(&self, bytes: usize) -> Result<(), Error> {
        match self.json_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes {
            ..=MAX_JSON_BYTES => Ok(()),
            _ => Err(Error::OverBudget(format!("{} MiB of comments and lists", MAX_JSON_BYTES >> 20))),
        }
    }

    /// For a call that GitHub did not charge.
    pub fn refund(&self) {
        self.used.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Client {
    /// A client that fails after `limit` charged calls. It shares the count with `self`, if that has a limit too.
    /// Status writes are counted, but never refused.
    pub fn with_call_limit(&self, limit: u32) -> Self {
        let used = self.budget.as_ref().map(|budget| budget.used.clone()).unwrap_or_default();
        Self { budget: Some(Budget { used, limit, json_bytes: Arc::default() }), ..self.clone() }
    }

    /// The charged REST calls since [`Self::with_call_limit`].
    pub fn calls_used(&self) -> u32 {
        self.budget.as_ref().map_or(0, |budget| budget.used.load(Ordering::Relaxed))
    }
}
