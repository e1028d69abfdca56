//! What the gate says on a pull request besides its verdict.
//!
//! Each thing is said once. A comment of ours carries a marker, so a reply lost on its way back is found and not posted
//! again; the store then records the deed, so a comment that someone deletes is not posted again either.

mod commands;
mod courtesies;

use jiff::Timestamp;

use crate::checks::{Case, Verdict};
use crate::facts::command::Command;
use crate::gather::Gatherer;
use crate::github::reads::{Comment, PullInfo};
use crate::github::{Client, PullRef};
use crate::store::Store;

pub struct Conversation<'a> {
    pub client: &'a Client,
    pub store: &'a Store,
    pub gatherer: &'a Gatherer,
    pub app_id: u64,
    pub pull: &'a PullRef,
    pub info: &'a PullInfo,
    pub case: &'a Case,
    pub verdict: &'a Verdict,
    pub comments: &'a [Comment],
}

/// What has been done on this pull request, and when.
struct Deeds(Vec<(String, Timestamp)>);

impl Conversation<'_> {
    pub async fn respond(&self) -> anyhow::Result<()> {
        let (wanted, commands) = (&self.case.policy.comments, self.commands());
        if !wanted.reminder && !wanted.run_links && commands.is_empty() {
            return Ok(());
        }
        let mut deeds = Deeds(self.store.deeds(self.pull).await?);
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

    fn own_comment(&self, topic: &str) -> Option<&Comment> {
        self.comments.iter().find(|comment| comment.is_by_app(self.app_id) && comment.body.starts_with(&marker(topic)))
    }

    /// Posts `text`, or makes our comment on this topic say it.
    async fn say(&self, topic: &str, text: &str) -> anyhow::Result<()> {
        let body = format!("{}\n{}", marker(topic), text.trim_end());
        match self.own_comment(topic) {
            Some(comment) if comment.body == body => {}
            Some(comment) => drop(self.client.edit_comment(&self.pull.repository, comment.id, &body).await?),
            None => drop(self.client.post_comment(self.pull, &body).await?),
        }
        Ok(())
    }

    async fn record(&self, deed: String, deeds: &mut Deeds) -> anyhow::Result<()> {
        self.store.once(self.pull, &deed).await?;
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
    format!("<!-- signoff-gate {topic} -->")
}
