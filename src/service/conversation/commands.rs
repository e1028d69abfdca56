//! Answering `/signoff` commands, within limits that keep anyone from flooding a thread through us.

use jiff::{SignedDuration, Timestamp};

use super::{Conversation, Deeds, unless_refused};
use crate::facts::command::Command;
use crate::github::reads::{Comment, CommentKind, Permission};
use crate::policy::Check;
use crate::report::replies;
use crate::service::Task;

/// Commands from before the App was installed, or left shadow mode, are not answered late.
const OLDEST_COMMAND: SignedDuration = SignedDuration::from_hours(24);
const MOST_REPLIES_AN_HOUR: usize = 12;
/// For each pull request. Nobody is refused twice.
const MOST_REFUSALS: usize = 3;

pub fn may_hold_command(comment: &Comment) -> bool {
    let written = comment.updated_at.or(comment.created_at);
    comment.kind == CommentKind::Conversation
        && comment.person().is_some()
        && written.is_some_and(|written| Timestamp::now().duration_since(written) < OLDEST_COMMAND)
}

impl Conversation<'_> {
    pub(super) async fn obey(&self, comment: &Comment, command: &Command, deeds: &mut Deeds) -> anyhow::Result<()> {
        // The name lets someone correct a mistyped command by editing it.
        let deed = format!("command:{}:{}", comment.id, command.name());
        let Some(author) = comment.person().filter(|_| !deeds.has(&deed)) else { return Ok(()) };
        let topic = format!("reply={}", comment.id);
        if self.may(author, command).await? {
            let reply = self.answer(comment, command).await?;
            let has_room =
                deeds.count("reply=", Timestamp::now() - SignedDuration::from_hours(1)) < MOST_REPLIES_AN_HOUR;
            self.acknowledge(comment, if has_room || reply.is_none() { "+1" } else { "confused" }).await?;
            if let Some(reply) = reply.filter(|_| has_room) {
                self.say(&topic, &reply).await?;
                self.record(topic, deeds).await?;
            }
        } else if !deeds.has(&format!("refused:{author}")) && deeds.count("refused:", Timestamp::MIN) < MOST_REFUSALS {
            self.acknowledge(comment, "confused").await?;
            self.say(&topic, &replies::refusal(author, command)).await?;
            self.record(format!("refused:{author}"), deeds).await?;
        }
        self.record(deed, deeds).await
    }

    async fn may(&self, login: &str, command: &Command) -> anyhow::Result<bool> {
        let needed = match command {
            Command::Override { .. } => Permission::Admin,
            _ if login.eq_ignore_ascii_case(&self.info.author) => return Ok(true),
            _ => Permission::Write,
        };
        Ok(self.task.client.permission(&self.pull.repository, login).await? >= needed)
    }

    /// `None` where the verdict is the answer: it was derived afresh before this is called.
    async fn answer(&self, comment: &Comment, command: &Command) -> anyhow::Result<Option<String>> {
        Ok(Some(match command {
            Command::Recheck => return Ok(None),
            Command::Explain => {
                replies::explanation(self.context, self.verdict, self.task.service.settings.public_url.as_deref())
            }
            Command::Template => replies::template(self.context),
            Command::Help => replies::help(None),
            Command::Unknown(name) => replies::help(Some(name)),
            Command::Recipe { link } => self.compare(link).await?,
            Command::Override { check, reason } => match self.verdict.overrides.get(&comment.id) {
                Some(excused) if !excused.is_empty() => return Ok(None),
                _ => replies::idle_override(Check::named(check), reason),
            },
        }))
    }

    async fn compare(&self, link: &str) -> anyhow::Result<String> {
        let Task { service, client, .. } = self.task;
        match service.gatherer.resolver.compare(client, &service.gatherer.sandbox, self.context, link).await {
            Ok(outcome) => Ok(replies::comparison(&outcome, self.verdict)),
            // Or one link would hold up every later command.
            Err(error) if self.task.is_lasting(&error, true) => Ok(replies::unreadable_recipe(&error.to_string())),
            Err(error) => Err(error),
        }
    }

    /// GitHub ignores a repeated reaction.
    async fn acknowledge(&self, comment: &Comment, reaction: &str) -> anyhow::Result<()> {
        match self.task.client.react(&self.pull.repository, comment.id, reaction).await {
            Err(error) if error.status().is_none() => Err(error.into()),
            reacted => unless_refused(reacted),
        }
    }
}
