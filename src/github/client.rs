//! The handles through which GitHub is called.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use reqwest::Method;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::budget::Budget;
use super::call::{Call, RequestKind};
use super::credentials::{AppKey, Credentials, Installation, bearer};
use super::host::Host;
use super::limits::{Limits, Resource};
use super::{DEFAULT_API_URL, Error, Quota, cache};

/// One caller of GitHub. Clones share its token, its rate limits and the cache.
///
/// Paths start with `/` and are relative to the API's address. Reads are retried in place. A write is sent again only
/// when GitHub certainly did not apply it.
#[derive(Clone)]
pub struct Client {
    pub(super) shared: Arc<Shared>,
    pub(super) identity: Arc<Identity>,
    pub(super) budget: Option<Budget>,
}

/// What all callers of one host share.
pub(super) struct Shared {
    host: Host,
    anonymous: Arc<Identity>,
    pub replies: cache::ResponseCache,
    pub counters: Counters,
}

pub(super) struct Identity {
    pub credentials: Credentials,
    pub limits: Limits,
}

impl Identity {
    fn new(credentials: Credentials) -> Arc<Self> {
        Arc::new(Self { credentials, limits: Limits::default() })
    }
}

impl Client {
    /// A client with a personal or workflow token, or with none.
    pub fn with_token(api_url: &str, token: Option<&str>) -> Result<Self, Error> {
        let anonymous = Identity::new(Credentials::Anonymous);
        let shared = Shared {
            host: Host::new(api_url)?,
            anonymous: anonymous.clone(),
            replies: cache::empty(),
            counters: Counters::default(),
        };
        let client = Self { shared: Arc::new(shared), identity: anonymous, budget: None };
        match token.map(str::trim).filter(|token| !token.is_empty()) {
            Some(token) => Ok(client.acting_as(Credentials::Token(bearer(token)?))),
            None => Ok(client),
        }
    }

    /// Reads `GITHUB_API_URL` and `GITHUB_TOKEN`.
    pub fn from_env() -> Result<Self, Error> {
        let variable = |name| {
            let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
            Some(value.to_string_lossy().into_owned())
        };
        let api_url = variable("GITHUB_API_URL");
        Self::with_token(api_url.as_deref().unwrap_or(DEFAULT_API_URL), variable("GITHUB_TOKEN").as_deref())
    }

    /// The same host without credentials, which has a rate limit of its own.
    pub fn anonymous(&self) -> Self {
        Self { shared: self.shared.clone(), identity: self.shared.anonymous.clone(), budget: None }
    }

    /// This caller's REST quota as of the last reply, unless it has been reset since.
    pub fn quota(&self) -> Option<Quota> {
        self.identity.limits.quota(Resource::Rest)
    }

    /// How long background work should wait, to leave most of the secondary rate limits to events.
    pub fn background_delay(&self) -> Duration {
        self.identity.limits.background_delay()
    }

    /// Reads JSON, revalidating an earlier reply by its ETag.
    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Error> {
        let call = Call::get(self.host().url(path)?);
        call.parse(&self.revalidate(&call).await?.body)
    }

    /// As [`Self::get`], with `None` for a 404.
    pub async fn get_optional<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>, Error> {
        match self.get(path).await {
            Err(Error::Refused { status: 404, .. }) => Ok(None),
            other => other.map(Some),
        }
    }

    /// Reads JSON that the caller caches itself, or will not ask for again.
    pub async fn get_uncached<T: DeserializeOwned>(&self, path: &str) -> Result<T, Error> {
        let call = Call::get(self.host().url(path)?);
        call.parse(&self.send(&call).await?.body)
    }

    /// Reads another media type. All but blobs, which never change, is revalidated by ETag.
    pub async fn raw(&self, path: &str, accept: &str, max_bytes: usize) -> Result<Bytes, Error> {
        let call = Call { accept, max_bytes, expects_json: false, ..Call::get(self.host().url(path)?) };
        let reply = if path.contains("/git/blobs/") { self.send(&call).await } else { self.revalidate(&call).await };
        Ok(reply?.body)
    }

    /// Reads what `path` redirects to, such as an artifact. Another host is sent no credentials.
    pub async fn download(&self, path: &str, max_bytes: usize) -> Result<Bytes, Error> {
        let call = Call { max_bytes, expects_json: false, ..Call::get(self.host().url(path)?) };
        Ok(self.send(&call).await?.body)
    }

    /// Changes something. After [`Error::Unavailable`] the change may or may not have been made. A rate limit is
    /// never waited out, as what was to be written could be stale by then.
    pub async fn write<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T, Error> {
        let call = Call::with_json(method, self.host().url(path)?, body, RequestKind::Write)?;
        call.parse(&self.send(&call).await?.body)
    }

    /// As [`Self::write`], for comments and reactions, which have a rate limit of their own.
    pub(super) async fn write_comment<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T, Error> {
        let call = Call::with_json(method, self.host().url(path)?, body, RequestKind::Comment)?;
        call.parse(&self.send(&call).await?.body)
    }

    pub(super) fn host(&self) -> &Host {
        &self.shared.host
    }

    fn acting_as(&self, credentials: Credentials) -> Self {
        Self { shared: self.shared.clone(), identity: Identity::new(credentials), budget: None }
    }
}

/// A GitHub App. Clones share their installations.
#[derive(Clone)]
pub struct App {
    client: Client,
    installations: Arc<Mutex<BTreeMap<u64, Client>>>,
}

impl App {
    pub fn new(api_url: &str, app_id: u64, pem: impl AsRef<[u8]>) -> Result<Self, Error> {
        let host = Client::with_token(api_url, None)?;
        let client = host.acting_as(Credentials::App(AppKey::new(app_id, pem.as_ref())?));
        Ok(Self { client, installations: Arc::default() })
    }

    /// Calls as the App itself, for the `/app` routes.
    pub fn client(&self) -> Client {
        self.client.clone()
    }

    /// Calls as one installation, whose token is minted when it is first needed.
    pub fn installation(&self, id: u64) -> Client {
        let new = || self.client.acting_as(Credentials::Installation(Installation::new(id, self.client())));
        self.installations().entry(id).or_insert_with(new).clone()
    }

    pub fn stats(&self) -> Stats {
        let quotas = self.installations().iter().filter_map(|(id, client)| Some((*id, client.quota()?))).collect();
        Stats { calls: self.client.shared.counters.read(), quotas }
    }

    fn installations(&self) -> MutexGuard<'_, BTreeMap<u64, Client>> {
        self.installations.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Counters for `/metrics`.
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
