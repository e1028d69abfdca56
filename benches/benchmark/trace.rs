//! Reading the fake GitHub's request log.

use std::time::{Duration, Instant};

use anyhow::Context;
use itertools::Itertools;
use signoff_gate::demo::fake_github::LoggedRequest;

/// The requests that followed one event, in order of arrival.
#[derive(Clone)]
pub struct Trace {
    pub started: Instant,
    pub requests: Vec<LoggedRequest>,
}

impl Trace {
    pub fn new(started: Instant, requests: Vec<LoggedRequest>) -> Self {
        Self { started, requests: requests.into_iter().sorted_by_key(|request| request.arrived).collect() }
    }

    /// Up to and including the first write of a status.
    pub fn until_status(mut self) -> anyhow::Result<Self> {
        let is_status = |request: &LoggedRequest| request.is_write && request.target.contains("/statuses/");
        let status = self.requests.iter().position(is_status).context("no status was written")?;
        self.requests.truncate(status + 1);
        Ok(self)
    }

    pub fn until_last_arrival(&self) -> Duration {
        self.requests.last().map_or(Duration::ZERO, |last| last.arrived - self.started)
    }

    /// The longest chain of requests in which each arrived after the one before it was answered.
    pub fn round_trips(&self) -> u32 {
        let mut depths: Vec<u32> = Vec::new();
        for request in &self.requests {
            let is_before =
                |earlier: &LoggedRequest| earlier.answered.is_some_and(|answered| answered <= request.arrived);
            let before = self.requests.iter().zip(&depths).filter(|(earlier, _)| is_before(earlier));
            depths.push(1 + before.map(|(_, depth)| *depth).max().unwrap_or(0));
        }
        depths.into_iter().max().unwrap_or(0)
    }

    pub fn count(&self, is_counted: impl Fn(&LoggedRequest) -> bool) -> f64 {
        self.requests.iter().filter(|request| is_counted(request)).count() as f64
    }
}
