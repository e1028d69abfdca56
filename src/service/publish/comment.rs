//! The verdict comment. What it should say comes from the store, and never from its own text.

use anyhow::Context;

use super::Publication;
use crate::checks::{Decision, Verdict};
use crate::github::reads::{Comment, CommentKind};
use crate::report::{self, CommentOptions};
use crate::service::JobContext;
use crate::service::errors::{JobError, JobResult};
use crate::store::{PostedComment, PublishConfig, SupersededComment};

impl<'a> Publication<'a> {
    /// Makes the thread show verdict `id`, and returns the current comment.
    pub(super) async fn comment(self, id: i64) -> JobResult<Option<PostedComment>> {
        let posted = self.worker.store.posted_comment(self.pull).await?;
        let is_final = matches!(self.verdict.decision, Decision::Pass | Decision::Rejected);
        let now = match &posted {
            _ if is_final && self.verdict.signoff.is_some() => self.upsert_comment(id, posted.as_ref()).await?,
            Some(posted) => self.mark_outdated(posted).await.map(|()| posted.clone())?,
            None => return self.delete_untracked(None, None).await.map(|()| None),
        };
        if Some(&now) != posted.as_ref() {
            self.worker.store.save_posted_comment(self.pull, &now).await?;
        }
        self.delete_untracked(posted.as_ref(), Some(&now)).await?;
        Ok(Some(now))
    }

    /// A comment that cannot be hidden now stays recorded for the next attempt. It does not delay later verdicts.
    pub(super) async fn hide_superseded(self, posted: Option<PostedComment>) -> JobResult {
        let Some(mut posted) = posted else { return Ok(()) };
        while let Some(SupersededComment { node_id, verdict_id }) = posted.to_hide.pop() {
            let old = self.ours().find(|comment| comment.node_id == node_id).zip(verdict_id);
            if let Some((comment, verdict)) = old {
                // Anyone can unfold it, and the old gate reads it.
                let body = report::superseded_comment(&self.stored(verdict).await?, self.options());
                match self.update_comment(comment.id, &body).await {
                    Err(error) if error.status().is_some() => {
                        tracing::warn!(%error, "could not edit the superseded comment")
                    }
                    result => drop(result?),
                }
            }
            match self.worker.client.hide_comment(&node_id).await {
                Err(error) if error.status().is_some() => {
                    tracing::warn!(%error, "could not hide the superseded comment")
                }
                result => result?,
            }
            self.worker.store.save_posted_comment(self.pull, &posted).await?;
        }
        Ok(())
    }

    /// Edits in place while the decision is the same, and posts a new comment when it changes or the comment is gone.
    async fn upsert_comment(self, id: i64, posted: Option<&PostedComment>) -> JobResult<PostedComment> {
        let (mut flipped_from, mut to_hide) =
            posted.map(|it| (it.flipped_from, it.to_hide.clone())).unwrap_or_default();
        let mut editable = posted.map(|posted| posted.comment_id);
        if let Some(posted) = posted.filter(|posted| posted.verdict_id != id)
            && self.stored(posted.verdict_id).await?.decision != self.verdict.decision
        {
            flipped_from = Some(posted.verdict_id);
            let node_id = self.own(posted.comment_id).map(|comment| comment.node_id.clone());
            to_hide.extend(node_id.map(|node_id| SupersededComment { node_id, verdict_id: flipped_from }));
            editable = None;
        }
        let reversed = match flipped_from {
            Some(old) => Some(self.stored(old).await?),
            None => None,
        };
        let body = report::comment(self.verdict, reversed.as_ref(), self.options());

        let untracked = self.untracked(posted).last().map(|comment| comment.id);
        for comment_id in editable.into_iter().chain(untracked) {
            if self.update_comment(comment_id, &body).await? {
                return Ok(PostedComment { comment_id, verdict_id: id, flipped_from, to_hide });
            }
        }
        let comment_id = self.worker.client.post_comment(self.pull, &body).await.map_err(JobError::from_write)?.id;
        tracing::info!(comment_id, "posted the verdict");
        Ok(PostedComment { comment_id, verdict_id: id, flipped_from, to_hide })
    }

    async fn mark_outdated(self, posted: &PostedComment) -> JobResult {
        let are_comments_unread = self.context.is_none() && self.comments.is_empty();
        if are_comments_unread || self.own(posted.comment_id).is_some() {
            let body = report::outdated_comment(&self.stored(posted.verdict_id).await?, self.verdict, self.options());
            self.update_comment(posted.comment_id, &body).await?;
        }
        Ok(())
    }

    /// False if the comment is gone. The list can lag behind a new comment, so only an edit's 404 shows that.
    async fn update_comment(self, id: u64, body: &str) -> JobResult<bool> {
        if self.own(id).is_some_and(|comment| comment.body.trim_end() == body.trim_end()) {
            return Ok(true);
        }
        self.worker.client.edit_comment(&self.pull.repository, id, body).await.map_err(JobError::from_write)
    }

    /// Deletes duplicates from a post that GitHub applied late, and comments for a verdict that is no longer current.
    async fn delete_untracked(self, before: Option<&PostedComment>, now: Option<&PostedComment>) -> JobResult {
        // With no record and no unconfirmed write, they were posted from another database, so keep them.
        if before.is_none() && self.worker.job.unconfirmed_write_at.is_none() {
            return Ok(());
        }
        let untracked = self.untracked(before).map(|comment| comment.id);
        for id in untracked.filter(|id| now.is_none_or(|now| now.comment_id != *id)).collect::<Vec<_>>() {
            self.worker.client.delete_comment(&self.pull.repository, id).await.map_err(JobError::from_write)?;
            tracing::info!(comment_id = id, "deleted a duplicate comment");
        }
        Ok(())
    }

    /// Our verdict comments that are newer than the one on record: GitHub applied the post, but its reply was lost.
    fn untracked(self, posted: Option<&PostedComment>) -> impl Iterator<Item = &'a Comment> + use<'a> {
        let recorded = posted.map_or(0, |posted| posted.comment_id);
        self.ours().filter(move |comment| comment.id > recorded && report::is_verdict_comment(&comment.body))
    }

    pub(super) fn options(self) -> CommentOptions<'a> {
        self.worker.comment_options(self.config)
    }

    fn own(self, id: u64) -> Option<&'a Comment> {
        self.ours().find(|comment| comment.id == id)
    }

    fn ours(self) -> impl Iterator<Item = &'a Comment> {
        let app_id = self.worker.service.settings.app_id;
        self.comments
            .iter()
            .filter(move |comment| comment.kind == CommentKind::Conversation && comment.is_by_app(app_id))
    }

    async fn stored(self, id: i64) -> JobResult<Verdict> {
        Ok(self.worker.store.verdict(id).await?.with_context(|| format!("verdict {id} is not stored"))?.verdict)
    }
}

impl<'a> JobContext<'a> {
    pub fn comment_options(self, config: &'a PublishConfig) -> CommentOptions<'a> {
        let public_url = self.service.settings.public_url.as_deref();
        CommentOptions { public_url, mode: config.mode, status_name: &config.status_name }
    }
}
