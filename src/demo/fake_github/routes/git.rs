//! Refs, commits, trees and files.

use std::io::{Cursor, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{Call, Handled, Route, found, ok};
use crate::demo::fake_github::git::{Commit, Git};
use crate::demo::fake_github::model::DEFAULT_BRANCH;
use crate::demo::fake_github::{Reply, render};

const MAX_COMPARED_FILES: usize = 300;
const MAX_COMPARED_COMMITS: usize = 250;
const LARGEST_INLINE_FILE: usize = 1 << 20;

pub const ROUTES: &[Route] = &[
    ("GET ~/git/refs?/{*name}", reference),
    ("GET ~/git/commits/{name}", |call| ok(render::git_commit(call.commit(call.parameter("name"))?))),
    ("GET ~/git/trees/{*name}", tree),
    ("GET ~/git/blobs/{id}", blob),
    ("GET ~/zipball/{name}", redirect_to_archive),
    ("GET /archives/{index}/{commit}", archive),
    ("GET ~/contents/{*path}", contents),
    ("GET ~/commits", log),
    ("GET ~/commits/{*name}", commit),
    ("GET ~/compare/{*range}", compare),
];

fn reference(call: &mut Call<'_>) -> Handled {
    let name = call.parameter("name");
    ok(json!({"ref": format!("refs/{name}"), "object": {"type": "commit", "sha": call.commit(name)?.id}}))
}

/// Takes a tree's id, a commit, or `commit:folder`.
fn tree(call: &mut Call<'_>) -> Handled {
    let (git, name) = (&call.repository().git, call.parameter("name"));
    let (commit, folder) = name.split_once(':').unwrap_or((name, ""));
    let id = if git.tree(name).is_some() { name } else { found(git.object(&call.commit(commit)?.id, folder))? };
    found(git.tree(id))?;
    let mut entries = Vec::new();
    list_tree(git, id, "", call.query("recursive").is_some(), &mut entries);
    ok(json!({"sha": id, "truncated": false, "tree": entries}))
}

fn list_tree(git: &Git, id: &str, prefix: &str, is_recursive: bool, entries: &mut Vec<Value>) {
    for (name, id) in git.tree(id).into_iter().flatten() {
        let path = format!("{prefix}{name}");
        entries.push(match git.blob(id) {
            Some(text) => json!({"path": path, "mode": "100644", "type": "blob", "sha": id, "size": text.len()}),
            None => json!({"path": path, "mode": "040000", "type": "tree", "sha": id}),
        });
        if is_recursive {
            list_tree(git, id, &format!("{path}/"), true, entries);
        }
    }
}

fn file(call: &Call<'_>, id: &str, largest_inline: usize) -> Handled {
    let text = found(call.repository().git.blob(id))?;
    if call.accepts("raw") {
        return Ok(Reply::bytes(200, text));
    }
    let (encoding, content) =
        if text.len() <= largest_inline { ("base64", BASE64_STANDARD.encode(text)) } else { ("none", String::new()) };
    ok(json!({"type": "file", "sha": id, "size": text.len(), "encoding": encoding, "content": content}))
}

fn blob(call: &mut Call<'_>) -> Handled {
    file(call, call.parameter("id"), usize::MAX)
}

fn redirect_to_archive(call: &mut Call<'_>) -> Handled {
    let commit = call.commit(call.parameter("name"))?;
    let location = format!("{}/archives/{}/{}", call.github.storage_url, call.index, commit.id);
    Ok(Reply::bytes(302, "").with_header("location", location))
}

/// As on GitHub, the files are in one folder, and `.gitattributes` can drop or rewrite them.
fn archive(call: &mut Call<'_>) -> Handled {
    let git = &found(call.world.repositories.get(call.number("index")? as usize))?.git;
    let commit = &found(git.find(call.parameter("commit")))?.id;
    let attributes = git.text(commit, ".gitattributes").unwrap_or_default();
    let has = |path: &str, attribute: &str| attributes.lines().any(|line| line == format!("{path} {attribute}"));
    let pack = || -> anyhow::Result<Vec<u8>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for file in git.changes(None, commit).iter().filter(|file| !has(&file.path, "export-ignore")) {
            let text = git.text(commit, &file.path).unwrap_or_default();
            let text = if has(&file.path, "export-subst") { &text.replace("$Format:%H$", commit) } else { text };
            zip.start_file(format!("archive-{commit}/{}", file.path), SimpleFileOptions::default())?;
            zip.write_all(text.as_bytes())?;
        }
        Ok(zip.finish()?.into_inner())
    };
    Ok(Reply::bytes(200, pack().expect("writing to memory does not fail")))
}

fn contents(call: &mut Call<'_>) -> Handled {
    let commit = call.commit(call.query("ref").unwrap_or(DEFAULT_BRANCH))?;
    file(call, found(call.repository().git.object(&commit.id, call.parameter("path")))?, LARGEST_INLINE_FILE)
}

fn log(call: &mut Call<'_>) -> Handled {
    let git = &call.repository().git;
    let touches = |commit: &Commit, path| {
        let now = git.object(&commit.id, path);
        (now.is_some() || !commit.parents.is_empty())
            && commit.parents.iter().all(|parent| git.object(parent, path) != now)
    };
    let commits = git.log(&call.commit(call.query("sha").unwrap_or(DEFAULT_BRANCH))?.id).into_iter();
    call.page(commits.filter(|commit| call.query("path").is_none_or(|path| touches(commit, path))), render::commit)
}

fn changed_files(git: &Git, old: Option<&str>, new: &str) -> Value {
    git.changes(old, new).iter().take(MAX_COMPARED_FILES).map(|change| render::changed_file(git, change)).collect()
}

fn commit(call: &mut Call<'_>) -> Handled {
    let commit = call.commit(call.parameter("name")).map_err(|_| Reply::error(422, "No commit found for SHA"))?;
    if call.accepts("sha") {
        return Ok(Reply::bytes(200, commit.id.clone()));
    }
    let files = changed_files(&call.repository().git, commit.parents.first().map(String::as_str), &commit.id);
    ok(render::merged(render::commit(commit), json!({"files": files})))
}

fn compare(call: &mut Call<'_>) -> Handled {
    let git = &call.repository().git;
    let (base, head) = found(call.parameter("range").split_once("..."))?;
    let (base, head) = (call.commit(base)?, call.commit(head)?);
    if call.world.quirks.slow_comparisons.contains(&head.id) {
        return Err(Reply::error(422, "Sorry, this diff is taking too long to generate."));
    }
    let fork = found(git.merge_base(&base.id, &head.id))?;
    let (ahead, behind) = (git.between(&base.id, &head.id), git.between(&head.id, &base.id));
    let status = match (ahead.is_empty(), behind.is_empty()) {
        (true, true) => "identical",
        (true, false) => "behind",
        (false, true) => "ahead",
        (false, false) => "diverged",
    };
    let fields = json!({
        "status": status,
        "base_commit": render::commit(base),
        "merge_base_commit": render::commit(fork),
        "ahead_by": ahead.len(),
        "behind_by": behind.len(),
        "total_commits": ahead.len(),
        "files": if call.allows("page", "1") { changed_files(git, Some(&fork.id), &head.id) } else { json!([]) },
    });
    let with = |commits: Value| render::merged(fields, json!({"commits": commits}));
    if call.query("per_page").or(call.query("page")).is_some() {
        return call.page_within(ahead, render::commit, |commits, _| with(commits));
    }
    ok(with(ahead.into_iter().rev().take(MAX_COMPARED_COMMITS).rev().map(render::commit).collect()))
}
