//! Ways in which GitHub differs from its documentation.

use signoff_gate::demo::fake_github::model::Job;
use signoff_gate::demo::scenario::{OWNER, RIGHT_RECIPE, WRONG_RECIPE};

use super::{idle, nudge, serve_until};
use crate::check_command::{SCRIPT, prepared};

#[test]
fn a_list_that_loses_a_run_or_shows_its_failed_attempt_changes_nothing() {
    let (gate, pull, run) = prepared();
    pull.update_run(run, |run| run.jobs[0].conclusion = Some("failure"));
    let failed = gate.home.with(|repository| repository.runs.last().cloned());
    pull.sign();
    pull.update_run(run, |run| run.jobs.push(Job { attempt: 2, ..Job::new(&run.jobs[0].name, Some("success")) }));
    pull.update_run(run, |run| run.updated += jiff::SignedDuration::from_secs(5));
    let _server = serve_until(&gate, &pull, "success");
    for shown in [None, failed] {
        gate.github.world().quirks.stale_runs.insert(run, shown);
        nudge(&pull);
        idle(&gate);
    }
    assert_eq!((pull.states(), pull.verdicts().len()), (vec!["success".to_owned()], 1));
}

#[test]
fn a_run_that_only_its_webhook_names_is_judged() {
    let (gate, pull, _) = prepared();
    pull.push_replacing(SCRIPT, "512", "256");
    pull.sign();
    let _server = serve_until(&gate, &pull, "failure");
    let id = signoff_gate::demo::fake_github::model::new_id();
    gate.github.world().quirks.stale_runs.insert(id, None);
    pull.sweep_with(|run| run.id = id);
    gate.expect_status(&pull, "success");
}

#[test]
fn our_comment_is_known_by_its_login_and_a_refusal_to_hide_it_is_final() {
    let (gate, pull, _) = prepared();
    gate.github.world().quirks.omits_app = true;
    gate.github.world().quirks.refuses_minimizing = true;
    let signoff = pull.sign_linking(WRONG_RECIPE);
    let _server = serve_until(&gate, &pull, "failure");
    nudge(&pull);
    idle(&gate);
    assert_eq!(pull.bot_comments().len(), 1);
    pull.edit(signoff, OWNER, &pull.checklist(RIGHT_RECIPE));
    gate.expect_status(&pull, "success");
    idle(&gate);
    assert_eq!(pull.bot_comments().len(), 2);
}
