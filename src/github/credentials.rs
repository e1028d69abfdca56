//! Who is calling: nobody, a token, the App or one of its installations.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use jiff::Timestamp;
use jsonwebtoken::EncodingKey;
use reqwest::Method;
use reqwest::header::HeaderValue;
use serde::Deserialize;
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::call::{Call, RequestKind};
use super::{Client, Error, limits};

/// A token is replaced when this share of its life is left: five minutes of GitHub's hour.
const RENEWAL_SHARE: u32 = 12;
/// A new token can be refused for this long, until all of GitHub knows it.
const PROPAGATION: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Caller {
    Anonymous,
    Token,
    App,
    Installation(u64),
}

pub(super) enum Credentials {
    Anonymous,
    Token(HeaderValue),
    App(AppKey),
    Installation(Installation),
}

impl Credentials {
    pub fn caller(&self) -> Caller {
        match self {
            Self::Anonymous => Caller::Anonymous,
            Self::Token(_) => Caller::Token,
            Self::App(_) => Caller::App,
            Self::Installation(installation) => Caller::Installation(installation.id),
        }
    }
}

pub(super) fn bearer(token: &str) -> Result<HeaderValue, Error> {
    let mut header = HeaderValue::from_str(&format!("Bearer {token}"))
        .map_err(|_| Error::Invalid("the GitHub token contains an invalid character".to_owned()))?;
    header.set_sensitive(true);
    Ok(header)
}

pub(super) struct AppKey {
    id: u64,
    key: EncodingKey,
}

impl AppKey {
    pub fn new(id: u64, pem: &[u8]) -> Result<Self, Error> {
        let key = Self { id, key: EncodingKey::from_rsa_pem(pem).map_err(unusable_key)? };
        // Only signing shows that it is the private half.
        key.authorization()?;
        Ok(key)
    }

    /// The only use of octocrab. Its client is not used, because it retries writes and buffers replies without a limit.
    pub fn authorization(&self) -> Result<HeaderValue, Error> {
        bearer(&octocrab::auth::create_jwt(self.id.into(), &self.key).map_err(unusable_key)?)
    }
}

fn unusable_key(error: jsonwebtoken::errors::Error) -> Error {
    Error::Invalid(format!("the App's key is not an RSA private key in PEM form, as GitHub issues it ({error})"))
}

pub(super) struct Installation {
    pub id: u64,
    app: Client,
    /// Held while minting, so that requests which start together share one new token.
    current: Mutex<Option<Arc<Token>>>,
}

pub(super) struct Token {
    pub authorization: HeaderValue,
    minted_at: Instant,
    life: Duration,
    accepted: AtomicBool,
    revoked: AtomicBool,
}

impl Installation {
    pub fn new(id: u64, app: Client) -> Self {
        Self { id, app, current: Mutex::new(None) }
    }

    pub async fn token(&self) -> Result<Arc<Token>, Error> {
        let mut current = self.current.lock().await;
        let usable = current.clone().filter(|token| token.is_usable());
        if let Some(token) = usable.clone().filter(|token| !token.is_due()) {
            return Ok(token);
        }
        match self.mint().await {
            Ok(token) => Ok(current.insert(Arc::new(token)).clone()),
            Err(error @ Error::Suspended { .. }) => Err(error),
            Err(error) => usable.ok_or(error),
        }
    }

    async fn mint(&self) -> Result<Token, Error> {
        #[derive(Deserialize)]
        struct Minted {
            token: String,
            expires_at: Timestamp,
        }
        let url = self.app.host().url(&format!("/app/installations/{}/access_tokens", self.id))?;
        // Sent once: the request that needs the token does the retrying.
        let call = Call { method: Method::POST, kind: RequestKind::Write, ..Call::get(url) };
        let reply = self.app.send(&call).await.map_err(|error| match error {
            Error::Refused { status: 404, .. } => Error::Suspended { installation: self.id },
            Error::Refused { message, .. } if message.contains("suspended") => {
                Error::Suspended { installation: self.id }
            }
            // Not `Refused`, which callers would take for an answer about what they asked.
            refused @ Error::Refused { .. } => {
                Error::Invalid(format!("{refused}; check GITHUB_APP_ID, the private key and this machine's clock"))
            }
            other => other,
        })?;
        let minted: Minted = call.parse(&reply.body)?;
        Ok(Token {
            authorization: bearer(&minted.token)?,
            minted_at: Instant::now(),
            life: limits::time_until(minted.expires_at, &reply.headers),
            accepted: AtomicBool::new(false),
            revoked: AtomicBool::new(false),
        })
    }
}

impl Token {
    pub fn note_accepted(&self) {
        self.accepted.store(true, Ordering::Relaxed);
    }

    /// After a 401 the token is dropped, unless it may merely be too new.
    pub fn note_refused(&self) {
        if self.accepted.load(Ordering::Relaxed) || self.minted_at.elapsed() > PROPAGATION {
            self.revoked.store(true, Ordering::Relaxed);
        }
    }

    fn is_usable(&self) -> bool {
        !self.revoked.load(Ordering::Relaxed) && self.minted_at.elapsed() < self.life
    }

    fn is_due(&self) -> bool {
        self.minted_at.elapsed() >= self.life - self.life / RENEWAL_SHARE
    }
}
