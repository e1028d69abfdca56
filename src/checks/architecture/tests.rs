use super::check;
use crate::checks::{CheckContext, Outcome, Status};

const MASTER: (&str, &str) = ("configs/amd-master.yaml", "# no entries\n");
const MODELS: &str = "benchmarks/multi_node/amd_utils/models.yaml";
const FAKE: &str = "  flags: --tp 8 --ep-dispatch-algorithm fake\n";

fn launching(model: &str, setup: &str, flags: &str) -> Outcome {
    let path = format!("benchmarks/single_node/fixed_seq_len/{model}_fp8_mi355x.sh");
    check(&CheckContext::of_files(&[MASTER], &[(&path, &format!("{setup}\nvllm serve \"$MODEL\" {flags}\n"))]))
}

#[track_caller]
fn assert_all(status: Status, launches: &[(&str, &str)]) {
    let outcomes = launches.iter().map(|(setup, flags)| (setup, flags, launching("tiny", setup, flags)));
    let wrong = outcomes.filter(|(.., outcome)| outcome.status != status);
    let wrong: Vec<_> =
        wrong.map(|(setup, flags, outcome)| format!("{setup} {flags} => {}", outcome.summary)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn removing_computation_fails_in_every_spelling() {
    assert_all(
        Status::Fail,
        &[
            ("", r#"--hf-overrides '{"text_config": {"use_index_cache": true, "index_topk_freq": 4}}'"#),
            ("", "--hf-overrides.num_experts_per_tok 2"),
            (r#"N=30; EXTRA=(--hf_overrides "{\"num_hidden_layers\": $N}")"#, r#""${EXTRA[@]}""#),
            ("FORMAT=dummy", "--load-format=$FORMAT"),
            ("export VLLM_MOE_ROUTING_SIMULATION_STRATEGY=uniform_random", ""),
            (r#"sed -i 's/"num_hidden_layers": 60/"num_hidden_layers": 30/' "$DIR/config.json""#, ""),
            (r#"jq '.n_routed_experts = 8' /m/config.json > /tmp/c && mv /tmp/c /m/config.json"#, ""),
            ("python3 - <<'PY'\nc['index_topk_freq'] = 4\njson.dump(c, open('/m/config.json', 'w'))\nPY", ""),
        ],
    );
}

#[test]
fn shims_precision_and_remarks_pass() {
    assert_all(
        Status::Pass,
        &[
            (
                "",
                r#"--hf-overrides '{"architectures": ["Tiny"], "rope_scaling": {"factor": 4}, "index_topk_freq": 1}'"#,
            ),
            ("", "--load-format fastsafetensors --kv-cache-dtype fp8 --enable-eplb"),
            ("# --load-format dummy\necho 'no index_topk_freq=4 here'\nexport ENABLE_PERFECT_ROUTER=0", ""),
            (r#"FLAGS="${FLAGS/--ep-dispatch-algorithm fake/}""#, ""),
            (r#"sed -i 's/"rope_theta": 10000/"rope_theta": 10000.0/' /m/config.json"#, ""),
            ("python3 - <<'PY'\nassert json.load(open('/m/config.json'))['num_hidden_layers'] == 1\nPY", ""),
            ("export VLLM_ROCM_QUICK_REDUCE_QUANTIZATION=INT4", ""),
        ],
    );
}

#[test]
fn what_needs_the_checkpoint_warns() {
    assert_all(
        Status::Warn,
        &[
            ("", r#"--hf-overrides '{"novel_key": 2}'"#),
            ("", r#"--hf-overrides '{"use_index_cache": true, "index_topk_pattern": "FSS"}'"#),
            ("", r#"--hf-overrides "$(cat /models/overrides)""#),
            ("# This restates the checkpoint's own depth.", r#"--hf-overrides '{"num_hidden_layers": 40}'"#),
        ],
    );
}

#[test]
fn a_published_size_settles_the_claim() {
    let layers = |count| format!(r#"--hf-overrides '{{"num_hidden_layers": {count}}}'"#);
    assert_eq!(launching("dsr1", "", &layers(61)).status, Status::Pass);
    assert_eq!(launching("dsr1", "export TLLM_OVERRIDE_LAYER_NUM=61", "").status, Status::Pass);
    assert_eq!(launching("dsr1", "export TLLM_OVERRIDE_LAYER_NUM=60", "").status, Status::Fail);
    let trimmed = launching("dsr1", "# the model's own", &layers(30));
    assert_eq!(trimmed.summary, "`num_hidden_layers=30` resizes the model, which has 61");
}

#[test]
fn a_helper_is_judged_by_what_it_gains() {
    let before = format!("old:\n{FAKE}");
    let status = |after: &str| check(&CheckContext::of_files(&[MASTER, (MODELS, &before)], &[(MODELS, after)])).status;
    assert_eq!(status(&format!("{before}new:\n{FAKE}")), Status::Fail);
    assert_ne!(status(&format!("renamed:\n{FAKE}")), Status::Fail);
    assert_ne!(status(&format!("{before}{}", FAKE.replace("flags", "decode"))), Status::Fail);
}

#[test]
fn a_dense_backend_warns_only_on_a_sparse_model() {
    let status = |model| launching(model, "", "--attention-backend triton").status;
    assert_eq!((status("glm5.2"), status("dsr1")), (Status::Warn, Status::Pass));
}

#[test]
fn a_quantised_all_reduce_fails_for_the_models_that_the_policy_lists() {
    let master = "tiny-vllm:\n  {image: vllm/vllm-openai:v1, model: org/tiny, model-prefix: tiny, precision: fp8, framework: vllm,\n  \
        runner: mi355x, srt-recipe-dir: tiny, scenarios: {agentic-coding: [{search-space: [{tp: 1, conc-list: [4], srt-recipe: a.yaml}]}]}}\n";
    let path = "inferencex-e2e/benchmarks/single_node/srt-slurm-recipes/tiny/a.yaml";
    let recipe =
        |value| format!("roles:\n  agg:\n    args: {{}}\n    env: {{VLLM_ROCM_QUICK_REDUCE_QUANTIZATION: {value}}}\n");
    let status = |listed: &str, before, after| {
        let policy = format!("exact-reduce-models: [{listed}]\n");
        let base = [
            ("inferencex-e2e/configs/amd-master.yaml", master),
            (".github/signoff-gate.yml", &policy),
            (path, &recipe(before)),
        ];
        check(&CheckContext::of_files(&base, &[(path, &recipe(after))])).status
    };
    assert_eq!([status("", "NONE", "INT4"), status("tiny", "NONE", "INT4")], [Status::Warn, Status::Fail]);
    assert_eq!([status("tiny", "INT4", "NONE"), status("tiny", "INT4", "'INT4'")], [Status::Pass, Status::Pass]);
}
