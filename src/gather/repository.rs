//! One repository's git objects, read through the API once and then kept.

use std::sync::Arc;

use futures::future::{BoxFuture, try_join_all};
use futures::{FutureExt, try_join};

use super::Cause;
use super::cache::ByteCache;
use super::sandbox::BlobFetch;
use crate::facts::{Blob, BlobId, Blobs, CommitSha, RepoName, Revision, Tree};
use crate::github::reads::Comparison;
use crate::github::{self, Client};
use crate::syntax::text::short_sha;

/// Keys start with the repository's name, so that one installation never reads another's files by guessing an id.
pub struct Objects {
    blobs: ByteCache<(RepoName, BlobId), Blob>,
    trees: ByteCache<(RepoName, CommitSha), Arc<Tree>>,
    comparisons: ByteCache<(RepoName, CommitSha, CommitSha), Arc<Comparison>>,
    pasts: ByteCache<(RepoName, CommitSha, String), bool>,
}

impl Default for Objects {
    fn default() -> Self {
        Self {
            blobs: ByteCache::new(16, blob_bytes),
            trees: ByteCache::new(16, |tree| tree_bytes(tree)),
            comparisons: ByteCache::new(2, |found| 64 * found.commits.len() + 256 * found.renames.len()),
            pasts: ByteCache::new(1, |_| 0),
        }
    }
}

pub fn blob_bytes(blob: &Blob) -> usize {
    blob.text().map_or(0, |text| text.len())
}

pub fn tree_bytes(tree: &Tree) -> usize {
    200 * tree.files.len()
}

#[derive(Clone, Copy)]
pub struct Repository<'a> {
    pub client: &'a Client,
    pub name: &'a RepoName,
    pub objects: &'a Objects,
}

/// A commit, and the point at which it left main.
pub struct Branch {
    pub base: Revision,
    pub head: Revision,
    pub comparison: Arc<Comparison>,
}

impl Repository<'_> {
    pub async fn revision(&self, commit: &CommitSha) -> Result<Revision, Cause> {
        let tree = self.objects.trees.get((self.name.clone(), commit.clone()), async {
            let tree = self.client.whole_tree(self.name, commit).await?.map(Arc::new);
            tree.ok_or_else(|| Cause::Blocked(format!("GitHub cannot list every file of {}", short_sha(commit))))
        });
        Ok(Revision { commit: commit.to_owned(), tree: tree.await? })
    }

    pub async fn branch(&self, main: &CommitSha, commit: &CommitSha) -> Result<Branch, Cause> {
        let base = async {
            let compare = async { self.client.compare(self.name, main, commit).await.map(Arc::new) };
            let comparison =
                self.objects.comparisons.get((self.name.clone(), main.clone(), commit.clone()), compare).await?;
            Ok((self.revision(&comparison.merge_base).await?, comparison))
        };
        let ((base, comparison), head) = try_join!(base, self.revision(commit))?;
        Ok(Branch { base, head, comparison })
    }

    pub async fn blobs(&self, ids: Vec<BlobId>) -> Result<Blobs, github::Error> {
        let read = ids.into_iter().map(|id| async move {
            let blob =
                self.objects.blobs.get((self.name.clone(), id.clone()), self.client.blob(self.name, &id)).await?;
            Ok((id, blob))
        });
        try_join_all(read).await.map(Blobs::from_iter)
    }

    pub async fn ever_had(&self, commit: &CommitSha, path: &str) -> Result<bool, github::Error> {
        self.objects
            .pasts
            .get((self.name.clone(), commit.clone(), path.to_owned()), self.client.ever_had(self.name, commit, path))
            .await
    }
}

impl BlobFetch for Repository<'_> {
    fn fetch(&self, ids: Vec<BlobId>) -> BoxFuture<'_, anyhow::Result<Blobs>> {
        async { Ok(self.blobs(ids).await?) }.boxed()
    }
}
