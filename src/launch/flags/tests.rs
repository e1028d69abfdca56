use itertools::Itertools;
use proptest::prelude::*;

use super::*;
use crate::launch::Settings;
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
        (Engine::Trtllm, "--tp_size", "tensor_parallel_size"),
        (Engine::Atom, "--kv_cache_dtype", "kv-cache-dtype"),
        (Engine::Vllm, "VLLM_ROCM_*", "VLLM_ROCM_*"),
    ];
    names.iter().for_each(|(engine, typed, name)| assert_eq!(canonical(*engine, typed), *name));
}

#[test]
fn yaml_keys_keep_their_lines() {
    let text = "tp_size: 8\nno-warmup: true\nno-other: false\nbs: [1, 2]\nloader: '{\"a\": 1}'\nmoe:\n  backend: x\n";
    let settings = from_yaml(Engine::Sglang, &yaml::parse("r.yaml", text).unwrap(), &Location::new("r.yaml", 1));
    assert_eq!(shown(&settings), "tensor-parallel-size=8 warmup=false bs=1 2 loader.a=1 moe.backend=x");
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
    assert!(same_value(Engine::Sglang, "speculative-algorithm", "nextn", "EAGLE"));
    assert!(!same_value(Engine::Sglang, "speculative-algorithm", "EAGLE3", "EAGLE"));
    assert!(same_value(Engine::Vllm, "data-parallel-size", "4", "8"));
    assert!(same_value(Engine::Vllm, "gpu-memory-utilization", "0.90", ".9"));
    assert!(same_checkpoint("/models/M-FP8/", "org/M-FP8") && !same_checkpoint("other/M-FP8", "org/M-FP8"));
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
