//! Things that are done once for a pull request, such as answering a command.

use jiff::Timestamp;

use super::{Store, now, storable};
use crate::github::PullRef;

impl Store {
    /// True the first time that it is asked for this name, on any replica.
    pub async fn record_action(&self, pull: &PullRef, name: &str) -> anyhow::Result<bool> {
        let sql =
            "INSERT INTO deeds (repository, number, name, done_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
        let insert = sqlx::query(sql).bind(&pull.repository).bind(pull.number.cast_signed()).bind(storable(name));
        Ok(insert.bind(now()).execute(&self.pool).await?.rows_affected() == 1)
    }

    /// All that `once` has granted for this pull request, and when.
    pub async fn completed_actions(&self, pull: &PullRef) -> anyhow::Result<Vec<(String, Timestamp)>> {
        let select = sqlx::query_as("SELECT name, done_at FROM deeds WHERE repository = $1 AND number = $2");
        let rows = select.bind(&pull.repository).bind(pull.number.cast_signed()).fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|(name, at)| (name, super::time(at))).collect())
    }
}
