//! The comments that can affect a verdict, with their authors' permissions and their edit history.

use std::collections::BTreeMap;

use futures::future::try_join_all;
use futures::try_join;
use itertools::Itertools;
use jiff::Timestamp;

use crate::facts::checklist::mentions_opening;
use crate::facts::command::{Command, attempted_reuse, reuse_command};
use crate::facts::{IgnoreReason, IgnoredCommand, InvalidReason, RepoName, Reuse};
use crate::github::reads::{Comment, CommentKind, Edit, Permission, ReviewState};
use crate::github::{self, Client};
use crate::policy::{Policy, ReuseSettings};
use crate::syntax::text::shorten;

/// A comment by a person, with its current text.
pub struct AuthoredComment<'a> {
    pub comment: &'a Comment,
    pub author: &'a str,
    pub permission: Permission,
    pub body: String,
    pub written_at: Timestamp,
    pub edited: bool,
    /// Any writer can edit anyone's comment. An editor whom GitHub cannot name is not the author.
    pub edited_by_another: bool,
    pub is_hidden: bool,
}

/// Whether a comment may be a sign-off or an override, which count only if nobody else edited them.
fn needs_edit_history(body: &str, policy: &Policy) -> bool {
    mentions_opening(body, &policy.signoff.opening)
        || Command::parse_all(body).iter().any(|command| matches!(command, Command::Override { .. }))
}

/// Whether [`read`] under `guess` finds every comment that it would find under `policy`.
pub fn finds_all(guess: &Policy, policy: &Policy) -> bool {
    guess.signoff.opening == policy.signoff.opening
        && guess.reuse.command == policy.reuse.command
        && policy.reuse.pin_commands.iter().all(|command| guess.reuse.pin_commands.contains(command))
}

/// The sign-offs, overrides and reuse commands among `comments`, most recently written first.
pub async fn read<'a>(
    client: &Client,
    repository: &RepoName,
    comments: &'a [Comment],
    policy: &Policy,
) -> Result<Vec<AuthoredComment<'a>>, github::Error> {
    let needs_edit_history = |body: &str| needs_edit_history(body, policy);
    let matters = |comment: &&Comment| {
        needs_edit_history(&comment.body) || attempted_reuse(&comment.body, &policy.reuse).is_some()
    };
    let relevant = comments.iter().filter(|comment| comment.person().is_some()).filter(matters).collect_vec();

    let logins = relevant.iter().filter_map(|comment| comment.person()).unique().collect_vec();
    let node_ids = relevant
        .iter()
        .filter(|comment| needs_edit_history(&comment.body))
        .map(|comment| comment.node_id.as_str())
        .collect_vec();
    let permissions = try_join_all(logins.iter().map(|login| client.permission(repository, login)).collect_vec());
    let (permissions, mut edits) = try_join!(permissions, client.edits(&node_ids))?;
    let permissions: BTreeMap<_, _> = logins.into_iter().zip(permissions).collect();

    let authored = relevant.into_iter().filter_map(|comment| {
        let edit = if needs_edit_history(&comment.body) { Some(edits.remove(&comment.node_id)?) } else { None };
        AuthoredComment::new(comment, *permissions.get(comment.person()?)?, edit)
    });
    Ok(authored.sorted_by_key(|authored| (authored.written_at, authored.comment.id)).rev().collect())
}

impl<'a> AuthoredComment<'a> {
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
            is_hidden: edit.as_ref().is_some_and(|edit| edit.is_minimized),
            body: edit.map_or_else(|| comment.body.clone(), |edit| edit.body),
        })
    }

    /// Why this cannot be a sign-off, whatever it says and whichever commit it was for.
    pub fn invalid_reason(&self, comments: &[Comment]) -> Option<InvalidReason> {
        // A dismissal does not restore an earlier approval. A review that only comments was never one.
        let is_approval = self.comment.state == Some(ReviewState::Approved);
        let is_later_review = |review: &&Comment| {
            review.person() == Some(self.author)
                && (review.created_at > Some(self.written_at) || review.id == self.comment.id)
                && matches!(
                    review.state,
                    Some(ReviewState::Approved | ReviewState::ChangesRequested | ReviewState::Dismissed)
                )
        };
        let last_review = comments.iter().rev().find(is_later_review).and_then(|review| review.state);
        match last_review {
            _ if self.permission < Permission::Write => Some(InvalidReason::NoWriteAccess),
            _ if self.edited_by_another => Some(InvalidReason::EditedByAnother),
            _ if self.is_hidden => Some(InvalidReason::Hidden),
            _ if matches!(self.comment.state, Some(ReviewState::Dismissed | ReviewState::Pending)) => {
                Some(InvalidReason::Dismissed)
            }
            Some(ReviewState::Dismissed) if is_approval => Some(InvalidReason::Dismissed),
            Some(ReviewState::ChangesRequested) => Some(InvalidReason::ChangesRequested),
            _ => None,
        }
    }
}

/// The newest reuse command, and any newer attempt that asks for something else and does not count. `known` are the
/// commands that people may try. Like the merge tooling, this goes by when comments were posted.
pub fn reuse(
    comments: &[AuthoredComment],
    settings: &ReuseSettings,
    known: &ReuseSettings,
) -> (Option<Reuse>, Option<IgnoredCommand>) {
    let mut attempts = Vec::new();
    let mut valid = None;
    for authored in comments.iter().sorted_by_key(|it| (it.comment.created_at, it.comment.id)).rev() {
        let Some(line) = attempted_reuse(&authored.body, settings).or(attempted_reuse(&authored.body, known)) else {
            continue;
        };
        let (author, url) = (authored.author.to_owned(), authored.comment.html_url.clone());
        let command = reuse_command(&authored.body, settings);
        let reason = match command {
            _ if authored.permission < Permission::Write => IgnoreReason::NotAllowed,
            _ if authored.comment.kind != CommentKind::Conversation => IgnoreReason::NotInConversation,
            None => IgnoreReason::Malformed,
            Some(pinned) => {
                valid = Some(Reuse { author, url, pinned });
                break;
            }
        };
        attempts.push((command, IgnoredCommand { author, url, text: shorten(line, 80), reason }));
    }
    let differs = |command: &Option<Option<u64>>| valid.as_ref().is_none_or(|valid| *command != Some(valid.pinned));
    let ignored = attempts.into_iter().filter(|(command, _)| differs(command)).map(|(_, ignored)| ignored);
    let ignored = ignored.min_by_key(|ignored| ignored.reason == IgnoreReason::NotAllowed);
    (valid, ignored)
}
