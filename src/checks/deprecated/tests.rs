use super::*;
use crate::checks::Status::{self, Fail, Na, Pass, Warn};
use crate::syntax::Location;

const MASTER: &str = "configs/gpu-master.yaml";
const MODELS: &str = "\
# Models

## Notices

### Monday, March 2, 2026

That is the last day for all below. The second table is **not yet enacted**.

These end:

| Model | Deprecated | Remains |
|---|---|---|
| Heron (`heron`) | Single-turn 8k1k | Agentic coding |
| Ibis (`ibis`) | All **bf16** recipes, in every scenario | fp8 |

| Model | Deprecated arm | Published arm |
|---|---|---|
| Heron (`heron`) | Agentic coding, non-MTP | Agentic coding, MTP |

**Status: not yet enacted.**

### Later

- **Friday, 6 March 2026** is the last day for **Agentic coding** on Ibis 2.5 (`ibis`); GPUs are short.
- Wren (`wren`) has few users. The model is **fully retired after March 9, 2026**.

## Scenarios

| Scenario | ISL/OSL | Status |
|---|---|---|
| Agentic coding | Long | Active. The plain arm is deprecated. |
| Short turns | 1024 / 1024 | **Deprecated for all models** since 2026-01-15 ([#1](https://x.test/8k1k,a)). Ended on 2026-12-01. |

## Matrix

| Model | Prefix | Date added | Active scenarios | Deprecated scenarios |
|---|---|---|---|---|
| Heron | `heron` | 2025-01-01 | Single-turn 8k1k, Agentic coding | |
| Ibis | `ibis` | 2025-01-01 | Single-turn 8k1k and Agentic coding | |
| Wren | `wren` | 2025-01-01 | Single-turn 8k1k | |
| Dodo | `dodo`, `dodo1.5` | 2024-01-01 | None (retired 2026-02-01, [#2](https://x.test)) | Single-turn 8k1k [^1] |
| Dodo 2 | `dodo2` | 2025-01-01 | Agentic coding, limited to fp8/fp4 | Single-turn 8k1k (removed 2026-02-10, #3) |
| Kite | `kite` | 2025-01-01 | Agentic coding (MTP only) | Single-turn 8k1k (large variant only) |
| Lark | `lark` | 2025-01-01 | Agentic coding (MTP may be disabled) | Standalone non-MTP A/B baseline |
| Rook | `rook` | 2025-01-01 | Single-turn 8k1k (until 2026-03-02) | |
";

/// `heron fp8 8k1k`, with `mtp` after it to speculate.
fn entry(benchmark: &str) -> String {
    let words = benchmark.split(' ').collect_vec();
    let row = format!("search-space: [{{tp: 8, conc-list: [4], spec-decoding: {}}}]", words.get(3).unwrap_or(&"none"));
    let scenario = match words[2] {
        "agentic" => format!("agentic-coding: [{{{row}}}]"),
        "8k1k" => format!("fixed-seq-len: [{{isl: 8192, osl: 1024, {row}}}]"),
        _ => format!("fixed-seq-len: [{{isl: 1024, osl: 1024, {row}}}]"),
    };
    format!("a:\n  model-prefix: {}\n  precision: {}\n  scenarios:\n    {scenario}\n", words[0], words[1])
}

fn judged(models: &str, benchmark: &str, day: &str) -> Outcome {
    let mut context = CheckContext::of_files(&[(MASTER, "#"), ("MODELS.md", models)], &[(MASTER, &entry(benchmark))]);
    context.facts.date = format!("2026-{day}").parse().unwrap();
    check(&context)
}

#[track_caller]
fn expect(models: &str, cases: &[(&str, &str, Status)]) {
    for (benchmark, day, status) in cases {
        let outcome = judged(models, benchmark, day);
        assert_eq!(outcome.status, *status, "{benchmark} on {day}: {}", outcome.summary);
    }
}

#[test]
fn a_notice_holds_from_the_day_after_its_date_though_the_matrix_lags() {
    let last_days = [
        ("heron fp8 8k1k", "03-02", "03-03"),
        ("ibis bf16 8k1k", "03-02", "03-03"),
        ("ibis fp8 agentic", "03-06", "03-07"),
        ("wren fp8 8k1k", "03-09", "03-10"),
        ("rook fp8 8k1k", "03-02", "03-03"),
    ];
    for (benchmark, last, next) in last_days {
        expect(MODELS, &[(benchmark, last, Pass), (benchmark, next, Fail)]);
    }
    expect(MODELS, &[("ibis fp8 8k1k", "06-01", Pass)]);
}

#[test]
fn the_dates_of_the_tables_are_the_first_day_that_is_refused() {
    expect(MODELS, &[("dodo fp8 8k1k", "01-31", Pass), ("dodo1.5 fp8 agentic", "02-01", Fail)]);
    expect(MODELS, &[("dodo2 fp8 8k1k", "02-09", Pass), ("dodo2 fp8 8k1k", "02-10", Fail)]);
    expect(MODELS, &[("dodo2 fp8 agentic", "06-01", Pass), ("unlisted fp8 1k1k", "01-15", Fail)]);
}

#[test]
fn an_arm_is_refused_only_by_a_notice_in_force() {
    expect(MODELS, &[("heron fp8 agentic", "06-01", Pass), ("lark fp8 agentic", "06-01", Pass)]);
    expect(MODELS, &[("kite fp8 agentic", "06-01", Warn), ("kite fp8 agentic mtp", "06-01", Pass)]);
    let enacted = MODELS.replace("**Status: not yet enacted.**", "");
    expect(&enacted, &[("heron fp8 agentic", "06-01", Fail), ("heron fp8 agentic mtp", "06-01", Pass)]);
}

#[test]
fn what_cannot_be_read_or_is_not_listed_warns() {
    let unsure = ["kite fp8 8k1k", "unlisted fp8 8k1k", "lark fp8 8k1k", "dodo2 int4 agentic"];
    expect(MODELS, &unsure.map(|benchmark| (benchmark, "06-01", Warn)));
    expect("# Models\n\nAsk a maintainer.\n", &[("heron fp8 8k1k", "06-01", Warn)]);
    expect("", &[("heron fp8 8k1k", "06-01", Na)]);
}

#[test]
fn a_failure_quotes_the_page_and_cites_the_row() {
    let finding = &judged(&MODELS.replace('\n', "\r\n"), "heron fp8 8k1k", "06-01").findings[0];
    assert!(finding.message.ends_with("`Heron (heron): Single-turn 8k1k, after Monday, March 2, 2026`"), "{finding:?}");
    assert_eq!(finding.evidence, [Location::new(MASTER, 5)]);
    assert!(finding.links[0].url.ends_with("MODELS.md?plain=1#L13"));
}

#[test]
fn a_pull_request_may_list_a_new_model_but_lift_no_retirement() {
    let revived = "| Prefix | Active scenarios |\n|-|-|\n| `swift`, `dodo` | Single-turn 8k1k |\n";
    let status = |benchmark| {
        let changed = [(MASTER, &*entry(benchmark)), ("MODELS.md", revived)];
        check(&CheckContext::of_files(&[(MASTER, "#"), ("MODELS.md", MODELS)], &changed)).status
    };
    assert_eq!([status("swift fp8 8k1k"), status("dodo fp8 8k1k")], [Pass, Fail]);
}

#[test]
fn removing_a_retired_config_is_fine() {
    let context = CheckContext::of_files(&[(MASTER, &entry("dodo fp8 8k1k")), ("MODELS.md", MODELS)], &[(MASTER, "#")]);
    assert_eq!(check(&context).status, Na);
}

proptest::proptest! {
    #![proptest_config(crate::syntax::seeded(128))]

    #[test]
    fn a_retired_model_fails_whatever_else_its_row_says(rest in "([ (),;—é]|8k1k|bf16|non-MTP|only|until|March 2, 2026){0,12}") {
        let models = format!("| Prefix | Active | Deprecated |\n|-|-|-|\n| `dodo` | None | {rest} |\n| `x` | {rest} | |\n");
        proptest::prop_assert_eq!(judged(&models, "dodo fp8 8k1k", "06-01").status, Fail);
    }
}
