//! Events, signed and delivered as GitHub does it: once, with ten seconds to answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use aws_lc_rs::hmac;
use bytes::Bytes;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::access::APP_ID;
use super::model::{Comment, CommentKind, new_id};
use super::{FakeGitHub, Shared, World, lock, render};

/// One attempt at delivering an event.
#[derive(Debug, Clone)]
pub struct Delivery {
    pub id: u64,
    /// Shared by the attempts at one event.
    pub guid: String,
    pub event: String,
    pub action: Option<String>,
    pub repository: u64,
    pub installation: u64,
    pub payload: Bytes,
    pub secret: String,
    pub is_redelivery: bool,
    pub time: Timestamp,
    /// The receiver's answer; 0 if none came.
    pub status: u16,
}

impl Delivery {
    /// The same payload as another event.
    pub fn with_new_guid(&self) -> Self {
        Self { guid: new_guid(), ..self.clone() }
    }

    pub fn is_acknowledged(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// The signed request that delivers this to `receiver`.
    pub fn request(&self, http: &reqwest::Client, receiver: &str) -> reqwest::RequestBuilder {
        http.post(receiver)
            .timeout(Duration::from_secs(10))
            .header("content-type", "application/json")
            .header("user-agent", "GitHub-Hookshot/fake")
            .header("x-github-event", &self.event)
            .header("x-github-delivery", &self.guid)
            .header("x-github-hook-installation-target-id", APP_ID)
            .header("x-hub-signature-256", signature(&self.secret, &self.payload))
            .body(self.payload.clone())
    }
}

/// The value of `X-FakeGitHub-Signature-256`.
pub fn signature(secret: &str, body: &[u8]) -> String {
    format!("sha256={}", hex::encode(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()), body)))
}

fn new_guid() -> String {
    format!("{:08x}-0000-4000-8000-{:012x}", fastrand::u32(..), new_id())
}

impl World {
    /// Emits an event of the repository at `index`, if the App is installed there.
    pub fn emit(&mut self, index: usize, event: &str, sender: &str, fields: Value) {
        let repository = &self.repositories[index];
        let Some(installation) = repository.installation.filter(|_| !self.drops_events) else { return };
        let action = fields["action"].as_str().map(str::to_owned);
        let source = json!({
            "repository": render::repository(repository),
            "installation": {"id": installation},
            "sender": render::user(sender),
        });
        self.outbox.push(Delivery {
            id: 0,
            guid: new_guid(),
            event: event.to_owned(),
            action,
            repository: repository.id,
            installation,
            payload: render::merged(fields, source).to_string().into(),
            secret: self.registration.webhook_secret.clone().unwrap_or_default(),
            is_redelivery: false,
            time: Timestamp::now(),
            status: 0,
        });
    }

    /// Emits the event for something done to a comment of any kind.
    pub fn emit_comment(&mut self, index: usize, number: u64, comment: &Comment, action: &str, sender: &str) {
        let repository = &self.repositories[index];
        let pull = &repository.pulls[&number];
        let shown = render::comment(repository, pull, comment);
        let (event, fields) = match comment.kind {
            CommentKind::Conversation => {
                ("issue_comment", json!({"action": action, "comment": shown, "issue": render::issue(repository, pull)}))
            }
            CommentKind::Review => {
                let review = render::merged(shown, json!({"state": comment.state.to_lowercase()}));
                let pull = render::listed_pull(repository, pull);
                ("pull_request_review", json!({"action": action, "review": review, "pull_request": pull}))
            }
            CommentKind::Inline => {
                let pull = render::listed_pull(repository, pull);
                ("pull_request_review_comment", json!({"action": action, "comment": shown, "pull_request": pull}))
            }
        };
        self.emit(index, event, sender, fields);
    }
}

impl FakeGitHub {
    /// Sends a delivery, again or altered, and returns the receiver's answer.
    pub fn deliver(&self, delivery: Delivery) -> u16 {
        self.block_on(self.shared.clone().send(delivery))
    }
}

impl Shared {
    pub(super) async fn send(self: Arc<Self>, delivery: Delivery) -> u16 {
        static NEXT_RECEIVER: AtomicUsize = AtomicUsize::new(0);
        let receivers = lock(&self.world).receivers.clone();
        let turn = NEXT_RECEIVER.fetch_add(1, Ordering::Relaxed).checked_rem(receivers.len());
        let status = match turn.map(|turn| delivery.request(&self.http, &receivers[turn])) {
            Some(request) => request.send().await.map_or(0, |response| response.status().as_u16()),
            None => 0,
        };
        let mut world = lock(&self.world);
        world.deliveries.push(Delivery { id: new_id(), time: Timestamp::now(), status, ..delivery });
        status
    }
}
