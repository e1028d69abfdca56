//! Merge queues, which need the status on a commit of their own.

use itertools::Itertools;

use super::JobContext;
use super::errors::JobResult;
use super::publish::DesiredStatus;
use crate::checks::{self, Decision};
use crate::gather::{Cause, Gathered};
use crate::store::MergeGroup;

impl JobContext<'_> {
    /// Evaluates each pull request that the group would merge, and gives the group the worst verdict.
    pub(super) async fn evaluate_merge_group(self, group: &MergeGroup) -> JobResult {
        let repository = &group.pull.repository;
        self.store.save_merge_group(group).await?;
        let queued = self.store.merge_groups(repository).await?;
        let ahead = |group: &&MergeGroup| queued.iter().find(|other| other.sha == group.parent);
        let members = std::iter::successors(Some(group), ahead).take(queued.len() + 1).collect_vec();

        let (mut config, mut answers) = (self.store.publish_config(repository).await?, Vec::new());
        for MergeGroup { pull, .. } in members {
            let options = self.gather_options(pull).await?;
            let desired = match self.service.gatherer.gather(self.client, pull, &options).await {
                Ok(Gathered::Ready { context, .. }) => {
                    config = Some((&*context.policy).into());
                    DesiredStatus::of(&checks::judge(&context), None)
                }
                Ok(Gathered::Inactive(info)) if info.merged_at.is_some() => continue,
                Ok(Gathered::Inactive(_)) => DesiredStatus::new(Decision::Pending, "is closed or a draft"),
                Err(failure) => match failure.cause {
                    Cause::Blocked(why) => DesiredStatus::new(Decision::Error, &crate::report::plain(&why)),
                    Cause::Outage(error) => return Err(error.into()),
                },
            };
            answers.push(desired.for_pull(pull.number));
        }
        match config.zip(answers.iter().rev().max_by_key(|desired| DesiredStatus::severity(Some(desired.decision)))) {
            Some((config, worst)) => self.publish_status(&config, repository, &group.sha, worst).await,
            None => Ok(()),
        }
    }
}
