use itertools::Itertools;
use proptest::prelude::*;

use super::*;
use crate::launch::{Role, Server, Setting, Settings};
use crate::policy::{FlagClass, Policy, Profile};
use crate::syntax::{Location, Value, Word, yaml};

fn words<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> Vec<Word> {
    let word = |text: &str| Word {
        value: if text.contains('$') { Value::Unknown(text.to_owned()) } else { Value::Known(text.to_owned()) },
        at: Location::new("run.sh", 1),
    };
    texts.into_iter().map(|text| word(text.as_ref())).collect()
}

fn shown(settings: &Settings) -> String {
    let mark = |value: &Value| if value.known().is_some() { "=" } else { "~" };
    settings.iter().map(|setting| format!("{}{}{}", setting.name, mark(&setting.value), setting.value)).join(" ")
}

fn read(engine: Engine, line: &str) -> String {
    let (settings, unread) = from_argv(engine, &words(shlex::split(line).unwrap()));
    std::iter::once(shown(&settings)).chain(unread.iter().map(|word| word.text().to_owned())).join(" | ")
}

#[test]
fn vllm_spellings_become_one() {
    assert_eq!(
        read(Engine::Vllm, "--trust-remote-code org/m -tp=8 -ep -O3 --no-enable_prefix_caching --kv-cache-dtype fp8"),
        "trust-remote-code=true model=org/m tensor-parallel-size=8 enable-expert-parallel=true optimization-level=3 \
         enable-prefix-caching=false kv-cache-dtype=fp8"
    );
    assert_eq!(
        read(Engine::Vllm, "m --attention_config.indexer_kv_dtype fp8 -ac.backend X --spec-method mtp -cc.ops+ a,b"),
        "model=m attention-config.indexer_kv_dtype=fp8 attention-backend=X speculative-config.method=mtp \
         compilation-config.ops=[\"a\",\"b\"]"
    );
}

#[test]
fn json_is_replaced_whole_and_dotted_flags_win() {
    assert_eq!(read(Engine::Vllm, r#"-sc '{"a":1}' -sc '{"b":{"c":[1, 2]}}'"#), "speculative-config.b.c=[1,2]");
    assert_eq!(read(Engine::Vllm, r#"-sc.a 1 -sc '{"b":2}'"#), "speculative-config.a=1");
    assert_eq!(
        read(Engine::Vllm, r#"--attention-backend X -ac '{"b":2}'"#),
        "attention-backend=X attention-config.b=2"
    );
}

#[test]
fn unknown_segments_in_json_leave_the_other_keys_known() {
    assert_eq!(
        read(Engine::Vllm, r#"-sc '{"method":"mtp","model":"${DIR}/d","k":$(calc "x")}'"#),
        r#"speculative-config.method=mtp speculative-config.model~${DIR}/d speculative-config.k~$(calc "x")"#
    );
    assert_eq!(
        read(Engine::Vllm, r#"-sc '{"a":1, ${MORE}, "b":2}'"#),
        r#"speculative-config.a=1 speculative-config.b=2 | {"a":1, ${MORE}, "b":2}"#
    );
}

#[test]
fn unknown_words_are_values_only_where_a_value_is_due() {
    assert_eq!(
        read(
            Engine::Sglang,
            "--tp '${TP}' '${A}' --enable-metrics '${B}' --chunked-prefill-size -1 --cuda-graph-bs 1 2"
        ),
        "tensor-parallel-size~${TP} enable-metrics=true chunked-prefill-size=-1 cuda-graph-bs=1 2 | ${A} | ${B}"
    );
}

#[test]
fn each_engine_has_its_own_names() {
    let names = [
        (Engine::Sglang, "--speculative-algo", "speculative-algorithm"),
        (Engine::Sglang, "--nsa-decode-backend", "dsa-decode-backend"),
        (Engine::Sglang, "--model", "model"),
        (Engine::Sglang, "--kv_cache_dtype", "kv_cache_dtype"),
        (Engine::Sglang, "--speculative-num", "speculative-num"),
        (Engine::Sglang, "--ep-dispatch", "ep-dispatch-algorithm"),
        (Engine::Sglang, "--max-running-request", "max-running-requests"),
        (Engine::Sglang, "--attention-data-parallel-size", "attn-dp-size"),
        (Engine::Vllm, "--hf_over.head_dim", "hf-overrides.head_dim"),
        (Engine::Trtllm, "--max_batch", "max_batch"),
        (Engine::Trtllm, "--tp_size", "tensor_parallel_size"),
        (Engine::Atom, "--kv_cache_dtype", "kv-cache-dtype"),
        (Engine::Vllm, "VLLM_ROCM_*", "VLLM_ROCM_*"),
    ];
    names.iter().for_each(|(engine, typed, name)| assert_eq!(canonical(*engine, typed), *name));
}

#[test]
fn yaml_keys_keep_their_lines() {
    let text = "tp_size: 8\nno-zoom: true\nno-other: false\nbs: [1, 2]\nloader: '{\"a\": 1}'\nmoe:\n  backend: x\n";
    let settings = from_yaml(Engine::Sglang, &yaml::parse("r.yaml", text).unwrap(), &Location::new("r.yaml", 1));
    assert_eq!(shown(&settings), "tensor-parallel-size=8 zoom=false bs=1 2 loader.a=1 moe.backend=x");
    assert_eq!(settings.get("moe.backend").unwrap().at.line, 7);
}

#[test]
fn the_policy_overrides_classes_by_its_most_specific_pattern() {
    let mut policy = Policy::builtin(Profile::Flat);
    let major = |policy: &Policy, name| class(Engine::Vllm, name, policy) == FlagClass::Major;
    assert!(major(&policy, "attention-config.mla_prefill_backend") && major(&policy, "data-parallel-size"));
    assert!(!major(&policy, "speculative-config.num_speculative_tokens") && !major(&policy, "all2all-backend"));
    policy.flag_classes = [
        ("VLLM_ROCM_*".to_owned(), FlagClass::Tuning),
        ("VLLM_ROCM_USE_AITER".to_owned(), FlagClass::Major),
        ("--compilation_config".to_owned(), FlagClass::Major),
    ]
    .into();
    assert!(major(&policy, "VLLM_ROCM_USE_AITER") && major(&policy, "compilation-config.mode"));
    assert!(!major(&policy, "VLLM_ROCM_USE_AITER_MHA"));
}

#[test]
fn defaults_and_equal_values() {
    let default = |name, value| is_default(Engine::Vllm, name, value);
    assert!(default("kv-cache-dtype", "auto") && default("data-parallel-size", "1"));
    assert!(default("VLLM_ROCM_USE_AITER_MHA", "True") && default("VLLM_ROCM_USE_AITER", "0"));
    assert!(!default("VLLM_ROCM_USE_AITER_MHA", "0") && !default("moe-backend", "triton"));
    assert!(default("VLLM_ROCM_USE_AITER_CUSTOM_AR", "1") && !default("VLLM_ROCM_QUICK_REDUCE_CAST_BF16_TO_FP16", "0"));
    let reduce = |value| is_default(Engine::Sglang, "ROCM_QUICK_REDUCE_QUANTIZATION", value);
    assert!(
        reduce("INT8") && reduce("NONE") && !reduce("INT4") && is_default(Engine::Sglang, "SGLANG_USE_AITER_AG", "1")
    );
    assert!(same_value(Engine::Vllm, "moe-backend", "flashinfer-trtllm", "FLASHINFER_TRTLLM"));
    assert!(same_value(Engine::Vllm, "speculative-config.method", "longcat_flash_mtp", "mtp"));
    assert!(same_value(Engine::Sglang, "speculative-algorithm", "nextn", "EAGLE"));
    assert!(!same_value(Engine::Sglang, "speculative-algorithm", "EAGLE3", "EAGLE"));
    assert!(same_value(Engine::Vllm, "data-parallel-size", "4", "8"));
    assert!(same_value(Engine::Vllm, "gpu-memory-utilization", "0.90", ".9"));
    assert!(same_checkpoint("/models/M-FP8/", "org/M-FP8") && !same_checkpoint("other/M-FP8", "org/M-FP8"));
}

fn with_file(engine: Engine, line: &str, file: &str) -> Settings {
    let read_file = |_: &Setting| Some(from_yaml(engine, &yaml::parse("c", file).unwrap(), &Location::new("c", 1)));
    from_command(engine, &words(shlex::split(line).unwrap()), read_file).0
}

#[test]
fn a_flag_replaces_the_whole_value_from_a_config_file() {
    let file = "speculative-config: {method: mtp, rejection_sample_method: synthetic}\n";
    assert_eq!(
        shown(&with_file(Engine::Vllm, r#"-sc '{"method": "ngram"}' --config c"#, file)),
        "speculative-config.method=ngram config=c"
    );
    let merged = with_file(Engine::Vllm, "--config c --spec-tokens 3", file);
    assert_eq!(merged.known("speculative-config.rejection_sample_method"), Some("synthetic"));
}

#[test]
fn trt_llm_applies_set_last_and_exports_its_env_overrides() {
    let line = "m --set max_batch_size=4 --set 'moe_config={backend: X}' --set=env_overrides.B=2 --max_batch_size 8 --config c";
    let args = with_file(Engine::Trtllm, line, "moe_config: {max_num_tokens: 9}\nenv_overrides: {A: '1'}\n");
    let at = Location::new("run.sh", 1);
    let env = [Setting::known("A", "0", at.clone())].into_iter().collect();
    let mut server = Server {
        engine: Engine::Trtllm,
        role: Role::Aggregated,
        at,
        args,
        env,
        unread: Vec::new(),
        wrappers: Vec::new(),
    };
    move_variables(&mut server);
    assert_eq!(
        shown(&server.args),
        "moe_config.max_num_tokens=9 model=m max_batch_size=4 config=c moe_config.backend=X"
    );
    assert_eq!(shown(&server.env), "A=1 B=2");
    assert_eq!(read(Engine::Trtllm, "m --set '${PAIR}'"), "model=m | ${PAIR}");
}

#[test]
fn sglang_takes_the_checkpoint_as_its_first_word() {
    assert_eq!(read(Engine::Sglang, "org/m --cuda-graph-bs 1 2"), "model=org/m cuda-graph-bs=1 2");
    assert_eq!(read(Engine::Sglang, "'${FLAGS}' --model-path org/m"), "model=org/m | ${FLAGS}");
}

#[test]
fn the_name_and_the_value_give_the_class() {
    use Engine::{Atom, Sglang, Trtllm, Vllm};
    for (engine, setting, expected) in [
        (Sglang, "mem-fraction-static=${FRACTION}", "tuning"),
        (Sglang, "speculative-accept-threshold-acc=1", "tuning"),
        (Sglang, "speculative-accept-threshold-acc=0", "relaxes-acceptance"),
        (Sglang, "SGLANG_SIMULATE_ACC_LEN=0", "tuning"),
        (Vllm, "SGLANG_SIMULATE_ACC_LEN=3", "unclear"),
        (Sglang, "disaggregation-transfer-backend=fake", "skips-phase"),
        (Sglang, "load-format=fastsafetensors", "tuning"),
        (Sglang, "load-format=${FORMAT}", "unclear"),
        (Sglang, "kv-cache-dtype=fp8_e4m3", "common-precision"),
        (Sglang, "kv-cache-dtype=fp4_e2m1", "lowers-precision"),
        (Sglang, "SGLANG_NEW_KNOB=1", "none"),
        (Sglang, "SGLANG_OWL_INDEX_TOPK_FREQ=4", "skips-indexer"),
        (Vllm, "worker-cls=auto", "tuning"),
        (Vllm, "worker-cls=fast.Worker", "loads-code"),
        (Vllm, "compilation-config=${JSON}", "unclear"),
        (
            Vllm,
            r#"kv-transfer-config.kv_connector_extra_config.connectors=[{"kv_connector":"DecodeBenchConnector"}]"#,
            "skips-phase",
        ),
        (Vllm, "NCCL_NEW_KNOB=1", "tuning"),
        (Vllm, "AITER_SKIP_EXPERTS=1", "unclear"),
        (Trtllm, "sparse_attention_config.algorithm=dsa", "picks-kernel"),
        (Trtllm, "sparse_attention_config.algorithm=rocket", "drops-context"),
        (Atom, "ATOM_LOADER_STRICT_COVERAGE=false", "may-skip-work"),
    ] {
        let (name, value) = setting.split_once('=').unwrap();
        let Word { value, at } = words([value]).remove(0);
        let class = serde_json::to_value(classify(engine, &Setting::new(name, value, at))).unwrap();
        assert_eq!(class.as_str().unwrap_or("none"), expected, "{setting}");
    }
}

#[test]
fn a_misspelt_name_has_a_nearest_one() {
    assert_eq!(nearest(Engine::Sglang, "kv-cahce-dtype"), Some("kv-cache-dtype"));
    assert_eq!(nearest(Engine::Sglang, "kv_cache_dtype"), Some("kv-cache-dtype"));
    assert_eq!(nearest(Engine::Vllm, "VLLM_ROCM_USE_AITTER"), Some("VLLM_ROCM_USE_AITER"));
    assert_eq!(nearest(Engine::Vllm, "turbo"), None);
}

#[test]
fn every_alias_and_speculative_setting_is_listed() {
    for engine in [
        Engine::Vllm,
        Engine::Sglang,
        Engine::Trtllm,
        Engine::Atom,
        Engine::Tokenspeed,
        Engine::Tilert,
        Engine::VllmOmni,
        Engine::Other,
    ] {
        let catalog = Catalog::of(engine);
        let pins = catalog.speculation.pins.iter().map(|pin| &pin.setting);
        for name in catalog.aliases.values().chain(pins).chain(&catalog.speculation.method) {
            assert!(catalog.entry(name).is_some(), "{engine:?} lacks {name}");
        }
    }
}

proptest! {
    #![proptest_config(crate::syntax::seeded(256))]

    #[test]
    fn spelling_does_not_change_the_settings(
        pairs in prop::collection::btree_map("[a-z]{3}_[a-z]{3}", "[a-z][a-z0-9]{0,5}", 1..5),
        attached: bool,
        underscores: bool,
    ) {
        let whole = ["--speculative-config".to_owned(), serde_json::to_string(&pairs).unwrap()];
        let flag = if underscores { "--speculative_config" } else { "-sc" };
        let dotted = pairs.iter().flat_map(|(key, value)| match attached {
            true => vec![format!("{flag}.{key}={value}")],
            false => vec![format!("{flag}.{key}"), value.clone()],
        });
        prop_assert_eq!(from_argv(Engine::Vllm, &words(whole)), from_argv(Engine::Vllm, &words(dotted)));
    }

    #[test]
    fn any_words_give_canonical_names(texts in prop::collection::vec(r#"(-{0,2}[a-z_.=é]{0,6}|\{[$"{}()\[\]:,a1é\\]{0,16})"#, 0..8)) {
        for engine in [Engine::Vllm, Engine::Sglang, Engine::Trtllm, Engine::Atom, Engine::Other] {
            let (settings, _) = from_argv(engine, &words(&texts));
            for setting in settings.iter().filter(|setting| !setting.name.starts_with("no") && !setting.name.starts_with('-')) {
                prop_assert_eq!(&canonical(engine, &setting.name), &setting.name);
            }
        }
    }
}
