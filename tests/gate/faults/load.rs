//! Faults 21 to 24: storms, limits and odd input.

use signoff_gate::demo::fake_github::access::{BOT, Caller};
use signoff_gate::demo::fake_github::model::{Comment, Status, new_id};
use signoff_gate::demo::scenario::{INSTALLATION, OUTSIDER, OWNER, RIGHT_RECIPE, Repo};

use super::*;

#[test]
fn f21_a_storm_is_coalesced_and_writes_nothing() {
    let (gate, pull, _) = signed();
    let _server = serve_until(&gate, &pull, "success");
    gate.github.take_requests();
    // GitHub answers only once the storm has passed, so that the count does not depend on the machine's speed.
    let storm = std::sync::Arc::new(std::sync::RwLock::new(()));
    let (raging, calm) = (storm.write().unwrap(), storm.clone());
    gate.github.intercept(move |_, answer| calm.read().map(|_| answer()).unwrap());
    (0..100).for_each(|_| nudge(&pull));
    drop(raging);
    idle(&gate);
    let requests = gate.github.requests();
    assert_eq!(requests.iter().filter(|request| request.target.contains("/statuses")).count(), 2);
    assert!(!requests.iter().any(|request| request.is_write));
}

#[test]
fn f21_a_throttled_installation_waits_and_others_do_not() {
    let (gate, pull) = unsigned();
    let other = Repo::benchmarks(&gate.github, "other-org/bench", INSTALLATION + 1);
    let _server = serve_until(&gate, &pull, "pending");
    gate.github.intercept(|request, answer| match request.caller {
        Some(Caller::Installation(INSTALLATION)) => Reply::secondary_limit(600),
        _ => answer(),
    });
    pull.sign();
    let job = || gate.run(&["queue", "--json"]).json()[0].clone();
    gate.wait_until("the pause", || job()["state"] == "paused");
    gate.github.take_requests();
    nudge(&pull);
    gate.expect_status(&other.open_submission(), "pending");
    assert_eq!(job()["attempts"], 0);
    assert!(gate.github.requests().iter().all(|request| request.caller != Some(Caller::Installation(INSTALLATION))));
}

#[test]
fn f21_the_last_of_the_quota_withdraws_a_green() {
    let (gate, pull, signoff) = signed();
    let _server = serve_until(&gate, &pull, "success");
    let used = gate.github.world().access.quota - 50;
    gate.github.world().access.used.insert((Caller::Installation(INSTALLATION), "core"), used);
    for _ in 0..2 {
        nudge(&pull);
        gate.wait_until("an evaluation or a pause", || {
            gate.run(&["queue", "--json"]).json()[0]["state"].as_str().is_none_or(|it| it == "paused")
        });
    }
    pull.delete(signoff);
    gate.expect_status(&pull, "pending");
}

#[test]
fn f22_green_is_not_granted_near_the_cap_on_statuses() {
    let (gate, pull, _) = signed();
    let status = || Status {
        id: new_id(),
        context: "Codeowner-Signoff-Verify".to_owned(),
        state: "pending".to_owned(),
        description: String::new(),
        target_url: None,
        creator: BOT.to_owned(),
        created: Default::default(),
    };
    let head = pull.head();
    gate.home.with(|repository| repository.statuses.entry(head).or_default().resize_with(900, status));
    let _server = serve_until(&gate, &pull, "error");
    nudge(&pull);
    idle(&gate);
    assert_eq!(pull.states().len(), 901);
    pull.push(Default::default());
    gate.expect_status(&pull, "success");
}

#[test]
fn f23_a_revoked_token_is_replaced_and_a_suspended_installation_is_parked() {
    let (gate, pull, signoff) = signed();
    let _server = serve_until(&gate, &pull, "success");
    gate.github.world().access.tokens.clear();
    pull.delete(signoff);
    gate.expect_status(&pull, "pending");
    idle(&gate);

    silently(&gate, || pull.sign());
    gate.github.intercept(|_, _| Reply::error(403, "This installation has been suspended"));
    nudge(&pull);
    gate.wait_until("the job to be parked", || gate.run(&["queue", "--json"]).json()[0]["state"] == "paused");
    gate.github.stop_intercepting();
    gate.home.emit("installation", OWNER, json!({"action": "unsuspend"}));
    gate.expect_status(&pull, "success");
}

#[test]
fn f23_the_end_of_a_suspension_is_noticed_with_no_event() {
    let (gate, pull, _) = signed();
    refuse(&gate, "/access_tokens", Reply::error(403, "This installation has been suspended"));
    let _server = gate.serve_with(&[EVERY_SECOND]);
    let pauses = || gate.deployment.log().matches("the installation is paused").count();
    gate.wait_until("one pause after another", || pauses() >= 3);
    gate.github.stop_intercepting();
    gate.expect_status(&pull, "success");
}

#[test]
fn f24_odd_text_and_a_poisoned_job_stall_nothing() {
    let postgres = crate::support::postgres();
    let (gate, pull) = unsigned();
    pull.with(|state| {
        state.title = "NUL \0 and 🚀".to_owned();
        state.body = state.title.clone();
        state.comments.push(Comment { id: new_id(), author: None, body: "\0".to_owned(), ..state.comments[0].clone() });
    });
    let poisoned = gate.home.open_submission();
    refuse(&gate, "/inference-bench/pulls/2", Reply::json(200, &json!({"state": 7})));
    let url = postgres.as_ref().map_or(gate.deployment.sqlite_url(), |postgres| postgres.url());
    let _server = gate.serve_with(&[("DATABASE_URL", &url)]);
    gate.home.emit("pull_request", OUTSIDER, json!({"action": "new\0kind", "pull_request": {"number": u64::MAX}}));
    assert!(
        gate.github.world().deliveries.iter().any(|it| it.action.as_deref() == Some("new\0kind") && it.status == 202)
    );
    pull.say(OWNER, &pull.checklist(&format!("\0 🚀 {RIGHT_RECIPE}")));
    gate.expect_status(&pull, "success");
    assert_never_green(&poisoned);
}
