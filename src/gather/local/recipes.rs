//! The published recipes from local clones, for Check 3 without GitHub.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use itertools::Itertools;
use jiff::Timestamp;
use tokio::sync::Mutex;

use super::{Checkout, Merged};
use crate::checks::CheckContext;
use crate::facts::upstream::RecipeSource;
use crate::facts::{Revision, Tree};
use crate::gather::sandbox::Sandbox;
use crate::gather::upstream::{LoadedRecipe, served};
use crate::launch::Engine;
use crate::recipe::{Library, RecipeRepo};

#[derive(Default)]
pub struct RecipeClones(Vec<RecipeClone>);

struct RecipeClone {
    checkout: Checkout,
    repository: &'static RecipeRepo,
    tip: Revision,
    /// Oldest first.
    history: Vec<Merged>,
    /// By commit and path.
    read: Mutex<HashMap<(String, String), Arc<LoadedRecipe>>>,
}

impl RecipeClones {
    pub fn open(dirs: &[PathBuf]) -> anyhow::Result<Self> {
        dirs.iter().map(|dir| RecipeClone::open(dir)).try_collect().map(Self)
    }

    pub fn engines(&self) -> Vec<Engine> {
        self.0.iter().map(|clone| clone.repository.engine).collect()
    }

    /// Adds the recipe of each affected model, as it was at `moment` or else as it is now.
    pub async fn add_to(
        &self,
        context: &mut CheckContext,
        moment: Option<Timestamp>,
        sandbox: &Sandbox,
    ) -> anyhow::Result<()> {
        let (served, mut library) = (served(&context.analysis, &context.policy), Library::default());
        for clone in self.0.iter().filter(|clone| served.iter().any(|(engine, _)| *engine == clone.repository.engine)) {
            let revision = clone.at(moment)?;
            let tree = recipe_files(clone.repository, &revision.tree);
            let models = served.iter().filter(|(engine, _)| *engine == clone.repository.engine);
            let paths = models.filter_map(|(_, model)| clone.repository.closest_pages(&tree, model).first().copied());
            for path in paths.unique().collect_vec() {
                let loaded = clone.recipe(&revision.commit, &tree, path, sandbox).await?;
                context.facts.upstream.sources.push(loaded.source.clone());
                library.recipes.push(loaded.recipe.clone());
            }
        }
        context.recipes = Arc::new(library);
        Ok(())
    }
}

impl RecipeClone {
    fn open(dir: &Path) -> anyhow::Result<Self> {
        let checkout = Checkout::open(dir)?;
        let branch = checkout.default_branch().unwrap_or("HEAD");
        let tip = checkout.revision(&checkout.commit(branch)?)?;
        // A Markdown file in a folder is a legacy vLLM recipe, and any repository has one.
        let is_telling =
            |path: &&String| !path.ends_with(".md") || path.matches('/').count() > 2 && path.contains("cookbook/");
        let pages =
            |own: &&RecipeRepo| tip.tree.files.keys().filter(is_telling).filter(|path| own.is_page(path)).count();
        let by_remote = RecipeRepo::named(&checkout.remote_name());
        let repository =
            by_remote.or_else(|| RecipeRepo::all().iter().rev().filter(|own| pages(own) > 0).max_by_key(pages));
        let current = RecipeRepo::all().iter().filter(|own| !own.retired).map(|own| &own.name).join(" or ");
        let repository =
            repository.with_context(|| format!("{} has no recipes; give a clone of {current}", dir.display()))?;
        Ok(Self { history: checkout.history(branch)?, checkout, repository, tip, read: Mutex::default() })
    }

    fn at(&self, moment: Option<Timestamp>) -> anyhow::Result<Revision> {
        let first_later = moment.and_then(|moment| self.history.iter().find(|merged| merged.at > moment));
        first_later.map_or_else(|| Ok(self.tip.clone()), |later| self.checkout.revision(&later.parent))
    }

    async fn recipe(
        &self,
        commit: &str,
        tree: &Tree,
        path: &str,
        sandbox: &Sandbox,
    ) -> anyhow::Result<Arc<LoadedRecipe>> {
        let key = (commit.to_owned(), path.to_owned());
        if let Some(loaded) = self.read.lock().await.get(&key) {
            return Ok(loaded.clone());
        }
        // A retired repository is the one that was asked for here, so it counts as the current one.
        let repository = RecipeRepo::current(self.repository.engine).unwrap_or(self.repository).name.clone();
        let source = RecipeSource {
            repository,
            commit: key.0.clone(),
            published: true,
            path: key.1.clone(),
            tree: tree.clone(),
        };
        let mut loaded = LoadedRecipe::read(source, sandbox, &self.checkout).await?;
        loaded.recipe.repository = self.repository.name.clone();
        Ok(self.read.lock().await.entry(key).or_insert(Arc::new(loaded)).clone())
    }
}

fn recipe_files(repository: &RecipeRepo, tree: &Tree) -> Tree {
    let files = tree.files.iter().filter(|(path, _)| repository.is_recipe(path));
    Tree { files: files.map(|(path, id)| (path.clone(), id.clone())).collect(), ..Tree::default() }
}
