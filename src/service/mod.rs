//! The server: a webhook becomes a job, a job a verdict, and a verdict a status and a comment.

mod conversation;
mod errors;
mod evaluate;
mod events;
mod fingerprint;
mod lag;
mod merge_queue;
mod metrics;
mod publish;
mod reconcile;
mod redeliver;
mod retry;
mod server;
mod settings;
mod shadow;
mod webhook;
mod worker;

use std::sync::Arc;

use anyhow::Context;
use tokio::sync::OnceCell;

#[cfg(test)]
pub use events::EVENTS;
pub use settings::{Settings, database_url, settings_path};

use crate::gather::Gatherer;
use crate::gather::cache::ByteCache;
use crate::gather::sandbox::Sandbox;
use crate::github::{App, Client};
use crate::store::{Job, Store};

/// One replica.
pub struct Service {
    pub settings: Settings,
    pub store: Store,
    app: App,
    gatherer: Gatherer,
    metrics: metrics::Metrics,
    bot_login: OnceCell<String>,
    /// [`look::ownership_digest`], by repository and commit.
    ownership: ByteCache<[String; 2], String>,
}

/// One run of a job, with its installation's client.
#[derive(Clone, Copy)]
struct JobContext<'a> {
    service: &'a Service,
    store: &'a Store,
    client: &'a Client,
    job: &'a Job,
}

impl Service {
    /// Opens the database and migrates it. GitHub is not called.
    pub async fn open(settings: Settings, sandbox: Sandbox) -> anyhow::Result<Arc<Self>> {
        Ok(Arc::new(Self {
            app: settings.app()?,
            store: Store::open(&settings.database_url).await?,
            gatherer: Gatherer::new(sandbox),
            metrics: metrics::Metrics::default(),
            bot_login: OnceCell::new(),
            ownership: ByteCache::new(1, String::len),
            settings,
        }))
    }

    async fn bot_login(&self) -> anyhow::Result<&str> {
        let login = self.bot_login.get_or_try_init(|| async { self.app.client().bot_login().await }).await;
        Ok(login.context("could not read the App's own name")?)
    }
}
