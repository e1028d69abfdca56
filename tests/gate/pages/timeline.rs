//! A pull request from its first push to its merge, and then its config's page.

use serde_json::{Value, json};
use signoff_gate::demo::fixtures::SCRIPT;
use signoff_gate::demo::scenario::{ADMIN, HOME};

use super::{Browser, CONFIG, api, expect_sound_page, get};
use crate::faults::idle;
use crate::results::second;
use crate::support::Gate;

#[test]
fn the_timeline_marks_the_merge_and_the_config_page_compares_merges() {
    let gate = Gate::new();
    let server = gate.serve_with(&[("SIGNOFF_GATE_TOKEN", super::TOKEN)]);
    let first = gate.home.open_submission();
    let padding = "--max-num-seqs 512 ".repeat(40);
    first.push_replacing(SCRIPT, "--trust-remote-code", &format!("{padding}--moe-backend triton --trust-remote-code"));
    first.prepare();
    first.sign();
    let rejected = gate.expect_status(&first, "failure").target_url.unwrap();
    first.say(ADMIN, "/signoff override recipe It follows next week");
    let overridden = gate.expect_status(&first, "success").target_url.unwrap();
    first.push_replacing(SCRIPT, &format!("{padding}--moe-backend triton "), "");
    first.prepare();
    first.sign();
    gate.expect_status(&first, "success");
    first.merge();
    let tuning = second(&gate, 1.25);
    let passed = gate.expect_status(&tuning, "success").target_url.unwrap();
    tuning.merge();
    idle(&gate);

    let steps = api(&gate, &server, &format!("/pulls/{HOME}/1"))["verdicts"].as_array().unwrap().clone();
    assert_eq!(
        steps.iter().map(|step| step["at_merge"] == true).enumerate().filter(|it| it.1).collect::<Vec<_>>(),
        [(0, true)]
    );
    let changes: Vec<&Value> = steps.iter().flat_map(|step| step["changes"].as_array().unwrap()).collect();
    assert!(changes.iter().any(|it| it["to"]["by"] == ADMIN && it["to"]["reason"] == "It follows next week"));
    for list in ["came", "went"] {
        assert!(
            changes.iter().any(|it| it["id"] == "recipe" && it[list].to_string().contains("moe-backend")),
            "{list}"
        );
    }
    let old = get(&gate, &server, overridden.strip_prefix(server.url()).unwrap(), None).1;
    assert!(old.contains("no longer current") && !old.contains("badge pass"), "{old}");

    let config = format!("/configs/{HOME}/{CONFIG}");
    let merges = api(&gate, &server, &config)["merges"].clone();
    let change = &merges[0]["changes"][0];
    assert_eq!(json!([merges[0]["pull_request"], merges[1]["pull_request"]]), json!([2, 1]));
    assert_eq!(
        json!([change["name"], change["old_value"], change["new_value"]]),
        json!(["--max-num-seqs", "512", "1512"])
    );
    assert_eq!(api(&gate, &server, "/configs")["configs"][0]["merges"], 2);

    let Some(mut browser) = Browser::start() else { return };
    browser.pretend(360, "light");
    browser.open(&rejected);
    let is_visible =
        "(box => box.left > 0 && box.right < 360)(document.querySelector('#recipe mark').getBoundingClientRect())";
    assert!(browser.text("#recipe mark").contains("--moe-backend") && browser.evaluate(is_visible) == true);
    browser.open(&passed);
    assert_eq!(browser.text(".chart .key"), "this sweep\npublished by #1");
    assert_eq!(browser.evaluate("document.querySelectorAll('.chart circle').length"), 10);
    expect_sound_page(&mut browser, &passed, server.url());
    browser.click(".fold a[href^='/configs']");
    assert!(browser.text(".timeline summary").contains("(+25.0%)"));
    expect_sound_page(&mut browser, &config, server.url());
}
