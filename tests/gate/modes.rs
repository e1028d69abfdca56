//! `shadow`, `advisory` and `enforce`.

use signoff_gate::demo::scenario::{OUTSIDER, OWNER, RIGHT_RECIPE, WRONG_RECIPE, edits};

use crate::faults::{idle, nudge, signed, silently, unsigned};
use crate::support::Gate;

fn set_mode(gate: &Gate, mode: &str) {
    gate.home.land("Set the mode", edits([(".github/signoff-gate.yml", format!("mode: {mode}\n"))]));
}

#[test]
fn advisory_mode_comments_and_sets_no_red_or_pending() {
    let (gate, pull) = unsigned();
    set_mode(&gate, "advisory");
    let signoff = pull.sign_linking(WRONG_RECIPE);
    gate.github.world().deliveries.clear();
    let _server = gate.serve();
    gate.wait_until("a comment", || !pull.verdicts().is_empty());
    pull.edit(signoff, OWNER, &pull.checklist(RIGHT_RECIPE));
    gate.expect_status(&pull, "success");
    pull.delete(signoff);
    idle(&gate);
    assert_eq!(pull.states(), ["success", "success"]);
    assert!(pull.status().unwrap().description.starts_with("Advisory only, pending"));
}

#[test]
fn shadow_mode_writes_nothing_and_records_the_other_gate() {
    let (gate, pull, _) = signed();
    set_mode(&gate, "shadow");
    let rejection = format!("<!-- codeowner-signoff-verify sha={} -->\n## ❌❌❌ **REJECTED** ❌❌❌", pull.head());
    let genuine = pull.say("github-actions[bot]", &rejection);
    pull.say(OUTSIDER, &rejection);
    pull.say(OWNER, "/signoff help");
    gate.github.world().deliveries.clear();
    let _server = gate.serve();
    gate.wait_until("a verdict", || gate.run(&["verify", "1"]).code == 0);
    idle(&gate);
    let disagreements = gate.run(&["history", "--disagreements", "--json"]).json();
    assert_eq!(disagreements.as_array().unwrap().len(), 1, "{disagreements}");
    assert!(disagreements[0]["other_url"].as_str().unwrap().ends_with(&genuine.to_string()));

    set_mode(&gate, "broken");
    idle(&gate);
    assert!(gate.github.requests().iter().all(|request| !request.is_write));
}

#[test]
fn one_server_goes_from_shadow_to_enforce_and_back() {
    let (gate, sound, signoff) = signed();
    let (wrong, waiting) = silently(&gate, || {
        set_mode(&gate, "shadow");
        let wrong = gate.home.open_submission();
        wrong.prepare();
        wrong.sign_linking(WRONG_RECIPE);
        (wrong, gate.home.open_submission())
    });
    let _server = gate.serve();
    let pulls = [&sound, &wrong, &waiting];
    let shown = || {
        idle(&gate);
        pulls.map(|pull| format!("{} {}", pull.verdicts().len(), pull.states().join(" ")).trim().to_owned())
    };
    pulls.into_iter().for_each(nudge);
    assert_eq!(shown(), ["0", "0", "0"]);

    set_mode(&gate, "advisory");
    assert_eq!(shown(), ["1 success", "1", "0"]);
    sound.delete(signoff);
    assert_eq!(shown(), ["1 success success", "1", "0"]);

    set_mode(&gate, "enforce");
    assert_eq!(shown(), ["1 success success pending", "1 failure", "0 pending"]);

    set_mode(&gate, "shadow");
    idle(&gate);
    sound.sign();
    assert_eq!(shown(), ["1 success success pending", "1 failure", "0 pending"]);
    set_mode(&gate, "advisory");
    assert_eq!(shown(), ["1 success success pending success", "1 failure", "0 pending"]);
}

#[test]
fn beside_the_old_gate_our_comments_say_so_and_do_not_drive_it() {
    for (policy, notice) in [("mode: advisory", "advisory mode"), ("status-name: ours", "sets the status `ours`")] {
        let (gate, pull) = unsigned();
        gate.home.land(
            "Run beside it",
            edits([(".github/signoff-gate.yml", format!("{policy}\ncomments: {{reminder: true}}"))]),
        );
        pull.say(OWNER, "/signoff explain");
        let _server = gate.serve();
        gate.wait_until("the reminder and the reply", || pull.bot_comments().len() == 2);
        let signoff = pull.sign();
        gate.wait_until("a verdict", || !pull.verdicts().is_empty());
        pull.edit(signoff, OWNER, "> As a PR reviewer and CODEOWNER");
        gate.wait_until("the verdict to go", || !pull.verdicts()[0].body.contains("PASS"));
        for body in pull.bot_comments().into_iter().map(|comment| comment.body) {
            let triggers = ["As a PR reviewer and CODEOWNER", "<!-- codeowner-signoff-verify"];
            assert!(body.contains(notice) && !triggers.iter().any(|words| body.contains(words)), "{body}");
        }
    }
}
