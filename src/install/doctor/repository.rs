//! One repository's policy, read from its default branch as `serve` reads it.

use futures::future::try_join_all;
use itertools::Itertools;

use super::finding::{Finding, Topic};
use super::{owners, protection};
use crate::facts::{BlobId, Blobs, Files, Tree};
use crate::github::app::Repository;
use crate::github::registration::Registration;
use crate::github::{self, Client};
use crate::policy::{self, POLICY_PATHS, Policy, Profile};
use crate::report::plain;
use crate::syntax::codeowners;

pub async fn check(client: &Client, repository: &Repository, app: &Registration) -> Vec<Finding> {
    let topic = Topic::of("policy", &repository.full_name);
    let (tree, blobs) = match read_policy_files(client, &repository.full_name).await {
        Ok(Some(read)) => read,
        Ok(None) => return vec![topic.fail("GitHub cannot list all its files", "remove it from the installation")],
        Err(error) if error.status() == Some(409) => return vec![topic.skip("the repository is empty")],
        Err(error) => return vec![topic.request_failed(&error)],
    };
    match policy::validate(Files { tree: &tree, source: &blobs }) {
        Ok(policy) => {
            let owners =
                owners::check(client, &repository.full_name, Files { tree: &tree, source: &blobs }, &policy).await;
            let protection = protection::check(client, repository, &policy, app).await;
            [check_layout(topic, &policy, &tree)].into_iter().chain(owners).chain([protection]).collect()
        }
        Err(errors) => vec![topic.fail(
            plain(&errors.iter().join("; ")),
            "fix the file on the default branch; `signoff-gate policy check` tests it in a checkout",
        )],
    }
}

async fn read_policy_files(client: &Client, repository: &str) -> Result<Option<(Tree, Blobs)>, github::Error> {
    let (tip, repository) = (client.default_tip(repository).await?.into(), &repository.into());
    let Some(tree) = client.whole_tree(repository, &tip).await? else { return Ok(None) };
    let read = async |id: BlobId| client.blob(repository, &id).await.map(|blob| (id, blob));
    let blobs = try_join_all(tree.ids(POLICY_PATHS.iter().chain(&codeowners::PATHS)).into_iter().map(read)).await?;
    Ok(Some((tree, Blobs::from_iter(blobs))))
}

/// Whether a valid policy matches the layout of the repository.
fn check_layout(topic: Topic<'_>, policy: &Policy, tree: &Tree) -> Finding {
    let has = |path: &&str| tree.files.contains_key(*path);
    let set_layout = format!("set `profile` and `paths.configs` in {}", POLICY_PATHS[0]);
    if !policy.has_layout(tree) {
        topic.fail(format!("no master config is in {}", policy.paths.configs.join(" or ")), set_layout)
    } else if !codeowners::PATHS.iter().any(has) {
        topic.warn("the default branch has no CODEOWNERS file", "add .github/CODEOWNERS to say who may sign off")
    } else if policy.profile == Profile::Generic && !policy.sets("profile") {
        let fix = format!("{set_layout}; `profile: generic` confirms that this is intended");
        topic.warn("no benchmark layout is recognised, so most checks do not apply", fix)
    } else {
        let source = POLICY_PATHS.into_iter().find(has).unwrap_or("the built-in policy");
        topic.pass(format!("{} mode, {} profile, from {source}", policy.mode.as_str(), policy.profile.as_str()))
    }
}
