//! `signoff-gate check`: which sign-off counts, and the checks that read GitHub.

mod contract;
mod owners;
mod reuse;
mod signoffs;
mod sweeps;

use serde_json::Value;
use signoff_gate::demo::scenario::Pull;

use crate::support::Gate;

pub const SCRIPT: &str = "benchmarks/single_node/fixed_seq_len/kestrel_fp8_mi355x.sh";

/// The bundled submission with a green sweep and the reuse command, and that sweep's id.
pub fn prepared() -> (Gate, Pull, u64) {
    let gate = Gate::new();
    let pull = gate.home.open_submission();
    let run = pull.prepare();
    (gate, pull, run)
}

/// Adds a line to the end of the submitted script.
pub fn append(pull: &Pull, line: &str) {
    pull.push(signoff_gate::demo::scenario::edits([(SCRIPT, format!("{}{line}\n", pull.file(SCRIPT)))]));
}

#[track_caller]
fn assert_verdict(report: &Value, verdict: &str, words: &str) {
    assert!(report["verdict"] == verdict && report["summary"].as_str().unwrap().contains(words), "{report:#}");
}

#[track_caller]
fn assert_row(report: &Value, id: &str, status: &str, words: &str) {
    let row = report["checks"].as_array().and_then(|rows| rows.iter().find(|row| row["id"] == id)).unwrap_or(report);
    assert!(row["status"] == status && row["summary"].as_str().unwrap().contains(words), "{row:#}");
}
