use crate::checks::Status::{Fail, Pass, Warn};
use crate::checks::testing::{HERON, LIBRARY, Repo, WREN};
use crate::policy::POLICY_PATHS;

const CHECK: &str = "architecture";

fn excusing(entries: &[&str]) -> Repo {
    let lines: String = entries.iter().map(|entry| format!("  - {{reason: Agreed, {entry}}}\n")).collect();
    Repo::new().write(POLICY_PATHS[0], &format!("exceptions:\n{lines}")).merged()
}

fn with_dummy_weights(entry: &str) -> Repo {
    excusing(&[entry]).replace(HERON, "fp8 &", "fp8 --load-format dummy &")
}

#[test]
fn a_failure_becomes_a_warning_that_says_why() {
    let repo = with_dummy_weights("check: architecture, config: her*, setting: --load_format, until: 2999-01-01");
    repo.expect(CHECK, Warn, "the policy excuses this until 2999-01-01: `Agreed`");
    let stored = &repo.result(CHECK).exceptions[0];
    assert_eq!((stored.reason.as_str(), stored.at.line, stored.config.as_deref()), ("Agreed", 2, Some("her*")));
    with_dummy_weights("check: architecture, setting: --load-format DUMMY").expect(CHECK, Warn, "Agreed");
    with_dummy_weights("check: architecture, mentions: random weights").expect(CHECK, Warn, "Agreed");
}

#[test]
fn whatever_it_does_not_name_still_fails() {
    for entry in [
        "check: engine-patch",
        "check: architecture, config: wren",
        "check: architecture, setting: --format",
        "check: architecture, setting: --load-format auto",
        "check: architecture, mentions: [dummy, layers]",
    ] {
        with_dummy_weights(entry).expect(CHECK, Fail, "random weights");
    }
    let overrides = r#"--hf-overrides '{"num_hidden_layers": 2}' &"#;
    let repo = with_dummy_weights("check: architecture, setting: --load-format").replace(
        HERON,
        "dummy &",
        &format!("dummy {overrides}"),
    );
    repo.expect(CHECK, Fail, "num_hidden_layers");
}

#[test]
fn a_finding_of_two_configs_needs_both_excused() {
    let both = |entries: &[&str]| {
        excusing(entries).replace(HERON, "fp8 &", "fp8 --load-format dummy &").replace(
            WREN,
            "$TP &",
            "$TP --load-format dummy &",
        )
    };
    both(&["check: architecture, config: heron"]).expect(CHECK, Fail, "dummy");
    both(&["check: architecture, config: heron", "check: architecture, config: wren"]).expect(CHECK, Warn, "Agreed");
}

#[test]
fn shared_code_is_excused_only_for_the_configs_named() {
    let shorter = |entry| excusing(&[entry]).replace(LIBRARY, "--ignore-eos ", "");
    shorter("check: workload, config: heron").expect("workload", Fail, "ibis");
    shorter("check: workload, config: [heron, ibis]").expect("workload", Warn, "Agreed");
}

#[test]
fn one_that_has_ended_says_so() {
    let row = with_dummy_weights("check: architecture, until: 2001-02-03").result(CHECK);
    assert_eq!(row.status, Fail);
    assert!(row.findings.iter().any(|finding| finding.message.contains("ended on 2001-02-03")), "{row:#?}");
}

#[test]
fn a_warning_is_silenced() {
    let repo = excusing(&["check: unverified, setting: VLLM_TURBO"]).setup(HERON, "export VLLM_TURBO=1");
    repo.expect("unverified", Pass, "1 warning that the policy excuses");
    repo.setup(HERON, "export VLLM_WARP=1").expect("unverified", Warn, "VLLM_WARP");
}

#[test]
fn a_pull_request_cannot_excuse_itself() {
    let own = Repo::new().write(POLICY_PATHS[0], "exceptions: [{check: architecture, reason: Mine}]");
    own.replace(HERON, "fp8 &", "fp8 --load-format dummy &").expect(CHECK, Fail, "dummy");
}

#[test]
fn a_malformed_exception_is_an_error_with_its_line() {
    for (entry, line, words) in [
        ("check: recipe", 2, "needs \"reason\""),
        ("reason: a", 2, "needs \"check\""),
        ("reason: a\n    check: recipes", 3, "did you mean \"recipe\""),
        ("reason: a\n    check: recipe\n    until: 1 September", 4, "must be a date"),
        ("reason: a\n    check: recipe\n    setting: --a --b", 4, "not one flag"),
        ("reason: a\n    check: recipe\n    confg: a", 4, "did you mean \"config\""),
    ] {
        let row = Repo::new().write(POLICY_PATHS[0], &format!("exceptions:\n  - {entry}\n")).result("policy-file");
        assert!(row.summary.contains(words) && row.evidence[0].line == line, "{entry}: {row:#?}");
    }
}
