//! Each pull request's share of an hour, so that one cannot use up the quota or the disk of all.

use std::time::Duration;

use jiff::Timestamp;

use super::JobContext;
use super::errors::JobResult;
use crate::checks::Decision;
use crate::facts::PullHistory;
use crate::github::PullRef;
use crate::store::{Hint, Usage};

/// The smallest quota of an installation.
const BASE_QUOTA: u64 = 5000;
const PERCENT_OF_QUOTA: u64 = 15;
const MAX_BYTES_PER_HOUR: u64 = 48 << 20;
/// Past its share, a pull request still gets this many statuses that say so.
const MAX_NOTICES: u64 = 25;

#[derive(Clone, Copy)]
struct Share {
    calls: u64,
}

impl Share {
    /// The limit that `usage` has reached, in words.
    fn reached_by(self, usage: Usage) -> Option<String> {
        let calls = (usage.calls >= self.calls).then(|| format!("{} calls to GitHub", self.calls));
        calls.or((usage.bytes >= MAX_BYTES_PER_HOUR).then(|| format!("{} MiB of new files", MAX_BYTES_PER_HOUR >> 20)))
    }
}

impl JobContext<'_> {
    /// If the pull request has used its share, sets its status to say so, and returns how long it must wait.
    pub(super) async fn enforce_hourly_budget(
        self,
        pull: &PullRef,
        history: &PullHistory,
    ) -> JobResult<Option<Duration>> {
        let usage = self.store.usage(pull).await?;
        let quota = self.client.quota().map_or(BASE_QUOTA, |quota| quota.limit.max(BASE_QUOTA));
        let share = Share { calls: quota / 100 * PERCENT_OF_QUOTA };
        let Some(limit) = share.reached_by(usage) else { return Ok(None) };
        let why = format!(
            "This pull request has reached its limit of {limit} an hour. It will be checked again at {}",
            usage.resets_at.strftime("%H:%M UTC")
        );
        let wait = Timestamp::now().duration_until(usage.resets_at).try_into().unwrap_or_default();
        if self.job.request.hint == Some(Hint::Closed) {
            self.store.stop_tracking(&pull.repository, Some(pull.number)).await?;
            return Ok(Some(wait));
        }

        if let Some(known) = self.store.tracked_pull(pull).await?.filter(|known| known.is_active) {
            self.save_error(pull, &known, why.clone()).await?;
            match self.others_with_budget(pull, &known.head, share).await? {
                // We can no longer tell whether a green is right.
                others if others.is_empty() => {
                    self.force_status(&pull.repository, &known.head, Decision::Error, &why).await?;
                    self.withdraw(pull, Some(&known), &why).await?;
                }
                // They can still find out whether this one counts. A stranger's must not block their commit.
                others if known.verdict.is_none_or(|(_, decision)| decision != Decision::Error) => {
                    self.enqueue_pulls(&pull.repository, others).await?;
                }
                _ => {}
            }
        }
        if let Some(pushed) = history.heads.last().filter(|_| usage.calls < share.calls + MAX_NOTICES)
            && self.store.pulls_headed_by(&pull.repository, &pushed.commit).await?.is_empty()
        {
            self.force_status(&pull.repository, &pushed.commit, Decision::Error, &why).await?;
        }
        Ok(Some(wait))
    }

    /// The other pull requests on this head that can still be evaluated.
    async fn others_with_budget(self, pull: &PullRef, head: &str, share: Share) -> JobResult<Vec<u64>> {
        let mut numbers = Vec::new();
        for other in self.store.pulls_headed_by(&pull.repository, head).await? {
            let usage = self.store.usage(&PullRef { number: other.number, ..pull.clone() }).await?;
            numbers.extend(share.reached_by(usage).is_none().then_some(other.number));
        }
        Ok(numbers)
    }

    pub(super) async fn record_usage(self, pull: &PullRef, new_bytes: usize) -> JobResult {
        match self.client.calls_used() {
            0 => Ok(()),
            calls => Ok(self.store.add_usage(pull, calls, new_bytes).await?),
        }
    }
}
