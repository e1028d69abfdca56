//! Which sign-offs and overrides cover the head.

use futures::future::try_join_all;
use itertools::Itertools;
use tokio::sync::OnceCell;

use super::comments::AuthoredComment;
use super::head_timeline::HeadTimeline;
use super::interdiff::Purpose;
use super::{Cause, GatherContext};
use crate::facts::checklist::{Checklist, mentions_opening};
use crate::facts::command::Command;
use crate::facts::ownership::{self, Membership, OwnerRequirement};
use crate::facts::{CommitSha, HeadObservation, InvalidReason, InvalidSignoff, OverrideRequest, PullHistory, Signoff};
use crate::github::reads::{Comment, CommentKind, Permission};

pub struct SignoffState {
    pub signoffs: Vec<Signoff>,
    pub invalid_signoff: Option<InvalidSignoff>,
    pub memberships: Vec<Membership>,
    pub overrides: Vec<OverrideRequest>,
}

struct SignoffCoverage<'a> {
    context: &'a GatherContext<'a>,
    history: &'a PullHistory,
    heads: HeadTimeline,
    force_pushes: OnceCell<Vec<HeadObservation>>,
}

pub async fn read(
    context: &GatherContext<'_>,
    history: &PullHistory,
    comments: &[Comment],
    authored: &[AuthoredComment<'_>],
) -> Result<SignoffState, Cause> {
    let opening = &context.policy.signoff.opening;
    let coverage = SignoffCoverage::new(context, history, comments);
    let requirements = ownership::owner_requirements(context.snapshot).unwrap_or_default();
    let valid = authored.iter().filter(|authored| authored.invalid_reason(comments).is_none());
    let checklists = valid.filter_map(|authored| Some((authored, Checklist::parse(&authored.body, opening)?)));
    let mut newest_of_each = checklists.unique_by(|(authored, _)| authored.author).collect_vec();

    let signers = newest_of_each.iter().map(|(authored, _)| authored.author).collect_vec();
    let memberships = memberships(context, &requirements, &signers).await?;
    let is_owner = |authored: &AuthoredComment| {
        ownership::primary(&requirements).any(|requirement| requirement.is_met_by(authored.author, &memberships))
    };
    newest_of_each.sort_by_key(|(authored, _)| !is_owner(authored));

    let commits =
        try_join_all(newest_of_each.iter().map(|(authored, _)| coverage.commit(authored)).collect_vec()).await?;
    let overrides = coverage.overrides(authored).await?;
    let judged = newest_of_each.first().map(|(authored, _)| *authored);
    if let Some(Ok(_)) = commits.first() {
        let signoffs = newest_of_each.into_iter().zip(commits).filter_map(|((authored, checklist), commit)| {
            Some(Signoff {
                author: authored.author.to_owned(),
                url: authored.comment.html_url.clone(),
                written_at: authored.written_at,
                commit: commit.ok()?,
                items: checklist.items,
                detail: checklist.detail,
            })
        });
        let signoffs = signoffs.collect();
        return Ok(SignoffState { signoffs, invalid_signoff: None, memberships, overrides });
    }

    let stale = judged.zip(commits.into_iter().next().and_then(Result::err));
    let invalid = authored.iter().filter(|authored| mentions_opening(&authored.body, opening)).find_map(|authored| {
        let problem = authored
            .invalid_reason(comments)
            .or(Checklist::parse(&authored.body, opening).is_none().then_some(InvalidReason::Malformed))?;
        Some((authored, problem))
    });
    let newest = stale.into_iter().chain(invalid).max_by_key(|(authored, _)| authored.written_at);
    let invalid_signoff =
        newest.map(|(authored, problem)| InvalidSignoff { author: authored.author.to_owned(), reason: problem });
    Ok(SignoffState { signoffs: Vec::new(), invalid_signoff, memberships, overrides })
}

/// Teams are asked about only where a signer is not named, so that an unreadable team harms nobody who is.
async fn memberships(
    context: &GatherContext<'_>,
    requirements: &[OwnerRequirement],
    signers: &[&str],
) -> Result<Vec<Membership>, Cause> {
    let named = |requirement: &OwnerRequirement, login: &str| requirement.is_met_by(login, &[]);
    let mut questions = Vec::new();
    for login in signers {
        // Whoever is not yet known to be an owner may be the one whose sign-off is judged.
        let known_owner = ownership::primary(requirements).any(|requirement| named(requirement, login));
        let open =
            |requirement: &&OwnerRequirement| !known_owner || !signers.iter().any(|signer| named(requirement, signer));
        let teams = requirements
            .iter()
            .filter(|requirement| !named(requirement, login))
            .filter(open)
            .flat_map(OwnerRequirement::teams);
        questions.extend(teams.unique().map(|team| (*login, team)));
    }
    let answers = questions.into_iter().map(|(login, team)| async move {
        let active = context.repository.client.is_team_member(team, login).await?;
        Ok(Membership { login: login.to_owned(), team: team.clone(), active })
    });
    try_join_all(answers.collect_vec()).await
}

impl<'a> SignoffCoverage<'a> {
    fn new(context: &'a GatherContext<'a>, history: &'a PullHistory, comments: &[Comment]) -> Self {
        let runs = context.runs.iter().map(|run| HeadObservation { commit: run.head_sha.clone(), at: run.created_at });
        let reviews = comments.iter().filter_map(|review| {
            Some(HeadObservation { commit: reviewed_commit(review, history)?.to_owned(), at: review.created_at? })
        });
        Self {
            context,
            history,
            heads: HeadTimeline::new(runs.collect(), history, reviews.collect()),
            force_pushes: OnceCell::new(),
        }
    }

    /// The commit that a comment was written for, if the head's own change is still the same.
    async fn commit(&self, authored: &AuthoredComment<'_>) -> Result<Result<CommitSha, InvalidReason>, Cause> {
        let commit = match self.written_for(authored).await? {
            Ok(commit) => commit,
            invalid => return Ok(invalid),
        };
        match self.context.differences(&commit, Purpose::Signoff).await {
            Ok(files) if files.is_empty() => Ok(Ok(commit)),
            Ok(files) => Ok(Err(InvalidReason::Outdated(files))),
            // GitHub drops a commit some time after a force-push.
            Err(cause) if matches!(cause.status(), Some(404 | 422)) => Ok(Err(InvalidReason::ForcePushed)),
            Err(cause) => Err(cause),
        }
    }

    async fn written_for(&self, authored: &AuthoredComment<'_>) -> Result<Result<CommitSha, InvalidReason>, Cause> {
        let reviewed = reviewed_commit(authored.comment, self.history).filter(|_| !authored.edited);
        let recorded = |commit: &&CommitSha| self.history.heads.iter().any(|seen| seen.commit == **commit);
        if let Some(commit) = reviewed.or(self.heads.at(authored.written_at).map(|seen| &seen.commit).filter(recorded))
        {
            return Ok(Ok(commit.to_owned()));
        }
        let GatherContext { repository, pull, .. } = self.context;
        let force_pushes = self.force_pushes.get_or_try_init(|| repository.client.force_pushes(pull)).await?;
        Ok(self.heads.unrecorded_at(authored.written_at, force_pushes))
    }

    async fn overrides(&self, comments: &[AuthoredComment<'_>]) -> Result<Vec<OverrideRequest>, Cause> {
        let mut overrides = Vec::new();
        for authored in comments {
            let is_allowed = authored.permission == Permission::Admin && !authored.edited_by_another;
            if let Some(Command::Override { check, reason }) = Command::parse(&authored.body)
                && is_allowed
                && authored.comment.kind == CommentKind::Conversation
                && !reason.is_empty()
                && self.commit(authored).await?.is_ok()
            {
                overrides.push(OverrideRequest {
                    comment_id: authored.comment.id,
                    author: authored.author.to_owned(),
                    url: authored.comment.html_url.clone(),
                    findings: self.history.overrides.get(&authored.comment.id).cloned(),
                    check,
                    reason,
                });
            }
        }
        Ok(overrides)
    }
}

fn reviewed_commit<'a>(comment: &'a Comment, history: &'a PullHistory) -> Option<&'a CommitSha> {
    let commit = history.reviews.get(&comment.id).or(comment.commit.as_ref());
    commit.filter(|_| comment.kind == CommentKind::Review)
}
