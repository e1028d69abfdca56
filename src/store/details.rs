//! A verdict's findings, exceptions, configs, launch changes and results, as the rows behind the views.

use itertools::Itertools;
use serde_json::{Value, json};
use sqlx::{AnyConnection, AnyPool, AssertSqlSafe};

use super::{Store, storable};
use crate::checks::Verdict;
use crate::syntax::text::shorten;

const ROWS_PER_INSERT: usize = 200;
/// Postgres refuses to index a long text.
const MAX_KEY_LEN: usize = 300;

impl Store {
    /// The ids of verdicts that an earlier release stored, newest first.
    pub async fn verdicts_without_details(&self, limit: i64) -> anyhow::Result<Vec<i64>> {
        let select = sqlx::query_scalar("SELECT id FROM verdicts WHERE has_details = 0 ORDER BY id DESC LIMIT $1");
        Ok(select.bind(limit).fetch_all(&self.pool).await?)
    }

    /// Adds them once, however many replicas try. `None` is a verdict that cannot be read.
    pub async fn add_details(&self, id: i64, verdict: Option<&Verdict>) -> anyhow::Result<()> {
        let add = |pool: AnyPool| async move {
            let mut transaction = pool.begin().await?;
            let claim = sqlx::query("UPDATE verdicts SET has_details = 1 WHERE id = $1 AND has_details = 0");
            let is_claimed = claim.bind(id).execute(&mut *transaction).await?.rows_affected() == 1;
            if let Some(verdict) = verdict.filter(|_| is_claimed) {
                insert_details(&mut transaction, id, verdict).await?;
            }
            transaction.commit().await
        };
        Ok(self.pool.run(add).await?)
    }
}

pub(super) async fn insert_details(connection: &mut AnyConnection, id: i64, verdict: &Verdict) -> sqlx::Result<()> {
    for (table, rows) in tables(verdict) {
        let rows = (0..).zip(&rows).collect_vec();
        for batch in rows.chunks(ROWS_PER_INSERT) {
            insert(connection, table, id, batch).await?;
        }
    }
    Ok(())
}

/// Each row is an object whose keys are the table's columns.
fn tables(verdict: &Verdict) -> [(&'static str, Vec<Value>); 6] {
    let key = |config: &str| shorten(config, MAX_KEY_LEN);
    let findings = verdict.checks.iter().flat_map(|row| {
        row.findings.iter().map(|it| {
            let (path, line) = it.evidence.first().map(|at| (&at.path, at.line)).unzip();
            json!({"check_id": row.id, "level": it.level, "message": it.message, "fix": it.fix, "path": path, "line": line})
        })
    });
    let exceptions = verdict.checks.iter().flat_map(|row| {
        row.exceptions.iter().map(|it| {
            json!({"check_id": row.id, "config": it.config, "setting": it.setting, "last_day": it.until, "reason": it.reason})
        })
    });
    let configs = verdict.launches.configs.iter().map(|it| {
        json!({
            "config": key(&it.key), "model": it.model, "model_prefix": it.model_prefix, "precision": it.precision,
            "hardware": it.hardware, "framework": it.framework, "image": it.image, "indirect": it.indirect,
        })
    });
    let changes = verdict.launches.changes.iter().flat_map(|it| {
        it.configs.iter().map(|config| {
            json!({
                "config": key(config), "kind": it.kind, "name": it.name, "role": it.role, "old_value": it.before,
                "new_value": it.after, "points": it.points, "values_at": it.values_at, "important": it.important,
            })
        })
    });
    let points = verdict.results.iter().flat_map(|results| {
        results.points.iter().filter_map(|point| Some((point, point.measured?))).map(|(point, it)| {
            json!({
                "config": key(&results.config), "run_id": results.run, "scenario": point.scenario, "point": point.label,
                "concurrency": point.concurrency, "throughput_per_gpu": it.throughput_per_gpu,
                "interactivity": it.interactivity, "latency": it.latency, "time_to_first_token": it.time_to_first_token,
            })
        })
    });
    let scores = verdict.results.iter().flat_map(|results| {
        results.evals.iter().map(|it| {
            json!({
                "config": key(&results.config), "run_id": results.run, "task": it.task, "concurrency": it.concurrency,
                "score": it.score, "standard_error": it.standard_error, "samples": it.samples,
            })
        })
    });
    [
        ("verdict_findings", findings.collect()),
        ("verdict_exceptions", exceptions.collect()),
        ("verdict_configs", configs.collect()),
        ("verdict_changes", changes.collect()),
        ("verdict_points", points.collect()),
        ("verdict_scores", scores.collect()),
    ]
}

/// Only text is bound. Postgres would want to know the type of a null.
async fn insert(connection: &mut AnyConnection, table: &str, id: i64, rows: &[(i64, &Value)]) -> sqlx::Result<()> {
    let mut texts = Vec::new();
    let mut cell = |value: &Value| match value {
        Value::String(text) => {
            texts.push(storable(text));
            format!("${}", texts.len())
        }
        Value::Bool(on) => u8::from(*on).to_string(),
        Value::Number(number) if number.is_i64() || number.is_f64() => number.to_string(),
        _ => "NULL".to_owned(),
    };
    let objects = || rows.iter().filter_map(|(ordinal, row)| Some((ordinal, row.as_object()?)));
    let columns = objects().take(1).flat_map(|(_, row)| row.keys()).join(", ");
    let values =
        objects().map(|(ordinal, row)| format!("({id}, {ordinal}, {})", row.values().map(&mut cell).join(", ")));
    let sql =
        format!("INSERT INTO {table} (verdict_id, ordinal, {columns}) VALUES {}", values.collect_vec().join(", "));
    let insert = texts.into_iter().fold(sqlx::query(AssertSqlSafe(sql)), |insert, text| insert.bind(text));
    insert.persistent(false).execute(connection).await.map(drop)
}
