//! Statuses and comments.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::reads::{Account, Comment, PullInfo};
use super::{Client, Error, Method, PullRef};

const MAX_DESCRIPTION_LEN: usize = 140;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NewStatus {
    pub state: &'static str,
    pub context: String,
    pub description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_url: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Status {
    pub state: String,
    pub context: String,
    pub description: Option<String>,
    pub creator: Option<Account>,
}

/// `text` as GitHub takes it for a status: short, on one line, and with no character of four bytes.
pub fn description(text: &str) -> String {
    let acceptable = |letter: char| match letter {
        _ if letter.is_control() => ' ',
        _ if letter.len_utf8() == 4 => '\u{fffd}',
        _ => letter,
    };
    let mut letters: Vec<char> = text.trim().chars().map(acceptable).collect();
    if letters.len() > MAX_DESCRIPTION_LEN {
        letters.truncate(MAX_DESCRIPTION_LEN - 1);
        letters.push('…');
    }
    letters.into_iter().collect()
}

impl Client {
    /// Every status that a commit was given under one name, newest first.
    pub async fn statuses(&self, repository: &str, sha: &str, context: &str) -> Result<Vec<Status>, Error> {
        let mut statuses: Vec<Status> = self.list(&format!("/repos/{repository}/commits/{sha}/statuses"), None).await?;
        statuses.retain(|status| status.context.to_lowercase() == context.to_lowercase());
        Ok(statuses)
    }

    /// The open pull requests on which a status of this commit shows. GitHub leaves out those from forks.
    pub async fn pulls_headed_by(&self, repository: &str, sha: &str) -> Result<Vec<PullInfo>, Error> {
        match self.list::<PullInfo>(&format!("/repos/{repository}/commits/{sha}/pulls"), None).await {
            Ok(pulls) => {
                let is_here = |pull: &PullInfo| pull.repository.eq_ignore_ascii_case(repository);
                Ok(pulls.into_iter().filter(|pull| pull.open && pull.head == sha && is_here(pull)).collect())
            }
            Err(error) if matches!(error.status(), Some(404 | 422)) => Ok(Vec::new()),
            Err(error) => Err(error),
        }
    }

    pub async fn set_status(&self, repository: &str, sha: &str, status: &NewStatus) -> Result<(), Error> {
        self.write::<IgnoredAny>(Method::POST, &format!("/repos/{repository}/statuses/{sha}"), status).await.map(drop)
    }

    pub async fn post_comment(&self, pull: &PullRef, body: &str) -> Result<Comment, Error> {
        let path = format!("/repos/{}/issues/{}/comments", pull.repository, pull.number);
        self.write_comment(Method::POST, &path, &json!({ "body": body })).await
    }

    /// False if the comment is gone.
    pub async fn edit_comment(&self, repository: &str, id: u64, body: &str) -> Result<bool, Error> {
        let path = format!("/repos/{repository}/issues/comments/{id}");
        was_there(self.write_comment::<IgnoredAny>(Method::PATCH, &path, &json!({ "body": body })).await)
    }

    pub async fn delete_comment(&self, repository: &str, id: u64) -> Result<(), Error> {
        let path = format!("/repos/{repository}/issues/comments/{id}");
        was_there(self.write_comment::<IgnoredAny>(Method::DELETE, &path, &json!({})).await).map(drop)
    }

    pub async fn react(&self, repository: &str, comment: u64, content: &str) -> Result<(), Error> {
        let path = format!("/repos/{repository}/issues/comments/{comment}/reactions");
        self.write_comment::<IgnoredAny>(Method::POST, &path, &json!({ "content": content })).await.map(drop)
    }

    /// Hides a comment as outdated.
    pub async fn hide_comment(&self, node_id: &str) -> Result<(), Error> {
        const MUTATION: &str = "mutation($id: ID!) { minimizeComment(input: {subjectId: $id, classifier: OUTDATED}) { clientMutationId } }";
        was_there(self.mutate(MUTATION, json!({ "id": node_id })).await).map(drop)
    }
}

fn was_there<T>(result: Result<T, Error>) -> Result<bool, Error> {
    match result {
        Err(error) if error.status() == Some(404) => Ok(false),
        other => other.map(|_| true),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_is_cut_between_characters_and_loses_its_emoji() {
        assert_eq!(description(" ok 🚀\0é\n"), "ok \u{fffd} é");
        assert_eq!(description(&"感".repeat(140)), "感".repeat(140));
        assert_eq!(description(&"感".repeat(141)), "感".repeat(139) + "…");
    }
}
