//! The results that merged pull requests published. They outlive the artifacts that they came from.

use super::Store;
use crate::facts::Facts;
use crate::facts::sweep::PublishedRun;

impl Store {
    pub async fn published_run(&self, repository: &str, pull: u64) -> anyhow::Result<Option<PublishedRun>> {
        let select = sqlx::query_scalar("SELECT results FROM published_runs WHERE repository = $1 AND number = $2");
        let json: Option<String> = select.bind(repository).bind(pull.cast_signed()).fetch_optional(&self.pool).await?;
        Ok(json.map(|json| serde_json::from_str(&json)).transpose()?)
    }

    pub async fn save_published_run(&self, repository: &str, pull: u64, run: &PublishedRun) -> anyhow::Result<()> {
        let insert = sqlx::query(
            "INSERT INTO published_runs (repository, number, results) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        );
        insert.bind(repository).bind(pull.cast_signed()).bind(serde_json::to_string(run)?).execute(&self.pool).await?;
        Ok(())
    }

    /// The facts behind the last verdict on the commit that a pull request was merged with.
    pub async fn facts_at_merge(&self, repository: &str, pull: u64) -> anyhow::Result<Option<Facts>> {
        let select = sqlx::query_scalar(
            "SELECT v.id FROM verdicts v JOIN pulls p USING (repository, number, head_sha)
             WHERE repository = $1 AND number = $2 AND p.state = 'merged' AND v.inputs IS NOT NULL
             ORDER BY v.id DESC LIMIT 1",
        );
        match select.bind(repository).bind(pull.cast_signed()).fetch_optional(&self.pool).await? {
            Some(id) => Ok(self.inputs(id).await?.map(|inputs| inputs.facts)),
            None => Ok(None),
        }
    }
}
