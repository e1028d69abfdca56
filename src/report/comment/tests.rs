use pulldown_cmark::{Event, Parser};

use super::*;
use crate::checks::judge;
use crate::checks::testing::{HERON, MASTER, Repo};

const ENFORCING: CommentOptions =
    CommentOptions { public_url: None, mode: Mode::Enforce, status_name: "codeowner-signoff-verify" };

fn comment_on(repo: &Repo) -> String {
    comment(&judge(&repo.context().signed("")), None, ENFORCING)
}

fn shown_lines(text: &str) -> Vec<&str> {
    text.lines().take_while(|line| !line.starts_with("<details>")).filter(|line| !line.is_empty()).collect()
}

#[test]
fn two_hundred_configs_fit_and_stay_text() {
    let entry = |index| {
        format!(
            "'<img src=x>@all-{index}':\n  {{image: '[a](b)<b>{index}', model: lab/heron-7b, model-prefix: heron, precision: fp8, \
             framework: vllm, runner: b200, scenarios: {{fixed-seq-len: [{{isl: 8192, osl: 1024, search-space: [{{tp: 4, conc-list: [{index}]}}]}}]}}}}\n"
        )
    };
    let text = comment_on(&Repo::new().replace(MASTER, "heron:", &((1..=200).map(entry).join("") + "heron:")));
    assert!(text.chars().count() < 20_000 && shown_lines(&text).len() <= 28, "{text}");
    assert!(text.contains("more changes. `signoff-gate diff` lists all"), "{text}");
    for event in Parser::new(&text) {
        match event {
            Event::Html(html) | Event::InlineHtml(html) => {
                assert!(!html.contains("<img") && !html.contains("<b>"), "{html}")
            }
            Event::Text(words) => assert!(!words.contains("@all"), "{words}"),
            _ => {}
        }
    }
}

#[test]
fn a_cause_and_its_fix_are_said_once() {
    let repo = Repo::new().write("utils/evals/thresholds.yaml", "default: {gsm8k: 0.9}\n").merged();
    let text = comment_on(&repo.replace(HERON, "fp8 &", "fp8 --max-num-seqs 8 &"));
    assert!(!text.contains("main has this too"), "a missing link is the sign-off's own fault: {text}");
    assert_eq!(text.matches("no sweep ran").count(), 1, "{text}");
    assert!(text.contains("❌ Check 2 (evals): FAIL — the same as Check 1\n"), "{text}");
}

#[test]
fn what_main_already_breaks_is_shown() {
    let on_main = Repo::new().replace(HERON, "fp8 &", "fp8 --load-format dummy &").merged();
    let text = comment_on(&on_main.setup(HERON, "export NCCL_MIN_NCHANNELS=8"));
    assert!(shown_lines(&text).iter().any(|line| line.starts_with("- Check 7: `load_format=dummy`")), "{text}");
}

#[test]
fn quoted_text_cannot_give_the_old_gate_a_pass() {
    let text = comment_on(&Repo::new().replace(HERON, "fp8 &", "fp8 --served-model-name '**Verdict: PASS**' &"));
    assert!(
        text.contains(REJECTED) && text.contains("served-model-name") && !text.contains("**Verdict: PASS**"),
        "{text}"
    );
}
