//! A cache of immutable values, limited by their total size.

use std::hash::Hash;

use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};

/// What a key and its bookkeeping take, roughly.
const ENTRY_BYTES: usize = 256;

pub struct ByteCache<K, V>(Cache<K, V, Size<V>>);

#[derive(Clone)]
struct Size<V>(fn(&V) -> usize);

impl<K, V> Weighter<K, V> for Size<V> {
    fn weight(&self, _: &K, value: &V) -> u64 {
        (ENTRY_BYTES + self.0(value)) as u64
    }
}

impl<K: Eq + Hash + Clone, V: Clone> ByteCache<K, V> {
    pub fn new(mebibytes: u64, size: fn(&V) -> usize) -> Self {
        // One shard, so that a single large value may use the whole capacity.
        let options =
            OptionsBuilder::new().shards(1).estimated_items_capacity(1024).weight_capacity(mebibytes << 20).build();
        let options = options.expect("every required option is set");
        Self(Cache::with_options(options, Size(size), DefaultHashBuilder::default(), DefaultLifecycle::default()))
    }

    /// The cached value, or else the result of `find`. Concurrent callers share one call.
    pub async fn get<E>(&self, key: K, find: impl Future<Output = Result<V, E>>) -> Result<V, E> {
        self.0.get_or_insert_async(&key, find).await
    }

    pub fn peek(&self, key: &K) -> Option<V> {
        self.0.get(key)
    }

    pub fn insert(&self, key: K, value: V) {
        self.0.insert(key, value);
    }

    pub fn forget(&self, key: &K) {
        self.0.remove(key);
    }
}
