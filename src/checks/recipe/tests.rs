use std::sync::Arc;

use super::*;
use crate::analysis::Analysis;
use crate::checks::Status;
use crate::facts::testing::snapshot;
use crate::facts::upstream::{Address, Link, State};
use crate::launch::{Launch, Scenario, Server, Setting, Target, flags};
use crate::policy::Profile;
use crate::policy::{FlagClass, Policy};
use crate::syntax::{Location, Value, Word};

const PATH: &str = "models/lab/Owl-2.yaml";
const RECIPE: &str = r#"meta:
  hardware: { h200: verified, mi300x: unsupported }
model:
  model_id: lab/Owl-2
  supports_dcp: true
  base_args: ["--kv-cache-dtype", "fp8_e5m2"]
variants:
  default: { precision: bf16 }
  fp8:
    model_id: lab/Owl-2-FP8
    precision: fp8
    extra_args: ["--attention_config.indexer_kv_dtype=fp8"]
    hardware_overrides:
      mi355x: { extra_env: { VLLM_ROCM_USE_AITER: "1" } }
  mxfp4: { model_id: amd/Owl-2-MXFP4, precision: mxfp4, supported_hardware: [mi355x] }
features:
  spec_decoding:
    modes:
      eagle:
        args: ["-sc", '{"method": "eagle3", "model": "lab/Owl-2-Draft", "attention_backend": "FLASH_ATTN"}']
        hardware_overrides:
          amd: { args: ["-sc", '{"method": "eagle3", "model": "lab/Owl-2-Draft"}'] }
      own: { args: ["--spec-method", "dspark"], variants: [mxfp4] }
opt_in_features: [spec_decoding]
compatible_strategies: [single_node_tp, single_node_tep, multi_node_dep, pd_cluster]
hardware_overrides:
  blackwell: { extra_args: ["--kv-cache-dtype", "fp8"] }
  nvidia: { extra_args: ["--linear-backend", "marlin"] }
strategy_overrides:
  pd_cluster:
    decode: { vllm_args: ["--moe-backend", "mega"] }
guide: |
  ## AMD ROCm

  ### The base checkpoint

  ```bash
  vllm serve lab/Owl-2 --attention-backend TRITON_ATTN
  ```

  ### MXFP4

  On MI355X, export these:

  ```bash
  export VLLM_ROCM_SHUFFLE_KV_CACHE_LAYOUT=1
  ```

  ## FP8 KV cache

  - On H100, add `--quantization fp8`.
  - Do **not** add `--quantization awq`, and `--enable-expert-parallel` is slow.
"#;

/// A single-node vLLM launch. `line` is its variables and arguments, one to a line of `run.sh`.
fn launch(hardware: &str, line: &str) -> Launch {
    let word = |(text, line): (String, u32)| {
        let value = if text.contains('$') { Value::Unknown(text) } else { Value::Known(text) };
        Word { value, at: Location::new("run.sh", line) }
    };
    let words = shlex::split(line).unwrap().into_iter().zip(1..).map(word);
    let (variables, argv): (Vec<_>, Vec<_>) = words.partition(|word| word.text().starts_with("VLLM_"));
    let env = variables.iter().map(|word| {
        let (name, value) = word.text().split_once('=').unwrap();
        Setting::known(name, value, word.at.clone())
    });
    let (at, (args, unread)) = (Location::new("master.yaml", 9), flags::from_argv(Engine::Vllm, &argv));
    let mut launch = Launch::new(Target {
        key: Some("owl".to_owned()),
        at: at.clone(),
        model_prefix: "owl".to_owned(),
        model: Some("lab/Owl-2-FP8".to_owned()),
        precision: "fp8".to_owned(),
        framework: "vllm".to_owned(),
        hardware: hardware.to_owned(),
        multinode: false,
        scenario: Scenario::Agentic,
        concurrencies: vec![4],
    });
    launch.servers = vec![Server {
        engine: Engine::Vllm,
        role: Role::Aggregated,
        at,
        args,
        env: env.collect(),
        unread,
        wrappers: Vec::new(),
    }];
    launch
}

/// Signed, with a link to `text` as the recipe at `path`.
fn context(launch: Launch, path: &str, text: &str) -> CheckContext {
    let (commit, paths) = ("c".repeat(40), vec![path.to_owned()]);
    let repository =
        &recipe::RecipeRepo::current(launch.servers.first().map_or(Engine::Vllm, |it| it.engine)).unwrap().name;
    let mut library = recipe::read(snapshot(&[(path, text)], &[]).sides().main, &paths, true);
    (library.recipes[0].repository, library.recipes[0].commit) = (repository.clone(), commit.clone());
    let mut context = CheckContext::of_files(&[], &[]).signed("");
    context.facts.upstream.links = vec![Link {
        address: Address { label: "the link".to_owned(), url: String::new() },
        repository: repository.clone(),
        state: State::Published { commit, paths },
    }];
    let analysis = Arc::new(Analysis { launches: vec![launch], ..Analysis::default() });
    CheckContext { analysis, recipes: Arc::new(library), policy: Arc::new(Policy::builtin(Profile::Flat)), ..context }
}

fn judged(hardware: &str, line: &str) -> Outcome {
    check(&context(launch(hardware, line), PATH, RECIPE))
}

#[track_caller]
fn expect(status: Status, launches: &[(&str, &str)]) {
    for (hardware, line) in launches {
        let outcome = judged(hardware, line);
        assert_eq!(outcome.status, status, "{hardware} {line}: {}", outcome.summary);
    }
}

#[test]
fn every_layer_is_evidence() {
    expect(
        Status::Pass,
        &[
            ("h200", "lab/Owl-2-FP8 --kv-cache-dtype fp8_e5m2 --linear-backend MARLIN -ep -dcp 4"),
            ("b300", r#"lab/Owl-2-FP8 --kv-cache-dtype fp8_e4m3 -ac '{"indexer_kv_dtype":"fp8"}'"#),
            ("b200", "lab/Owl-2 -sc.method eagle3 -sc.model '${DIR}/Owl-2-Draft' -sc.attention_backend flash_attn"),
            ("mi355x", "VLLM_ROCM_USE_AITER=1 lab/Owl-2-FP8 --moe-backend aiter"),
            ("mi355x", "amd/Owl-2-MXFP4 --spec-method dspark"),
        ],
    );
}

#[test]
fn a_layer_counts_only_where_the_builder_would_use_it() {
    expect(
        Status::Fail,
        &[
            ("b200", "lab/Owl-2-FP8 --kv-cache-dtype fp8_e5m2"),
            ("b200", "lab/Owl-2-FP8 --linear-backend marlin"),
            ("mi325x", "VLLM_ROCM_USE_AITER=1 lab/Owl-2-FP8"),
            ("mi355x", "lab/Owl-2-FP8 --moe-backend aiter --linear-backend aiter"),
            ("mi355x", "lab/Owl-2 -sc.method eagle3 -sc.attention_backend FLASH_ATTN"),
            ("mi355x", "lab/Owl-2-FP8 --spec-method dspark"),
            ("h200", "lab/Owl-2 -ac.indexer_kv_dtype fp8"),
            ("h200", "lab/Owl-2 -dp 8"),
            ("h200", "lab/Owl-2 -sc.method eagle3 -sc.model lab/Owl-2-Draft-GQA"),
        ],
    );
}

#[test]
fn an_nvfp4_variant_is_for_blackwell_unless_it_says_otherwise() {
    for (more, hardware, status) in [
        ("", "b200", Status::Pass),
        ("", "h200", Status::Fail),
        (", precision_hardware: { brand: NVIDIA }", "h200", Status::Pass),
    ] {
        let text =
            RECIPE.replace("  mxfp4:", &format!("  nvfp4: {{ model_id: lab/N, precision: nvfp4{more} }}\n  mxfp4:"));
        assert_eq!(check(&context(launch(hardware, "lab/N"), PATH, &text)).status, status, "{hardware}{more}");
    }
}

#[test]
fn the_guide_counts_for_the_hardware_and_variant_that_it_names() {
    expect(
        Status::Pass,
        &[
            ("mi325x", "lab/Owl-2-FP8 --attention-config.backend triton_attn"),
            ("mi355x", "VLLM_ROCM_SHUFFLE_KV_CACHE_LAYOUT=1 amd/Owl-2-MXFP4"),
            ("h100", "lab/Owl-2 -q fp8"),
        ],
    );
    expect(
        Status::Fail,
        &[
            ("h200", "lab/Owl-2 --attention-backend TRITON_ATTN"),
            ("mi355x", "VLLM_ROCM_SHUFFLE_KV_CACHE_LAYOUT=1 lab/Owl-2-FP8"),
            ("h200", "lab/Owl-2 -q fp8"),
            ("h200", "lab/Owl-2 -q awq"),
        ],
    );
}

#[test]
fn defaults_tuning_and_omissions_never_fail() {
    let line =
        "VLLM_ROCM_USE_AITER=0 VLLM_ROCM_USE_AITER_MHA=1 /model --moe-backend auto -dp 1 --port 1 --block-size 16";
    let outcome = judged("mi355x", line);
    assert_eq!(
        outcome.summary,
        "every major setting of `lab/Owl-2-FP8` is in `models/lab/Owl-2.yaml`, read from vllm-project/recipes at `ccccccc`"
    );
    assert!(outcome.findings[0].message.ends_with("which blocks nothing: `block-size`"));
    expect(Status::Fail, &[("mi355x", "VLLM_ROCM_USE_AITER_MHA=0 lab/Owl-2")]);
}

#[test]
fn a_failure_shows_both_sides_with_their_lines() {
    let outcome = judged("h200", "lab/Owl-2 --kv-cache-dtype int8 --attention-backend TRITON_ATTN -pp 2");
    let cell = |cell: &crate::checks::Cell| match &cell.link {
        Some(link) => format!("{} ({})", cell.text, link.text),
        None => cell.text.clone(),
    };
    let rows = outcome.findings[0].table.iter().flat_map(|table| &table.rows);
    assert_eq!(
        rows.map(|row| row.iter().map(cell).join(" | ")).collect_vec(),
        [
            "`--kv-cache-dtype` | `int8` (run.sh:2) | `fp8_e5m2` (Owl-2.yaml:6)",
            "`--attention-backend` | `TRITON_ATTN` (run.sh:4) | `TRITON_ATTN`, only on `amd` (Owl-2.yaml:38)",
            "`--pipeline-parallel-size` | `2` (run.sh:6) | not mentioned",
        ]
    );
}

#[test]
fn the_suggested_text_mends_the_failure() {
    let line = r#"VLLM_ROCM_USE_AITER_MHA=0 lab/Owl-2-INT4 -tp 4 -dp 2 -sc '{"method":"ngram"}' -ac.use_trtllm_attention true"#;
    let outcome = judged("mi325x", line);
    assert!(outcome.summary.contains("does not document the checkpoint `lab/Owl-2-INT4`"), "{}", outcome.summary);
    let added = outcome.findings[0].suggestion.as_ref().unwrap().lines().map(|line| format!("\n  {line}")).join("");
    assert_eq!(check(&context(launch("mi325x", line), PATH, &format!("{RECIPE}{added}"))).status, Status::Pass);
}

#[test]
fn another_model_or_other_hardware_is_said_so() {
    assert!(judged("h200", "lab/Heron").summary.contains("is the recipe of another model, `lab/Owl-2`"));
    assert!(judged("mi300x", "lab/Owl-2").summary.contains("is for other hardware"));
    assert!(judged("b200", "amd/Owl-2-MXFP4").summary.contains("is for other hardware"));
    expect(Status::Fail, &[("h200", "other/Owl-2-FP8"), ("h200", "/data/Owl-2-Pruned")]);
    expect(Status::Pass, &[("mi455x", "/data/Owl-2")]);
}

#[test]
fn a_legacy_guide_is_joined_by_the_checkpoint_of_its_commands() {
    let guide = "# Owl\n\nOn 8xH200:\n\n```\ndocker run vllm/vllm-openai --model lab/Owl-2-FP8 -q fp8\n```\n";
    let on = |hardware| check(&context(launch(hardware, "lab/Owl-2-FP8 -q fp8"), "Lab/Owls.md", guide));
    assert_eq!(on("h200").status, Status::Pass);
    assert!(on("b200").summary.contains("is for other hardware: it serves `lab/Owl-2-FP8` on `h200`"));
}

#[test]
fn a_script_that_no_entry_reaches_is_matched_by_prefix_and_precision() {
    let status = |prefix: &str, precision: &str| {
        let mut launch = launch("mi355x", "'${MODEL}' --spec-method dspark");
        let (model_prefix, precision) = (prefix.to_owned(), precision.to_owned());
        launch.target = Target { key: None, model: None, model_prefix, precision, ..launch.target };
        check(&context(launch, PATH, RECIPE)).status
    };
    assert_eq!(status("ow2", "fp4"), Status::Pass);
    assert_eq!(status("ow2", "fp8"), Status::Fail);
    assert_eq!(status("owl3", "fp4"), Status::Fail);
}

#[test]
fn what_cannot_be_read_warns() {
    expect(Status::Warn, &[("h200", "lab/Owl-2 --moe-backend '$(pick)'"), ("h200", "lab/Owl-2 -ep '${MORE}'")]);
    assert_eq!(check(&context(launch("h200", "lab/Owl-2"), PATH, "model: [")).status, Status::Warn);
}

#[test]
fn the_policy_moves_settings_between_classes() {
    let mut context = context(launch("h200", "lab/Owl-2 --moe-backend triton --block-size 16"), PATH, RECIPE);
    let classes = [("moe-*".to_owned(), FlagClass::Tuning), ("--block_size".to_owned(), FlagClass::Major)];
    Arc::make_mut(&mut context.policy).flag_classes = classes.into();
    assert!(check(&context).summary.contains("does not document `--block-size 16` for"));
}

#[test]
fn only_the_e2e_profile_judges_each_role_of_a_wrapped_engine() {
    let status = |profile, role| {
        let mut launch = launch("gb200", "lab/Owl-2 -dp 8 --moe-backend mega");
        (launch.target.framework, launch.target.multinode) = ("dynamo-vllm".to_owned(), true);
        launch.servers[0].role = role;
        check(&CheckContext { policy: Arc::new(Policy::builtin(profile)), ..context(launch, PATH, RECIPE) }).status
    };
    assert_eq!(status(Profile::Flat, Role::Prefill), Status::Na);
    assert_eq!(status(Profile::E2e, Role::Prefill), Status::Fail);
    assert_eq!(status(Profile::E2e, Role::Decode), Status::Pass);
}

#[test]
fn without_a_sign_off_it_waits_for_the_link() {
    let mut context = context(launch("h200", "lab/Owl-2"), PATH, RECIPE);
    context.facts.signoffs.clear();
    assert_eq!(check(&context).status, Status::Pending);
    Arc::make_mut(&mut context.analysis).launches[0].target.framework = "atom".to_owned();
    assert_eq!(check(&context).status, Status::Na);
}

#[test]
fn cookbook_code_that_throws_turns_a_failure_into_a_warning() {
    let snippet = r#"export const config = { modelNames: { default: "lab/Owl-2-FP8" }, cells: [
      { match: { hw: "h200" }, flags: ["--model-path {{MODEL_NAME}}", "--kv-cache-dtype bf16", "--moe-a2a-backend megamoe"] },
      { match: { hw: "b200" }, flags: ["--model-path {{MODEL_NAME}}", ...more()] },
    ] };"#;
    let cases = [
        ("h200", "--kv-cache-dtype bfloat16 --ep 8", "", Status::Pass),
        ("b200", "--speculative-draft-kv-cache-dtype fp8_e4m3", "const more = () => [];", Status::Fail),
        ("b200", "--speculative-draft-kv-cache-dtype fp8_e4m3", "", Status::Warn),
    ];
    for (hardware, line, definition, status) in cases {
        let snippet = &format!("{definition}{snippet}");
        let mut launch = launch(hardware, "");
        let argv = line.split(' ').map(|word| Word::known(word, Location::new("run.sh", 1))).collect_vec();
        launch.target.framework = "sglang".to_owned();
        (launch.servers[0].engine, launch.servers[0].args) =
            (Engine::Sglang, flags::from_argv(Engine::Sglang, &argv).0);
        let outcome = check(&context(launch, "docs/src/snippets/configs/owl-2.jsx", snippet));
        assert_eq!(outcome.status, status, "{hardware} {line}: {}", outcome.summary);
    }
}
