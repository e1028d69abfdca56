//! Faults 16 to 20: what is lost, doubled or cut off.

use signoff_gate::demo::scenario::{WRONG_RECIPE, edits};

use super::*;
use crate::support::postgres;

#[test]
fn f16_a_crash_between_comment_and_status_duplicates_nothing() {
    let (gate, pull, _) = signed();
    let (posted, _release) = stall_first_comment(&gate);
    let doomed = gate.serve_with(&[("SIGNOFF_GATE_LEASE_SECONDS", "1")]);
    posted.recv().unwrap();
    drop(doomed);
    assert!(pull.states().is_empty());
    let _server = gate.serve();
    gate.expect_status(&pull, "success");
    assert_eq!(pull.verdicts().len(), 1);
}

#[test]
fn f16_writes_whose_replies_are_lost_are_not_repeated() {
    let (gate, pull, _) = signed();
    gate.github.intercept(|request, answer| match answer() {
        _ if request.is_write() => Reply::bad_gateway(),
        reply => reply,
    });
    let _server = gate.serve();
    gate.expect_status(&pull, "success");
    gate.github.take_requests();
    let reads_back = || gate.github.requests().iter().filter(|request| request.target.contains("/statuses")).count();
    gate.wait_until("two more evaluations", || reads_back() >= 2);
    assert_eq!((pull.verdicts().len(), pull.states().len()), (1, 1));
}

#[test]
fn f16_a_comment_that_lands_after_its_repeat_is_deleted() {
    let (gate, pull, _) = signed();
    let held = hold_first(&gate, is_new_comment);
    let _server = gate.serve();
    gate.expect_status(&pull, "success");
    assert_eq!(held.recv().unwrap()().status, 201);
    gate.wait_until("one comment", || pull.verdicts().len() == 1);
}

#[test]
fn f16_a_failing_comment_holds_back_green_and_not_red() {
    let (gate, pull, _) = signed();
    gate.github.intercept(|request, answer| if is_new_comment(request) { Reply::bad_gateway() } else { answer() });
    let _server = gate.serve();
    gate.wait_until("a failed job", || gate.deployment.log().contains("the job failed"));
    pull.sign_linking(WRONG_RECIPE);
    gate.expect_status(&pull, "failure");
    assert_never_green(&pull);
}

#[test]
fn f17_an_event_in_the_middle_of_a_job_forces_another_and_repeats_force_none() {
    let (gate, pull) = unsigned();
    let _server = serve_until(&gate, &pull, "pending");
    let (arrived, release) = stall_first_comment(&gate);
    let signoff = pull.sign();
    arrived.recv().unwrap();
    pull.delete(signoff);
    drop(release);
    idle(&gate);
    assert_never_green(&pull);

    gate.github.take_requests();
    let deliveries = gate.github.world().deliveries.clone();
    std::thread::scope(|scope| {
        for delivery in deliveries.iter().cycle().take(12) {
            scope.spawn(|| assert!((200..300).contains(&gate.github.deliver(delivery.clone()))));
        }
    });
    idle(&gate);
    assert!(gate.github.requests().is_empty(), "{:?}", gate.github.requests());
}

#[test]
fn f18_with_postgres_down_a_webhook_gets_503_and_is_taken_again_later() {
    let Some(mut postgres) = postgres() else { return };
    let (gate, pull) = unsigned();
    // A job that the crash cuts off keeps its lease.
    let server = gate.serve_with(&[("DATABASE_URL", &postgres.url()), ("SIGNOFF_GATE_LEASE_SECONDS", "5")]);
    gate.expect_status(&pull, "pending");
    postgres.crash();
    pull.sign();
    let refused = gate.github.world().deliveries.last().cloned().unwrap();
    assert_eq!((refused.status, server.get("/healthz").unwrap().0), (503, 200));

    postgres.resume().unwrap();
    gate.wait_until("readiness", || server.get("/readyz").unwrap().0 == 200);
    gate.wait_until("the same delivery to be taken", || gate.github.deliver(refused.clone()) == 202);
    gate.expect_status(&pull, "success");
}

#[test]
fn f19_a_failed_delivery_is_asked_for_and_a_vanished_one_is_made_up_for() {
    let (gate, pull) = unsigned();
    let signoff = pull.sign();
    let _server = gate.serve_with(&[EVERY_SECOND]);
    gate.expect_status(&pull, "success");
    let is_redelivered = || gate.github.world().deliveries.iter().any(|it| it.is_redelivery && it.is_acknowledged());
    gate.wait_until("a redelivery", is_redelivered);
    silently(&gate, || pull.with(|state| state.comments.retain(|comment| comment.id != signoff)));
    gate.expect_status(&pull, "pending");
}

#[test]
fn f20_a_run_with_no_number_finds_its_pull_request() {
    let (gate, pull, _) = signed();
    let _server = serve_until(&gate, &pull, "success");
    let run = gate.home.with(|repository| {
        let run = repository.runs.last_mut().unwrap();
        run.jobs[0].conclusion = Some("failure");
        json!({"id": run.id, "head_sha": run.head, "head_branch": null, "pull_requests": []})
    });
    gate.home.emit("workflow_run", AUTHOR, json!({"action": "completed", "workflow_run": run}));
    gate.expect_status(&pull, "failure");
}

#[test]
fn f20_a_merge_group_gets_the_worst_verdict_of_all_that_it_would_merge() {
    let (gate, pull, signoff) = signed();
    let docs = gate.home.open("Reword the README", edits([("README.md", "Other words.\n")]));
    let _server = serve_until(&gate, &pull, "success");
    let mut parent = gate.home.tip();
    for member in [&pull, &docs] {
        let sha = gate.home.with(|it| it.git.commit(&[&parent], Default::default(), "Queue", Default::default()));
        let branch = format!("refs/heads/gh-readonly-queue/main/pr-{}-{parent}", member.number);
        let group = json!({"head_sha": sha, "head_ref": branch, "base_sha": parent});
        gate.home.emit("merge_group", AUTHOR, json!({"action": "checks_requested", "merge_group": group}));
        idle(&gate);
        parent = sha;
    }
    let states = || gate.home.statuses(&parent).into_iter().map(|status| status.state).collect::<Vec<_>>();
    assert_eq!(states(), ["success"]);
    pull.delete(signoff);
    gate.wait_until("the last group to lose its green", || states() == ["success", "pending"]);

    let signoff = pull.sign();
    idle(&gate);
    refuse(&gate, "/pulls/", Reply::bad_gateway());
    pull.delete(signoff);
    gate.wait_until("the same with no read", || states() == ["success", "pending", "success", "pending"]);
}
