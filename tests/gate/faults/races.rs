//! Faults 1 to 8: things that happen at the wrong moment.

use rustix::process::Signal;
use signoff_gate::demo::fake_github::model::CommentKind;
use signoff_gate::demo::scenario::{ADMIN, OUTSIDER, OWNER, RIGHT_RECIPE, Scenario, edits};
use signoff_gate::store::Store;

use super::*;

#[test]
fn f01_a_push_during_an_evaluation_discards_it() {
    let (gate, pull, _) = signed();
    let (judged, pusher, scenario) = (pull.head(), pull.clone(), Scenario::clone(&gate));
    let is_late_in_gathering = |request: &Request| request.path.ends_with("/zip");
    on_first(&gate, is_late_in_gathering, move |answer| {
        scenario.github.world().drops_events = true;
        change_script(&pusher);
        answer()
    });
    let _server = gate.serve();
    gate.wait_until("the push", || pull.head() != judged);
    gate.expect_status(&pull, "pending");
    assert!(gate.home.statuses(&judged).is_empty() && pull.verdicts().is_empty());
}

#[test]
fn f02_a_head_that_the_api_shows_late_is_judged_with_no_second_event() {
    let (gate, pull, _) = signed();
    let _server = serve_until(&gate, &pull, "success");
    let (old, new) = (pull.head(), silently(&gate, || change_script(&pull)));
    pull.with(|state| state.head = old.clone());
    gate.github.take_requests();
    let push = json!({"action": "synchronize", "before": old, "pull_request": {"number": 1, "head": {"sha": new}}});
    gate.home.emit("pull_request", AUTHOR, push);
    gate.wait_until("a read of the old head", || {
        gate.github.requests().iter().any(|it| it.target.contains("/statuses"))
    });

    pull.with(|state| state.head = new);
    gate.expect_status(&pull, "pending");
    assert_never_green(&pull);
}

#[test]
fn f02_results_that_the_api_shows_late_are_read_with_no_second_event() {
    let (gate, pull, _) = signed();
    let _server = serve_until(&gate, &pull, "success");
    // Otherwise the merge would publish the first run.
    gate.home.with(|repository| repository.runs.iter_mut().for_each(|run| run.artifacts.clear()));
    let mut late = Vec::new();
    pull.sweep_with(|run| late = std::mem::take(&mut run.artifacts));
    gate.expect_status(&pull, "failure");
    gate.home.with(|repository| repository.runs.last_mut().unwrap().artifacts = late);
    gate.expect_status(&pull, "success");
}

#[test]
fn f03_a_signoff_that_is_heard_of_after_a_later_push_does_not_cover_it() {
    let (gate, pull) = unsigned();
    let _server = serve_until(&gate, &pull, "pending");
    let receivers = std::mem::take(&mut gate.github.world().receivers);
    pull.sign();
    let late = gate.github.world().deliveries.last().cloned().unwrap();
    gate.github.world().receivers = receivers;
    change_script(&pull);
    pull.sweep();
    gate.github.deliver(late);
    idle(&gate);
    assert_eq!(pull.states(), ["pending"]);
}

#[test]
fn f04_a_shared_head_gets_the_worst_verdict_of_writers_pull_requests() {
    let (gate, pull, _) = signed();
    let _server = serve_until(&gate, &pull, "success");
    let head = pull.head();
    let twin = |author: &str, is_draft| {
        gate.home.open_with("The same commit", gate.home.submission(), |twin| {
            (twin.head, twin.author, twin.is_draft) = (head.clone(), author.to_owned(), is_draft);
        })
    };
    let stranger = twin(OUTSIDER, false);
    twin(AUTHOR, true);
    idle(&gate);
    assert_eq!(pull.states(), ["success"]);

    let writers = twin(AUTHOR, false);
    assert!(gate.expect_status(&pull, "pending").description.starts_with("#4: "));
    writers.close();
    gate.expect_status(&pull, "success");

    stranger.close();
    idle(&gate);
    pull.close();
    assert_eq!(gate.expect_status(&pull, "pending").description, "#1 was closed without a merge");
}

#[test]
fn f04_a_pass_whose_green_was_withdrawn_is_not_brought_back_by_another_pull_request() {
    let (gate, pull, signoff) = signed();
    let _server = serve_until(&gate, &pull, "success");
    // The comments go on showing the sign-off, so no newer verdict is stored.
    let url = gate.check(&pull)["signoff"]["url"].clone();
    let deletion = json!({"action": "deleted", "issue": {"number": 1, "pull_request": {}},
        "comment": {"id": signoff, "html_url": url}});
    gate.home.emit("issue_comment", OWNER, deletion);
    gate.expect_status(&pull, "pending");

    let head = pull.head();
    let twin = gate.home.open_with("Twin", gate.home.submission(), |it| (it.head, it.author) = (head, OUTSIDER.into()));
    twin.say(OUTSIDER, "/signoff help");
    gate.wait_until("the twin to be judged and answered", || !twin.bot_comments().is_empty());
    assert_eq!(pull.states(), ["success", "pending"]);
}

#[test]
fn f05_retargeting_withdraws_green_and_the_base_never_sets_the_rules() {
    let (gate, pull, _) = signed();
    let _server = serve_until(&gate, &pull, "success");
    let (tip, head) = (gate.home.tip(), pull.head());
    gate.home.with(|repository| repository.branches.extend([("release".into(), tip), ("lax".into(), head.clone())]));
    pull.update("edited", |state| state.base = "release".to_owned());
    idle(&gate);
    assert_eq!(pull.states(), ["success", "pending", "success"]);

    // Against its own base this one changes only a README.
    let stacked = silently(&gate, || gate.home.open_with("Stacked", edits([("x", "")]), |it| it.head = head));
    stacked.with(|state| state.base = "lax".to_owned());
    stacked.push(edits([("README.md", "More words.\n")]));
    gate.expect_status(&stacked, "pending");
}

#[test]
fn f06_a_green_that_lands_after_a_newer_answer_is_repaired() {
    let (gate, pull, signoff) = signed();
    let held = hold_first(&gate, is_green_status);
    let _server = gate.serve();
    gate.expect_status(&pull, "success");
    pull.delete(signoff);
    gate.expect_status(&pull, "pending");

    held.recv().unwrap()();
    gate.wait_until("the repair", || pull.states() == ["success", "pending", "success", "pending"]);
}

#[test]
fn f06_a_paused_worker_that_has_lost_its_lease_grants_nothing() {
    let (gate, pull, signoff) = signed();
    let (arrived, release) = stall_first_comment(&gate);
    let short_lease = [("SIGNOFF_GATE_LEASE_SECONDS", "2")];
    let paused = gate.serve_with(&short_lease);
    arrived.recv().unwrap();
    gate.wait_until("a pause at a moment when it holds no lock of SQLite's", || {
        paused.signal(Signal::STOP).unwrap();
        let url = gate.deployment.database_url();
        let is_free =
            gate.github.block_on(async move { Store::open(&url).await?.set_checkpoint("free", 1).await }).is_ok();
        if !is_free {
            paused.signal(Signal::CONT).unwrap();
        }
        is_free
    });
    gate.github.world().receivers.clear();
    silently(&gate, || pull.delete(signoff));
    let _other = gate.serve_with(&short_lease);
    gate.expect_status(&pull, "pending");

    drop(release);
    paused.signal(Signal::CONT).unwrap();
    assert!(paused.stop().unwrap().success());
    assert_never_green(&pull);
}

#[test]
fn f07_edits_by_another_are_noticed_with_no_webhook() {
    let (gate, pull, signoff) = signed();
    let _server = gate.serve_with(&[EVERY_SECOND]);
    gate.expect_status(&pull, "success");
    gate.github.world().drops_events = true;
    let verdict = pull.verdicts().remove(0);
    pull.edit(verdict.id, AUTHOR, "Nothing to see here.");
    gate.wait_until("our words to return", || pull.comment(verdict.id).body == verdict.body);

    pull.edit(signoff, ADMIN, &pull.checklist(&format!("{RIGHT_RECIPE} and more")));
    assert!(gate.expect_status(&pull, "pending").description.contains("edited"));
}

#[test]
fn f08_a_review_stays_on_its_first_commit_and_dismissal_withdraws_it() {
    let (gate, pull) = unsigned();
    let review = silently(&gate, || pull.write(CommentKind::Review, OWNER, &pull.checklist(RIGHT_RECIPE)));
    let _server = serve_until(&gate, &pull, "success");
    let signed = pull.head();
    let moved = silently(&gate, || change_script(&pull));
    pull.with(|state| state.comments.iter_mut().filter(|it| it.id == review).for_each(|it| it.commit = moved.clone()));
    pull.sweep();
    idle(&gate);
    assert_eq!(pull.states(), ["pending"]);

    pull.move_head(&signed);
    idle(&gate);
    gate.expect_status(&pull, "success");
    pull.dismiss(review);
    gate.expect_status(&pull, "pending");
}
