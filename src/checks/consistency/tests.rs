use super::*;
use crate::checks::Status;
use crate::checks::testing::{HERON, LAUNCHER, MASTER, Repo, WREN};
use crate::launch::testing::{FIXED, Submission};

const LABELLED: &str =
    "base: {roles: {agg: {}}}\noverride_a: {benchmark: {env: {CONC: 4}}}\noverride_b: {benchmark: {env: {CONC: 4}}}\n";
const DISAGGREGATED: &str =
    "roles:\n  prefill: {workers: 2, args: {tensor_parallel_size: 4}}\n  decode: {workers: 1}\n";

const DEP4: &str = "data-parallel-size: 4, enable-expert-parallel: true";
const ONE_RANK: &str = "tp: 1, ep: 4, dp-attn: true";

fn judge(submission: Submission) -> Outcome {
    check(&submission.read(CheckContext::of_files))
}

fn single(framework: &'static str, args: &str, row: &str) -> Submission {
    Submission::e2e(framework, FIXED, args, "").rows(&format!("{{conc-list: [4], srt-recipe: r.yaml, {row}}}"))
}

fn multi(workers: &str) -> Submission {
    Submission { multinode: true, ..single("dynamo-trt", "", workers).recipe(DISAGGREGATED) }
}

#[test]
fn each_engine_states_its_sizes_its_own_way() {
    let row = "tp: 8, ep: 8, dp-attn: true";
    for submission in [
        single("vllm", "tensor-parallel-size: 2, data-parallel-size: 4, enable-expert-parallel: true", row),
        single("sglang", "tp-size: 8, ep-size: 8, enable-dp-attention: true", row),
        single("sglang", "tp-size: 8, dp-size: 8, enable-dp-attention: true, moe-a2a-backend: deepep", row),
        single("sglang", "tp-size: 8, attn-cp-size: 8", "tp: 1, pcp-size: 8"),
        Submission { multinode: true, ..single("vllm", DEP4, &format!("worker: {{{ONE_RANK}, gpus-per-worker: 4}}")) },
        single("trt", "tensor_parallel_size: 8, moe_expert_parallel_size: 8, enable_attention_dp: true", row),
        multi("prefill: {num-worker: 2, tp: 4}, decode: {num-worker: 1, tp: 1}"),
        single("vllm", "", "srt-recipe: 'r.yaml:override_b'").recipe(LABELLED),
    ] {
        let outcome = judge(submission.and_recipe("resources: {gpus_per_node: 8}"));
        assert_eq!(outcome.status, Status::Pass, "{outcome:?}");
    }
}

#[test]
fn an_image_of_the_recipes_own_fails() {
    let status =
        |role| judge(single("vllm", "", "").recipe(&format!("roles: {{agg: {{container: '{role}'}}}}"))).status;
    assert_eq!(["vendor/engine:v1", "alias", "vendor/fork:v1"].map(status), [Status::Pass, Status::Pass, Status::Fail]);
}

#[test]
fn a_folder_of_the_recipes_own_is_judged_by_its_name() {
    let status = |path| {
        judge(single("vllm", "", "").recipe(&format!("{{model: {{path: {path}}}, roles: {{agg: {{}}}}}}"))).status
    };
    assert_eq!(["alias", "/mnt/mine", "/mnt/Other-8B"].map(status), [Status::Pass, Status::Warn, Status::Fail]);
}

#[test]
fn each_disagreement_is_named() {
    for (submission, cause) in [
        (single("sglang", "tp-size: 8", "tp: 4"), "`tp=4` in the master config, but `tensor-parallel-size=8`"),
        (single("sglang", "tp-size: 4, dp-size: 2", "tp: 4"), "but `tensor-parallel-size × data-parallel-size=8`"),
        (Submission { multinode: true, ..single("vllm", DEP4, &format!("worker: {{{ONE_RANK}}}")) }, "`worker.tp=1`"),
        (single("vllm", "", "ep: 8"), "`ep=8` in the master config, but `enable-expert-parallel=false`"),
        (single("vllm", "data-parallel-size: 2", "tp: 2"), "`dp-attn=false` in the master config"),
        (
            single("vllm", "", "").and_recipe("engine: sglang"),
            "`framework=vllm` in the master config, but `engine=sglang`",
        ),
        (multi("prefill: {num-worker: 1, tp: 4}, decode: {num-worker: 1}"), "but `roles.prefill.workers=2`"),
        (multi("prefill: {num-worker: 2, tp: 4}"), "`decode.num-worker=0`"),
        (multi("").recipe(LABELLED), "2 variants (`override_a`, `override_b`) in `r.yaml` for a multi-node row"),
        (
            single("vllm", "", "").recipe(LABELLED),
            "2 variants (`override_a`, `override_b`) in `r.yaml` for concurrency 4",
        ),
        (single("vllm", "", "conc-list: [8]").recipe(LABELLED), "no variant in `r.yaml` for concurrency 8"),
        (single("vllm", "", "srt-recipe: 'r.yaml:override_c'").recipe(LABELLED), "which selects nothing"),
        (single("vllm", "", "srt-recipe: other.yaml"), "`other.yaml`, which does not exist"),
        (single("vllm", "", "eval-srt-recipe: twin.yaml"), "`twin.yaml`, which does not exist"),
        (single("vllm", "", "").and_recipe("a: b: c"), "not valid YAML"),
    ] {
        let outcome = judge(submission);
        assert!(outcome.status == Status::Fail && outcome.summary.contains(cause), "{cause}: {outcome:?}");
    }
}

#[test]
fn a_script_agrees_with_its_row() {
    let second = "--port 1 &\nvllm serve $MODEL -tp $TP --port 2 &";
    for (old, new, status, words) in [
        ("-tp $TP", "-tp 8", Status::Fail, "`tp=4` in the master config, but `tensor-parallel-size=8` in its script"),
        ("-tp $TP", "-tp $TP -dp 2", Status::Fail, "`tp=4`"),
        ("--kv-cache-dtype fp8 &", second, Status::Fail, "× servers=8"),
        ("$MODEL", "lab/heron-1b", Status::Fail, "serves `lab/heron-1b`"),
        ("$MODEL", "/models/current", Status::Warn, "serves `/models/current`"),
        ("$MODEL", "/models/Heron-7B", Status::Pass, "3 points"),
        ("fp8", "fp8 --speculative-config.method mtp", Status::Warn, "its row does not say so"),
    ] {
        Repo::new().replace(HERON, old, new).expect("consistency", status, words);
    }
    Repo::new().replace(WREN, "$TP", "$TP --kv-offloading-size 64").expect("consistency", Status::Warn, "offloads");
    Repo::new().replace(MASTER, "runner: b200", "runner: b200-x").expect("consistency", Status::Fail, "not listed");
    Repo::new().replace(MASTER, "prefix: heron", "prefix: egret").expect(
        "consistency",
        Status::Fail,
        "no launch script",
    );
}

#[test]
fn in_flat_a_mismatch_that_main_has_is_a_note() {
    let repo = Repo::new().replace(HERON, "-tp $TP", "-tp 8").merged().replace(MASTER, "engine:v1", "engine:v2");
    let result = repo.result("consistency");
    assert!(result.status == Status::Pass && result.findings[0].message.starts_with("already on main"), "{result:?}");
}

#[test]
fn a_launcher_runs_the_entrys_image() {
    let swap = |code: &str| Repo::new().replace(LAUNCHER, "srun", &format!("{code}\nsrun"));
    swap("[ $FRAMEWORK = vllm ] && IMAGE=vendor/tuned:1").expect(
        "consistency",
        Status::Fail,
        "`vendor/tuned:1` in its launcher",
    );
    swap("FILE=/images/tuned.sqsh").expect("consistency", Status::Fail, "likewise 1 other config");
    swap("FILE=/scratch$FILE").expect("consistency", Status::Na, "");
}

#[test]
fn a_role_may_run_the_image_that_its_row_declares() {
    let recipe = "roles:\n  prefill: {workers: 1, container: 'vendor/fork:v1'}\n  decode: {workers: 1}\n";
    let status = |settings: &str| {
        let workers =
            format!("prefill: {{num-worker: 1, additional-settings: [{settings}]}}, decode: {{num-worker: 1}}");
        judge(multi(&workers).recipe(recipe)).status
    };
    assert_eq!(["'PREFILL_IMAGE=vendor/fork:v1'", ""].map(status), [Status::Pass, Status::Fail]);
}

#[test]
fn the_mounted_checkpoint_is_the_entrys() {
    Repo::new().replace(HERON, "$MODEL", "/model/").expect("consistency", Status::Pass, "3 points");
}

#[test]
fn a_model_profile_is_no_checkpoint() {
    let status = |model: &str| {
        let start = format!("python3 -m tilert.pd_vllm.decode_server --model {model} &");
        let findings = Repo::new().setup(HERON, &start).result("consistency").findings;
        findings.iter().any(|finding| finding.message.contains("has the checkpoint"))
    };
    assert_eq!(["heron5", "lab/Other-5"].map(status), [false, true]);
}
