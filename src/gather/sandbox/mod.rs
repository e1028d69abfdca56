//! Untrusted files are parsed in a child of our own binary.
//!
//! A stack overflow aborts a process and a thread cannot be cancelled, so only a process can be held to limits.
//! The child inherits no environment, and asks the parent for each file. Hitting a limit gives a [`Problem`].

mod child;
mod process;
mod protocol;

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use futures::future::{self, BoxFuture};
use serde::de::DeserializeOwned;
use tokio::sync::{Mutex, Semaphore};

pub use child::serve;

use self::process::{Process, Stop};
use self::protocol::{Job, Report};
use crate::analysis::Analysis;
use crate::facts::{Blob, BlobId, Blobs, Snapshot, Tree};
use crate::launch::listing::Listing;
use crate::policy::Policy;
use crate::recipe::Library;
use crate::syntax::{Location, Problem};

/// Children mostly wait for GitHub, so there are more of them than cores.
const CHILDREN_PER_CORE: usize = 4;
const MAX_FILES_READ: usize = 4000;
const MAX_BYTES_READ: usize = 64 << 20;
/// Fetched at a time, so that the limit on bytes is noticed before memory is spent.
const BATCH: usize = 64;

/// Where the parent gets the contents that the child asks for. An error is an outage.
pub trait BlobFetch: Sync {
    fn fetch(&self, ids: Vec<BlobId>) -> BoxFuture<'_, anyhow::Result<Blobs>>;
}

impl BlobFetch for Blobs {
    fn fetch(&self, ids: Vec<BlobId>) -> BoxFuture<'_, anyhow::Result<Blobs>> {
        Box::pin(future::ok(select(self, &ids)))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Processor time: neither waiting for files nor a busy machine counts.
    pub cpu_seconds: u64,
    pub memory_mib: u64,
}

#[derive(Clone)]
pub struct Sandbox {
    program: PathBuf,
    limits: Limits,
    permits: Arc<Semaphore>,
    /// Children kept for the next job, if they are kept at all.
    idle: Option<Arc<Mutex<Vec<Process>>>>,
    on_two_threads: bool,
}

/// The limit that a job hit, and the files that it had read, oldest first.
struct LimitExceeded {
    message: String,
    read: Vec<BlobId>,
}

impl Sandbox {
    pub fn new(program: PathBuf) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            program,
            limits: Limits { cpu_seconds: 10, memory_mib: 1024 },
            permits: Arc::new(Semaphore::new(cores * CHILDREN_PER_CORE)),
            idle: None,
            on_two_threads: false,
        }
    }

    pub fn of_current_exe() -> io::Result<Self> {
        // This link still leads to the running release after an upgrade has replaced the file.
        let running = PathBuf::from("/proc/self/exe");
        Ok(Self::new(if running.exists() { running } else { std::env::current_exe()? }))
    }

    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Keeps children between jobs, which saves their start-up and costs their memory.
    pub fn reusing_children(self) -> Self {
        Self { idle: Some(Arc::default()), ..self }
    }

    /// Ends one analysis sooner, for more work in all.
    pub fn on_two_threads(self) -> Self {
        Self { on_two_threads: true, ..self }
    }

    /// Adds every file that the analysis read to `snapshot.blobs`.
    pub async fn analyse(
        &self,
        snapshot: &mut Snapshot,
        policy: &Policy,
        description: &str,
        source: &dyn BlobFetch,
    ) -> anyhow::Result<Analysis> {
        let Snapshot { main, base, head, changes, blobs } = snapshot;
        let job = |on_two_threads| {
            let (main, base) = (main.clone(), base.clone());
            let bare = Snapshot { main, base, head: head.clone(), changes: changes.clone(), blobs: Blobs::new() };
            Job::Analyse {
                snapshot: Box::new(bare),
                policy: Box::new(policy.clone()),
                description: description.to_owned(),
                on_two_threads,
            }
        };
        let mut answer = self.run(&job(self.on_two_threads), blobs, source).await?;
        // Only on one thread is the file that was read last the one that hit the limit.
        if answer.is_err() && self.on_two_threads {
            answer = self.run(&job(false), blobs, source).await?;
        }
        Ok(answer.unwrap_or_else(|exceeded| {
            let changed = changes.iter().filter_map(|change| Some((&change.path, change.after.as_ref()?)));
            let suspect = exceeded.last_read_of(changed).or_else(|| exceeded.last_read_of(&head.tree.files));
            let path = suspect.or(changes.first().map(|change| change.path.as_str()));
            Analysis { problems: vec![exceeded.in_file(path)], ..Analysis::default() }
        }))
    }

    pub async fn list_launches(
        &self,
        tree: &Arc<Tree>,
        policy: &Policy,
        key: &str,
        source: &dyn BlobFetch,
    ) -> anyhow::Result<Result<Listing, Problem>> {
        let job = Job::ListLaunches { tree: tree.clone(), policy: Box::new(policy.clone()), key: key.to_owned() };
        Ok(self.run(&job, &mut Blobs::new(), source).await?.map_err(|exceeded| {
            let path = exceeded.last_read_of(&tree.files);
            exceeded.in_file(path)
        }))
    }

    pub async fn read_recipes(
        &self,
        tree: &Tree,
        paths: &[String],
        blobs: &mut Blobs,
        source: &dyn BlobFetch,
    ) -> anyhow::Result<Result<Library, Problem>> {
        let job = Job::ReadRecipes { tree: Arc::new(tree.clone()), paths: paths.to_vec() };
        Ok(self.run(&job, blobs, source).await?.map_err(|exceeded| {
            let path = exceeded.last_read_of(&tree.files).or(paths.first().map(String::as_str));
            exceeded.in_file(path)
        }))
    }

    async fn run<T: DeserializeOwned>(
        &self,
        job: &Job,
        blobs: &mut Blobs,
        source: &dyn BlobFetch,
    ) -> anyhow::Result<Result<T, LimitExceeded>> {
        let _permit = self.permits.acquire().await?;
        let mut used = match &self.idle {
            Some(idle) => idle.lock().await.pop(),
            None => None,
        };
        loop {
            let is_fresh = used.is_none();
            let mut process = used.take().map_or_else(|| Process::start(&self.program, self.limits), Ok)?;
            let mut read = Vec::new();
            match exchange(&mut process, job, blobs, source, &mut read).await {
                Ok(answer) => {
                    if let Some(idle) = &self.idle {
                        idle.lock().await.push(process);
                    }
                    return Ok(Ok(answer));
                }
                Err(Stop::Outage(error)) => return Err(error),
                Err(Stop::Limit(message)) if is_fresh => return Ok(Err(LimitExceeded { message, read })),
                // Earlier jobs had spent part of this child's allowance.
                Err(Stop::Limit(_)) => {}
            }
        }
    }
}

async fn exchange<T: DeserializeOwned>(
    process: &mut Process,
    job: &Job,
    blobs: &mut Blobs,
    source: &dyn BlobFetch,
    read: &mut Vec<BlobId>,
) -> Result<T, Stop> {
    let mut asked = BTreeSet::new();
    process.send(job).await?;
    loop {
        match process.receive().await? {
            Report::Done(answer) => return Ok(answer),
            Report::Reading(id) => read.push(id),
            Report::Need(ids) => {
                asked.extend(ids.iter().cloned());
                supply(&ids, &asked, blobs, source).await?;
                process.send(&select(blobs, &ids)).await?;
            }
        }
    }
}

/// Fetches those of `ids` that `blobs` lacks, while all that was `asked` for stays within the limits.
async fn supply(
    ids: &[BlobId],
    asked: &BTreeSet<BlobId>,
    blobs: &mut Blobs,
    source: &dyn BlobFetch,
) -> Result<(), Stop> {
    if asked.len() > MAX_FILES_READ {
        return Err(Stop::Limit(format!("analysis exceeded its limit of {MAX_FILES_READ} files")));
    }
    let missing: BTreeSet<_> = ids.iter().filter(|id| !blobs.contains_key(*id)).cloned().collect();
    let missing = Vec::from_iter(missing);
    let mut batches = missing.chunks(BATCH);
    loop {
        let texts = asked.iter().filter_map(|id| blobs.get(id).and_then(Blob::text));
        if texts.map(|text| text.len()).sum::<usize>() > MAX_BYTES_READ {
            return Err(Stop::Limit(format!("analysis exceeded its limit of {} MiB of files", MAX_BYTES_READ >> 20)));
        }
        let Some(batch) = batches.next() else { return Ok(()) };
        blobs.extend(source.fetch(batch.to_vec()).await?);
    }
}

fn select(blobs: &Blobs, ids: &[BlobId]) -> Blobs {
    ids.iter().filter_map(|id| Some((id.clone(), blobs.get(id)?.clone()))).collect()
}

impl LimitExceeded {
    fn last_read_of<'a>(&self, files: impl IntoIterator<Item = (&'a String, &'a BlobId)>) -> Option<&'a str> {
        let order: HashMap<_, _> = self.read.iter().zip(0_usize..).collect();
        let read = files.into_iter().filter_map(|(path, id)| Some((order.get(id)?, path)));
        read.max().map(|(_, path)| path.as_str())
    }

    fn in_file(self, path: Option<&str>) -> Problem {
        Problem::new(Location::new(path.unwrap_or("."), 1), self.message)
    }
}
