//! From each form of link to the recipes that it stands for.

use std::sync::Arc;

use anyhow::Result;
use futures::TryFutureExt;
use futures::future::{BoxFuture, Shared};
use itertools::Itertools;

use super::Followed;
use super::shelves::{Shelf, Shelves, Volume};
use crate::facts::upstream::State;
use crate::launch::Engine;
use crate::recipe::Repository;
use crate::recipe::links::Target;
use crate::recipe::repository::{closest, redirected, title};

/// How many recipes are read when only their names can tell which is wanted.
const GUESSES: usize = 3;

pub(super) struct Follower<'a> {
    pub shelves: Shelves<'a>,
    /// The engines and checkpoints that need a recipe, once the pull request has been analysed.
    pub served: Shared<BoxFuture<'a, Vec<(Engine, String)>>>,
}

impl Follower<'_> {
    pub async fn follow(&self, target: &Target) -> Result<Followed> {
        match target {
            Target::Pull(repository, number) => self.pull(repository, *number).await,
            Target::File(repository, revision_and_path) => self.file(repository, revision_and_path).await,
            Target::Page(places) => self.page(places).await,
            Target::Other(_) => nothing(State::NotARecipe),
            Target::Fork(_) => nothing(State::Fork),
            Target::Foreign(_) => nothing(State::Foreign),
        }
    }

    /// The published recipe named most like a checkpoint. It is only a hint, so an outage gives none.
    pub async fn recipe_for(&self, engine: Engine, checkpoint: &str, linked: &[Arc<Volume>]) -> Vec<Arc<Volume>> {
        let read = async {
            let shelf = self.shelves.main(Repository::current(engine)?).await.ok()??;
            let path = *shelf.repository.closest_pages(&shelf.tree, checkpoint).first()?;
            self.shelves.volumes(&shelf, vec![path]).await.ok()
        };
        let is_it = |volume: &Arc<Volume>| {
            let recipe = &volume.recipe;
            volume.reading.published && recipe.engine == engine && recipe.serves(checkpoint) && !recipe.is_legacy()
        };
        if linked.iter().any(is_it) { Vec::new() } else { read.await.unwrap_or_default() }
    }

    async fn pull(&self, repository: &'static Repository, number: u64) -> Result<Followed> {
        let api = self.shelves.api(repository);
        let (pull, changed, main) = futures::try_join!(
            api.pull(number).err_into(),
            api.changed_paths(number).err_into(),
            self.shelves.main(repository)
        )?;
        let (Some(pull), Some(main)) = (pull, main) else { return nothing(State::Dead) };
        let changed = changed.into_iter().filter(|path| repository.is_recipe(path)).collect_vec();
        if pull.is_open() {
            let head = self.shelves.at(repository, pull.head.sha).await?;
            let volumes = self.changed_recipes(&head, &changed).await?;
            return Ok((State::Open { commit: head.commit, paths: paths(&volumes) }, volumes));
        }
        if !pull.is_merged() {
            return nothing(State::Closed);
        }
        if changed.is_empty() {
            return nothing(State::ChangesNoRecipe);
        }
        Ok(published(self.changed_recipes(&main, &changed).await?))
    }

    /// Of a change to many recipes, only those named like the affected models are read.
    async fn changed_recipes(&self, shelf: &Shelf, changed: &[String]) -> Result<Vec<Arc<Volume>>> {
        let mut paths = changed.iter().filter_map(|path| shelf.repository.locate(&shelf.tree, path)).collect_vec();
        if paths.len() > GUESSES {
            let served = self.served.clone().await;
            let alike =
                served.iter().flat_map(|(_, name)| closest(paths.iter().copied(), name).into_iter().take(GUESSES));
            let alike = alike.unique().collect_vec();
            paths = if alike.is_empty() { paths.into_iter().take(1).collect() } else { alike };
        }
        self.pages_of(shelf, paths).await
    }

    /// A snippet stands for the page that imports it, or for itself if none is found.
    async fn pages_of(&self, shelf: &Shelf, paths: Vec<&str>) -> Result<Vec<Arc<Volume>>> {
        let (pages, snippets): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| shelf.repository.is_page(path));
        let mut volumes = self.shelves.volumes(shelf, pages).await?;
        for snippet in snippets {
            let imports_it = |volume: &Arc<Volume>| volume.recipe.imports.iter().any(|path| path == snippet);
            let mut guesses = shelf.repository.closest_pages(&shelf.tree, title(snippet)).into_iter().take(GUESSES);
            while !volumes.iter().any(imports_it) {
                let Some(page) = guesses.next() else {
                    volumes.extend(self.shelves.volumes(shelf, vec![snippet]).await?);
                    break;
                };
                volumes.extend(self.shelves.volumes(shelf, vec![page]).await?.into_iter().filter(imports_it));
            }
        }
        Ok(volumes)
    }

    async fn file(&self, repository: &'static Repository, revision_and_path: &str) -> Result<Followed> {
        let Some(main) = self.shelves.main(repository).await? else { return nothing(State::Dead) };
        let cuts = revision_and_path.match_indices('/').map(|(cut, _)| revision_and_path.split_at(cut));
        let cuts = cuts.map(|(revision, path)| (revision, path.trim_start_matches('/')));
        let cuts = cuts.filter(|(_, path)| repository.is_recipe(path));
        let on_main = |path| repository.find(&main.tree, repository.relative(path)?);
        let Some((revision, path)) = cuts.min_by_key(|(_, path)| on_main(path).is_none()) else {
            return nothing(State::NotARecipe);
        };
        let is_main = ["main", "HEAD"].contains(&revision);
        let contained = if is_main { Some(true) } else { self.shelves.api(repository).contains(revision).await? };
        match (contained, on_main(path)) {
            (Some(true), Some(path)) => Ok(published(self.pages_of(&main, vec![path]).await?)),
            (Some(true), None) if !is_main => nothing(State::Removed),
            (Some(false), _) => nothing(State::Unmerged),
            _ => nothing(State::Dead),
        }
    }

    async fn page(&self, places: &[(&'static Repository, String)]) -> Result<Followed> {
        for (repository, page) in places {
            let Some(main) = self.shelves.main(repository).await? else { continue };
            let path = match repository.find(&main.tree, page) {
                Some(path) => Some(path),
                None => self.redirect(&main, page).await?.and_then(|page| repository.find(&main.tree, &page)),
            };
            let volumes = match path {
                Some(path) => self.shelves.volumes(&main, vec![path]).await?,
                None => self.with_variant(&main, page).await?,
            };
            if !volumes.is_empty() {
                return Ok(published(volumes));
            }
        }
        nothing(State::Dead)
    }

    async fn redirect(&self, main: &Shelf, page: &str) -> Result<Option<String>> {
        let file = main.tree.files.iter().find(|(path, _)| main.repository.is_redirects(path));
        let Some((_, id)) = file else { return Ok(None) };
        Ok(self.shelves.contents(main).blob(id).await?.text().and_then(|json| redirected(json, page)))
    }

    /// The vLLM site also has a page for each variant's checkpoint.
    async fn with_variant(&self, main: &Shelf, page: &str) -> Result<Vec<Arc<Volume>>> {
        let Some((folder, checkpoint)) = page.split_once('/') else { return Ok(Vec::new()) };
        let mut guesses = main.repository.closest_pages(&main.tree, checkpoint);
        guesses.retain(|path| path.starts_with(&format!("{folder}/")));
        guesses.truncate(GUESSES);
        let mut volumes = self.shelves.volumes(main, guesses).await?;
        volumes
            .retain(|volume| volume.recipe.checkpoints().iter().any(|served| served.eq_ignore_ascii_case(checkpoint)));
        Ok(volumes)
    }
}

fn nothing(state: State) -> Result<Followed> {
    Ok((state, Vec::new()))
}

fn paths(volumes: &[Arc<Volume>]) -> Vec<String> {
    volumes.iter().map(|volume| volume.reading.path.clone()).collect()
}

fn published(volumes: Vec<Arc<Volume>>) -> Followed {
    let commit = volumes.first().map(|volume| volume.reading.commit.clone());
    (commit.map_or(State::Removed, |commit| State::Published { commit, paths: paths(&volumes) }), volumes)
}
