//! Replies cached for revalidation by ETag. Nothing is served from here without asking GitHub.

use bytes::Bytes;
use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};
use reqwest::StatusCode;
use reqwest::header::{ETAG, HeaderValue, LINK};
use url::Url;

use super::call::{Call, Reply};
use super::credentials::Caller;
use super::{Client, Error};

const CAPACITY_BYTES: u64 = 32 << 20;
const ENTRY_OVERHEAD_BYTES: usize = 300;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Key {
    caller: Caller,
    url: Url,
    accept: String,
}

#[derive(Clone)]
pub(super) struct Entry {
    etag: HeaderValue,
    link: Option<HeaderValue>,
    body: Bytes,
}

#[derive(Clone)]
pub(super) struct BySize;

impl Weighter<Key, Entry> for BySize {
    fn weight(&self, key: &Key, entry: &Entry) -> u64 {
        (key.url.as_str().len() + entry.body.len() + ENTRY_OVERHEAD_BYTES) as u64
    }
}

pub(super) type ResponseCache = Cache<Key, Entry, BySize>;

pub(super) fn empty() -> ResponseCache {
    // One shard, as an entry must fit its shard and the tree of a large repository is several megabytes.
    let options = OptionsBuilder::new()
        .shards(1)
        .estimated_items_capacity(4096)
        .weight_capacity(CAPACITY_BYTES)
        .build()
        .expect("both capacities are set");
    Cache::with_options(options, BySize, DefaultHashBuilder::default(), DefaultLifecycle::default())
}

impl Client {
    /// Sends a read with the ETag of its last reply. A 304 gets the cached body, and the cached links if it has none.
    pub(super) async fn revalidate(&self, call: &Call<'_>) -> Result<Reply, Error> {
        let key = self.cache_key(call);
        let cached = self.shared.replies.get(&key).filter(|cached| cached.body.len() <= call.max_bytes);
        let mut reply =
            self.send(&Call { etag: cached.as_ref().map(|cached| cached.etag.clone()), ..call.clone() }).await?;
        // Copies, as a header itself would keep the connection's whole read buffer alive.
        let [etag, link] = [ETAG, LINK].map(|name| HeaderValue::from_bytes(reply.headers.get(name)?.as_bytes()).ok());
        match (cached, etag) {
            (Some(cached), _) if reply.status == StatusCode::NOT_MODIFIED => {
                reply.body = cached.body;
                reply.headers.extend(link.or(cached.link).map(|link| (LINK, link)));
            }
            (_, Some(etag)) => self.shared.replies.insert(key, Entry { etag, link, body: reply.body.clone() }),
            (_, None) => drop(self.shared.replies.remove(&key)),
        }
        Ok(reply)
    }

    /// The body of the last reply to `call`, which may be out of date.
    pub(super) fn cached_body(&self, call: &Call<'_>) -> Option<Bytes> {
        Some(self.shared.replies.peek(&self.cache_key(call))?.body)
    }

    fn cache_key(&self, call: &Call<'_>) -> Key {
        Key { caller: self.identity.credentials.caller(), url: call.url.clone(), accept: call.accept.to_owned() }
    }
}
