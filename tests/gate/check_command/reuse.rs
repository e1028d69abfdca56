//! Which run is judged, whether it is fresh, and whether the merge can publish it.

use serde_json::{Value, json};
use signoff_gate::demo::fake_github::model::{Artifact, CommentKind, Job};
use signoff_gate::demo::fixtures::{CHANGELOG, MASTER};
use signoff_gate::demo::scenario::{OUTSIDER, OWNER, RIGHT_RECIPE, edits};

use super::{SCRIPT, append, assert_row, prepared};
use crate::support::Gate;

fn fix(report: &Value, id: &str) -> String {
    let row = report["checks"].as_array().unwrap().iter().find(|row| row["id"] == id).unwrap();
    row["findings"][0]["fix"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn a_bare_command_selects_a_reverted_experiment_and_the_fix_pins_the_right_run() {
    let (gate, pull, first) = prepared();
    pull.push_replacing(SCRIPT, "512", "256");
    let experiment = pull.sweep_with(|run| run.jobs[0].conclusion = None);
    pull.push_replacing(SCRIPT, "256", "512");
    assert_row(&gate.check(&pull), "sweep", "pending", &experiment.to_string());
    pull.update_run(experiment, |run| run.jobs[0].conclusion = Some("success"));
    let report = gate.check(&pull);
    assert_row(&report, "sweep", "fail", &format!("run {experiment}, which the merge will publish"));
    assert!(fix(&report, "sweep").contains(&format!("`/reuse-sweep-run {first}`")), "{report:#}");
    pull.update_run(experiment, |run| run.artifacts.iter_mut().for_each(|artifact| artifact.is_expired = true));
    assert_row(&gate.check(&pull), "reuse", "pass", &format!("selects run {first}"));
}

#[test]
fn a_run_that_the_merge_would_refuse_fails_the_reuse_check() {
    let (gate, pull, run) = prepared();
    pull.update_run(run, |run| run.jobs.last_mut().unwrap().conclusion = Some("failure"));
    let report = gate.check(&pull);
    assert_row(&report, "reuse", "fail", "no run to publish");
    assert!(fix(&report, "reuse").contains(&format!("`/reuse-sweep-run {run}`")), "{report:#}");
    pull.say(OWNER, &format!("/reuse-sweep-run\r\n{run}"));
    assert_row(&gate.check(&pull), "reuse", "pass", &format!("pinned run {run}"));
    pull.update_run(run, |run| run.artifacts.clear());
    assert_row(&gate.check(&pull), "reuse", "fail", "missing or have expired");
    pull.update_run(run, |run| run.event = "workflow_dispatch".into());
    assert_row(&gate.check(&pull), "reuse", "fail", "not started by this pull request");
}

#[test]
fn an_ignored_reuse_command_is_explained() {
    let gate = Gate::new();
    let pull = gate.home.open_submission();
    let run = pull.sweep();
    pull.say(OUTSIDER, "/reuse-sweep-run");
    assert_row(&gate.check(&pull), "reuse", "fail", "its author has no write access");
    pull.write(CommentKind::Review, OWNER, "/reuse-sweep-run");
    assert_row(&gate.check(&pull), "reuse", "fail", "does not read reviews");
    pull.say(OWNER, "/reuse-sweep-run");
    pull.say(OUTSIDER, "/reuse-sweep-run 1");
    assert_row(&gate.check(&pull), "reuse", "pass", OWNER);
    pull.say(OWNER, &format!("/use {run}"));
    assert_row(&gate.check(&pull), "reuse", "warn", "does not recognise that form");
}

#[test]
fn a_fork_is_not_told_to_add_a_label() {
    let gate = Gate::new();
    let pull = gate.home.open_submission();
    pull.with(|state| state.from_fork = true);
    pull.sign();
    let report = gate.check(&pull);
    assert_row(&report, "sweep", "fail", "does not run for forks");
    assert!(["sweep", "evals", "reuse"].iter().all(|id| fix(&report, id).contains("push the branch")), "{report:#}");
}

#[test]
fn removing_points_keeps_a_sweep_fresh_and_adding_one_does_not() {
    let (gate, pull, _) = prepared();
    let master = pull.file(MASTER);
    let (before, after) = master.rsplit_once("conc-end: 64").unwrap();
    let with_end = |end| pull.push(edits([(MASTER, format!("{before}conc-end: {end}{after}"))]));
    with_end(32);
    assert_row(&gate.check(&pull), "sweep", "pass", "");
    with_end(128);
    assert_row(&gate.check(&pull), "sweep", "fail", "amd-master.yaml` changed since");
}

#[test]
fn removing_an_entry_with_its_script_keeps_a_sweep_fresh() {
    let gate = Gate::new();
    let pull = gate.home.open_submission();
    let (master, log, script) = (pull.file(MASTER), pull.file(CHANGELOG), SCRIPT.replace("fp8", "fp4"));
    let second = signoff_gate::demo::fixtures::SUBMITTED_ENTRY.replace("fp8", "fp4");
    pull.push(edits([
        (MASTER, master.clone() + &second),
        (&script, pull.file(SCRIPT)),
        ("benchmarks/helper.sh", "true\n".into()),
    ]));
    pull.prepare();
    pull.push([(MASTER.to_owned(), Some(master)), (CHANGELOG.to_owned(), Some(log)), (script, None)].into());
    assert_row(&gate.check(&pull), "sweep", "pass", "");
    pull.push([("benchmarks/helper.sh".to_owned(), None)].into());
    assert_row(&gate.check(&pull), "sweep", "fail", "`benchmarks/helper.sh` changed since");
}

#[test]
fn a_changed_define_in_a_heredoc_makes_a_sweep_stale() {
    let gate = Gate::new();
    let pull = gate.home.open_submission();
    append(&pull, "cat > /tmp/tile.h <<'END'\n#define TILE 8\nEND");
    pull.prepare();
    pull.push_replacing(SCRIPT, "TILE 8", "TILE 64");
    assert_row(&gate.check(&pull), "sweep", "fail", "changed since");
}

#[test]
fn agentic_results_are_read_from_their_own_artifacts() {
    let gate = Gate::new();
    let pull = gate.home.open_submission();
    let master = pull.file(MASTER);
    let (before, _) = master.rsplit_once("  scenarios:").unwrap();
    let scenarios = "  scenarios: {agentic-coding: [{search-space: [{tp: 8, conc-list: [2, 4]}]}]}\n";
    pull.push(edits([(MASTER, format!("{before}{scenarios}"))]));
    let result = |conc: u64| {
        let row = json!({"infmax_model_prefix": "kestrel", "precision": "fp8", "hw": "mi355x", "framework": "vllm", "conc": conc});
        Artifact::of_file(&format!("bmk_agentic_{conc}"), "point.json", row.to_string().as_bytes())
    };
    let run = pull.sweep_with(|run| {
        run.jobs = ["agentic / (lab/engine...", "agentic / (lab/engine...", "agentic eval / a"]
            .map(|name| Job::new(name, Some("success")))
            .into();
        run.artifacts = vec![result(2), result(4)];
    });
    assert_row(&gate.check(&pull), "sweep", "pass", "2 benchmark jobs");
    pull.update_run(run, |run| drop(run.artifacts.pop()));
    assert_row(&gate.check(&pull), "sweep", "warn", "`TP8 c4`");
}

#[test]
fn jobs_are_read_in_smaller_pages_after_an_error() {
    let (gate, pull, run) = prepared();
    let filler = (0..70).map(|number| Job::new(&format!("collect-results / {number}"), Some("success")));
    pull.update_run(run, |run| drop(run.jobs.splice(..0, filler)));
    for limit in [30, 10] {
        gate.github.world().quirks.max_jobs_per_page = limit;
        assert_row(&gate.check(&pull), "sweep", "pass", "5 benchmark jobs");
    }
}

#[test]
fn a_linked_run_that_the_list_lacks_is_asked_for_by_id() {
    let (gate, pull, run) = prepared();
    gate.github.world().quirks.stale_runs.insert(run, None);
    pull.say(OWNER, &pull.checklist(&format!("{RIGHT_RECIPE} https://github.com/a/b/actions/runs/{run}")));
    assert_row(&gate.check(&pull), "sweep", "pass", "");
}

#[test]
fn a_policy_can_rename_the_opening_and_the_reuse_command() {
    let gate = Gate::new();
    let page = signoff_gate::demo::fixtures::CHECKLIST;
    let template = gate.home.file(page).replace("As a PR reviewer and CODEOWNER", "我作为负责人");
    let policy = "signoff: {opening: 我作为负责人}\nreuse: {command: /publish}\n".to_owned();
    gate.home.land("Use our own words", edits([(page, template), (".github/signoff-gate.yml", policy)]));
    let pull = gate.home.open_submission();
    pull.prepare();
    pull.sign();
    assert_row(&gate.check(&pull), "reuse", "fail", "has posted `/publish`");
    pull.say(OWNER, "/publish");
    assert_eq!(gate.check(&pull)["verdict"], "pass");
}

#[test]
fn a_later_run_that_skipped_every_job_hides_nothing() {
    let (gate, pull, run) = prepared();
    pull.sweep_with(|run| run.jobs = vec![Job::new("setup", Some("success"))]);
    assert_row(&gate.check(&pull), "reuse", "pass", &format!("selects run {run}"));
}

#[test]
fn the_frontier_of_an_agentic_curve_is_read_from_those_artifacts_too() {
    let gate = Gate::e2e();
    let entry = "{config-keys: [heron-fp8-b200-sglang-agentic-mtp], description: Run it again, pr-link: XXX}";
    let log = format!("inferencex-e2e/{CHANGELOG}");
    let pull = gate.home.open("Run Heron again", edits([(&*log, format!("{}- {entry}\n", gate.home.file(&log)))]));
    let result = |conc: u64| {
        let metrics = json!({"latency": {"e2el": {"p90": conc}}, "throughput": {"per_gpu": {"total_tput_tps": conc}}});
        let row = json!({"infmax_model_prefix": "heron", "precision": "fp8", "hw": "b200", "framework": "sglang",
            "conc": conc, "request_metrics": metrics});
        Artifact::of_file(&format!("bmk_agentic_{conc}"), "point.json", row.to_string().as_bytes())
    };
    let run = pull.sweep_with(|run| {
        run.jobs = vec![Job::new("agentic / (lab/engine...", Some("success"))];
        run.artifacts = (1..=5).map(result).collect();
    });
    assert_row(&gate.check(&pull), "pareto", "pass", "at least 5 frontier points");
    pull.update_run(run, |run| drop(run.artifacts.pop()));
    assert_row(&gate.check(&pull), "pareto", "warn", "4 frontier points");
}
