//! Gives gathering the database as its cache of git objects.

use std::collections::HashMap;

use futures::FutureExt;
use futures::future::BoxFuture;

use crate::gather::ObjectStore;
use crate::store::Store;

pub struct DatabaseObjects(pub Store);

impl ObjectStore for DatabaseObjects {
    fn load<'a>(&'a self, repository: &'a str, keys: Vec<String>) -> BoxFuture<'a, HashMap<String, Vec<u8>>> {
        async move { or_log(self.0.git_objects(repository, &keys).await) }.boxed()
    }

    fn save<'a>(&'a self, repository: &'a str, objects: Vec<(String, Vec<u8>)>) -> BoxFuture<'a, ()> {
        self.0.save_git_objects(repository, objects).map(or_log).boxed()
    }
}

fn or_log<T: Default>(result: anyhow::Result<T>) -> T {
    result.unwrap_or_else(|error| {
        tracing::warn!(error = format!("{error:#}"), "could not use the cache of git objects");
        T::default()
    })
}
