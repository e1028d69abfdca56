//! The databases that earlier releases wrote, opened by this one. The dumps are in `fixtures/released/`.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use serde_json::{Value, json};
use signoff_gate::store::Store;
use sqlx::{AnyConnection, AssertSqlSafe, Connection};

use crate::faults::signed;
use crate::support::{CommandOutput, Gate, postgres};

/// Each dump holds these verdicts, oldest first. The last passes because an admin overrode the rejection.
const DECISIONS: [&str; 3] = ["pending", "rejected", "pass"];

struct Database {
    url: String,
    dump: &'static str,
    /// Selects the table and name of every column, those of views included.
    list_columns: &'static str,
}

#[test]
fn a_sqlite_database_of_the_first_release_opens_whole() {
    let (gate, ..) = signed();
    let database = Database {
        url: format!("{}?mode=rwc", gate.deployment.sqlite_url()),
        dump: include_str!("../../fixtures/released/f3c52f5/sqlite.sql"),
        list_columns: "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type != 'index'",
    };
    assert_upgrades(&gate, &database);
}

#[test]
fn a_postgres_database_of_the_first_release_opens_whole() {
    let Some(postgres) = postgres() else { return };
    let (gate, ..) = signed();
    let database = Database {
        url: postgres.url(),
        dump: include_str!("../../fixtures/released/f3c52f5/postgres.sql"),
        list_columns: "SELECT table_name::text, column_name::text FROM information_schema.columns
                       WHERE table_schema = 'public'",
    };
    assert_upgrades(&gate, &database);
}

/// `gate` has one signed pull request, which the upgraded server must add to the old history.
fn assert_upgrades(gate: &Gate, database: &Database) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(restore_and_migrate(database)).unwrap();

    let run = |arguments: &[&str]| {
        CommandOutput::of(gate.deployment.command().env("DATABASE_URL", &database.url).args(arguments))
    };
    for id in 1..=DECISIONS.len() {
        // Messages may be reworded, which `verify` shows as a difference. The decision must not change.
        let output = run(&["verify", &id.to_string()]);
        let changes_decision = output.stdout.lines().any(|line| line.starts_with("+  \"verdict\":"));
        assert!(matches!(output.code, 0 | 1) && !changes_decision, "{}{}", output.stdout, output.stderr);
    }
    assert_eq!(run(&["history", "--overrides", "--json"]).json()[0]["override_reason"], "The recipe follows next week");

    // The App is not installed on the dump's repository here, so the server shows its pages only with the token.
    let server = gate.serve_with(&[("DATABASE_URL", &database.url), ("SIGNOFF_GATE_TOKEN", "token")]);
    let history = || run(&["history", "--json"]).json().as_array().unwrap().clone();
    gate.wait_until("a new verdict", || history().len() > DECISIONS.len());
    let listed = history().iter().map(|row| json!([row["verdict_id"], row["verdict"]])).collect_vec();
    assert_eq!(json!(listed), json!([[4, "pass"], [3, "pass"], [2, "rejected"], [1, "pending"]]));
    for id in 1..=DECISIONS.len() {
        let page = gate.github.http().get(format!("{}/verdicts/{id}", server.url())).bearer_auth("token");
        assert_eq!(server.send(page).unwrap().0, 200);
    }

    let store = runtime.block_on(Store::open(&database.url)).unwrap();
    gate.wait_until("the views", || runtime.block_on(store.verdicts_without_details(1)).unwrap().is_empty());
    let rows = |columns: &str, rest: &str| -> Vec<String> {
        let select = sqlx::query_scalar(AssertSqlSafe(format!("SELECT {columns} FROM {rest}")));
        runtime.block_on(select.fetch_all(store.pool())).unwrap()
    };
    assert_eq!(rows("check_id", "finding_history WHERE verdict_id = 2 AND level = 'fail'"), ["recipe"]);
    assert_eq!(
        rows("config || ' ' || hardware", "config_history WHERE verdict_id = 3"),
        ["kestrel-fp8-mi355x-vllm mi355x"]
    );
    assert_eq!(rows("new_value", "change_history WHERE verdict_id = 3 AND name = '--kv-cache-dtype'"), ["fp8"]);
    // In the flat layout, that release stored no benchmark results.
    assert_eq!(rows("point", "benchmark_history WHERE verdict_id <= 3"), [""; 0]);
    assert_eq!(rows("task || ' ' || score", "eval_history WHERE verdict_id = 3"), ["gsm8k 0.9689"]);
}

async fn restore_and_migrate(database: &Database) -> anyhow::Result<()> {
    sqlx::any::install_default_drivers();
    // A Postgres dump clears the search path of its connection, so it gets one of its own.
    sqlx::raw_sql(database.dump).execute(&mut AnyConnection::connect(&database.url).await?).await?;
    let mut connection = AnyConnection::connect(&database.url).await?;
    let columns: Vec<(String, String)> = sqlx::query_as(database.list_columns).fetch_all(&mut connection).await?;
    let tables = columns.into_iter().filter(|(table, _)| table != "_sqlx_migrations").into_group_map();
    let before = read_rows(&mut connection, &tables).await?;
    assert_eq!(before["verdict_history"].len(), DECISIONS.len());
    let verdicts: Vec<(i64, String, String)> =
        sqlx::query_as("SELECT id, verdict, inputs FROM verdicts").fetch_all(&mut connection).await?;
    let pieces = sqlx::query_as("SELECT hash, json FROM contents").fetch_all(&mut connection).await?;
    let pieces: BTreeMap<String, String> = pieces.into_iter().collect();
    connection.close().await?;

    let store = Store::open(&database.url).await?;
    assert_eq!(read_rows(&mut sqlx::AnyConnection::connect(&database.url).await?, &tables).await?, before);
    for (id, verdict, inputs_hash) in verdicts {
        let (stored, inputs) = (store.verdict(id).await?.unwrap(), store.inputs(id).await?.unwrap());
        assert_contains(&json!(stored.verdict), &serde_json::from_str(&verdict)?, "verdict", &pieces);
        let inputs = json!({"facts": inputs.facts, "policy": inputs.policy});
        assert_contains(&inputs, &serde_json::from_str(&pieces[&inputs_hash])?, "inputs", &pieces);
    }
    Ok(())
}

/// The rows of each table, as text, in the given columns only.
async fn read_rows(
    connection: &mut AnyConnection,
    tables: &HashMap<String, Vec<String>>,
) -> sqlx::Result<BTreeMap<String, Vec<String>>> {
    let mut rows = BTreeMap::new();
    for (table, columns) in tables {
        let mut cells = columns.iter().map(|column| format!("COALESCE(CAST(\"{column}\" AS TEXT), 'NULL')"));
        let select = format!("SELECT {} FROM {table} ORDER BY 1", cells.join(" || ' | ' || "));
        rows.insert(table.clone(), sqlx::query_scalar(AssertSqlSafe(select)).fetch_all(&mut *connection).await?);
    }
    Ok(rows)
}

/// Asserts that loading lost nothing of the `stored` JSON. Fields may have been added. Long text is stored by hash, in
/// `pieces`.
fn assert_contains(loaded: &Value, stored: &Value, path: &str, pieces: &BTreeMap<String, String>) {
    if let Some(hash) = stored["\0piece"].as_str() {
        return assert_contains(loaded, &serde_json::from_str(&pieces[hash]).unwrap(), path, pieces);
    }
    match stored {
        Value::Object(fields) => {
            for (name, field) in fields {
                assert_contains(&loaded[name], field, &format!("{path}.{name}"), pieces);
            }
        }
        Value::Array(items) => {
            assert_eq!(loaded.as_array().map_or(0, Vec::len), items.len(), "{path}");
            for (index, item) in items.iter().enumerate() {
                assert_contains(&loaded[index], item, &format!("{path}[{index}]"), pieces);
            }
        }
        _ => assert_eq!(loaded, stored, "{path}"),
    }
}
