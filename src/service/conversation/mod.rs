//! What the gate says on a pull request besides its verdict.
//!
//! Each thing is said once. A comment of ours carries a marker, so a reply lost on its way back is found and not posted
//! again; the store then records the deed, so a comment that someone deletes is not posted again either.

mod commands;
mod courtesies;

use itertools::Itertools;
use jiff::Timestamp;

use super::Task;
use super::publish::written;
use crate::checks::{CheckContext, Verdict};
use crate::facts::command::Command;
use crate::github::reads::{Comment, PullInfo};
use crate::github::{self, PullRef};

const MARKER: &str = "<!-- signoff-gate ";

pub(super) struct Conversation<'a> {
    pub task: Task<'a>,
    pub pull: &'a PullRef,
    pub info: &'a PullInfo,
    pub context: &'a CheckContext,
    pub verdict: &'a Verdict,
    pub comments: &'a [Comment],
}

/// What has been done on this pull request, and when.
struct Deeds(Vec<(String, Timestamp)>);

impl Conversation<'_> {
    pub async fn respond(&self) -> anyhow::Result<()> {
        let (wanted, commands) = (&self.context.policy.comments, self.commands());
        if !wanted.reminder && !wanted.run_links && commands.is_empty() {
            return Ok(());
        }
        self.remove_doubles().await?;
        let mut deeds = Deeds(self.task.store.deeds(self.pull).await?);
        if wanted.reminder {
            self.remind(&mut deeds).await?;
        }
        if wanted.run_links {
            self.link_run(&mut deeds).await?;
        }
        for (comment, command) in &commands {
            self.obey(comment, command, &mut deeds).await?;
        }
        Ok(())
    }

    fn commands(&self) -> Vec<(&Comment, Command)> {
        let recent = self.comments.iter().filter(|comment| commands::may_hold_command(comment));
        recent.filter_map(|comment| Some((comment, Command::parse(&comment.body)?))).collect()
    }

    fn ours(&self) -> impl Iterator<Item = &Comment> {
        let app_id = self.task.service.settings.app_id;
        self.comments.iter().filter(move |comment| comment.is_by_app(app_id) && comment.body.starts_with(MARKER))
    }

    fn own_comment(&self, topic: &str) -> Option<&Comment> {
        self.ours().find(|comment| comment.body.starts_with(&marker(topic)))
    }

    /// A post that we gave up for lost can still land after its repeat.
    async fn remove_doubles(&self) -> anyhow::Result<()> {
        let by_topic = self.ours().into_group_map_by(|comment| comment.body.lines().next());
        for double in by_topic.into_values().flat_map(|comments| comments.into_iter().skip(1)).collect_vec() {
            unless_refused(self.task.client.delete_comment(&self.pull.repository, double.id).await)?;
        }
        Ok(())
    }

    /// Posts `text`, or makes our comment on this topic say it.
    async fn say(&self, topic: &str, text: &str) -> anyhow::Result<()> {
        let body = format!("{}\n{}", marker(topic), text.trim_end());
        let client = self.task.client;
        match self.own_comment(topic) {
            Some(comment) if comment.body == body => Ok(()),
            Some(comment) => unless_refused(client.edit_comment(&self.pull.repository, comment.id, &body).await),
            None => unless_refused(client.post_comment(self.pull, &body).await),
        }
    }

    async fn record(&self, deed: String, deeds: &mut Deeds) -> anyhow::Result<()> {
        self.task.store.once(self.pull, &deed).await?;
        deeds.0.push((deed, Timestamp::now()));
        Ok(())
    }
}

impl Deeds {
    fn has(&self, deed: &str) -> bool {
        self.0.iter().any(|(name, _)| name == deed)
    }

    fn count(&self, prefix: &str, since: Timestamp) -> usize {
        self.0.iter().filter(|(name, at)| name.starts_with(prefix) && *at >= since).count()
    }
}

fn marker(topic: &str) -> String {
    format!("{MARKER}{topic} -->")
}

/// What GitHub refuses, as in a locked conversation, it would refuse at every retry, and all that follows would wait.
fn unless_refused<T>(write: Result<T, github::Error>) -> anyhow::Result<()> {
    match write {
        Err(error) if matches!(error.status(), Some(403 | 404 | 410 | 422)) => tracing::warn!(%error, "left unsaid"),
        write => drop(written(write)?),
    }
    Ok(())
}
