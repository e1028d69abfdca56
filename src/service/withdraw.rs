//! Withdrawing a green status without reading from GitHub.

use super::JobContext;
use super::errors::JobResult;
use crate::checks::Decision;
use crate::facts::Facts;
use crate::github::PullRef;
use crate::store::{Hint, TrackedPull};

impl JobContext<'_> {
    /// For when reads fail or are slow. Writes may still succeed, because part of the quota is reserved for them.
    pub(super) async fn withdraw_if_revoked(self, pull: &PullRef) -> JobResult {
        let revocations = &self.job.request.revocations;
        if revocations.is_empty() {
            return Ok(());
        }
        let known = self.store.tracked_pull(pull).await?;
        let is_revoked = match known.as_ref().and_then(|known| known.verdict) {
            Some((id, Decision::Pass)) => match self.store.inputs(id).await {
                Ok(Some(inputs)) => revocations.iter().any(|hint| revokes(hint, &inputs.facts)),
                Ok(None) | Err(_) => true,
            },
            // A verdict is stored before it is published, so its status may still be green.
            Some(_) => true,
            None => false,
        };
        if is_revoked {
            self.withdraw(pull, known.as_ref(), "The sign-off or an override has changed; checking again").await?;
        }
        Ok(())
    }

    /// The same for every green pull request of the job's repository, or else of its installation.
    pub(super) async fn withdraw_all_revoked(self) -> JobResult {
        let request = &self.job.request;
        for (repository, installation) in self.store.known_repositories().await? {
            if request.subject.repository().map_or(installation != request.installation, |name| name != repository) {
                continue;
            }
            for known in self.store.unclosed_pulls(&repository).await? {
                if matches!(known.verdict, Some((_, Decision::Pass))) {
                    self.withdraw_if_revoked(&PullRef { repository: repository.clone(), number: known.number }).await?;
                }
            }
        }
        Ok(())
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

/// Whether a pass that rests on `facts` may no longer hold.
pub fn revokes(hint: &Hint, facts: &Facts) -> bool {
    let signoffs = facts.signoffs.iter().map(|signoff| (&signoff.author, &signoff.url));
    let overrides = facts.overrides.iter().map(|request| (&request.author, &request.url));
    let reuse = facts.reuse.iter().map(|reuse| (&reuse.author, &reuse.url));
    let mut comments = signoffs.chain(overrides).chain(reuse);
    match hint {
        Hint::Withdrawn(changed) | Hint::Written { url: changed, .. } => comments.any(|(_, url)| url == changed),
        Hint::AccessChanged(Some(login)) => comments.any(|(author, _)| author.eq_ignore_ascii_case(login)),
        Hint::ChangesRequested(login) => facts.signoffs.iter().any(|it| it.author.eq_ignore_ascii_case(login)),
        Hint::Retargeted | Hint::Overflow => true,
        _ => false,
    }
}
