//! The status to set when required data cannot be fetched. It is never `failure`, and never a new `success`.

use super::errors::{JobError, JobResult};
use super::publish::Publication;
use super::retry::MAX_IDLE_FAILURES;
use super::{JobContext, fingerprint};
use crate::checks::{self, Decision, Verdict};
use crate::gather::{Cause, Failure};
use crate::github::PullRef;
use crate::github::reads::PullInfo;
use crate::policy::{Mode, Policy, Profile};
use crate::report;
use crate::store::{MainVersion, Priority, PublishConfig, TrackedPull};

impl JobContext<'_> {
    pub(super) async fn handle_gather_failure(
        self,
        pull: &PullRef,
        known: Option<&TrackedPull>,
        failure: Failure,
    ) -> JobResult {
        if let Some(info) = &failure.pull {
            self.track_pull(pull, known, info).await?;
        }
        if let Some(policy) = &failure.policy {
            self.store.save_publish_config(&pull.repository, &PublishConfig::from(&**policy)).await?;
        }
        let error = match (failure.cause, &failure.pull) {
            (Cause::Blocked(why), Some(info)) => return self.block(pull, info, why).await,
            (Cause::Blocked(why), None) => JobError::Internal(anyhow::Error::msg(why)),
            (Cause::Outage(error), _) => error.into(),
        };
        if failure.pull.is_none() && error.status() == Some(404) && self.job.attempts >= MAX_IDLE_FAILURES {
            tracing::warn!("GitHub no longer shows this pull request");
            return Ok(self.store.stop_tracking(&pull.repository, Some(pull.number)).await?);
        }
        let mut reported = self.withdraw_if_revoked(pull).await;
        if reported.is_ok() && self.is_persistent(&error, self.job.request.priority == Priority::Event) {
            let why = format!("Could not fetch the required data; will retry: {}", checks::code(error.to_string()));
            reported = self.report_error(pull, why).await;
        }
        Err(error.with_report(reported))
    }

    /// Someone must change the repository or the pull request, so there is nothing to retry.
    async fn block(self, pull: &PullRef, info: &PullInfo, why: String) -> JobResult {
        let repository = &pull.repository;
        let config = self.store.publish_config(repository).await?;
        let config = config.unwrap_or_else(|| PublishConfig::from(&Policy::builtin(Profile::Generic)));
        let verdict = Verdict::error(repository, Some(pull.number), &info.head, why);
        // The comments may be what is too large, and a green must be withdrawn without them.
        let (comments, main) =
            futures::join!(self.client.conversation_comments(pull), self.client.default_tip(repository));
        let (mut comments, main) = (comments.unwrap_or_default(), main.map(MainVersion::Commit).unwrap_or_default());
        if self.service.mark_own_comments(&mut comments).await.is_err() {
            comments.clear();
        }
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
        self.enqueue_merge_groups(pull).await
    }

    /// Sets the status of the last known head to `error`, without reading.
    async fn report_error(self, pull: &PullRef, why: String) -> JobResult {
        let Some(known) = self.store.tracked_pull(pull).await?.filter(|known| known.is_active) else { return Ok(()) };
        let verdict = self.save_error(pull, &known, why).await?;
        self.force_status(&pull.repository, &known.head, Decision::Error, &report::status_description(&verdict)).await
    }

    /// Stores an `error` verdict, unless the newest verdict already is one.
    pub(super) async fn save_error(self, pull: &PullRef, known: &TrackedPull, why: String) -> JobResult<Verdict> {
        let verdict = Verdict::error(&pull.repository, Some(pull.number), &known.head, why);
        if known.verdict.is_none_or(|(_, decision)| decision != Decision::Error) {
            let mode = self.store.publish_config(&pull.repository).await?.map_or(Mode::Enforce, |config| config.mode);
            self.save(&verdict, None, mode).await?;
        }
        Ok(verdict)
    }
}
