//! The App permission that each route needs.
//!
//! This is stricter than GitHub, which lets any token read a public repository: a test then shows that the
//! permissions which `setup` asks for are enough for a private one.

use super::Call;
use crate::demo::fake_github::Reply;
use crate::demo::fake_github::access::Caller;

/// By a segment of the path. The first match wins.
const PERMISSIONS: [(&str, &str); 14] = [
    ("teams", "members"),
    ("actions", "actions"),
    ("check-runs", "checks"),
    ("statuses", "statuses"),
    ("status", "statuses"),
    ("pulls", "pull_requests"),
    ("issues", "pull_requests"),
    ("graphql", "pull_requests"),
    ("git", "contents"),
    ("commits", "contents"),
    ("compare", "contents"),
    ("contents", "contents"),
    ("tarball", "contents"),
    ("collaborators", "metadata"),
];

pub(super) fn enforce(call: &Call<'_>) -> Result<(), Reply> {
    let Some(Caller::Installation(installation)) = call.request.caller else { return Ok(()) };
    let names_repository = !call.parameter("repository").is_empty() || !call.parameter("repository_id").is_empty();
    if names_repository && call.repository().installation != Some(installation) {
        return Ok(());
    }
    let has_segment = |segment: &str| call.request.path.split('/').any(|own| own == segment);
    let Some((segment, name)) = PERMISSIONS.into_iter().find(|(segment, _)| has_segment(segment)) else {
        return Ok(());
    };
    let is_query =
        segment == "graphql" && !call.request.json()["query"].as_str().is_some_and(|it| it.starts_with("mutation"));
    let needed = if call.request.is_write() && !is_query { "write" } else { "read" };
    let granted = &call.world.registration.accepted()["permissions"][name];
    if granted == "write" || granted == needed {
        return Ok(());
    }
    let refusal = Reply::error(403, "Resource not accessible by integration");
    Err(refusal.with_header("x-accepted-github-permissions", format!("{name}={needed}")))
}
