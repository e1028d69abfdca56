//! One repository's git objects. They never change, so each is fetched once and then cached by its id: in memory, and
//! on a server also in the database.

mod archive;
mod blobs;
mod downloads;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use futures::future::BoxFuture;
use futures::try_join;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use downloads::Downloads;

use super::Cause;
use super::cache::ByteCache;
use crate::facts::{Blob, BlobId, CommitSha, RepoName, Revision, Tree};
use crate::github::reads::{Comparison, TreeEntry};
use crate::github::{self, Client};
use crate::syntax::text::short_sha;

type Commits = Arc<HashSet<CommitSha>>;

/// A cache that outlives the process. It reports no errors: what it cannot load is fetched again.
pub trait ObjectStore: Send + Sync {
    fn load<'a>(&'a self, repository: &'a str, keys: Vec<String>) -> BoxFuture<'a, HashMap<String, Vec<u8>>>;
    fn save<'a>(&'a self, repository: &'a str, objects: Vec<(String, Vec<u8>)>) -> BoxFuture<'a, ()>;
}

/// Keys start with the repository's name, so that one installation never reads another's files by guessing an id.
pub struct Objects {
    pub store: Option<Box<dyn ObjectStore>>,
    blobs: ByteCache<(RepoName, BlobId), Blob>,
    listings: ByteCache<(RepoName, CommitSha), Arc<Listing>>,
    comparisons: ByteCache<(RepoName, CommitSha, CommitSha), Arc<Comparison>>,
    /// The commits that main gained between two of its tips, unless its history was rewritten.
    new_commits: ByteCache<(RepoName, CommitSha, CommitSha), Option<Commits>>,
    path_history: ByteCache<(RepoName, CommitSha, String), bool>,
}

impl Default for Objects {
    fn default() -> Self {
        Self {
            store: None,
            blobs: ByteCache::new(10, blob_bytes),
            listings: ByteCache::new(6, |listing| tree_bytes(&listing.tree)),
            comparisons: ByteCache::new(2, |found| 64 * found.commits.len() + 256 * found.renames.len()),
            new_commits: ByteCache::new(1, |commits| commits.as_ref().map_or(0, |commits| 80 * commits.len())),
            path_history: ByteCache::new(1, |_| 0),
        }
    }
}

pub fn blob_bytes(blob: &Blob) -> usize {
    blob.text().map_or(0, |text| text.len())
}

pub fn tree_bytes(tree: &Tree) -> usize {
    200 * tree.files.len()
}

/// The files of a commit, with their sizes.
struct Listing {
    commit: CommitSha,
    tree: Arc<Tree>,
    /// In the order of `tree.files`.
    sizes: Vec<usize>,
}

impl Listing {
    fn new(commit: CommitSha, entries: Vec<TreeEntry>) -> Self {
        let sizes: BTreeMap<_, _> = entries.iter().map(|entry| (&entry.path, entry.size())).collect();
        let sizes = sizes.into_values().collect();
        Self { commit, tree: Arc::new(entries.into_iter().collect()), sizes }
    }

    fn files(&self) -> impl Iterator<Item = (&str, &BlobId, usize)> {
        self.tree.files.iter().zip(&self.sizes).map(|((path, id), size)| (path.as_str(), id, *size))
    }
}

#[derive(Clone, Copy)]
pub struct Repository<'a> {
    pub client: &'a Client,
    pub name: &'a RepoName,
    pub objects: &'a Objects,
    pub downloads: &'a Downloads,
}

/// A commit, and the point at which it left main.
pub struct Branch {
    pub base: Revision,
    pub head: Revision,
    pub comparison: Arc<Comparison>,
}

impl Repository<'_> {
    /// A commit of the default branch.
    pub async fn revision(&self, commit: &CommitSha) -> Result<Revision, Cause> {
        Ok(self.downloads.add_listing(self.listing(commit).await?, true))
    }

    pub async fn branch(&self, main: &CommitSha, commit: &CommitSha) -> Result<Branch, Cause> {
        let base = async {
            let key = (self.name.clone(), main.clone(), commit.clone());
            let comparison = self.objects.comparisons.get(key, self.compare(main, commit)).await?;
            Ok((self.revision(&comparison.merge_base).await?, comparison))
        };
        let ((base, comparison), head, _) = try_join!(base, self.listing(commit), self.revision(main))?;
        Ok(Branch { base, head: self.downloads.add_listing(head, false), comparison })
    }

    pub async fn ever_had(&self, commit: &CommitSha, path: &str) -> Result<bool, github::Error> {
        let key = (self.name.clone(), commit.clone(), path.to_owned());
        self.objects.path_history.get(key, self.client.ever_had(self.name, commit, path)).await
    }

    async fn listing(&self, commit: &CommitSha) -> Result<Arc<Listing>, Cause> {
        let read = async {
            let key = format!("tree:{commit}");
            let entries = match self.load(&key).await {
                Some(entries) => entries,
                None => {
                    let truncated =
                        || Cause::Blocked(format!("GitHub cannot list every file of {}", short_sha(commit)));
                    let entries = self.client.tree_entries(self.name, commit).await?.ok_or_else(truncated)?;
                    self.save(key, &entries).await;
                    entries
                }
            };
            Ok(Arc::new(Listing::new(commit.clone(), entries)))
        };
        self.objects.listings.get((self.name.clone(), commit.clone()), read).await
    }

    /// A push to main would cost a call for each pull request. But a comparison stays the same unless main gains one
    /// of the pull request's commits, and one call shows that for all of them.
    async fn compare(&self, main: &CommitSha, head: &CommitSha) -> Result<Arc<Comparison>, github::Error> {
        let key = format!("comparison:{head}");
        let comparison = match self.load::<(CommitSha, Comparison)>(&key).await {
            Some((old_main, comparison)) if old_main == *main => return Ok(Arc::new(comparison)),
            Some((old_main, comparison)) if self.still_holds(&comparison, &old_main, main).await? => comparison,
            _ => self.client.compare(self.name, main, head).await?,
        };
        self.save(key, &(main, &comparison)).await;
        Ok(Arc::new(comparison))
    }

    async fn still_holds(
        &self,
        comparison: &Comparison,
        old: &CommitSha,
        new: &CommitSha,
    ) -> Result<bool, github::Error> {
        let read = async {
            match self.client.compare(self.name, old, new).await {
                Ok(step) => Ok((step.merge_base == *old).then(|| Arc::new(step.commits.into_iter().collect()))),
                Err(github::Error::Refused { .. } | github::Error::TooManyPages { .. }) => Ok(None),
                Err(error) => Err(error),
            }
        };
        let gained = self.objects.new_commits.get((self.name.clone(), old.clone(), new.clone()), read).await?;
        Ok(gained.is_some_and(|gained| !comparison.commits.iter().any(|commit| gained.contains(commit))))
    }

    async fn load<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let mut found = self.objects.store.as_ref()?.load(self.name, vec![key.to_owned()]).await;
        serde_json::from_slice(&found.remove(key)?).ok()
    }

    async fn save(&self, key: String, value: &(impl Serialize + Sync)) {
        if let Some(store) = &self.objects.store
            && let Ok(json) = serde_json::to_vec(value)
        {
            store.save(self.name, vec![(key, json)]).await;
        }
    }
}
