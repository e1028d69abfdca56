//! The SQL views, the manual's queries and `signoff-gate history`, on both databases.

use std::process::Command;

use serde_json::{Value, json};
use signoff_gate::checks::Verdict;
use signoff_gate::store::Store;
use sqlx::{AssertSqlSafe, Row};

use crate::support::{BINARY, CommandOutput, postgres};

/// Pull request 1 is rejected twice, overridden, merged, and judged once more. Number 2 is rejected, and the other
/// gate passes it. Times are minutes.
const STORY: &str = "
INSERT INTO repositories (name, installation) VALUES ('Lab/bench', 1);
INSERT INTO pulls (repository, number, title, author, head_sha, base_ref, state, merged_at) VALUES
    ('Lab/bench', 1, 'Add Heron', 'contributor', 'aaa', 'main', 'merged', 40 * 60000),
    ('Lab/bench', 2, 'Add Ibis', 'contributor', 'bbb', 'main', 'open', NULL);
WITH data (id, number, head, decision, signer, signed, decided) AS (VALUES
    (1, 1, 'aaa', 'rejected', 'amd-owner', 10, 11), (2, 1, 'aaa', 'rejected', 'amd-owner', 20, 21),
    (3, 1, 'aaa', 'pass', 'amd-owner', 20, 35),     (4, 1, 'aaa', 'error', NULL, NULL, 50),
    (5, 2, 'bbb', 'rejected', 'amd-owner', 60, 61))
INSERT INTO verdicts (id, repository, number, head_sha, decision, summary, signer, signed_at, triggered_by, mode,
    version, created_at, verdict)
SELECT id, 'Lab/bench', number, head, decision, 'why', signer, signed * 60000, 'push', 'shadow', '0', decided * 60000, '{}'
FROM data;
WITH data (id, name, status, admin) AS (VALUES
    (1, 'image', 'fail', NULL), (1, 'recipe', 'fail', NULL), (2, 'image', 'fail', NULL), (3, 'image', 'warn', 'admin'),
    (5, 'image', 'fail', NULL))
INSERT INTO verdict_checks
SELECT id, name, 0, name, status, 'why', admin, admin || ' agrees', admin || '.test', id FROM data;
INSERT INTO other_verdicts VALUES
    ('Lab/bench', 1, 1, 13 * 60000, 'bot', 'one.test', 'aaa', 'rejected', ''),
    ('Lab/bench', 1, 2, 36 * 60000, 'bot', 'two.test', 'aaa', 'pass', ''),
    ('Lab/bench', 2, 3, 60 * 60000, 'bot', 'three.test', 'bbb', 'pass', ''),
    ('Lab/bench', 2, 4, 55 * 60000, 'bot', 'four.test', 'old', 'pass', '')";

/// Pull request 3 tunes the same config, and is merged under an exception.
const SEQUEL: &str = "
INSERT INTO pulls (repository, number, title, author, head_sha, base_ref, state, merged_at) VALUES
    ('Lab/bench', 3, 'Tune Heron', 'contributor', 'ccc', 'main', 'merged', 90 * 60000);
INSERT INTO verdicts (id, repository, number, head_sha, decision, summary, triggered_by, mode, version, created_at, verdict)
VALUES (6, 'Lab/bench', 3, 'ccc', 'pass', 'why', 'push', 'shadow', '0', 80 * 60000, '{}')";

/// A verdict that adds `flag` to a config on AMD, and measures `throughput`.
fn details(flag: &str, throughput: f64, score: f64, exceptions: Value) -> Verdict {
    let mut verdict = json!(Verdict::error("Lab/bench", None, "", ""));
    let finding = json!({"level": "warn", "message": "odd\0", "evidence": [{"path": "heron.sh", "line": 7}]});
    verdict["checks"] = json!([{
        "id": "recipe", "number": 3, "name": "recipe", "status": "warn", "summary": "", "evidence": [],
        "findings": [finding], "exceptions": exceptions,
    }]);
    let config = |key: String, hardware| {
        json!({
            "key": key, "model": "lab/Heron", "model_prefix": "heron", "precision": "fp8", "hardware": hardware,
            "framework": "vllm", "image": "vllm:1", "indirect": false,
        })
    };
    let long_key = (0..3000).map(|number| number.to_string()).collect();
    verdict["configs"] = json!([config("heron-amd".into(), "mi355x"), config(long_key, "b200")]);
    verdict["changes"] = json!([{
        "kind": "argument", "name": flag, "before": null, "after": "'); --", "configs": ["heron-amd"],
        "important": true, "new_to_repository": false,
    }]);
    let point = |concurrency: u64, throughput| json!({"label": "TP8", "scenario": "8k1k", "concurrency": concurrency, "measured": {"throughput_per_gpu": throughput}});
    verdict["results"] = json!([{
        "config": "heron-amd", "run": 1, "against": [], "points": [point(4, throughput), point(u64::MAX, -1e308)],
        "evals": [{"task": "gsm8k", "score": score}], "published_evals": [],
    }]);
    serde_json::from_value(verdict).unwrap()
}

/// The columns of each query in the manual, and its rows.
const ANSWERS: [(&str, &[&str]); 7] = [
    ("pull_request || ' ' || verdict", &["3 pass", "1 pass"]),
    ("check_id || ' ' || pull_requests", &["image 2", "recipe 1"]),
    (
        "pull_request || ' ' || config || ' ' || check_id || ' ' || excused_by || ': ' || reason",
        &["1 heron-amd image admin: admin agrees", "3 heron-amd recipe policy: In review"],
    ),
    ("pull_request || ' ' || best_throughput || ' ' || lowest_score", &["1 100.5 0.96", "3 200.5 0.95"]),
    ("pull_request || ' ' || config || ' ' || new_value", &["3 heron-amd '); --"]),
    (
        "check_id || ' ' || path || ':' || line || ' ' || message",
        &["recipe heron.sh:7 odd\u{fffd}", "recipe heron.sh:7 odd\u{fffd}"],
    ),
    ("pull_request || ' ' || took", &["1 00:25:00"]),
];

#[tokio::test]
async fn on_sqlite() {
    let folder = tempfile::tempdir().unwrap();
    check_history(&format!("sqlite://{}", folder.path().join("gate.db").display()), ANSWERS.len() - 1).await;
}

#[tokio::test]
async fn on_postgres() {
    let Some(postgres) = postgres() else { return };
    check_history(&postgres.url(), ANSWERS.len()).await;
}

async fn check_history(url: &str, queries: usize) {
    let store = Store::open(url).await.unwrap();
    sqlx::raw_sql(STORY).execute(store.pool()).await.unwrap();
    the_command_agrees(url);

    sqlx::raw_sql(SEQUEL).execute(store.pool()).await.unwrap();
    let exception = json!([{"reason": "In review", "until": "2026-09-01", "at": {"path": "", "line": 1}, "url": ""}]);
    let verdicts = [
        (2, details("--kv-cache-dtype", 900.5, 0.5, exception.clone())),
        (3, details("--port", 100.5, 0.96, json!([]))),
        (6, details("--kv-cache-dtype", 200.5, 0.95, exception)),
    ];
    // As when two replicas both try.
    for (id, verdict) in verdicts.iter().chain(&verdicts) {
        store.add_details(*id, Some(verdict)).await.unwrap();
    }
    assert_eq!(store.verdicts_without_details(10).await.unwrap(), [5, 4, 1]);
    the_manual_is_true(&store, queries).await;
}

async fn the_manual_is_true(store: &Store, queries: usize) {
    let manual = include_str!("../../docs/history.md");
    let examples: Vec<_> = manual.split("```sql\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert_eq!(examples.len(), ANSWERS.len());
    for (example, (columns, expected)) in examples.iter().zip(ANSWERS).take(queries) {
        let select = sqlx::query(AssertSqlSafe(format!("SELECT {columns} FROM ({example}) AS example")));
        let rows: Vec<String> = select.fetch_all(store.pool()).await.unwrap().iter().map(|row| row.get(0)).collect();
        assert_eq!(rows, expected, "{example}");
    }

    let counts = [
        ("verdict", 6),
        ("check", 5),
        ("finding", 3),
        ("exception", 2),
        ("config", 6),
        ("change", 3),
        ("benchmark", 6),
        ("eval", 3),
    ];
    for (view, count) in counts.map(|(name, count)| (format!("{name}_history"), count)) {
        let cells = manual.lines().find_map(|line| line.strip_prefix(&format!("| `{view}` |"))).unwrap();
        let named = cells.split('|').nth(1).unwrap().split('`').skip(1).step_by(2);
        let columns =
            named.chain(["verdict_id, repository, pull_request, verdict, decided_at"]).collect::<Vec<_>>().join(", ");
        let select =
            sqlx::query_scalar(AssertSqlSafe(format!("SELECT COUNT(*) FROM (SELECT {columns} FROM {view}) AS v")));
        assert_eq!(select.fetch_one(store.pool()).await.ok(), Some::<i64>(count), "{view}: {columns}");
    }
}

fn the_command_agrees(url: &str) {
    let run = |arguments: &str| {
        CommandOutput::of(Command::new(BINARY).env("DATABASE_URL", url).arg("history").args(arguments.split(' ')))
    };
    let listed = |arguments: &str, field: &str| -> Value {
        run(&format!("--json {arguments}")).json().as_array().unwrap().iter().map(|row| row[field].clone()).collect()
    };
    assert_eq!(listed("lab/BENCH#1 --limit 3", "verdict_id"), json!([4, 3, 2]));
    assert_eq!(listed("lab/bench --since 1970-01-02", "verdict_id"), json!([]));
    assert_eq!(listed("lab/other", "verdict_id"), json!([]));
    assert_eq!(listed("--merges", "verdict"), json!(["pass"]));
    assert_eq!(listed("--causes", "verdicts"), json!([3, 1]));
    assert_eq!(listed("--overrides", "override_reason"), json!(["admin agrees"]));
    assert_eq!(listed("--time-to-green", "seconds"), json!([25 * 60]));
    assert_eq!(listed("--disagreements", "other_url"), json!(["three.test", "four.test"]));
    assert_eq!(listed("--disagreements", "verdict"), json!(["rejected", null]));

    let table = run("--causes --limit 1");
    assert_eq!(table.stdout, "CHECK  PULL REQUESTS  VERDICTS\nimage  2              3\n");
    assert!(table.stderr.contains("--limit"), "{table:?}");
}
