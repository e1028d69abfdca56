//! Resolving each form of link to its recipes.

use std::sync::Arc;

use anyhow::Result;
use futures::TryFutureExt;
use futures::future::{BoxFuture, Shared};
use itertools::Itertools;

use super::Followed;
use super::cache::{LoadedRecipe, RecipeRepoSnapshot, RecipeRepos};
use crate::facts::upstream::State;
use crate::launch::Engine;
use crate::recipe::RecipeRepo;
use crate::recipe::links::Target;
use crate::recipe::repository::{closest, redirected, title};

/// How many recipes are read when only their names can tell which is wanted.
const MAX_GUESSES: usize = 3;

pub(super) struct Follower<'a> {
    pub repos: RecipeRepos<'a>,
    /// The engines and checkpoints that need a recipe, once the pull request has been analysed.
    pub served: Shared<BoxFuture<'a, Vec<(Engine, String)>>>,
}

impl Follower<'_> {
    pub async fn follow(&self, target: &Target) -> Result<Followed> {
        match target {
            Target::Pull(repository, number) => self.pull(repository, *number).await,
            Target::File(repository, revision_and_path) => self.file(repository, revision_and_path).await,
            Target::Page(places) => self.page(places).await,
            Target::Other(_) => without_recipes(State::NotARecipe),
            Target::Fork(_) => without_recipes(State::Fork),
            Target::Foreign(_) => without_recipes(State::Foreign),
        }
    }

    /// The published recipe named most like a checkpoint. It is only a hint, so an outage gives none.
    pub async fn recipe_for(
        &self,
        engine: Engine,
        checkpoint: &str,
        linked: &[Arc<LoadedRecipe>],
    ) -> Vec<Arc<LoadedRecipe>> {
        let read = async {
            let snapshot = self.repos.main(RecipeRepo::current(engine)?).await.ok()??;
            let path = *snapshot.repository.closest_pages(&snapshot.tree, checkpoint).first()?;
            self.repos.recipes(&snapshot, vec![path]).await.ok()
        };
        let is_it = |loaded: &Arc<LoadedRecipe>| {
            let recipe = &loaded.recipe;
            loaded.source.published && recipe.engine == engine && recipe.serves(checkpoint) && !recipe.is_legacy()
        };
        if linked.iter().any(is_it) { Vec::new() } else { read.await.unwrap_or_default() }
    }

    async fn pull(&self, repository: &'static RecipeRepo, number: u64) -> Result<Followed> {
        let api = self.repos.api(repository);
        let (pull, changed, main) = futures::try_join!(
            api.pull(number).err_into(),
            api.changed_paths(number).err_into(),
            self.repos.main(repository)
        )?;
        let (Some(pull), Some(main)) = (pull, main) else { return without_recipes(State::Dead) };
        let changed = changed.into_iter().filter(|path| repository.is_recipe(path)).collect_vec();
        if pull.is_open() {
            let head = self.repos.at(repository, pull.head.sha).await?;
            let recipes = self.changed_recipes(&head, &changed).await?;
            return Ok((State::Open { commit: head.commit, paths: paths(&recipes) }, recipes));
        }
        if !pull.is_merged() {
            return without_recipes(State::Closed);
        }
        if changed.is_empty() {
            return without_recipes(State::ChangesNoRecipe);
        }
        Ok(published(self.changed_recipes(&main, &changed).await?))
    }

    /// Of a change to many recipes, only those named like the affected models are read.
    async fn changed_recipes(
        &self,
        snapshot: &RecipeRepoSnapshot,
        changed: &[String],
    ) -> Result<Vec<Arc<LoadedRecipe>>> {
        let mut paths =
            changed.iter().filter_map(|path| snapshot.repository.locate(&snapshot.tree, path)).collect_vec();
        if paths.len() > MAX_GUESSES {
            let served = self.served.clone().await;
            let alike =
                served.iter().flat_map(|(_, name)| closest(paths.iter().copied(), name).into_iter().take(MAX_GUESSES));
            let alike = alike.unique().collect_vec();
            paths = if alike.is_empty() { paths.into_iter().take(1).collect() } else { alike };
        }
        self.pages_of(snapshot, paths).await
    }

    /// A snippet resolves to the page that imports it, or to itself if none is found.
    async fn pages_of(&self, snapshot: &RecipeRepoSnapshot, paths: Vec<&str>) -> Result<Vec<Arc<LoadedRecipe>>> {
        let (pages, snippets): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| snapshot.repository.is_page(path));
        let mut recipes = self.repos.recipes(snapshot, pages).await?;
        for snippet in snippets {
            let imports_it = |loaded: &Arc<LoadedRecipe>| loaded.recipe.imports.iter().any(|path| path == snippet);
            let mut guesses =
                snapshot.repository.closest_pages(&snapshot.tree, title(snippet)).into_iter().take(MAX_GUESSES);
            while !recipes.iter().any(imports_it) {
                let Some(page) = guesses.next() else {
                    recipes.extend(self.repos.recipes(snapshot, vec![snippet]).await?);
                    break;
                };
                recipes.extend(self.repos.recipes(snapshot, vec![page]).await?.into_iter().filter(imports_it));
            }
        }
        Ok(recipes)
    }

    async fn file(&self, repository: &'static RecipeRepo, revision_and_path: &str) -> Result<Followed> {
        let Some(main) = self.repos.main(repository).await? else { return without_recipes(State::Dead) };
        let cuts = revision_and_path.match_indices('/').map(|(cut, _)| revision_and_path.split_at(cut));
        let cuts = cuts.map(|(revision, path)| (revision, path.trim_start_matches('/')));
        let cuts = cuts.filter(|(_, path)| repository.is_recipe(path));
        let on_main = |path| repository.find(&main.tree, repository.relative(path)?);
        let Some((revision, path)) = cuts.min_by_key(|(_, path)| on_main(path).is_none()) else {
            return without_recipes(State::NotARecipe);
        };
        let is_main = ["main", "HEAD"].contains(&revision);
        let contained = if is_main { Some(true) } else { self.repos.api(repository).contains(revision).await? };
        match (contained, on_main(path)) {
            (Some(true), Some(path)) => Ok(published(self.pages_of(&main, vec![path]).await?)),
            (Some(true), None) if !is_main => without_recipes(State::Removed),
            (Some(false), _) => without_recipes(State::Unmerged),
            _ => without_recipes(State::Dead),
        }
    }

    async fn page(&self, places: &[(&'static RecipeRepo, String)]) -> Result<Followed> {
        for (repository, page) in places {
            let Some(main) = self.repos.main(repository).await? else { continue };
            let path = match repository.find(&main.tree, page) {
                Some(path) => Some(path),
                None => self.redirect(&main, page).await?.and_then(|page| repository.find(&main.tree, &page)),
            };
            let recipes = match path {
                Some(path) => self.repos.recipes(&main, vec![path]).await?,
                None => self.with_variant(&main, page).await?,
            };
            if !recipes.is_empty() {
                return Ok(published(recipes));
            }
        }
        without_recipes(State::Dead)
    }

    async fn redirect(&self, main: &RecipeRepoSnapshot, page: &str) -> Result<Option<String>> {
        let file = main.tree.files.iter().find(|(path, _)| main.repository.is_redirects(path));
        let Some((_, id)) = file else { return Ok(None) };
        Ok(self.repos.contents(main).blob(id).await?.text().and_then(|json| redirected(json, page)))
    }

    /// The vLLM site also has a page for each variant's checkpoint.
    async fn with_variant(&self, main: &RecipeRepoSnapshot, page: &str) -> Result<Vec<Arc<LoadedRecipe>>> {
        let Some((folder, checkpoint)) = page.split_once('/') else { return Ok(Vec::new()) };
        let mut guesses = main.repository.closest_pages(&main.tree, checkpoint);
        guesses.retain(|path| path.starts_with(&format!("{folder}/")));
        guesses.truncate(MAX_GUESSES);
        let mut recipes = self.repos.recipes(main, guesses).await?;
        recipes
            .retain(|loaded| loaded.recipe.checkpoints().iter().any(|served| served.eq_ignore_ascii_case(checkpoint)));
        Ok(recipes)
    }
}

fn without_recipes(state: State) -> Result<Followed> {
    Ok((state, Vec::new()))
}

fn paths(recipes: &[Arc<LoadedRecipe>]) -> Vec<String> {
    recipes.iter().map(|loaded| loaded.source.path.clone()).collect()
}

fn published(recipes: Vec<Arc<LoadedRecipe>>) -> Followed {
    let commit = recipes.first().map(|loaded| loaded.source.commit.clone());
    (commit.map_or(State::Removed, |commit| State::Published { commit, paths: paths(&recipes) }), recipes)
}
