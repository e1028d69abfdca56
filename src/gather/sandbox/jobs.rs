//! What the parent can ask of a child.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Context;

use super::protocol::Job;
use super::{BlobFetch, LimitExceeded, Sandbox};
use crate::analysis::{Analysis, PackedAnalysis};
use crate::facts::{BlobId, Blobs, Snapshot, Tree};
use crate::launch::config::Entry;
use crate::launch::config::publications::Publications;
use crate::launch::listing::Listing;
use crate::policy::Policy;
use crate::recipe::Library;
use crate::syntax::{Location, Problem};

impl Sandbox {
    /// Adds every file that the analysis read to `snapshot.blobs`.
    pub async fn analyse(
        &self,
        snapshot: &mut Snapshot,
        policy: &Policy,
        description: &str,
        source: &dyn BlobFetch,
    ) -> anyhow::Result<Analysis> {
        let Snapshot { main, base, head, changes, blobs, searches } = snapshot;
        let job = |on_two_threads| {
            let (main, base) = (main.clone(), base.clone());
            let bare = Snapshot {
                main,
                base,
                head: head.clone(),
                changes: changes.clone(),
                blobs: Blobs::new(),
                searches: searches.clone(),
            };
            Job::Analyse {
                snapshot: Box::new(bare),
                policy: Box::new(policy.clone()),
                description: description.to_owned(),
                on_two_threads,
            }
        };
        let mut answer = self.run::<PackedAnalysis>(&job(self.on_two_threads), blobs, source).await?;
        // Only on one thread is the file that was read last the one that hit the limit.
        if answer.is_err() && self.on_two_threads {
            answer = self.run(&job(false), blobs, source).await?;
        }
        match answer {
            Ok(packed) => packed.unpack().context("the analysis gave an unreadable answer"),
            Err(exceeded) => {
                let changed = changes.iter().filter_map(|change| Some((&change.path, change.after.as_ref()?)));
                let suspect = exceeded.last_read_of(changed).or_else(|| exceeded.last_read_of(&head.tree.files));
                let path = suspect.or(changes.first().map(|change| change.path.as_str()));
                Ok(Analysis::stopped(exceeded.in_file(path)))
            }
        }
    }

    pub async fn list_launches(
        &self,
        tree: &Arc<Tree>,
        policy: &Policy,
        keys: Vec<String>,
        source: &dyn BlobFetch,
    ) -> anyhow::Result<Result<Listing, Problem>> {
        let job = Job::ListLaunches { tree: tree.clone(), policy: Box::new(policy.clone()), keys };
        Ok(self.run(&job, &mut Blobs::new(), source).await?.map_err(|exceeded| {
            let path = exceeded.last_read_of(&tree.files);
            exceeded.in_file(path)
        }))
    }

    pub async fn read_recipes(
        &self,
        tree: &Tree,
        paths: &[String],
        is_published: bool,
        blobs: &mut Blobs,
        source: &dyn BlobFetch,
    ) -> anyhow::Result<Result<Library, Problem>> {
        let job = Job::ReadRecipes { tree: Arc::new(tree.clone()), paths: paths.to_vec(), is_published };
        Ok(self.run(&job, blobs, source).await?.map_err(|exceeded| {
            let path = exceeded.last_read_of(&tree.files).or(paths.first().map(String::as_str));
            exceeded.in_file(path)
        }))
    }

    /// For each pair of changelogs, the entries that the second adds. `None` where that cannot be read.
    pub async fn new_changelog_entries(
        &self,
        pairs: Vec<(Arc<str>, Arc<str>)>,
    ) -> anyhow::Result<Vec<Option<Vec<String>>>> {
        let count = pairs.len();
        let answer = self.run(&Job::NewChangelogEntries { pairs }, &mut Blobs::new(), &Blobs::new()).await?;
        Ok(answer.unwrap_or_else(|_| vec![None; count]))
    }

    /// See [`crate::launch::removals::only_removals`]. None, if the child hits a limit.
    pub async fn only_removals(
        &self,
        trees: [Arc<Tree>; 4],
        policy: &Policy,
        paths: Vec<String>,
        source: &dyn BlobFetch,
    ) -> anyhow::Result<Vec<String>> {
        let job = Job::FindRemovals { trees, policy: Box::new(policy.clone()), paths };
        Ok(self.run(&job, &mut Blobs::new(), source).await?.unwrap_or_default())
    }

    /// None, if the child hits a limit.
    pub async fn read_publications(
        &self,
        snapshot: &Snapshot,
        policy: &Policy,
        pull: u64,
        source: &dyn BlobFetch,
    ) -> anyhow::Result<Publications> {
        let is_read = |path: &str| path == policy.paths.changelog || policy.paths.is_master(path);
        let trees = [&snapshot.main, &snapshot.base, &snapshot.head].map(|side| {
            let files = side.tree.files.iter().filter(|(path, _)| is_read(path));
            Tree { files: files.map(|(path, id)| (path.clone(), id.clone())).collect(), ..Tree::default() }
        });
        let job = Job::ReadPublications { trees, policy: Box::new(policy.clone()), pull };
        Ok(self.run(&job, &mut Blobs::new(), source).await?.unwrap_or_default())
    }

    /// The entries with these keys, of those master configs that are in `tree` and can be read.
    pub async fn read_masters(
        &self,
        tree: Tree,
        policy: &Policy,
        keys: Vec<String>,
        source: &dyn BlobFetch,
    ) -> anyhow::Result<Vec<Entry>> {
        let job = Job::ReadMasters { tree: tree.into(), policy: Box::new(policy.clone()), keys };
        Ok(self.run(&job, &mut Blobs::new(), source).await?.unwrap_or_default())
    }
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
