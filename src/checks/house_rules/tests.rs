use super::*;
use crate::checks::Status::{self, Fail, Na, Pass, Warn};
use crate::policy::POLICY_PATHS;

const MASTER: &str = "configs/gpu-master.yaml";
const SCRIPT: &str = "benchmarks/single_node/fixed_seq_len/heron_fp8_b200.sh";
const ENTRY: &str = "\
heron-vllm:
  model: lab/Heron-70B
  model-prefix: heron
  precision: fp8
  framework: vllm
  runner: b200
  scenarios:
    fixed-seq-len: [{isl: 8192, osl: 1024, search-space: [{tp: 8, conc-list: [4]}]}]
";

fn judged(rule: &str, flags: &str) -> Outcome {
    let script = format!("export FAST_PATH=0\nvllm serve \"$MODEL\" \\\n  {flags} &\n");
    let base = [(MASTER, "#"), (POLICY_PATHS[0], &format!("rules:\n  - {rule}\n"))];
    check(&CheckContext::of_files(&base, &[(MASTER, ENTRY), (SCRIPT, &script)]))
}

#[track_caller]
fn expect(cases: &[(&str, &str, Status)]) {
    for (rule, flags, status) in cases {
        let outcome = judged(rule, flags);
        assert_eq!(outcome.status, *status, "{rule} with {flags}: {}", outcome.summary);
    }
}

#[test]
fn banning_a_flag_is_one_line() {
    let outcome = judged("ban: --enforce-eager", "--enforce-eager");
    assert_eq!(
        (outcome.status, &*outcome.summary),
        (Fail, "`heron-vllm` has `--enforce-eager`, which the policy bans")
    );
    assert_eq!(outcome.findings[0].evidence, [Location::new(SCRIPT, 3)]);
    expect(&[("ban: --enforce-eager", "--port 1", Pass), ("ban: --enforce-eager", "--no-enforce-eager", Pass)]);
}

#[test]
fn flags_and_values_match_in_any_spelling() {
    expect(&[
        ("ban: enforce_eager", "--enforce-eager", Fail),
        ("ban: -tp 8", "--tensor-parallel-size=$TP", Fail),
        ("ban: -tp 4", "--tensor-parallel-size=$TP", Pass),
        ("ban: --kv-cache-dtype=fp8*", "--kv-cache-dtype FP8_e4m3", Fail),
        ("ban: --no-enable-prefix-caching", "--no-enable-prefix-caching", Fail),
        ("ban: --no-enable-prefix-caching", "--enable-prefix-caching", Pass),
        ("ban: --hf-overrides", r#"--hf-overrides '{"a": 1}'"#, Fail),
        ("ban: --speculative-config.method ngram", r#"--speculative-config '{"method": "ngram"}'"#, Fail),
        (r#"ban: '--speculative-config {"method": "ngram"}'"#, "--speculative-config.method ngram", Fail),
        (r#"ban: '--speculative-config {"method": "ngram", "a": 1}'"#, "--speculative-config.method ngram", Pass),
    ]);
}

#[test]
fn variables_are_banned_and_required_too() {
    expect(&[("ban: FAST_*", "", Fail), ("ban: FAST_PATH=1", "", Pass), ("require: FAST_PATH=1", "", Fail)]);
}

#[test]
fn a_requirement_shows_the_maintainers_message() {
    let rule = "{require: --block-size 64, message: Production uses it.}";
    assert!(judged(rule, "--block-size 16").summary.ends_with("which the policy requires: Production uses it."));
    expect(&[(rule, "--block-size 64", Pass), ("{require: --block-size, severity: warn}", "", Warn)]);
}

#[test]
fn every_scope_that_is_given_must_match() {
    expect(&[
        ("{ban: --a, engine: vllm, model: lab/*, hardware: [h100, B200], scenario: 8k1k}", "--a", Fail),
        ("{ban: --a, model: heron, scenario: fixed-length}", "--a", Fail),
        ("{ban: --a, engine: sglang}", "--a", Na),
        ("{ban: --a, hardware: gb200}", "--a", Na),
        ("{ban: --a, model: heron, scenario: agentic}", "--a", Na),
    ]);
}

#[test]
fn what_cannot_be_read_warns() {
    expect(&[
        ("ban: --a 1", "--a \"$(pick)\"", Warn),
        ("ban: --a", "--a \"$(pick)\"", Fail),
        ("ban: --a", "$(pick)", Warn),
    ]);
}
