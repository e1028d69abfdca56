//! Pull requests, with GitHub's caps on their lists.

use itertools::Itertools;
use serde_json::json;

use super::{Call, Handled, Route, ok};
use crate::demo::fake_github::model::{CommentKind, PullRequest};
use crate::demo::fake_github::render;

const MAX_FILES: usize = 3000;
const MAX_COMMITS: usize = 250;

pub const ROUTES: &[Route] = &[
    ("GET ~", |call| ok(render::repository(call.repository()))),
    ("GET ~/pulls", list),
    ("GET ~/pulls/{number}", |call| ok(render::pull(call.repository(), call.pull()?))),
    ("GET ~/pulls/{number}/files", files),
    ("GET ~/pulls/{number}/commits", commits),
    ("GET ~/issues/{number}/timeline", timeline),
    ("GET ~/commits/{commit}/pulls", of_commit),
];

fn list(call: &mut Call<'_>) -> Handled {
    let repository = call.repository();
    let state = call.query("state").unwrap_or("open");
    let is_wanted = |pull: &&PullRequest| {
        (state == "all" || pull.is_closed == (state == "closed"))
            && call.allows("base", &pull.base)
            && call.allows("head", &format!("{}:{}", repository.owner(), pull.branch))
    };
    let by_update = call.query("sort") == Some("updated");
    let mut pulls = repository.pulls.values().filter(is_wanted).collect_vec();
    pulls.sort_by_key(|pull| by_update.then_some(pull.updated));
    if call.query("direction").map_or(!by_update, |direction| direction == "desc") {
        pulls.reverse();
    }
    call.page(pulls, |pull| render::listed_pull(repository, pull))
}

fn files(call: &mut Call<'_>) -> Handled {
    let changes = call.repository().changes_of(call.pull()?);
    call.page(changes.iter().take(MAX_FILES), |change| render::changed_file(&call.repository().git, change))
}

fn commits(call: &mut Call<'_>) -> Handled {
    call.page(call.repository().commits_of(call.pull()?).into_iter().take(MAX_COMMITS), render::commit)
}

fn timeline(call: &mut Call<'_>) -> Handled {
    let (repository, pull) = (call.repository(), call.pull()?);
    let commits =
        repository.commits_of(pull).into_iter().map(|commit| (commit.time, "committed", render::git_commit(commit)));
    let comments = pull.comments.iter().filter(|comment| comment.kind != CommentKind::Inline).map(|comment| {
        let event = if comment.kind == CommentKind::Review { "reviewed" } else { "commented" };
        (comment.created, event, render::comment(repository, pull, comment))
    });
    let force_pushes = pull.force_pushes.iter().map(|(time, commit)| {
        (*time, "head_ref_force_pushed", json!({"commit_id": commit, "created_at": render::time(*time)}))
    });
    let events = commits.chain(comments).chain(force_pushes).sorted_by_key(|(time, _, _)| *time);
    call.page(events, |(_, event, fields)| render::merged(fields, json!({"event": event})))
}

fn of_commit(call: &mut Call<'_>) -> Handled {
    let (repository, commit) = (call.repository(), call.commit(call.parameter("commit"))?);
    let has_it = |pull: &&PullRequest| {
        pull.merge_commit.as_ref() == Some(&commit.id)
            || (!pull.is_closed && repository.commits_of(pull).iter().any(|own| own.id == commit.id))
    };
    call.page(repository.pulls.values().filter(has_it), |pull| render::listed_pull(repository, pull))
}
