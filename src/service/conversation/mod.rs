//! What the gate says on a pull request besides its verdict.
//!
//! Each thing is said once. A comment of ours carries a marker, so a reply lost on its way back is found and not posted
//! again; the store then records the deed, so a comment that someone deletes is not posted again either.

mod commands;
mod reminders;

use itertools::Itertools;
use jiff::Timestamp;

use super::JobContext;
use super::publish::written;
use crate::checks::{CheckContext, Verdict};
use crate::facts::command::Command;
use crate::github::reads::{Comment, PullInfo};
use crate::github::{self, PullRef};

const MARKER: &str = "<!-- signoff-gate ";

pub(super) struct Conversation<'a> {
    pub worker: JobContext<'a>,
    pub pull: &'a PullRef,
    pub info: &'a PullInfo,
    pub context: &'a CheckContext,
    pub verdict: &'a Verdict,
    pub comments: &'a [Comment],
}

/// What has been done on this pull request, and when.
struct CompletedActions(Vec<(String, Timestamp)>);

impl Conversation<'_> {
    pub async fn respond(&self) -> anyhow::Result<()> {
        let (desired, commands) = (&self.context.policy.comments, self.commands());
        if !desired.reminder && !desired.run_links && commands.is_empty() {
            return Ok(());
        }
        self.delete_duplicates().await?;
        let mut actions = CompletedActions(self.worker.store.completed_actions(self.pull).await?);
        if desired.reminder {
            self.remind(&mut actions).await?;
        }
        if desired.run_links {
            self.link_run(&mut actions).await?;
        }
        for (comment, command) in &commands {
            self.run_command(comment, command, &mut actions).await?;
        }
        Ok(())
    }

    fn commands(&self) -> Vec<(&Comment, Command)> {
        let recent = self.comments.iter().filter(|comment| commands::may_be_command(comment));
        recent.filter_map(|comment| Some((comment, Command::parse(&comment.body)?))).collect()
    }

    fn ours(&self) -> impl Iterator<Item = &Comment> {
        let app_id = self.worker.service.settings.app_id;
        self.comments.iter().filter(move |comment| comment.is_by_app(app_id) && comment.body.starts_with(MARKER))
    }

    fn own_comment(&self, topic: &str) -> Option<&Comment> {
        self.ours().find(|comment| comment.body.starts_with(&marker(topic)))
    }

    /// A post that we gave up for lost can still land after its repeat.
    async fn delete_duplicates(&self) -> anyhow::Result<()> {
        let by_topic = self.ours().into_group_map_by(|comment| comment.body.lines().next());
        for duplicate in by_topic.into_values().flat_map(|comments| comments.into_iter().skip(1)).collect_vec() {
            ignore_refusal(self.worker.client.delete_comment(&self.pull.repository, duplicate.id).await)?;
        }
        Ok(())
    }

    /// Posts `text`, or makes our comment on this topic say it.
    async fn post_or_update(&self, topic: &str, text: &str) -> anyhow::Result<()> {
        let body = format!("{}\n{}", marker(topic), text.trim_end());
        let client = self.worker.client;
        match self.own_comment(topic) {
            Some(comment) if comment.body == body => Ok(()),
            Some(comment) => ignore_refusal(client.edit_comment(&self.pull.repository, comment.id, &body).await),
            None => ignore_refusal(client.post_comment(self.pull, &body).await),
        }
    }

    async fn record(&self, action: String, actions: &mut CompletedActions) -> anyhow::Result<()> {
        self.worker.store.record_action(self.pull, &action).await?;
        actions.0.push((action, Timestamp::now()));
        Ok(())
    }
}

impl CompletedActions {
    fn has(&self, action: &str) -> bool {
        self.0.iter().any(|(name, _)| name == action)
    }

    fn count(&self, prefix: &str, since: Timestamp) -> usize {
        self.0.iter().filter(|(name, at)| name.starts_with(prefix) && *at >= since).count()
    }
}

fn marker(topic: &str) -> String {
    format!("{MARKER}{topic} -->")
}

/// What GitHub refuses, as in a locked conversation, it would refuse at every retry, and all that follows would wait.
fn ignore_refusal<T>(write: Result<T, github::Error>) -> anyhow::Result<()> {
    match write {
        Err(error) if matches!(error.status(), Some(403 | 404 | 410 | 422)) => tracing::warn!(%error, "left unsaid"),
        write => drop(written(write)?),
    }
    Ok(())
}
