//! Webhooks that we have acknowledged.

use std::collections::HashSet;

use sqlx::{AnyConnection, AnyPool, AssertSqlSafe};

use super::{PullObservation, Request, Store, now, placeholders, queue, storable};

/// A webhook, reduced to what it asks of us. Its body is not kept, as events are only hints.
#[derive(Debug)]
pub struct Delivery {
    pub guid: String,
    pub event: String,
    pub request: Request,
    pub observation: Option<PullObservation>,
    pub visibility: Option<Visibility>,
}

/// What a webhook says about who may see a repository.
#[derive(Debug)]
pub enum Visibility {
    /// Its pages are hidden at once, with no call to GitHub.
    Private(String),
    /// Its pages are shown once the API agrees, since webhooks can arrive out of order.
    Publicized(String),
}

impl Store {
    /// Stores deliveries with their jobs in one transaction. One that is already stored changes nothing.
    pub async fn accept(&self, deliveries: &[Delivery]) -> anyhow::Result<()> {
        self.webhook_pool.run(|pool| insert_deliveries(pool, deliveries)).await?;
        self.arrivals.notify_one();
        Ok(())
    }

    pub async fn has_delivery(&self, guid: &str) -> anyhow::Result<bool> {
        let select = sqlx::query("SELECT 1 FROM deliveries WHERE guid = $1").bind(guid);
        Ok(select.fetch_optional(&self.pool).await?.is_some())
    }
}

async fn insert_deliveries(pool: AnyPool, deliveries: &[Delivery]) -> sqlx::Result<()> {
    let mut transaction = pool.begin().await?;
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
        if let Some(visibility) = &delivery.visibility {
            visibility.apply(&mut transaction, delivery.request.installation).await?;
        }
        if let Some(observation) = &delivery.observation {
            observation.insert(&mut transaction).await?;
        }
    }
    let requests: Vec<_> = new.iter().map(|delivery| &delivery.request).collect();
    queue::upsert(&mut transaction, requests).await?;
    transaction.commit().await
}

impl Visibility {
    async fn apply(&self, connection: &mut AnyConnection, installation: u64) -> sqlx::Result<()> {
        let statement = match self {
            Self::Private(repository) => sqlx::query(
                "INSERT INTO repositories (name, installation, private, hidden_at) VALUES ($1, $2, 1, $3)
                 ON CONFLICT (name) DO UPDATE SET private = 1, hidden_at = $3 WHERE repositories.private = 0",
            )
            .bind(storable(repository))
            .bind(installation.cast_signed())
            .bind(now()),
            Self::Publicized(repository) => {
                sqlx::query("UPDATE repositories SET hidden_at = 0 WHERE name = $1").bind(storable(repository))
            }
        };
        statement.execute(connection).await.map(drop)
    }
}
