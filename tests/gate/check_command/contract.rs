//! Exit codes, errors and output.

use signoff_gate::demo::fake_github::Reply;
use signoff_gate::demo::scenario::{WRONG_RECIPE, edits};

use super::{SCRIPT, append, assert_row, assert_verdict, prepared};
use crate::support::Gate;

#[test]
fn each_verdict_has_its_exit_code_and_nothing_is_written() {
    let (gate, pull, _) = prepared();
    let code = || gate.run(&["check", &pull.name()]).code;
    assert_eq!(code(), 3);
    pull.sign_linking(WRONG_RECIPE);
    assert_eq!(code(), 1);
    pull.sign();
    assert_eq!(code(), 0);
    assert_eq!(gate.check(&pull)["head_sha"], pull.head());
    assert!(pull.states().is_empty() && pull.bot_comments().is_empty());
}

#[test]
fn errors_are_json_too_and_name_their_cause() {
    let (gate, pull, _) = prepared();
    let missing = format!("{}#99", gate.home.name());
    for (arguments, cause) in [
        (["nonsense", "--as-of=2026-01-01"], "names no pull request"),
        ([&pull.name(), "--as-of=tomorrow"], "--as-of takes a date"),
        ([&missing, "--as-of=2026-01-01"], "Check the name and number"),
    ] {
        let ran = gate.run(&["check", "--json", arguments[0], arguments[1]]);
        assert_verdict(&ran.json(), "error", cause);
        assert_eq!(ran.code, 2);
    }
}

#[test]
fn an_outage_is_no_rejection() {
    let (gate, pull, _) = prepared();
    pull.sign();
    gate.github
        .intercept(|request, answer| if request.path.ends_with("/jobs") { Reply::bad_gateway() } else { answer() });
    assert_verdict(&gate.check(&pull), "error", "unavailable");
}

#[test]
fn the_terminal_shows_the_offending_line_without_its_control_characters() {
    let (gate, pull, _) = prepared();
    append(&pull, "sed -i s/a/\u{1b}[2J/ /usr/lib/python3/dist-packages/vllm/config.py");
    let line = pull.file(SCRIPT).lines().count();
    let shown = gate.run(&["check", &pull.name()]).stdout;
    assert!(shown.contains(&format!("{SCRIPT}:{line}")) && shown.contains("sed -i s/a/ [2J/"), "{shown}");
}

#[test]
fn a_change_to_docs_needs_no_signoff_and_one_to_a_workflow_does() {
    let gate = Gate::new();
    let docs = gate.check(&gate.home.open("Docs", edits([("benchmarks/README.md", "Hello\n")])));
    assert_verdict(&docs, "pass", "No sign-off is needed");
    assert_row(&docs, "template", "na", "needs no sign-off");
    let workflow = gate.home.open("Workflow", edits([(".github/workflows/new.yml", "name: New\n")]));
    assert_verdict(&gate.check(&workflow), "pending", "Waiting for a CODEOWNER");
}

#[test]
fn a_lost_rule_file_warns_and_a_lost_layout_is_an_error() {
    let (gate, pull, _) = prepared();
    pull.sign();
    gate.home.land("Drop the bars", [("utils/evals/thresholds.yaml".to_owned(), None)].into());
    assert_row(&gate.check(&pull), "evals", "warn", "set `paths.thresholds`");
    gate.home.land(
        "Drop the configs",
        ["amd", "nvidia"].map(|vendor| (format!("configs/{vendor}-master.yaml"), None)).into(),
    );
    assert_verdict(&gate.check(&pull), "error", "set `paths.configs`");
}

#[test]
fn a_branch_from_before_the_layout_moved_is_not_waved_through() {
    let (gate, pull, _) = prepared();
    let mut moved = edits([("inferencex-e2e/configs/amd-master.yaml", gate.home.file("configs/amd-master.yaml"))]);
    moved.extend(["amd", "nvidia"].map(|vendor| (format!("configs/{vendor}-master.yaml"), None)));
    gate.home.land("Move everything", moved);
    assert_verdict(&gate.check(&pull), "error", "predates");
}
