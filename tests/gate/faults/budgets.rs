//! Fault 21 again: no pull request uses up the quota, and events cost only what they can change.

use signoff_gate::demo::fake_github::LoggedRequest;
use signoff_gate::demo::fake_github::access::Caller;
use signoff_gate::demo::scenario::{INSTALLATION, OUTSIDER, edits};

use super::*;

fn open_with_data(gate: &Gate, folder: &str, count: usize, size: usize) -> Pull {
    let files = (0..count).map(|number| (format!("{folder}/{number}.json"), number.to_string() + &" ".repeat(size)));
    gate.home.open_with("Add data", edits(files), |pull| pull.author = OUTSIDER.to_owned())
}

/// The charged calls that `act` causes.
fn cost<T>(gate: &Gate, act: impl FnOnce() -> T) -> Vec<String> {
    gate.github.take_requests();
    let _result = act();
    idle(gate);
    gate.github.requests().into_iter().filter(|request| request.is_charged()).map(|request| request.target).collect()
}

fn count(calls: &[String], part: &str) -> usize {
    calls.iter().filter(|call| call.contains(part)).count()
}

#[test]
fn f21_a_huge_pull_request_is_refused_from_its_tree_and_large_docs_are_not() {
    let (gate, pull, _) = signed();
    let _server = serve_until(&gate, &pull, "success");
    for (files, size, limit) in [(3001, 0, "3000 changed files"), (6, 3 << 20, "16 MiB")] {
        let calls = cost(&gate, || {
            let status = gate.expect_status(&open_with_data(&gate, "benchmarks/data", files, size), "error");
            assert!(status.description.contains(limit), "{}", status.description);
        });
        assert!(calls.len() < 25 && count(&calls, "/zipball/") == 0, "{calls:?}");
    }
    assert!(gate.sql("SELECT CAST(SUM(LENGTH(json)) AS BIGINT) FROM contents") < 1 << 20);
    gate.expect_status(&open_with_data(&gate, "docs/traces", 6, 3 << 20), "success");
}

#[test]
fn f21_a_pull_request_that_has_used_its_hour_says_so_and_others_go_on() {
    let (gate, pull, _) = signed();
    let _server = serve_until(&gate, &pull, "success");
    assert!((10..=200).contains(&gate.sql("SELECT calls FROM pull_usage")));
    gate.sql("UPDATE pull_usage SET calls = 750");
    gate.github.take_requests();
    nudge(&pull);
    assert!(gate.expect_status(&pull, "error").description.contains("750 calls to GitHub an hour"));
    change_script(&pull);
    gate.expect_status(&pull, "error");
    assert!(gate.github.requests().iter().all(|request| request.is_write));
    gate.expect_status(&gate.home.open_submission(), "pending");

    gate.sql("UPDATE pull_usage SET started_at = started_at - 3600000");
    nudge(&pull);
    gate.expect_status(&pull, "pending");
    idle(&gate);
    assert!(gate.sql("SELECT calls FROM pull_usage WHERE number = 1") < 200);
}

#[test]
fn f21_a_strangers_pull_request_that_has_used_its_hour_does_not_block_a_shared_commit() {
    let (gate, pull, _) = signed();
    let _server = serve_until(&gate, &pull, "success");
    let head = pull.head();
    let copy =
        gate.home.open_with("A copy", Default::default(), |copy| (copy.author, copy.head) = (OUTSIDER.into(), head));
    idle(&gate);
    gate.sql("UPDATE pull_usage SET calls = 750 WHERE number = 2");
    nudge(&copy);
    gate.wait_until("its verdict", || gate.sql("SELECT COUNT(*) FROM verdicts WHERE decision = 'error'") == 1);
    gate.settle();
    assert_eq!(pull.states(), ["success"]);
}

#[test]
fn f21_after_a_restart_no_blob_tree_or_comparison_is_fetched_again() {
    let (gate, pull, _) = signed();
    drop(serve_until(&gate, &pull, "success"));
    let calls = cost(&gate, || {
        let server = gate.serve();
        nudge(&pull);
        server
    });
    let own = |part| count(&calls, &format!("{}/{part}", gate.home.name()));
    assert!(own("pulls/1") > 0 && own("git/blobs") + own("zipball") + own("compare") == 0, "{calls:?}");
    assert_eq!(own(&format!("git/trees/{}", pull.head())), 0);
}

#[test]
fn f21_a_push_to_main_costs_one_comparison_unless_it_brings_commits_of_a_pull_request() {
    let (gate, first, _) = signed();
    let others = silently(&gate, || [1, 2].map(|number| open_with_data(&gate, &format!("docs/{number}"), 1, 0)));
    let _server = serve_until(&gate, &first, "success");
    let calls = cost(&gate, || gate.home.land("Add a note", edits([("docs/note.md", "A note.\n")])));
    assert_eq!(count(&calls, &format!("{}/compare/", gate.home.name())), 1, "{calls:?}");

    let (tip, head) = (gate.home.tip(), others[0].head());
    let calls = cost(&gate, || {
        let merge = gate.home.with(|it| it.git.commit(&[&tip, &head], Default::default(), "Merge", Default::default()));
        gate.home.with(|it| it.branches.insert("main".to_owned(), merge));
        gate.home.emit("push", AUTHOR, json!({"ref": "refs/heads/main", "before": tip}));
    });
    assert_eq!([&head, &first.head()].map(|head| count(&calls, &format!("...{head}"))), [1, 0], "{calls:?}");
}

#[test]
fn f21_a_new_member_reaches_only_the_pull_requests_that_someone_tried_to_sign() {
    let (gate, untouched) = unsigned();
    let attempted = silently(&gate, || gate.home.open_submission());
    silently(&gate, || attempted.say(OUTSIDER, &attempted.checklist("")));
    let _server = serve_until(&gate, &untouched, "pending");
    cost(&gate, || gate.home.set_role(OUTSIDER, Some("write")));
    let was_read =
        |pull: &Pull| gate.github.requests().iter().any(|it| it.target.ends_with(&format!("/pulls/{}", pull.number)));
    assert_eq!([&untouched, &attempted].map(was_read), [false, true]);
    gate.expect_status(&attempted, "failure");
}

#[test]
fn f21_background_work_waits_for_the_secondary_limit_and_events_do_not() {
    let gate = Gate::new();
    let pulls: Vec<_> =
        silently(&gate, || (0..80).map(|n| open_with_data(&gate, &format!("docs/{n}"), 1, 0)).collect());
    let _server = gate.serve();
    let delayed =
        "SELECT COUNT(*) FROM jobs WHERE run_at > queued_at + 1000 AND lease_token IS NULL AND last_error IS NULL";
    gate.wait_until("the rest to be delayed or done", || {
        gate.sql(delayed) == gate.sql("SELECT COUNT(*) FROM jobs") && pulls[0].status().is_some()
    });
    gate.expect_status(&gate.home.open_submission(), "pending");

    let requests = gate.github.requests();
    let is_write = |it: &&LoggedRequest| it.is_write && it.caller == Some(Caller::Installation(INSTALLATION));
    let writes: Vec<_> = requests.iter().filter(is_write).map(|request| request.arrived).collect();
    assert!(writes.len() > 60 && writes.windows(76).all(|run| (run[75] - run[0]).as_secs() >= 59), "{}", writes.len());
}
