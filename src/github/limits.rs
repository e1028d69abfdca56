//! GitHub's rate limits, kept for one caller and shared by all of its requests.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use reqwest::header::{DATE, HeaderMap, RETRY_AFTER};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;

use super::Error;

/// GitHub allows 100 at once; two replicas stay under that together.
const CONCURRENT_REQUESTS: usize = 48;
/// An installation's reads leave this share of its quota to the writes that withdraw a green status.
const RESERVED_SHARE: u64 = 50;
/// GitHub's advice for a secondary limit that names no wait. It doubles while the refusals go on.
const DEFAULT_PAUSE: Duration = Duration::from_secs(60);
const MAX_PAUSE: Duration = Duration::from_secs(3600);

/// The primary limit, as GitHub last reported it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Quota {
    pub limit: u64,
    pub remaining: u64,
    pub resets_at: Instant,
    /// The reset by GitHub's clock, which tells one window from the next.
    window: u64,
}

/// REST and GraphQL are charged apart.
#[derive(Clone, Copy)]
pub(super) enum Resource {
    Rest,
    GraphQl,
}

pub(super) struct Limits {
    slots: Semaphore,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    quotas: [Option<Quota>; 2],
    paused_until: Option<Instant>,
    unexplained_pauses: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { slots: Semaphore::new(CONCURRENT_REQUESTS), state: Mutex::default() }
    }
}

impl Limits {
    /// Lets one request leave, or says how long none may.
    pub async fn admit(&self, resource: Resource, keep_reserve: bool) -> Result<SemaphorePermit<'_>, Error> {
        let slot = self.slots.acquire().await.map_err(|closed| Error::Unavailable(closed.to_string()))?;
        match self.wait(resource, keep_reserve) {
            Duration::ZERO => Ok(slot),
            wait => Err(Error::RateLimited { wait }),
        }
    }

    pub fn quota(&self, resource: Resource) -> Option<Quota> {
        self.state().quotas[resource as usize].filter(|quota| quota.resets_at > Instant::now())
    }

    /// Notes the quota that a reply reports.
    pub fn observe(&self, resource: Resource, headers: &HeaderMap) {
        let Some(seen) = Quota::of(headers) else { return };
        let known = &mut self.state().quotas[resource as usize];
        // ResponseCache overtake one another, so within a window the lowest count is the newest.
        let is_stale = known.is_some_and(|known| known.window == seen.window && known.remaining < seen.remaining);
        if !is_stale {
            *known = Some(seen);
        }
    }

    /// Notes that a request got through.
    pub fn reset_backoff(&self) {
        self.state().unexplained_pauses = 0;
    }

    /// Notes a refusal for rate, and returns how long to wait.
    pub fn throttle(&self, resource: Resource, headers: &HeaderMap) -> Duration {
        let asked = number(headers, RETRY_AFTER.as_str()).map(|seconds| Duration::from_secs(seconds.max(1)));
        if asked.is_some() || self.wait(resource, false).is_zero() {
            let mut state = self.state();
            let pause = asked.unwrap_or_else(|| {
                state.unexplained_pauses += 1;
                DEFAULT_PAUSE.saturating_mul(2u32.saturating_pow(state.unexplained_pauses - 1))
            });
            state.paused_until = state.paused_until.max(Some(Instant::now() + pause.min(MAX_PAUSE)));
        }
        self.wait(resource, false)
    }

    fn wait(&self, resource: Resource, keep_reserve: bool) -> Duration {
        let floor = |quota: &Quota| if keep_reserve { quota.limit / RESERVED_SHARE } else { 0 };
        let spent_until = self.quota(resource).filter(|quota| quota.remaining <= floor(quota));
        let until = self.state().paused_until.max(spent_until.map(|quota| quota.resets_at));
        until.map_or(Duration::ZERO, |until| until.saturating_duration_since(Instant::now()))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Quota {
    fn of(headers: &HeaderMap) -> Option<Self> {
        let window = number(headers, "x-ratelimit-reset")?;
        let reset = Timestamp::from_second(window.try_into().ok()?).ok()?;
        Some(Self {
            limit: number(headers, "x-ratelimit-limit").unwrap_or_default(),
            remaining: number(headers, "x-ratelimit-remaining")?,
            resets_at: Instant::now() + time_until(reset, headers).clamp(Duration::from_secs(1), MAX_PAUSE),
            window,
        })
    }
}

/// How far off `moment` is by the clock of the reply, as ours may have drifted.
pub(super) fn time_until(moment: Timestamp, headers: &HeaderMap) -> Duration {
    let parser = jiff::fmt::rfc2822::DateTimeParser::new();
    let now = headers.get(DATE).and_then(|date| parser.parse_timestamp(date.as_bytes()).ok());
    moment.duration_since(now.unwrap_or_else(Timestamp::now)).try_into().unwrap_or_default()
}

/// Whether the headers alone show that a 403 is about rate.
pub(super) fn is_announced(headers: &HeaderMap) -> bool {
    headers.contains_key(RETRY_AFTER) || number(headers, "x-ratelimit-remaining") == Some(0)
}

fn number(headers: &HeaderMap, name: &str) -> Option<u64> {
    headers.get(name)?.to_str().ok()?.trim().parse().ok()
}
