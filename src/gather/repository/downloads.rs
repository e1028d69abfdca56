//! What one evaluation may download, and from which archives. This is decided from the trees, before any file is fetched.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use itertools::Itertools;

use super::Listing;
use super::archive::Archive;
use crate::facts::{BlobId, MAX_FILE_BYTES, Revision};
use crate::gather::Cause;

/// Files that are read and that the default branch does not have. A verdict stores them permanently.
const MAX_NEW_FILES: usize = 3000;
const MAX_NEW_BYTES: usize = 16 << 20;
const MAX_TOTAL_BYTES: usize = 80 << 20;

/// An archive takes two round trips and megabytes, so a few files are fetched as blobs.
const MIN_FILES_PER_ARCHIVE: usize = 10;
/// After this many blobs any file is worth an archive, since more requests are likely to follow.
const MAX_BLOBS_BEFORE_ARCHIVE: usize = 30;
const MAX_ARCHIVES: usize = 3;
const MAX_UNPACKED_BYTES: usize = 64 << 20;

/// The state of one evaluation.
#[derive(Default)]
pub struct Downloads(Mutex<State>);

#[derive(Default)]
struct State {
    /// Each with whether it is a commit of the default branch.
    listings: Vec<(Arc<Listing>, bool)>,
    archives: Vec<Arc<Archive>>,
    requested: HashSet<BlobId>,
    total_bytes: usize,
    new_files: usize,
    new_bytes: usize,
    /// The part of `new_bytes` that was in no cache.
    downloaded_bytes: usize,
    single_blobs: usize,
}

/// What the trees say about a blob.
#[derive(Clone, Copy, Default)]
pub(super) struct FileInfo {
    pub size: usize,
    is_on_main: bool,
}

impl Downloads {
    /// The size of the pull request's own files that had to be downloaded.
    pub fn downloaded_bytes(&self) -> usize {
        self.state().downloaded_bytes
    }

    pub(super) fn add_listing(&self, listing: Arc<Listing>, is_on_main: bool) -> Revision {
        let revision = Revision { commit: listing.commit.clone(), tree: listing.tree.clone() };
        let listings = &mut self.state().listings;
        match listings.iter_mut().find(|(known, _)| known.commit == listing.commit) {
            Some((_, known_on_main)) => *known_on_main |= is_on_main,
            None => listings.push((listing, is_on_main)),
        }
        revision
    }

    /// Counts `ids` against the limits, whether or not they are cached, so that the result does not depend on a cache.
    pub(super) fn admit(&self, ids: Vec<BlobId>) -> Result<HashMap<BlobId, FileInfo>, Cause> {
        let state = &mut *self.state();
        let mut files: HashMap<_, _> = ids.into_iter().map(|id| (id, FileInfo::default())).collect();
        for (listing, is_on_main) in &state.listings {
            for (_, id, size) in listing.files() {
                if let Some(file) = files.get_mut(id) {
                    *file = FileInfo { size, is_on_main: file.is_on_main || *is_on_main };
                }
            }
        }
        for (id, file) in files.iter().filter(|(_, file)| file.size <= MAX_FILE_BYTES) {
            if state.requested.insert(id.clone()) {
                state.total_bytes += file.size;
                state.new_files += usize::from(!file.is_on_main);
                state.new_bytes += if file.is_on_main { 0 } else { file.size };
            }
        }
        let excess = match state {
            State { new_files, .. } if *new_files > MAX_NEW_FILES => format!("more than {MAX_NEW_FILES} changed files"),
            State { new_bytes, .. } if *new_bytes > MAX_NEW_BYTES => {
                format!("more than {} MiB of changed files", MAX_NEW_BYTES >> 20)
            }
            State { total_bytes, .. } if *total_bytes > MAX_TOTAL_BYTES => {
                format!("more than {} MiB of files", MAX_TOTAL_BYTES >> 20)
            }
            _ => return Ok(files),
        };
        Err(Cause::Blocked(format!("The pull request is too large to verify: {excess} to read. Split it up")))
    }

    /// The archive and path for each of the `missing` files that should come from one.
    pub(super) fn plan(&self, missing: &HashMap<BlobId, FileInfo>) -> HashMap<BlobId, (Arc<Archive>, String)> {
        let state = &mut *self.state();
        state.downloaded_bytes += missing.values().filter(|file| !file.is_on_main).map(|file| file.size).sum::<usize>();
        let mut planned = HashMap::new();
        for index in 0..MAX_ARCHIVES {
            let is_open = |id: &BlobId| missing.contains_key(id) && !planned.contains_key(id);
            let Some(archive) = state.archives.get(index).cloned().or_else(|| state.add_archive(is_open)) else {
                break;
            };
            for (path, id, _) in archive.listing.files().filter(|(_, id, _)| missing.contains_key(*id)) {
                planned.entry(id.clone()).or_insert_with(|| (archive.clone(), path.to_owned()));
            }
        }
        state.single_blobs += missing.len() - planned.len();
        planned
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    /// Picks the commit that has the most of the wanted files, if that is enough of them.
    fn add_archive(&mut self, is_wanted: impl Fn(&BlobId) -> bool) -> Option<Arc<Archive>> {
        let count = |listing: &Listing| listing.tree.files.values().filter(|id| is_wanted(id)).unique().count();
        let listings = self.listings.iter().map(|(listing, _)| listing);
        let small = listings.filter(|listing| listing.sizes.iter().sum::<usize>() <= MAX_UNPACKED_BYTES);
        let (count, listing) = small.map(|listing| (count(listing), listing)).max_by_key(|(count, _)| *count)?;
        let is_overdue = self.single_blobs >= MAX_BLOBS_BEFORE_ARCHIVE * (self.archives.len() + 1);
        if count < if is_overdue { 1 } else { MIN_FILES_PER_ARCHIVE } {
            return None;
        }
        self.archives.push(Arc::new(Archive::new(listing.clone())));
        self.archives.last().cloned()
    }
}
