//! Which sign-offs and overrides cover the head.

use std::collections::BTreeMap;

use futures::future::try_join_all;
use itertools::Itertools;
use tokio::sync::OnceCell;

use super::comments::AuthoredComment;
use super::head_timeline::HeadTimeline;
use super::interdiff::Purpose;
use super::{Cause, GatherContext, owners};
use crate::facts::checklist::{Checklist, mentions_opening};
use crate::facts::command::Command;
use crate::facts::ownership::{self, Membership, OwnerProblem, OwnerRequirement};
use crate::facts::{
    CommitSha, HeadObservation, IgnoreReason, IgnoredCommand, InvalidReason, InvalidSignoff, OverrideRequest,
    PullHistory, Signoff,
};
use crate::github::reads::{Comment, CommentKind, Permission};
use crate::syntax::text::shorten;

const MAX_IGNORED_OVERRIDES: usize = 20;

pub struct SignoffState {
    pub signoffs: Vec<Signoff>,
    pub invalid_signoff: Option<InvalidSignoff>,
    pub memberships: Vec<Membership>,
    pub invalid_owners: BTreeMap<String, OwnerProblem>,
    pub overrides: Vec<OverrideRequest>,
    pub ignored_overrides: Vec<IgnoredCommand>,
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
    let memberships = owners::memberships(context, &requirements, &signers).await?;
    let is_unmet = |requirement: &OwnerRequirement| {
        !signers.is_empty() && !signers.iter().any(|signer| requirement.is_met_by(signer, &memberships))
    };
    let invalid_owners = owners::invalid_owners(context, &requirements, is_unmet).await?;
    let primary = || ownership::primary(&requirements);
    newest_of_each.sort_by_key(|(authored, _)| {
        let is_owner = primary().any(|requirement| requirement.is_met_by(authored.author, &memberships));
        let is_substitute =
            authored.permission == Permission::Admin && primary().any(|it| it.accepts_admin(&invalid_owners));
        !(is_owner || is_substitute)
    });

    let commits =
        try_join_all(newest_of_each.iter().map(|(authored, _)| coverage.commit(authored)).collect_vec()).await?;
    let (overrides, ignored_overrides) = coverage.overrides(authored).await?;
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
                body: authored.body.clone(),
                is_admin: authored.permission == Permission::Admin,
            })
        });
        let signoffs = signoffs.collect();
        return Ok(SignoffState {
            signoffs,
            invalid_signoff: None,
            memberships,
            invalid_owners,
            overrides,
            ignored_overrides,
        });
    }

    let stale = judged.zip(commits.into_iter().next().and_then(Result::err));
    let invalid = authored.iter().filter(|authored| mentions_opening(&authored.body, opening)).find_map(|authored| {
        let problem = authored
            .invalid_reason(comments)
            .or(Checklist::parse(&authored.body, opening).is_none().then_some(InvalidReason::Malformed))?;
        Some((authored, problem))
    });
    let newest = stale.into_iter().chain(invalid).max_by_key(|(authored, _)| authored.written_at);
    let commit = match &newest {
        Some((authored, InvalidReason::Outdated(_))) => coverage.written_for(authored).await?.ok(),
        _ => None,
    };
    let invalid_signoff = newest.map(|(authored, reason)| InvalidSignoff {
        author: authored.author.to_owned(),
        reason,
        commit,
        changes: None,
    });
    Ok(SignoffState {
        signoffs: Vec::new(),
        invalid_signoff,
        memberships,
        invalid_owners,
        overrides,
        ignored_overrides,
    })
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
            // GitHub drops a commit some time after a force-push. It also answers 422 when a comparison takes too long.
            Err(cause) if matches!(cause.status(), Some(404 | 422)) && !self.context.commits.contains(&commit) => {
                Ok(Err(InvalidReason::ForcePushed))
            }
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

    /// The overrides that cover the head, and those that do not count.
    async fn overrides(
        &self,
        comments: &[AuthoredComment<'_>],
    ) -> Result<(Vec<OverrideRequest>, Vec<IgnoredCommand>), Cause> {
        let (mut overrides, mut ignored) = (Vec::new(), Vec::new());
        for authored in comments {
            for command in Command::parse_all(&authored.body) {
                let Command::Override { check, reason } = command else { continue };
                let (author, url) = (authored.author.to_owned(), authored.comment.html_url.clone());
                match self.override_problem(authored, &reason).await? {
                    Some(reason) => ignored.push(IgnoredCommand { author, url, text: shorten(&check, 40), reason }),
                    None => {
                        let comment_id = authored.comment.id;
                        let findings = self.history.overrides.get(&comment_id).cloned();
                        overrides.push(OverrideRequest { comment_id, author, url, findings, check, reason });
                    }
                }
            }
        }
        // Admins come first, so that strangers cannot push theirs out.
        ignored.sort_by_key(|command| command.reason == IgnoreReason::NotAllowed);
        ignored.truncate(MAX_IGNORED_OVERRIDES);
        Ok((overrides, ignored))
    }

    async fn override_problem(
        &self,
        authored: &AuthoredComment<'_>,
        reason: &str,
    ) -> Result<Option<IgnoreReason>, Cause> {
        Ok(match authored.comment.kind {
            _ if authored.permission < Permission::Admin => Some(IgnoreReason::NotAllowed),
            CommentKind::Review | CommentKind::Inline => Some(IgnoreReason::NotInConversation),
            _ if authored.edited_by_another => Some(IgnoreReason::Invalid(InvalidReason::EditedByAnother)),
            _ if authored.is_hidden => Some(IgnoreReason::Invalid(InvalidReason::Hidden)),
            _ if reason.is_empty() => Some(IgnoreReason::Malformed),
            _ => self.commit(authored).await?.err().map(IgnoreReason::Invalid),
        })
    }
}

fn reviewed_commit<'a>(comment: &'a Comment, history: &'a PullHistory) -> Option<&'a CommitSha> {
    let commit = history.reviews.get(&comment.id).or(comment.commit.as_ref());
    commit.filter(|_| comment.kind == CommentKind::Review)
}
