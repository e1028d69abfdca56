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
        let reported = if self.is_persistent(&error, self.job.request.priority == Priority::Event) {
            self.report_outage(pull, &error).await
        } else {
            self.withdraw_if_signoff_changed(pull, known).await
        };
        Err(error.with_report(reported))
    }

    /// Someone must change the repository or the pull request, so there is nothing to retry.
    async fn block(self, pull: &PullRef, info: &PullInfo, why: String) -> JobResult {
        let repository = &pull.repository;
        let config = self.store.publish_config(repository).await?;
        let config = config.unwrap_or_else(|| PublishConfig::from(&Policy::builtin(Profile::Generic)));
        let verdict = Verdict::error(repository, Some(pull.number), &info.head, why);
        let (mut comments, main) =
            futures::try_join!(self.client.conversation_comments(pull), self.client.default_tip(repository))?;
        self.service.mark_own_comments(&mut comments).await?;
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
            self.store.save_fingerprint(pull, &fingerprint::without_facts(info, MainVersion::Commit(main))).await?;
        }
        Ok(())
    }

    async fn report_outage(self, pull: &PullRef, error: &JobError) -> JobResult {
        let Some(known) = self.store.tracked_pull(pull).await?.filter(|known| known.is_active) else { return Ok(()) };
        let why = format!("Could not fetch the required data; will retry: {}", checks::code(error.to_string()));
        let verdict = Verdict::error(&pull.repository, Some(pull.number), &known.head, why);
        if known.verdict.is_none_or(|(_, decision)| decision != Decision::Error) {
            let mode = self.store.publish_config(&pull.repository).await?.map_or(Mode::Enforce, |config| config.mode);
            self.save(&verdict, None, mode).await?;
        }
        self.force_status(&pull.repository, &known.head, Decision::Error, &report::status_description(&verdict)).await
    }
}
