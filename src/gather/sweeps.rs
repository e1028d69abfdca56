//! Choosing the run to judge, and reading it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use futures::future::try_join_all;
use futures::try_join;
use itertools::Itertools;
use jiff::Timestamp;
use regex::Regex;

use super::artifacts::Artifacts;
use super::cache::ByteCache;
use super::interdiff::Purpose;
use super::repository::Repository;
use super::{Cause, GatherContext};
use crate::analysis::Analysis;
use crate::facts::sweep::{BenchmarkRow, Conclusion, EvalRow, Job, JobKind, RunProblem, Sweep, Sweeps};
use crate::facts::{CommitSha, RepoName, Tree};
use crate::github::reads::{self, Run};
use crate::launch::config::Entry;
use crate::policy::Lanes;
use crate::syntax::paths::file_name;

/// Most runs are started by a label or a push and skip everything, so jobs are read a few runs at a time.
const RUNS_PER_ROUND: usize = 4;
/// Telling whether a run is fresh costs several calls, and a run behind so many stale ones will hardly be.
const MAX_STALE_RUNS: usize = 4;

type RunState = (RepoName, u64, Option<u32>, Option<Conclusion>, Option<Timestamp>);

pub struct RunCache {
    finished_jobs: ByteCache<RunState, Vec<reads::Job>>,
    evals: Artifacts<EvalRow>,
    benchmarks: Artifacts<BenchmarkRow>,
}

impl Default for RunCache {
    fn default() -> Self {
        Self {
            finished_jobs: ByteCache::new(8, |jobs| 200 * jobs.len()),
            evals: Artifacts::new(),
            benchmarks: Artifacts::new(),
        }
    }
}

impl RunCache {
    /// The newest attempt of each benchmark and eval job of a run, unless that was skipped.
    pub async fn jobs(&self, repository: Repository<'_>, run: &Run, lanes: &Lanes) -> Result<Vec<Job>, Cause> {
        let read = repository.client.jobs(repository.name, run.id);
        let state = (repository.name.to_owned(), run.id, run.run_attempt, run.conclusion.clone(), run.updated_at);
        let jobs = match run.conclusion {
            Some(Conclusion::Skipped) => Vec::new(),
            _ if run.is_finished() => {
                let jobs = self.finished_jobs.get(state.clone(), read).await?;
                // The list of jobs can lag behind its run.
                if jobs.iter().any(|job| job.conclusion.is_none()) {
                    self.finished_jobs.forget(&state);
                }
                jobs
            }
            _ => read.await?,
        };
        let newest = jobs.iter().map(|job| (&job.name, job.run_attempt)).into_grouping_map().max();
        let current = jobs.iter().filter(|job| newest.get(&job.name) == Some(&job.run_attempt));
        let ran = current.filter(|job| job.conclusion != Some(Conclusion::Skipped)).filter_map(|job| {
            Some(Job {
                name: job.name.clone(),
                kind: JobKind::of(&job.name, lanes)?,
                conclusion: job.conclusion.clone(),
            })
        });
        Ok(ran.collect())
    }
}

pub async fn read(context: &GatherContext<'_>, pinned: Option<u64>) -> Result<Sweeps, Cause> {
    let GatherContext { repository, gatherer, .. } = context;
    let last_finished = if context.policy.comments.run_links { last_finished(context).await? } else { None };
    let mut judged = match pinned {
        Some(id) => match own_sweep(context, id).await? {
            Ok(run) => Some(with_freshness(context, sweep_of(context, &run).await?).await?),
            Err(problem) => return Ok(Sweeps { bad_pin: Some(problem), last_finished, ..Sweeps::default() }),
        },
        None => match choose(context, context.runs).await? {
            // A pull request opened again from another branch keeps the runs of its head.
            None => {
                choose(context, &repository.client.commit_runs(repository.name, &context.snapshot.head.commit).await?)
                    .await?
            }
            found => found,
        },
    };
    if let Some(sweep) = judged.as_mut().filter(|sweep| !sweep.is_running()) {
        (sweep.evals, sweep.benchmarks) = try_join!(
            gatherer.runs.evals.of_run(*repository, sweep.id, &context.policy.evals.results),
            gatherer.runs.benchmarks.of_run(*repository, sweep.id, &context.policy.sweep.results),
        )?;
    }
    Ok(Sweeps { judged, last_finished, ..Sweeps::default() })
}

/// The newest green and fresh run; failing that, the newest that ran anything or still may.
async fn choose(context: &GatherContext<'_>, runs: &[Run]) -> Result<Option<Sweep>, Cause> {
    let ours = runs.iter().filter(|run| problem(context, run).is_none()).collect_vec();
    let (mut newest, mut stale) = (None, 0);
    for round in ours.chunks(RUNS_PER_ROUND) {
        for sweep in try_join_all(round.iter().map(|run| sweep_of(context, run)).collect_vec()).await? {
            let is_idle = sweep.finished && sweep.jobs.is_empty();
            if is_idle || (newest.is_some() && !sweep.is_green()) {
                continue;
            }
            let sweep = with_freshness(context, sweep).await?;
            if sweep.is_green() && sweep.stale_files.is_empty() {
                return Ok(Some(sweep));
            }
            stale += usize::from(!sweep.stale_files.is_empty());
            newest.get_or_insert(sweep);
            if stale == MAX_STALE_RUNS {
                return Ok(newest);
            }
        }
    }
    Ok(newest)
}

async fn last_finished(context: &GatherContext<'_>) -> Result<Option<u64>, Cause> {
    for run in context.runs {
        let is_finished_sweep = run.is_finished() && run.is_of(&context.policy.paths.sweep_workflow);
        if is_finished_sweep && !sweep_of(context, run).await?.jobs.is_empty() {
            return Ok(Some(run.id));
        }
    }
    Ok(None)
}

async fn sweep_of(context: &GatherContext<'_>, run: &Run) -> Result<Sweep, Cause> {
    let jobs = context.gatherer.runs.jobs(context.repository, run, &context.policy.lanes).await?;
    Ok(Sweep { id: run.id, commit: run.head_sha.clone(), finished: run.is_finished(), jobs, ..Sweep::default() })
}

async fn with_freshness(context: &GatherContext<'_>, sweep: Sweep) -> Result<Sweep, Cause> {
    Ok(Sweep { stale_files: context.differences(&sweep.commit, Purpose::Sweep).await?, ..sweep })
}

fn problem(context: &GatherContext<'_>, run: &Run) -> Option<RunProblem> {
    if !run.is_of(&context.policy.paths.sweep_workflow) {
        return Some(RunProblem::OtherWorkflow);
    }
    (!context.commits.contains(&run.head_sha)).then_some(RunProblem::OtherCommit)
}

async fn own_sweep(context: &GatherContext<'_>, id: u64) -> Result<Result<Run, RunProblem>, Cause> {
    let run = match context.runs.iter().find(|run| run.id == id) {
        Some(run) => Some(run.clone()),
        None => context.repository.client.run(context.repository.name, id).await?,
    };
    Ok(run.ok_or(RunProblem::Unknown).and_then(|run| problem(context, &run).map_or(Ok(run), Err)))
}

/// The runs that a sign-off's text links, other than the judged one, which failed or are not this pull request's.
pub fn bad_links(context: &GatherContext<'_>, text: &str, judged: Option<u64>) -> BTreeMap<u64, RunProblem> {
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:/actions/runs/|[?&]unofficialRuns?=)([0-9]+)").expect("a valid pattern"));
    let ids = LINK.captures_iter(text).filter_map(|found| found[1].parse().ok()).filter(|id| Some(*id) != judged);
    let flaw_of = |id| match context.runs.iter().find(|run| run.id == id) {
        Some(run) if !context.commits.contains(&run.head_sha) => Some(RunProblem::OtherCommit),
        Some(run) => {
            run.conclusion.as_ref().is_some_and(|end| *end != Conclusion::Success).then_some(RunProblem::Failed)
        }
        None => Some(RunProblem::Unknown),
    };
    ids.filter_map(|id| Some((id, flaw_of(id)?))).collect()
}

/// The affected entries whose image was another at the swept commit.
pub async fn other_images(
    context: &GatherContext<'_>,
    swept: &CommitSha,
    analysis: &Analysis,
) -> Result<BTreeMap<String, Option<String>>, Cause> {
    let (tree, head) = (context.repository.revision(swept).await?.tree, &context.snapshot.head.tree);
    let entries = analysis.entries.iter().map(|affected| &affected.entry);
    let moved =
        entries.filter(|entry| tree.files.get(&*entry.at.path) != head.files.get(&*entry.at.path)).collect_vec();
    if moved.is_empty() {
        return Ok(BTreeMap::new());
    }
    // Main may have moved the folder since.
    let is_wanted = |path: &str| moved.iter().any(|entry| file_name(&entry.at.path) == file_name(path));
    let mut masters = Tree::clone(&tree);
    masters.files.retain(|path, _| is_wanted(path));
    let keys = moved.iter().map(|entry| entry.key.clone()).collect();
    let swept = context.gatherer.sandbox.read_masters(masters, context.policy, keys, &context.repository).await?;
    let other = |entry: &Entry| {
        let image = swept.iter().find(|old| old.key == entry.key).map(|old| old.image.clone());
        (image.as_ref() != Some(&entry.image)).then(|| (entry.key.clone(), image))
    };
    Ok(moved.into_iter().filter_map(other).collect())
}
