//! A status belongs to a commit, so pull requests that share a head get the worst of their verdicts.

use anyhow::Context;
use futures::future::try_join_all;

use super::{Publication, Wanted};
use crate::checks::Decision;
use crate::github::reads::{Permission, PullInfo};
use crate::github::{self, PullRef};
use crate::store::KnownPull;

impl Publication<'_> {
    /// Before a green we ask GitHub too, in case the event of another pull request was lost.
    pub(super) async fn listed_on_same_head(self) -> Result<Vec<PullInfo>, github::Error> {
        if self.verdict.decision != Decision::Pass {
            return Ok(Vec::new());
        }
        self.task.client.pulls_headed_by(&self.pull.repository, &self.info.head).await
    }

    /// `None` if all that were judged pass and one is not judged yet. Its own job then writes the status.
    pub(super) async fn worst_on_head(self, id: i64, listed: &[PullInfo]) -> anyhow::Result<Option<Wanted>> {
        let sharing = self.sharing(listed).await?;
        if sharing.iter().all(|pull| pull.number == self.pull.number) {
            return Ok(Some(Wanted::of(self.verdict, Some(id))));
        }
        let counted = self.counted(sharing).await?;
        // Another's pass that may no longer hold is as good as no verdict.
        let verdict = |pull: &KnownPull| {
            let is_doubtful = pull.is_outdated && pull.number != self.pull.number;
            pull.verdict.filter(|(_, decision)| !is_doubtful || *decision != Decision::Pass)
        };
        // Among equals the lowest number, so that every one of them writes the same words.
        let worst =
            counted.iter().rev().max_by_key(|pull| Wanted::gravity(verdict(pull).map(|(_, decision)| decision)));
        let Some((number, (id, decision))) = worst.and_then(|pull| Some((pull.number, verdict(pull)?))) else {
            return Ok(None);
        };
        let stored = self.task.store.verdict(id).await?.context("a pull request's newest verdict is not stored")?;
        let wanted = Wanted::of(&stored.verdict, Some(id));
        Ok(Some(if counted.len() > 1 && decision != Decision::Pass { wanted.naming(number) } else { wanted }))
    }

    async fn sharing(self, listed: &[PullInfo]) -> anyhow::Result<Vec<KnownPull>> {
        let (store, repository, head) = (self.task.store, &self.pull.repository, &self.info.head);
        let known = store.pulls_headed_by(repository, head).await?;
        let is_news = |info: &&PullInfo| !info.draft && known.iter().all(|pull| pull.number != info.number);
        let news: Vec<_> = listed.iter().filter(is_news).collect();
        if news.is_empty() {
            return Ok(known);
        }
        for info in &news {
            let pull = PullRef { repository: repository.clone(), number: info.number };
            store.save_pull(self.task.job.request.installation, &pull, info).await?;
        }
        self.task.wake(repository, news.iter().map(|info| info.number).collect::<Vec<_>>()).await?;
        store.pulls_headed_by(repository, head).await
    }

    /// Only writers' pull requests count if there are any, or a stranger could block a commit by opening another.
    async fn counted(self, sharing: Vec<KnownPull>) -> Result<Vec<KnownPull>, github::Error> {
        let rights = sharing.iter().map(|pull| self.task.client.permission(&self.pull.repository, &pull.author));
        let rights = try_join_all(rights.collect::<Vec<_>>()).await?;
        let least = rights.iter().copied().max().unwrap_or(Permission::Read).min(Permission::Write);
        Ok(sharing.into_iter().zip(rights).filter(|(_, right)| *right >= least).map(|(pull, _)| pull).collect())
    }
}
