//! Adding the verdicts of earlier releases to the views, as far as their stored facts allow.

use tokio::time::{Instant, sleep};

use super::Service;
use crate::checks::{self, Verdict};
use crate::gather;
use crate::store::Inputs;

const BATCH: i64 = 100;

impl Service {
    /// Never returns, because during an upgrade an older replica can store more of them.
    pub(super) async fn backfill(&self) {
        loop {
            match self.backfill_batch().await {
                Ok(0) => sleep(self.settings.reconcile).await,
                Ok(count) => tracing::info!(count, "added earlier verdicts to the views"),
                Err(error) => {
                    tracing::warn!(error = format!("{error:#}"), "could not add earlier verdicts to the views");
                    sleep(self.settings.reconcile).await;
                }
            }
        }
    }

    async fn backfill_batch(&self) -> anyhow::Result<usize> {
        let ids = self.store.verdicts_without_details(BATCH).await?;
        for &id in &ids {
            let (started, mut verdict) = (Instant::now(), None);
            match self.complete(id, &mut verdict).await {
                Err(error) if error.downcast_ref::<sqlx::Error>().is_some() => return Err(error),
                Err(error) => tracing::warn!(id, error = format!("{error:#}"), "the views have only part of a verdict"),
                Ok(()) => {}
            }
            self.store.add_details(id, verdict.as_ref()).await?;
            // Leaves at least half of a core to new verdicts.
            sleep(started.elapsed()).await;
        }
        Ok(ids.len())
    }

    /// The findings stay those that were published. What that release did not store is derived from its facts.
    async fn complete(&self, id: i64, verdict: &mut Option<Verdict>) -> anyhow::Result<()> {
        *verdict = self.store.verdict(id).await?.map(|stored| stored.verdict);
        let (Some(verdict), Some(Inputs { facts, policy })) = (verdict, self.store.inputs(id).await?) else {
            return Ok(());
        };
        let (context, lacking) = gather::recompute(facts, policy, &self.gatherer.sandbox).await?;
        verdict.results = checks::results::measure(&context);
        verdict.launches = checks::launch_changes(&context.analysis, &context.policy).bounded();
        // A changed file that was not stored would look like a launch that lost its settings.
        if lacking.iter().any(|path| context.is_changed(path)) {
            verdict.launches.changes.clear();
            verdict.launches.configs.retain(|config| !config.indirect);
        }
        Ok(())
    }
}
