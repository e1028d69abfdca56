//! What is published on GitHub: our comments and statuses, and another gate's verdicts.

use std::time::Duration;

use jiff::Timestamp;

use super::{Store, after, new_token, now, storable};
use crate::checks::Decision;
use crate::github::PullRef;

/// The verdict comment of a pull request.
#[derive(Clone, Debug, PartialEq)]
pub struct PostedComment {
    pub comment_id: u64,
    pub verdict_id: i64,
    /// The verdict that this comment superseded.
    pub flipped_from: Option<i64>,
    pub to_hide: Vec<SupersededComment>,
}

/// A comment that a newer one has reversed, until it is hidden. Stored as `node_id@verdict_id`.
#[derive(Clone, Debug, PartialEq)]
pub struct SupersededComment {
    pub node_id: String,
    /// The verdict that it shows. Format 1 did not store it.
    pub verdict_id: Option<i64>,
}

impl SupersededComment {
    fn parse(stored: &str) -> Self {
        let (node_id, verdict_id) = stored.split_once('@').unwrap_or((stored, ""));
        Self { node_id: node_id.to_owned(), verdict_id: verdict_id.parse().ok() }
    }

    fn stored(&self) -> String {
        self.verdict_id.map_or_else(|| self.node_id.clone(), |verdict_id| format!("{}@{verdict_id}", self.node_id))
    }
}

/// The right to write one commit's status.
#[derive(Clone, Debug)]
pub struct StatusLock {
    /// What the last holder wrote. GitHub's own list can lag behind it.
    pub last_written: Option<String>,
    pub repository: String,
    pub sha: String,
    token: String,
}

pub struct OtherVerdict<'a> {
    pub comment_id: u64,
    pub written_at: Timestamp,
    pub author: &'a str,
    pub url: &'a str,
    pub head_sha: &'a str,
    pub decision: Decision,
    pub body: &'a str,
}

impl Store {
    pub async fn posted_comment(&self, pull: &PullRef) -> anyhow::Result<Option<PostedComment>> {
        let select = sqlx::query_as::<_, (i64, _, _, Option<String>)>(
            "SELECT comment_id, verdict_id, flipped_from, to_fold FROM comments WHERE repository = $1 AND number = $2",
        );
        let row = select.bind(&pull.repository).bind(pull.number.cast_signed()).fetch_optional(&self.pool).await?;
        Ok(row.map(|(id, verdict_id, flipped_from, to_hide)| PostedComment {
            comment_id: id.cast_unsigned(),
            verdict_id,
            flipped_from,
            to_hide: to_hide.unwrap_or_default().split_whitespace().map(SupersededComment::parse).collect(),
        }))
    }

    pub async fn save_posted_comment(&self, pull: &PullRef, posted: &PostedComment) -> anyhow::Result<()> {
        sqlx::query(
            "INSERT INTO comments (repository, number, comment_id, verdict_id, flipped_from, to_fold)
             VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (repository, number) DO UPDATE
             SET comment_id = $3, verdict_id = $4, flipped_from = $5, to_fold = $6",
        )
        .bind(&pull.repository)
        .bind(pull.number.cast_signed())
        .bind(posted.comment_id.cast_signed())
        .bind(posted.verdict_id)
        .bind(posted.flipped_from)
        .bind(posted.to_hide.iter().map(SupersededComment::stored).collect::<Vec<_>>().join(" "))
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// `None` while another worker holds the lock.
    pub async fn lock_status(
        &self,
        repository: &str,
        sha: &str,
        lease: Duration,
    ) -> anyhow::Result<Option<StatusLock>> {
        let token = new_token();
        let lock = sqlx::query_scalar(
            "INSERT INTO statuses (repository, sha, lock_token, lock_until) VALUES ($1, $2, $3, $4)
             ON CONFLICT (repository, sha) DO UPDATE SET lock_token = $3, lock_until = $4
             WHERE statuses.lock_until <= $5 RETURNING state",
        );
        let lock = lock.bind(repository).bind(sha).bind(&token).bind(after(lease)).bind(now());
        let last_written = lock.fetch_all(&self.pool).await?.pop();
        Ok(last_written.map(|last_written| StatusLock {
            last_written,
            repository: repository.to_owned(),
            sha: sha.to_owned(),
            token,
        }))
    }

    /// Keeps the lock for `lease` more, and records the current state. False if another worker has taken the lock.
    pub async fn hold_status(&self, lock: &StatusLock, lease: Duration, state: Option<&str>) -> anyhow::Result<bool> {
        let hold = sqlx::query(
            "UPDATE statuses SET lock_until = $4, state = COALESCE($5, state)
             WHERE repository = $1 AND sha = $2 AND lock_token = $3",
        );
        let hold = hold.bind(&lock.repository).bind(&lock.sha).bind(&lock.token).bind(after(lease)).bind(state);
        Ok(hold.execute(&self.pool).await?.rows_affected() == 1)
    }

    pub async fn unlock_status(&self, lock: &StatusLock) -> anyhow::Result<()> {
        let unlock = sqlx::query(
            "UPDATE statuses SET lock_token = '', lock_until = $4 WHERE repository = $1 AND sha = $2 AND lock_token = $3",
        );
        unlock.bind(&lock.repository).bind(&lock.sha).bind(&lock.token).bind(now()).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn save_other_verdict(&self, pull: &PullRef, other: &OtherVerdict<'_>) -> anyhow::Result<()> {
        // A version is dated by when we first saw it, as REST gives an edit no trustworthy time.
        sqlx::query(
            "INSERT INTO other_verdicts (repository, number, comment_id, written_at, author, url, head_sha, decision, body)
             SELECT $1, $2, $3, CASE WHEN COUNT(*) = 0 THEN $4 ELSE $10 END, $5, $6, $7, $8, $9
             FROM other_verdicts WHERE repository = $1 AND number = $2 AND comment_id = $3
             HAVING COUNT(CASE WHEN body = $9 THEN 1 END) = 0 ON CONFLICT DO NOTHING",
        )
        .bind(&pull.repository)
        .bind(pull.number.cast_signed())
        .bind(other.comment_id.cast_signed())
        .bind(other.written_at.as_millisecond())
        .bind(storable(other.author))
        .bind(storable(other.url))
        .bind(other.head_sha)
        .bind(other.decision.as_str())
        .bind(storable(other.body))
        .bind(now())
        .execute(&self.pool)
        .await?;
        Ok(())
    }
}
