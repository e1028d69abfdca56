//! A record of the files that something reads.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Blob, BlobId, BlobSource, Files};

pub struct ReadLog<'a> {
    files: Files<'a>,
    paths: Mutex<BTreeSet<String>>,
}

impl<'a> ReadLog<'a> {
    pub fn new(files: Files<'a>) -> Self {
        Self { files, paths: Mutex::default() }
    }

    /// The same files. Reading them is recorded.
    pub fn files(&self) -> Files<'_> {
        Files { tree: self.files.tree, source: self }
    }

    /// The paths that were read since the last call.
    pub fn take(&self) -> BTreeSet<String> {
        std::mem::take(&mut self.paths())
    }

    fn paths(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.paths.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl BlobSource for ReadLog<'_> {
    fn blob(&self, id: &str) -> Option<Blob> {
        self.files.source.blob(id)
    }

    fn prefetch(&self, ids: &[BlobId]) {
        self.files.source.prefetch(ids);
    }

    fn on_read(&self, path: &str) {
        self.paths().insert(path.to_owned());
    }
}
