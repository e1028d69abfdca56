use serde_json::{Value, json};

use super::*;
use crate::checks::Status::{Na, Pass, Warn};
use crate::checks::sweep::testing::{
    ROWS, assert_outcome, changed, entry, run_mut, set_evals, set_jobs, set_results, swept,
};
use crate::facts::sweep::{PublishedRun, Results};

fn point(concurrency: u64, throughput: f64, latency: f64) -> Value {
    json!({"conc": concurrency, "tput_per_gpu": throughput, "median_e2el": latency})
}

fn publish(context: &mut CheckContext, pull: u64, rows: &[Value]) {
    set_results(context, rows);
    let (benchmarks, evals) = (run_mut(context).benchmarks.rows().to_vec(), run_mut(context).evals.rows().to_vec());
    let baselines = &mut context.facts.sweeps.baselines;
    baselines.configs.entry("kestrel".into()).or_default().push(pull);
    baselines.pulls.insert(pull, Published::Run(PublishedRun { id: 5, benchmarks, evals }));
}

/// The outcome when the point at concurrency 16 changes from `before` to `now`.
fn compared(before: Value, now: Value) -> Outcome {
    let mut context = swept();
    publish(&mut context, 7, &[point(4, 100.0, 10.0), before]);
    set_results(&mut context, &[now, point(4, 100.0, 10.0)]);
    check(&context)
}

fn witnessed(mut fields: Value) -> Outcome {
    let mut context = swept();
    fields["conc"] = 16.into();
    set_results(&mut context, &[json!({"conc": 4}), fields]);
    check(&context)
}

#[test]
fn a_point_may_lose_a_tenth_and_gain_twofold() {
    let with = |throughput, latency| compared(point(16, 300.0, 20.0), point(16, throughput, latency));
    assert_outcome(&with(270.0, 22.0), Pass, "2 points compared with #7");
    assert_outcome(&with(600.0, 10.0), Pass, "2 points compared with #7");
    assert_outcome(
        &with(150.0, 20.0),
        Warn,
        "worse than in #7 at 1 of 2 points: throughput per GPU -50.0% (`8k1k TP8 c16`)",
    );
    assert_outcome(&with(300.0, 22.2), Warn, "end-to-end latency +11.0%");
    assert_outcome(&with(0.0, 20.0), Warn, "throughput per GPU -100.0%");
    assert_outcome(
        &with(3000.0, 20.0),
        Warn,
        "more than 2 times as good as in #7 at 1 of 2 points: throughput per GPU ×10.0",
    );
    assert_outcome(&with(300.0, 9.0), Warn, "end-to-end latency -55.0%");
}

#[test]
fn interactivity_and_time_to_first_token_are_compared() {
    let with = |field: &str, value: f64| compared(json!({"conc": 16, field: 10}), json!({"conc": 16, field: value}));
    assert_outcome(&with("median_intvty", 8.0), Warn, "interactivity -20.0%");
    assert_outcome(&with("median_ttft", 12.0), Warn, "time to first token +20.0%");
    assert_outcome(&with("p90_ttft", 50.0), Pass, "1 point compared");
}

#[test]
fn each_point_takes_the_newest_run_that_published_it() {
    let mut context = swept();
    publish(&mut context, 9, &[point(16, 300.0, 20.0), json!({"conc": 4, "tp": 4, "tput_per_gpu": 1})]);
    publish(&mut context, 7, &[point(4, 100.0, 10.0), point(16, 1.0, 20.0)]);
    set_results(&mut context, &[point(4, 100.0, 10.0), point(16, 300.0, 20.0)]);
    assert_outcome(&check(&context), Pass, "2 points compared with #9, #7");
}

#[test]
fn a_row_without_a_concurrency_is_kept_but_not_compared() {
    let mut context = swept();
    publish(&mut context, 7, &[point(4, 100.0, 10.0), point(16, 300.0, 20.0)]);
    set_results(&mut context, &[json!({"tput_per_gpu": 300}), json!({"tput_per_gpu": 100})]);
    assert_eq!(check(&context).status, Na);
    assert_eq!(measure(&context)[0].points.iter().map(|it| &it.label).collect_vec(), ["unknown", "unknown"]);
}

#[test]
fn only_a_removed_point_on_the_frontier_warns() {
    let mut context = changed(&entry("kestrel", "{tp: 8, conc-list: [4, 16, 32, 64]}"), &entry("kestrel", ROWS), "");
    let kept = [point(4, 100.0, 10.0), point(16, 300.0, 20.0)];
    publish(&mut context, 7, &[&kept[..], &[point(32, 400.0, 30.0), point(64, 350.0, 60.0)]].concat());
    set_results(&mut context, &kept);
    assert_eq!(check(&context).summary, "`kestrel` drops 1 point that #7 published on the frontier: `8k1k TP8 c32`");
}

#[test]
fn with_nothing_to_compare_it_says_why() {
    let mut context = swept();
    assert_outcome(&check(&context), Na, "no point has a published result");
    context.facts.sweeps.baselines.configs.insert("kestrel".into(), vec![7]);
    for (state, words) in [(Published::Expired, "of #7 have expired"), (Published::Unavailable, "could not be fetched")]
    {
        context.facts.sweeps.baselines.pulls.insert(7, state);
        assert_outcome(&check(&context), Na, words);
    }
    run_mut(&mut context).finished = false;
    assert_outcome(&check(&context), Na, "no sweep has finished");
}

#[test]
fn a_row_names_the_entrys_image_checkpoint_and_sizes() {
    assert_outcome(
        &witnessed(json!({"image": "lab/engine:v1"})),
        Warn,
        "the image `lab/engine:v1`, not `lab/engine:v2`",
    );
    for model in ["other/Kestrel", "/models/Kestrel-pruned"] {
        assert_outcome(&witnessed(json!({"model": model})), Warn, "not `lab/Kestrel`");
    }
    for model in ["LAB/kestrel", "/models/Kestrel/", "/hub/models--lab--Kestrel/snapshots/1", "/model"] {
        assert_eq!(witnessed(json!({"model": model, "image": "docker.io#lab/engine:v2"})).status, Na, "{model}");
    }
    let resized = witnessed(json!({"tp": 4}));
    assert_outcome(&resized, Warn, "1 result with sizes that `kestrel` does not have: `8k1k tp=4 c16`");
    assert_eq!(resized.findings.len(), 1);
    assert_outcome(&witnessed(json!({"isl": 1024})), Warn, "`1k1k tp=8 c16`");
}

#[test]
fn rows_of_points_that_were_removed_after_the_sweep_are_fine() {
    let mut context = swept();
    set_results(&mut context, &[json!({"conc": 4}), json!({"conc": 16}), json!({"conc": 16, "tp": 2})]);
    assert_eq!(check(&context).status, Na);
    run_mut(&mut context).commit = context.facts.snapshot.head.commit.clone();
    assert_outcome(&check(&context), Warn, "`8k1k tp=2 c16`");
}

#[test]
fn throughput_fits_the_lengths_on_any_number_of_gpus() {
    let rates = |input: f64, output: f64| json!({"input_tput_per_gpu": input, "output_tput_per_gpu": output});
    assert_eq!(witnessed(rates(820.0, 100.0)).status, Na);
    assert_outcome(&witnessed(rates(400.0, 100.0)), Warn, "4.0 input tokens for each output token, not 8.0");
    let mut split = rates(3200.0, 100.0);
    (split["num_prefill_gpu"], split["num_decode_gpu"]) = (4.into(), 16.into());
    assert_eq!(witnessed(split).status, Na);
}

#[test]
fn failed_requests_warn_and_warm_ups_do_not() {
    let mut row = json!({"num_requests_total": 100, "num_requests_successful": 70});
    assert_outcome(&witnessed(row.clone()), Warn, "up to 30.0% of the requests");
    row["request_accounting"] = json!({"records_warmup_dropped": 29, "records_error_dropped": 1});
    assert_eq!(witnessed(row).status, Na);
}

#[test]
fn a_job_without_a_row_left_no_result() {
    let mut context = swept();
    set_results(&mut context, &[json!({"conc": 4})]);
    assert_outcome(&check(&context), Warn, "1 benchmark of `kestrel` left no result: `TP8 c16`");
    set_jobs(&mut context, &["kestrel fp8 mi355x sgl TP8 c4"], true);
    assert_eq!(check(&context).status, Na);
    run_mut(&mut context).benchmarks = Results::Missing;
    assert_outcome(&check(&context), Warn, "left no result: `TP8 c4`");
}

#[test]
fn a_video_job_is_not_expected_to_leave_a_row() {
    let mut context = swept();
    std::sync::Arc::make_mut(&mut context.analysis).entries[0].entry.rows[0].scenario = crate::launch::Scenario::Video;
    run_mut(&mut context).benchmarks = Results::Missing;
    run_mut(&mut context).jobs[0].name = "video / kestrel".into();
    assert_eq!(check(&context).status, Na);
}

#[test]
fn an_eval_has_all_the_samples_of_its_task() {
    let mut context = swept();
    set_evals(&mut context, &[json!({"n_eff": 50})]);
    assert_outcome(&check(&context), Warn, "1 eval of `gsm8k` ran on 50 of its 1319 samples");
    set_evals(&mut context, &[json!({"task": "new", "n_eff": 80})]);
    assert_eq!(check(&context).status, Na);
    publish(&mut context, 7, &[json!({"conc": 4}), json!({"conc": 16})]);
    set_evals(&mut context, &[json!({"task": "new", "n_eff": 8})]);
    assert_outcome(&check(&context), Warn, "ran on 8 of its 80 samples");
}
