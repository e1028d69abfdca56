//! The verdict comment. What it should say comes from the store, and never from its own text.

use anyhow::Context;

use super::{Publication, written};
use crate::checks::{Decision, Verdict};
use crate::github::reads::{Comment, CommentKind};
use crate::report;
use crate::store::Standing;

impl<'a> Publication<'a> {
    /// Makes the thread show verdict `id`, and returns the comment that then stands.
    pub(super) async fn comment(self, id: i64) -> anyhow::Result<Option<Standing>> {
        let standing = self.task.store.standing(self.pull).await?;
        let is_final = matches!(self.verdict.decision, Decision::Pass | Decision::Rejected);
        let now = match &standing {
            _ if is_final && self.verdict.signoff.is_some() => self.state(id, standing.as_ref()).await?,
            Some(standing) => self.mark_outdated(standing).await.map(|()| standing.clone())?,
            None => return self.remove_strays(None, None).await.map(|()| None),
        };
        if Some(&now) != standing.as_ref() {
            self.task.store.save_standing(self.pull, &now).await?;
        }
        self.remove_strays(standing.as_ref(), Some(&now)).await?;
        Ok(Some(now))
    }

    /// What an outage leaves unfolded stays on record for the next try. It holds up no later verdict.
    pub(super) async fn fold_superseded(self, standing: Option<Standing>) -> anyhow::Result<()> {
        let Some(mut standing) = standing else { return Ok(()) };
        while let Some(node) = standing.to_fold.pop() {
            match self.task.client.fold_comment(&node).await {
                Err(error) if error.status().is_some() => tracing::warn!(%error, "the superseded comment stays open"),
                result => result?,
            }
            self.task.store.save_standing(self.pull, &standing).await?;
        }
        Ok(())
    }

    /// Edits in place while the decision is the same, and posts anew when it flips or the comment is gone.
    async fn state(self, id: i64, standing: Option<&Standing>) -> anyhow::Result<Standing> {
        let (mut flipped_from, mut to_fold) =
            standing.map(|it| (it.flipped_from, it.to_fold.clone())).unwrap_or_default();
        let mut editable = standing.map(|standing| standing.comment_id);
        if let Some(standing) = standing.filter(|standing| standing.verdict_id != id)
            && self.stored(standing.verdict_id).await?.decision != self.verdict.decision
        {
            flipped_from = Some(standing.verdict_id);
            to_fold.extend(self.own(standing.comment_id).map(|comment| comment.node_id.clone()));
            editable = None;
        }
        let site = self.task.service.settings.public_url.as_deref();
        let body = match flipped_from {
            Some(old) => report::flipped_comment(self.verdict, &self.stored(old).await?, site),
            None => report::comment(self.verdict, site),
        };

        let stray = self.strays(standing).last().map(|comment| comment.id);
        for comment_id in editable.into_iter().chain(stray) {
            if self.reword(comment_id, &body).await? {
                return Ok(Standing { comment_id, verdict_id: id, flipped_from, to_fold });
            }
        }
        let comment_id = written(self.task.client.post_comment(self.pull, &body).await)?.id;
        tracing::info!(comment_id, "posted the verdict");
        Ok(Standing { comment_id, verdict_id: id, flipped_from, to_fold })
    }

    async fn mark_outdated(self, standing: &Standing) -> anyhow::Result<()> {
        if self.own(standing.comment_id).is_some() {
            let site = self.task.service.settings.public_url.as_deref();
            let body = report::outdated_comment(&self.stored(standing.verdict_id).await?, self.verdict, site);
            self.reword(standing.comment_id, &body).await?;
        }
        Ok(())
    }

    /// False if the comment is gone. The list can lag behind a new comment, so only an edit's 404 shows that.
    async fn reword(self, id: u64, body: &str) -> anyhow::Result<bool> {
        if self.own(id).is_some_and(|comment| comment.body.trim_end() == body.trim_end()) {
            return Ok(true);
        }
        written(self.task.client.edit_comment(&self.pull.repository, id, body).await)
    }

    /// Deletes what a post that landed late has doubled, or what was posted for a verdict that no longer holds.
    async fn remove_strays(self, before: Option<&Standing>, now: Option<&Standing>) -> anyhow::Result<()> {
        // With no record and no write in doubt, they are the history of another database, and stay.
        if before.is_none() && self.task.job.doubted_at.is_none() {
            return Ok(());
        }
        let strays = self.strays(before).map(|comment| comment.id);
        for id in strays.filter(|id| now.is_none_or(|now| now.comment_id != *id)).collect::<Vec<_>>() {
            written(self.task.client.delete_comment(&self.pull.repository, id).await)?;
            tracing::info!(comment_id = id, "deleted a doubled comment");
        }
        Ok(())
    }

    /// Our verdict comments that are newer than the one on record: their posts were applied, and we never heard so.
    fn strays(self, standing: Option<&Standing>) -> impl Iterator<Item = &'a Comment> + use<'a> {
        let recorded = standing.map_or(0, |standing| standing.comment_id);
        self.ours().filter(move |comment| comment.id > recorded && comment.body.starts_with(report::MARKER))
    }

    fn own(self, id: u64) -> Option<&'a Comment> {
        self.ours().find(|comment| comment.id == id)
    }

    fn ours(self) -> impl Iterator<Item = &'a Comment> {
        let app_id = self.task.service.settings.app_id;
        self.comments
            .iter()
            .filter(move |comment| comment.kind == CommentKind::Conversation && comment.is_by_app(app_id))
    }

    async fn stored(self, id: i64) -> anyhow::Result<Verdict> {
        Ok(self.task.store.verdict(id).await?.with_context(|| format!("verdict {id} is not stored"))?.verdict)
    }
}
