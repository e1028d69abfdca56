//! Check 24 end to end: which published results are found, and that they never hold a verdict up.

use std::sync::{Mutex, mpsc};

use serde_json::{Value, json};
use signoff_gate::demo::fake_github::Reply;
use signoff_gate::demo::fake_github::model::Run;
use signoff_gate::demo::scenario::{AUTHOR, OWNER, Pull};

use crate::faults::{idle, refuse};
use crate::support::Gate;

/// The submission, swept but not merged yet, and its run.
fn first(gate: &Gate) -> (Pull, u64) {
    let pull = gate.home.open_submission();
    let run = pull.prepare();
    pull.sign();
    (pull, run)
}

/// A signed change to the merged submission, with `gain` times its throughput.
pub fn second(gate: &Gate, gain: f64) -> Pull {
    let pull = gate.home.open_retuning();
    pull.sweep_gaining(gain);
    pull.say(OWNER, "/reuse-sweep-run");
    pull.sign();
    pull
}

fn with_run(gate: &Gate, id: u64, change: impl FnOnce(&mut Run)) {
    gate.home.with(|repository| change(repository.runs.iter_mut().find(|run| run.id == id).unwrap()));
}

fn expire(gate: &Gate, run: u64) {
    with_run(gate, run, |run| run.artifacts.iter_mut().for_each(|artifact| artifact.is_expired = true));
}

#[track_caller]
fn assert_row(verdict: &Value, status: &str, words: &str) {
    let row = verdict["checks"].as_array().unwrap().iter().find(|row| row["id"] == "results").unwrap();
    assert!(row["status"] == status && row["summary"].as_str().unwrap().contains(words), "{row}");
    assert_eq!(verdict["verdict"], "pass");
}

#[test]
fn the_baseline_is_the_run_that_the_merge_published() {
    let gate = Gate::new();
    let (merged, oldest) = first(&gate);
    merged.sweep_gaining(2.0);
    let of_main = merged.sweep_gaining(4.0);
    merged.say(OWNER, &format!("/reuse-sweep-run {oldest}"));
    merged.say(AUTHOR, "/reuse-sweep-run 1");
    gate.home.set_role(AUTHOR, None);
    merged.merge();
    let pull = second(&gate, 1.0);
    assert_row(&gate.check(&pull), "pass", "5 points compared with #1");

    let merge = merged.with(|pull| pull.merge_commit.clone().unwrap());
    with_run(&gate, of_main, |run| (run.event, run.head, run.branch) = ("push".into(), merge, "main".into()));
    assert_row(&gate.check(&pull), "warn", "throughput per GPU -75.0%");

    with_run(&gate, of_main, |run| run.artifacts.clear());
    merged.say(OWNER, "/reuse-sweep-run");
    let verdict = gate.check(&pull);
    assert_row(&verdict, "warn", "throughput per GPU -50.0%");
    assert_eq!(verdict["results"][0]["against"], json!([1]));
}

#[test]
fn results_that_cannot_be_fetched_do_not_block() {
    let gate = Gate::new();
    let (merged, run) = first(&gate);
    merged.merge();
    let pull = second(&gate, 0.5);
    for reply in [Reply::bad_gateway(), Reply::error(403, "Forbidden")] {
        refuse(&gate, "bench/pulls/1", reply);
        assert_row(&gate.check(&pull), "na", "the published results of #1 could not be fetched");
    }

    // The answer is kept back until the verdict is in.
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    gate.github.intercept(move |request, answer| {
        if request.path.ends_with(&format!("/runs/{run}/artifacts")) {
            released.lock().unwrap().recv().ok();
        }
        answer()
    });
    assert_row(&gate.check(&pull), "na", "could not be fetched");
    drop(release);

    expire(&gate, run);
    assert_row(&gate.check(&pull), "na", "the published results of #1 have expired");
}

#[test]
fn the_results_of_a_merge_that_was_judged_outlive_their_artifacts() {
    let gate = Gate::new();
    let _server = gate.serve();
    let (merged, run) = first(&gate);
    gate.expect_status(&merged, "success");
    merged.merge();
    idle(&gate);
    expire(&gate, run);

    let pull = second(&gate, 1.25);
    gate.expect_status(&pull, "success");
    let comment = pull.verdicts().pop().unwrap().body;
    assert!(comment.contains("**Results** against [#1]") && comment.contains("throughput per GPU +25.0%"), "{comment}");
}

#[test]
fn results_that_were_fetched_once_outlive_a_restart() {
    let gate = Gate::new();
    let (merged, run) = first(&gate);
    merged.merge();
    let pull = second(&gate, 1.25);
    let server = gate.serve();
    gate.expect_status(&pull, "success");
    idle(&gate);
    drop(server);
    expire(&gate, run);

    pull.sweep_gaining(1.5);
    let _server = gate.serve();
    crate::faults::nudge(&pull);
    gate.wait_until("the new results", || pull.verdicts().iter().any(|it| it.body.contains("per GPU +50.0%")));
}

/// That makes it five round trips from a sign-off to its status: two to read, one to confirm, the comment, the status.
#[test]
fn a_known_sweeps_artifacts_are_listed_beside_the_runs() {
    let gate = Gate::new();
    let pull = gate.home.open_submission();
    pull.prepare();
    let _server = crate::faults::serve_until(&gate, &pull, "pending");

    let (listed, awaited) = mpsc::channel();
    let awaited = Mutex::new(awaited);
    gate.github.intercept(move |request, answer| {
        if request.path.ends_with("/artifacts") {
            listed.send(()).unwrap();
        } else if request.path.ends_with("/actions/runs") {
            awaited.lock().unwrap().recv().unwrap();
        }
        answer()
    });
    pull.sign();
    gate.expect_status(&pull, "success");
}
