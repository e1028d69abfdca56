//! Accounts, their rights and their teams.

use serde::Deserialize;

use crate::github::{Client, Error, encode};

#[derive(Clone, Debug, Deserialize)]
pub struct Account {
    pub login: String,
    #[serde(default, rename = "type")]
    kind: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Permission {
    Read,
    Write,
    Admin,
}

impl Account {
    pub fn is_person(&self) -> bool {
        self.kind == "User"
    }
}

impl Client {
    /// `author_association` would be cheaper, but it calls readers collaborators and private members strangers.
    pub async fn permission(&self, repository: &str, login: &str) -> Result<Permission, Error> {
        #[derive(Deserialize)]
        struct Reply {
            permission: String,
        }
        let path = format!("/repos/{repository}/collaborators/{}/permission", encode(login));
        Ok(match self.get_optional::<Reply>(&path).await?.as_ref().map(|reply| reply.permission.as_str()) {
            Some("admin") => Permission::Admin,
            Some("write" | "maintain") => Permission::Write,
            _ => Permission::Read,
        })
    }

    /// Whether `login` is an active member of `@org/team`. `None` if we may not ask.
    pub async fn is_team_member(&self, team: &str, login: &str) -> Result<Option<bool>, Error> {
        #[derive(Deserialize)]
        struct Reply {
            state: String,
        }
        let path = format!("{}/memberships/{}", team_path(team), encode(login));
        match self.get_optional::<Reply>(&path).await {
            Ok(reply) => Ok(Some(reply.is_some_and(|reply| reply.state == "active"))),
            Err(error) if error.status() == Some(403) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The membership route answers 404 for a non-member and for an unknown team alike. `None` if we may not ask.
    pub async fn team_exists(&self, team: &str) -> Result<Option<bool>, Error> {
        match self.get_optional::<serde::de::IgnoredAny>(&team_path(team)).await {
            Ok(reply) => Ok(Some(reply.is_some())),
            Err(error) if error.status() == Some(403) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

fn team_path(team: &str) -> String {
    let (org, slug) = team.trim_start_matches('@').split_once('/').unwrap_or_default();
    format!("/orgs/{}/teams/{}", encode(org), encode(slug))
}
