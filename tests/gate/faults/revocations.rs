//! Faults 2 and 21 again: a green is withdrawn even when nothing can be read.

use signoff_gate::demo::fake_github::access::Caller;
use signoff_gate::demo::fake_github::model::{Comment, new_id};
use signoff_gate::demo::scenario::{INSTALLATION, OUTSIDER, OWNER};

use super::*;

/// Leaves only the quota that is reserved for writes, and waits until the server has paused.
fn use_up_quota(gate: &Gate, pull: &Pull) {
    let used = gate.github.world().access.quota - 50;
    gate.github.world().access.used.insert((Caller::Installation(INSTALLATION), "core"), used);
    nudge(pull);
    gate.wait_until("the pause", || {
        if gate.is_queue_empty() {
            nudge(pull);
        }
        gate.sql("SELECT COUNT(*) FROM jobs WHERE last_error IS NOT NULL") > 0
    });
}

#[test]
fn f21_a_page_of_comments_that_is_too_large_keeps_no_green() {
    let (gate, pull, signoff) = signed();
    let _server = serve_until(&gate, &pull, "success");
    gate.github.intercept(|request, answer| {
        match request.method == "GET" && request.path.ends_with("/issues/1/comments") {
            true => Reply::bytes(200, vec![b' '; 33 << 20]),
            false => answer(),
        }
    });
    pull.delete(signoff);
    assert!(gate.expect_status(&pull, "error").description.contains("too large"));
    idle(&gate);
    assert!(pull.verdicts()[0].body.contains("no longer current"), "{}", pull.verdicts()[0].body);
}

#[test]
fn f21_many_large_pages_of_comments_are_not_all_read() {
    let (gate, pull, signoff) = signed();
    let comment = pull.comment(signoff);
    pull.with(|state| state.comments.extend((0..600).map(|_| Comment { id: new_id(), ..comment.clone() })));
    gate.github.intercept(|request, answer| match answer() {
        reply if request.path.ends_with("/issues/1/comments") => {
            Reply { body: vec![b' '; 12 << 20].into_iter().chain(reply.body).collect(), ..reply }
        }
        reply => reply,
    });
    let report = gate.check(&pull);
    assert!(report["summary"].as_str().unwrap().contains("64 MiB of comments"), "{report}");
}

#[test]
fn f21_a_revocation_survives_later_events_while_a_run_is_failing() {
    let (gate, pull, signoff) = signed();
    let _server = serve_until(&gate, &pull, "success");
    let barrier = std::sync::Arc::new(std::sync::RwLock::new(()));
    let (closed, waiting) = (barrier.write().unwrap(), barrier.clone());
    let (limit, resets_at) = (gate.github.world().access.quota, jiff::Timestamp::now().as_second() + 3000);
    gate.github.intercept(move |request, answer| {
        let reply = waiting.read().map(|_| answer()).unwrap();
        let quota = [("limit", limit.cast_signed()), ("remaining", 50), ("reset", resets_at)];
        let reply = if request.is_write() { reply } else { Reply::bad_gateway() };
        quota.into_iter().fold(reply, |reply, (name, value)| reply.with_header(&format!("x-ratelimit-{name}"), value))
    });
    nudge(&pull);
    gate.wait_until("a running job", || gate.sql("SELECT COUNT(lease_token) FROM jobs") == 1);
    pull.delete(signoff);
    let later = pull.say(OUTSIDER, "Any news?");
    pull.edit(later, OUTSIDER, "Any news at all?");
    drop(closed);
    gate.expect_status(&pull, "pending");
}

#[test]
fn f21_a_withdrawal_that_fails_during_a_pause_is_tried_again() {
    let (gate, pull, signoff) = signed();
    let _server = serve_until(&gate, &pull, "success");
    use_up_quota(&gate, &pull);
    on_first(&gate, Request::is_write, |_| Reply::bad_gateway());
    pull.delete(signoff);
    gate.expect_status(&pull, "pending");
}

#[test]
fn f21_during_a_pause_only_the_signers_own_removal_withdraws_the_green() {
    let (gate, pull, _) = signed();
    let _server = serve_until(&gate, &pull, "success");
    use_up_quota(&gate, &pull);
    let remove = |login| gate.home.emit("member", AUTHOR, json!({"action": "removed", "member": {"login": login}}));
    remove(OUTSIDER);
    pull.delete(pull.say(OUTSIDER, "Never mind"));
    gate.wait_until("both to be handled", || gate.sql("SELECT COUNT(*) FROM jobs WHERE may_revoke = 1") == 0);
    assert_eq!(pull.states(), ["success"]);
    remove(OWNER);
    gate.expect_status(&pull, "pending");
}

#[test]
fn f02_a_deletion_that_the_api_does_not_show_yet_survives_a_later_event() {
    let (gate, pull, signoff) = signed();
    let _server = serve_until(&gate, &pull, "success");
    // A job that no worker can take yet, so that both events reach it first.
    gate.sql("INSERT INTO jobs (name, subject, installation, priority, triggered_by, queued_at, run_at, lease_until)
        SELECT repository || '#1', '{\"pull\":{\"repository\":\"' || repository || '\",\"number\":1}}', 501, 2, 'test', 0, 0,
        9000000000000 FROM pulls");
    let comment = pull.comment(signoff);
    pull.delete(signoff);
    pull.with(|state| state.comments.push(comment));
    pull.say(OUTSIDER, "Any news?");
    gate.sql("UPDATE jobs SET lease_until = 0");
    gate.expect_status(&pull, "pending");
}

#[test]
fn f21_a_limit_on_comments_pauses_comments_only() {
    let (gate, green, signoff) = signed();
    let _server = serve_until(&gate, &green, "success");
    gate.github
        .intercept(|request, answer| if is_new_comment(request) { Reply::secondary_limit(600) } else { answer() });
    let other = gate.home.open_submission();
    other.push_replacing(SCRIPT, "--max-num-seqs 512", "--max-num-seqs 128");
    other.sign();
    gate.wait_until("the refusal", || gate.deployment.log().contains("comments are paused"));
    gate.github.take_requests();
    green.delete(signoff);
    gate.expect_status(&green, "pending");
    assert!(gate.github.requests().iter().all(|request| !(request.is_write && request.target.contains("/comments"))));
}

#[test]
fn f21_a_repository_that_becomes_private_is_hidden_although_the_api_is_limited_or_lags() {
    let (gate, pull, _) = signed();
    let server = serve_until(&gate, &pull, "success");
    let page = || server.get("/verdicts/1").unwrap().0;
    gate.home.emit("repository", OWNER, json!({"action": "privatized"}));
    nudge(&pull);
    idle(&gate);
    assert_eq!(page(), 404, "the API still says that it is public");
    gate.home.emit("repository", OWNER, json!({"action": "publicized"}));
    gate.wait_until("the page", || page() == 200);

    use_up_quota(&gate, &pull);
    gate.home.emit("repository", OWNER, json!({"action": "privatized"}));
    assert_eq!(page(), 404);
}
