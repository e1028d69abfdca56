//! The minimum permissions and events of the App. `setup` requests them, and `doctor` checks them.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use crate::github::registration::{Grant, Owner};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    Read,
    Write,
}

pub struct Permission {
    /// Its name in the API.
    pub name: &'static str,
    /// Its name on GitHub's settings page.
    pub label: &'static str,
    pub access: Access,
    pub purpose: &'static str,
    /// GitHub refuses a manifest with an event that no permission covers, or one that every App receives by default.
    pub events: &'static [&'static str],
}

const PERMISSIONS: [Permission; 9] = [
    Permission {
        name: "pull_requests",
        label: "Pull requests",
        access: Access::Write,
        purpose: "read sign-offs, and post the verdict",
        events: &["pull_request", "pull_request_review", "pull_request_review_comment"],
    },
    Permission {
        name: "statuses",
        label: "Commit statuses",
        access: Access::Write,
        purpose: "set the status",
        events: &[],
    },
    Permission {
        name: CHECKS,
        label: "Checks",
        access: Access::Write,
        purpose: "show findings on the diff (optional)",
        events: &[],
    },
    Permission {
        name: "contents",
        label: "Contents",
        access: Access::Read,
        purpose: "read the change and the rules",
        events: &["push"],
    },
    Permission {
        name: "actions",
        label: "Actions",
        access: Access::Read,
        purpose: "read sweeps and their results",
        events: &["workflow_run"],
    },
    Permission {
        name: "issues",
        label: "Issues",
        access: Access::Read,
        purpose: "receive comments on pull requests",
        events: &["issue_comment"],
    },
    Permission {
        name: "merge_queues",
        label: "Merge queues",
        access: Access::Read,
        purpose: "set the status in a merge queue",
        events: &["merge_group"],
    },
    Permission {
        name: "metadata",
        label: "Metadata",
        access: Access::Read,
        purpose: "see who has write access",
        events: &["repository"],
    },
    Permission {
        name: MEMBERS,
        label: "Members",
        access: Access::Read,
        purpose: "see who is in a CODEOWNERS team",
        events: &["member", "membership", "organization", "team"],
    },
];

/// The one permission that only an organisation can grant.
const MEMBERS: &str = "members";

/// The one permission that the gate works without.
const CHECKS: &str = "checks";

/// What the App needs on one kind of account.
#[derive(Clone, Copy)]
pub struct RequiredPermissions {
    has_teams: bool,
}

impl Access {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
        }
    }

    fn of(granted: &str) -> Self {
        if granted == "read" { Self::Read } else { Self::Write }
    }
}

impl RequiredPermissions {
    pub const ORGANISATION: Self = Self { has_teams: true };
    pub const PERSON: Self = Self { has_teams: false };

    pub fn of(owner: &Owner) -> Self {
        if owner.is_user() { Self::PERSON } else { Self::ORGANISATION }
    }

    pub fn iter(self) -> impl Iterator<Item = &'static Permission> {
        PERMISSIONS.iter().filter(move |permission| self.has_teams || permission.name != MEMBERS)
    }

    pub fn permissions(self) -> BTreeMap<&'static str, Access> {
        self.iter().map(|permission| (permission.name, permission.access)).collect()
    }

    pub fn events(self) -> Vec<&'static str> {
        self.iter().flat_map(|permission| permission.events).copied().sorted().collect()
    }

    pub fn missing_permissions(self, grant: &Grant) -> Vec<String> {
        let granted = |name| grant.permissions.get(name).map(|access| Access::of(access));
        let missing = self
            .iter()
            .filter(|permission| permission.name != CHECKS && granted(permission.name) < Some(permission.access));
        missing.map(|permission| format!("{} ({})", permission.label, permission.access.as_str())).collect()
    }

    pub fn missing_events(self, grant: &Grant) -> Vec<&'static str> {
        self.events().into_iter().filter(|event| !grant.events.contains(*event)).collect()
    }
}

pub fn allows_check_runs(grant: &Grant) -> bool {
    grant.permissions.get(CHECKS).is_some_and(|access| Access::of(access) == Access::Write)
}

/// The permissions that the gate never uses.
pub fn unused_permissions(grant: &Grant) -> Vec<String> {
    let needed = RequiredPermissions::ORGANISATION.permissions();
    let unused =
        grant.permissions.iter().filter(|(name, access)| needed.get(name.as_str()) < Some(&Access::of(access)));
    unused.map(|(name, access)| format!("{name} ({access})")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_app_subscribes_to_what_the_server_handles() {
        assert_eq!(RequiredPermissions::ORGANISATION.events(), crate::service::EVENTS);
    }
}
