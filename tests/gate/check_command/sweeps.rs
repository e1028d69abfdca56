//! Checks 1, 2, 4 and 17.

use serde_json::{Value, json};
use signoff_gate::demo::fake_github::model::{Artifact, Job, Run};
use signoff_gate::demo::scenario::{OWNER, RIGHT_RECIPE, edits};

use super::{SCRIPT, append, assert_row, prepared};
use crate::support::Gate;

const MASTER: &str = "configs/amd-master.yaml";

fn set_evals(run: &mut Run, scores: &[Value]) {
    let row = |score| json!({"model_prefix": "kestrel", "task": "gsm8k", "score": score, "n_eff": 1319});
    let rows = Value::from_iter(scores.iter().map(row)).to_string();
    run.artifacts[0] = Artifact::of_file("eval_results_all", "agg_eval_all.json", rows.as_bytes());
}

#[test]
fn a_twin_of_a_failed_job_hides_nothing_and_a_rerun_fixes_it() {
    let (gate, pull, run) = prepared();
    pull.update_run(run, |run| run.jobs.insert(0, Job::new(&run.jobs[0].name, Some("failure"))));
    assert_row(&gate.check(&pull), "sweep", "fail", "ended in `failure`");
    pull.update_run(run, |run| run.jobs.push(Job { attempt: 2, ..Job::new(&run.jobs[0].name, None) }));
    assert_row(&gate.check(&pull), "evals", "pending", "still going");
    pull.update_run(run, |run| run.jobs.last_mut().unwrap().conclusion = Some("success"));
    assert_row(&gate.check(&pull), "sweep", "pass", "6 benchmark jobs and 1 eval job");
}

#[test]
fn an_older_fresh_run_serves_unless_the_failed_one_is_pinned() {
    let (gate, pull, _) = prepared();
    let failed = pull.sweep_with(|run| run.jobs[0].conclusion = Some("cancelled"));
    pull.say(OWNER, &pull.checklist(&format!("{RIGHT_RECIPE} https://github.com/a/b/actions/runs/{failed}")));
    assert_row(&gate.check(&pull), "sweep", "warn", "did not succeed");
    pull.say(OWNER, &format!("/reuse-sweep-run {failed}"));
    assert_row(&gate.check(&pull), "sweep", "fail", "`cancelled`");
    pull.say(OWNER, "/reuse-sweep-run 12");
    assert_row(&gate.check(&pull), "reuse", "fail", "does not exist in this repository");
}

#[test]
fn comments_and_docs_keep_a_sweep_fresh_and_flags_and_images_do_not() {
    let (gate, pull, _) = prepared();
    append(&pull, "# A remark.");
    pull.push(edits([("README.md", "New\n")]));
    assert_row(&gate.check(&pull), "sweep", "pass", "");
    pull.push_replacing(SCRIPT, "512", "256");
    assert_row(&gate.check(&pull), "sweep", "fail", "kestrel_fp8_mi355x.sh` changed since");
    assert_row(&gate.check(&pull), "evals", "pass", "`gsm8k` 0.9620");
    pull.push_replacing(MASTER, "v0.20.0\n  model: example-lab/Kestrel", "v0.21.0\n  model: example-lab/Kestrel");
    assert_row(&gate.check(&pull), "evals", "fail", "ran on `vllm/vllm-openai-rocm:v0.20.0`");
}

#[test]
fn a_left_out_point_warns_and_a_left_out_entry_fails() {
    let (gate, pull, run) = prepared();
    pull.update_run(run, |run| drop(run.jobs.remove(0)));
    assert_row(&gate.check(&pull), "sweep", "warn", "left out 1 of the 5 points");
    pull.push_replacing(MASTER, "image: vllm/vllm-openai-rocm:", "image: vllm/vllm-openai-rocm:new-");
    pull.sweep();
    assert_row(&gate.check(&pull), "sweep", "fail", "did not benchmark");
}

#[test]
fn the_jobs_of_another_scenario_do_not_benchmark_an_entry() {
    let (gate, pull, run) = prepared();
    let relabel = |job: &mut Job| job.name = job.name.replace("single-node 8k1k", "agentic");
    pull.update_run(run, |run| run.jobs.iter_mut().for_each(relabel));
    assert_row(&gate.check(&pull), "sweep", "fail", "did not benchmark");
}

#[test]
fn a_changed_script_that_the_changelog_leaves_out_warns() {
    let (gate, pull, _) = prepared();
    let other = SCRIPT.replace("kestrel", "heron");
    pull.push(edits([(&*other, pull.file(&other) + "sleep 1\n")]));
    pull.sweep();
    assert_row(&gate.check(&pull), "sweep", "warn", "the script or recipe of `heron-fp8-mi355x-vllm` changes");
}

#[test]
fn edits_to_the_harness_warn() {
    let (gate, pull, _) = prepared();
    pull.push(edits([("utils/bench_serving/client.py", "print(1)\n")]));
    pull.sweep();
    assert_row(&gate.check(&pull), "sweep", "warn", "own edits to `utils/bench_serving/client.py`");
}

#[test]
fn evals_are_demanded_only_where_the_sweep_schedules_them() {
    let gate = Gate::new();
    let pull = gate.home.open_submission();
    let no_evals = |run: &mut Run| run.jobs.retain(|job| !job.name.starts_with("eval"));
    pull.sweep_with(no_evals);
    assert_row(&gate.check(&pull), "sweep", "fail", "ran no eval job");
    pull.push(edits([("perf-changelog.yaml", pull.file("perf-changelog.yaml") + "  no-evals: true\n")]));
    let report = gate.check(&pull);
    assert_row(&report, "sweep", "warn", "says `no-evals`");
    assert_row(&report, "evals", "na", "schedules no evals");
}

#[test]
fn each_bad_eval_result_is_told_apart() {
    let (gate, pull, run) = prepared();
    let expect = |change: &dyn Fn(&mut Run), words| {
        pull.update_run(run, change);
        assert_row(&gate.check(&pull), "evals", "fail", words);
    };
    expect(
        &|run| set_evals(run, &[json!(0.97), json!(0.8362)]),
        "scored 0.8362 on `gsm8k`, below the threshold of 0.9",
    );
    expect(&|run| set_evals(run, &[json!(null)]), "null score");
    expect(&|run| set_evals(run, &[json!(96.2)]), "not between 0 and 1");
    expect(&|run| set_evals(run, &[]), "is empty");
    expect(&|run| run.artifacts[0].archive = vec![0; 9 << 20], "over 8 MiB");
    expect(&|run| run.artifacts[0].is_expired = true, "has expired");
    expect(&|run| run.artifacts.clear(), "is missing");
}

#[test]
fn the_e2e_profile_compares_siblings_and_counts_the_frontier() {
    let (gate, pull, run) = prepared();
    let policy = "profile: e2e\npaths:\n  configs: [configs/]\n  changelog: perf-changelog.yaml\n  thresholds: [utils/evals/thresholds.yaml]\n";
    gate.home.land("Adopt the newer rules", edits([(".github/signoff-gate.yml", policy)]));
    pull.update_run(run, |run| set_evals(run, &[json!(0.974), json!(0.94)]));
    let report = gate.check(&pull);
    assert_row(&report, "evals", "fail", "more than two standard errors (0.0157)");
    assert_row(&report, "pareto", "pass", "1 curve with at least 5 frontier points");
    let point = |(latency, throughput)| {
        json!({"infmax_model_prefix": "kestrel", "precision": "fp8", "hw": "cluster:mi355x-a", "framework": "vllm",
               "isl": 8192, "osl": 1024, "median_e2el": latency, "tput_per_gpu": throughput})
    };
    let rows = Value::from_iter([(1, 10), (1, 10), (2, 9), (3, 20), (4, 20)].map(point)).to_string();
    pull.update_run(run, |run| run.artifacts[1] = Artifact::of_file("results_bmk", "agg_bmk.json", rows.as_bytes()));
    assert_row(&gate.check(&pull), "pareto", "warn", "has 2 frontier points");
}
