//! The run whose results a merged pull request published: main's own sweep of the merge, or else the one it reused.

use futures::future::try_join_all;
use futures::{TryFutureExt, try_join};
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::Cause;
use super::repository::Repository;
use super::runs::RunCache;
use crate::facts::command::reuse_command;
use crate::facts::sweep::{Conclusion, Published, PublishedRun, Results};
use crate::github::reads::{Artifact, Permission, Run};
use crate::github::{Error, PullRef};
use crate::policy::Policy;
use crate::syntax::text::wildcard_match;

const RUNS_PER_ROUND: usize = 3;
const MAX_RUNS: usize = 12;
const MAX_COMMANDS: usize = 3;
/// By this long after a merge, main's sweep has started if it ever will.
const SETTLING_TIME: SignedDuration = SignedDuration::from_hours(1);

/// A run's id and its artifacts.
type Listed = (u64, Vec<Artifact>);

/// Also whether the answer is final.
pub async fn read(
    repository: Repository<'_>,
    cache: &RunCache,
    policy: &Policy,
    number: u64,
) -> Result<(Published, bool), Cause> {
    let (client, pull) = (repository.client, PullRef { repository: repository.name.to_string(), number });
    let info = match client.pull(&pull).await {
        Err(error) if error.status() == Some(404) => return Ok((Published::NotMerged, false)),
        info => info?,
    };
    let Some(merged_at) = info.merged_at else { return Ok((Published::NotMerged, false)) };
    let of_main = async {
        let Some(merge) = &info.merge_commit else { return Ok(Vec::new()) };
        client.commit_runs(repository.name, merge).await
    };
    let (mut of_main, mut own) = try_join!(of_main, client.branch_runs(repository.name, &info))?;
    let is_sweep = |run: &Run| run.is_of(&policy.paths.sweep_workflow) && run.conclusion != Some(Conclusion::Skipped);
    of_main.retain(|run| is_sweep(run) && !run.is_for_pull_request());
    // A later pull request may use the same branch.
    let is_own = |run: &Run| *run.head_sha == *info.head || run.created_at <= merged_at;
    own.retain(|run| is_sweep(run) && run.is_for_pull_request() && is_own(run));

    let finder = Finder { repository, policy, pull };
    let finished = of_main.iter().filter(|run| run.is_finished()).collect_vec();
    let (swept, reused) = try_join!(finder.newest_with_results(finished), finder.reused(&own))?;
    let is_settled = of_main.iter().all(Run::is_finished);
    let Some((id, artifacts)) = swept.or(reused) else {
        return Ok((Published::NoRun, is_settled && Timestamp::now().duration_since(merged_at) > SETTLING_TIME));
    };
    let has_singles = artifacts.iter().any(|artifact| wildcard_match(&policy.sweep.agentic_results, &artifact.name));
    let (evals, benchmarks) = cache.results(repository, &artifacts, policy, has_singles).await?;
    let found = match benchmarks {
        Results::Rows(benchmarks) => Published::Run(PublishedRun { id, benchmarks, evals: evals.rows().to_vec() }),
        _ if artifacts.iter().any(|artifact| artifact.expired) => Published::Expired,
        _ => Published::NoRun,
    };
    Ok((found, is_settled))
}

struct Finder<'a> {
    repository: Repository<'a>,
    policy: &'a Policy,
    pull: PullRef,
}

impl Finder<'_> {
    async fn reused(&self, runs: &[Run]) -> Result<Option<Listed>, Error> {
        let green = runs.iter().filter(|run| run.conclusion == Some(Conclusion::Success)).collect_vec();
        let has_choice = runs.len() > green.len().min(1);
        let pinned = async { if has_choice { self.pinned().await } else { Ok(None) } };
        match try_join!(pinned, self.newest_with_results(green))? {
            (Some(id), newest) if newest.as_ref().is_none_or(|(own, _)| *own != id) => match self.list(id).await {
                Err(error) if error.status() == Some(404) => Ok(None),
                listed => listed.map(Some),
            },
            (_, newest) => Ok(newest),
        }
    }

    /// The run that the newest reuse command by someone with write access names.
    async fn pinned(&self) -> Result<Option<u64>, Error> {
        let Repository { client, name, .. } = self.repository;
        let comments = client.conversation_comments(&self.pull).await?;
        let commands = comments.iter().rev();
        let commands = commands.filter_map(|it| Some((it.person()?, reuse_command(&it.body, &self.policy.reuse)?)));
        let commands = commands.unique_by(|(login, _)| *login).take(MAX_COMMANDS).collect_vec();
        if commands.iter().all(|(_, pinned)| pinned.is_none()) {
            return Ok(None);
        }
        let rights =
            try_join_all(commands.iter().map(|(login, _)| client.permission(name, login)).collect_vec()).await?;
        Ok(commands.into_iter().zip(rights).find(|(_, right)| *right >= Permission::Write).and_then(|((_, id), _)| id))
    }

    async fn newest_with_results(&self, runs: Vec<&Run>) -> Result<Option<Listed>, Error> {
        let is_result = |it: &Artifact| self.policy.reuse.artifacts.iter().any(|name| wildcard_match(name, &it.name));
        for round in runs[..runs.len().min(MAX_RUNS)].chunks(RUNS_PER_ROUND) {
            let listed = try_join_all(round.iter().map(|run| self.list(run.id)).collect_vec()).await?;
            if let Some(found) = listed.into_iter().find(|(_, artifacts)| artifacts.iter().any(is_result)) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    async fn list(&self, run: u64) -> Result<Listed, Error> {
        self.repository.client.artifacts(self.repository.name, run).map_ok(|artifacts| (run, artifacts)).await
    }
}
