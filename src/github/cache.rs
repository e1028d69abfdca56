//! Replies kept for revalidation by ETag. Nothing is served from here without asking GitHub.

use bytes::Bytes;
use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};
use reqwest::header::HeaderValue;
use url::Url;

use super::credentials::Caller;

const CAPACITY_BYTES: u64 = 48 << 20;
const ENTRY_OVERHEAD_BYTES: usize = 300;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub caller: Caller,
    pub url: Url,
    pub accept: String,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub etag: HeaderValue,
    pub body: Bytes,
}

#[derive(Clone)]
pub(super) struct BySize;

impl Weighter<Key, Entry> for BySize {
    fn weight(&self, key: &Key, entry: &Entry) -> u64 {
        (key.url.as_str().len() + entry.body.len() + ENTRY_OVERHEAD_BYTES) as u64
    }
}

pub(super) type Replies = Cache<Key, Entry, BySize>;

pub(super) fn empty() -> Replies {
    // One shard, as an entry must fit its shard and the tree of a large repository is several megabytes.
    let options = OptionsBuilder::new()
        .shards(1)
        .estimated_items_capacity(4096)
        .weight_capacity(CAPACITY_BYTES)
        .build()
        .expect("both capacities are set");
    Cache::with_options(options, BySize, DefaultHashBuilder::default(), DefaultLifecycle::default())
}
