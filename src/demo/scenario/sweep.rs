//! Runs of the sweep workflow, generated to match what a pull request's changelog entries select.

use itertools::Itertools;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::repo::action_time;
use super::{AUTHOR, Layout, Pull};
use crate::demo::fake_github::model::{Artifact, Job, PullRequest, Repository, Run, new_id};
use crate::demo::fake_github::{World, render};
use crate::demo::fixtures;

const SUPPORT_JOBS: [&str; 3] = ["check-changelog", "setup", "collect-results / collect-results"];
const LANES: [&str; 2] = ["single-node 8k1k /", "eval /"];
const QUESTIONS: f64 = 1319.0;
const GOOD_SCORE: f64 = 0.962;

impl Pull {
    /// A green sweep of the head. Returns the run's id.
    pub fn sweep(&self) -> u64 {
        self.sweep_with(|_| ())
    }

    /// A sweep that is changed before anyone sees it. Its first job is a benchmark, and its first artifact the evals.
    pub fn sweep_with(&self, adjust: impl FnOnce(&mut Run)) -> u64 {
        self.run_sweep(1.0, adjust)
    }

    /// A green sweep that is `gain` times as fast as the usual one.
    pub fn sweep_gaining(&self, gain: f64) -> u64 {
        self.run_sweep(gain, |_| ())
    }

    fn run_sweep(&self, gain: f64, adjust: impl FnOnce(&mut Run)) -> u64 {
        let points =
            self.repo.with(|repository| selected_points(repository, &repository.pulls[&self.number], self.repo.layout));
        let evaluated = points.iter().rev().unique_by(|point| point["key"].as_str()).collect_vec();
        let benchmarks = points.iter().map(|point| job_name(&lane(point), point));
        let evals = evaluated.iter().map(|point| job_name("eval", point) + " | eval-only");
        let names = benchmarks.chain(evals).chain(SUPPORT_JOBS.map(str::to_owned));
        let jobs = names.map(|name| Job::new(&name, Some("success"))).collect();
        let rows = |rows: Value| rows.to_string().into_bytes();
        let artifacts = vec![
            Artifact::of_file(
                "eval_results_all",
                "agg_eval_all.json",
                &rows(evaluated.into_iter().map(eval_row).collect()),
            ),
            Artifact::of_file(
                "results_bmk",
                "agg_bmk.json",
                &rows(points.iter().map(|point| benchmark_row(point, gain)).collect()),
            ),
        ];
        self.repo.github.act(|world| {
            let now = action_time(world);
            let pull = self.state_in(world);
            let mut run = Run { jobs, artifacts, ..idle_run(pull, now.max(pull.updated)) };
            adjust(&mut run);
            let id = run.id;
            world.repositories[self.repo.index].runs.push(run);
            self.report(world, id, |_| ());
            id
        })
    }

    /// Changes a run and reports it, as completed or as in progress.
    pub fn update_run(&self, id: u64, change: impl FnOnce(&mut Run)) {
        self.repo.github.act(|world| self.report(world, id, change));
    }

    fn report(&self, world: &mut World, id: u64, change: impl FnOnce(&mut Run)) {
        let now = action_time(world);
        let repository = &mut world.repositories[self.repo.index];
        let place = repository.runs.iter().position(|run| run.id == id).expect("the run is in this repository");
        let run = &mut repository.runs[place];
        run.updated = run.updated.max(now);
        change(run);
        let action = if run.conclusion().is_some() { "completed" } else { "in_progress" };
        let run = render::run(repository, &repository.runs[place]);
        world.emit(self.repo.index, "workflow_run", AUTHOR, json!({"action": action, "workflow_run": run}));
    }
}

/// A run that benchmarks nothing, but still succeeds.
pub(super) fn idle_run(pull: &PullRequest, now: Timestamp) -> Run {
    let skipped = LANES.map(|lane| Job::new(lane, Some("skipped")));
    Run {
        id: new_id(),
        path: fixtures::SWEEP_WORKFLOW.to_owned(),
        event: "pull_request".to_owned(),
        head: pull.head.clone(),
        branch: pull.branch.clone(),
        created: now,
        updated: now,
        jobs: SUPPORT_JOBS.map(|name| Job::new(name, Some("success"))).into_iter().chain(skipped).collect(),
        artifacts: Vec::new(),
    }
}

/// Each fixed-length point of the selected entries: the fields of its entry, scenario and row, with `key` and `conc`.
fn selected_points(repository: &Repository, pull: &PullRequest, layout: Layout) -> Vec<Value> {
    let yaml = |commit: Option<&str>, path: &str| -> Value {
        let text = commit.and_then(|commit| repository.git.text(commit, &layout.path(path)));
        text.and_then(|text| serde_saphyr::from_str(text).ok()).unwrap_or_default()
    };
    let [before, after] = [repository.fork_point(pull), Some(&pull.head)].map(|side| yaml(side, fixtures::CHANGELOG));
    let masters = [fixtures::MASTER, fixtures::OTHER_MASTER].map(|path| yaml(Some(&pull.head), path));
    let added = items(&after).iter().filter(|change| !items(&before).contains(change));

    let mut points = Vec::new();
    for key in added.flat_map(|change| items(&change["config-keys"])).filter_map(Value::as_str).unique() {
        let Some(entry) = masters.iter().find_map(|master| master.get(key)) else { continue };
        for scenario in items(&entry["scenarios"]["fixed-seq-len"]) {
            for row in items(&scenario["search-space"]) {
                let shared = [scenario, row].into_iter().cloned().fold(entry.clone(), render::merged);
                let point = |conc| render::merged(shared.clone(), json!({"key": key, "conc": conc}));
                points.extend(concurrencies(row).into_iter().map(point));
            }
        }
    }
    points
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn concurrencies(row: &Value) -> Vec<u64> {
    match (row["conc-start"].as_u64(), row["conc-end"].as_u64()) {
        (Some(start), Some(end)) => (0..16).map(|doublings| end.min(start << doublings)).dedup().collect(),
        _ => items(&row["conc-list"]).iter().filter_map(Value::as_u64).collect(),
    }
}

fn lane(point: &Value) -> String {
    let [input, output] = ["isl", "osl"].map(|length| point[length].as_u64().unwrap_or_default() / 1024);
    format!("single-node {input}k{output}k")
}

fn job_name(lane: &str, point: &Value) -> String {
    let words = ["model-prefix", "precision", "runner", "framework"].map(|key| point[key].as_str().unwrap_or_default());
    format!("{lane} / p1 | {} TP{} c{}", words.join(" "), point["tp"], point["conc"])
}

fn result_row(point: &Value) -> Value {
    json!({
        "is_multinode": false,
        "model": point["model"],
        "framework": point["framework"],
        "precision": point["precision"],
        "spec_decoding": point["spec-decoding"].as_str().unwrap_or("none"),
        "isl": point["isl"],
        "osl": point["osl"],
        "tp": point["tp"],
        "ep": point["ep"].as_u64().unwrap_or(1),
        "dp_attention": "false",
        "conc": point["conc"],
    })
}

fn eval_row(point: &Value) -> Value {
    let error = (GOOD_SCORE * (1.0 - GOOD_SCORE) / QUESTIONS).sqrt();
    let scores = json!({
        "model_prefix": point["model-prefix"],
        "hw": point["runner"].as_str().map(str::to_uppercase),
        "task": "gsm8k",
        "n_eff": QUESTIONS as u64,
        "em_strict": GOOD_SCORE,
        "em_strict_se": error,
        "score": GOOD_SCORE,
        "score_name": "em_strict",
        "score_se": error,
    });
    render::merged(result_row(point), scores)
}

/// More concurrency gives more throughput and more latency, so every point is on the frontier.
fn benchmark_row(point: &Value, gain: f64) -> Value {
    let concurrency = point["conc"].as_f64().unwrap_or(1.0);
    let latency = (10.0 + concurrency / 5.0) / gain;
    let measures = json!({
        "infmax_model_prefix": point["model-prefix"],
        "hw": point["runner"],
        "image": point["image"],
        "tput_per_gpu": 1000.0 * concurrency / latency,
        "median_e2el": latency,
        "median_ttft": latency / 20.0,
        "median_intvty": 1024.0 / latency,
        "p90_e2el": 1.25 * latency,
    });
    render::merged(result_row(point), measures)
}
