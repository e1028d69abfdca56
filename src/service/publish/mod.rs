//! Putting a verdict on GitHub. Green is withdrawn before the comment is written, and granted after it.

mod check_run;
mod comment;
mod shared_head;
mod status;

use futures::join;

pub use status::DesiredStatus;

use super::JobContext;
use super::errors::{JobError, JobResult};
use crate::checks::{CheckContext, Decision, Verdict};
use crate::github::reads::{Comment, PullInfo};
use crate::github::{self, PullRef};
use crate::policy::Mode;
use crate::report;
use crate::store::{LeaseState, PublishConfig};
use status::CommitStatus;

#[derive(Clone, Copy)]
pub struct Publication<'a> {
    pub worker: JobContext<'a>,
    pub pull: &'a PullRef,
    pub info: &'a PullInfo,
    pub config: &'a PublishConfig,
    pub verdict: &'a Verdict,
    /// An `error` has none.
    pub context: Option<&'a CheckContext>,
    pub comments: &'a [Comment],
}

impl Publication<'_> {
    /// Stores the verdict and publishes it. False if it was superseded, in which case the job runs again.
    pub async fn publish(self) -> JobResult<bool> {
        if self.config.mode == Mode::Shadow {
            return self.worker.save(self.verdict, self.context, Mode::Shadow).await.map(|_| true);
        }
        let status = CommitStatus::lock(self.worker, self.config, &self.pull.repository, &self.info.head).await?;
        let published = self.publish_locked(&status).await;
        status.unlock(published).await
    }

    async fn publish_locked(self, status: &CommitStatus<'_>) -> JobResult<bool> {
        // One round trip, during which the verdict is stored.
        let (current, is_current, listed, id) = join!(
            status.read(),
            self.is_current(),
            self.listed_on_same_head(),
            self.worker.save(self.verdict, self.context, self.config.mode),
        );
        let read = async {
            let id = id?;
            JobResult::Ok((current?, is_current?, id, self.worst_on_head(id, &listed?).await?))
        };
        let (current, is_current, id, desired) = match read.await {
            Ok(read) => read,
            Err(error) if self.verdict.decision != Decision::Pass && status.was_green() => {
                let reported = status.force_status(Decision::Pending, &report::status_description(self.verdict)).await;
                return Err(error.with_report(reported));
            }
            Err(error) => return Err(self.report_publish_failure(status, error).await),
        };
        let is_green = desired.as_ref().is_some_and(|desired| desired.decision == Decision::Pass);

        let lease_state = self.worker.store.lease_state(self.worker.job).await?;
        let is_superseded = lease_state != LeaseState::Current || !is_current;
        self.worker.store.set_outdated(self.pull, is_superseded).await?;
        if is_superseded {
            // The next run decides, but a green that may be wrong is withdrawn now.
            if let Some(desired) =
                desired.filter(|_| lease_state != LeaseState::Lost && !is_green && current.is_green())
            {
                status.set(&current, &desired).await?;
            }
            if lease_state == LeaseState::Current {
                self.worker.enqueue_pulls(&self.pull.repository, [self.pull.number]).await?;
            }
            return Ok(false);
        }

        if let Some(desired) = desired.as_ref().filter(|_| !is_green) {
            status.set(&current, desired).await?;
        }
        let posted = match self.comment(id).await {
            Err(error) if is_green => return Err(self.report_publish_failure(status, error).await),
            posted => posted?,
        };
        let grant = async {
            // The comment took a round trip, in which an event may have arrived.
            match desired.filter(|_| is_green) {
                Some(_) if self.worker.store.lease_state(self.worker.job).await? != LeaseState::Current => Ok(false),
                Some(desired) => status.set(&current, &desired).await.map(|()| true),
                None => Ok(true),
            }
        };
        let (granted, hidden) = join!(grant, self.hide_superseded(posted));
        hidden.and(granted)
    }

    /// Replaces a status that cannot be updated, or it would keep asking for a sign-off that exists.
    async fn report_publish_failure(self, status: &CommitStatus<'_>, error: JobError) -> JobError {
        if status.was_green() || !self.worker.is_persistent(&error, false) {
            return error;
        }
        let why = format!("Cannot publish the verdict: {}", error.root_cause());
        let reported = status.force_status(Decision::Error, &why).await;
        error.with_report(reported)
    }

    /// Whether the pull request, and for a pass the rules, are still those that were judged.
    async fn is_current(self) -> Result<bool, github::Error> {
        let client = self.worker.client;
        let same_rules = async {
            let Some(context) = self.context.filter(|_| self.verdict.decision == Decision::Pass) else {
                return Ok(true);
            };
            Ok(client.default_tip(&self.pull.repository).await? == context.facts.snapshot.main.commit)
        };
        let (now, same_rules) = futures::try_join!(client.pull(self.pull), same_rules)?;
        Ok(same_rules && now.open && !now.draft && now.head == self.info.head && now.base_ref == self.info.base_ref)
    }
}
