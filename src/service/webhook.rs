//! `POST /webhook`. A delivery is acknowledged only once it and its job are committed.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use aws_lc_rs::hmac;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use futures::StreamExt;
use secrecy::ExposeSecret;
use tokio::sync::{Semaphore, SemaphorePermit, mpsc, oneshot};
use tokio::time::timeout;
use tracing::{Instrument, Span};

use super::worker::{log_span, record_subject};
use super::{Service, events};
use crate::store::{Delivery, Store};

const MAX_BODY_BYTES: usize = 25 << 20;
/// Anyone can send a body, and it is unverified until its end. Each connection may hold a small one. Larger ones share
/// a fixed amount of memory, so that they cannot keep out the usual webhook.
const SMALL_BODY_BYTES: usize = 64 << 10;
const MEDIUM_BODY_BYTES: usize = 1 << 20;
const SHARED_MEDIUM_BYTES: usize = 32 << 20;
const LARGE_BODIES: usize = 2;
const MAX_GUID_LEN: usize = 200;

/// GitHub gives up after ten seconds.
const DEADLINE: Duration = Duration::from_secs(8);
const MAX_BATCH_LEN: usize = 64;
const MAX_WAITING: usize = 4096;

type Answer = (StatusCode, &'static str);
const UNAVAILABLE: Answer = (StatusCode::SERVICE_UNAVAILABLE, "the delivery could not be stored; redeliver it\n");

/// A delivery, and where to say that it is stored.
type Waiting = (Delivery, oneshot::Sender<()>);

pub struct WebhookReceiver {
    service: Arc<Service>,
    key: hmac::Key,
    /// A permit covers [`SMALL_BODY_BYTES`] more.
    medium_bodies: Semaphore,
    large_bodies: Semaphore,
    waiting: mpsc::Sender<Waiting>,
}

pub async fn receive(State(webhook): State<Arc<WebhookReceiver>>, headers: HeaderMap, body: Body) -> Answer {
    let answer = timeout(DEADLINE, webhook.take(&headers, body)).instrument(log_span()).await;
    let (Ok(answer) | Err(answer)) = answer.unwrap_or(Err(UNAVAILABLE));
    webhook.service.metrics.count_webhook(answer.0);
    answer
}

impl WebhookReceiver {
    pub fn start(service: Arc<Service>) -> Arc<Self> {
        let (waiting, queue) = mpsc::channel(MAX_WAITING);
        tokio::spawn(commit_in_batches(service.store.clone(), queue));
        let key = hmac::Key::new(hmac::HMAC_SHA256, service.settings.webhook_secret.expose_secret().as_bytes());
        Arc::new(Self {
            service,
            key,
            medium_bodies: Semaphore::new(SHARED_MEDIUM_BYTES / SMALL_BODY_BYTES),
            large_bodies: Semaphore::new(LARGE_BODIES),
            waiting,
        })
    }

    async fn take(&self, headers: &HeaderMap, body: Body) -> Result<Answer, Answer> {
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let (body, _permits) = self.read(body).await?;
        if !is_signed(&self.key, header("x-hub-signature-256"), &body) {
            tracing::warn!("refused a webhook whose signature is wrong or missing");
            return Err((StatusCode::UNAUTHORIZED, "X-Hub-Signature-256 does not match the webhook secret\n"));
        }
        let (guid, event) = (header("x-github-delivery"), header("x-github-event"));
        if guid.is_empty() || guid.len() > MAX_GUID_LEN || event.is_empty() {
            return Err((StatusCode::BAD_REQUEST, "X-GitHub-Delivery and X-GitHub-Event are needed\n"));
        }
        Span::current().record("delivery", guid);

        let read = || events::read(guid, event, json_of(&body).as_ref(), self.service.settings.app_id);
        let Some(delivery) = events::is_used(event).then(read).and_then(Result::transpose) else {
            tracing::debug!(event, "dropped");
            return Ok((StatusCode::OK, "ignored\n"));
        };
        let delivery = delivery.map_err(|_| (StatusCode::BAD_REQUEST, "the payload is not a JSON object\n"))?;
        record_subject(&delivery.request.subject);

        let (stored, confirmation) = oneshot::channel();
        self.waiting.try_send((delivery, stored)).map_err(|_| UNAVAILABLE)?;
        confirmation.await.map_err(|_| UNAVAILABLE)?;
        tracing::info!(event, "accepted");
        Ok((StatusCode::ACCEPTED, "accepted\n"))
    }

    /// A body that is too large is still read to its end, or its sender would see a broken pipe and not our answer.
    async fn read(&self, body: Body) -> Result<(Vec<u8>, Vec<SemaphorePermit<'_>>), Answer> {
        let (mut chunks, mut bytes, mut length, mut permits) = (body.into_data_stream(), Vec::new(), 0, Vec::new());
        // The bytes that the permits cover.
        let mut allowed = SMALL_BODY_BYTES;
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|_| (StatusCode::BAD_REQUEST, "the body is incomplete\n"))?;
            length += chunk.len();
            while allowed < length.min(MAX_BODY_BYTES) {
                if allowed < MEDIUM_BODY_BYTES {
                    permits.extend(self.medium_bodies.acquire().await);
                    allowed += SMALL_BODY_BYTES;
                } else {
                    permits = Vec::from_iter(self.large_bodies.acquire().await);
                    allowed = MAX_BODY_BYTES;
                }
            }
            if length <= MAX_BODY_BYTES {
                bytes.extend_from_slice(&chunk);
            }
        }
        if length > MAX_BODY_BYTES {
            return Err((StatusCode::PAYLOAD_TOO_LARGE, "the body is larger than 25 MB\n"));
        }
        Ok((bytes, permits))
    }
}

fn is_signed(key: &hmac::Key, signature: &str, body: &[u8]) -> bool {
    let tag = signature.strip_prefix("sha256=").and_then(|tag| hex::decode(tag).ok());
    tag.is_some_and(|tag| hmac::verify(key, body, &tag).is_ok())
}

/// A webhook can be set to send its JSON inside a form.
fn json_of(body: &[u8]) -> Cow<'_, [u8]> {
    let field = body.starts_with(b"payload=").then(|| url::form_urlencoded::parse(body).next()).flatten();
    field.map_or(body.into(), |(_, json)| json.into_owned().into_bytes().into())
}

/// Whatever arrives during one commit shares the next, so a lone delivery waits for nothing and a burst is cheap.
async fn commit_in_batches(store: Store, mut queue: mpsc::Receiver<Waiting>) {
    let mut batch = Vec::new();
    while queue.recv_many(&mut batch, MAX_BATCH_LEN).await > 0 {
        let (deliveries, senders): (Vec<_>, Vec<_>) = batch.drain(..).filter(|(_, sender)| !sender.is_closed()).unzip();
        if deliveries.is_empty() {
            continue;
        }
        match store.accept(&deliveries).await {
            // A sender that has given up meanwhile will deliver again.
            Ok(()) => senders.into_iter().for_each(|sender| sender.send(()).unwrap_or_default()),
            Err(error) => {
                for delivery in &deliveries {
                    tracing::error!(
                        delivery = delivery.guid,
                        error = format!("{error:#}"),
                        "could not store a webhook"
                    );
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn githubs_published_example_verifies() {
        let key = hmac::Key::new(hmac::HMAC_SHA256, b"It's a Secret to Everybody");
        let signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
        assert!(is_signed(&key, signature, b"Hello, World!"));
        assert!(!is_signed(&key, signature, b"Hello, World! "));
        assert!(!is_signed(&key, "sha256=", b"Hello, World!"));
    }
}
