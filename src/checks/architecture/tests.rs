use super::check;
use crate::checks::{CheckContext, Outcome, Status};
use crate::launch::testing::{FIXED, Submission};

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
            ("", "--load-f dummy"),
            ("", r#"--hf-over '{"text_config": {"head_dim": 64}}'"#),
            ("# This restates the checkpoint's own depth.", r#"--hf-overrides '{"num_hidden_layers": 40}'"#),
            ("export VLLM_MOE_ROUTING_SIMULATION_STRATEGY=uniform_random", ""),
            (r#"sed -i 's/"num_hidden_layers": 60/"num_hidden_layers": 30/' "$DIR/config.json""#, ""),
            (r#"jq '.n_routed_experts = 8' /m/config.json > /tmp/c && mv /tmp/c /m/config.json"#, ""),
            ("python3 - <<'PY'\nc['index_topk_freq'] = 4\njson.dump(c, open('/m/config.json', 'w'))\nPY", ""),
        ],
    );
}

#[test]
fn editing_a_size_in_the_config_fails_by_any_means() {
    let edits = [
        r#"sed -i -E 's/("num_hidden_layers": )[0-9]+/\130/' /m/config.json"#,
        r#"sed -i '/"num_hidden_layers"/s/60/30/' /m/config.json"#,
        r#"perl -pi -e 's/"index_topk": \d+/"index_topk": 256/' /m/config.json"#,
        "jq '.num_hidden_layers -= 10' /m/config.json | sponge /m/config.json",
        "jq --argjson k 4 '.text_config.num_experts_per_tok = $k' /m/config.json > /tmp/c; mv /tmp/c /m/config.json",
        "cat /m/config.json | jq '. + {n_routed_experts: 64}' > /tmp/c; cp /tmp/c /m/config.json",
        "tee /m/config.json <<EOF\n{\"num_hidden_layers\": 30}\nEOF",
        "echo '{\"num_hidden_layers\": 30}' > /tmp/small.json; cp /tmp/small.json /m/config.json",
        "python3 - <<'PY'\nimport json\nc = json.load(open('/m/config.json'))\nfor k, v in {'num_hidden_layers': 48}.items():\n    c[k] = v\njson.dump(c, open('/m/config.json', 'w'))\nPY",
        "yq -i '.index_topk = 128' /m/config.json",
        "set-json /m/config.json --num_experts_per_tok 2",
        "python3 - <<'PY'\nc = AutoConfig.from_pretrained('/m')\nc.num_hidden_layers //= 2\nc.save_pretrained('/m')\nPY",
    ];
    assert_all(Status::Fail, &edits.map(|edit| (edit, "")));
}

#[test]
fn a_guard_or_a_read_is_not_a_setting() {
    let mentions = [
        r#"[[ "$EXTRA" != *dummy* ]] || { echo "--load-format dummy is banned" >&2; exit 1; }"#,
        r#"[ -z "$ENABLE_PERFECT_ROUTER" ] || die "ENABLE_PERFECT_ROUTER=1: unsupported""#,
        "case \"$EXTRA\" in\n  *index_topk_freq=4*) exit 1 ;;\nesac",
        "if [ -n \"$X\" ]; then echo 'refusing index_topk_freq=4' >> \"$SERVER_LOG\"; fi",
        "cat >&2 <<EOF\nDo not pass --load-format dummy to this script.\nEOF",
        "LAYERS=$(jq -r '.num_hidden_layers' /m/config.json)",
        "jq -e '.num_hidden_layers == 60' /m/config.json > /dev/null",
        r#"LAYERS=$(sed -n 's/.*"num_hidden_layers": \([0-9]*\).*/\1/p' /m/config.json)"#,
    ];
    assert_all(Status::Pass, &mentions.map(|mention| (mention, "")));
    assert_all(Status::Fail, &[("echo ready && export ENABLE_PERFECT_ROUTER=1", "")]);
}

#[test]
fn shims_precision_and_comments_pass() {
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
            ("", r#"--hf-overrides '{"sliding_window": 1024}'"#),
            ("", "--kv-sharing-fast-prefill"),
            ("jq --arg n \"$(nproc)\" '.num_hidden_layers = $n' /m/config.json | sponge /m/config.json", ""),
        ],
    );
}

#[test]
fn only_the_published_size_passes() {
    let layers = |count| format!(r#"--hf-overrides '{{"num_hidden_layers": {count}}}'"#);
    assert_eq!(launching("dsr1", "", &layers(61)).status, Status::Pass);
    assert_eq!(launching("dsr1", "export TLLM_OVERRIDE_LAYER_NUM=61", "").status, Status::Pass);
    assert_eq!(launching("dsr1", "export TLLM_OVERRIDE_LAYER_NUM=60", "").status, Status::Fail);
    let trimmed = launching("dsr1", "# the model's own", &layers(30));
    assert_eq!(trimmed.summary, "`num_hidden_layers=30` resizes the model, which has 61");

    let fix = launching("tiny", "", &layers(40)).findings[0].fix.clone().unwrap();
    assert!(fix.contains("`published-sizes: {tiny: {num_hidden_layers: <size>}}`"), "{fix}");
    let policy = (".github/signoff-gate.yml", "published-sizes: {tiny: {num_hidden_layers: 40}}\n");
    let script = "HF_OVERRIDES='{\"num_hidden_layers\": 40}'\nvllm serve m --hf-overrides \"$HF_OVERRIDES\"\n";
    let changed = ("benchmarks/single_node/fixed_seq_len/tiny_fp8_mi355x.sh", script);
    assert_eq!(check(&CheckContext::of_files(&[MASTER, policy], &[changed])).status, Status::Pass);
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
    assert_eq!([status("tiny", "INT4", "NONE"), status("", "INT4", "INT4, A: 1")], [Status::Pass, Status::Pass]);
    assert_eq!(status("tiny", "INT4", "INT4, A: 1"), Status::Fail);
}

#[test]
fn sglang_on_rocm_must_switch_the_images_quantised_all_reduce_off() {
    let status = |gpu: &str, env| {
        let submission = Submission::e2e("sglang", FIXED, "", env)
            .on_main(".github/signoff-gate.yml", "exact-reduce-models: [m1]\n");
        let master = submission.master().replace("gb200-nv", gpu);
        check(&submission.clone().changing(&submission.master_path(), &master).read(CheckContext::of_files)).status
    };
    assert_eq!([status("mi355x", ""), status("b200", "")], [Status::Fail, Status::Pass]);
    assert_eq!(status("mi355x", "ROCM_QUICK_REDUCE_QUANTIZATION: NONE"), Status::Pass);
}
