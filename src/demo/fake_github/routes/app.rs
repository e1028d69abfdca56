//! The App, its installations and its deliveries.

use std::time::Instant;

use itertools::Itertools;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Call, Handled, Route, found, ok, suspended};
use crate::demo::fake_github::access::{APP_ID, APP_SLUG, Caller};
use crate::demo::fake_github::model::{Repository, new_id};
use crate::demo::fake_github::{Delivery, Reply, render};

pub const ROUTES: &[Route] = &[
    ("GET /app/installations", installations),
    ("GET ~/installation", |call| ok(found(installation(call, call.repository()))?)),
    ("POST /app/installations/{id}/access_tokens", mint_token),
    ("GET /installation/repositories", repositories),
    ("GET /app/hook/deliveries", deliveries),
    ("POST /app/hook/deliveries/{id}/attempts", redeliver),
];

fn installation(call: &Call<'_>, repository: &Repository) -> Option<Value> {
    let id = repository.installation?;
    let shown = json!({
        "id": id,
        "html_url": format!("{}/settings/installations/{id}", call.github.url),
        "app_id": APP_ID,
        "app_slug": APP_SLUG,
        "account": render::repository(repository)["owner"],
        "suspended_at": call.world.access.suspended.contains(&id).then(|| render::time(Timestamp::UNIX_EPOCH)),
    });
    Some(render::merged(shown, call.world.registration.accepted()))
}

fn installations(call: &mut Call<'_>) -> Handled {
    let one_each = call.world.repositories.iter().unique_by(|repository| repository.installation);
    call.page(one_each.filter_map(|repository| installation(call, repository)), |shown| shown)
}

fn mint_token(call: &mut Call<'_>) -> Handled {
    let id = call.number("id")?;
    found(call.world.repositories.iter().find(|repository| repository.installation == Some(id)))?;
    let access = &mut call.world.access;
    if access.suspended.contains(&id) {
        return Err(suspended());
    }
    let token = format!("ghs_{APP_ID}_{}", new_id());
    access.tokens.insert(token.clone(), (id, Instant::now() + access.token_life));
    Ok(Reply::json(201, &json!({"token": token, "expires_at": render::time(Timestamp::now() + access.token_life)})))
}

fn repositories(call: &mut Call<'_>) -> Handled {
    let is_own = |repository: &&Repository| repository.installation.map(Caller::Installation) == call.request.caller;
    call.counted_page("repositories", call.world.repositories.iter().filter(is_own), render::repository)
}

/// Newest first, paged by cursor.
fn deliveries(call: &mut Call<'_>) -> Handled {
    let cursor = call.query("cursor").and_then(|cursor| cursor.parse().ok()).unwrap_or(u64::MAX);
    let is_wanted = |delivery: &&Delivery| match call.query("status") {
        Some("failure") => delivery.status >= 400,
        Some("success") => delivery.is_acknowledged(),
        _ => true,
    };
    let mut older = call.world.deliveries.iter().rev().filter(|delivery| delivery.id <= cursor).filter(is_wanted);
    let shown = older.by_ref().take(call.page_size()).map(|delivery| {
        json!({
            "id": delivery.id,
            "guid": delivery.guid,
            "event": delivery.event,
            "action": delivery.action,
            "delivered_at": render::time(delivery.time),
            "redelivery": delivery.is_redelivery,
            "status": if delivery.is_acknowledged() { "OK" } else { "failed" },
            "status_code": delivery.status,
            "installation_id": delivery.installation,
            "repository_id": delivery.repository,
        })
    });
    let reply = Reply::json(200, &shown.collect());
    Ok(match older.next() {
        Some(next) => reply.with_header("link", call.link("next", "cursor", next.id)),
        None => reply,
    })
}

fn redeliver(call: &mut Call<'_>) -> Handled {
    let id = call.number("id")?;
    let first = found(call.world.deliveries.iter().find(|delivery| delivery.id == id))?.clone();
    call.world.outbox.push(Delivery { is_redelivery: true, ..first });
    Ok(Reply::json(202, &json!({})))
}
