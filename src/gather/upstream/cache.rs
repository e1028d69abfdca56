//! Reading upstream trees and recipes, each at most once.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use futures::FutureExt;
use futures::future::{BoxFuture, try_join_all};
use tokio::sync::OnceCell;

use crate::facts::upstream::RecipeSource;
use crate::facts::{Blob, BlobId, Blobs, Tree};
use crate::gather::cache::ByteCache;
use crate::gather::repository::{blob_bytes, tree_bytes};
use crate::gather::sandbox::{BlobFetch, Sandbox};
use crate::github::Client;
use crate::github::upstream::Public;
use crate::recipe::{Recipe, RecipeRepo};

pub(super) struct Caches {
    trees: ByteCache<(&'static str, String), Arc<Tree>>,
    blobs: ByteCache<BlobId, Blob>,
    /// By commit, whether it is main's, and path.
    recipes: ByteCache<(String, bool, String), Arc<LoadedRecipe>>,
}

impl Default for Caches {
    fn default() -> Self {
        Self {
            trees: ByteCache::new(2, |tree| tree_bytes(tree)),
            blobs: ByteCache::new(8, blob_bytes),
            // What is read from a file takes a few times the room of its text.
            recipes: ByteCache::new(16, |loaded| 6 * loaded.blobs.values().map(blob_bytes).sum::<usize>()),
        }
    }
}

/// The recipe files of a repository at one commit.
#[derive(Clone)]
pub(super) struct RecipeRepoSnapshot {
    pub repository: &'static RecipeRepo,
    pub commit: String,
    pub published: bool,
    pub tree: Arc<Tree>,
}

/// A recipe, with all that is needed to read it again.
pub struct LoadedRecipe {
    pub source: RecipeSource,
    pub blobs: Blobs,
    pub recipe: Recipe,
}

impl LoadedRecipe {
    /// `source.tree` is cut down to the files that were needed.
    pub async fn read(mut source: RecipeSource, sandbox: &Sandbox, fetch: &dyn BlobFetch) -> Result<Self> {
        let (mut blobs, mut recipe) = (Blobs::new(), Recipe::new(&source.path));
        match sandbox
            .read_recipes(&source.tree, std::slice::from_ref(&source.path), source.published, &mut blobs, fetch)
            .await?
        {
            Ok(mut library) => recipe = library.recipes.pop().unwrap_or(recipe),
            Err(problem) => recipe.problems.push(problem),
        }
        source.tree.files.retain(|_, id| blobs.contains_key(id));
        (recipe.repository, recipe.commit) = (source.repository.clone(), source.commit.clone());
        Ok(Self { source, blobs, recipe })
    }
}

/// The upstream repositories as one verdict sees them: each main is asked for once.
pub(super) struct RecipeRepos<'a> {
    caches: &'a Caches,
    client: &'a Client,
    sandbox: &'a Sandbox,
    mains: HashMap<&'static str, OnceCell<Option<RecipeRepoSnapshot>>>,
}

impl<'a> RecipeRepos<'a> {
    pub fn new(caches: &'a Caches, client: &'a Client, sandbox: &'a Sandbox) -> Self {
        let mains = RecipeRepo::all().iter().map(|repository| (repository.name.as_str(), OnceCell::new()));
        Self { caches, client, sandbox, mains: mains.collect() }
    }

    pub fn api(&self, repository: &'static RecipeRepo) -> Public<'a> {
        Public { client: self.client, repository: &repository.name }
    }

    /// `None` if GitHub knows no such repository.
    pub async fn main(&self, repository: &'static RecipeRepo) -> Result<Option<RecipeRepoSnapshot>> {
        let Some(main) = self.mains.get(repository.name.as_str()) else { return Ok(None) };
        let read = || async move {
            let Some(commit) = self.api(repository).main().await? else { return anyhow::Ok(None) };
            Ok(Some(RecipeRepoSnapshot { published: true, ..self.at(repository, commit).await? }))
        };
        main.get_or_try_init(read).await.cloned()
    }

    /// Only the first root that holds recipes is listed.
    pub async fn at(&self, repository: &'static RecipeRepo, commit: String) -> Result<RecipeRepoSnapshot> {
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
        Ok(RecipeRepoSnapshot { repository, commit, published: false, tree })
    }

    pub async fn recipes(&self, snapshot: &RecipeRepoSnapshot, paths: Vec<&str>) -> Result<Vec<Arc<LoadedRecipe>>> {
        try_join_all(paths.into_iter().map(|path| self.recipe(snapshot, path.to_owned())).collect::<Vec<_>>()).await
    }

    async fn recipe(&self, snapshot: &RecipeRepoSnapshot, path: String) -> Result<Arc<LoadedRecipe>> {
        let key = (snapshot.commit.clone(), snapshot.published, path.clone());
        let read = async {
            let source = RecipeSource {
                repository: snapshot.repository.name.clone(),
                commit: snapshot.commit.clone(),
                published: snapshot.published,
                path,
                tree: Tree::clone(&snapshot.tree),
            };
            LoadedRecipe::read(source, self.sandbox, &self.contents(snapshot)).await.map(Arc::new)
        };
        self.caches.recipes.get(key, read).await
    }

    pub fn contents(&self, snapshot: &RecipeRepoSnapshot) -> Contents<'a> {
        Contents { api: self.api(snapshot.repository), caches: self.caches }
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
