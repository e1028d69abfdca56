//! The check run, which shows findings on the diff before anyone signs.

use signoff_gate::demo::fake_github::Reply;
use signoff_gate::demo::fixtures::SCRIPT;

use crate::faults::{idle, nudge, on_first, serve_until, signed, silently, unsigned};

#[test]
fn findings_are_annotated_before_anyone_signs_and_go_when_they_are_fixed() {
    let (gate, pull) = unsigned();
    silently(&gate, || pull.push_replacing(SCRIPT, "--max-num-seqs 512", "--linear-backend emulation"));
    let _server = serve_until(&gate, &pull, "pending");
    let [run] = &pull.check_runs()[..] else { panic!("{:#?}", pull.check_runs()) };
    let note = run.annotations.iter().find(|note| note["title"] == "Check 3 (upstream recipe)").unwrap();
    assert_eq!((note["path"].as_str(), note["start_line"].as_u64()), (Some(SCRIPT), Some(13)));
    assert_eq!(run.conclusion, "neutral");
    assert!(run.summary.contains("**What changes**") && pull.bot_comments().is_empty(), "{run:#?}");

    pull.push_replacing(SCRIPT, "--linear-backend emulation", "--max-num-seqs 512");
    gate.wait_until("a check run on the new head", || !pull.check_runs().is_empty());
    assert!(pull.check_runs()[0].annotations.is_empty());
}

#[test]
fn it_is_written_only_when_it_changes_and_then_in_place() {
    let (gate, pull) = unsigned();
    let _server = serve_until(&gate, &pull, "pending");
    gate.github.take_requests();
    nudge(&pull);
    gate.settle();
    assert!(gate.github.requests().iter().all(|request| !request.is_write));

    pull.sign();
    gate.wait_until("the new summary", || pull.check_runs().iter().any(|run| run.summary.contains("is verified")));
    assert_eq!(pull.check_runs().iter().map(|run| run.conclusion.as_str()).collect::<Vec<_>>(), ["success"]);
}

#[test]
fn an_installation_without_the_permission_works_as_before() {
    let (gate, pull, _) = signed();
    gate.github.world().registration.grant["permissions"].as_object_mut().unwrap().remove("checks");
    let _server = serve_until(&gate, &pull, "success");
    nudge(&pull);
    gate.settle();
    let asked = gate.github.requests().iter().filter(|request| request.target.contains("/check-runs")).count();
    assert_eq!(
        (pull.states(), pull.verdicts().len(), pull.check_runs().len(), asked),
        (vec!["success".into()], 1, 0, 1)
    );
}

#[test]
fn a_failed_write_is_repeated() {
    let (gate, pull) = unsigned();
    on_first(&gate, |request| request.path.ends_with("/check-runs"), |_| Reply::bad_gateway());
    let _server = serve_until(&gate, &pull, "pending");
    idle(&gate);
    assert_eq!(pull.check_runs().len(), 1);
}
