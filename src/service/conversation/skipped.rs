//! The one comment that says why commands got no reply of their own. It is edited in place, so it notifies once.

use itertools::Itertools;
use jiff::Timestamp;

use super::{CompletedActions, Thread};
use crate::github::PullRef;
use crate::github::reads::{Comment, PullInfo};
use crate::policy::Mode;
use crate::report::replies::{self, Skipped};
use crate::service::JobContext;
use crate::service::errors::JobResult;

const TOPIC: &str = "skipped-commands";
const MAX_LISTED: usize = 10;

pub fn action(comment: &Comment, why: Skipped) -> String {
    format!("skipped:{}:{}", comment.id, why.name())
}

/// Answers the commands on a draft or a closed pull request, which has no verdict.
pub async fn explain_inactive(worker: JobContext<'_>, pull: &PullRef, info: &PullInfo) -> JobResult {
    let config = worker.store.publish_config(&pull.repository).await?;
    let Some(config) = config.filter(|config| config.mode != Mode::Shadow) else { return Ok(()) };
    let mut comments = worker.client.conversation_comments(pull).await?;
    worker.service.mark_own_comments(&mut comments).await?;
    let thread = Thread { worker, pull, comments: &comments, options: worker.comment_options(&config) };
    let mut actions = worker.store.completed_actions(pull).await?;
    let why = if info.open { Skipped::Draft } else { Skipped::Closed };
    let is_new = |comment: &&Comment| {
        ["command", "skipped"].iter().all(|kind| actions.count(&format!("{kind}:{}:", comment.id), Timestamp::MIN) == 0)
    };
    let new = thread.commands().into_iter().map(|(comment, _)| comment).filter(is_new).map(|it| (it, why)).collect();
    thread.list_skipped(new, &mut actions).await
}

impl Thread<'_> {
    pub(super) async fn list_skipped(
        &self,
        new: Vec<(&Comment, Skipped)>,
        actions: &mut CompletedActions,
    ) -> JobResult {
        if new.is_empty() {
            return Ok(());
        }
        let new = new.into_iter().map(|(comment, why)| action(comment, why)).collect_vec();
        let is_skipped = |action: String| new.contains(&action) || actions.has(&action);
        let candidates = self.commands().into_iter().rev().map(|(comment, _)| comment);
        let listed = candidates.filter_map(|comment| {
            let why = Skipped::ALL.into_iter().find(|why| is_skipped(action(comment, *why)))?;
            Some((comment.person()?, comment.html_url.as_str(), why))
        });
        let text = replies::skipped(&listed.take(MAX_LISTED).collect_vec());
        self.post_or_update(TOPIC, &text).await?;
        for action in new {
            self.record(action, actions).await?;
        }
        Ok(())
    }
}
