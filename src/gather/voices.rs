//! The comments that could decide something, with who may have written them.

use std::collections::BTreeMap;

use futures::future::try_join_all;
use futures::try_join;
use itertools::Itertools;
use jiff::Timestamp;

use crate::facts::checklist::mentions_opening;
use crate::facts::command::{Command, reuse_command};
use crate::facts::{Flaw, Reuse};
use crate::github::reads::{Comment, CommentKind, Edit, Permission};
use crate::github::{self, Client};
use crate::policy::Profile;

/// A comment by a person, as it stands now.
pub struct Voice<'a> {
    pub comment: &'a Comment,
    pub author: &'a str,
    pub permission: Permission,
    pub body: String,
    pub written_at: Timestamp,
    pub edited: bool,
    /// Any writer can edit anyone's comment. An editor whom GitHub cannot name is not the author.
    pub edited_by_another: bool,
}

/// The sign-offs, overrides and reuse commands among `comments`, the last written first.
pub async fn read<'a>(
    client: &Client,
    repository: &str,
    comments: &'a [Comment],
) -> Result<Vec<Voice<'a>>, github::Error> {
    let vouches = |body: &str| mentions_opening(body) || matches!(Command::parse(body), Some(Command::Override { .. }));
    // The policy is not known yet, and e2e's commands include flat's.
    let matters = |comment: &&Comment| vouches(&comment.body) || reuse_command(&comment.body, Profile::E2e).is_some();
    let relevant = comments.iter().filter(|comment| comment.person().is_some()).filter(matters).collect_vec();

    let logins = relevant.iter().filter_map(|comment| comment.person()).unique().collect_vec();
    let node_ids =
        relevant.iter().filter(|comment| vouches(&comment.body)).map(|comment| comment.node_id.as_str()).collect_vec();
    let permissions = try_join_all(logins.iter().map(|login| client.permission(repository, login)).collect_vec());
    let (permissions, mut edits) = try_join!(permissions, client.edits(&node_ids))?;
    let permissions: BTreeMap<_, _> = logins.into_iter().zip(permissions).collect();

    let voices = relevant.into_iter().filter_map(|comment| {
        let edit = if vouches(&comment.body) { Some(edits.remove(&comment.node_id)?) } else { None };
        Voice::new(comment, *permissions.get(comment.person()?)?, edit)
    });
    Ok(voices.sorted_by_key(|voice| (voice.written_at, voice.comment.id)).rev().collect())
}

impl<'a> Voice<'a> {
    /// `None` for a review that is still pending.
    fn new(comment: &'a Comment, permission: Permission, edit: Option<Edit>) -> Option<Self> {
        let (author, created_at) = (comment.person()?, comment.created_at?);
        let edited_at = edit.as_ref().and_then(|edit| edit.last_edited_at);
        let editor = edit.as_ref().and_then(|edit| edit.editor.as_ref());
        Some(Self {
            comment,
            author,
            permission,
            written_at: edited_at.map_or(created_at, |edited_at| edited_at.max(created_at)),
            edited: edited_at.is_some_and(|edited_at| edited_at > created_at),
            edited_by_another: editor.map_or(edited_at.is_some(), |editor| !editor.login.eq_ignore_ascii_case(author)),
            body: edit.map_or_else(|| comment.body.clone(), |edit| edit.body),
        })
    }

    /// Why this cannot be a sign-off, whatever it says and whichever commit it was for.
    pub fn flaw(&self, comments: &[Comment]) -> Option<Flaw> {
        // A dismissal revives no earlier approval. A review that only comments was never one.
        let is_approval = self.comment.state.as_deref() == Some("APPROVED");
        let is_later_word = |review: &&Comment| {
            review.person() == Some(self.author)
                && (review.created_at > Some(self.written_at) || review.id == self.comment.id)
                && matches!(review.state.as_deref(), Some("APPROVED" | "CHANGES_REQUESTED" | "DISMISSED"))
        };
        let last_word = comments.iter().rev().find(is_later_word).and_then(|review| review.state.as_deref());
        match last_word {
            _ if self.permission < Permission::Write => Some(Flaw::NoWriteAccess),
            _ if self.edited_by_another => Some(Flaw::EditedByAnother),
            _ if matches!(self.comment.state.as_deref(), Some("DISMISSED" | "PENDING")) => Some(Flaw::Dismissed),
            Some("DISMISSED") if is_approval => Some(Flaw::Dismissed),
            Some("CHANGES_REQUESTED") => Some(Flaw::ChangesRequested),
            _ => None,
        }
    }
}

/// The newest reuse command. Like the merge tooling, this goes by when comments were posted.
pub fn reuse(voices: &[Voice], profile: Profile) -> Option<Reuse> {
    let allowed =
        |voice: &&Voice| voice.permission >= Permission::Write && voice.comment.kind == CommentKind::Conversation;
    let commands =
        voices.iter().filter(allowed).filter_map(|voice| Some((voice, reuse_command(&voice.body, profile)?)));
    let (voice, pinned) = commands.max_by_key(|(voice, _)| (voice.comment.created_at, voice.comment.id))?;
    Some(Reuse { author: voice.author.to_owned(), url: voice.comment.html_url.clone(), pinned })
}
