//! Answering `/signoff` commands, within limits that keep anyone from flooding a thread through us.

use jiff::{SignedDuration, Timestamp};

use super::{CompletedActions, Conversation, ignore_refusal};
use crate::facts::command::Command;
use crate::github::reads::{Comment, CommentKind, Permission};
use crate::policy::Check;
use crate::report::replies;
use crate::service::JobContext;
use crate::service::errors::{JobError, JobResult};

/// Commands from before the App was installed, or left shadow mode, are not answered late.
const MAX_COMMAND_AGE: SignedDuration = SignedDuration::from_hours(24);
const MAX_REPLIES_PER_HOUR: usize = 12;
/// For each pull request. Nobody is refused twice.
const MAX_REFUSALS: usize = 3;

pub fn may_be_command(comment: &Comment) -> bool {
    let written = comment.updated_at.or(comment.created_at);
    comment.kind == CommentKind::Conversation
        && comment.person().is_some()
        && written.is_some_and(|written| Timestamp::now().duration_since(written) < MAX_COMMAND_AGE)
}

impl Conversation<'_> {
    pub(super) async fn run_command(
        &self,
        comment: &Comment,
        command: &Command,
        actions: &mut CompletedActions,
    ) -> JobResult {
        // The name lets someone correct a mistyped command by editing it.
        let action = format!("command:{}:{}", comment.id, command.name());
        let Some(author) = comment.person().filter(|_| !actions.has(&action)) else { return Ok(()) };
        let topic = format!("reply={}", comment.id);
        if self.is_allowed(author, command).await? {
            let reply = self.answer(comment, command).await?;
            let has_room =
                actions.count("reply=", Timestamp::now() - SignedDuration::from_hours(1)) < MAX_REPLIES_PER_HOUR;
            self.acknowledge(comment, if has_room || reply.is_none() { "+1" } else { "confused" }).await?;
            if let Some(reply) = reply.filter(|_| has_room) {
                self.post_or_update(&topic, &reply).await?;
                self.record(topic, actions).await?;
            }
        } else if !actions.has(&format!("refused:{author}")) && actions.count("refused:", Timestamp::MIN) < MAX_REFUSALS
        {
            self.acknowledge(comment, "confused").await?;
            self.post_or_update(&topic, &replies::refusal(author, command)).await?;
            self.record(format!("refused:{author}"), actions).await?;
        }
        self.record(action, actions).await
    }

    async fn is_allowed(&self, login: &str, command: &Command) -> JobResult<bool> {
        let needed = match command {
            Command::Override { .. } => Permission::Admin,
            _ if login.eq_ignore_ascii_case(&self.info.author) => return Ok(true),
            _ => Permission::Write,
        };
        Ok(self.worker.client.permission(&self.pull.repository, login).await? >= needed)
    }

    /// `None` where the verdict is the answer: it was recomputed before this is called.
    async fn answer(&self, comment: &Comment, command: &Command) -> JobResult<Option<String>> {
        Ok(Some(match command {
            Command::Recheck => return Ok(None),
            Command::Explain => {
                replies::explanation(self.context, self.verdict, self.worker.service.settings.public_url.as_deref())
            }
            Command::Template => replies::template(self.context),
            Command::Help => replies::help(None),
            Command::Unknown(name) => replies::help(Some(name)),
            Command::Recipe { link } => self.compare(link).await?,
            Command::Override { check, reason } => match self.verdict.overrides.get(&comment.id) {
                Some(excused) if !excused.is_empty() => return Ok(None),
                _ => replies::ignored_override(Check::named(check), reason),
            },
        }))
    }

    async fn compare(&self, link: &str) -> JobResult<String> {
        let JobContext { service, client, .. } = self.worker;
        match service
            .gatherer
            .resolver
            .compare(client, &service.gatherer.sandbox, self.context, link)
            .await
            .map_err(JobError::from)
        {
            Ok(outcome) => Ok(replies::comparison(&outcome, self.verdict)),
            // Otherwise one broken link would block every later command.
            Err(error) if self.worker.is_persistent(&error, true) => Ok(replies::unreadable_recipe(&error.to_string())),
            Err(error) => Err(error),
        }
    }

    /// GitHub ignores a repeated reaction.
    async fn acknowledge(&self, comment: &Comment, reaction: &str) -> JobResult {
        match self.worker.client.react(&self.pull.repository, comment.id, reaction).await {
            Err(error) if error.status().is_none() => Err(error.into()),
            reacted => ignore_refusal(reacted),
        }
    }
}
