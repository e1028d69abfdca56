//! Who owns what a pull request changes, and whether it needs a sign-off at all.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Snapshot;
use crate::policy::{CHECKS, POLICY_PATHS, Policy};
use crate::syntax::Location;
use crate::syntax::codeowners::{self, Codeowners};

const DOC_ENDINGS: &[&str] =
    &[".md", ".mdx", ".rst", ".adoc", ".pdf", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", "LICENSE"];
const WORKFLOW_CODE: [&str; 2] = [".github/workflows/", ".github/actions/"];

/// What GitHub said of one signer and one team.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Membership {
    pub login: String,
    /// `@org/team`.
    pub team: String,
    /// `None` if we may not read the team.
    pub active: Option<bool>,
}

/// Why an owner in CODEOWNERS cannot sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OwnerProblem {
    OtherOrganisation,
    UnknownTeam,
    NoWriteAccess,
    Email,
}

impl OwnerProblem {
    /// Follows the owner's name in a sentence.
    pub fn describe(self) -> &'static str {
        match self {
            Self::OtherOrganisation => "is a team of another organisation",
            Self::UnknownTeam => "is a team that does not exist or is hidden",
            Self::NoWriteAccess => "does not exist or has no write access",
            Self::Email => "is an email address, which GitHub does not resolve for us",
        }
    }
}

pub fn is_team(owner: &str) -> bool {
    owner.starts_with('@') && owner.contains('/')
}

/// Changed paths that one of `owners` must sign for.
#[derive(Debug)]
pub struct OwnerRequirement {
    pub paths: Vec<String>,
    pub owners: Vec<String>,
    /// False for paths that only `*` matches, which anyone named in CODEOWNERS may sign for.
    pub specific: bool,
    /// The line of CODEOWNERS, on main.
    pub at: Location,
}

/// The requirements that main's CODEOWNERS sets. `None` if there is no such file.
pub fn owner_requirements(snapshot: &Snapshot) -> Option<Vec<OwnerRequirement>> {
    let main = snapshot.sides().main;
    let place = codeowners::PATHS.iter().find(|path| main.exists(path))?;
    let file = Codeowners::parse(&main.read(place).ok()?);
    let mut requirements: Vec<OwnerRequirement> = Vec::new();
    for path in snapshot.changes.iter().flat_map(|change| change.paths()) {
        let Some(rule) = file.rule_for(path).filter(|rule| !rule.owners.is_empty()) else { continue };
        let specific = !rule.catch_all;
        match requirements
            .iter_mut()
            .find(|requirement| requirement.specific == specific && (!specific || requirement.owners == rule.owners))
        {
            Some(requirement) => requirement.paths.push(path.to_owned()),
            None => {
                let owners = if specific { rule.owners.clone() } else { file.named().unique().cloned().collect() };
                requirements.push(OwnerRequirement {
                    paths: vec![path.to_owned()],
                    owners,
                    specific,
                    at: Location::new(*place, rule.line),
                });
            }
        }
    }
    Some(requirements)
}

/// The requirements whose owners count as the owners of the change: `*` only where no path has a specific owner.
pub fn primary(requirements: &[OwnerRequirement]) -> impl Iterator<Item = &OwnerRequirement> {
    let any_specific = requirements.iter().any(|requirement| requirement.specific);
    requirements.iter().filter(move |requirement| requirement.specific == any_specific)
}

impl OwnerRequirement {
    pub fn teams(&self) -> impl Iterator<Item = &String> {
        self.owners.iter().filter(|owner| is_team(owner))
    }

    /// An admin signs in place of an invalid team, and for paths that have no valid owner at all.
    pub fn accepts_admin(&self, invalid: &BTreeMap<String, OwnerProblem>) -> bool {
        let is_invalid = |owner: &String| invalid.contains_key(owner);
        self.teams().any(is_invalid) || self.owners.iter().all(is_invalid)
    }

    pub fn is_met_by(&self, login: &str, memberships: &[Membership]) -> bool {
        let named = |owner: &String| owner.strip_prefix('@').is_some_and(|name| name.eq_ignore_ascii_case(login));
        self.owners.iter().any(named) || self.answers(login, memberships).any(|answer| answer.active == Some(true))
    }

    /// What is known of `login` and this requirement's teams.
    pub fn answers<'a>(
        &'a self,
        login: &'a str,
        memberships: &'a [Membership],
    ) -> impl Iterator<Item = &'a Membership> {
        let ours = |answer: &&Membership| self.teams().any(|team| team.eq_ignore_ascii_case(&answer.team));
        memberships.iter().filter(move |answer| answer.login.eq_ignore_ascii_case(login)).filter(ours)
    }
}

pub fn is_doc(path: &str) -> bool {
    // Elsewhere, a text file may list what to install.
    let is_note = path.ends_with(".txt") && path.split('/').any(|folder| folder == "docs");
    is_note || DOC_ENDINGS.iter().any(|ending| path.ends_with(ending))
}

/// Whether the gate reads rules from `path` once it is on main.
pub fn is_rule_file(path: &str, policy: &Policy) -> bool {
    let names = |place: &String| place == path || (place.ends_with('/') && is_under(path, place) && !is_doc(path));
    POLICY_PATHS.contains(&path) || CHECKS.iter().any(|check| check.rule_paths(policy).iter().any(names))
}

/// Whether `path` is benchmark code, a config, a workflow, a waiver or a rule file.
pub fn is_guarded(path: &str, policy: &Policy) -> bool {
    let paths = &policy.paths;
    let mut code = [&paths.benchmarks, &paths.changelog]
        .into_iter()
        .chain(&paths.configs)
        .chain(&paths.launchers)
        .chain(&paths.harness)
        .map(String::as_str)
        .chain(WORKFLOW_CODE);
    is_rule_file(path, policy)
        || is_under(path, &paths.waivers)
        || (!is_doc(path) && code.any(|prefix| is_under(path, prefix)))
}

/// An empty prefix is one that the profile does not have.
pub fn is_under(path: &str, prefix: &str) -> bool {
    !prefix.is_empty() && path.starts_with(prefix)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::Profile;

    #[test]
    fn what_a_sweep_runs_is_guarded_and_docs_are_not() {
        let guarded = |path| is_guarded(path, &Policy::builtin(Profile::E2e));
        assert_eq!(
            [".github/actions/run/action.yml", ".gitmodules", "inferencex-e2e/infx/needs.txt"].map(guarded),
            [true; 3]
        );
        assert_eq!(["inferencex-e2e/infx/docs/notes.txt", "inferencex-e2e/infx/plan.pdf"].map(guarded), [false; 2]);
    }
}
