//! The comments that the gate posts besides its verdict.
//!
//! Each is posted once. Our comments carry a marker, so one whose API response was lost is found and not posted
//! again; the store then records the action, so a comment that someone deletes is not posted again either.

mod commands;
mod reminders;
mod skipped;

use itertools::Itertools;

use super::JobContext;
use super::errors::{JobError, JobResult};
use super::publish::Publication;
use crate::checks::{CheckContext, Verdict};
use crate::facts::command::Command;
use crate::github::reads::{Comment, PullInfo};
use crate::github::{self, PullRef};
use crate::report::CommentOptions;
use crate::store::CompletedActions;

pub(super) use skipped::explain_inactive;

const MARKER: &str = "<!-- signoff-gate ";

/// A pull request's comments, and the means to add ours.
struct Thread<'a> {
    worker: JobContext<'a>,
    pull: &'a PullRef,
    comments: &'a [Comment],
    options: CommentOptions<'a>,
}

pub(super) struct Conversation<'a> {
    thread: Thread<'a>,
    info: &'a PullInfo,
    context: &'a CheckContext,
    verdict: &'a Verdict,
}

impl<'a> Conversation<'a> {
    pub fn new(publication: Publication<'a>, context: &'a CheckContext) -> Self {
        let Publication { worker, pull, info, config, verdict, comments, .. } = publication;
        Self {
            thread: Thread { worker, pull, comments, options: worker.comment_options(config) },
            info,
            context,
            verdict,
        }
    }

    pub async fn respond(&self) -> JobResult {
        let (thread, enabled) = (&self.thread, &self.context.policy.comments);
        let commands = thread.commands();
        if !enabled.reminder && !enabled.run_links && commands.is_empty() {
            return Ok(());
        }
        thread.delete_duplicates().await?;
        let mut actions = thread.worker.store.completed_actions(thread.pull).await?;
        if enabled.reminder {
            self.remind(&mut actions).await?;
        }
        if enabled.run_links {
            self.link_run(&mut actions).await?;
        }
        let mut skipped = Vec::new();
        for (comment, commands) in &commands {
            skipped.extend(self.run_commands(comment, commands, &mut actions).await?.map(|why| (*comment, why)));
        }
        thread.list_skipped(skipped, &mut actions).await
    }
}

impl Thread<'_> {
    /// The recent comments that hold commands.
    fn commands(&self) -> Vec<(&Comment, Vec<Command>)> {
        let recent = self.comments.iter().filter(|comment| commands::may_be_command(comment));
        recent
            .map(|comment| (comment, Command::parse_all(&comment.body)))
            .filter(|(_, found)| !found.is_empty())
            .collect()
    }

    fn ours(&self) -> impl Iterator<Item = &Comment> {
        let app_id = self.worker.service.settings.app_id;
        self.comments.iter().filter(move |comment| comment.is_by_app(app_id) && comment.body.starts_with(MARKER))
    }

    fn own_comment(&self, topic: &str) -> Option<&Comment> {
        self.ours().find(|comment| comment.body.starts_with(&marker(topic)))
    }

    /// A post that timed out can still be applied after we have repeated it.
    async fn delete_duplicates(&self) -> JobResult {
        let by_topic = self.ours().into_group_map_by(|comment| comment.body.lines().next());
        for duplicate in by_topic.into_values().flat_map(|comments| comments.into_iter().skip(1)).collect_vec() {
            ignore_refusal(self.worker.client.delete_comment(&self.pull.repository, duplicate.id).await)?;
        }
        Ok(())
    }

    /// Posts `text`, or edits our existing comment on this topic.
    async fn post_or_update(&self, topic: &str, text: &str) -> JobResult {
        let notice = self.options.notice().map(|notice| format!("\n\n{notice}")).unwrap_or_default();
        let body = format!("{}\n{}{notice}", marker(topic), text.trim_end());
        let client = self.worker.client;
        match self.own_comment(topic) {
            Some(comment) if comment.body == body => Ok(()),
            Some(comment) => ignore_refusal(client.edit_comment(&self.pull.repository, comment.id, &body).await),
            None => ignore_refusal(client.post_comment(self.pull, &body).await),
        }
    }

    async fn record(&self, action: String, actions: &mut CompletedActions) -> JobResult {
        self.worker.store.record_action(self.pull, &action).await?;
        actions.push(action);
        Ok(())
    }
}

fn marker(topic: &str) -> String {
    format!("{MARKER}{topic} -->")
}

/// A rejected write, as in a locked conversation, would fail at every retry and block all later replies.
fn ignore_refusal<T>(write: Result<T, github::Error>) -> JobResult {
    match write {
        Err(error) if matches!(error.status(), Some(403 | 404 | 410 | 422)) => {
            tracing::warn!(%error, "GitHub rejected a reply, so it is skipped")
        }
        write => drop(write.map_err(JobError::from_write)?),
    }
    Ok(())
}
