//! What the status says when facts cannot be had. It is never `failure`, and never a new `success`.

use super::publish::Publication;
use super::sequel::pause_asked_by;
use super::{Task, look};
use crate::checks::{self, Decision, Verdict};
use crate::gather::{Cause, Failure};
use crate::github::reads::PullInfo;
use crate::github::{self, PullRef};
use crate::policy::{Mode, Policy, Profile};
use crate::report;
use crate::store::{Hint, KnownPull, Outlet, Priority};

/// The failures in a row after which the status says so. A blip must not stop a merge.
const PATIENCE: u32 = 3;
/// The same when GitHub merely does not answer, and no wrong green can be waiting on it.
const IDLE_PATIENCE: u32 = 7;

impl Task<'_> {
    pub(super) async fn cope(self, pull: &PullRef, known: Option<&KnownPull>, failure: Failure) -> anyhow::Result<()> {
        if let Some(info) = &failure.pull {
            self.remember(pull, known, info).await?;
        }
        if let Some(policy) = &failure.policy {
            self.store.save_outlet(&pull.repository, &Outlet::from(&**policy)).await?;
        }
        let error = match (failure.cause, &failure.pull) {
            (Cause::Blocked(why), Some(info)) => return self.block(pull, info, why).await,
            (Cause::Blocked(why), None) => anyhow::Error::msg(why),
            (Cause::Outage(error), _) => error,
        };
        if failure.pull.is_none() && refusal(&error) == Some(404) && self.job.attempts >= IDLE_PATIENCE {
            tracing::warn!("GitHub no longer shows this pull request");
            return self.store.retire(&pull.repository, Some(pull.number)).await;
        }
        let told = if self.is_lasting(&error, self.job.request.priority == Priority::Event) {
            self.report_outage(pull, &error).await
        } else {
            self.withdraw_if_signoff_changed(pull, known).await
        };
        Err(with_outcome(error, told))
    }

    /// Whether this job has failed for long enough to say so, or to do without.
    pub(super) fn is_lasting(self, error: &anyhow::Error, is_urgent: bool) -> bool {
        let patience = if is_urgent || refusal(error).is_some() { PATIENCE } else { IDLE_PATIENCE };
        self.job.attempts >= patience && pause_asked_by(error).is_none()
    }

    /// Someone must change the repository or the pull request, so there is nothing to retry.
    async fn block(self, pull: &PullRef, info: &PullInfo, why: String) -> anyhow::Result<()> {
        let repository = &pull.repository;
        let outlet = self.store.outlet(repository).await?;
        let outlet = outlet.unwrap_or_else(|| Outlet::from(&Policy::builtin(Profile::Generic)));
        let verdict = Verdict::error(repository, Some(pull.number), &info.head, why);
        let (comments, main) =
            futures::try_join!(self.client.conversation_comments(pull), self.client.default_tip(repository))?;
        let publication = Publication {
            task: self,
            pull,
            info,
            outlet: &outlet,
            verdict: &verdict,
            context: None,
            comments: &comments,
        };
        if publication.publish().await? {
            self.store.save_look(pull, &look::without_facts(info, main)).await?;
        }
        Ok(())
    }

    async fn report_outage(self, pull: &PullRef, error: &anyhow::Error) -> anyhow::Result<()> {
        let Some(known) = self.store.last_seen(pull).await?.filter(|known| known.is_active) else { return Ok(()) };
        let why = format!("Could not gather the facts, and will try again: {}", checks::code(format!("{error:#}")));
        let verdict = Verdict::error(&pull.repository, Some(pull.number), &known.head, why);
        if known.verdict.is_none_or(|(_, decision)| decision != Decision::Error) {
            let mode = self.store.outlet(&pull.repository).await?.map_or(Mode::Enforce, |outlet| outlet.mode);
            self.save(&verdict, None, mode).await?;
        }
        self.overrule(&pull.repository, &known.head, Decision::Error, &report::status_description(&verdict)).await
    }

    /// Writes may still go through when reads do not, as they have a share of the quota to themselves.
    async fn withdraw_if_signoff_changed(self, pull: &PullRef, known: Option<&KnownPull>) -> anyhow::Result<()> {
        let Some((id, Decision::Pass)) = known.and_then(|known| known.verdict) else { return Ok(()) };
        if self.store.verdict(id).await?.is_some_and(|stored| self.concerns_signoff(&stored.verdict)) {
            self.withdraw(pull, known, "The sign-off or an override has changed; checking again").await?;
        }
        Ok(())
    }

    /// Whether the event deleted, dismissed or edited the sign-off of this verdict, or an override that it rests on.
    pub(super) fn concerns_signoff(self, verdict: &Verdict) -> bool {
        let url = match &self.job.request.hint {
            Some(Hint::Withdrawn(url)) => url,
            Some(Hint::Written { url, .. }) if self.job.request.trigger.ends_with(".edited") => url,
            _ => return false,
        };
        let mut overrides = verdict.checks.iter().filter_map(|row| row.overridden.as_ref());
        verdict.signoff.as_ref().is_some_and(|signoff| signoff.url == *url) || overrides.any(|it| it.url == *url)
    }

    /// Takes back the green that this pull request has earned, and in a merge queue those that may rest on it.
    pub(super) async fn withdraw(self, pull: &PullRef, known: Option<&KnownPull>, why: &str) -> anyhow::Result<()> {
        let Some(known) = known.filter(|known| known.is_active) else { return Ok(()) };
        self.store.set_outdated(pull, true).await?;
        let groups = self.queue_holding(pull).await?;
        for sha in groups.into_iter().map(|group| group.sha).chain([known.head.clone()]) {
            self.overrule(&pull.repository, &sha, Decision::Pending, why).await?;
        }
        Ok(())
    }
}

/// The status with which GitHub refused a request.
fn refusal(error: &anyhow::Error) -> Option<u16> {
    error.downcast_ref().and_then(github::Error::status)
}

/// An error, and how the attempt to show it in the status went.
pub fn with_outcome(error: anyhow::Error, told: anyhow::Result<()>) -> anyhow::Error {
    match told {
        Ok(()) => error,
        // The second error stays on top, as it may be a write of unknown fate.
        Err(second) => second.context(format!("{error:#}; and the status could not say so")),
    }
}
