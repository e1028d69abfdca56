//! The reminder, the links to a run, and `/signoff` commands.

use signoff_gate::demo::fake_github::Reply;
use signoff_gate::demo::fake_github::model::{CommentKind, Job};
use signoff_gate::demo::scenario::{ADMIN, AUTHOR, OUTSIDER, OWNER, Pull, RIGHT_RECIPE, WRONG_RECIPE, edits};

use crate::check_command::prepared;
use crate::faults::{hold_first, idle, is_new_comment, nudge, serve_until, silently, unsigned};
use crate::support::Gate;

fn said(pull: &Pull, words: &str) -> Vec<String> {
    pull.bot_comments().into_iter().map(|comment| comment.body).filter(|body| body.contains(words)).collect()
}

/// Posts a command and returns our reply to it.
fn reply(gate: &Gate, pull: &Pull, author: &str, command: &str) -> String {
    let marker = format!("reply={} ", pull.say(author, command));
    gate.wait_until(command, || !said(pull, &marker).is_empty());
    said(pull, &marker).remove(0)
}

#[test]
fn the_reminder_comes_once_and_the_links_follow_the_newest_run() {
    let gate = Gate::new();
    gate.home
        .land("Be courteous", edits([(".github/signoff-gate.yml", "comments: {reminder: true, run-links: true}")]));
    let docs = gate.home.open("Docs", edits([("README.md", "New\n")]));
    let _server = gate.serve();
    let pull = gate.home.open_submission();
    gate.wait_until("the reminder", || !pull.bot_comments().is_empty());
    let reminder = pull.bot_comments().remove(0);
    for words in [
        "感谢",
        "`full-sweep-fail-fast`",
        "`@amd-owner`",
        "`As a PR reviewer and CODEOWNER, I have reviewed this and have`",
    ] {
        assert!(reminder.body.contains(words), "{}", reminder.body);
    }
    idle(&gate);
    pull.delete(reminder.id);
    for _ in 0..2 {
        let link = format!("/evaluation?unofficialRun={}", pull.sweep());
        gate.wait_until("links to the run", || !said(&pull, &link).is_empty());
    }
    gate.expect_status(&docs, "success");
    assert_eq!((pull.bot_comments().len(), docs.bot_comments().len()), (1, 0));
}

#[test]
fn commands_are_acknowledged_and_answered() {
    let (gate, pull, run) = prepared();
    let _server = gate.serve();
    let template = reply(&gate, &pull, AUTHOR, "/signoff template");
    assert!(
        template.contains(&format!("/actions/runs/{run}"))
            && template.contains("Kestrel-120B")
            && !template.contains("[x]"),
        "{template}"
    );
    assert!(reply(&gate, &pull, OWNER, "/signoff explain").contains("Who: `@amd-owner`"));
    assert!(reply(&gate, &pull, OWNER, &format!("/signoff recipe {RIGHT_RECIPE}")).contains("**PASS**"));
    assert!(reply(&gate, &pull, OWNER, "/signoff <b>now").contains("There is no command `/signoff <b>now`"));
    let recheck = pull.say(AUTHOR, "/signoff recheck");
    gate.wait_until("a reaction", || pull.comment(recheck).reactions == ["+1"]);
    assert_eq!((pull.bot_comments().len(), pull.states()), (4, vec!["pending".to_owned()]));
}

#[test]
fn nobody_can_make_us_flood_a_thread() {
    let (gate, pull, _) = prepared();
    for round in 0..20 {
        for author in [OUTSIDER, &format!("stranger-{round}"), AUTHOR] {
            pull.say(author, "/signoff help");
        }
    }
    let last = pull.say(AUTHOR, "/signoff recheck");
    let _server = gate.serve();
    gate.wait_until("the last command", || !pull.comment(last).reactions.is_empty());
    let counts = ["Sorry, @passer-by", "Sorry", "What it does"].map(|words| said(&pull, words).len());
    assert_eq!(counts, [1, 3, 12]);
    idle(&gate);
    let skipped = said(&pull, "were not answered");
    assert!(
        skipped.len() == 1 && skipped[0].contains("`stranger-19`") && skipped[0].contains("limit of replies"),
        "{skipped:?}"
    );
}

#[test]
fn an_override_holds_for_the_failure_that_was_seen_until_it_is_deleted() {
    let (gate, pull, _) = prepared();
    let signoff = pull.sign_linking(WRONG_RECIPE);
    let _server = gate.serve();
    gate.expect_status(&pull, "failure");
    assert!(reply(&gate, &pull, OWNER, "/signoff override recipe please").contains("for repository admins"));
    assert!(reply(&gate, &pull, ADMIN, "/signoff override sweep why not").contains("Check 1 has no failure"));

    let granted = pull.say(ADMIN, "/signoff override recipe upstream merges <tomorrow>");
    gate.expect_status(&pull, "success");
    let verdict = pull.verdicts().pop().unwrap().body;
    assert!(verdict.contains("by `core-maintainer`: `upstream merges <tomorrow>`"), "{verdict}");

    pull.edit(signoff, OWNER, &pull.checklist("No link at all."));
    gate.expect_status(&pull, "failure");
    pull.edit(signoff, OWNER, &pull.checklist(WRONG_RECIPE));
    gate.expect_status(&pull, "success");
    pull.delete(granted);
    gate.expect_status(&pull, "failure");
}

#[test]
fn the_links_stay_on_the_newest_run_while_it_is_run_again() {
    let (gate, pull) = unsigned();
    gate.home.land("Link runs", edits([(".github/signoff-gate.yml", "comments: {run-links: true}")]));
    let newest = silently(&gate, || pull.sweep());
    let _server = serve_until(&gate, &pull, "pending");
    silently(&gate, || {
        pull.update_run(newest, |run| run.jobs.push(Job { attempt: 2, ..Job::new(&run.jobs[0].name, None) }));
    });
    nudge(&pull);
    idle(&gate);
    assert_eq!(said(&pull, &format!("unofficialRun={newest}")).len(), 1);
}

#[test]
fn a_reply_that_lands_after_its_repeat_is_deleted() {
    let (gate, pull) = unsigned();
    let _server = serve_until(&gate, &pull, "pending");
    let held = hold_first(&gate, is_new_comment);
    reply(&gate, &pull, AUTHOR, "/signoff help");
    assert_eq!(held.recv().unwrap()().status, 201);
    gate.wait_until("one reply", || pull.bot_comments().len() == 1);
}

#[test]
fn a_refused_reaction_or_an_unreadable_recipe_holds_up_no_command() {
    let (gate, pull) = unsigned();
    let _server = serve_until(&gate, &pull, "pending");
    gate.github.intercept(|request, answer| {
        let is_refused = request.path.ends_with("/reactions") || request.path.contains("/vllm-project/");
        if is_refused { Reply::error(403, "Resource not accessible by integration") } else { answer() }
    });
    let comparison = reply(&gate, &pull, AUTHOR, &format!("/signoff recipe {RIGHT_RECIPE}"));
    assert!(comparison.contains("Nothing was compared"), "{comparison}");
    assert!(reply(&gate, &pull, AUTHOR, "/signoff help").contains("What it does"));
}

#[test]
fn a_failing_checks_page_is_linked_or_else_quoted() {
    let (gate, pull) = unsigned();
    silently(&gate, || pull.sign_linking(WRONG_RECIPE));
    let explained = |public_url| {
        let _server = gate.serve_with(&[("SIGNOFF_GATE_PUBLIC_URL", public_url)]);
        let explanation = reply(&gate, &pull, AUTHOR, "/signoff explain");
        idle(&gate);
        (pull.verdicts().remove(0).body, explanation)
    };
    let (verdict, explanation) = explained("");
    assert!(verdict.contains("`/signoff explain` says who can fix what"), "{verdict}");
    assert!(explanation.contains("## How to fix a failure") && !explanation.contains(".md)"), "{explanation}");
    let (verdict, explanation) = explained("https://gate.example");
    assert!([verdict, explanation].iter().all(|text| text.contains("(https://gate.example/checks/recipe)")));
}

#[test]
fn every_command_of_a_comment_is_obeyed_or_explained() {
    let (gate, pull, _) = prepared();
    pull.with(|state| state.labels.clear());
    pull.sign_linking(WRONG_RECIPE);
    let _server = serve_until(&gate, &pull, "failure");
    let commands = "/signoff override recipe In review\n/signoff override reuse Later\n/signoff override image Why not\n/signoff help";
    let answer = reply(&gate, &pull, ADMIN, commands);
    assert!(answer.matches("Nothing was overridden").count() == 1 && answer.contains("What it does"), "{answer}");
    gate.expect_status(&pull, "success");
    pull.write(CommentKind::Review, OWNER, "/signoff recheck");
    gate.wait_until("the reply to a review", || !said(&pull, "only in the conversation").is_empty());
    pull.update("converted_to_draft", |state| state.is_draft = true);
    pull.say(AUTHOR, "/signoff explain");
    gate.wait_until("the reply on a draft", || !said(&pull, "drafts are not evaluated").is_empty());
}
