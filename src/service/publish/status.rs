//! The commit status: one writer at a time, and a write only when it changes.

use std::time::Duration;

use anyhow::{Context, anyhow};
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use crate::checks::{Decision, Verdict};
use crate::github::writes::{self, NewStatus, Status};
use crate::policy::Mode;
use crate::report;
use crate::service::JobContext;
use crate::service::errors::{JobError, JobResult};
use crate::store::{LeaseState, Priority, PublishConfig, StatusLock};

/// GitHub refuses a commit's 1,001st status of one name, so a green granted near that could never be taken back.
const MAX_STATUSES: usize = 900;
const TOO_MANY_STATUSES: &str =
    "This commit has had too many statuses. Push an empty commit: the sign-off carries over";
const LOCK_POLL: Duration = Duration::from_millis(20);
const LOCK_TIMEOUT: Duration = Duration::from_secs(120);
const GREEN: &str = "success";
/// Prefixes the recorded state until GitHub confirms the write that replaces a green.
const WITHDRAWING: &str = "withdrawing:";

/// What a status should say.
pub struct DesiredStatus {
    pub decision: Decision,
    description: String,
    verdict_id: Option<i64>,
}

/// What GitHub shows.
pub struct CurrentStatus {
    newest: Option<Status>,
    is_ours: bool,
    count: usize,
}

pub struct CommitStatus<'a> {
    worker: JobContext<'a>,
    config: &'a PublishConfig,
    lock: StatusLock,
    _heartbeat: AbortOnDropHandle<()>,
}

impl DesiredStatus {
    pub fn of(verdict: &Verdict, verdict_id: Option<i64>) -> Self {
        Self { decision: verdict.decision, description: report::status_description(verdict), verdict_id }
    }

    pub fn new(decision: Decision, description: &str) -> Self {
        Self { decision, description: description.to_owned(), verdict_id: None }
    }

    /// Says which of several pull requests it is about.
    pub fn for_pull(self, number: u64) -> Self {
        Self { description: format!("#{number}: {}", self.description), ..self }
    }

    /// Higher is worse. `None` is a pull request that is not judged yet.
    pub fn severity(decision: Option<Decision>) -> u8 {
        match decision {
            Some(Decision::Pass) => 0,
            None => 1,
            Some(Decision::Pending) => 2,
            Some(Decision::Error) => 3,
            Some(Decision::Rejected) => 4,
        }
    }
}

impl CurrentStatus {
    pub fn is_green(&self) -> bool {
        self.newest.as_ref().is_some_and(|status| status.state == GREEN)
    }
}

impl<'a> CommitStatus<'a> {
    pub async fn lock(
        worker: JobContext<'a>,
        config: &'a PublishConfig,
        repository: &str,
        sha: &str,
    ) -> JobResult<Self> {
        let lease = worker.service.settings.lease;
        let acquire = async {
            loop {
                match worker.store.lock_status(repository, sha, lease).await? {
                    Some(lock) => return anyhow::Ok(lock),
                    None => sleep(LOCK_POLL).await,
                }
            }
        };
        let lock = timeout(LOCK_TIMEOUT, acquire).await.context("another worker is writing this commit's status")??;
        let (store, held) = (worker.store.clone(), lock.clone());
        let heartbeat = tokio::spawn(async move {
            loop {
                sleep(lease / 3).await;
                // A lock that is lost is noticed before the next write.
                store.hold_status(&held, lease, None).await.ok();
            }
        });
        Ok(Self { worker, config, lock, _heartbeat: AbortOnDropHandle::new(heartbeat) })
    }

    /// Passes on the result of the work done under the lock.
    pub async fn unlock<T>(self, result: JobResult<T>) -> JobResult<T> {
        let unlocked = self.worker.store.unlock_status(&self.lock).await;
        result.and_then(|value| Ok(unlocked.map(|()| value)?))
    }

    pub async fn read(&self) -> JobResult<CurrentStatus> {
        let statuses = self.worker.client.statuses(&self.lock.repository, &self.lock.sha, &self.config.status_name);
        let (statuses, bot) = futures::join!(statuses, self.worker.service.bot_login());
        let (statuses, bot) = (statuses?, bot?);
        let (count, newest) = (statuses.len(), statuses.into_iter().next());
        let creator = newest.as_ref().and_then(|status| status.creator.as_ref());
        Ok(CurrentStatus { is_ours: creator.is_some_and(|creator| creator.login == bot), newest, count })
    }

    pub async fn set(&self, current: &CurrentStatus, desired: &DesiredStatus) -> JobResult {
        let status = match (self.config.mode, desired.decision) {
            (Mode::Enforce, _) if current.count >= MAX_STATUSES => {
                self.status(&DesiredStatus::new(Decision::Error, TOO_MANY_STATUSES))
            }
            (_, _) if current.count >= MAX_STATUSES => return Ok(()),
            (Mode::Enforce, _) | (Mode::Advisory, Decision::Pass) => self.status(desired),
            // A status cannot be removed, so the description of our outdated green explains it.
            (Mode::Advisory, decision) if current.is_green() && current.is_ours => {
                let description = format!("Advisory only, {}: {}", decision.as_str(), desired.description);
                self.status(&DesiredStatus { decision: Decision::Pass, description, verdict_id: desired.verdict_id })
            }
            _ => return Ok(()),
        };
        let is_same = |newest: &Status| {
            newest.state == status.state && newest.description.as_deref().unwrap_or_default() == status.description
        };
        let is_unchanged = current.is_ours && current.newest.as_ref().is_some_and(is_same);
        let last = self.lock.last_written.as_deref();
        if is_unchanged && last.is_none_or(|last| last.trim_start_matches(WITHDRAWING) == status.state) {
            return if last == Some(status.state) { Ok(()) } else { self.hold(Some(status.state)).await };
        }
        // Recorded first, so that a write whose reply is lost is not repeated once GitHub shows it.
        if (self.was_green() || current.is_green()) && status.state != GREEN {
            self.hold(Some(&format!("{WITHDRAWING}{}", status.state))).await?;
            self.write(&status).await?;
            self.hold(Some(status.state)).await
        } else {
            self.hold(Some(status.state)).await?;
            self.write(&status).await
        }
    }

    /// Whether the last status that we wrote was green, when the lock was taken.
    pub fn was_green(&self) -> bool {
        self.lock.last_written.as_deref().is_some_and(|last| last == GREEN || last.starts_with(WITHDRAWING))
    }

    /// Writes without reading, by our own record: `pending` in place of a green, or `error` in place of anything.
    pub async fn force_status(&self, decision: Decision, why: &str) -> JobResult {
        let (status, last) = (self.status(&DesiredStatus::new(decision, why)), self.lock.last_written.as_deref());
        let is_due = self.was_green() || (decision == Decision::Error && last != Some(status.state));
        if is_due
            && self.config.mode == Mode::Enforce
            && self.worker.store.lease_state(self.worker.job).await? != LeaseState::Lost
        {
            self.write(&status).await?;
            self.hold(Some(status.state)).await?;
        }
        Ok(())
    }

    fn status(&self, desired: &DesiredStatus) -> NewStatus {
        let page = self.worker.service.settings.public_url.as_ref().zip(desired.verdict_id);
        NewStatus {
            state: match desired.decision {
                Decision::Pass => GREEN,
                Decision::Pending => "pending",
                Decision::Rejected => "failure",
                Decision::Error => "error",
            },
            context: self.config.status_name.clone(),
            description: writes::description(&desired.description),
            target_url: page.map(|(site, id)| format!("{site}/verdicts/{id}")),
        }
    }

    async fn hold(&self, state: Option<&str>) -> JobResult {
        let is_held = self.worker.store.hold_status(&self.lock, self.worker.service.settings.lease, state).await?;
        if is_held { Ok(()) } else { Err(anyhow!("another worker has taken over this commit's status").into()) }
    }

    async fn write(&self, status: &NewStatus) -> JobResult {
        self.worker
            .client
            .set_status(&self.lock.repository, &self.lock.sha, status)
            .await
            .map_err(JobError::from_write)?;
        tracing::info!(state = status.state, description = status.description, "set the status");
        if self.worker.job.request.priority == Priority::Event {
            self.worker.service.metrics.observe_status(self.worker.job.queued_at);
        }
        Ok(())
    }
}

impl JobContext<'_> {
    /// Sets the status of a commit that is no pull request's head, unless this job has been superseded.
    pub(in crate::service) async fn publish_status(
        self,
        config: &PublishConfig,
        repository: &str,
        sha: &str,
        desired: &DesiredStatus,
    ) -> JobResult {
        if config.mode == Mode::Shadow {
            return Ok(());
        }
        let status = CommitStatus::lock(self, config, repository, sha).await?;
        let set = async {
            let current = status.read().await?;
            if self.store.lease_state(self.job).await? == LeaseState::Current {
                status.set(&current, desired).await
            } else {
                Ok(())
            }
        };
        let result = set.await;
        status.unlock(result).await
    }

    /// [`CommitStatus::overrule`], for a caller that has not loaded the policy.
    pub(in crate::service) async fn force_status(
        self,
        repository: &str,
        sha: &str,
        decision: Decision,
        why: &str,
    ) -> JobResult {
        let config = self.store.publish_config(repository).await?.filter(|config| config.mode == Mode::Enforce);
        let Some(config) = config else { return Ok(()) };
        let commit = CommitStatus::lock(self, &config, repository, sha).await?;
        let result = commit.force_status(decision, why).await;
        commit.unlock(result).await
    }
}
