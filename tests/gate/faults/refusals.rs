//! Faults 15, 16 and 21 again: one kind of request keeps failing while all others work.

use signoff_gate::demo::fake_github::access::Caller;
use signoff_gate::demo::scenario::{ADMIN, OWNER, RIGHT_RECIPE, WRONG_RECIPE, edits};

use super::*;

fn forbidden() -> Reply {
    Reply::error(403, "Locked")
}

fn fail_when(gate: &Gate, matches: fn(&Request) -> bool, reply: Reply) {
    gate.github.intercept(move |request, answer| if matches(request) { reply.clone() } else { answer() });
}

#[test]
fn f15_the_anonymous_rate_limit_pauses_no_installation() {
    let (gate, pull, _) = signed();
    gate.github.intercept(|request, answer| match (request.path.contains("/vllm-project/"), request.caller) {
        (true, Some(Caller::Installation(_))) => Reply::error(403, "The organization has an IP allow list"),
        (true, _) => Reply::secondary_limit(3600),
        _ => answer(),
    });
    let _server = gate.serve();
    pull.sign();
    gate.expect_status(&pull, "error");
    gate.expect_status(&gate.home.open("Docs", edits([("README.md", "New\n")])), "success");
}

#[test]
fn f16_green_is_withdrawn_even_if_the_statuses_cannot_be_read() {
    let (gate, pull, signoff) = signed();
    let _server = serve_until(&gate, &pull, "success");
    fail_when(&gate, |request| request.path.ends_with("/statuses"), forbidden());
    pull.delete(signoff);
    gate.wait_until("the status to say so", || pull.states() == ["success", "pending", "error"]);
}

#[test]
fn f16_a_refused_comment_is_reported_in_place_of_a_stale_status() {
    let (gate, pull) = unsigned();
    let _server = serve_until(&gate, &pull, "pending");
    fail_when(&gate, is_new_comment, forbidden());
    pull.sign();
    assert!(gate.expect_status(&pull, "error").description.ends_with("Locked"));
    gate.github.stop_intercepting();
    gate.expect_status(&pull, "success");
    assert_eq!(pull.states(), ["pending", "error", "success"]);
}

#[test]
fn f16_a_comment_that_cannot_be_hidden_blocks_no_later_verdict_and_is_hidden_afterwards() {
    let (gate, pull, signoff) = signed();
    let _server = serve_until(&gate, &pull, "success");
    fail_when(&gate, |request| request.path == "/graphql" && request.is_write(), Reply::bad_gateway());
    pull.edit(signoff, OWNER, &pull.checklist(WRONG_RECIPE));
    gate.wait_until("the rejection", || pull.verdicts().len() == 2);
    pull.edit(signoff, OWNER, &pull.checklist(RIGHT_RECIPE));
    gate.expect_status(&pull, "success");
    gate.github.stop_intercepting();
    let hidden = || pull.verdicts().iter().map(|comment| comment.is_minimized).collect::<Vec<_>>();
    gate.wait_until("both comments to be hidden", || hidden() == [true, true, false]);
    let [passed, rejected] = [0, 1].map(|index| pull.verdicts()[index].body.clone());
    assert!(passed.contains("Nothing had failed"), "{passed}");
    assert!(rejected.contains("What was found"), "{rejected}");
}

#[test]
fn f21_a_deleted_override_withdraws_green_with_no_read() {
    let (gate, pull) = unsigned();
    pull.sign_linking(WRONG_RECIPE);
    let granted = pull.say(ADMIN, "/signoff override recipe agreed");
    gate.github.world().deliveries.clear();
    let _server = serve_until(&gate, &pull, "success");
    fail_when(&gate, |request| request.method == "GET", forbidden());
    pull.delete(granted);
    gate.wait_until("the withdrawal", || pull.states().len() > 1);
    assert_eq!(pull.states()[1], "pending");
}
