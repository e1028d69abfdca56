//! Commit statuses, with GitHub's validation.

use itertools::Itertools;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Call, Handled, Route, invalid};
use crate::demo::fake_github::access::BOT;
use crate::demo::fake_github::model::{Status, new_id};
use crate::demo::fake_github::{Reply, render};

const MAX_DESCRIPTION_LEN: usize = 140;
const MAX_PER_CONTEXT: usize = 1000;

pub const ROUTES: &[Route] = &[
    ("POST ~/statuses/{commit}", create),
    ("GET ~/statuses/{commit}", list),
    ("GET ~/commits/{commit}/statuses", list),
    ("GET ~/commits/{commit}/status", combined),
];

fn create(call: &mut Call<'_>) -> Handled {
    #[derive(Deserialize)]
    struct Asked {
        state: String,
        context: String,
        description: Option<String>,
        target_url: Option<String>,
    }
    let Asked { state, context, description, target_url } =
        serde_json::from_str(&call.request.body).map_err(|error| invalid(&error.to_string()))?;
    let description = description.unwrap_or_default();
    if !["error", "failure", "pending", "success"].contains(&state.as_str()) {
        return Err(invalid("state is not included in the list"));
    }
    if description.chars().count() > MAX_DESCRIPTION_LEN || description.chars().any(|letter| letter.len_utf8() == 4) {
        return Err(invalid("description is too long, or has 4-byte Unicode"));
    }
    let commit = call.commit(call.parameter("commit")).map_err(|_| invalid("no commit found for SHA"))?.id.clone();
    let earlier = call.repository_mut().statuses.entry(commit).or_default();
    if earlier.iter().filter(|status| status.context.eq_ignore_ascii_case(&context)).count() >= MAX_PER_CONTEXT {
        return Err(invalid("This SHA and context has reached the maximum number of statuses."));
    }
    let status = Status {
        id: new_id(),
        context,
        state,
        description,
        target_url,
        creator: BOT.into(),
        created: Timestamp::now(),
    };
    let reply = Reply::json(201, &with_creator(&status));
    earlier.push(status);
    Ok(reply)
}

fn with_creator(status: &Status) -> Value {
    render::merged(render::status(status), json!({"creator": render::user(&status.creator)}))
}

fn newest_first<'c>(call: &'c Call<'_>) -> Result<Vec<&'c Status>, Reply> {
    let commit = call.commit(call.parameter("commit"))?;
    Ok(call.repository().statuses.get(&commit.id).into_iter().flatten().rev().collect())
}

fn list(call: &mut Call<'_>) -> Handled {
    call.page(newest_first(call)?, with_creator)
}

/// The newest of each context. As on GitHub, these do not say who set them.
fn combined(call: &mut Call<'_>) -> Handled {
    let newest = newest_first(call)?.into_iter().unique_by(|status| status.context.to_lowercase());
    call.counted_page("statuses", newest, render::status)
}
