//! A pull request's workflow runs, and their jobs.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use futures::future::{join_all, try_join_all};
use itertools::Itertools;
use jiff::Timestamp;
use regex::Regex;

use super::Cause;
use super::artifacts::Artifacts;
use super::cache::ByteCache;
use super::repository::Repository;
use crate::facts::RepoName;
use crate::facts::job_name::JobIdentity;
use crate::facts::sweep::{BenchmarkRow, Conclusion, EvalRow, Job, JobKind, Results};
use crate::github::reads::{self, Artifact, PullInfo, Run};
use crate::policy::Policy;

/// Each run that the list lacks costs a request, so only the newest are asked for.
const MAX_RUNS_BY_ID: usize = 40;

/// The runs of a pull request's branch, newest first.
pub struct BranchRuns {
    pub runs: Vec<Run>,
    /// Whether GitHub no longer has a run that we once saw.
    pub has_deleted: bool,
}

impl BranchRuns {
    /// GitHub's list comes from a search index, which can lack a run or show an older state of it. So each run that
    /// was `seen` before or is `mentioned` in a comment is asked for by id, unless the list has it.
    pub async fn complete(
        repository: Repository<'_>,
        pull: &PullInfo,
        mut runs: Vec<Run>,
        seen: &BTreeMap<u64, Timestamp>,
        mentioned: Vec<u64>,
    ) -> Result<Self, Cause> {
        let is_listed = |id: &u64| runs.iter().any(|run| run.id == *id && Some(&run.version()) >= seen.get(id));
        let candidates = seen.keys().rev().copied().interleave(mentioned).unique();
        let lost = candidates.filter(|id| !is_listed(id)).take(MAX_RUNS_BY_ID).collect_vec();
        let found =
            try_join_all(lost.iter().map(|id| repository.client.run(repository.name, *id)).collect_vec()).await?;
        let has_deleted = lost.iter().zip(&found).any(|(id, run)| run.is_none() && seen.contains_key(id));
        for run in found.into_iter().flatten().filter(|run| run.is_on_branch_of(pull)) {
            runs.retain(|listed| listed.id != run.id);
            runs.push(run);
        }
        runs.sort_by_key(|run| std::cmp::Reverse((run.created_at, run.id)));
        Ok(Self { runs, has_deleted })
    }

    /// The runs that a verdict can depend on: sweeps, and the first run of each commit, which dates it.
    pub fn to_remember(&self, policy: &Policy) -> BTreeMap<u64, Timestamp> {
        let sweeps = self.runs.iter().filter(|run| run.is_of(&policy.paths.sweep_workflow));
        let first_of_commit = self.runs.iter().rev().unique_by(|run| &run.head_sha);
        let runs = sweeps.filter(|run| run.conclusion != Some(Conclusion::Skipped)).chain(first_of_commit);
        runs.map(|run| (run.id, run.version())).sorted().rev().dedup().take(MAX_RUNS_BY_ID).collect()
    }
}

/// The ids of the runs that `text` links, on GitHub or on the visualizer.
pub fn linked_runs(text: &str) -> impl Iterator<Item = u64> {
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:/actions/runs/|[?&]unofficialRuns?=)([0-9]+)").expect("a valid pattern"));
    LINK.captures_iter(text).filter_map(|found| found[1].parse().ok())
}

type RunState = (RepoName, u64, Option<u32>, Option<Conclusion>, Option<Timestamp>);

/// Lists of artifacts that were read beside the list of runs. Each holds if its run is still in that state.
pub struct EarlyArtifacts {
    pull: (RepoName, u64),
    lists: HashMap<RunState, Vec<Artifact>>,
}

pub struct RunCache {
    /// For each pull request, the runs whose artifacts its last evaluation needed.
    last_listed: ByteCache<(RepoName, u64), Vec<RunState>>,
    finished_jobs: ByteCache<RunState, Vec<reads::Job>>,
    /// Only empty lists of runs that ran nothing stay here. Other artifacts expire, or may be listed late.
    no_artifacts: ByteCache<RunState, Vec<Artifact>>,
    evals: Artifacts<EvalRow>,
    benchmarks: Artifacts<BenchmarkRow>,
}

impl Default for RunCache {
    fn default() -> Self {
        Self {
            last_listed: ByteCache::new(1, |runs| 128 * runs.len()),
            finished_jobs: ByteCache::new(8, |jobs| 300 * jobs.len()),
            no_artifacts: ByteCache::new(1, |_| 0),
            evals: Artifacts::new(),
            benchmarks: Artifacts::new(),
        }
    }
}

fn state(repository: Repository<'_>, run: &Run) -> RunState {
    (repository.name.clone(), run.id, run.run_attempt, run.conclusion.clone(), run.updated_at)
}

impl RunCache {
    /// Most evaluations need the same artifacts as the last, and asking for them now saves a round trip.
    pub async fn list_early(&self, repository: Repository<'_>, pull: u64) -> EarlyArtifacts {
        let pull = (repository.name.clone(), pull);
        let runs = self.last_listed.peek(&pull).unwrap_or_default();
        self.last_listed.forget(&pull);
        let lists =
            join_all(runs.iter().map(|run| repository.client.artifacts(repository.name, run.1)).collect_vec()).await;
        EarlyArtifacts {
            pull,
            lists: runs.into_iter().zip(lists).filter_map(|(run, list)| Some((run, list.ok()?))).collect(),
        }
    }

    /// The benchmark and eval jobs of a run, and its artifacts if it has finished.
    pub async fn contents(
        &self,
        repository: Repository<'_>,
        run: &Run,
        policy: &Policy,
        early: &EarlyArtifacts,
    ) -> Result<(Vec<Job>, Vec<Artifact>), Cause> {
        if !run.is_finished() || run.conclusion == Some(Conclusion::Skipped) {
            return Ok((self.jobs(repository, run, policy).await?, Vec::new()));
        }
        let key = state(repository, run);
        let artifacts = self.no_artifacts.get(key.clone(), async {
            match early.lists.get(&key) {
                Some(listed) => Ok(listed.clone()),
                None => repository.client.artifacts(repository.name, run.id).await,
            }
        });
        let (jobs, artifacts) = futures::join!(self.jobs(repository, run, policy), artifacts);
        if !(jobs.as_ref().is_ok_and(Vec::is_empty) && artifacts.as_ref().is_ok_and(Vec::is_empty)) {
            self.no_artifacts.forget(&key);
            let listed = self.last_listed.peek(&early.pull).unwrap_or_default();
            self.last_listed.insert(early.pull.clone(), listed.into_iter().chain([key]).unique().collect());
        }
        Ok((jobs?, artifacts?))
    }

    /// The eval and benchmark rows in a run's artifacts.
    pub async fn results(
        &self,
        repository: Repository<'_>,
        artifacts: &[Artifact],
        policy: &Policy,
        ran_agentic: bool,
    ) -> Result<(Results<EvalRow>, Results<BenchmarkRow>), Cause> {
        let benchmarks = async {
            let collected = self.benchmarks.list(repository, artifacts, &policy.sweep.results).await?;
            // The collector is skipped in a sweep that has only agentic points.
            let is_agentic = |row: &BenchmarkRow| row.lengths().is_none();
            let mut rows = match &collected {
                Results::Rows(rows) if ran_agentic && !rows.iter().any(is_agentic) => rows.clone(),
                Results::Missing if ran_agentic => Vec::new(),
                _ => return Ok(collected),
            };
            rows.extend(self.benchmarks.singles(repository, artifacts, &policy.sweep.agentic_results).await?);
            Ok(if rows.is_empty() { collected } else { Results::Rows(rows) })
        };
        futures::try_join!(self.evals.list(repository, artifacts, &policy.evals.results), benchmarks)
    }

    /// The newest attempt of each benchmark and eval job of a run, unless that was skipped.
    pub async fn jobs(&self, repository: Repository<'_>, run: &Run, policy: &Policy) -> Result<Vec<Job>, Cause> {
        let read = repository.client.jobs(repository.name, run.id);
        let jobs = match run.conclusion {
            Some(Conclusion::Skipped) => Vec::new(),
            _ if run.is_finished() => {
                let jobs = self.finished_jobs.get(state(repository, run), read).await?;
                // The list of jobs can lag behind its run.
                if jobs.iter().any(|job| job.conclusion.is_none()) {
                    self.finished_jobs.forget(&state(repository, run));
                }
                jobs
            }
            _ => read.await?,
        };
        Ok(newest_attempts(jobs, run.conclusion == Some(Conclusion::Success), policy))
    }
}

/// A job replaces one earlier job of its name, a failed one first, since GitHub can cut two names alike.
fn newest_attempts(jobs: Vec<reads::Job>, run_succeeded: bool, policy: &Policy) -> Vec<Job> {
    let attempts = jobs.into_iter().into_group_map_by(|job| job.run_attempt);
    let mut current: Vec<(JobIdentity, Job)> = Vec::new();
    for (_, jobs) in attempts.into_iter().sorted_by_key(|(attempt, _)| *attempt) {
        let mut newer = Vec::new();
        for reads::Job { name, conclusion, .. } in jobs {
            let Some(kind) = JobKind::of(&name, &policy.lanes) else { continue };
            let identity = JobIdentity::of(&name, &policy.sweep.job_names);
            let earlier = current.iter().enumerate().filter(|(_, (other, _))| other.matches(&identity));
            if let Some((index, _)) = earlier.min_by_key(|(_, (_, job))| job.succeeded()) {
                current.remove(index);
            }
            newer.push((identity, Job { name, kind, conclusion }));
        }
        // A lane that was cancelled before its jobs got their names has no namesake in the next attempt.
        current.retain(|(_, job)| !run_succeeded || job.succeeded());
        current.extend(newer);
    }
    current.into_iter().map(|(_, job)| job).filter(|job| job.conclusion != Some(Conclusion::Skipped)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::Profile;

    /// The outcome of each remaining job, as `+` or `-`.
    fn remaining(run_succeeded: bool, jobs: &[(u32, &str, bool)]) -> String {
        let job = |(attempt, name, succeeded): &(u32, &str, bool)| reads::Job {
            name: format!("eval /{name}"),
            conclusion: Some(if *succeeded { Conclusion::Success } else { Conclusion::Failure }),
            run_attempt: Some(*attempt),
        };
        let jobs = newest_attempts(jobs.iter().map(job).collect(), run_succeeded, &Policy::builtin(Profile::Flat));
        jobs.iter().map(|job| if job.succeeded() { '+' } else { '-' }).collect()
    }

    #[test]
    fn a_rerun_replaces_its_job_whatever_its_priority() {
        assert_eq!(remaining(false, &[(2, " p9.000 | a c4", true), (1, " p3.250 | a c4", false)]), "+");
        assert_eq!(remaining(false, &[(1, " p3.250 | a c4", true), (2, " p9.000 | a c4", false)]), "-");
    }

    #[test]
    fn one_rerun_does_not_replace_two_jobs_whose_names_were_cut_alike() {
        assert_eq!(remaining(false, &[(1, " a c...", false), (1, " a c...", false), (2, " a c...", true)]), "-+");
        assert_eq!(remaining(false, &[(1, " a c...", true), (1, " a c...", false), (2, " a c...", true)]), "++");
    }

    #[test]
    fn a_successful_rerun_clears_a_lane_that_never_started() {
        assert_eq!(remaining(true, &[(1, "", false), (2, " a c4", true)]), "+");
        assert_eq!(remaining(true, &[(1, " a c8", false), (1, " a c4", true)]), "-+");
    }
}
