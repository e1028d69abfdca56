//! Merge queues, which need the status on a commit of their own.

use itertools::Itertools;

use super::Task;
use super::publish::Wanted;
use crate::checks::{self, Decision};
use crate::gather::{Cause, Gathered, Options};
use crate::github::PullRef;
use crate::store::{MergeGroup, Subject};

impl Task<'_> {
    /// Judges afresh each pull request that the group would merge, and gives the group the worst verdict.
    pub(super) async fn judge_group(self, group: &MergeGroup) -> anyhow::Result<()> {
        let repository = &group.pull.repository;
        self.store.save_merge_group(group).await?;
        let queued = self.store.merge_groups(repository).await?;
        let ahead = |group: &&MergeGroup| queued.iter().find(|other| other.sha == group.parent);
        let members = std::iter::successors(Some(group), ahead).take(queued.len() + 1).collect_vec();

        let (mut outlet, mut answers) = (self.store.outlet(repository).await?, Vec::new());
        for MergeGroup { pull, .. } in members {
            let options = Options { as_of: None, history: self.store.record(pull).await?, skip_inactive: true };
            let wanted = match self.service.gatherer.gather(self.client, pull, &options).await {
                Ok(Gathered::Ready { context, .. }) => {
                    outlet = Some((&*context.policy).into());
                    Wanted::of(&checks::judge(&context), None)
                }
                Ok(Gathered::Inactive(info)) if info.merged_at.is_some() => continue,
                Ok(Gathered::Inactive(_)) => Wanted::saying(Decision::Pending, "is closed or a draft"),
                Err(failure) => match failure.cause {
                    Cause::Blocked(why) => Wanted::saying(Decision::Error, &crate::report::plain(&why)),
                    Cause::Outage(error) => return Err(error),
                },
            };
            answers.push(wanted.naming(pull.number));
        }
        match outlet.zip(answers.iter().rev().max_by_key(|wanted| Wanted::gravity(Some(wanted.decision)))) {
            Some((outlet, worst)) => self.publish_status(&outlet, repository, &group.sha, worst).await,
            None => Ok(()),
        }
    }

    /// A queued pull request's verdict is also that of the groups behind it.
    pub(super) async fn wake_merge_groups(self, pull: &PullRef) -> anyhow::Result<()> {
        let groups = self.queue_holding(pull).await?.into_iter();
        let requests = groups.map(|group| self.job.request.about(Subject::MergeGroup(group))).collect_vec();
        if requests.is_empty() { Ok(()) } else { self.store.enqueue(&requests).await }
    }

    /// Every group of the repository, if this pull request is in one.
    pub(super) async fn queue_holding(self, pull: &PullRef) -> anyhow::Result<Vec<MergeGroup>> {
        let groups = self.store.merge_groups(&pull.repository).await?;
        Ok(if groups.iter().any(|group| group.pull == *pull) { groups } else { Vec::new() })
    }
}
