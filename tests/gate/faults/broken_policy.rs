//! Fault 12 again: the policy on the default branch does not load.

use signoff_gate::demo::scenario::{ADMIN, edits};

use super::*;

const POLICY: &str = ".github/signoff-gate.yml";
const TYPO: &str = "checks:\n  engine_patch: warn\n";

#[test]
fn f12_a_first_policy_in_shadow_mode_with_a_typo_writes_nothing() {
    let (gate, _pull, _) = signed();
    silently(&gate, || gate.home.land("Try the gate", edits([(POLICY, format!("mode: shadow\n{TYPO}"))])));
    let _server = gate.serve();
    gate.wait_until("a verdict", || gate.sql("SELECT COUNT(*) FROM verdicts WHERE decision = 'error'") == 1);
    idle(&gate);
    assert!(gate.github.requests().iter().all(|request| !request.is_write));
}

#[test]
fn f12_only_a_signed_pull_request_that_just_fixes_the_policy_can_pass() {
    for broken in [TYPO, "paths: {configs: [nowhere/]}\n"] {
        let (gate, submission, _) = signed();
        let _server = serve_until(&gate, &submission, "success");
        gate.home.land("Break the policy", edits([(POLICY, broken)]));
        gate.expect_status(&submission, "error");

        let fix = gate.home.open("Fix the policy", edits([(POLICY, "mode: enforse\n")]));
        gate.expect_status(&fix, "pending");
        fix.say(ADMIN, &fix.checklist("Only the policy changes."));
        gate.expect_status(&fix, "failure");
        fix.push(edits([(POLICY, "mode: enforce\n")]));
        gate.expect_status(&fix, "pending");
        fix.say(ADMIN, &fix.checklist("Only the policy changes."));
        gate.expect_status(&fix, "success");
        fix.push(gate.home.submission());
        gate.expect_status(&fix, "error");
    }
}
