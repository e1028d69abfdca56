//! Comments, reviews and inline comments.

use std::collections::BTreeMap;

use futures::future::try_join_all;
use futures::try_join;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;

use super::Account;
use crate::facts::CommitSha;
use crate::github::{Client, Error, PullRef};

const MAX_NODES_PER_QUERY: usize = 100;

#[derive(Clone, Debug, Deserialize)]
pub struct Comment {
    pub id: u64,
    pub node_id: String,
    #[serde(skip)]
    pub kind: CommentKind,
    /// `None` if the account is deleted.
    pub user: Option<Account>,
    #[serde(default, deserialize_with = "null_as_empty")]
    pub body: String,
    pub html_url: String,
    /// `None` for a review that is still pending.
    #[serde(alias = "submitted_at")]
    pub created_at: Option<Timestamp>,
    /// Reviews have none.
    pub updated_at: Option<Timestamp>,
    /// Only reviews have one.
    pub state: Option<ReviewState>,
    /// Of a review: the commit reviewed.
    #[serde(rename = "commit_id")]
    pub commit: Option<CommitSha>,
    performed_via_github_app: Option<AppId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CommentKind {
    #[default]
    Conversation,
    Review,
    Inline,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ReviewState {
    Approved,
    ChangesRequested,
    Dismissed,
    Pending,
    /// Also any state that GitHub adds later.
    #[serde(other)]
    Commented,
}

#[derive(Clone, Debug, Deserialize)]
struct AppId {
    id: u64,
}

/// A comment's text and its last edit, read at one moment. REST does not name the editor.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edit {
    id: String,
    pub body: String,
    pub last_edited_at: Option<Timestamp>,
    pub editor: Option<Account>,
    #[serde(default)]
    pub is_minimized: bool,
}

impl Comment {
    /// The author's login, unless that is a bot or a deleted account.
    pub fn person(&self) -> Option<&str> {
        self.user.as_ref().filter(|user| user.is_person()).map(|user| user.login.as_str())
    }

    /// GitHub may leave out which App wrote a comment, so the bot's login counts too.
    pub fn attribute_to_app(&mut self, app_id: u64, bot_login: &str) {
        if self.is_by_unnamed_app() && self.user.as_ref().is_some_and(|user| user.login.eq_ignore_ascii_case(bot_login))
        {
            self.performed_via_github_app = Some(AppId { id: app_id });
        }
    }

    pub fn is_by_unnamed_app(&self) -> bool {
        self.performed_via_github_app.is_none() && self.user.as_ref().is_some_and(|user| !user.is_person())
    }

    /// Whether an App wrote it in its own name, as opposed to on behalf of a person.
    pub fn is_by_app(&self, app_id: u64) -> bool {
        self.person().is_none() && self.performed_via_github_app.as_ref().is_some_and(|app| app.id == app_id)
    }
}

fn null_as_empty<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

impl Client {
    /// The comments of the conversation, oldest first.
    pub async fn conversation_comments(&self, pull: &PullRef) -> Result<Vec<Comment>, Error> {
        self.comments_at(pull, "issues", "comments", CommentKind::Conversation).await
    }

    /// Comments of all three kinds, oldest first.
    pub async fn all_comments(&self, pull: &PullRef) -> Result<Vec<Comment>, Error> {
        let (mut all, reviews, inline) = try_join!(
            self.conversation_comments(pull),
            self.comments_at(pull, "pulls", "reviews", CommentKind::Review),
            self.comments_at(pull, "pulls", "comments", CommentKind::Inline),
        )?;
        all.extend(reviews.into_iter().chain(inline));
        all.sort_by_key(|comment| comment.created_at);
        Ok(all)
    }

    async fn comments_at(
        &self,
        pull: &PullRef,
        view: &str,
        list: &str,
        kind: CommentKind,
    ) -> Result<Vec<Comment>, Error> {
        let path = format!("/repos/{}/{view}/{}/{list}", pull.repository, pull.number);
        Ok(self.list(&path, None).await?.into_iter().map(|comment| Comment { kind, ..comment }).collect())
    }

    /// By node id. A comment deleted meanwhile is left out.
    pub async fn edits(&self, node_ids: &[&str]) -> Result<BTreeMap<String, Edit>, Error> {
        const QUERY: &str = "query($ids: [ID!]!) { nodes(ids: $ids) { id ... on Comment { body lastEditedAt editor { login } } ... on Minimizable { isMinimized } } }";
        #[derive(Deserialize)]
        struct Reply {
            nodes: Vec<Option<Edit>>,
        }
        let queries = node_ids.chunks(MAX_NODES_PER_QUERY).map(|ids| self.graphql::<Reply>(QUERY, json!({"ids": ids})));
        let edits = try_join_all(queries).await?.into_iter().flat_map(|reply| reply.nodes).flatten();
        Ok(edits.map(|edit| (edit.id.clone(), edit)).collect())
    }
}
