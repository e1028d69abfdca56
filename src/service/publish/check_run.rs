//! The check run. It is feedback and no part of the gate, so nothing that goes wrong here fails the job.

use std::time::Duration;

use aws_lc_rs::digest::{SHA256, digest};
use itertools::Itertools;
use tokio::time::{sleep, timeout};

use super::Publication;
use crate::github::check_runs::CheckRun;
use crate::policy::Mode;
use crate::{github, report};

const ACTION: &str = "check-run:";
/// The pull request's next evaluation waits for this one.
const TIMEOUT: Duration = Duration::from_secs(5);
const RETRY_DELAY: Duration = Duration::from_millis(500);

/// A write, as it is recorded among the pull request's completed actions.
struct Written<'a> {
    sequence: u64,
    /// 0 if GitHub refused it.
    id: u64,
    /// Digests of what an update cannot change, and of the whole.
    fixed: &'a str,
    whole: &'a str,
}

impl Publication<'_> {
    pub async fn check_run(self) {
        let Some(context) = self.context.filter(|_| self.config.mode != Mode::Shadow) else { return };
        let run = report::check_run(self.verdict, self.options(), |path| context.is_changed(path));
        match timeout(TIMEOUT, self.write_if_changed(&run)).await {
            Ok(Ok(())) => {}
            Ok(Err(error)) => tracing::warn!(%error, "could not write the check run"),
            Err(_) => tracing::warn!("could not write the check run in time"),
        }
    }

    async fn write_if_changed(self, run: &CheckRun) -> anyhow::Result<()> {
        let (fixed, whole) = (short_digest(&(&run.name, &run.head_sha, &run.output.annotations))?, short_digest(run)?);
        let actions = self.worker.store.completed_actions(self.pull).await?;
        let last = actions.names().filter_map(Written::parse).max_by_key(|written| written.sequence);
        if last.as_ref().is_some_and(|last| last.whole == whole) {
            return Ok(());
        }
        let editable = last.as_ref().filter(|last| last.fixed == fixed && last.id != 0).map(|last| last.id);
        let written = match self.send(run, editable).await {
            // A second run of the same name only replaces the first.
            Err(github::Error::Unavailable(_)) => {
                sleep(RETRY_DELAY).await;
                self.send(run, editable).await
            }
            written => written,
        };
        let id = match written {
            // An installation without `checks: write` is not asked again until there is something else to say.
            Err(error) if matches!(error.status(), Some(403 | 404 | 422)) => {
                tracing::debug!(%error, "GitHub refused the check run");
                0
            }
            written => written?,
        };
        let sequence = last.map_or(0, |last| last.sequence + 1);
        self.worker.store.record_action(self.pull, &format!("{ACTION}{sequence}:{id}:{fixed}:{whole}")).await.map(drop)
    }

    async fn send(self, run: &CheckRun, editable: Option<u64>) -> Result<u64, github::Error> {
        let (client, repository) = (self.worker.client, &self.pull.repository);
        match editable {
            Some(id) => client.update_check_run(repository, id, run).await,
            None => client.create_check_run(repository, run).await,
        }
    }
}

impl<'a> Written<'a> {
    fn parse(action: &'a str) -> Option<Self> {
        let (sequence, id, fixed, whole) = action.strip_prefix(ACTION)?.split(':').collect_tuple()?;
        Some(Self { sequence: sequence.parse().ok()?, id: id.parse().ok()?, fixed, whole })
    }
}

fn short_digest(value: &impl serde::Serialize) -> serde_json::Result<String> {
    Ok(hex::encode(&digest(&SHA256, &serde_json::to_vec(value)?).as_ref()[..8]))
}
