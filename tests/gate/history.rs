//! The SQL views, the manual's queries and `signoff-gate history`, on both databases.

use std::process::Command;

use serde_json::{Value, json};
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

/// The columns of each query in the manual, and its rows.
const ANSWERS: [(&str, &[&str]); 4] = [
    ("pull_request || ' ' || verdict || ' ' || signer", &["1 pass amd-owner"]),
    ("check_id || ' ' || pull_requests", &["image 2", "recipe 1"]),
    ("check_id || ' ' || overridden_by || ': ' || override_reason", &["image admin: admin agrees"]),
    ("pull_request || ' ' || took", &["1 00:25:00"]),
];

#[tokio::test]
async fn on_sqlite() {
    let folder = tempfile::tempdir().unwrap();
    check_history(&format!("sqlite://{}", folder.path().join("gate.db").display()), 3).await;
}

#[tokio::test]
async fn on_postgres() {
    let Some(postgres) = postgres() else { return };
    check_history(&postgres.url(), 4).await;
}

async fn check_history(url: &str, queries: usize) {
    let store = Store::open(url).await.unwrap();
    sqlx::raw_sql(STORY).execute(store.pool()).await.unwrap();
    the_manual_is_true(&store, queries).await;
    the_command_agrees(url);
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

    let views = manual.split_once("## The views").unwrap().1.split_once("`check_history` has").unwrap();
    for (view, section) in [("verdict_history", views.0), ("check_history", views.1)] {
        let cells = section.lines().filter(|line| line.starts_with("| `")).filter_map(|line| line.split('|').nth(1));
        let columns = cells.collect::<Vec<_>>().join(",").replace('`', "");
        let count =
            sqlx::query_scalar(AssertSqlSafe(format!("SELECT COUNT(*) FROM (SELECT {columns} FROM {view}) AS v")));
        assert_eq!(count.fetch_one(store.pool()).await.ok(), Some(5_i64), "{columns}");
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
