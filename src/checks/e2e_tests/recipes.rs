use super::{expect, result};
use crate::checks::Status::{Fail, Pass, Warn};
use crate::launch::testing::{AGENTIC, FIXED, KEY, Submission, changelog_entry};

fn with_row(framework: &'static str, args: &str, row: &str) -> Submission {
    Submission::e2e(framework, FIXED, args, "").rows(&format!("{{conc-list: [4], srt-recipe: r.yaml, {row}}}"))
}

fn disaggregated(framework: &'static str, roles: &str, row: &str) -> Submission {
    Submission { multinode: true, ..with_row(framework, "", row).recipe(&format!("roles: {{{roles}}}\n")) }
}

#[test]
fn a_worker_takes_tp_times_pp_gpus() {
    let sized = |row| with_row("sglang", "tp-size: 2, pp-size: 2", &format!("tp: 2, pp: 2, {row}"));
    expect(&sized("gpus-per-worker: 4"), "consistency", Pass, "");
    expect(
        &sized("gpus-per-worker: 2"),
        "consistency",
        Fail,
        "`gpus-per-worker=2`, but a worker with its parallel sizes takes 4",
    );
    let atom = |gpus| {
        let recipe = format!("roles: {{agg: {{gpus: {gpus}, args: {{pipeline-parallel-size: 4}}}}}}");
        with_row("atom", "", "tp: 1, pp: 4").recipe(&recipe)
    };
    expect(&atom(4), "consistency", Pass, "");
    expect(&atom(1), "consistency", Fail, "`roles.agg.gpus=1`");
}

#[test]
fn workers_fit_their_nodes() {
    let row = "prefill: {num-worker: 3, tp: 2}, decode: {num-worker: 1, tp: 2}";
    let on = |prefill, decode| {
        let roles =
            format!("prefill: {{nodes: {prefill}, args: {{tp: 2}}}}, decode: {{nodes: {decode}, args: {{tp: 2}}}}");
        disaggregated("dynamo-sglang", &roles, row)
    };
    expect(&on(2, "1"), "consistency", Pass, "");
    expect(&on(2, "colocate"), "consistency", Pass, "");
    expect(&on(1, "1"), "consistency", Fail, "need 6 GPUs, but with `roles.prefill.nodes=1` they have 4");
    expect(&on(1, "colocate"), "consistency", Fail, "need 8 GPUs");
    expect(&on(1, "1").and_recipe("resources: {gpus_per_node: 8}"), "consistency", Pass, "");
    expect(&with_row("sglang", "tp: 8", "tp: 8"), "consistency", Fail, "with `multinode=false` they have 4");
}

#[test]
fn the_context_holds_the_input_and_the_output() {
    let with = |tokens| with_row("vllm", &format!("max-model-len: {tokens}"), "isl: 8192, osl: 1024");
    expect(&with(9216), "consistency", Pass, "");
    expect(&with(8192), "consistency", Fail, "its requests need 9216 tokens");
}

#[test]
fn dynamo_is_pinned_to_a_commit_or_a_release() {
    for (dynamo, status) in [
        ("source: {rev: 0123abc}", Pass),
        ("source: {rev: v1.2.0}", Pass),
        ("source: {wheel: 1.6.0.dev20260101}", Pass),
        ("source: {rev: main, sha: 0123abc}", Pass),
        ("install: false, source: {rev: main}", Pass),
        ("top_of_tree: false, version: 1.2.1", Pass),
        ("source: {rev: main}", Fail),
        ("source: {rev: refs/pull/12/head}", Fail),
        ("source: {rev: 1.6-fixes}", Fail),
        ("source: {wheel: latest}", Fail),
        ("top_of_tree: true", Fail),
    ] {
        let submission = with_row("dynamo-vllm", "", "").and_recipe(&format!("dynamo: {{{dynamo}}}"));
        assert_eq!(result(&submission, "consistency").status, status, "{dynamo}");
    }
}

#[test]
fn the_newer_engines_have_their_own_sizes_and_settings() {
    let tokenspeed = |row| with_row("tokenspeed", "attn-tp-size: 2, ep-size: 2, kvstore-size: 8", row);
    expect(&tokenspeed("tp: 2, ep: 2"), "consistency", Pass, "");
    expect(&tokenspeed("tp: 2, ep: 2"), "unverified", Pass, "");
    expect(&tokenspeed("tp: 1, ep: 2"), "consistency", Fail, "`attn-tp-size=2`");
    expect(&tokenspeed("tp: 2, ep: 2"), "image", Fail, "no vLLM or SGLang entry");

    let row = "prefill: {tp: 1}, decode: {tp: 1}";
    let tilert =
        |decode| disaggregated("tilert", &format!("prefill: {{engine: vllm}}, decode: {{engine: {decode}}}"), row);
    expect(&tilert("tilert"), "consistency", Pass, "");
    expect(&tilert("vllm"), "consistency", Fail, "`roles.decode.engine=vllm`");
}

#[test]
fn what_was_never_seen_is_reported_and_not_read_as_something_else() {
    let speech = Submission::e2e("vllm", "agentic-speech", "stream-interval: 100", "");
    expect(&speech, "unverified", Warn, "the scenario `agentic-speech`");
    assert_ne!(result(&speech, "workload").status, Fail);
    expect(&with_row("vllm-turbo", "", ""), "unverified", Warn, "the engine `vllm-turbo`");
    expect(&with_row("vllm", "", "").and_recipe("engine: mocker"), "unverified", Warn, "the engine `mocker`");
    for (yaml, key) in [("warm_cache: true", "warm_cache"), ("dynamo: {source: {branch: x}}", "dynamo.source.branch")] {
        let submission = with_row("vllm", "", "").and_recipe(yaml);
        expect(&submission, "unverified", Warn, &format!("the recipe key `{key}`"));
        expect(&submission.merged().and_recipe("name: renamed"), "unverified", Pass, "");
    }
    let encoder = with_row("vllm", "", "").recipe("roles: {agg: {}, encode: {}}");
    expect(&encoder, "unverified", Warn, "`roles.encode`");
    assert_eq!(encoder.analysis().launches[0].servers.len(), 1);
}

#[test]
fn a_new_service_is_read_as_a_command() {
    let with = |command| with_row("vllm", "", "").and_recipe(&format!("services: [{{name: a, command: {command}}}]"));
    expect(&with("[tuner, --fast]"), "unverified", Warn, "the command `tuner`");
    expect(&with("[pip, install, vllm==0.1]"), "engine-patch", Fail, "installs `vllm`");
}

#[test]
fn an_agentic_launch_streams_at_least_every_60_tokens() {
    let with = |framework, scenario, args| Submission::e2e(framework, scenario, args, "");
    assert_ne!(result(&with("sglang", AGENTIC, "stream-interval: 60"), "workload").status, Fail);
    assert_ne!(result(&with("sglang", FIXED, "stream-interval: 100"), "workload").status, Fail);
    expect(&with("sglang", AGENTIC, "stream-interval: 61"), "workload", Fail, "at least every 60 tokens");
    let rerun = with("trt", AGENTIC, "stream_interval: 100").merged().and_recipe("name: renamed");
    expect(&rerun, "workload", Fail, "`stream_interval=100`");
}

#[test]
fn a_recipe_leaves_the_replay_as_it_is() {
    for (benchmark, status) in [
        ("env: {DURATION: 3600, AIPERF_MAX_CONTEXT_LENGTH: 65536, HF_HOME: /x}", Pass),
        ("env: {DURATION: 600}", Fail),
        ("env: {AIPERF_MAX_CONTEXT_LENGTH: 32768}", Fail),
        ("env: {TRACES: short}", Warn),
        ("command: bash /infmax-workspace/benchmarks/srt_agentic.sh", Pass),
        ("command: bash /configs/own_client.sh", Warn),
    ] {
        let submission = Submission::e2e("vllm", AGENTIC, "max-model-len: 65536", "");
        assert_eq!(
            result(&submission.and_recipe(&format!("benchmark: {{{benchmark}}}")), "workload").status,
            status,
            "{benchmark}"
        );
    }
}

#[test]
fn the_changelog_mentions_what_changes_the_meaning_of_a_result() {
    const LOG: &str = "inferencex-e2e/perf-changelog.yaml";
    let before = "kv-cache-dtype: fp8_e4m3, speculative-algorithm: EAGLE";
    let changed = |args: &str, description| {
        let old = changelog_entry("old", "1", "");
        let new = changelog_entry(KEY, "7", "").replace("Tune it.", description);
        let main = Submission::e2e("sglang", FIXED, before, "").merged().on_main(LOG, &old);
        main.recipe(&format!("roles: {{agg: {{args: {{{args}}}}}}}")).changing(LOG, &(old + &new))
    };
    let wider = before.replace("fp8_e4m3", "bf16");
    expect(&changed(&wider, "Tune m1-fp8-gb200"), "changelog", Warn, "KV-cache dtype from `fp8_e4m3` to `bfloat16`");
    expect(&changed(&wider, "Use a BF16 KV cache"), "changelog", Pass, "");
    expect(&changed("kv-cache-dtype: fp8_e4m3", "Tune it"), "changelog", Warn, "method from `mtp` to the default");
    expect(&changed(&format!("{before}, quantization: fp8"), "Tune it"), "changelog", Warn, "quantisation");
    expect(&changed(&before.replace("EAGLE", "NEXTN"), "Tune it"), "changelog", Pass, "");

    let swapped = |description| {
        let same = changed(before, description);
        same.clone().changing(&same.master_path(), &same.master().replace("Model-One", "Model-One-V2"))
    };
    expect(&swapped("Tune it"), "changelog", Warn, "its checkpoint");
    expect(&swapped("Run Model-One-V2"), "changelog", Pass, "");
}

#[test]
fn online_quantisation_must_spare_the_whole_draft() {
    for (excluded, status) in [
        (r#"["lm_head", "model.layers.78.*"]"#, Pass),
        (r#"["model.layers.7[0-8].*"]"#, Pass),
        (r#"["model.layers.7[0-7].*"]"#, Fail),
        (r#"["model.layers.78.mlp.*expert*"]"#, Fail),
        ("[]", Fail),
        (r#"["re:.*"]"#, Warn),
    ] {
        let args = format!(
            r#"method: mtp, online_quant_config: '{{"global_quant_config": "ptpc_fp8", "exclude_layer": {excluded}}}'"#
        );
        let unknown = Submission::e2e("atom", FIXED, &args, "");
        let known =
            unknown.clone().changing(&unknown.master_path(), &unknown.master().replace("prefix: m1", "prefix: glm5.2"));
        assert_eq!([&known, &unknown].map(|own| result(own, "draft-precision").status), [status, Warn], "{excluded}");
    }
}

#[test]
fn a_draft_format_that_converts_nothing_passes_and_the_named_conversions_fail() {
    let with =
        |args: &str, env| Submission::e2e("sglang", FIXED, &format!("speculative-algorithm: EAGLE, {args}"), env);
    for (args, env, status) in [
        ("speculative-draft-model-quantization: modelopt_mixed", "", Pass),
        ("quantization: modelopt_fp4, speculative-draft-model-quantization: modelopt_fp4", "", Pass),
        ("speculative-draft-model-quantization: quark_mxfp4", "", Fail),
        ("", "SGLANG_GLM_NEXTN_MOE_PTPC: 1", Fail),
    ] {
        assert_eq!(result(&with(args, env), "draft-precision").status, status, "{args} {env}");
    }
}
