//! Verdicts, each with all that is needed to derive it again.

use anyhow::Context;
use serde::Deserialize;
use serde_json::json;
use sqlx::{AnyConnection, AnyPool, AssertSqlSafe, Row};

use super::{Store, now, placeholders, storable};
use crate::checks::Verdict;
use crate::facts::Facts;
use crate::policy::{Mode, Policy};

pub struct NewVerdict<'a> {
    pub verdict: &'a Verdict,
    /// An `error` has none.
    pub inputs: Option<(&'a Facts, &'a Policy)>,
    pub mode: Mode,
    pub trigger: &'a str,
    pub delivery: Option<&'a str>,
}

#[derive(Clone, Debug)]
pub struct StoredVerdict {
    pub verdict: Verdict,
    /// The release that derived it.
    pub version: String,
}

#[derive(Deserialize)]
pub struct Inputs {
    pub facts: Facts,
    #[serde(deserialize_with = "crate::policy::deserialize_stored")]
    pub policy: Policy,
}

impl Store {
    /// The id of the pull request's newest verdict, if that says just what `new` says.
    pub async fn same_as_newest(&self, new: &NewVerdict<'_>) -> anyhow::Result<Option<i64>> {
        let select = sqlx::query_scalar(
            "SELECT id FROM verdicts WHERE verdict = $3 AND mode = $4
             AND id = (SELECT MAX(id) FROM verdicts WHERE repository = $1 AND number = $2)",
        );
        let select = select.bind(&new.verdict.repository).bind(new.verdict.pull_request.map(u64::cast_signed));
        let select = select.bind(serde_json::to_string(new.verdict)?).bind(new.mode.as_str());
        Ok(select.fetch_optional(&self.pool).await?)
    }

    /// Stores a pull request's newest verdict, and returns its id.
    pub async fn save_verdict(&self, new: &NewVerdict<'_>) -> anyhow::Result<i64> {
        let verdict = new.verdict;
        let number = verdict.pull_request.context("only a pull request's verdict is stored")?.cast_signed();
        let (text, mode) = (serde_json::to_string(verdict)?, new.mode.as_str());
        let inputs = match new.inputs {
            Some((facts, policy)) => Some(self.put_json(json!({ "facts": facts, "policy": policy })).await?),
            None => None,
        };
        let (signoff, created_at) = (verdict.signoff.as_ref(), now());
        let insert = |pool: AnyPool| async move {
            let mut transaction = pool.begin().await?;
            let id = sqlx::query_scalar(
                "INSERT INTO verdicts (repository, number, head_sha, decision, summary, signer, signoff_url, signed_at,
                signed_sha, triggered_by, delivery, mode, version, created_at, verdict, inputs, has_details)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, 1) RETURNING id",
            )
            .bind(&verdict.repository)
            .bind(number)
            .bind(&verdict.head_sha)
            .bind(verdict.decision.as_str())
            .bind(storable(&verdict.summary))
            .bind(signoff.map(|signoff| storable(&signoff.author)))
            .bind(signoff.map(|signoff| storable(&signoff.url)))
            .bind(signoff.map(|signoff| signoff.written_at.as_millisecond()))
            .bind(signoff.map(|signoff| signoff.commit.clone()))
            .bind(new.trigger)
            .bind(new.delivery)
            .bind(mode)
            .bind(env!("CARGO_PKG_VERSION"))
            .bind(created_at)
            .bind(text)
            .bind(inputs)
            .fetch_one(&mut *transaction)
            .await?;
            insert_checks(&mut transaction, id, verdict, created_at).await?;
            super::details::insert_details(&mut transaction, id, verdict).await?;
            sqlx::query("UPDATE pulls SET verdict_id = $3 WHERE repository = $1 AND number = $2")
                .bind(&verdict.repository)
                .bind(number)
                .bind(id)
                .execute(&mut *transaction)
                .await?;
            transaction.commit().await.map(|()| id)
        };
        Ok(self.pool.run(insert).await?)
    }

    pub async fn verdict(&self, id: i64) -> anyhow::Result<Option<StoredVerdict>> {
        let select = sqlx::query("SELECT verdict, version FROM verdicts WHERE id = $1");
        let Some(row) = select.bind(id).fetch_optional(&self.pool).await? else { return Ok(None) };
        Ok(Some(StoredVerdict {
            verdict: serde_json::from_str(&row.try_get::<String, _>("verdict")?)?,
            version: row.try_get("version")?,
        }))
    }

    /// The facts and the effective policy behind a verdict. An `error` has none.
    pub async fn inputs(&self, verdict_id: i64) -> anyhow::Result<Option<Inputs>> {
        let select = sqlx::query_scalar::<_, Option<String>>("SELECT inputs FROM verdicts WHERE id = $1");
        let Some(hash) = select.bind(verdict_id).fetch_optional(&self.pool).await?.flatten() else { return Ok(None) };
        let inputs = async { anyhow::Ok(serde_path_to_error::deserialize(self.get_json(&hash).await?)?) };
        inputs.await.map(Some).with_context(|| format!("could not read the facts of verdict {verdict_id}"))
    }
}

async fn insert_checks(connection: &mut AnyConnection, id: i64, verdict: &Verdict, at: i64) -> sqlx::Result<()> {
    if verdict.checks.is_empty() {
        return Ok(());
    }
    let mut insert = sqlx::query(AssertSqlSafe(format!(
        "INSERT INTO verdict_checks (verdict_id, check_id, check_number, name, status, summary,
            overridden_by, override_reason, override_url, created_at) VALUES {}",
        placeholders(verdict.checks.len(), 10)
    )));
    for row in &verdict.checks {
        let exception = row.overridden.as_ref();
        insert = insert
            .bind(id)
            .bind(&row.id)
            .bind(i64::from(row.number))
            .bind(&row.name)
            .bind(row.status.as_str())
            .bind(storable(&row.summary))
            .bind(exception.map(|exception| storable(&exception.by)))
            .bind(exception.map(|exception| storable(&exception.reason)))
            .bind(exception.map(|exception| storable(&exception.url)))
            .bind(at);
    }
    insert.execute(connection).await.map(drop)
}

pub(super) fn parse_mode(name: String) -> serde_json::Result<Mode> {
    serde_json::from_value(name.into())
}
