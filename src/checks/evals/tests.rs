use serde_json::{Value, json};

use super::*;
use crate::checks::Status::{Fail, Na, Pass, Warn};
use crate::checks::sweep::testing::*;

fn scored(mut context: CheckContext, rows: &[Value]) -> Outcome {
    set_evals(&mut context, rows);
    check(&context)
}

#[test]
fn the_range_the_task_and_n_are_reported() {
    let outcome = scored(swept(), &[json!({}), json!({"score": 0.965})]);
    assert_outcome(&outcome, Pass, "`gsm8k` 0.9600 to 0.9650 against 0.93 (2 results, n = 1319)");
}

#[test]
fn a_score_of_another_gpu_engine_precision_or_model_does_not_count() {
    for other in [
        json!({"hw": "B200"}),
        json!({"framework": "vllm"}),
        json!({"precision": "fp4"}),
        json!({"model_prefix": "heron"}),
    ] {
        assert_outcome(&scored(swept(), &[other]), Fail, "no eval score for `kestrel fp8 mi355x sglang`");
    }
}

#[test]
fn each_affected_config_needs_its_own_score() {
    let two = || added(&(entry("amd", ROWS) + &entry("nvidia", ROWS).replace("mi355x", "b200")));
    assert_outcome(&scored(two(), &[json!({})]), Fail, "no eval score for `kestrel fp8 b200 sglang`");
    assert_eq!(scored(two(), &[json!({}), json!({"hw": "B200-X"})]).status, Pass);
}

#[test]
fn an_unknown_field_matches_anything_and_keeps_the_threshold_of_the_model() {
    let unknown =
        |score| json!({"model_prefix": "unknown", "framework": "unknown", "precision": "unknown", "score": score});
    assert_eq!(scored(swept(), &[unknown(0.95)]).status, Pass);
    assert_outcome(&scored(swept(), &[json!({}), unknown(0.92)]), Fail, "below the threshold of 0.93");
}

#[test]
fn a_score_far_below_its_sibling_warns() {
    let pair = |other: Value| scored(swept(), &[json!({"score": 0.98}), other]);
    assert_outcome(&pair(json!({"score": 0.94})), Warn, "more than two standard errors");
    assert_eq!(
        [json!({"score": 0.975}), json!({"score": 0.94, "hw": "B200"})].map(|other| pair(other).status),
        [Pass; 2]
    );
    let tools = [0.9, 0.2].map(|score| json!({"task": "tools", "score": score}));
    assert_eq!(scored(swept(), &tools).status, Pass);
}

#[test]
fn every_exact_match_score_must_meet_the_threshold() {
    assert_outcome(&scored(swept(), &[json!({"em_flexible": 0.5})]), Fail, "scored 0.5000");
    assert_outcome(&scored(swept(), &[json!({"infrastructure_success": false})]), Fail, "did not finish");
}

#[test]
fn the_check_does_not_apply_where_no_evals_are_scheduled() {
    let mut context =
        changed(&entry("kestrel", "{tp: 8, conc-list: [4]}"), &entry("kestrel", ROWS), "append-only: true");
    run_mut(&mut context).jobs.pop();
    assert_outcome(&check(&context), Na, "schedules no evals");
}
