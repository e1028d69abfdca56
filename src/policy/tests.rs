use jiff::civil::date;
use proptest::prelude::*;

use super::*;
use crate::facts::testing::snapshot;

const FILE: &str = POLICY_PATHS[0];
const FLAT: (&str, &str) = ("configs/gpu-master.yaml", "#");
const E2E: (&str, &str) = ("inferencex-e2e/configs/gpu-master.yaml", "#");

fn of_files(files: &[(&str, &str)]) -> Result<Policy, Problem> {
    load(snapshot(files, &[]).sides().main)
}

fn flat(text: &str) -> Policy {
    of_files(&[FLAT, (FILE, text)]).unwrap()
}

#[test]
fn the_layout_chooses_the_profile() {
    let profile = |files: &[(&str, &str)]| of_files(files).unwrap().profile;
    assert_eq!(profile(&[FLAT]), Profile::Flat);
    assert_eq!(profile(&[(".github/configs/gpu-master.yaml", "#")]), Profile::Flat);
    assert_eq!(profile(&[FLAT, E2E]), Profile::E2e);
    assert_eq!(profile(&[FLAT, ("inferencex-e2e/README.md", "#")]), Profile::Flat);
    assert_eq!(profile(&[("configs/deprecated/gpu-master.yaml", "#")]), Profile::Generic);
}

#[test]
fn a_chosen_profile_is_kept_though_its_layout_is_lost() {
    let main = snapshot(&[FLAT, (FILE, "profile: e2e")], &[]);
    let policy = load(main.sides().main).unwrap();
    assert_eq!(
        (policy.profile, policy.sets("profile"), policy.has_layout(&main.main.tree)),
        (Profile::E2e, true, false)
    );
}

#[test]
fn maps_merge_and_lists_replace() {
    let policy = flat("checks:\n  image: off\nhardware:\n  new: MI500X\nimage-owners: {atom: [rocm]}\n");
    assert_eq!((policy.checks["image"], policy.checks["sweep"]), (Severity::Off, Severity::Fail));
    assert_eq!(policy.hardware.new, ["mi500x"]);
    assert_eq!(policy.hardware.established, Policy::builtin(Profile::Flat).hardware.established);
    assert_eq!(policy.image_owners.keys().collect::<Vec<_>>(), ["atom", "sglang", "vllm"]);
    assert_eq!(policy.origins["hardware.new"], Location::new(FILE, 4));
    assert!(!policy.sets("hardware.established"));
}

#[test]
fn files_work_however_they_were_saved() {
    let saved = of_files(&[FLAT, (POLICY_PATHS[1], "\u{feff}---\r\nmode: Shadow\r\ncomments:\r\n  reminder: Yes\r\n")]);
    assert_eq!(saved.map(|policy| (policy.mode, policy.comments.reminder)), Ok((Mode::Shadow, true)));
    for blank in ["\n", "# nothing yet\n", "checks:\n  # image: off\nrules:\n"] {
        assert_eq!(flat(blank), Policy::builtin(Profile::Flat), "{blank:?}");
    }
}

#[test]
fn folders_are_typed_with_or_without_slashes() {
    let paths =
        flat("paths:\n  configs: [./configs, /a/b/, 'c\\d']\n  models: /docs/M.md\n  harness: [x_, y/]\n").paths;
    assert_eq!(paths.configs, ["configs/", "a/b/", "c/d/"]);
    assert_eq!(paths.models, "docs/M.md");
    assert_eq!(paths.harness, ["x_", "y/"]);
}

#[test]
fn each_mistake_names_its_line_and_the_way_out() {
    let cases = [
        ("statusname: x", 1, r#"unknown key "statusname"; did you mean "status-name"?"#),
        ("\ncomments:\n  run_links: true", 3, r#"unknown key "run_links" in "comments"; did you mean "run-links"?"#),
        ("comments:\nreminder: true", 2, r#"unknown key "reminder"; it belongs under "comments""#),
        ("checks:\n  patch: off", 2, r#"unknown check "patch"; did you mean "engine-patch"?"#),
        ("checks: {image: false}", 1, r#""checks.image" cannot be "false"; use one of fail, warn, off"#),
        ("mode: advisery", 1, r#"did you mean "advisory"?"#),
        ("mode:", 1, "must be one of enforce, advisory, shadow, but is empty"),
        ("mode: enforce\nmode: shadow", 2, r#""mode" is given twice"#),
        ("comments: true", 1, "must be a map"),
        ("hardware:\n  new:\n    - 9", 3, r#""hardware.new" must be text, but is the number 9"#),
        ("- mode: shadow", 1, "the policy must be a map"),
        ("origins: {}", 1, r#"unknown key "origins""#),
        ("\ntime-zone: America/Los Angeles", 2, r#"did you mean "America/Los_Angeles"?"#),
        ("paths:\n  models: ../M.md", 2, "inside the repository"),
        ("paths: {configs: 'configs/*'}", 1, "wildcard"),
        ("image-owners:\n  vlm: [x]", 2, r#"did you mean "vllm"?"#),
        ("comments: {visualizer: 'javascript:1'}", 1, "https://"),
        ("comments: {reminder-text: 'ask {owner}'}", 1, r#"did you mean "{owners}"?"#),
        ("rules:\n  - ban: --a\n  - message: x", 3, r#"either "ban" or "require""#),
        ("rules:\n  - ban: --a --b", 2, "not one flag or variable"),
        ("rules:\n  - ban: --a, --b", 2, "not one flag or variable"),
        ("rules:\n  - ban: --a\n    engine: trt", 3, r#"did you mean "trtllm"?"#),
        ("rules:\n  - ban: --a\n    scenario: agentic-coding", 3, r#"did you mean "agentic"?"#),
        ("mode: shadow\nchecks: a: b", 2, "not valid YAML"),
        ("mode: shadow\n---\nmode: enforce", 3, "not valid YAML"),
    ];
    for (text, line, words) in cases {
        let problem = of_files(&[FLAT, (FILE, text)]).unwrap_err();
        assert!(problem.at.line == line && problem.message.contains(words), "{text:?} gave {problem}");
    }
}

#[test]
fn two_policy_files_are_refused() {
    let both = of_files(&[FLAT, (POLICY_PATHS[0], "#"), (POLICY_PATHS[1], "#")]);
    assert!(both.unwrap_err().message.contains("keep only one"));
}

#[test]
fn master_configs_in_an_unknown_place_need_a_profile() {
    let elsewhere = |text| of_files(&[("bench/gpu-master.yaml", "#"), (FILE, text)]);
    assert!(elsewhere("paths: {configs: bench}").unwrap_err().message.contains("profile: flat"));
    assert_eq!(elsewhere("profile: flat\npaths: {configs: bench}").unwrap().paths.configs, ["bench/"]);
}

#[test]
fn a_rule_is_spelled_as_people_type_it() {
    let cases = [
        ("--a-b", (false, "a-b", None)),
        ("a-b: 1", (false, "a-b", Some("1"))),
        ("-tp=8", (false, "tp", Some("8"))),
        ("--a '{\"b\": 1}'", (false, "a", Some("{\"b\": 1}"))),
        ("A_*=\"x y\"", (true, "A_*", Some("x y"))),
        ("$http_proxy", (true, "http_proxy", None)),
    ];
    for (typed, (is_variable, name, value)) in cases {
        let rule = Rule { ban: typed.to_owned(), ..Rule::default() };
        assert_eq!(rule.subject(), Some(Subject { is_variable, name, value }));
    }
}

#[test]
fn the_review_date_follows_the_time_zone() {
    let moment = "2026-08-04T03:00:00Z".parse().unwrap();
    assert_eq!(flat("#").date_of(moment), date(2026, 8, 4));
    assert_eq!(flat("time-zone: America/Los_Angeles").date_of(moment), date(2026, 8, 3));
}

/// The file is what the first release stored. Never edit it: give a new key a built-in value instead.
#[test]
fn a_policy_stored_by_the_first_release_still_opens() {
    let policy =
        deserialize_stored(&mut serde_json::Deserializer::from_str(include_str!("../../fixtures/stored-policy.json")))
            .unwrap();
    assert_eq!((policy.mode, policy.rules[0].ban.as_str()), (Mode::Advisory, "--enforce-eager"));
}

#[test]
fn the_examples_of_the_manual_are_valid() {
    let examples =
        include_str!("../../docs/policy.md").split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next());
    assert!(examples.map(flat).count() >= 3);
}

#[test]
fn keys_without_effect_get_a_warning_at_their_line() {
    let warnings = flat("checks: {image: warn}\nexact-reduce-models: [m1]\n").unused_keys();
    assert_eq!(warnings.iter().map(|warning| warning.at.line).collect::<Vec<_>>(), [2]);
    assert_eq!(
        flat("checks: {pareto: fail}\n").unused_keys()[0].message,
        "\"checks.pareto\" has no effect in the flat profile"
    );
    assert!(flat("exact-reduce-models: [m1]\nscope: {quantised-all-reduce: true}\n").unused_keys().is_empty());
}

proptest! {
    #![proptest_config(crate::syntax::seeded(256))]

    #[test]
    fn any_file_loads_or_names_one_of_its_lines(
        lines in prop::collection::vec("( {2}|  - )?(mode|checks|image|rules|ban|paths|configs|é):? ?(off|--a|\\[\\]|\\{\\}|1|/|~|)", 0..6)
    ) {
        match load_with(snapshot(&[FLAT], &[]).sides().main, FILE, &lines.join("\n")) {
            Ok(policy) => prop_assert_eq!(serde_json::from_value::<Policy>(serde_json::json!(policy)).unwrap(), policy),
            Err(problem) => prop_assert!((1..=lines.len() + 1).contains(&(problem.at.line as usize))),
        }
    }
}
