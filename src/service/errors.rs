//! What the status says when facts cannot be had. It is never `failure`, and never a new `success`.

use super::publish::Publication;
use super::retry::requested_pause;
use super::{JobContext, fingerprint};
use crate::checks::{self, Decision, Verdict};
use crate::gather::{Cause, Failure};
use crate::github::reads::PullInfo;
use crate::github::{self, PullRef};
use crate::policy::{Mode, Policy, Profile};
use crate::report;
use crate::store::{Hint, Priority, PublishConfig, TrackedPull};

/// The failures in a row after which the status says so. A blip must not stop a merge.
const MAX_FAILURES: u32 = 3;
/// The same when GitHub merely does not answer, and no wrong green can be waiting on it.
const MAX_IDLE_FAILURES: u32 = 7;

impl JobContext<'_> {
    pub(super) async fn handle_gather_failure(
        self,
        pull: &PullRef,
        known: Option<&TrackedPull>,
        failure: Failure,
    ) -> anyhow::Result<()> {
        if let Some(info) = &failure.pull {
            self.track_pull(pull, known, info).await?;
        }
        if let Some(policy) = &failure.policy {
            self.store.save_publish_config(&pull.repository, &PublishConfig::from(&**policy)).await?;
        }
        let error = match (failure.cause, &failure.pull) {
            (Cause::Blocked(why), Some(info)) => return self.block(pull, info, why).await,
            (Cause::Blocked(why), None) => anyhow::Error::msg(why),
            (Cause::Outage(error), _) => error,
        };
        if failure.pull.is_none() && refusal(&error) == Some(404) && self.job.attempts >= MAX_IDLE_FAILURES {
            tracing::warn!("GitHub no longer shows this pull request");
            return self.store.stop_tracking(&pull.repository, Some(pull.number)).await;
        }
        let reported = if self.is_persistent(&error, self.job.request.priority == Priority::Event) {
            self.report_outage(pull, &error).await
        } else {
            self.withdraw_if_signoff_changed(pull, known).await
        };
        Err(with_outcome(error, reported))
    }

    /// Whether this job has failed for long enough to say so, or to do without.
    pub(super) fn is_persistent(self, error: &anyhow::Error, is_urgent: bool) -> bool {
        let max_failures = if is_urgent || refusal(error).is_some() { MAX_FAILURES } else { MAX_IDLE_FAILURES };
        self.job.attempts >= max_failures && requested_pause(error).is_none()
    }

    /// Someone must change the repository or the pull request, so there is nothing to retry.
    async fn block(self, pull: &PullRef, info: &PullInfo, why: String) -> anyhow::Result<()> {
        let repository = &pull.repository;
        let config = self.store.publish_config(repository).await?;
        let config = config.unwrap_or_else(|| PublishConfig::from(&Policy::builtin(Profile::Generic)));
        let verdict = Verdict::error(repository, Some(pull.number), &info.head, why);
        let (comments, main) =
            futures::try_join!(self.client.conversation_comments(pull), self.client.default_tip(repository))?;
        let publication = Publication {
            worker: self,
            pull,
            info,
            config: &config,
            verdict: &verdict,
            context: None,
            comments: &comments,
        };
        if publication.publish().await? {
            self.store.save_fingerprint(pull, &fingerprint::without_facts(info, main)).await?;
        }
        Ok(())
    }

    async fn report_outage(self, pull: &PullRef, error: &anyhow::Error) -> anyhow::Result<()> {
        let Some(known) = self.store.tracked_pull(pull).await?.filter(|known| known.is_active) else { return Ok(()) };
        let why = format!("Could not gather the facts, and will try again: {}", checks::code(format!("{error:#}")));
        let verdict = Verdict::error(&pull.repository, Some(pull.number), &known.head, why);
        if known.verdict.is_none_or(|(_, decision)| decision != Decision::Error) {
            let mode = self.store.publish_config(&pull.repository).await?.map_or(Mode::Enforce, |config| config.mode);
            self.save(&verdict, None, mode).await?;
        }
        self.force_status(&pull.repository, &known.head, Decision::Error, &report::status_description(&verdict)).await
    }

    /// Writes may still go through when reads do not, as they have a share of the quota to themselves.
    async fn withdraw_if_signoff_changed(self, pull: &PullRef, known: Option<&TrackedPull>) -> anyhow::Result<()> {
        let Some((id, Decision::Pass)) = known.and_then(|known| known.verdict) else { return Ok(()) };
        if self.store.verdict(id).await?.is_some_and(|stored| self.event_affects_signoff(&stored.verdict)) {
            self.withdraw(pull, known, "The sign-off or an override has changed; checking again").await?;
        }
        Ok(())
    }

    /// Whether the event deleted, dismissed or edited the sign-off of this verdict, or an override that it rests on.
    pub(super) fn event_affects_signoff(self, verdict: &Verdict) -> bool {
        let url = match &self.job.request.hint {
            Some(Hint::Withdrawn(url)) => url,
            Some(Hint::Written { url, .. }) if self.job.request.trigger.ends_with(".edited") => url,
            _ => return false,
        };
        let mut overrides = verdict.checks.iter().filter_map(|row| row.overridden.as_ref());
        verdict.signoff.as_ref().is_some_and(|signoff| signoff.url == *url) || overrides.any(|it| it.url == *url)
    }

    /// Takes back the green that this pull request has earned, and in a merge queue those that may rest on it.
    pub(super) async fn withdraw(self, pull: &PullRef, known: Option<&TrackedPull>, why: &str) -> anyhow::Result<()> {
        let Some(known) = known.filter(|known| known.is_active) else { return Ok(()) };
        self.store.set_outdated(pull, true).await?;
        let groups = self.merge_queue_of(pull).await?;
        for sha in groups.into_iter().map(|group| group.sha).chain([known.head.clone()]) {
            self.force_status(&pull.repository, &sha, Decision::Pending, why).await?;
        }
        Ok(())
    }
}

/// The status with which GitHub refused a request.
fn refusal(error: &anyhow::Error) -> Option<u16> {
    error.downcast_ref().and_then(github::Error::status)
}

/// An error, and how the attempt to show it in the status went.
pub fn with_outcome(error: anyhow::Error, reported: anyhow::Result<()>) -> anyhow::Error {
    match reported {
        Ok(()) => error,
        // The second error stays on top, as it may be a write of unknown fate.
        Err(second) => second.context(format!("{error:#}; and the status could not say so")),
    }
}
