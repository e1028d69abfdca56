//! Sessions of the pages that were ended before their cookie expired.

use super::Store;

impl Store {
    pub async fn end_session(&self, id: &str, expires_at: jiff::Timestamp) -> anyhow::Result<()> {
        let insert = sqlx::query("INSERT INTO ended_sessions (id, expires_at) VALUES ($1, $2) ON CONFLICT DO NOTHING");
        insert.bind(id).bind(expires_at.as_millisecond()).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn has_session_ended(&self, id: &str) -> anyhow::Result<bool> {
        let select = sqlx::query("SELECT 1 FROM ended_sessions WHERE id = $1").bind(id);
        Ok(select.fetch_optional(&self.pool).await?.is_some())
    }
}
