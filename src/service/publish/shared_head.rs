//! A status belongs to a commit, so pull requests that share a head get the worst of their verdicts.

use anyhow::Context;
use futures::future::try_join_all;

use super::{DesiredStatus, Publication};
use crate::checks::Decision;
use crate::github::reads::{Permission, PullInfo};
use crate::github::{self, PullRef};
use crate::service::errors::JobResult;
use crate::store::TrackedPull;

impl Publication<'_> {
    /// Before a green we ask GitHub too, in case the event of another pull request was lost.
    pub(super) async fn listed_on_same_head(self) -> Result<Vec<PullInfo>, github::Error> {
        if self.verdict.decision != Decision::Pass {
            return Ok(Vec::new());
        }
        self.worker.client.pulls_headed_by(&self.pull.repository, &self.info.head).await
    }

    /// `None` if all that were judged pass and one is not judged yet. Its own job then writes the status.
    pub(super) async fn worst_on_head(self, id: i64, listed: &[PullInfo]) -> JobResult<Option<DesiredStatus>> {
        let sharing = self.sharing(listed).await?;
        if sharing.iter().all(|pull| pull.number == self.pull.number) {
            return Ok(Some(DesiredStatus::of(self.verdict, Some(id))));
        }
        let counted = self.counted(sharing).await?;
        // Another pull request's outdated pass counts as no verdict.
        let verdict = |pull: &TrackedPull| {
            let is_stale = pull.is_outdated && pull.number != self.pull.number;
            pull.verdict.filter(|(_, decision)| !is_stale || *decision != Decision::Pass)
        };
        // On a tie the lowest number wins, so that all their jobs write the same description.
        let worst = counted
            .iter()
            .rev()
            .max_by_key(|pull| DesiredStatus::severity(verdict(pull).map(|(_, decision)| decision)));
        let Some((number, (id, decision))) = worst.and_then(|pull| Some((pull.number, verdict(pull)?))) else {
            return Ok(None);
        };
        let stored = self.worker.store.verdict(id).await?.context("a pull request's newest verdict is not stored")?;
        let desired = DesiredStatus::of(&stored.verdict, Some(id));
        Ok(Some(if counted.len() > 1 && decision != Decision::Pass { desired.for_pull(number) } else { desired }))
    }

    async fn sharing(self, listed: &[PullInfo]) -> JobResult<Vec<TrackedPull>> {
        let (store, repository, head) = (self.worker.store, &self.pull.repository, &self.info.head);
        let known = store.pulls_headed_by(repository, head).await?;
        let is_new = |info: &&PullInfo| !info.draft && known.iter().all(|pull| pull.number != info.number);
        let new_pulls: Vec<_> = listed.iter().filter(is_new).collect();
        if new_pulls.is_empty() {
            return Ok(known);
        }
        for info in &new_pulls {
            let pull = PullRef { repository: repository.clone(), number: info.number };
            store.save_pull(self.worker.job.request.installation, &pull, info).await?;
        }
        self.worker.enqueue_pulls(repository, new_pulls.iter().map(|info| info.number).collect::<Vec<_>>()).await?;
        Ok(store.pulls_headed_by(repository, head).await?)
    }

    /// Only writers' pull requests count if there are any, or a stranger could block a commit by opening another.
    async fn counted(self, sharing: Vec<TrackedPull>) -> Result<Vec<TrackedPull>, github::Error> {
        let rights = sharing.iter().map(|pull| self.worker.client.permission(&self.pull.repository, &pull.author));
        let rights = try_join_all(rights.collect::<Vec<_>>()).await?;
        let least = rights.iter().copied().max().unwrap_or(Permission::Read).min(Permission::Write);
        Ok(sharing.into_iter().zip(rights).filter(|(_, right)| *right >= least).map(|(pull, _)| pull).collect())
    }
}
