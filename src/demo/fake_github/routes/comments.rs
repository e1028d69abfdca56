//! Comments, reviews and reactions, over REST and GraphQL.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Call, Handled, Route, found, invalid, ok};
use crate::demo::fake_github::access::BOT;
use crate::demo::fake_github::model::{Comment, CommentKind, new_id};
use crate::demo::fake_github::{Reply, World, render};

const MAX_BODY_LEN: usize = 65_536;
const MAX_NODES: usize = 100;
const REACTIONS: [&str; 8] = ["+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"];

pub const ROUTES: &[Route] = &[
    ("GET ~/issues/comments/{id}", get),
    ("GET ~/issues/{number}/comments", |call| list(call, CommentKind::Conversation)),
    ("GET ~/pulls/{number}/reviews", |call| list(call, CommentKind::Review)),
    ("GET ~/pulls/{number}/comments", |call| list(call, CommentKind::Inline)),
    ("POST ~/issues/{number}/comments", create),
    ("PATCH ~/issues/comments/{id}", edit),
    ("DELETE ~/issues/comments/{id}", delete),
    ("POST ~/{place}/comments/{id}/reactions", react),
    ("POST /graphql", graphql),
];

fn list(call: &mut Call<'_>, kind: CommentKind) -> Handled {
    let pull = call.pull()?;
    let since: Option<Timestamp> = call.query("since").and_then(|since| since.parse().ok());
    let comments = pull.comments.iter().filter(|comment| comment.kind == kind && Some(comment.updated()) >= since);
    let omitted = if call.world.quirks.omits_app { json!({"performed_via_github_app": null}) } else { json!({}) };
    call.page(comments, |comment| render::merged(render::comment(call.repository(), pull, comment), omitted.clone()))
}

/// The number of the pull request that has the path's comment, its comments, and the comment's place among them.
fn locate<'c>(call: &'c mut Call<'_>) -> Result<(u64, &'c mut Vec<Comment>, usize), Reply> {
    let id = call.number("id")?;
    found(call.repository_mut().pulls.values_mut().find_map(|pull| {
        let place = pull.comments.iter().position(|comment| comment.id == id)?;
        Some((pull.number, &mut pull.comments, place))
    }))
}

fn shown(call: &Call<'_>, number: u64, comment: &Comment) -> Value {
    render::comment(call.repository(), &call.repository().pulls[&number], comment)
}

fn get(call: &mut Call<'_>) -> Handled {
    let (number, comments, place) = locate(call)?;
    let comment = comments[place].clone();
    ok(shown(call, number, &comment))
}

fn written_body(call: &Call<'_>) -> Result<String, Reply> {
    match call.request.json()["body"].as_str() {
        Some(body) if body.chars().count() > MAX_BODY_LEN => Err(invalid("body is too long")),
        Some(body) if !body.trim().is_empty() => Ok(body.to_owned()),
        _ => Err(invalid("body is missing")),
    }
}

/// As on GitHub, the App receives events for its own comments, and they count as activity on the pull request.
fn announce(call: &mut Call<'_>, number: u64, comment: &Comment, action: &str) -> Value {
    call.repository_mut().pulls.entry(number).and_modify(|pull| pull.updated = Timestamp::now());
    call.world.emit_comment(call.index, number, comment, action, BOT);
    shown(call, number, comment)
}

fn create(call: &mut Call<'_>) -> Handled {
    let (number, body) = (call.pull()?.number, written_body(call)?);
    let comment =
        Comment { id: new_id(), author: Some(BOT.into()), body, created: Timestamp::now(), ..Comment::default() };
    found(call.repository_mut().pulls.get_mut(&number))?.comments.push(comment.clone());
    Ok(Reply::json(201, &announce(call, number, &comment, "created")))
}

fn edit(call: &mut Call<'_>) -> Handled {
    let body = written_body(call)?;
    let (number, comments, place) = locate(call)?;
    let comment = Comment { body, edited: Some((BOT.into(), Timestamp::now())), ..comments[place].clone() };
    comments[place] = comment.clone();
    ok(announce(call, number, &comment, "edited"))
}

fn delete(call: &mut Call<'_>) -> Handled {
    let (number, comments, place) = locate(call)?;
    let comment = comments.remove(place);
    announce(call, number, &comment, "deleted");
    Ok(Reply::bytes(204, ""))
}

fn react(call: &mut Call<'_>) -> Handled {
    let asked = call.request.json();
    let content =
        REACTIONS.into_iter().find(|known| asked["content"] == *known).ok_or_else(|| invalid("no such reaction"))?;
    let (_, comments, place) = locate(call)?;
    let reactions = &mut comments[place].reactions;
    let is_new = !reactions.iter().any(|given| given == content);
    reactions.extend(is_new.then(|| content.to_owned()));
    Ok(Reply::json(if is_new { 201 } else { 200 }, &json!({"id": new_id(), "content": content})))
}

/// Knows `nodes(ids:)` over comments, and `minimizeComment`. Ids are found among the variables, and a node has the
/// same fields whatever was selected.
fn graphql(call: &mut Call<'_>) -> Handled {
    call.signed_in()?;
    let asked = call.request.json();
    let query = asked["query"].as_str().unwrap_or_default();
    let variables = asked["variables"].to_string();
    let ids: Vec<u64> = variables.split('"').filter_map(|text| text.strip_prefix("C_")?.parse().ok()).collect();
    let is_minimizing = query.contains("minimizeComment");
    if !(is_minimizing || query.contains("nodes")) || ids.len() > MAX_NODES {
        return ok(
            json!({"errors": [{"message": "the fake GitHub answers minimizeComment, and nodes for up to 100 ids"}]}),
        );
    }
    if is_minimizing && call.world.quirks.refuses_minimizing {
        return ok(
            json!({"data": {"minimizeComment": null}, "errors": [{"type": "UNPROCESSABLE", "message": "Could not minimize"}]}),
        );
    }
    let mut node = |id| {
        let comment = comment_by_id(call.world, id)?;
        comment.is_minimized |= is_minimizing;
        Some(comment_node(comment))
    };
    let nodes: Vec<Option<Value>> = ids.into_iter().map(&mut node).collect();
    let errors: Vec<Value> = (nodes.iter().filter(|node| node.is_none()))
        .map(|_| json!({"type": "NOT_FOUND", "message": "Could not resolve to a node"}))
        .collect();
    let data = if is_minimizing {
        json!({"minimizeComment": {"minimizedComment": nodes.first()}})
    } else {
        json!({"nodes": nodes})
    };
    ok(if errors.is_empty() { json!({"data": data}) } else { json!({"data": data, "errors": errors}) })
}

fn comment_by_id(world: &mut World, id: u64) -> Option<&mut Comment> {
    let pulls = world.repositories.iter_mut().flat_map(|repository| repository.pulls.values_mut());
    pulls.flat_map(|pull| &mut pull.comments).find(|comment| comment.id == id)
}

fn comment_node(comment: &Comment) -> Value {
    let actor = |login: &str| {
        let user = render::user(login);
        json!({"__typename": user["type"], "login": login.trim_end_matches("[bot]"), "databaseId": user["id"]})
    };
    json!({
        "id": comment.node_id(),
        "body": comment.body,
        "author": comment.author.as_deref().map(actor),
        "editor": comment.edited.as_ref().map(|(login, _)| actor(login)),
        "createdAt": render::time(comment.created),
        "lastEditedAt": comment.edited.as_ref().map(|(_, time)| render::time(*time)),
        "isMinimized": comment.is_minimized,
    })
}
