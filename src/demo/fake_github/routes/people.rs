//! Permissions and teams.

use serde_json::json;

use super::{Call, Handled, Route, found, ok};
use crate::demo::fake_github::render;

pub const ROUTES: &[Route] = &[
    ("GET ~/collaborators/{login}/permission", permission),
    ("GET /orgs/{org}/teams/{team}", team),
    ("GET /orgs/{org}/teams/{team}/memberships/{login}", membership),
];

fn permission(call: &mut Call<'_>) -> Handled {
    call.signed_in()?;
    let login = call.parameter("login");
    let role = call.repository().roles.get(&login.to_lowercase()).map_or("read", String::as_str);
    let permission = match role {
        "maintain" => "write",
        "triage" => "read",
        role => role,
    };
    ok(json!({"permission": permission, "role_name": role, "user": render::user(login)}))
}

fn team(call: &mut Call<'_>) -> Handled {
    call.signed_in()?;
    let slug = call.parameter("team").to_lowercase();
    let members = found(call.world.teams.get(&format!("{}/{slug}", call.parameter("org").to_lowercase())))?;
    ok(json!({"slug": slug, "members_count": members.len()}))
}

fn membership(call: &mut Call<'_>) -> Handled {
    call.signed_in()?;
    let team = format!("{}/{}", call.parameter("org"), call.parameter("team")).to_lowercase();
    let state = found(found(call.world.teams.get(&team))?.get(&call.parameter("login").to_lowercase()))?;
    ok(json!({"state": state, "role": "member"}))
}
