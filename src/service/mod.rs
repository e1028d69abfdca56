//! The server: a webhook becomes a job, a job a verdict, and a verdict a status and a comment.

mod backfill;
mod budget;
mod connections;
mod context;
mod conversation;
mod errors;
mod evaluate;
mod events;
mod fingerprint;
mod gather_failure;
mod lag;
mod merge_queue;
mod metrics;
mod object_store;
mod publish;
mod reconcile;
mod redeliver;
mod retry;
mod server;
mod settings;
mod shadow;
mod webhook;
mod withdraw;
mod worker;

use std::sync::Arc;

use tokio::sync::OnceCell;

use context::JobContext;
#[cfg(test)]
pub use events::EVENTS;
pub use settings::{Settings, database_url, settings_path};

use crate::gather::Gatherer;
use crate::gather::cache::ByteCache;
use crate::gather::sandbox::Sandbox;
use crate::github::{self, App};
use crate::store::Store;

/// One replica.
pub struct Service {
    pub settings: Settings,
    pub store: Store,
    app: App,
    gatherer: Gatherer,
    metrics: metrics::Metrics,
    readiness: server::Readiness,
    bot_login: OnceCell<String>,
    /// [`fingerprint::ownership_digest`], by repository and commit.
    ownership: ByteCache<[String; 2], String>,
}

impl Service {
    /// Opens the database and migrates it. GitHub is not called.
    pub async fn open(settings: Settings, sandbox: Sandbox) -> anyhow::Result<Arc<Self>> {
        let (app, store) = (settings.app()?, Store::open(&settings.database_url).await?);
        Ok(Arc::new(Self {
            app,
            gatherer: Gatherer::new(sandbox).with_store(object_store::DatabaseObjects(store.clone())),
            store,
            readiness: Default::default(),
            metrics: metrics::Metrics::default(),
            bot_login: OnceCell::new(),
            ownership: ByteCache::new(1, String::len),
            settings,
        }))
    }

    async fn bot_login(&self) -> Result<&str, github::Error> {
        let login = self.bot_login.get_or_try_init(|| async { self.app.client().bot_login().await }).await;
        login.map(String::as_str)
    }

    async fn mark_own_comments(&self, comments: &mut [github::reads::Comment]) -> Result<(), github::Error> {
        for comment in comments.iter_mut().filter(|comment| comment.is_by_unnamed_app()) {
            comment.attribute_to_app(self.settings.app_id, self.bot_login().await?);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use regex::Regex;

    /// From the callers to the called. Most of these add methods to `JobContext`, which need no import.
    const LAYERS: [&str; 10] = [
        "evaluate",
        "merge_queue",
        "budget",
        "gather_failure",
        "withdraw",
        "conversation",
        "publish",
        "retry",
        "context",
        "errors",
    ];

    fn source(module: &str) -> String {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/service").join(module);
        let files = match std::fs::read_dir(&path) {
            Ok(folder) => folder.map(|file| file.unwrap().path()).collect(),
            Err(_) => vec![path.with_extension("rs")],
        };
        files.iter().map(|file| std::fs::read_to_string(file).unwrap()).collect()
    }

    #[test]
    fn publishing_retrying_and_error_handling_form_no_cycle() {
        let definition = Regex::new(r"pub(?:\([^)]+\))? (?:async )?fn (\w+)").unwrap();
        for (index, caller) in LAYERS.iter().enumerate() {
            let upper = source(caller);
            for module in &LAYERS[index + 1..] {
                let lower = source(module);
                assert!(!lower.contains(&format!("::{caller}::")), "{module} imports {caller}");
                for (_, [method]) in definition.captures_iter(&upper).map(|found| found.extract()) {
                    let call = Regex::new(&format!(r"\b(self|worker)\s*\.{method}\(")).unwrap();
                    let is_own = lower.contains(&format!("fn {method}("));
                    assert!(is_own || !call.is_match(&lower), "{module} calls {caller}'s {method}");
                }
            }
        }
    }
}
