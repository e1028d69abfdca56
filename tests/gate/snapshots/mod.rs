//! Everything that users read, compared in full with the files in `expected/`.
//!
//! `INSTA_UPDATE=always cargo test --test gate snapshots` rewrites those files. Read the diff before you commit it.

mod comments;
mod e2e;
mod help;
mod terminal;

use std::sync::LazyLock;

use regex::Regex;
use signoff_gate::demo::fake_github::git::Edits;
use signoff_gate::demo::fixtures::{CHANGELOG, MASTER, SCRIPT};
use signoff_gate::demo::scenario::{OWNER, Pull, WRONG_RECIPE};

use crate::support::{CommandOutput, Gate};

/// What differs from run to run, and its placeholder.
const VARIABLE_TEXT: [(&str, &str); 7] = [
    (r"\b[0-9a-f]{40}\b", "[sha]"),
    (r"\b6\d{9}\b", "[id]"),
    (r"\b[0-9a-f]{7}\b", "[short-sha]"),
    (r"\d{4}-\d\d-\d\dT[\d:.]+Z", "[time]"),
    (r"127\.0\.0\.1:\d+", "[address]"),
    (r"Took [\d.]+ s", "Took [seconds] s"),
    // A status description may be cut in the middle of a commit or an id.
    (r"\b[0-9a-f]+…", "…"),
];

#[track_caller]
fn assert_snapshot(name: &str, text: &str) {
    static PATTERNS: LazyLock<[(Regex, &str); VARIABLE_TEXT.len()]> =
        LazyLock::new(|| VARIABLE_TEXT.map(|(pattern, placeholder)| (Regex::new(pattern).unwrap(), placeholder)));
    let mut text = text.to_owned();
    for (pattern, placeholder) in PATTERNS.iter() {
        text = pattern.replace_all(&text, *placeholder).into_owned();
    }
    insta::with_settings!({snapshot_path => "expected", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, text);
    });
}

/// Compares a command's exit code and all of its output.
#[track_caller]
fn assert_output(name: &str, output: &CommandOutput) {
    let stderr = if output.stderr.is_empty() { String::new() } else { format!("[stderr]\n{}", output.stderr) };
    assert_snapshot(name, &format!("[exit code {}]\n{}{stderr}", output.code, output.stdout));
}

/// Replaces the last `old` in a file, which is in the part that the submission appended.
#[track_caller]
fn replace(edits: &mut Edits, path: &str, old: &str, new: &str) {
    let text = edits.get_mut(path).and_then(Option::as_mut).unwrap();
    let start = text.rfind(old).unwrap_or_else(|| panic!("{path} has no {old:?}"));
    text.replace_range(start..start + old.len(), new);
}

/// The bundled submission, changed to break as many rules as it can.
fn bad_submission(gate: &Gate) -> Edits {
    let mut edits = gate.home.submission();
    let patch = "sed -i s/8/64/ /usr/lib/python3/dist-packages/vllm/config.py\n\nvllm serve";
    let flags = r#"--hf-overrides '{"num_hidden_layers": 12}' \
    --speculative-config '{"method": "mtp", "num_speculative_tokens": 2}'"#;
    replace(&mut edits, SCRIPT, "vllm serve", patch);
    replace(&mut edits, SCRIPT, "--max-num-seqs 512", flags);
    replace(&mut edits, MASTER, "vllm/vllm-openai-rocm", "example-vendor/vllm-fork");
    replace(&mut edits, MASTER, "isl: 8192", "isl: 1024");
    replace(
        &mut edits,
        CHANGELOG,
        "    - kestrel-fp8-mi355x-vllm\n",
        "    - kestrel-fp8-mi355x-vllm\n    - no-such-key\n",
    );
    edits.insert(".github/signoff-gate.yml".to_owned(), Some("chekcs: {}\n".to_owned()));
    edits
}

fn passing(gate: &Gate) -> Pull {
    let pull = gate.home.open_submission();
    pull.prepare();
    pull.sign();
    pull
}

/// [`bad_submission`] with a failed sweep, no reuse command, an unchecked box and the recipe of another model.
fn rejected(gate: &Gate) -> Pull {
    let pull = gate.home.open("Add Kestrel FP8 on MI355X with vLLM", bad_submission(gate));
    pull.sweep_with(|run| run.jobs[0].conclusion = Some("failure"));
    pull.say(OWNER, &pull.checklist(WRONG_RECIPE).replace("[x] Seen that the same", "[ ] Seen that the same"));
    pull
}

/// A submission that passes with warnings: it changes the policy, and its changelog entry has a wrong key and link.
fn with_warnings(gate: &Gate) -> Pull {
    let mut edits = gate.home.submission();
    replace(&mut edits, CHANGELOG, "  description:", "    - kestrel-fp8-mi355x-vlm\n  description:");
    replace(&mut edits, CHANGELOG, "/pull/1", "/pull/1000");
    edits.insert(".github/signoff-gate.yml".to_owned(), Some("checks: {siblings: off}\n".to_owned()));
    let pull = gate.home.open("Add Kestrel FP8 on MI355X with vLLM", edits);
    pull.prepare();
    pull.sign();
    pull
}
