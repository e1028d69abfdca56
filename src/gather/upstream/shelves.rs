//! Reading upstream trees and recipes, each at most once.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use futures::FutureExt;
use futures::future::{BoxFuture, try_join_all};
use tokio::sync::OnceCell;

use crate::facts::upstream::Reading;
use crate::facts::{Blob, BlobId, Blobs, Tree};
use crate::gather::memo::Memo;
use crate::gather::repository::{blob_bytes, tree_bytes};
use crate::gather::sandbox::{BlobFetch, Sandbox};
use crate::github::Client;
use crate::github::upstream::Public;
use crate::recipe::{Recipe, Repository};

pub(super) struct Caches {
    trees: Memo<(&'static str, String), Arc<Tree>>,
    blobs: Memo<BlobId, Blob>,
    /// By commit, whether it is main's, and path.
    volumes: Memo<(String, bool, String), Arc<Volume>>,
}

impl Default for Caches {
    fn default() -> Self {
        Self {
            trees: Memo::new(2, |tree| tree_bytes(tree)),
            blobs: Memo::new(8, blob_bytes),
            // What is read from a file takes a few times the room of its text.
            volumes: Memo::new(16, |volume| 6 * volume.blobs.values().map(blob_bytes).sum::<usize>()),
        }
    }
}

/// The recipe files of a repository at one commit.
#[derive(Clone)]
pub(super) struct Shelf {
    pub repository: &'static Repository,
    pub commit: String,
    pub published: bool,
    pub tree: Arc<Tree>,
}

/// A recipe, with all that is needed to read it again.
pub(super) struct Volume {
    pub reading: Reading,
    pub blobs: Blobs,
    pub recipe: Recipe,
}

impl Volume {
    /// `reading.tree` is cut down to the files that were needed.
    pub async fn read(mut reading: Reading, sandbox: &Sandbox, source: &dyn BlobFetch) -> Result<Self> {
        let (mut blobs, mut recipe) = (Blobs::new(), Recipe::new(&reading.path));
        match sandbox.read_recipes(&reading.tree, std::slice::from_ref(&reading.path), &mut blobs, source).await? {
            Ok(mut library) => recipe = library.recipes.pop().unwrap_or(recipe),
            Err(problem) => recipe.problems.push(problem),
        }
        reading.tree.files.retain(|_, id| blobs.contains_key(id));
        (recipe.repository, recipe.commit) = (reading.repository.clone(), reading.commit.clone());
        Ok(Self { reading, blobs, recipe })
    }
}

/// The upstream repositories as one verdict sees them: each main is asked for once.
pub(super) struct Shelves<'a> {
    caches: &'a Caches,
    client: &'a Client,
    sandbox: &'a Sandbox,
    mains: HashMap<&'static str, OnceCell<Option<Shelf>>>,
}

impl<'a> Shelves<'a> {
    pub fn new(caches: &'a Caches, client: &'a Client, sandbox: &'a Sandbox) -> Self {
        let mains = Repository::all().iter().map(|repository| (repository.name.as_str(), OnceCell::new()));
        Self { caches, client, sandbox, mains: mains.collect() }
    }

    pub fn api(&self, repository: &'static Repository) -> Public<'a> {
        Public { client: self.client, repository: &repository.name }
    }

    /// `None` if GitHub knows no such repository.
    pub async fn main(&self, repository: &'static Repository) -> Result<Option<Shelf>> {
        let Some(main) = self.mains.get(repository.name.as_str()) else { return Ok(None) };
        let read = || async move {
            let Some(commit) = self.api(repository).main().await? else { return anyhow::Ok(None) };
            Ok(Some(Shelf { published: true, ..self.at(repository, commit).await? }))
        };
        main.get_or_try_init(read).await.cloned()
    }

    /// Only the first root that holds recipes is listed.
    pub async fn at(&self, repository: &'static Repository, commit: String) -> Result<Shelf> {
        let list = async {
            for root in &repository.roots {
                let mut tree = self.api(repository).files(&commit, root).await?;
                tree.files.retain(|path, _| repository.is_recipe(path) || repository.is_redirects(path));
                if tree.files.keys().any(|path| repository.is_page(path)) {
                    return anyhow::Ok(Arc::new(tree));
                }
            }
            Ok(Arc::default())
        };
        let tree = self.caches.trees.get((repository.name.as_str(), commit.clone()), list).await?;
        Ok(Shelf { repository, commit, published: false, tree })
    }

    pub async fn volumes(&self, shelf: &Shelf, paths: Vec<&str>) -> Result<Vec<Arc<Volume>>> {
        try_join_all(paths.into_iter().map(|path| self.volume(shelf, path.to_owned())).collect::<Vec<_>>()).await
    }

    async fn volume(&self, shelf: &Shelf, path: String) -> Result<Arc<Volume>> {
        let key = (shelf.commit.clone(), shelf.published, path.clone());
        let read = async {
            let reading = Reading {
                repository: shelf.repository.name.clone(),
                commit: shelf.commit.clone(),
                published: shelf.published,
                path,
                tree: Tree::clone(&shelf.tree),
            };
            Volume::read(reading, self.sandbox, &self.contents(shelf)).await.map(Arc::new)
        };
        self.caches.volumes.get(key, read).await
    }

    pub fn contents(&self, shelf: &Shelf) -> Contents<'a> {
        Contents { api: self.api(shelf.repository), caches: self.caches }
    }
}

pub(super) struct Contents<'a> {
    api: Public<'a>,
    caches: &'a Caches,
}

impl Contents<'_> {
    pub async fn blob(&self, id: &BlobId) -> Result<Blob> {
        Ok(self.caches.blobs.get(id.clone(), self.api.blob(id)).await?)
    }
}

impl BlobFetch for Contents<'_> {
    fn fetch(&self, ids: Vec<BlobId>) -> BoxFuture<'_, Result<Blobs>> {
        let blobs = ids.into_iter().map(|id| async move { self.blob(&id).await.map(|blob| (id, blob)) });
        try_join_all(blobs).map(|blobs| blobs.map(Blobs::from_iter)).boxed()
    }
}
