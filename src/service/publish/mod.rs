//! Putting a verdict on GitHub. Green is withdrawn before the comment is written, and granted after it.

mod comment;
mod shared_head;
mod status;

use futures::join;

pub use status::Wanted;

use super::Task;
use super::setback::with_outcome;
use crate::checks::{CheckContext, Decision, Verdict};
use crate::github::reads::{Comment, PullInfo};
use crate::github::{self, PullRef};
use crate::policy::Mode;
use crate::report;
use crate::store::{Outlet, Tenure};
use status::CommitStatus;

/// Marks the error of a write that GitHub may have applied, or may yet apply.
#[derive(Debug, thiserror::Error)]
#[error("a write may have been left half done")]
pub struct Unconfirmed;

#[derive(Clone, Copy)]
pub struct Publication<'a> {
    pub task: Task<'a>,
    pub pull: &'a PullRef,
    pub info: &'a PullInfo,
    pub outlet: &'a Outlet,
    pub verdict: &'a Verdict,
    /// An `error` has none.
    pub context: Option<&'a CheckContext>,
    pub comments: &'a [Comment],
}

impl Publication<'_> {
    /// Stores the verdict and publishes it. False if it was overtaken, in which case the job runs again.
    pub async fn publish(self) -> anyhow::Result<bool> {
        if self.outlet.mode == Mode::Shadow {
            return self.task.save(self.verdict, self.context, Mode::Shadow).await.map(|_| true);
        }
        let status = CommitStatus::lock(self.task, self.outlet, &self.pull.repository, &self.info.head).await?;
        let published = self.publish_under(&status).await;
        status.unlock(published).await
    }

    async fn publish_under(self, status: &CommitStatus<'_>) -> anyhow::Result<bool> {
        // One round trip, during which the verdict is stored.
        let (shown, is_current, listed, id) = join!(
            status.read(),
            self.is_current(),
            self.listed_on_same_head(),
            self.task.save(self.verdict, self.context, self.outlet.mode),
        );
        let read = async {
            let id = id?;
            anyhow::Ok((shown?, is_current?, id, self.worst_on_head(id, &listed?).await?))
        };
        let (shown, is_current, id, wanted) = match read.await {
            Ok(read) => read,
            Err(error) if self.verdict.decision != Decision::Pass && status.was_green() => {
                let told = status.overrule(Decision::Pending, &report::status_description(self.verdict)).await;
                return Err(with_outcome(error, told));
            }
            Err(error) => return Err(self.held_up(status, error).await),
        };
        let is_green = wanted.as_ref().is_some_and(|wanted| wanted.decision == Decision::Pass);

        let tenure = self.task.store.tenure(self.task.job).await?;
        let is_overtaken = tenure != Tenure::Current || !is_current;
        self.task.store.set_outdated(self.pull, is_overtaken).await?;
        if is_overtaken {
            // The next run will tell, but a green that may be wrong does not wait for it.
            if let Some(wanted) = wanted.filter(|_| tenure != Tenure::Lost && !is_green && shown.is_green()) {
                status.set(&shown, &wanted).await?;
            }
            if tenure == Tenure::Current {
                self.task.wake(&self.pull.repository, [self.pull.number]).await?;
            }
            return Ok(false);
        }

        if let Some(wanted) = wanted.as_ref().filter(|_| !is_green) {
            status.set(&shown, wanted).await?;
        }
        let standing = match self.comment(id).await {
            Err(error) if is_green => return Err(self.held_up(status, error).await),
            standing => standing?,
        };
        let grant = async {
            // The comment took a round trip, in which an event may have arrived.
            match wanted.filter(|_| is_green) {
                Some(_) if self.task.store.tenure(self.task.job).await? != Tenure::Current => Ok(false),
                Some(wanted) => status.set(&shown, &wanted).await.map(|()| true),
                None => Ok(true),
            }
        };
        let (granted, folded) = join!(grant, self.fold_superseded(standing));
        folded.and(granted)
    }

    /// A status that cannot be brought up to date must not go on asking for what has been done.
    async fn held_up(self, status: &CommitStatus<'_>, error: anyhow::Error) -> anyhow::Error {
        if status.was_green() || !self.task.is_lasting(&error, false) {
            return error;
        }
        let why = format!("Cannot publish the verdict: {}", error.root_cause());
        let told = status.overrule(Decision::Error, &why).await;
        with_outcome(error, told)
    }

    /// Whether the pull request, and for a pass the rules, are still those that were judged.
    async fn is_current(self) -> Result<bool, github::Error> {
        let client = self.task.client;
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

/// The result of a write.
pub fn written<T>(result: Result<T, github::Error>) -> anyhow::Result<T> {
    result.map_err(|error| match error {
        github::Error::Unavailable(_) => anyhow::Error::new(error).context(Unconfirmed),
        certain => certain.into(),
    })
}
