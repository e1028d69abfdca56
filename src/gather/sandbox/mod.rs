//! Untrusted files are parsed in a child of our own binary.
//!
//! A stack overflow aborts a process and a thread cannot be cancelled, so only a process can be held to limits.
//! The child inherits no environment, and asks the parent for each file. Hitting a limit gives a problem at a file.

mod child;
mod jobs;
mod process;
mod protocol;

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use futures::future::{self, BoxFuture};
use serde::de::DeserializeOwned;
use tokio::sync::{Mutex, Semaphore};

pub use child::serve;

use self::process::{Process, Stop};
use self::protocol::{Job, Report};
use crate::facts::{Blob, BlobId, Blobs};

/// Children mostly wait for GitHub, so there are more of them than cores.
const CHILDREN_PER_CORE: usize = 4;
const MAX_FILES_READ: usize = 4000;
const MAX_BYTES_READ: usize = 64 << 20;
/// Fetched at a time, so that the limit on bytes is noticed before memory is spent.
const BATCH: usize = 64;

/// Where the parent gets the contents that the child asks for. An error is an outage.
pub trait BlobFetch: Sync {
    fn fetch(&self, ids: Vec<BlobId>) -> BoxFuture<'_, anyhow::Result<Blobs>>;

    fn max_batch_len(&self) -> usize {
        BATCH
    }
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
    /// Microseconds spent waiting for children.
    time_spent: Arc<AtomicU64>,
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
            limits: Limits { cpu_seconds: 60, memory_mib: 1024 },
            permits: Arc::new(Semaphore::new(cores * CHILDREN_PER_CORE)),
            idle: None,
            on_two_threads: false,
            time_spent: Arc::default(),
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

    /// Ends after `timeout`, not counting the time in which children work. They have a limit of their own.
    pub async fn sleep_apart_from_jobs(&self, timeout: Duration) {
        let started = Instant::now();
        let allowed = || timeout + Duration::from_micros(self.time_spent.load(Ordering::Relaxed));
        while let Some(left) = allowed().checked_sub(started.elapsed()) {
            tokio::time::sleep(left).await;
        }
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
            match exchange(&mut process, job, blobs, source, &mut read, &self.time_spent).await {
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
    time_spent: &AtomicU64,
) -> Result<T, Stop> {
    let mut asked = BTreeSet::new();
    process.send(job).await?;
    loop {
        let started = Instant::now();
        let report = process.receive().await;
        time_spent.fetch_add(started.elapsed().as_micros() as u64, Ordering::Relaxed);
        match report? {
            Report::Done(answer) => return Ok(answer),
            Report::Reading(id) => read.push(id),
            Report::Peek(ids) => {
                let mut peeked = select(blobs, &ids);
                supply(&ids, &ids.iter().cloned().collect(), &mut peeked, source).await?;
                process.send(&peeked).await?;
            }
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
    let mut batches = missing.chunks(source.max_batch_len());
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

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn the_time_of_jobs_postpones_a_timeout() {
        let sandbox = Sandbox::new(PathBuf::new());
        sandbox.sleep_apart_from_jobs(Duration::ZERO).await;
        sandbox.time_spent.store(3_600_000_000, Ordering::Relaxed);
        assert!(sandbox.sleep_apart_from_jobs(Duration::ZERO).now_or_never().is_none());
    }
}
