//! Who is in the teams that CODEOWNERS names, and which of its owners cannot sign.

use std::collections::BTreeMap;

use futures::future::try_join_all;
use itertools::Itertools;

use super::{Cause, GatherContext};
use crate::facts::RepoName;
use crate::facts::ownership::{self, Membership, OwnerProblem, OwnerRequirement, is_team};
use crate::github::reads::Permission;
use crate::github::{self, Client};
use crate::policy::Policy;

/// Teams are asked about only where a signer is not named, so that an unreadable team harms nobody who is.
pub(super) async fn memberships(
    context: &GatherContext<'_>,
    requirements: &[OwnerRequirement],
    signers: &[&str],
) -> Result<Vec<Membership>, Cause> {
    let named = |requirement: &OwnerRequirement, login: &str| requirement.is_met_by(login, &[]);
    let mut questions = Vec::new();
    for login in signers {
        // Whoever is not yet known to be an owner may be the one whose sign-off is judged.
        let known_owner = ownership::primary(requirements).any(|requirement| named(requirement, login));
        let open =
            |requirement: &&OwnerRequirement| !known_owner || !signers.iter().any(|signer| named(requirement, signer));
        let unnamed = requirements.iter().filter(|requirement| !named(requirement, login)).filter(open);
        questions.extend(unnamed.flat_map(OwnerRequirement::teams).unique().map(|team| (*login, team)));
    }
    let answers = questions.into_iter().map(|(login, team)| async move {
        let listed = context.policy.lists_member(team, login);
        let active = match listed {
            Some(true) => listed,
            _ if !is_own_team(context.repository.name, team) => Some(false),
            _ => context.repository.client.is_team_member(team, login).await?.or(listed),
        };
        Ok(Membership { login: login.to_owned(), team: team.clone(), active })
    });
    try_join_all(answers.collect_vec()).await
}

/// GitHub is asked only about the owners of paths that are `unmet`: signed, but not by an owner.
pub(super) async fn invalid_owners(
    context: &GatherContext<'_>,
    requirements: &[OwnerRequirement],
    unmet: impl Fn(&OwnerRequirement) -> bool,
) -> Result<BTreeMap<String, OwnerProblem>, Cause> {
    let GatherContext { repository, policy, .. } = context;
    let mut owners = Vec::new();
    for requirement in requirements {
        let is_unmet = unmet(requirement);
        let is_wanted = |owner: &&String| match is_team(owner) {
            true => is_unmet || !is_own_team(repository.name, owner),
            false => is_unmet && requirement.specific,
        };
        owners.extend(requirement.owners.iter().filter(is_wanted));
    }
    Ok(problems(repository.client, repository.name, policy, owners).await?)
}

/// Those of `owners` who cannot sign in `repository`, and why.
pub async fn problems(
    client: &Client,
    repository: &RepoName,
    policy: &Policy,
    owners: Vec<&String>,
) -> Result<BTreeMap<String, OwnerProblem>, github::Error> {
    let find = |owner: String| async move {
        let problem = match owner.strip_prefix('@') {
            None => Some(OwnerProblem::Email),
            Some(login) if !is_team(&owner) => {
                (client.permission(repository, login).await? < Permission::Write).then_some(OwnerProblem::NoWriteAccess)
            }
            Some(_) if policy.lists_member(&owner, "").is_some() => None,
            Some(_) if !is_own_team(repository, &owner) => Some(OwnerProblem::OtherOrganisation),
            Some(_) => (client.team_exists(&owner).await? == Some(false)).then_some(OwnerProblem::UnknownTeam),
        };
        Ok(problem.map(|problem| (owner, problem)))
    };
    let found: Result<_, github::Error> =
        try_join_all(owners.into_iter().unique().cloned().map(find).collect_vec()).await;
    Ok(found?.into_iter().flatten().collect())
}

fn is_own_team(repository: &RepoName, team: &str) -> bool {
    team.trim_start_matches('@').split_once('/').is_some_and(|(org, _)| org.eq_ignore_ascii_case(repository.owner()))
}
