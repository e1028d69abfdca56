//! Observations that GitHub does not keep: pushes, and what reviews and overrides were first about.

use std::collections::BTreeMap;

use futures::try_join;
use jiff::Timestamp;
use sqlx::AnyConnection;

use super::{Store, storable, time, to_json};
use crate::facts::{HeadObservation, PullHistory};
use crate::github::PullRef;

#[derive(Debug, PartialEq)]
pub struct PullObservation {
    pub pull: PullRef,
    pub observation: Observation,
}

#[derive(Debug, PartialEq)]
pub enum Observation {
    /// `before` is what a webhook says that it replaced; `None` if we read the head from the API.
    Head {
        sha: String,
        before: Option<String>,
        at: Timestamp,
    },
    Review {
        id: u64,
        sha: String,
    },
    Run {
        id: u64,
        updated_at: Timestamp,
    },
    Override {
        comment: u64,
        findings: Vec<String>,
    },
}

impl PullObservation {
    pub(super) async fn insert(&self, connection: &mut AnyConnection) -> sqlx::Result<()> {
        let insert = |sql| sqlx::query(sql).bind(storable(&self.pull.repository)).bind(self.pull.number.cast_signed());
        let insert = match &self.observation {
            Observation::Head { sha, before, at } => insert(
                "INSERT INTO heads (repository, number, seen_at, sha, before_sha) VALUES ($1, $2, $3, $4, $5)
                 ON CONFLICT DO NOTHING",
            )
            .bind(at.as_millisecond())
            .bind(storable(sha))
            .bind(before.as_deref().map(storable)),
            Observation::Review { id, sha } => insert(
                "INSERT INTO reviews (repository, number, review_id, sha) VALUES ($1, $2, $3, $4)
                 ON CONFLICT DO NOTHING",
            )
            .bind(id.cast_signed())
            .bind(storable(sha)),
            Observation::Run { id, updated_at } => insert(
                "INSERT INTO runs (repository, number, run_id, updated_at) VALUES ($1, $2, $3, $4)
                 ON CONFLICT (repository, number, run_id) DO UPDATE SET updated_at = excluded.updated_at
                 WHERE runs.updated_at < excluded.updated_at",
            )
            .bind(id.cast_signed())
            .bind(updated_at.as_millisecond()),
            Observation::Override { comment, findings } => insert(
                "INSERT INTO overrides (repository, number, comment_id, findings) VALUES ($1, $2, $3, $4)
                 ON CONFLICT DO NOTHING",
            )
            .bind(comment.cast_signed())
            .bind(to_json(findings)?),
        };
        insert.execute(connection).await?;
        Ok(())
    }
}

impl Store {
    pub async fn record_observation(&self, pull: &PullRef, observation: Observation) -> anyhow::Result<()> {
        let observation = PullObservation { pull: pull.clone(), observation };
        Ok(self.pool.run(|pool| async move { observation.insert(&mut *pool.acquire().await?).await }).await?)
    }

    pub async fn pull_history(&self, pull: &PullRef) -> anyhow::Result<PullHistory> {
        let heads = "SELECT sha, before_sha, seen_at FROM heads WHERE repository = $1 AND number = $2 ORDER BY seen_at";
        let heads = sqlx::query_as(heads).bind(&pull.repository).bind(pull.number.cast_signed());
        let runs = sqlx::query_as::<_, (i64, i64)>(
            "SELECT run_id, updated_at FROM runs WHERE repository = $1 AND number = $2",
        );
        let (heads, runs, reviews, overrides) = try_join!(
            heads.fetch_all(&self.pool),
            runs.bind(&pull.repository).bind(pull.number.cast_signed()).fetch_all(&self.pool),
            self.texts_by_id("SELECT review_id, sha FROM reviews WHERE repository = $1 AND number = $2", pull),
            self.texts_by_id("SELECT comment_id, findings FROM overrides WHERE repository = $1 AND number = $2", pull),
        )?;
        let reviews = reviews.into_iter().map(|(id, sha)| (id, sha.into())).collect();
        let overrides = overrides.into_iter().map(|(id, findings)| Ok((id, serde_json::from_str(&findings)?)));
        let runs = runs.into_iter().map(|(id, at)| (id.cast_unsigned(), time(at))).collect();
        let overrides = overrides.collect::<anyhow::Result<_>>()?;
        Ok(PullHistory { heads: head_sequence(heads), reviews, runs, overrides })
    }

    async fn texts_by_id(&self, sql: &'static str, pull: &PullRef) -> sqlx::Result<BTreeMap<u64, String>> {
        let select = sqlx::query_as::<_, (i64, String)>(sql).bind(&pull.repository).bind(pull.number.cast_signed());
        Ok(select.fetch_all(&self.pool).await?.into_iter().map(|(id, text)| (id.cast_unsigned(), text)).collect())
    }

    /// The pull requests, not known to be closed, whose head this commit is or was.
    pub async fn pulls_with_head_ever(&self, repository: &str, sha: &str) -> anyhow::Result<Vec<u64>> {
        let select = sqlx::query_scalar::<_, i64>(
            "SELECT DISTINCT number FROM heads LEFT JOIN pulls USING (repository, number)
             WHERE repository = $1 AND sha = $2 AND COALESCE(state, 'open') IN ('open', 'draft')",
        );
        let numbers = select.bind(repository).bind(sha).fetch_all(&self.pool).await?;
        Ok(numbers.into_iter().map(i64::cast_unsigned).collect())
    }
}

/// The heads in order. A webhook that does not continue from the last head came late or out of order, and is left out:
/// the evaluation that it causes reads the true head.
fn head_sequence(observations: Vec<(String, Option<String>, i64)>) -> Vec<HeadObservation> {
    let mut heads: Vec<HeadObservation> = Vec::new();
    for (commit, before, at) in observations {
        let follows =
            |last: &HeadObservation| last.commit != commit && before.is_none_or(|before| before == last.commit);
        if heads.last().is_none_or(follows) {
            heads.push(HeadObservation { commit: commit.into(), at: time(at) });
        }
    }
    heads
}

#[cfg(test)]
mod tests {
    use super::*;

    fn heads(observations: &[(&str, Option<&str>)]) -> String {
        let rows = observations.iter().map(|(sha, before)| ((*sha).to_owned(), before.map(str::to_owned), 0));
        head_sequence(rows.collect()).into_iter().map(|seen| seen.commit.to_string()).collect()
    }

    #[test]
    fn a_return_to_an_earlier_head_is_kept() {
        assert_eq!(heads(&[("a", None), ("b", Some("a")), ("b", None), ("a", Some("b"))]), "aba");
    }

    #[test]
    fn a_late_webhook_brings_no_old_head_back() {
        assert_eq!(heads(&[("a", None), ("c", Some("b")), ("c", None), ("b", Some("a"))]), "ac");
    }
}
