//! What a pull request affects.

use super::testing::{FIXED, KEY, Submission, analysis_of, changelog_entry};
use crate::analysis::Analysis;
use crate::syntax::Location;

const MASTER: &str = "configs/amd-master.yaml";
const LOG: &str = "perf-changelog.yaml";

fn entry(key: &str, image: &str, concurrencies: &str) -> String {
    format!(
        "{key}:\n  image: {image}\n  model-prefix: {key}\n  precision: fp8\n  framework: vllm\n  runner: mi355x\n  \
         seq-len-configs:\n  - {{isl: 8192, osl: 1024, search-space: [{{tp: 8, conc-list: [{concurrencies}]}}]}}\n"
    )
}

fn master(second_image: &str, second_concurrencies: &str) -> String {
    entry("one", "v1", "4") + &entry("two", second_image, second_concurrencies)
}

fn change(files: &[(&str, &str)]) -> Analysis {
    analysis_of(&[(MASTER, &master("v1", "4, 8")), (LOG, &changelog_entry("one", "1", ""))], files)
}

fn keys(analysis: &Analysis) -> Vec<&str> {
    analysis.entries.iter().map(|affected| &*affected.entry.key).collect()
}

#[test]
fn a_changed_entry_is_affected_and_its_neighbour_is_not() {
    let analysis = change(&[(MASTER, &master("v2", "4, 8"))]);
    assert_eq!(keys(&analysis), ["two"]);
    let affected = &analysis.entries[0];
    assert_eq!((affected.edited, affected.selected, &*affected.before.as_ref().unwrap().image), (true, false, "v1"));
    assert_eq!(affected.entry.line_of("image"), &Location::new(MASTER, 10));
    assert_eq!((analysis.launches.len(), analysis.launches_before.len(), analysis.listed.len()), (1, 1, 2));
}

#[test]
fn comments_order_and_a_move_between_folders_affect_nothing() {
    let shuffled = format!("# header\n{}\n{}", entry("two", "'v1' # pinned", "4,8"), entry("one", "v1", "4"));
    assert!(!change(&[(MASTER, &shuffled)]).affects_benchmarks());
    assert!(!change(&[(MASTER, ""), (".github/configs/amd-master.yaml", &shuffled)]).affects_benchmarks());
}

#[test]
fn removals_affect_nothing() {
    let archived =
        change(&[(MASTER, &entry("one", "v1", "4")), ("configs/deprecated/amd-master.yaml", &entry("two", "v1", "4"))]);
    for analysis in [archived, change(&[(MASTER, &master("v1", "8"))])] {
        assert!(!analysis.affects_benchmarks());
        assert_eq!(analysis.reduced, ["two"]);
    }
}

#[test]
fn new_changelog_entries_select_by_wildcard() {
    let log = changelog_entry("one", "1", "") + &changelog_entry("t*", "7", "no-evals: true");
    let analysis = change(&[(LOG, &log)]);
    assert_eq!(keys(&analysis), ["two"]);
    assert!(analysis.entries[0].selected && analysis.entries[0].no_evals && !analysis.entries[0].edited);
}

#[test]
fn announcing_a_retirement_affects_nothing_and_hides_no_edit() {
    let log = changelog_entry("one", "1", "") + &changelog_entry("two", "2", "retired: true");
    assert!(!change(&[(LOG, &log), (MASTER, &master("v1", "4"))]).affects_benchmarks());
    assert_eq!(keys(&change(&[(LOG, &log), (MASTER, &master("v2", "4"))])), ["two"]);
}

#[test]
fn a_change_reaches_an_entry_through_an_anchor() {
    let shared = |image| entry("one", &format!("&image {image}"), "4") + &entry("two", "*image", "4");
    assert_eq!(keys(&analysis_of(&[(MASTER, &shared("v1"))], &[(MASTER, &shared("v2"))])), ["one", "two"]);
}

#[test]
fn a_repeated_key_replaces_the_entry_and_is_refused_across_files() {
    assert_eq!(change(&[(MASTER, &(master("v1", "4, 8") + &entry("one", "v9", "4")))]).entries[0].entry.image, "v9");
    let twice = change(&[("configs/aaa-master.yaml", &entry("one", "v9", "4"))]);
    assert_eq!(twice.problems[0].to_string(), "configs/aaa-master.yaml:1: one is also in configs/amd-master.yaml");
}

#[test]
fn a_broken_master_is_a_problem_that_hides_no_other_entry() {
    let broken = |image| format!("bad: a: b\n{}", master(image, "4, 8"));
    let analysis = change(&[(MASTER, &broken("v2"))]);
    assert_eq!((keys(&analysis), &analysis.problems[0].at), (vec!["two"], &Location::new(MASTER, 1)));

    let repaired = analysis_of(&[(MASTER, &broken("v1"))], &[(MASTER, &master("v2", "4, 8"))]);
    assert_eq!((keys(&repaired), repaired.problems.len()), (vec!["two"], 0));
}

#[test]
fn an_entry_is_affected_by_its_script_but_not_by_a_helper_or_a_collector() {
    let script = "benchmarks/single_node/fixed_seq_len/two_fp8_mi355x.sh";
    let base = [(MASTER, &*master("v1", "4")), (script, "vllm serve m\n")];
    let analysis = analysis_of(&base, &[(script, "vllm serve m --enforce-eager\n")]);
    assert!(keys(&analysis) == ["two"] && analysis.entries[0].source_changed);
    assert_eq!(analysis.launches.len(), 1);

    let retired = "benchmarks/single_node/fixed_seq_len/deprecated/two_fp8_mi355x.sh";
    let collector = "benchmarks/single_node/speedbench/two_fp8_mi355x.sh";
    let others = [
        (script, ""),
        (retired, "vllm serve a\n"),
        (collector, "vllm serve b\n"),
        ("benchmarks/benchmark_lib.sh", "x=1\n"),
    ];
    assert!(!analysis_of(&base, &others).affects_benchmarks());
}

#[test]
fn a_script_that_no_entry_reaches_is_a_launch_of_its_own() {
    let analysis = change(&[("benchmarks/single_node/fixed_seq_len/three_fp8_mi355x.sh", "vllm serve m\n")]);
    assert_eq!((analysis.entries.len(), &*analysis.launches[0].target.model_prefix), (0, "three"));
}

#[test]
fn under_an_unusual_name_a_script_is_a_launch_if_it_starts_a_server() {
    let launches = |script| change(&[("benchmarks/single_node/agentic/try_this.sh", script)]).launches;
    assert_eq!(launches("vllm serve lab/Tiny")[0].target.framework, "vllm");
    assert_eq!(launches("pip install pillow"), []);
}

#[test]
fn a_script_that_an_entry_hands_over_to_is_no_further_launch() {
    let own = ("benchmarks/single_node/one_fp8_mi355x.sh", "exec \"$(dirname \"$0\")/common.sh\"");
    let launches = change(&[own, ("benchmarks/single_node/common.sh", "vllm serve lab/Tiny")]).launches;
    assert_eq!(launches.iter().map(|launch| (launch.name(), launch.servers.len())).collect::<Vec<_>>(), [("one", 1)]);
}

#[test]
fn an_entry_is_affected_by_its_recipe_by_its_shared_block_and_by_losing_its_recipe() {
    let merged = Submission::e2e("vllm", FIXED, "", "").merged();
    let block =
        |name: &str| merged.clone().changing(&format!("inferencex-e2e/configs/srt-recipes/{name}.yaml"), "a: 1\n");
    for submission in [merged.clone().and_recipe("a: 1"), merged.clone().recipe(""), block("fixed-sequence-single")] {
        assert_eq!(keys(&submission.analysis()), [KEY]);
    }
    assert!(!block("agentic").analysis().affects_benchmarks());
}
