//! Faults 9 to 15 and 25: evidence that is missing, partial or not what it seems.

use signoff_gate::demo::fake_github::model::{Artifact, Comment, Job, new_id};
use signoff_gate::demo::scenario::{OTHER_OWNER, OUTSIDER, OWNER, Scenario, edits};

use super::*;

const CODEOWNERS: &str = ".github/CODEOWNERS";

fn row(gate: &Gate, pull: &Pull, id: &str) -> (String, String) {
    let report = gate.check(pull);
    let row = report["checks"].as_array().unwrap().iter().find(|row| row["id"] == id).unwrap();
    (row["status"].as_str().unwrap().to_owned(), row["summary"].as_str().unwrap().to_owned())
}

#[test]
fn f09_no_sweep_is_no_pass_and_a_rerun_is_pending() {
    let gate = Gate::new();
    let pull = gate.home.open_submission();
    pull.say(OWNER, "/reuse-sweep-run");
    pull.sign();
    gate.github.world().deliveries.clear();
    let _server = serve_until(&gate, &pull, "failure");
    let run = pull.sweep();
    gate.expect_status(&pull, "success");
    pull.update_run(run, |run| run.jobs.push(Job { attempt: 2, ..Job::new(&run.jobs[0].name, None) }));
    gate.expect_status(&pull, "pending");
}

#[test]
fn f09_jobs_that_lag_behind_their_finished_run_are_read_again() {
    let (gate, pull, _) = signed();
    gate.github.intercept(|request, answer| match request.path.ends_with("/jobs") {
        true => answer().with_json_changed(|page| page["jobs"][0]["conclusion"] = ().into()),
        false => answer(),
    });
    let _server = serve_until(&gate, &pull, "pending");
    gate.github.intercept(|_, answer| answer());
    nudge(&pull);
    gate.expect_status(&pull, "success");
}

#[test]
fn f10_jobs_of_the_same_names_in_another_workflow_or_skipped_prove_nothing() {
    let gate = Gate::new();
    let pull = gate.home.open_submission();
    pull.sweep_with(|run| run.path = ".github/workflows/lookalike.yml".to_owned());
    pull.sweep_with(|run| run.jobs.iter_mut().for_each(|job| job.conclusion = Some("skipped")));
    assert_eq!(row(&gate, &pull, "sweep").0, "fail");
}

#[test]
fn f11_a_change_that_github_lists_in_part_is_never_judged_in_part() {
    let gate = Gate::new();
    let mut files = edits((0..3001).map(|number| (format!("a/{number}.md"), "words")));
    files.insert(signoff_gate::demo::fixtures::OTHER_MASTER.to_owned(), None);
    let pull = gate.home.open("Many files, and an owned one last", files);
    pull.say(OWNER, &pull.checklist("none"));
    let (status, summary) = row(&gate, &pull, "codeowner");
    assert!(status == "fail" && summary.contains(OTHER_OWNER), "{summary}");

    gate.github.intercept(|request, answer| match request.path.contains("/git/trees/") {
        true => answer().with_json_changed(|tree| tree["truncated"] = true.into()),
        false => answer(),
    });
    let _server = gate.serve();
    assert!(gate.expect_status(&pull, "error").description.contains("cannot list every file"));
}

#[test]
fn f12_rules_come_from_main_and_failing_to_load_them_is_an_error() {
    let (gate, pull, _) = signed();
    let _server = serve_until(&gate, &pull, "success");
    let owners = gate.home.file(CODEOWNERS);
    refuse(&gate, "/git/blobs/", Reply::error(403, "Resource not accessible by integration"));
    gate.home.land("Hand over the configs", edits([(CODEOWNERS, owners.replace(OWNER, OTHER_OWNER))]));
    gate.expect_status(&pull, "error");
    gate.github.stop_intercepting();
    gate.expect_status(&pull, "failure");

    gate.home.land("Break the policy", edits([(CODEOWNERS, owners.as_str()), (".github/signoff-gate.yml", "mood: x")]));
    assert!(gate.expect_status(&pull, "error").description.contains("policy is broken"));
    assert_eq!(pull.states(), ["success", "error", "failure", "error"]);
}

#[test]
fn f13_a_signer_who_loses_access_or_cannot_be_looked_up_does_not_count() {
    let (gate, pull, _) = signed();
    let _server = serve_until(&gate, &pull, "success");
    gate.home.set_role(OWNER, None);
    gate.expect_status(&pull, "pending");
    refuse(&gate, "/permission", Reply::error(403, "Resource not accessible by integration"));
    gate.home.set_role(OWNER, Some("write"));
    gate.expect_status(&pull, "error");
    gate.github.stop_intercepting();
    gate.expect_status(&pull, "success");
}

#[test]
fn f14_an_artifact_that_is_expired_huge_a_bomb_or_no_zip_is_refused() {
    let (gate, pull, _) = signed();
    let bomb = Artifact::of_file("eval_results_all", "agg_eval_all.json", &vec![b' '; 33 << 20]).archive;
    for (archive, is_expired, cause) in [
        (Vec::new(), true, "expired"),
        (vec![0; 9 << 20], false, "8 MiB"),
        (bomb, false, "32 MiB"),
        (b"{}".to_vec(), false, "not a zip"),
    ] {
        let artifact = Artifact { id: new_id(), name: "eval_results_all".to_owned(), archive, is_expired };
        gate.home.with(|repository| repository.runs.last_mut().unwrap().artifacts[0] = artifact);
        let (status, summary) = row(&gate, &pull, "evals");
        assert!(status == "fail" && summary.contains(cause), "{cause}: {summary}");
    }
}

#[test]
fn f15_an_upstream_recipe_is_polled_and_an_unreadable_one_blocks() {
    let gate = Gate::on(Scenario::with_recipe_unmerged().unwrap());
    let pull = gate.home.open_submission();
    pull.prepare();
    pull.sign();
    let _server = gate.serve_with(&[EVERY_SECOND]);
    gate.expect_status(&pull, "failure");
    gate.recipe_pull.merge();
    gate.expect_status(&pull, "success");
    refuse(&gate, "/vllm-project/", Reply::error(403, "The organization has an IP allow list"));
    gate.expect_status(&pull, "error");
}

#[test]
fn f25_a_revocation_on_a_new_second_page_is_seen() {
    let (gate, pull, signoff) = signed();
    let _server = serve_until(&gate, &pull, "success");
    let chatter = Comment { author: Some(OUTSIDER.to_owned()), body: "+1".to_owned(), ..pull.comment(signoff) };
    pull.with(|state| state.comments.resize_with(100, || Comment { id: new_id(), ..chatter.clone() }));
    nudge(&pull);
    idle(&gate);
    silently(&gate, || pull.sign_linking(signoff_gate::demo::scenario::WRONG_RECIPE));
    nudge(&pull);
    gate.expect_status(&pull, "failure");
}
