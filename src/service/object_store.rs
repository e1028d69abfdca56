//! Gives gathering the database as its cache of git objects, and its record of published results.

use std::collections::HashMap;

use futures::FutureExt;
use futures::future::BoxFuture;

use crate::facts::sweep::{PublishedRun, Results};
use crate::gather::{KeptRun, ObjectStore, ResultStore};
use crate::store::Store;

#[derive(Clone)]
pub struct DatabaseObjects(pub Store);

impl ObjectStore for DatabaseObjects {
    fn load<'a>(&'a self, repository: &'a str, keys: Vec<String>) -> BoxFuture<'a, HashMap<String, Vec<u8>>> {
        async move { or_log(self.0.git_objects(repository, &keys).await) }.boxed()
    }

    fn save<'a>(&'a self, repository: &'a str, objects: Vec<(String, Vec<u8>)>) -> BoxFuture<'a, ()> {
        self.0.save_git_objects(repository, objects).map(or_log).boxed()
    }
}

impl ResultStore for DatabaseObjects {
    fn load<'a>(&'a self, repository: &'a str, pull: u64) -> BoxFuture<'a, Option<KeptRun>> {
        let load = async move {
            if let Some(run) = self.0.published_run(repository, pull).await? {
                return Ok(Some(KeptRun { run, is_published: true }));
            }
            Ok(self.0.facts_at_merge(repository, pull).await?.and_then(|facts| {
                let is_published = facts.reuse.is_some() && facts.sweeps.unpublishable.is_none();
                let sweep = facts.sweeps.judged?;
                let Results::Rows(benchmarks) = sweep.benchmarks else { return None };
                // The first release did not store which point a row is for.
                benchmarks.iter().find(|row| row.conc.is_some())?;
                let run = PublishedRun { id: sweep.id, benchmarks, evals: sweep.evals.rows().to_vec() };
                Some(KeptRun { run, is_published })
            }))
        };
        load.map(or_log).boxed()
    }

    fn save<'a>(&'a self, repository: &'a str, pull: u64, run: &'a PublishedRun) -> BoxFuture<'a, ()> {
        self.0.save_published_run(repository, pull, run).map(or_log).boxed()
    }
}

fn or_log<T: Default>(result: anyhow::Result<T>) -> T {
    result.unwrap_or_else(|error| {
        tracing::warn!(error = format!("{error:#}"), "could not use the database as a cache");
        T::default()
    })
}
