//! Limits on visitors, so that they can neither guess the token nor delay a verdict.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use quick_cache::unsync::Cache;
use serde_json::json;
use tokio::runtime::{Builder, Handle};
use tokio::sync::Semaphore;
use tokio::time::timeout;

const MAX_WRONG_TOKENS: u32 = 10;
const THROTTLE_PERIOD: Duration = Duration::from_secs(60);
const MAX_ADDRESSES: usize = 10_000;

const MAX_CONCURRENT_PAGES: usize = 3;
const QUEUE_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_FORM_BYTES: usize = 8 << 10;
const FORM_TIMEOUT: Duration = Duration::from_secs(8);

/// For each address, when its first wrong token of this period came, and how many have come.
pub struct Throttle(Mutex<Cache<IpAddr, (Instant, u32)>>);

impl Default for Throttle {
    fn default() -> Self {
        Self(Mutex::new(Cache::new(MAX_ADDRESSES)))
    }
}

impl Throttle {
    /// The result of `is_right`, or `None` without calling it if the client has failed too often.
    pub fn attempt(&self, client: IpAddr, now: Instant, is_right: impl FnOnce() -> bool) -> Option<bool> {
        // One IPv6 client usually has a whole /64.
        let client = match client.to_canonical() {
            IpAddr::V6(address) => IpAddr::V6((address.to_bits() >> 64 << 64).into()),
            address => address,
        };
        let mut failures = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let recent = failures.get(&client).copied().filter(|(since, _)| now < *since + THROTTLE_PERIOD);
        let (since, count) = recent.unwrap_or((now, 0));
        let is_right = (count < MAX_WRONG_TOKENS).then(is_right)?;
        if !is_right {
            failures.insert(client, (since, count + 1));
        }
        Some(is_right)
    }
}

/// Pages are built on one thread of their own, a few at a time.
#[derive(Clone)]
pub struct PageThread {
    runtime: Handle,
    slots: Arc<Semaphore>,
}

impl PageThread {
    pub fn start() -> std::io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let handle = runtime.handle().clone();
        std::thread::Builder::new()
            .name("pages".into())
            .spawn(move || runtime.block_on(std::future::pending::<()>()))?;
        Ok(Self { runtime: handle, slots: Arc::new(Semaphore::new(MAX_CONCURRENT_PAGES)) })
    }
}

pub async fn run_on_page_thread(State(thread): State<PageThread>, request: Request, next: Next) -> Response {
    // Read first, so that a slow sender holds no slot.
    let (parts, body) = request.into_parts();
    let body = match timeout(FORM_TIMEOUT, to_bytes(body, MAX_FORM_BYTES)).await {
        Ok(Ok(body)) => Body::from(body),
        Ok(Err(_)) => return StatusCode::PAYLOAD_TOO_LARGE.into_response(),
        Err(_) => return StatusCode::REQUEST_TIMEOUT.into_response(),
    };
    let Ok(Ok(slot)) = timeout(QUEUE_TIMEOUT, thread.slots.acquire_owned()).await else {
        let (busy, message) = (
            (StatusCode::SERVICE_UNAVAILABLE, [(header::RETRY_AFTER, "5")]),
            "The server is busy. Try again in a few seconds.",
        );
        return match parts.uri.path().starts_with("/api/") {
            true => (busy.0, busy.1, axum::Json(json!({ "error": message }))).into_response(),
            false => (busy.0, busy.1, message).into_response(),
        };
    };
    let page = thread.runtime.spawn(async move {
        let _slot = slot;
        next.run(Request::from_parts(parts, body)).await
    });
    page.await.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrong_tokens_block_their_own_network_for_a_minute() {
        let (throttle, now) = (Throttle::default(), Instant::now());
        let attempt = |address: &str, now, is_right| throttle.attempt(address.parse().unwrap(), now, || is_right);
        for host in 0..MAX_WRONG_TOKENS {
            assert_eq!(attempt("2001:db8::1", now, true), Some(true));
            assert_eq!(attempt(&format!("2001:db8::{host}"), now, false), Some(false));
        }
        assert_eq!(attempt("2001:db8::ff", now, true), None);
        assert_eq!(attempt("2001:db8:1::1", now, true), Some(true));
        assert_eq!(attempt("2001:db8::ff", now + THROTTLE_PERIOD, true), Some(true));
    }
}
