//! GitHub's rate limits, kept for one caller and shared by all of its requests.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use reqwest::header::{DATE, HeaderMap, RETRY_AFTER};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;

use super::Error;
use super::call::{Call, RequestKind};
use super::pacing::Pacer;

/// GitHub allows 100 at once; two replicas stay under that together.
const CONCURRENT_REQUESTS: usize = 48;
/// An installation's reads leave this share of its quota to the writes that withdraw a green status.
const RESERVED_SHARE: u64 = 50;
/// The highest hourly quota that github.com gives an installation.
const MAX_CLOUD_QUOTA: u64 = 15_000;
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
    everything: Pause,
    comments: Pause,
    pacer: Pacer,
}

#[derive(Default)]
struct Pause {
    until: Option<Instant>,
    /// Consecutive rate-limited replies that named no wait.
    unexplained_count: u32,
}

impl State {
    fn pause_of(&mut self, call: &Call<'_>) -> &mut Pause {
        if call.kind == RequestKind::Comment { &mut self.comments } else { &mut self.everything }
    }
}

impl Pause {
    fn remaining(&self) -> Duration {
        self.until.map_or(Duration::ZERO, |until| until.saturating_duration_since(Instant::now()))
    }

    fn extend(&mut self, asked: Option<Duration>) {
        let wait = asked.unwrap_or_else(|| {
            self.unexplained_count += 1;
            DEFAULT_PAUSE.saturating_mul(2u32.saturating_pow(self.unexplained_count - 1))
        });
        self.until = self.until.max(Some(Instant::now() + wait.min(MAX_PAUSE)));
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { slots: Semaphore::new(CONCURRENT_REQUESTS), state: Mutex::default() }
    }
}

impl Limits {
    /// Lets one request leave, or says how long it must wait.
    pub async fn admit(&self, call: &Call<'_>, is_installation: bool) -> Result<SemaphorePermit<'_>, Error> {
        loop {
            let slot = self.slots.acquire().await.map_err(|closed| Error::Unavailable(closed.to_string()))?;
            // Comments leave half of the reserve, so that a flood of replies cannot use it up.
            let reserved_share = match call.kind {
                RequestKind::Read if is_installation => Some(RESERVED_SHARE),
                RequestKind::Comment => Some(2 * RESERVED_SHARE),
                _ => None,
            };
            let wait = self.wait(call.resource, reserved_share);
            if !wait.is_zero() {
                return Err(Error::RateLimited { wait });
            }
            let wait = self.state().comments.remaining();
            if call.kind == RequestKind::Comment && !wait.is_zero() {
                return Err(Error::CommentsPaused { wait });
            }
            if !is_installation || !self.is_paced() {
                return Ok(slot);
            }
            let wait = self.state().pacer.admit(call, Instant::now())?;
            if wait.is_zero() {
                return Ok(slot);
            }
            drop(slot);
            tokio::time::sleep(wait).await;
        }
    }

    pub fn background_delay(&self) -> Duration {
        if self.is_paced() { self.state().pacer.background_delay(Instant::now()) } else { Duration::ZERO }
    }

    /// Enterprise Server has no rate limits unless its admin sets them, and then they can be far higher.
    fn is_paced(&self) -> bool {
        self.state().quotas[Resource::Rest as usize].is_some_and(|quota| quota.limit <= MAX_CLOUD_QUOTA)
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

    /// Records that a request succeeded.
    pub fn reset_backoff(&self, call: &Call<'_>) {
        self.state().pause_of(call).unexplained_count = 0;
    }

    /// Records that GitHub rate-limited a call. A limit on a comment pauses only comments: if it is in fact a general
    /// limit, the next read shows that.
    pub fn throttle(&self, call: &Call<'_>, headers: &HeaderMap) -> Error {
        let asked = number(headers, RETRY_AFTER.as_str()).map(|seconds| Duration::from_secs(seconds.max(1)));
        if asked.is_some() || self.wait(call.resource, None).is_zero() {
            self.state().pause_of(call).extend(asked);
        }
        match self.wait(call.resource, None) {
            Duration::ZERO if call.kind == RequestKind::Comment => {
                Error::CommentsPaused { wait: self.state().comments.remaining() }
            }
            wait => Error::RateLimited { wait },
        }
    }

    /// How long no request may be sent, if one in `reserved_share` calls of the quota must be left.
    fn wait(&self, resource: Resource, reserved_share: Option<u64>) -> Duration {
        let floor = |quota: &Quota| reserved_share.map_or(0, |share| quota.limit / share);
        let spent = self.quota(resource).filter(|quota| quota.remaining <= floor(quota));
        let until_reset = spent.map(|quota| quota.resets_at.saturating_duration_since(Instant::now()));
        self.state().everything.remaining().max(until_reset.unwrap_or_default())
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
