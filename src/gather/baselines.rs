//! The results that were last published for the swept configs. A verdict never fails or waits long for them.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use futures::future::{BoxFuture, Either, join_all, select};
use itertools::Itertools;

use super::cache::ByteCache;
use super::repository::Repository;
use super::{Cause, GatherContext, published_run};
use crate::facts::sweep::{Baselines, BenchmarkRow, Published, PublishedRun};
use crate::facts::{BlobId, CommitSha, RepoName};
use crate::launch::config::publications::{Publication, Publications};
use crate::policy::{CheckId, Severity};

/// How long a verdict that has everything else waits for them.
const MAX_DELAY: Duration = Duration::from_secs(3);
/// No call is made for them once the evaluation has made this many, which leaves the rest to what decides the verdict.
const MAX_CALLS: u32 = 90;
const MAX_PULLS: usize = 8;
const RETRY_AFTER: Duration = Duration::from_secs(60);
/// For an answer that can still change, because main's own sweep may not have ended.
const REFRESH_AFTER: Duration = Duration::from_secs(1800);

/// Keeps results after their artifacts expire. It reports no errors: what it cannot load is fetched again.
pub trait ResultStore: Send + Sync {
    fn load<'a>(&'a self, repository: &'a str, pull: u64) -> BoxFuture<'a, Option<KeptRun>>;
    fn save<'a>(&'a self, repository: &'a str, pull: u64, run: &'a PublishedRun) -> BoxFuture<'a, ()>;
}

pub struct KeptRun {
    pub run: PublishedRun,
    /// False for a pull request's sweep that the merge did not reuse, so that main may have run its own.
    pub is_published: bool,
}

pub struct BaselineCache {
    pub store: Option<Box<dyn ResultStore>>,
    /// By the pull request's number and head, and main's changelog.
    publications: ByteCache<(RepoName, u64, CommitSha, Option<BlobId>), Arc<Publications>>,
    /// Each with the time until which it holds, unless it is final.
    runs: ByteCache<(RepoName, u64), (Published, Option<Instant>)>,
}

impl Default for BaselineCache {
    fn default() -> Self {
        Self {
            store: None,
            publications: ByteCache::new(1, |found| 200 * found.len()),
            runs: ByteCache::new(4, |(found, _)| {
                found
                    .run()
                    .map_or(0, |run| (size_of::<BenchmarkRow>() + 200) * (run.benchmarks.len() + run.evals.len()))
            }),
        }
    }
}

/// Runs `rest`, the other reads of the evaluation, and reads the baselines meanwhile if `are_wanted` will say so.
pub async fn read_beside<T>(
    context: &GatherContext<'_>,
    rest: BoxFuture<'_, Result<T, Cause>>,
    are_wanted: impl Fn(&T) -> bool,
) -> Result<(T, Baselines), Cause> {
    let found = Mutex::new(Baselines::default());
    let mut reading = pin!(read(context, &found));
    let (done, is_read) = match select(rest, &mut reading).await {
        Either::Left((done, _)) => (done?, false),
        Either::Right(((), rest)) => (rest.await?, true),
    };
    if !are_wanted(&done) {
        return Ok((done, Baselines::default()));
    }
    context.has_results.cancel();
    let is_late = !is_read && tokio::time::timeout(MAX_DELAY, reading).await.is_err();
    let found = std::mem::take(&mut *found.lock().unwrap_or_else(PoisonError::into_inner));
    // A silent host must not delay the next verdict too.
    for (&pull, published) in found.pulls.iter().filter(|(_, it)| is_late && **it == Published::Unavailable) {
        tracing::warn!(pull, "the published results did not arrive in time");
        let key = (context.repository.name.clone(), pull);
        context.gatherer.baselines.runs.insert(key, (published.clone(), Some(Instant::now() + RETRY_AFTER)));
    }
    Ok((done, found))
}

/// Fills `found` as answers arrive, so that a slow one does not hide the others.
async fn read(context: &GatherContext<'_>, found: &Mutex<Baselines>) {
    let found = || found.lock().unwrap_or_else(PoisonError::into_inner);
    found().is_unknown = true;
    let publications = match publications(context).await {
        Ok(publications) => publications,
        Err(error) => return tracing::warn!(%error, "could not read the changelog of the default branch"),
    };
    found().is_unknown = false;
    loop {
        let wanted = {
            let Baselines { configs, pulls, .. } = &mut *found();
            *configs = publications.iter().map(|(key, all)| (key.clone(), needed(all, pulls))).collect();
            let unread = configs.values().flatten().filter(|pull| !pulls.contains_key(pull));
            let wanted = unread.copied().sorted().rev().dedup().take(MAX_PULLS - pulls.len()).collect_vec();
            pulls.extend(wanted.iter().map(|pull| (*pull, Published::Unavailable)));
            wanted
        };
        if wanted.is_empty() {
            return;
        }
        let read_one = async |pull| {
            let published = cached(context, pull).await;
            found().pulls.insert(pull, published);
        };
        join_all(wanted.into_iter().map(read_one).collect_vec()).await;
    }
}

fn needed(all: &[Publication], known: &BTreeMap<u64, Published>) -> Vec<u64> {
    let merged = all.iter().filter(|it| known.get(&it.pull) != Some(&Published::NotMerged));
    merged.take_while_inclusive(|it| !it.is_complete).map(|it| it.pull).unique().collect()
}

async fn publications(context: &GatherContext<'_>) -> Result<Arc<Publications>, Cause> {
    let GatherContext { gatherer, repository, snapshot, policy, pull, .. } = context;
    let path = &policy.paths.changelog;
    let is_off = policy.severity(CheckId::Results) == Severity::Off;
    if is_off || context.runs.is_empty() || snapshot.changes.iter().all(|change| change.path != *path) {
        return Ok(Arc::default());
    }
    let on_main = snapshot.main.tree.files.get(path).cloned();
    let key = (repository.name.clone(), pull.number, snapshot.head.commit.clone(), on_main.clone());
    let read = async {
        // Fetching it before we know that the sweep has results saves a round trip.
        let (fetched, ()) =
            futures::join!(repository.blobs(on_main.into_iter().collect()), context.has_results.cancelled());
        fetched?;
        Ok(Arc::new(gatherer.sandbox.read_publications(snapshot, policy, pull.number, repository).await?))
    };
    gatherer.baselines.publications.get(key, read).await
}

async fn cached(context: &GatherContext<'_>, pull: u64) -> Published {
    let (cache, key) = (&context.gatherer.baselines.runs, (context.repository.name.clone(), pull));
    if let Some((found, _)) = cache.peek(&key).filter(|(_, until)| until.is_none_or(|until| until > Instant::now())) {
        return found;
    }
    let (found, lifetime) = match load(context, pull).await {
        Ok((found, is_final)) => (found, (!is_final).then_some(REFRESH_AFTER)),
        Err(error) => {
            tracing::warn!(%error, pull, "could not read the published results");
            (Published::Unavailable, Some(RETRY_AFTER))
        }
    };
    cache.insert(key, (found.clone(), lifetime.map(|lifetime| Instant::now() + lifetime)));
    found
}

/// Also whether the answer is final.
async fn load(context: &GatherContext<'_>, pull: u64) -> Result<(Published, bool), Cause> {
    let (store, name) = (context.gatherer.baselines.store.as_ref(), context.repository.name);
    let kept = match store {
        Some(store) => store.load(name, pull).await,
        None => None,
    };
    let unconfirmed = match kept {
        Some(KeptRun { run, is_published: true }) => return Ok((Published::Run(run), true)),
        kept => kept.map(|kept| Published::Run(kept.run)),
    };
    let client = &context.repository.client.with_call_limit(MAX_CALLS);
    let repository = Repository { client, ..context.repository };
    let (found, is_final) = published_run::read(repository, &context.gatherer.runs, context.policy, pull).await?;
    match (store, found.run()) {
        (Some(store), Some(run)) if is_final => store.save(name, pull, run).await,
        (_, None) => return Ok((unconfirmed.unwrap_or(found), is_final)),
        _ => {}
    }
    Ok((found, is_final))
}
