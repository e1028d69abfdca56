//! The model as GitHub's JSON.

use std::hash::{DefaultHasher, Hash, Hasher};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::access::{APP_ID, APP_SLUG, BOT};
use super::git::{Change, Commit, Git};
use super::model::{Comment, CommentKind, DEFAULT_BRANCH, Job, PullRequest, Repository, Run, Status};

/// GitHub leaves longer patches out.
const MAX_PATCH_LINES: usize = 1000;

/// One object with the fields of both; those of `more` win.
pub fn merged(mut object: Value, more: Value) -> Value {
    if let (Value::Object(object), Value::Object(more)) = (&mut object, more) {
        object.extend(more);
    }
    object
}

/// To the second, as all of GitHub's times are.
pub fn time(moment: Timestamp) -> String {
    format!("{moment:.0}")
}

/// An id for something that is known by its name.
pub fn id_of(name: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    name.to_lowercase().hash(&mut hasher);
    hasher.finish() >> 32
}

pub fn web_url(repository: &Repository, tail: &str) -> String {
    format!("https://github.com/{}{tail}", repository.name)
}

pub fn user(login: &str) -> Value {
    json!({"login": login, "id": id_of(login), "type": if login.ends_with("[bot]") { "Bot" } else { "User" }})
}

pub fn app() -> Value {
    json!({"id": APP_ID, "slug": APP_SLUG, "name": APP_SLUG, "html_url": format!("https://github.com/apps/{APP_SLUG}")})
}

pub fn repository(repository: &Repository) -> Value {
    json!({
        "id": repository.id,
        "name": repository.name.rsplit('/').next(),
        "full_name": repository.name,
        "owner": merged(user(repository.owner()), json!({"type": "Organization"})),
        "private": repository.is_private,
        "visibility": if repository.is_private { "private" } else { "public" },
        "archived": false,
        "default_branch": DEFAULT_BRANCH,
        "html_url": web_url(repository, ""),
    })
}

pub fn git_commit(commit: &Commit) -> Value {
    let person = json!({"name": "Contributor", "email": "contributor@example.invalid", "date": time(commit.time)});
    json!({
        "sha": commit.id,
        "message": commit.message,
        "author": person,
        "committer": person,
        "tree": {"sha": commit.tree},
        "parents": commit.parents.iter().map(|parent| json!({"sha": parent})).collect::<Value>(),
    })
}

pub fn commit(commit: &Commit) -> Value {
    let inner = git_commit(commit);
    json!({"sha": commit.id, "parents": inner["parents"], "commit": inner, "author": null, "committer": null})
}

pub fn changed_file(git: &Git, change: &Change) -> Value {
    let [old, new] = [&change.old, &change.new].map(|id| id.as_ref().and_then(|id| git.blob(id)).unwrap_or_default());
    let diff = diffy::create_patch(old, new).to_string();
    let patch: Vec<&str> = diff.lines().skip_while(|line| !line.starts_with("@@")).collect();
    let [additions, deletions] = ['+', '-'].map(|mark| patch.iter().filter(|line| line.starts_with(mark)).count());
    let status = match (&change.renamed_from, &change.old, &change.new) {
        (Some(_), _, _) => "renamed",
        (_, None, _) => "added",
        (_, _, None) => "removed",
        _ => "modified",
    };
    let mut file = json!({
        "filename": change.path,
        "sha": change.new.as_ref().or(change.old.as_ref()),
        "status": status,
        "additions": additions,
        "deletions": deletions,
        "changes": additions + deletions,
    });
    if let Some(path) = &change.renamed_from {
        file["previous_filename"] = json!(path);
    }
    if (1..=MAX_PATCH_LINES).contains(&patch.len()) {
        file["patch"] = json!(patch.join("\n"));
    }
    file
}

/// What a pull request and its issue have in common.
fn subject(repository: &Repository, pull: &PullRequest) -> Value {
    json!({
        "id": id_of(&format!("{}#{}", repository.id, pull.number)),
        "number": pull.number,
        "title": pull.title,
        "body": Some(&pull.body).filter(|body| !body.is_empty()),
        "user": user(&pull.author),
        "author_association": association(repository, Some(&pull.author)),
        "state": if pull.is_closed { "closed" } else { "open" },
        "draft": pull.is_draft,
        "labels": pull.labels.iter().map(|name| json!({"name": name})).collect::<Vec<_>>(),
        "html_url": web_url(repository, &format!("/pull/{}", pull.number)),
        "created_at": time(pull.created),
        "updated_at": time(pull.updated),
        "closed_at": pull.is_closed.then(|| time(pull.updated)),
    })
}

pub fn issue(repository: &Repository, pull: &PullRequest) -> Value {
    let subject = subject(repository, pull);
    let link = json!({"pull_request": {"url": subject["html_url"], "html_url": subject["html_url"]}});
    merged(subject, link)
}

/// A pull request in a list, which lacks the totals.
/// The repository that holds `branch`: a fork, if a pull request from one has that branch.
fn head_repository(home: &Repository, branch: &str) -> Value {
    let is_fork = home.pulls.values().any(|pull| pull.from_fork && pull.branch == branch);
    let fork = json!({"id": home.id + 1_000_000, "full_name": "contributor/fork", "fork": true});
    if is_fork { merged(repository(home), fork) } else { repository(home) }
}

pub fn listed_pull(home: &Repository, pull: &PullRequest) -> Value {
    let side = |branch: &str, commit: &str| json!({"ref": branch, "sha": commit, "label": format!("{}:{branch}", home.owner()), "repo": head_repository(home, branch)});
    let merge = pull.merge_commit.as_ref().and_then(|commit| home.git.find(commit));
    let own = json!({
        "head": side(&pull.branch, &pull.head),
        "base": side(&pull.base, &pull.opened_against),
        "merge_commit_sha": pull.merge_commit,
        "merged_at": merge.map(|commit| time(commit.time)),
    });
    merged(subject(home, pull), own)
}

pub fn pull(repository: &Repository, pull: &PullRequest) -> Value {
    let count = |kind| pull.comments.iter().filter(|comment| comment.kind == kind).count();
    let totals = json!({
        "merged": pull.merge_commit.is_some(),
        "commits": repository.commits_of(pull).len(),
        "changed_files": repository.changes_of(pull).len(),
        "comments": count(CommentKind::Conversation),
        "review_comments": count(CommentKind::Inline),
    });
    merged(listed_pull(repository, pull), totals)
}

/// Any collaborator has it, so it does not prove write access.
fn association(repository: &Repository, login: Option<&str>) -> &'static str {
    if login.is_some_and(|login| repository.roles.contains_key(&login.to_lowercase())) {
        "COLLABORATOR"
    } else {
        "NONE"
    }
}

pub fn comment(repository: &Repository, pull: &PullRequest, comment: &Comment) -> Value {
    let (created, updated) = (time(comment.created), time(comment.updated()));
    let (anchor, own) = match comment.kind {
        CommentKind::Conversation => {
            let via = (comment.author.as_deref() == Some(BOT)).then(app);
            ("issuecomment-", json!({"created_at": created, "updated_at": updated, "performed_via_github_app": via}))
        }
        CommentKind::Review => {
            let submitted = (comment.state != "PENDING").then_some(created);
            (
                "pullrequestreview-",
                json!({"state": comment.state, "commit_id": comment.commit, "submitted_at": submitted}),
            )
        }
        CommentKind::Inline => {
            let commits = json!({"commit_id": pull.head, "original_commit_id": comment.commit});
            ("discussion_r", merged(commits, json!({"created_at": created, "updated_at": updated})))
        }
    };
    let common = json!({
        "id": comment.id,
        "node_id": comment.node_id(),
        "user": comment.author.as_deref().map(user),
        "author_association": association(repository, comment.author.as_deref()),
        "body": comment.body,
        "html_url": web_url(repository, &format!("/pull/{}#{anchor}{}", pull.number, comment.id)),
    });
    merged(common, own)
}

pub fn status(status: &Status) -> Value {
    json!({
        "id": status.id,
        "context": status.context,
        "state": status.state,
        "description": status.description,
        "target_url": status.target_url,
        "created_at": time(status.created),
        "updated_at": time(status.created),
    })
}

fn progress(conclusion: Option<&str>) -> Value {
    json!({"status": if conclusion.is_some() { "completed" } else { "in_progress" }, "conclusion": conclusion})
}

/// `pull_requests` is empty, as it is for every pull request from a fork.
pub fn run(home: &Repository, run: &Run) -> Value {
    let fields = json!({
        "id": run.id,
        "name": "Run Sweep",
        "path": run.path,
        "workflow_id": id_of(&run.path),
        "check_suite_id": run.id,
        "event": run.event,
        "head_sha": run.head,
        "head_branch": run.branch,
        "run_attempt": run.attempt(),
        "pull_requests": [],
        "html_url": web_url(home, &format!("/actions/runs/{}", run.id)),
        "created_at": time(run.created),
        "run_started_at": time(run.created),
        "updated_at": time(run.updated),
        "repository": repository(home),
        "head_repository": head_repository(home, &run.branch),
    });
    merged(fields, progress(run.conclusion()))
}

pub fn job(repository: &Repository, run: &Run, job: &Job) -> Value {
    let times = json!({"started_at": time(run.created), "completed_at": job.conclusion.map(|_| time(run.created))});
    let state = merged(progress(job.conclusion), times);
    // Steps are most of a real job's size.
    let steps = (1..=if job.conclusion == Some("skipped") { 0 } else { 8 })
        .map(|number| merged(json!({"number": number, "name": format!("Step {number}")}), state.clone()));
    let fields = json!({
        "id": job.id,
        "name": job.name,
        "run_id": run.id,
        "run_attempt": job.attempt,
        "head_sha": run.head,
        "html_url": web_url(repository, &format!("/actions/runs/{}/job/{}", run.id, job.id)),
        "steps": steps.collect::<Value>(),
    });
    merged(fields, state)
}
