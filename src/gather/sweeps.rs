//! Choosing the run to judge, and reading it. The choice follows InferenceX's `find_reusable_sweep_run.py`.

use std::collections::BTreeMap;

use futures::future::try_join_all;
use itertools::Itertools;

use super::interdiff::Purpose;
use super::runs::linked_runs;
use super::{Cause, GatherContext};
use crate::analysis::Analysis;
use crate::facts::ownership::is_doc;
use crate::facts::sweep::{Conclusion, JobKind, RunProblem, Sweep, Sweeps, Unpublishable, lane};
use crate::facts::{CommitSha, Reuse, Tree};
use crate::github::reads::{Artifact, Run};
use crate::launch::config::Entry;
use crate::syntax::paths::file_name;
use crate::syntax::text::wildcard_match;

/// Most runs are started by a label or a push and skip everything, so jobs are read a few runs at a time.
const RUNS_PER_ROUND: usize = 4;
/// Telling whether a run is fresh costs several calls, and a run behind so many stale ones is rarely fresh.
const MAX_STALE_RUNS: usize = 4;

#[derive(Clone)]
struct Candidate {
    sweep: Sweep,
    artifacts: Vec<Artifact>,
    /// Whether it has an unexpired artifact that the merge would publish.
    has_results: bool,
}

/// The pull request's sweeps, newest first, read as far as a search needs them.
struct Candidates<'a> {
    context: &'a GatherContext<'a>,
    runs: Vec<&'a Run>,
    read: Vec<Candidate>,
}

pub async fn read(context: &GatherContext<'_>, reuse: Option<&Reuse>) -> Result<Sweeps, Cause> {
    let mut candidates = Candidates::new(context, context.runs);
    let mut sweeps = Sweeps::default();
    let mut chosen = match reuse.map(|reuse| reuse.pinned) {
        Some(Some(id)) => {
            let pinned = pinned(context, id).await?.inspect_err(|problem| sweeps.bad_pin = Some(*problem)).ok();
            sweeps.unpublishable = pinned.iter().any(|run| !run.has_results).then_some(Unpublishable::NoResults);
            pinned
        }
        Some(None) => {
            let published = candidates.published().await?;
            sweeps.unpublishable = published.is_none().then_some(Unpublishable::NoRun);
            published
        }
        None => None,
    };
    let is_decided = chosen.is_some() || sweeps.bad_pin.is_some();
    if is_decided {
        sweeps.better_run = candidates.better_than(chosen.as_ref()).await?;
    } else {
        chosen = candidates.newest_usable().await?;
    }
    if chosen.is_none() && !is_decided {
        // A pull request opened again from another branch keeps the runs of its head. The merge needs them pinned.
        let GatherContext { repository, snapshot, .. } = context;
        let of_head = repository.client.commit_runs(repository.name, &snapshot.head.commit).await?;
        chosen = Candidates::new(context, &of_head).newest_usable().await?;
    }
    if let Some(chosen) = chosen {
        let is_pinnable = chosen.has_results && chosen.sweep.is_green() && chosen.sweep.is_fresh();
        if is_pinnable && sweeps.unpublishable == Some(Unpublishable::NoRun) {
            sweeps.better_run = Some(chosen.sweep.id);
        }
        sweeps.judged = Some(with_results(context, chosen).await?);
    }
    if context.policy.comments.run_links {
        sweeps.last_finished = last_finished(context).await?;
    }
    Ok(sweeps)
}

impl<'a> Candidates<'a> {
    fn new(context: &'a GatherContext<'a>, runs: &'a [Run]) -> Self {
        Self { context, runs: runs.iter().filter(|run| problem(context, run).is_none()).collect(), read: Vec::new() }
    }

    async fn get(&mut self, index: usize) -> Result<Option<Candidate>, Cause> {
        if index == self.read.len() {
            let round = self.runs.iter().skip(index).take(RUNS_PER_ROUND).map(|run| candidate(self.context, run));
            let round = try_join_all(round.collect_vec()).await?;
            self.read.extend(round);
        }
        Ok(self.read.get(index).cloned())
    }

    /// The run that a bare reuse command selects. A newer run that is still going takes its place where the verdict
    /// depends on how that one ends.
    async fn published(&mut self) -> Result<Option<Candidate>, Cause> {
        let mut index = 0;
        while let Some(found) = self.get(index).await? {
            index += 1;
            if found.sweep.conclusion == Some(Conclusion::Success) && found.has_results {
                let published = with_freshness(self.context, found).await?;
                // A run of the same code that skipped every job does not hide the run before it.
                if published.sweep.jobs.is_empty() && published.sweep.is_fresh() {
                    continue;
                }
                let running = self.read[..index].iter().find(|newer| !newer.sweep.finished);
                let Some(running) = running.cloned() else { return Ok(Some(published)) };
                let running = with_freshness(self.context, running).await?;
                let may_spoil = !running.sweep.jobs.is_empty() && !running.sweep.is_fresh();
                return Ok(Some(if may_spoil || !published.sweep.is_fresh() { running } else { published }));
            }
        }
        Ok(None)
    }

    /// The newest green and fresh run; failing that, the newest that ran anything or still may.
    async fn newest_usable(&mut self) -> Result<Option<Candidate>, Cause> {
        if let Some(green) = self.green_and_fresh(|_| true).await? {
            return Ok(Some(green));
        }
        match self.read.iter().find(|found| !found.sweep.finished || !found.sweep.jobs.is_empty()).cloned() {
            Some(newest) => with_freshness(self.context, newest).await.map(Some),
            None => Ok(None),
        }
    }

    /// A run worth pinning instead of `chosen`.
    async fn better_than(&mut self, chosen: Option<&Candidate>) -> Result<Option<u64>, Cause> {
        let is_sound = chosen.is_some_and(|it| it.has_results && it.sweep.is_green() && it.sweep.is_fresh());
        let has_evals = |candidate: &Candidate| candidate.sweep.has(JobKind::Eval);
        if chosen.is_some_and(|it| it.sweep.is_running() || (is_sound && has_evals(it))) {
            return Ok(None);
        }
        let better = self.green_and_fresh(|other| other.has_results && (!is_sound || has_evals(other))).await?;
        Ok(better.map(|better| better.sweep.id))
    }

    async fn green_and_fresh(&mut self, is_wanted: impl Fn(&Candidate) -> bool) -> Result<Option<Candidate>, Cause> {
        let (mut index, mut stale) = (0, 0);
        while stale < MAX_STALE_RUNS
            && let Some(found) = self.get(index).await?
        {
            index += 1;
            if found.sweep.is_green() && is_wanted(&found) {
                let found = with_freshness(self.context, found).await?;
                if found.sweep.is_fresh() {
                    return Ok(Some(found));
                }
                stale += 1;
            }
        }
        Ok(None)
    }
}

async fn pinned(context: &GatherContext<'_>, id: u64) -> Result<Result<Candidate, RunProblem>, Cause> {
    let run = match context.runs.iter().find(|run| run.id == id) {
        Some(run) => Some(run.clone()),
        None => context.repository.client.run(context.repository.name, id).await?,
    };
    let Some(run) = run else { return Ok(Err(RunProblem::Missing)) };
    match problem(context, &run) {
        Some(problem) => Ok(Err(problem)),
        None => with_freshness(context, candidate(context, &run).await?).await.map(Ok),
    }
}

fn problem(context: &GatherContext<'_>, run: &Run) -> Option<RunProblem> {
    match run.is_of(&context.policy.paths.sweep_workflow) {
        false => Some(RunProblem::OtherWorkflow),
        true if !context.commits.contains(&run.head_sha) => Some(RunProblem::OtherCommit),
        true => (!run.is_for_pull_request()).then_some(RunProblem::OtherEvent),
    }
}

async fn candidate(context: &GatherContext<'_>, run: &Run) -> Result<Candidate, Cause> {
    let (jobs, artifacts) =
        context.gatherer.runs.contents(context.repository, run, context.policy, context.artifacts).await?;
    let is_result =
        |artifact: &Artifact| context.policy.reuse.artifacts.iter().any(|name| wildcard_match(name, &artifact.name));
    let sweep = Sweep {
        id: run.id,
        commit: run.head_sha.clone(),
        finished: run.is_finished(),
        conclusion: run.conclusion.clone(),
        created_at: Some(run.created_at),
        jobs,
        ..Sweep::default()
    };
    let has_results = artifacts.iter().any(|it| !it.expired && is_result(it));
    if has_results {
        context.has_results.cancel();
    }
    Ok(Candidate { sweep, has_results, artifacts })
}

async fn with_freshness(context: &GatherContext<'_>, mut candidate: Candidate) -> Result<Candidate, Cause> {
    let sweep = &mut candidate.sweep;
    let differences = context.differences(&sweep.commit, Purpose::Sweep).await?;
    (sweep.changed_docs, sweep.stale_files) = differences.into_iter().partition(|path| is_doc(path));
    Ok(candidate)
}

async fn with_results(context: &GatherContext<'_>, candidate: Candidate) -> Result<Sweep, Cause> {
    let (Candidate { mut sweep, artifacts, .. }, GatherContext { gatherer, repository, policy, .. }) =
        (candidate, context);
    if sweep.is_running() {
        return Ok(sweep);
    }
    let ran_agentic = sweep.ran(JobKind::Benchmark).any(|job| lane(&job.name).ends_with("agentic"));
    (sweep.evals, sweep.benchmarks) = gatherer.runs.results(*repository, &artifacts, policy, ran_agentic).await?;
    Ok(sweep)
}

async fn last_finished(context: &GatherContext<'_>) -> Result<Option<u64>, Cause> {
    for run in context.runs {
        let is_finished_sweep = run.is_finished() && run.is_of(&context.policy.paths.sweep_workflow);
        if is_finished_sweep && !context.gatherer.runs.jobs(context.repository, run, context.policy).await?.is_empty() {
            return Ok(Some(run.id));
        }
    }
    Ok(None)
}

/// The runs that a sign-off's text links, other than the judged one, which failed or are not this pull request's.
pub fn bad_links(context: &GatherContext<'_>, text: &str, judged: Option<u64>) -> BTreeMap<u64, RunProblem> {
    let problem_of = |id| match context.runs.iter().find(|run| run.id == id) {
        Some(run) if !context.commits.contains(&run.head_sha) => Some(RunProblem::OtherCommit),
        Some(run) => {
            run.conclusion.as_ref().is_some_and(|end| *end != Conclusion::Success).then_some(RunProblem::Failed)
        }
        None => Some(RunProblem::Unknown),
    };
    linked_runs(text).filter(|id| Some(*id) != judged).filter_map(|id| Some((id, problem_of(id)?))).collect()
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
