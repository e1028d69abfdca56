//! The comments and commit statuses that the server posts.

use itertools::Itertools;
use signoff_gate::demo::fixtures::SCRIPT;
use signoff_gate::demo::scenario::{ADMIN, AUTHOR, OUTSIDER, OWNER, Pull, RIGHT_RECIPE, WRONG_RECIPE, edits};

use super::{assert_snapshot, passing, rejected, with_warnings};
use crate::faults::{idle, serve_until};
use crate::support::Gate;

/// Compares the head's status and every comment of ours.
#[track_caller]
pub(super) fn assert_posted(name: &str, pull: &Pull) {
    let status = pull.status().unwrap();
    let comments = pull.bot_comments().into_iter().map(|comment| {
        format!("[{}]\n{}\n", if comment.is_minimized { "hidden comment" } else { "comment" }, comment.body)
    });
    let status = format!("[status {}]\n{}\n", status.state, status.description);
    assert_snapshot(name, &std::iter::once(status).chain(comments).join("\n"));
}

/// Posts each command, starts a server, and compares its replies.
#[track_caller]
fn assert_replies(name: &str, gate: &Gate, pull: &Pull, commands: &[(&str, &str)]) {
    let markers =
        commands.iter().map(|(author, command)| format!("reply={} ", pull.say(author, command))).collect_vec();
    let _server = gate.serve_with(&[("SIGNOFF_GATE_PUBLIC_URL", "https://gate.example")]);
    let reply = |marker: &String| pull.bot_comments().into_iter().find(|comment| comment.body.contains(marker));
    gate.wait_until("every reply", || markers.iter().all(|marker| reply(marker).is_some()));
    let mut exchanges = commands
        .iter()
        .zip(&markers)
        .map(|((author, command), marker)| format!("[{author}: {command}]\n{}\n", reply(marker).unwrap().body));
    assert_snapshot(name, &exchanges.join("\n"));
}

#[test]
fn a_pass_and_the_same_comment_once_it_is_outdated() {
    let gate = Gate::new();
    let pull = passing(&gate);
    let _server = serve_until(&gate, &pull, "success");
    assert_posted("comment_pass", &pull);

    pull.push_replacing(SCRIPT, "--max-num-seqs 512", "--max-num-seqs 256");
    gate.expect_status(&pull, "pending");
    idle(&gate);
    assert_posted("comment_outdated", &pull);
}

#[test]
fn a_rejection_by_many_checks() {
    let gate = Gate::new();
    let pull = rejected(&gate);
    let _server = serve_until(&gate, &pull, "failure");
    assert_posted("comment_rejected", &pull);
}

#[test]
fn a_pass_with_warnings() {
    let gate = Gate::new();
    let pull = with_warnings(&gate);
    let _server = gate.serve_with(&[("SIGNOFF_GATE_PUBLIC_URL", "")]);
    gate.wait_until("a status", || pull.status().is_some());
    idle(&gate);
    assert_posted("comment_warnings", &pull);
}

#[test]
fn a_rejection_superseded_by_an_override() {
    let gate = Gate::new();
    let pull = gate.home.open_submission();
    pull.prepare();
    pull.sign_linking(WRONG_RECIPE);
    let _server = gate.serve_with(&[("SIGNOFF_GATE_PUBLIC_URL", "")]);
    gate.expect_status(&pull, "failure");
    idle(&gate);
    pull.say(ADMIN, "/signoff override recipe The recipe merges tomorrow");
    gate.expect_status(&pull, "success");
    idle(&gate);
    assert_posted("comment_superseded", &pull);
}

#[test]
fn the_reminder_and_the_run_links() {
    let gate = Gate::new();
    gate.home.land("Remind", edits([(".github/signoff-gate.yml", "comments: {reminder: true, run-links: true}")]));
    let pull = gate.home.open_submission();
    pull.prepare();
    let _server = serve_until(&gate, &pull, "pending");
    assert_posted("comment_reminder", &pull);
}

#[test]
fn replies_before_a_signoff() {
    let gate = Gate::new();
    let pull = gate.home.open_submission();
    pull.prepare();
    let [right, wrong] = [RIGHT_RECIPE, WRONG_RECIPE].map(|link| format!("/signoff recipe {link}"));
    let commands = [
        (AUTHOR, "/signoff help"),
        (AUTHOR, "/signoff frobnicate"),
        (AUTHOR, "/signoff explain"),
        (AUTHOR, "/signoff template"),
        (AUTHOR, &right),
        (AUTHOR, &wrong),
        (OUTSIDER, "/signoff explain"),
    ];
    assert_replies("replies_unsigned", &gate, &pull, &commands);
}

#[test]
fn replies_after_a_rejection() {
    let gate = Gate::new();
    let commands = [
        (AUTHOR, "/signoff explain"),
        (OWNER, "/signoff override recipe Please"),
        (ADMIN, "/signoff override nothing Because"),
        (ADMIN, "/signoff override recipe"),
        (ADMIN, "/signoff override codeowner Because"),
    ];
    assert_replies("replies_rejected", &gate, &rejected(&gate), &commands);
}
