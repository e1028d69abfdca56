use super::check;
use crate::checks::{CheckContext, Outcome, Status};
use crate::launch::testing::{FIXED, KEY, Submission, changelog_entry};

const LOG: &str = "perf-changelog.yaml";
const SCRIPT: &str = "benchmarks/single_node/fixed_seq_len/m1_fp8_gb200.sh";
const SERVE: &str = "vllm serve \"$MODEL\" --max-num-seqs \"$CONC\" $EXTRA\n";

fn appending(rows: &str) -> Submission {
    let single = Submission { multinode: false, framework: "vllm", ..Submission::flat("vllm", FIXED, "", "") };
    let merged = single.rows("{tp: 8, conc-list: [4, 8]}").merged().on_main(SCRIPT, &format!("EXTRA=\n{SERVE}"));
    merged.rows(rows).changing(LOG, &changelog_entry(KEY, "7", "append-only: true"))
}

fn grown() -> Submission {
    appending("{tp: 8, conc-list: [4, 8, 16]}")
}

fn judge(submission: &Submission) -> Outcome {
    check(&submission.read(CheckContext::of_files))
}

#[test]
fn new_points_and_new_rows_pass() {
    let outcome = judge(&appending("{tp: 4, conc-list: [4]}, {tp: 8, conc-start: 4, conc-end: 16}"));
    assert_eq!(
        (outcome.status, &*outcome.summary),
        (Status::Pass, "2 points added, and every existing point runs as before")
    );
    assert_eq!(judge(&grown().changing(LOG, &changelog_entry(KEY, "7", "append-only: false"))).status, Status::Na);
}

#[test]
fn anything_but_an_addition_fails() {
    let new_image = grown().master().replace(":v1", ":v2");
    let mixed = changelog_entry(KEY, "7", "append-only: true") + &changelog_entry("m1-*", "7", "");
    for (submission, cause) in [
        (appending("{tp: 8, conc-list: [8, 16]}"), "removes or changes 1 existing point, at concurrency `4`"),
        (appending("{tp: 8, ep: 8, conc-list: [4, 8, 16]}"), "removes or changes 2 existing points"),
        (appending("{tp: 8, conc-list: [4, 8]}"), "no point is added"),
        (
            appending("{tp: 8, conc-list: [4, 8]}, {tp: 8, spec-decoding: mtp, conc-list: [4]}"),
            "a curve that it did not have",
        ),
        (
            grown().changing(&grown().master_path(), &new_image),
            "changes `image` from `vendor/engine:v1` to `vendor/engine:v2`",
        ),
        (grown().changing(LOG, &mixed), "is not append-only, while another is"),
        (
            grown().changing(LOG, &changelog_entry(KEY, "7", "append-only: true\n  all-evals: true")),
            "also sets `all-evals`",
        ),
        (
            grown().on_main("configs/amd-master.yaml", "gone: {image: x}\n").changing("configs/amd-master.yaml", ""),
            "`gone` are removed",
        ),
    ] {
        let outcome = judge(&submission);
        assert!(outcome.status == Status::Fail && outcome.summary.contains(cause), "{cause}: {outcome:?}");
    }
}

#[test]
fn a_script_may_change_for_the_new_points_only() {
    let guarded = |from| {
        grown().changing(
            SCRIPT,
            &format!("EXTRA=\nif [ \"$CONC\" -ge {from} ]; then\n  EXTRA=--enforce-eager\nfi\n{SERVE}"),
        )
    };
    assert_eq!(judge(&guarded(16)).status, Status::Pass);
    let outcome = judge(&guarded(8));
    assert_eq!(outcome.summary, "existing points of `m1-fp8-gb200` gain `enforce-eager=true`");
    assert_eq!(outcome.findings[0].evidence[0].line, 3);
}

#[test]
fn a_change_to_a_launcher_counts_where_it_reaches_existing_points() {
    let (launcher, start) = ("runners/launch_gb200-nv.sh", format!("bash {SCRIPT}\n"));
    let status =
        |code| judge(&grown().on_main(launcher, &start).changing(launcher, &format!("{code}\n{start}"))).status;
    assert_eq!(["PARTITION=other", "export NCCL_ALGO=Ring"].map(status), [Status::Pass, Status::Fail]);
}
