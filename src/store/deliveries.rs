//! Webhooks that we have acknowledged.

use std::collections::HashSet;

use sqlx::AssertSqlSafe;

use super::{PullObservation, Request, Store, now, placeholders, queue};

/// A webhook, reduced to what it asks of us. Its body is not kept, as events are only hints.
#[derive(Debug)]
pub struct Delivery {
    pub guid: String,
    pub event: String,
    pub request: Request,
    pub observation: Option<PullObservation>,
}

impl Store {
    /// Stores deliveries with their jobs in one transaction. One that is already stored changes nothing.
    pub async fn accept(&self, deliveries: &[Delivery]) -> anyhow::Result<()> {
        let mut transaction = self.webhook_pool.begin().await?;
        let mut insert = sqlx::query_scalar::<_, String>(AssertSqlSafe(format!(
            "INSERT INTO deliveries (guid, event, received_at) VALUES {} ON CONFLICT DO NOTHING RETURNING guid",
            placeholders(deliveries.len(), 3)
        )));
        for delivery in deliveries {
            insert = insert.bind(&delivery.guid).bind(&delivery.event).bind(now());
        }
        let mut new: HashSet<_> = insert.fetch_all(&mut *transaction).await?.into_iter().collect();
        let new: Vec<_> = deliveries.iter().filter(|delivery| new.remove(&delivery.guid)).collect();

        for delivery in &new {
            if let Some(observation) = &delivery.observation {
                observation.insert(&mut transaction).await?;
            }
        }
        let requests: Vec<_> = new.iter().map(|delivery| &delivery.request).collect();
        queue::upsert(&mut transaction, requests).await?;
        transaction.commit().await?;
        self.arrivals.notify_one();
        Ok(())
    }

    pub async fn has_delivery(&self, guid: &str) -> anyhow::Result<bool> {
        let select = sqlx::query("SELECT 1 FROM deliveries WHERE guid = $1").bind(guid);
        Ok(select.fetch_optional(&self.pool).await?.is_some())
    }
}
