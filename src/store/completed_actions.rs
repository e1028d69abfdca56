//! Actions that happen once for each pull request, such as answering a command. Their table is `deeds`.

use jiff::Timestamp;

use super::{Store, now, storable};
use crate::github::PullRef;

/// The names of the actions that are done for one pull request, each with its time.
pub struct CompletedActions(Vec<(String, Timestamp)>);

impl CompletedActions {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    pub fn has(&self, action: &str) -> bool {
        self.names().any(|name| name == action)
    }

    pub fn count(&self, prefix: &str, since: Timestamp) -> usize {
        self.0.iter().filter(|(name, at)| name.starts_with(prefix) && *at >= since).count()
    }

    pub fn push(&mut self, action: String) {
        self.0.push((action, Timestamp::now()));
    }
}

impl Store {
    /// Returns false if any replica has already recorded this action.
    pub async fn record_action(&self, pull: &PullRef, name: &str) -> anyhow::Result<bool> {
        let sql =
            "INSERT INTO deeds (repository, number, name, done_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
        let insert = sqlx::query(sql).bind(&pull.repository).bind(pull.number.cast_signed()).bind(storable(name));
        Ok(insert.bind(now()).execute(&self.pool).await?.rows_affected() == 1)
    }

    pub async fn completed_actions(&self, pull: &PullRef) -> anyhow::Result<CompletedActions> {
        let select = sqlx::query_as("SELECT name, done_at FROM deeds WHERE repository = $1 AND number = $2");
        let rows = select.bind(&pull.repository).bind(pull.number.cast_signed()).fetch_all(&self.pool).await?;
        Ok(CompletedActions(rows.into_iter().map(|(name, at)| (name, super::time(at))).collect()))
    }
}
