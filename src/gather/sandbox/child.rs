//! The child's side: it limits itself, then does one job after another until its input ends.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{mem, process, slice};

use anyhow::{Context, anyhow};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Limits;
use super::protocol::{Job, Report, encode};
use crate::facts::{Blob, BlobId, BlobSource, Blobs, Files};
use crate::launch::config::Catalog;
use crate::launch::config::changelog::new_entries;
use crate::syntax::text::shorten;
use crate::{analysis, launch, recipe};

/// The parsers recurse. This is enough for thousands of nested blocks.
const STACK_BYTES: usize = 64 << 20;
pub(super) const PANICKED: i32 = 101;

pub fn serve(limits: Limits) -> anyhow::Result<()> {
    confine(limits).context("could not limit the analysis")?;
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{}", shorten(&panic.to_string(), 300));
        process::exit(PANICKED);
    }));
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work)?;
    worker.join().map_err(|_| anyhow!("the analysis panicked"))?
}

fn confine(limits: Limits) -> io::Result<()> {
    lower(Resource::Core, 0)?;
    lower(Resource::Cpu, limits.cpu_seconds)?;
    // Other systems refuse or ignore a cap on the address space.
    if cfg!(target_os = "linux") {
        lower(Resource::As, limits.memory_mib << 20)?;
    }
    Ok(())
}

fn lower(resource: Resource, limit: u64) -> io::Result<()> {
    let maximum = getrlimit(resource).maximum;
    Ok(setrlimit(resource, Rlimit { current: Some(limit.min(maximum.unwrap_or(limit))), maximum })?)
}

fn work() -> anyhow::Result<()> {
    while let Some(job) = receive()? {
        let mut parent = Parent::default();
        match job {
            Job::Analyse { snapshot, policy, description, on_two_threads } => {
                parent.changed = snapshot.changes.iter().filter_map(|change| change.after.clone()).collect();
                let second_thread = on_two_threads.then_some(STACK_BYTES);
                let analysis = analysis::analyse(snapshot.sides_from(&parent), &policy, &description, second_thread);
                send(&Report::Done(analysis::PackedAnalysis::new(analysis)))?;
            }
            Job::ListLaunches { tree, policy, keys } => {
                send(&Report::Done(launch::listing::read(Files { tree: &tree, source: &parent }, &policy, &keys)))?;
            }
            Job::NewChangelogEntries { pairs } => {
                let entries = pairs.iter().map(|(before, after)| new_entries(before, after).ok());
                send(&Report::Done(entries.collect::<Vec<_>>()))?;
            }
            Job::ReadMasters { tree, policy, keys } => {
                let catalog = Catalog::load(Files { tree: &tree, source: &parent }, &policy);
                send(&Report::Done(keys.iter().filter_map(|key| catalog.get(key)).collect::<Vec<_>>()))?;
            }
            Job::ReadPublications { trees, policy, pull } => {
                let files = trees.each_ref().map(|tree| Files { tree, source: &parent });
                send(&Report::Done(launch::config::publications::read(files, &policy, pull)))?;
            }
            Job::FindRemovals { trees, policy, paths } => {
                let files = trees.each_ref().map(|tree| Files { tree, source: &parent });
                send(&Report::Done(launch::removals::only_removals(files, &policy, paths)))?;
            }
            Job::ReadRecipes { tree, paths, is_published } => {
                send(&Report::Done(recipe::read(Files { tree: &tree, source: &parent }, &paths, is_published)))?;
            }
        }
    }
    Ok(())
}

fn send(report: &Report<impl Serialize>) -> anyhow::Result<()> {
    Ok(io::stdout().lock().write_all(&encode(report)?)?)
}

fn receive<T: DeserializeOwned>() -> anyhow::Result<Option<T>> {
    Ok(io::stdin().lines().next().transpose()?.map(|line| serde_json::from_str(&line)).transpose()?)
}

/// File contents, asked of the parent once each.
#[derive(Default)]
struct Parent {
    received: Mutex<Received>,
    /// The files that are blamed first if a limit is hit.
    changed: BTreeSet<BlobId>,
}

#[derive(Default)]
struct Received {
    blobs: Blobs,
    read: BTreeSet<BlobId>,
    last_changed_read: BlobId,
}

impl Parent {
    fn received(&self) -> MutexGuard<'_, Received> {
        self.received.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl BlobSource for Parent {
    fn blob(&self, id: &str) -> Option<Blob> {
        let id = BlobId::from(id);
        self.prefetch(slice::from_ref(&id));
        let mut received = self.received();
        // Each report wakes the parent, and launches read the same files thousands of times.
        let is_news = match self.changed.contains(&id) {
            true => mem::replace(&mut received.last_changed_read, id.clone()) != id,
            false => received.read.insert(id.clone()),
        };
        if is_news {
            or_exit(send(&Report::<()>::Reading(id.clone())));
        }
        received.blobs.get(&id).cloned()
    }

    fn peek(&self, ids: &[BlobId]) -> Blobs {
        // Held so that no other thread takes the answer.
        let _received = self.received();
        or_exit(send(&Report::<()>::Peek(ids.to_vec())));
        or_exit(receive::<Blobs>()).unwrap_or_else(|| process::exit(0))
    }

    fn prefetch(&self, ids: &[BlobId]) {
        let mut received = self.received();
        let missing: Vec<_> = ids.iter().filter(|id| !received.blobs.contains_key(*id)).cloned().collect();
        if !missing.is_empty() {
            or_exit(send(&Report::<()>::Need(missing)));
            received.blobs.extend(or_exit(receive::<Blobs>()).unwrap_or_else(|| process::exit(0)));
        }
    }
}

/// A broken pipe means that the parent is gone, and nobody waits for the answer.
fn or_exit<T>(result: anyhow::Result<T>) -> T {
    result.unwrap_or_else(|_| process::exit(1))
}
