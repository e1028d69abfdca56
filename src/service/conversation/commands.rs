//! Answering `/signoff` commands, within limits that keep anyone from flooding a thread through us.

use jiff::{SignedDuration, Timestamp};

use super::{CompletedActions, Conversation, ignore_refusal, skipped};
use crate::facts::command::Command;
use crate::github::reads::{Comment, CommentKind, Permission};
use crate::policy::Check;
use crate::report::replies::{self, Skipped};
use crate::service::JobContext;
use crate::service::errors::{JobError, JobResult};

/// Commands from before the App was installed, or left shadow mode, are not answered late.
const MAX_COMMAND_AGE: SignedDuration = SignedDuration::from_hours(24);
const MAX_REPLIES_PER_HOUR: usize = 12;
/// For each pull request. Later refusals, and second ones of the same person, are only listed.
const MAX_REFUSALS: usize = 3;
/// In one comment.
const MAX_COMMANDS: usize = 10;

pub fn may_be_command(comment: &Comment) -> bool {
    let written = comment.updated_at.or(comment.created_at);
    comment.person().is_some()
        && written.is_some_and(|written| Timestamp::now().duration_since(written) < MAX_COMMAND_AGE)
}

/// The name lets someone correct a mistyped command by editing it.
fn action(comment: &Comment, command: &Command) -> String {
    let check = if let Command::Override { check, .. } = command { Check::named(check) } else { None };
    format!(
        "command:{}:{}{}",
        comment.id,
        command.name(),
        check.map(|it| format!(":{}", it.number)).unwrap_or_default()
    )
}

impl Conversation<'_> {
    /// Answers all the commands of a comment in one reply. Returns why, if a limit forbids that reply.
    pub(super) async fn run_commands(
        &self,
        comment: &Comment,
        commands: &[Command],
        actions: &mut CompletedActions,
    ) -> JobResult<Option<Skipped>> {
        let (thread, topic) = (&self.thread, format!("reply={}", comment.id));
        let (commands, excess) = commands.split_at(commands.len().min(MAX_COMMANDS));
        let is_done = commands.iter().all(|command| actions.has(&action(comment, command)))
            || [Skipped::NotAllowed, Skipped::TooMany].iter().any(|why| actions.has(&skipped::action(comment, *why)));
        let Some(author) = comment.person().filter(|_| !is_done) else { return Ok(None) };
        let (mut answers, mut any_allowed) = (Vec::new(), false);
        for command in commands {
            if self.is_allowed(author, command).await? {
                any_allowed = true;
                let answer = self.answer(comment, command).await?;
                // The checklist is copied from a block of code, so it must keep its exact words.
                let is_verbatim = matches!(command, Command::Template);
                answers.extend(answer.map(|text| if is_verbatim { text } else { thread.options.inert(&text) }));
            } else {
                answers.push(replies::refusal(author, command));
            }
        }
        answers.extend((!excess.is_empty()).then(|| replies::too_many_commands(MAX_COMMANDS)));

        let (record, limit) = if any_allowed {
            let recent = actions.count("reply=", Timestamp::now() - SignedDuration::from_hours(1));
            (topic.clone(), (!answers.is_empty() && recent >= MAX_REPLIES_PER_HOUR).then_some(Skipped::TooMany))
        } else {
            let refusal = format!("refused:{author}");
            let is_spent = actions.has(&refusal) || actions.count("refused:", Timestamp::MIN) >= MAX_REFUSALS;
            (refusal, is_spent.then_some(Skipped::NotAllowed))
        };
        if limit != Some(Skipped::NotAllowed) {
            self.acknowledge(comment, if any_allowed && limit.is_none() { "+1" } else { "confused" }).await?;
        }
        if limit.is_some() {
            return Ok(limit);
        }
        if !answers.is_empty() {
            thread.post_or_update(&topic, &replies::combined(answers)).await?;
            thread.record(record, actions).await?;
        }
        for command in commands {
            thread.record(action(comment, command), actions).await?;
        }
        Ok(None)
    }

    async fn is_allowed(&self, login: &str, command: &Command) -> JobResult<bool> {
        let needed = match command {
            Command::Override { .. } => Permission::Admin,
            _ if login.eq_ignore_ascii_case(&self.info.author) => return Ok(true),
            _ => Permission::Write,
        };
        Ok(self.thread.worker.client.permission(&self.thread.pull.repository, login).await? >= needed)
    }

    /// `None` where the verdict is the answer: it was recomputed before this is called.
    async fn answer(&self, comment: &Comment, command: &Command) -> JobResult<Option<String>> {
        Ok(Some(match command {
            _ if comment.kind != CommentKind::Conversation => replies::misplaced_command(),
            Command::Recheck => return Ok(None),
            Command::Explain => replies::explanation(self.context, self.verdict, self.thread.options.public_url),
            Command::Template => replies::template(self.context),
            Command::Help => replies::help(None),
            Command::Unknown(name) => replies::help(Some(name)),
            Command::Recipe { link } => self.compare(link).await?,
            Command::Override { check, reason } => {
                let mut ignored = self.context.facts.ignored_overrides.iter();
                let ignored = ignored.find(|it| it.url == comment.html_url && it.text == *check).map(|it| &it.reason);
                let (check, excused) = (Check::named(check), self.verdict.overrides.get(&comment.id));
                let row = self.verdict.checks.iter().find(|row| check.is_some_and(|check| check.number == row.number));
                let is_excused = |message: &String| excused.is_some_and(|excused| excused.contains(message));
                if row.is_some_and(|row| {
                    row.overridden.is_some() && row.findings.iter().any(|it| is_excused(&it.message))
                }) {
                    return Ok(None);
                }
                replies::ignored_override(check, reason, ignored)
            }
        }))
    }

    async fn compare(&self, link: &str) -> JobResult<String> {
        let JobContext { service, client, .. } = self.thread.worker;
        match service
            .gatherer
            .resolver
            .compare(client, &service.gatherer.sandbox, self.context, link)
            .await
            .map_err(JobError::from)
        {
            Ok(outcome) => Ok(replies::comparison(&outcome, self.verdict)),
            // Otherwise one broken link would block every later command.
            Err(error) if self.thread.worker.is_persistent(&error, true) => {
                Ok(replies::unreadable_recipe(&error.to_string()))
            }
            Err(error) => Err(error),
        }
    }

    /// GitHub ignores a repeated reaction.
    async fn acknowledge(&self, comment: &Comment, reaction: &str) -> JobResult {
        if comment.kind != CommentKind::Conversation {
            return Ok(());
        }
        match self.thread.worker.client.react(&self.thread.pull.repository, comment.id, reaction).await {
            Err(error) if error.status().is_none() => Err(error.into()),
            reacted => ignore_refusal(reacted),
        }
    }
}
