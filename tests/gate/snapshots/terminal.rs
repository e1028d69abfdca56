//! What the commands print, as text and as JSON.

use signoff_gate::demo::fake_github::git::Edits;
use signoff_gate::demo::fixtures::BENCHMARKS;
use signoff_gate::demo::scenario::{RIGHT_RECIPE, WRONG_RECIPE};

use super::{assert_output, bad_submission, passing, rejected, with_warnings};
use crate::lint_command::Repository;
use crate::support::Gate;

/// A checkout of `files`, with `edits` not yet committed.
pub(super) fn checkout(files: &[(&str, &str)], edits: &Edits) -> Repository {
    let repository = Repository::with_files(files);
    for (path, text) in edits {
        repository.write(path, text.as_ref().unwrap());
    }
    repository
}

#[test]
fn check_of_a_pass() {
    let gate = Gate::new();
    assert_output("check_pass", &gate.run(&["check", &passing(&gate).name()]));
}

#[test]
fn check_with_warnings() {
    let gate = Gate::new();
    assert_output("check_warnings", &gate.run(&["check", &with_warnings(&gate).name()]));
}

#[test]
fn check_of_a_rejection() {
    let gate = Gate::new();
    let pull = rejected(&gate).name();
    assert_output("check_rejected", &gate.run(&["check", &pull]));
    assert_output("check_rejected_json", &gate.run(&["check", &pull, "--json", "--as-of", "2026-07-23"]));
}

#[test]
fn check_of_a_pull_request_with_no_sweep_or_signoff() {
    let gate = Gate::new();
    assert_output("check_pending", &gate.run(&["check", &gate.home.open_submission().name()]));
}

#[test]
fn check_of_a_missing_pull_request() {
    let gate = Gate::new();
    let pull = format!("{}#99", gate.home.name());
    assert_output("check_error", &gate.run(&["check", &pull]));
    assert_output("check_error_json", &gate.run(&["check", &pull, "--json"]));
}

#[test]
fn recipe() {
    let gate = Gate::new();
    let pull = gate.home.open_submission().name();
    assert_output("recipe_match", &gate.run(&["recipe", &pull, RIGHT_RECIPE]));
    assert_output("recipe_mismatch", &gate.run(&["recipe", &pull, WRONG_RECIPE]));
}

#[test]
fn lint_and_replay() {
    let repository = checkout(&BENCHMARKS, &bad_submission(&Gate::new()));
    assert_output("lint_rejected", &repository.run(&["lint", "--pr", "1"]));
    assert_output("lint_annotations", &repository.run(&["lint", "--pr", "1", "--format", "github"]));
    assert_output("policy_check", &repository.run(&["policy", "check"]));
    repository.commit("Add Kestrel (#1)", "2026-07-01");
    assert_output("replay", &repository.run(&["replay"]));
}

#[test]
fn launch() {
    let repository = Repository::with_files(&BENCHMARKS);
    assert_output("launch", &repository.run(&["launch", "heron-fp8-mi355x-vllm"]));
    assert_output("launch_json", &repository.run(&["launch", "heron-fp8-mi355x-vllm", "--json"]));
    assert_output("launch_wildcard", &repository.run(&["launch", "*"]));
}
