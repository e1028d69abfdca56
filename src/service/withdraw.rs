//! Withdrawing a green status without reading from GitHub.

use super::JobContext;
use super::errors::JobResult;
use crate::checks::{Decision, Verdict};
use crate::github::PullRef;
use crate::store::{Hint, TrackedPull};

impl JobContext<'_> {
    /// Writes may still succeed when reads fail, because part of the quota is reserved for them.
    pub(super) async fn withdraw_if_signoff_changed(self, pull: &PullRef, known: Option<&TrackedPull>) -> JobResult {
        let Some((id, Decision::Pass)) = known.and_then(|known| known.verdict) else { return Ok(()) };
        if self.store.verdict(id).await?.is_some_and(|stored| self.event_affects_signoff(&stored.verdict)) {
            self.withdraw(pull, known, "The sign-off or an override has changed; checking again").await?;
        }
        Ok(())
    }

    /// Whether the event deleted, dismissed or edited the sign-off of this verdict, or an override that it depends on.
    pub(super) fn event_affects_signoff(self, verdict: &Verdict) -> bool {
        let url = match &self.job.request.hint {
            Some(Hint::Withdrawn(url)) => url,
            Some(Hint::Written { url, .. }) if self.job.request.may_revoke => url,
            _ => return false,
        };
        let mut overrides = verdict.checks.iter().filter_map(|row| row.overridden.as_ref());
        verdict.signoff.as_ref().is_some_and(|signoff| signoff.url == *url) || overrides.any(|it| it.url == *url)
    }

    /// Withdraws this pull request's green status, and those of merge groups that may depend on it.
    pub(super) async fn withdraw(self, pull: &PullRef, known: Option<&TrackedPull>, why: &str) -> JobResult {
        let Some(known) = known.filter(|known| known.is_active) else { return Ok(()) };
        self.store.set_outdated(pull, true).await?;
        let groups = self.merge_queue_of(pull).await?;
        for sha in groups.into_iter().map(|group| group.sha).chain([known.head.clone()]) {
            self.force_status(&pull.repository, &sha, Decision::Pending, why).await?;
        }
        Ok(())
    }
}
