//! Following the links of a sign-off to upstream recipes, through the GitHub API alone.

mod cache;
mod follow;

use std::sync::Arc;

use futures::FutureExt;
use futures::future::join_all;
use itertools::Itertools;

use super::sandbox::Sandbox;
use crate::analysis::Analysis;
use crate::checks::{self, CheckContext, Outcome};
use crate::facts::upstream::{Link, State, Upstream};
use crate::github::Client;
use crate::launch::Engine;
use crate::policy::{CheckId, Policy, Severity};
use crate::recipe::links::{self, Reference, Target};
use crate::recipe::{self, Library, RecipeRepo};
pub(super) use cache::LoadedRecipe;
use cache::{Caches, RecipeRepos};
use follow::Follower;

/// Each link costs calls, and no real sign-off has this many.
const MAX_LINKS: usize = 12;

/// Caches immutable data: trees by commit, files by id, and the recipes read from them.
#[derive(Default)]
pub struct Resolver {
    caches: Caches,
}

impl Resolver {
    /// What upstream says about the links in `detail`, and the recipes named for the affected models, which serve as
    /// hints. An error is an outage that matters to Check 3.
    pub async fn resolve(
        &self,
        client: &Client,
        sandbox: &Sandbox,
        detail: Option<&str>,
        thread: &[&str],
        launches: impl Future<Output = Option<(Arc<Analysis>, Arc<Policy>)>> + Send,
    ) -> anyhow::Result<(Upstream, Arc<Library>)> {
        let launches = launches.boxed().shared();
        let served = launches
            .clone()
            .map(|found| found.map(|(analysis, policy)| served(&analysis, &policy)).unwrap_or_default());
        let follower =
            Follower { repos: RecipeRepos::new(&self.caches, client, sandbox), served: served.boxed().shared() };

        let mut references = links::references(detail.unwrap_or_default());
        references.sort_by_key(|reference| !reference.names_a_recipe());
        references.truncate(MAX_LINKS);
        let followed = join_all(references.iter().map(|reference| follower.follow(&reference.target)));
        let (followed, served) = futures::join!(followed, follower.served.clone());
        if served.is_empty() {
            return Ok(Default::default());
        }

        let template =
            launches.await.and_then(|(analysis, _)| Some(analysis.documents.template.as_ref()?.text.clone()));
        let of_template = links::references(&template.unwrap_or_default());
        let is_own = |reference: &Reference| of_template.iter().all(|other| other.address != reference.address);

        let (mut upstream, mut recipes) = (Upstream::default(), Vec::new());
        for (Reference { address, target }, result) in references.into_iter().zip(followed).filter(|(it, _)| is_own(it))
        {
            match result {
                Ok((state, found)) => {
                    let repository = found.first().map_or(target.repository(), |loaded| &loaded.source.repository);
                    upstream.links.push(Link { address, repository: repository.to_owned(), state });
                    recipes.extend(found);
                }
                Err(outage) if serves_any(&target, &served) => {
                    return Err(outage.context(format!("could not read the recipes of {}", target.repository())));
                }
                Err(_) => {}
            }
        }
        let hints = served.iter().map(|(engine, checkpoint)| follower.recipe_for(*engine, checkpoint, &recipes));
        let hints = join_all(hints).await;
        recipes.extend(hints.into_iter().flatten());

        let elsewhere = thread.iter().rev().flat_map(|comment| links::references(comment)).filter(|reference| {
            is_specific(reference)
                && is_own(reference)
                && serves_any(&reference.target, &served)
                && upstream.links.iter().all(|link| link.address != reference.address)
        });
        upstream.elsewhere = elsewhere.map(|reference| reference.address).unique().take(MAX_LINKS).collect();

        let mut library = Library::default();
        for loaded in recipes.iter().unique_by(|loaded| (&loaded.source.commit, &loaded.source.path)) {
            upstream.sources.push(loaded.source.clone());
            upstream.blobs.extend(loaded.blobs.clone());
            library.recipes.push(loaded.recipe.clone());
        }
        Ok((upstream, Arc::new(library)))
    }

    /// Check 3 as it would be if a sign-off linked `link`.
    pub async fn compare(
        &self,
        client: &Client,
        sandbox: &Sandbox,
        context: &CheckContext,
        link: &str,
    ) -> anyhow::Result<Outcome> {
        let mut policy = Policy::clone(&context.policy);
        policy.checks.remove(CheckId::Recipe.as_str());
        let launches = std::future::ready(Some((context.analysis.clone(), Arc::new(policy))));
        let (upstream, library) = self.resolve(client, sandbox, Some(link), &[], launches).await?;
        Ok(checks::recipe::compare(context, &upstream, &library))
    }
}

/// The text whose links count for a sign-off: its detail section, and each link to a recipe elsewhere in it. The other
/// links of its items are those of some version of the template.
pub fn linking_text(body: &str, detail: &str) -> String {
    let is_meant = |reference: &Reference| is_specific(reference) || matches!(reference.target, Target::Fork(_));
    let elsewhere = links::references(body.trim_end().strip_suffix(detail).unwrap_or(body));
    elsewhere.into_iter().filter(is_meant).map(|reference| reference.address.url).chain([detail.to_owned()]).join("\n")
}

/// Whether a link can lead to one model's recipe, unlike a link to a folder or a site's front page.
fn is_specific(reference: &Reference) -> bool {
    match &reference.target {
        Target::File(repository, path) => {
            path.match_indices('/').any(|(cut, _)| repository.is_recipe(&path[cut + 1..]))
        }
        _ => reference.names_a_recipe(),
    }
}

/// Reads the recipes of stored facts again, offline.
pub async fn reread(upstream: &Upstream, sandbox: &Sandbox) -> anyhow::Result<Library> {
    let mut library = Library::default();
    for source in &upstream.sources {
        library.recipes.push(LoadedRecipe::read(source.clone(), sandbox, &upstream.blobs).await?.recipe);
    }
    Ok(library)
}

/// The engines and models that need a recipe.
pub(super) fn served(analysis: &Analysis, policy: &Policy) -> Vec<(Engine, String)> {
    if policy.severity(CheckId::Recipe) == Severity::Off {
        return Vec::new();
    }
    let deployments = recipe::subjects(&analysis.launches, policy).into_iter().map(|subject| subject.deployment);
    deployments.map(|deployment| (deployment.engine, deployment.model().to_owned())).unique().collect()
}

fn serves_any(target: &Target, served: &[(Engine, String)]) -> bool {
    let repository = RecipeRepo::named(target.repository());
    repository.is_some_and(|repository| served.iter().any(|(engine, _)| *engine == repository.engine))
}

/// What a link leads to, and the recipes that were read on the way.
type Followed = (State, Vec<Arc<LoadedRecipe>>);
