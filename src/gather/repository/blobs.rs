//! File contents: from memory, the database, an archive, or one call for each file, in that order.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use futures::FutureExt;
use futures::future::{BoxFuture, try_join_all};
use itertools::Itertools;

use super::Repository;
use super::downloads::FileInfo;
use crate::facts::{Blob, BlobId, Blobs, MAX_FILE_BYTES};
use crate::gather::Cause;
use crate::gather::sandbox::BlobFetch;
use crate::github;

/// If the archive host is unreachable, up to this many files are fetched as blobs instead.
const MAX_FALLBACK_BLOBS: usize = 100;

impl Repository<'_> {
    pub async fn blobs(&self, ids: Vec<BlobId>) -> Result<Blobs, Cause> {
        let (mut blobs, mut missing) = (Blobs::new(), HashMap::new());
        for (id, file) in self.downloads.admit(ids)? {
            match self.objects.blobs.peek(&(self.name.clone(), id.clone())) {
                _ if file.size > MAX_FILE_BYTES => blobs.extend([(id, Blob::TooLarge)]),
                Some(blob) => blobs.extend([(id, blob)]),
                None => missing.extend([(id, file)]),
            }
        }
        if let Some(store) = self.objects.store.as_ref().filter(|_| !missing.is_empty()) {
            let mut stored = store.load(self.name, missing.keys().map(store_key).collect()).await;
            missing.retain(|id, _| {
                let Some(bytes) = stored.remove(&store_key(id)) else { return true };
                let blob = Blob::from_bytes(&bytes);
                self.objects.blobs.insert((self.name.clone(), id.clone()), blob.clone());
                blobs.insert(id.clone(), blob);
                false
            });
        }
        if !missing.is_empty() {
            blobs.extend(self.download(&missing).await?);
        }
        Ok(blobs)
    }

    async fn download(&self, files: &HashMap<BlobId, FileInfo>) -> Result<Vec<(BlobId, Blob)>, github::Error> {
        let (planned, unsaved) = (&self.downloads.plan(files), &Mutex::new(Vec::new()));
        let downloads = files.iter().map(|(id, file)| async move {
            let download = async {
                let archived = match planned.get(id) {
                    Some((archive, path)) => archive.read(self, path, id, file.size).await,
                    None => Ok(None),
                };
                let bytes = match archived {
                    Err(github::Error::Unavailable(_)) if files.len() <= MAX_FALLBACK_BLOBS => None,
                    archived => archived?,
                };
                let bytes = match bytes {
                    None => self.client.blob_bytes(self.name, id).await?.map(Vec::from),
                    found => found,
                };
                let Some(bytes) = bytes else { return Ok(Blob::TooLarge) };
                let blob = Blob::from_bytes(&bytes);
                if self.objects.store.is_some() {
                    unsaved.lock().unwrap_or_else(PoisonError::into_inner).push((store_key(id), bytes));
                }
                Ok::<_, github::Error>(blob)
            };
            Ok((id.clone(), self.objects.blobs.get((self.name.clone(), id.clone()), download).await?))
        });
        let result = try_join_all(downloads.collect_vec()).await;
        // Also after a failure, so that the next attempt continues where this one stopped.
        let unsaved = std::mem::take(&mut *unsaved.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(store) = &self.objects.store {
            store.save(self.name, unsaved).await;
        }
        result
    }
}

fn store_key(id: &BlobId) -> String {
    format!("blob:{id}")
}

impl BlobFetch for Repository<'_> {
    fn fetch(&self, ids: Vec<BlobId>) -> BoxFuture<'_, anyhow::Result<Blobs>> {
        async { self.blobs(ids).await.map_err(Cause::into_anyhow) }.boxed()
    }

    /// Sizes are checked before anything is fetched, so a whole request takes one round.
    fn max_batch_len(&self) -> usize {
        usize::MAX
    }
}
