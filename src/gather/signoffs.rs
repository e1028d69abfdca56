//! Which sign-offs and overrides cover the head.

use futures::future::try_join_all;
use itertools::Itertools;
use tokio::sync::OnceCell;

use super::dating::Heads;
use super::own_change::Purpose;
use super::voices::Voice;
use super::{Cause, Inquiry};
use crate::facts::checklist::{Checklist, mentions_opening};
use crate::facts::command::Command;
use crate::facts::ownership::{self, Duty, Membership};
use crate::facts::{Attempt, Exception, Flaw, HeadSeen, Record, Signoff};
use crate::github::reads::{Comment, CommentKind, Permission};

pub struct Standing {
    pub signoffs: Vec<Signoff>,
    pub attempt: Option<Attempt>,
    pub memberships: Vec<Membership>,
    pub exceptions: Vec<Exception>,
}

struct Cover<'a> {
    inquiry: &'a Inquiry<'a>,
    record: &'a Record,
    heads: Heads,
    force_pushes: OnceCell<Vec<HeadSeen>>,
}

pub async fn standing(
    inquiry: &Inquiry<'_>,
    record: &Record,
    comments: &[Comment],
    voices: &[Voice<'_>],
) -> Result<Standing, Cause> {
    let cover = Cover::new(inquiry, record, comments);
    let duties = ownership::duties(inquiry.snapshot).unwrap_or_default();
    let valid = voices.iter().filter(|voice| voice.flaw(comments).is_none());
    let checklists = valid.filter_map(|voice| Some((voice, Checklist::parse(&voice.body)?)));
    let mut newest_of_each = checklists.unique_by(|(voice, _)| voice.author).collect_vec();

    let signers = newest_of_each.iter().map(|(voice, _)| voice.author).collect_vec();
    let memberships = memberships(inquiry, &duties, &signers).await?;
    let is_owner = |voice: &Voice| ownership::leading(&duties).any(|duty| duty.is_met_by(voice.author, &memberships));
    newest_of_each.sort_by_key(|(voice, _)| !is_owner(voice));

    let commits = try_join_all(newest_of_each.iter().map(|(voice, _)| cover.commit(voice)).collect_vec()).await?;
    let exceptions = cover.exceptions(voices).await?;
    let judged = newest_of_each.first().map(|(voice, _)| *voice);
    if let Some(Ok(_)) = commits.first() {
        let signoffs = newest_of_each.into_iter().zip(commits).filter_map(|((voice, checklist), commit)| {
            Some(Signoff {
                author: voice.author.to_owned(),
                url: voice.comment.html_url.clone(),
                written_at: voice.written_at,
                commit: commit.ok()?,
                items: checklist.items,
                detail: checklist.detail,
            })
        });
        let signoffs = signoffs.collect();
        return Ok(Standing { signoffs, attempt: None, memberships, exceptions });
    }

    let stale = judged.zip(commits.into_iter().next().and_then(Result::err));
    let flawed = voices.iter().filter(|voice| mentions_opening(&voice.body)).find_map(|voice| {
        let flaw = voice.flaw(comments).or(Checklist::parse(&voice.body).is_none().then_some(Flaw::Malformed))?;
        Some((voice, flaw))
    });
    let newest = stale.into_iter().chain(flawed).max_by_key(|(voice, _)| voice.written_at);
    let attempt = newest.map(|(voice, flaw)| Attempt { author: voice.author.to_owned(), flaw });
    Ok(Standing { signoffs: Vec::new(), attempt, memberships, exceptions })
}

/// Teams are asked about only where a signer is not named, so that an unreadable team harms nobody who is.
async fn memberships(inquiry: &Inquiry<'_>, duties: &[Duty], signers: &[&str]) -> Result<Vec<Membership>, Cause> {
    let named = |duty: &Duty, login: &str| duty.is_met_by(login, &[]);
    let mut questions = Vec::new();
    for login in signers {
        // Whoever is not yet known to be an owner may be the one whose sign-off is judged.
        let known_owner = ownership::leading(duties).any(|duty| named(duty, login));
        let open = |duty: &&Duty| !known_owner || !signers.iter().any(|signer| named(duty, signer));
        let teams = duties.iter().filter(|duty| !named(duty, login)).filter(open).flat_map(Duty::teams);
        questions.extend(teams.unique().map(|team| (*login, team)));
    }
    let answers = questions.into_iter().map(|(login, team)| async move {
        let active = inquiry.repository.client.is_team_member(team, login).await?;
        Ok(Membership { login: login.to_owned(), team: team.clone(), active })
    });
    try_join_all(answers.collect_vec()).await
}

impl<'a> Cover<'a> {
    fn new(inquiry: &'a Inquiry<'a>, record: &'a Record, comments: &[Comment]) -> Self {
        let runs = inquiry.runs.iter().map(|run| HeadSeen { commit: run.head_sha.clone(), at: run.created_at });
        let reviews = comments.iter().filter_map(|review| {
            Some(HeadSeen { commit: reviewed_commit(review, record)?.to_owned(), at: review.created_at? })
        });
        Self {
            inquiry,
            record,
            heads: Heads::new(runs.collect(), record, reviews.collect()),
            force_pushes: OnceCell::new(),
        }
    }

    /// The commit that a comment was written for, if the head's own change is still the same.
    async fn commit(&self, voice: &Voice<'_>) -> Result<Result<String, Flaw>, Cause> {
        let commit = match self.written_for(voice).await? {
            Ok(commit) => commit,
            flawed => return Ok(flawed),
        };
        match self.inquiry.differences(&commit, Purpose::Signoff).await {
            Ok(files) if files.is_empty() => Ok(Ok(commit)),
            Ok(files) => Ok(Err(Flaw::Outdated(files))),
            // GitHub drops a commit some time after a force-push.
            Err(cause) if matches!(cause.status(), Some(404 | 422)) => Ok(Err(Flaw::ForcePushed)),
            Err(cause) => Err(cause),
        }
    }

    async fn written_for(&self, voice: &Voice<'_>) -> Result<Result<String, Flaw>, Cause> {
        let reviewed = reviewed_commit(voice.comment, self.record).filter(|_| !voice.edited);
        let recorded = |commit: &&str| self.record.heads.iter().any(|seen| seen.commit == *commit);
        if let Some(commit) =
            reviewed.or(self.heads.at(voice.written_at).map(|seen| seen.commit.as_str()).filter(recorded))
        {
            return Ok(Ok(commit.to_owned()));
        }
        let Inquiry { repository, pull, .. } = self.inquiry;
        let force_pushes = self.force_pushes.get_or_try_init(|| repository.client.force_pushes(pull)).await?;
        Ok(self.heads.unrecorded_at(voice.written_at, force_pushes))
    }

    async fn exceptions(&self, voices: &[Voice<'_>]) -> Result<Vec<Exception>, Cause> {
        let mut exceptions = Vec::new();
        for voice in voices {
            let is_allowed = voice.permission == Permission::Admin && !voice.edited_by_another;
            if let Some(Command::Override { check, reason }) = Command::parse(&voice.body)
                && is_allowed
                && voice.comment.kind == CommentKind::Conversation
                && !reason.is_empty()
                && self.commit(voice).await?.is_ok()
            {
                exceptions.push(Exception {
                    comment_id: voice.comment.id,
                    author: voice.author.to_owned(),
                    url: voice.comment.html_url.clone(),
                    findings: self.record.overrides.get(&voice.comment.id).cloned(),
                    check,
                    reason,
                });
            }
        }
        Ok(exceptions)
    }
}

fn reviewed_commit<'a>(comment: &'a Comment, record: &'a Record) -> Option<&'a str> {
    let commit = record.reviews.get(&comment.id).or(comment.commit.as_ref());
    commit.filter(|_| comment.kind == CommentKind::Review).map(String::as_str)
}
