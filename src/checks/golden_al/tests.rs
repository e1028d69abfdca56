use super::check;
use crate::checks::{CheckContext, Outcome, Status};
use crate::launch::testing::{AGENTIC, FIXED, Submission};

const FLAT: &str = "golden_al_distribution/";
const E2E: &str = "inferencex-e2e/infx/golden_al_distribution/";
const CURVE: &str = "source_run: x\nmodel-one:\n  thinking_on: {2: 2.20, 3: 2.50}\n  thinking_off: {3: 2.90}\n";
const OTHER_CURVE: &str = "model-one:\n  thinking_on: {3: 2.70}\n";
const NEXTN: &str = "speculative-algorithm: NEXTN, speculative-num-steps: 3, speculative-num-draft-tokens: 4";
const INJECT: &str = "CONFIG_FILE=recipes/m1/r.yaml, SYNTHETIC_ACCEPTANCE=true, SYNTHETIC_ACCEPTANCE_LENGTH=2.5";

fn judge(submission: &Submission) -> Outcome {
    check(&submission.read(CheckContext::of_files))
}

fn flat(engine: &str, scenario: &'static str, args: &str, env: &str) -> Submission {
    Submission::flat(engine, scenario, args, env).on_main(&format!("{FLAT}m1_mtp.yaml"), CURVE)
}

fn sglang(env: &str) -> Submission {
    flat("sglang", AGENTIC, NEXTN, env)
}

fn vllm_config(method: &str, more: &str) -> String {
    format!("speculative-config: {{method: {method}, num_speculative_tokens: 3, {more}}}")
}

fn pin(length: &str) -> String {
    format!("rejection_sample_method: synthetic, synthetic_acceptance_length: {length}")
}

#[test]
fn each_engine_spells_the_golden_value_its_own_way() {
    let trt = "speculative_config: {decoding_type: MTP, max_draft_len: 3}";
    for submission in [
        sglang("SGLANG_SIMULATE_ACC_LEN: '2.50'"),
        flat("vllm", AGENTIC, &vllm_config("deepseek_mtp", &pin("2.5")), ""),
        flat("trtllm", AGENTIC, trt, "TLLM_SPEC_DECODE_FORCE_NUM_ACCEPTED_TOKENS: 1.5"),
        flat("atom", AGENTIC, "method: mtp, num-speculative-tokens: 3, spec-decode-acceptance-rate: 0.5", ""),
    ] {
        assert_eq!(judge(&submission).summary, "acceptance is golden: 2.50 for 3 draft tokens in `m1_mtp`");
    }
}

#[test]
fn a_value_for_another_draft_length_or_a_hundredth_off_fails() {
    let outcome = judge(&sglang("SGLANG_SIMULATE_ACC_LEN: 2.2"));
    assert!(
        outcome.summary.ends_with("the golden value is 2.50 in `m1_mtp` (2.20 is for 2 draft tokens, `thinking_on`)")
    );
    assert_eq!(outcome.findings[0].fix.as_deref(), Some("Set `SGLANG_SIMULATE_ACC_LEN` to `2.50`."));
    assert_eq!(outcome.findings[0].evidence[0].line, 5);
    assert_eq!(judge(&sglang("SGLANG_SIMULATE_ACC_LEN: 2.51")).status, Status::Fail);
}

#[test]
fn real_acceptance_fails_with_or_without_a_curve() {
    let block = "rejection_sample_method: block, synthetic_acceptance_length: 2.5";
    for submission in [
        sglang(""),
        flat("vllm", AGENTIC, &vllm_config("mtp", block), ""),
        flat("vllm", AGENTIC, &vllm_config("ngram", ""), ""),
    ] {
        let outcome = judge(&submission);
        assert!(outcome.status == Status::Fail && outcome.summary.contains("real acceptance"), "{outcome:?}");
    }
}

#[test]
fn the_thinking_mode_chooses_the_table() {
    let status = |env: &str| judge(&sglang(env)).status;
    assert_eq!(status("SGLANG_SIMULATE_ACC_LEN: 2.9"), Status::Fail);
    assert_eq!(status("SGLANG_SIMULATE_ACC_LEN: 2.9, SGLANG_ENABLE_THINKING: '0'"), Status::Pass);
    assert_eq!(status("SGLANG_SIMULATE_ACC_LEN: 2.5, DYN_DEFAULT_THINKING_MODE: disabled"), Status::Warn);
}

#[test]
fn a_family_of_drafts_has_its_own_curve_while_either_sampling_method_is_accepted() {
    let status = |method, draft: &str, length| {
        let submission = flat("vllm", AGENTIC, &vllm_config(method, &format!("model: {draft}, {}", pin(length))), "");
        let curves =
            [("eagle3", CURVE), ("eagle3_gqa", OTHER_CURVE), ("dspark", CURVE), ("dspark_probabilistic", OTHER_CURVE)];
        judge(&curves.iter().fold(submission, |all, (name, text)| all.on_main(&format!("{FLAT}m1_{name}.yaml"), text)))
            .status
    };
    assert_eq!([status("eagle3", "a/Draft", "2.5"), status("eagle3", "a/Draft", "2.7")], [Status::Pass, Status::Fail]);
    assert_eq!([status("eagle3", "a/D-GQA", "2.5"), status("eagle3", "a/D-GQA", "2.7")], [Status::Fail, Status::Pass]);
    assert_eq!([status("dspark", "a/Draft", "2.5"), status("dspark", "a/Draft", "2.7")], [Status::Pass; 2]);
}

#[test]
fn without_a_curve_a_value_needs_a_source() {
    let submission = flat("vllm", AGENTIC, &vllm_config("dspark", &pin("2.7")), "");
    let signed =
        |submission: &Submission, detail| check(&submission.read(CheckContext::of_files).signed(detail)).status;
    assert_eq!(judge(&submission).status, Status::Warn);
    assert_eq!(signed(&submission, "- recipe: https://example.org/r\n- acceptance looks right"), Status::Fail);
    assert_eq!(signed(&submission, "- The AL is measured in\n  https://example.org/runs/1"), Status::Warn);
    assert_eq!(signed(&submission.changing(&format!("{FLAT}m1_dspark.yaml"), OTHER_CURVE), ""), Status::Warn);
}

#[test]
fn a_pull_request_cannot_raise_its_own_curve() {
    for name in ["m1_mtp", "m1_mtp_v2"] {
        let submission = sglang("SGLANG_SIMULATE_ACC_LEN: 2.7").changing(&format!("{FLAT}{name}.yaml"), OTHER_CURVE);
        assert_eq!(judge(&submission).status, Status::Fail);
    }
}

#[test]
fn injection_counts_only_where_the_launcher_does_it() {
    let launcher = |text| sglang("").exporting(INJECT).on_main("runners/launch_gb200-nv.sh", text);
    assert_eq!(judge(&launcher("inject_synthetic_acceptance \"$CONFIG_FILE\" || exit 1\n")).status, Status::Pass);
    assert!(judge(&launcher("# inject_synthetic_acceptance\n")).summary.contains("nothing injects it"));
}

#[test]
fn a_fixed_length_launch_simulates_nothing() {
    assert_eq!(judge(&flat("sglang", FIXED, NEXTN, "SGLANG_SIMULATE_ACC_LEN: -1")).status, Status::Na);
    assert_eq!(judge(&flat("sglang", FIXED, NEXTN, "SGLANG_SIMULATE_ACC_LEN: 2.5")).status, Status::Fail);
    assert_eq!(judge(&flat("sglang", FIXED, NEXTN, "").exporting(INJECT).recipe("")).status, Status::Fail);
}

#[test]
fn relaxed_acceptance_fails_at_a_fixed_length_in_every_engine() {
    let threshold = |value| format!("{NEXTN}, speculative-accept-threshold-acc: {value}");
    let trt = |on| {
        format!(
            "speculative_config: {{decoding_type: MTP, use_relaxed_acceptance_for_thinking: {on}, relaxed_topk: 9}}"
        )
    };
    for (engine, args, env, expected) in [
        ("sglang", threshold(0.5), "", Status::Fail),
        ("sglang", threshold(1.0), "", Status::Na),
        ("vllm", vllm_config("mtp", "rejection_sample_method: fly"), "", Status::Fail),
        ("vllm", vllm_config("mtp", "rejection_sample_method: block"), "", Status::Na),
        ("trtllm", trt(true), "", Status::Fail),
        ("trtllm", trt(false), "", Status::Na),
        ("trtllm", "env_overrides: {TLLM_SPEC_DECODE_FORCE_NUM_ACCEPTED_TOKENS: 2}".to_owned(), "", Status::Fail),
        ("atom", "method: mtp".to_owned(), "ATOM_ENABLE_RELAXED_MTP: 1", Status::Fail),
    ] {
        assert_eq!(judge(&flat(engine, FIXED, &args, env)).status, expected, "{args}");
    }
}

#[test]
fn what_a_fixed_length_launch_had_on_main_is_a_note() {
    let merged = flat("sglang", FIXED, NEXTN, "SGLANG_SIMULATE_ACC_LEN: 2.5").merged();
    let outcome = judge(&merged.and_recipe("environment: {NCCL_DEBUG: WARN}"));
    assert!(outcome.status == Status::Na && outcome.findings[0].message.starts_with("already on main"), "{outcome:?}");
}

#[test]
fn rates_by_position_and_a_dflash_block_give_a_length() {
    let rates = |rates| {
        vllm_config("mtp", &format!("rejection_sample_method: synthetic, synthetic_acceptance_rates: '{rates}'"))
    };
    let status = |list| judge(&flat("vllm", AGENTIC, &rates(list), "")).status;
    assert_eq!([status("[0.7, 0.5, 0.3]"), status("[0.9, 0.5, 0.3]")], [Status::Pass, Status::Fail]);
    let dflash = flat(
        "sglang",
        AGENTIC,
        "speculative-algorithm: DFLASH, speculative-dflash-block-size: 4",
        "SGLANG_SIMULATE_ACC_LEN: 2.5",
    );
    assert_eq!(judge(&dflash.on_main(&format!("{FLAT}m1_dflash.yaml"), CURVE)).status, Status::Pass);
}

#[test]
fn a_file_that_does_not_parse_pins_nothing() {
    let outcome = judge(&sglang("SGLANG_SIMULATE_ACC_LEN: 2.5").and_recipe("a: b: c"));
    assert_eq!((outcome.status, outcome.findings[0].evidence[0].line), (Status::Fail, 6));
}

#[test]
fn a_recipe_of_another_repository_warns_and_a_repository_without_curves_is_not_judged() {
    assert_eq!(judge(&sglang("").recipe("")).status, Status::Warn);
    assert_eq!(judge(&Submission::flat("sglang", AGENTIC, NEXTN, "")).status, Status::Na);
}

fn e2e(args: &str, second_selector: &str) -> Submission {
    let identities = format!(
        "plain:\n  select: {{model_prefixes: [m1], method: mtp}}\nsecond:\n  select: {{model_prefixes: [m1], method: mtp, {second_selector}}}\n"
    );
    let files = [("identities", &*identities), ("plain", CURVE), ("second", OTHER_CURVE)];
    files.iter().fold(Submission::e2e("vllm", AGENTIC, args, ""), |all, (name, text)| {
        all.on_main(&format!("{E2E}{name}.yaml"), text)
    })
}

#[test]
fn the_launcher_supplies_the_value_of_the_most_specific_identity() {
    let summary = |more| judge(&e2e(&vllm_config("mtp", more), "verify: block")).summary;
    assert_eq!(summary(""), "acceptance is golden: 2.50 for 3 draft tokens in `plain`");
    assert_eq!(summary("rejection_sample_method: block"), "acceptance is golden: 2.70 for 3 draft tokens in `second`");
    assert_eq!(summary(&pin("2.7")), "acceptance is golden: 2.70 for 3 draft tokens in `second`");
}

#[test]
fn a_launch_that_selects_no_value_or_hard_codes_another_fails() {
    let mtp = vllm_config("mtp", "");
    for (submission, cause) in [
        (e2e(&vllm_config("eagle3", ""), "verify: block"), "no curve is for"),
        (e2e(&mtp.replace('3', "9"), "verify: block"), "`plain` has none for 9 draft tokens"),
        (e2e(&vllm_config("eagle3", &pin("2.5")), "verify: block"), "no curve is for"),
        (
            e2e(&vllm_config("mtp", &pin("2.7")), "verify: block").rows("{conc-list: [4], srt-recipe: r.yaml}"),
            "its row",
        ),
        (e2e(&mtp, ""), "several golden curves"),
        (e2e(&vllm_config("mtp", &pin("3.1")), "verify: block"), "the golden value is 2.70"),
        (e2e(&mtp, "verify: block").rows("{conc-list: [4], srt-recipe: r.yaml}"), "its row does not say so"),
    ] {
        let outcome = judge(&submission);
        assert!(outcome.status == Status::Fail && outcome.summary.contains(cause), "{outcome:?}");
    }
}

#[test]
fn a_value_that_the_launcher_would_take_from_the_pull_request_warns() {
    let submission = e2e(&vllm_config("mtp", ""), "verify: block").changing(&format!("{E2E}plain.yaml"), OTHER_CURVE);
    assert_eq!(judge(&submission).status, Status::Warn);
}

#[test]
fn adaptive_verification_is_not_called_golden() {
    let status =
        |on| judge(&e2e(&vllm_config("mtp", &format!("enable_adaptive_verification: {on}")), "verify: block")).status;
    assert_eq!([true, false].map(status), [Status::Warn, Status::Pass]);
}

#[test]
fn an_identity_of_the_pull_requests_own_needs_a_curve_of_its_own() {
    let identity = |name| format!("{name}:\n  select: {{model_prefixes: [m1], method: eagle3}}\n");
    let selecting =
        |name| e2e(&vllm_config("eagle3", ""), "").changing(&format!("{E2E}identities.yaml"), &identity(name));
    assert_eq!(judge(&selecting("plain")).status, Status::Fail);
    assert_eq!(judge(&selecting("third").changing(&format!("{E2E}third.yaml"), CURVE)).status, Status::Warn);
}

#[test]
fn curves_that_differ_only_by_name_are_not_a_tie() {
    let submission = Submission::e2e("vllm", AGENTIC, &vllm_config("mtp", ""), "")
        .on_main(&format!("{E2E}m1_mtp.yaml"), CURVE)
        .on_main(&format!("{E2E}m1_mtp_probabilistic.yaml"), OTHER_CURVE);
    assert_eq!(judge(&submission).status, Status::Pass);
}
