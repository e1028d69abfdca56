use serde_json::json;

use super::testing::*;
use super::*;
use crate::checks::Status::{self, Fail, Pass, Warn};
use crate::facts::sweep::Results;

#[track_caller]
fn expect(context: &CheckContext, status: Status, words: &str) {
    assert_outcome(&check(context), status, words);
}

/// The run has only these benchmark jobs, and no result rows.
fn named(mut context: CheckContext, names: &[&str]) -> CheckContext {
    set_jobs(&mut context, names, true);
    run_mut(&mut context).benchmarks = Results::Missing;
    context
}

#[test]
fn a_green_run_with_every_point_passes() {
    expect(&swept(), Pass, "2 benchmark jobs and 1 eval job succeeded");
}

#[test]
fn points_that_differ_only_in_ep_offload_or_speculation_are_told_apart() {
    for (field, label) in [
        ("ep: 8", "TP8/EP8 c4"),
        ("dp-attn: true", "TP8/DPA c4"),
        ("spec-decoding: mtp", "TP8 mtp c4"),
        ("kv-offloading: dram", "TP8 dram c4"),
    ] {
        let row = format!("{{tp: 8, {field}, conc-list: [4]}}");
        let context = added(&entry("kestrel", &format!("{row}, {ROWS}")));
        let names = ["kestrel fp8 mi355x sgl TP8    c4", "kestrel fp8 mi355x sgl TP8    c16"];
        let mut with_rows = context.clone();
        let result = |conc| json!({"conc": conc, "dp_attention": "false", "kv_offloading": "none"});
        set_results(&mut with_rows, &[result(4), result(16)]);
        for context in [with_rows.clone(), named(context, &names)] {
            expect(&context, Warn, &format!("left out 1 of the 3 points of `kestrel`: `{label}`"));
        }
        let mut sibling = added(&(entry("other", &row) + &entry("kestrel", ROWS)));
        sibling.facts.sweeps = with_rows.facts.sweeps;
        expect(&sibling, Fail, "did not benchmark `other`");
        expect(&named(sibling, &names), Fail, "did not benchmark `other`");
    }
}

#[test]
fn result_rows_decide_where_names_are_cut() {
    let mut context = swept();
    set_jobs(&mut context, &["kestrel fp8 mi355x sgl TP..."; 2], true);
    expect(&context, Pass, "succeeded");
    set_results(&mut context, &[json!({"conc": 4})]);
    expect(&context, Warn, "left out 1 of the 2 points");
    set_results(&mut context, &[json!({"conc": 4, "hw": "b200"})]);
    expect(&context, Fail, "did not benchmark `kestrel`");
}

#[test]
fn a_cut_name_counts_for_one_point_of_its_own_entry() {
    let three = || added(&entry("kestrel", "{tp: 8, conc-list: [4, 16, 64]}"));
    expect(
        &named(three(), &["kestrel fp8 mi355x sgl TP8 c4", "kestrel fp8 mi355x sgl TP8 c..."]),
        Warn,
        "left out 1 of the 3",
    );
    expect(&named(three(), &["heron fp8 mi355x sgl TP8 c4", "heron fp8 mi355x sgl TP..."]), Fail, "did not benchmark");
    expect(&named(three(), &["heron fp8 mi355x sgl TP8 c4", "(lab/engine:v2, lab/..."]), Fail, "did not benchmark");
    expect(&named(three(), &["(lab/engine:v2, lab/..."; 3]), Warn, "do not show whether");
}

#[test]
fn a_multi_node_job_runs_a_list_of_points_on_one_topology() {
    let row = |workers| {
        format!(
            "{{conc-list: [4, 16], prefill: {{num-worker: {workers}, tp: 4}}, decode: {{num-worker: 1, tp: 8, ep: 8}}}}"
        )
    };
    let context = added(&entry("kestrel", &format!("{}, {}", row(1), row(2))));
    let context = named(context, &["kestrel fp8 mi355x sgl 1P (TP4) x 1D (TP8/EP8)    c4x16"]);
    expect(&context, Warn, "left out 2 of the 4 points of `kestrel`: `2P (TP4) 1D (TP8/EP8) c4`");
}

#[test]
fn append_only_needs_only_its_new_points_and_no_evals() {
    let mut context =
        changed(&entry("kestrel", "{tp: 8, conc-list: [4]}"), &entry("kestrel", ROWS), "append-only: true");
    set_jobs(&mut context, &["kestrel fp8 mi355x sgl TP8 c16"], false);
    set_results(&mut context, &[json!({"conc": 16})]);
    expect(&context, Pass, "1 benchmark job and 0 eval jobs");
}

#[test]
fn evals_only_needs_no_benchmarks_unless_the_entry_changes() {
    for option in ["evals-only: true", "all-evals: true"] {
        let evaluated = |before: &str| named(changed(before, &entry("kestrel", ROWS), option), &[]);
        expect(&evaluated(&entry("kestrel", ROWS)), Pass, "0 benchmark jobs and 1 eval job");
        expect(&evaluated(&entry("kestrel", "{tp: 8, conc-list: [4, 16, 64]}")), Pass, "0 benchmark jobs");
        expect(&evaluated("{}\n"), Fail, "without `evals-only` or `all-evals`");
    }
}

#[test]
fn evals_are_needed_only_where_they_are_scheduled() {
    let needs_evals = |entry: &str, options| !evaluated_entries(&changed("{}\n", entry, options)).is_empty();
    let (quiet, split) =
        (entry("k", "{tp: 8, conc-list: [4]}"), entry("k", "{conc-list: [64], prefill: {tp: 8, ep: 4}}"));
    assert_eq!([needs_evals(&quiet, ""), needs_evals(&quiet, "all-evals: true")], [false, true]);
    assert_eq!(
        ["eval-min-prefill-ep: 4", "eval-min-prefill-ep: 8"].map(|option| needs_evals(&split, option)),
        [true, false]
    );
    assert!(needs_evals(&entry("k", ROWS), "eval-min-prefill-ep: 8"));
    assert!(!needs_evals(&entry("k", ROWS).replace("8192", "1024"), "all-evals: true"));
}

#[test]
fn no_evals_is_obeyed_with_a_warning() {
    for (options, status, words) in [("", Fail, "ran no eval job"), ("no-evals: true", Warn, "says `no-evals`")] {
        let mut context = changed("{}\n", &entry("kestrel", ROWS), options);
        run_mut(&mut context).jobs.pop();
        expect(&context, status, words);
    }
}

#[test]
fn a_changelog_entry_for_another_scenario_benchmarks_nothing() {
    expect(
        &changed("{}\n", &entry("kestrel", ROWS), "scenario-type: [agentic-coding]"),
        Fail,
        "selects none of its points",
    );
}

#[test]
fn the_advice_fits_the_state_of_the_pull_request() {
    let mut context = swept();
    run_mut(&mut context).jobs[0].conclusion = Some(Conclusion::Failure);
    expect(&context, Fail, "Re-run the failed jobs");
    run_mut(&mut context).created_at = "2026-06-01T00:00:00Z".parse().ok();
    expect(&context, Fail, "Remove the `full-sweep-enabled` label and add it again");
    context.facts.sweeps.better_run = Some(7);
    expect(&context, Fail, "Post `/reuse-sweep-run 7`");
    (context.facts.sweeps.judged, context.facts.labels) = (None, Some(Vec::new()));
    expect(&context, Fail, "Add the `full-sweep-fail-fast` label");
    context.facts.sweeps.has_deleted_runs = true;
    expect(&context, Fail, "its run has expired");
    context.facts.from_fork = true;
    expect(&context, Fail, "push the branch to this repository");
}

#[test]
fn shared_code_that_changes_server_arguments_needs_a_sweep() {
    use crate::checks::testing::{HERON, LIBRARY, Repo};
    let repo = Repo::new().replace(HERON, "fp8 &", "fp8 $COMMON_FLAGS &").merged();
    let outcome =
        |code: &str| super::check(&repo.clone().replace(LIBRARY, "wait_for", &format!("{code}\nwait_for")).context());
    assert_eq!(outcome("COMMON_FLAGS=--enforce-eager").status, crate::checks::Status::Fail);
    let variable = outcome("export NCCL_DEBUG=INFO");
    assert!(
        variable.summary.starts_with("shared code changes `NCCL_DEBUG` for `heron`, `ibis`, `wren`"),
        "{variable:?}"
    );
    assert_eq!(outcome("echo loaded").status, crate::checks::Status::Na);
}

#[test]
fn a_changed_entry_that_is_not_selected_fails_for_that_reason_alone() {
    let master = entry("kestrel", ROWS) + &entry("other", ROWS).replace("mi355x", "b200");
    let mut context = named(changed(&entry("kestrel", ROWS), &master, "evals-only: true"), &[]);
    std::sync::Arc::make_mut(&mut context.analysis).entries[1].selected = false;
    expect(&context, Fail, "`other` is changed, but no new changelog entry selects it");
    assert_eq!(crate::checks::evals::check(&context).status, Pass);
}
