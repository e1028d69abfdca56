//! Asking GitHub again for the webhooks that never reached us. It does not retry by itself.

use std::collections::HashSet;
use std::time::Duration;

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::errors::JobResult;
use super::{JobContext, events};

const CHECKPOINT: &str = "redelivery";
/// GitHub keeps deliveries for this long.
const WINDOW: SignedDuration = SignedDuration::from_hours(72);
/// A delivery can be listed minutes late.
const OVERLAP: SignedDuration = SignedDuration::from_mins(10);
/// Deliveries beyond these two limits are left to the reconciler's comparison, or to its next pass.
const MAX_LISTED: usize = 3000;
const MAX_REDELIVERIES: usize = 100;
/// GitHub's secondary limit allows three writes a second.
const PACE: Duration = Duration::from_millis(350);

impl JobContext<'_> {
    pub(super) async fn redeliver(self) -> JobResult {
        let started = Timestamp::now();
        let reached = self.store.checkpoint(CHECKPOINT).await?.unwrap_or_default();
        let reached = Timestamp::from_millisecond(reached).unwrap_or_default();
        let attempts = match self.client.attempts_since((reached - OVERLAP).max(started - WINDOW), MAX_LISTED).await {
            // An App whose webhook is switched off has no such list.
            Err(error) if error.status() == Some(404) => return Ok(()),
            attempts => attempts?,
        };
        let answered = attempts.iter().filter(|attempt| matches!(attempt.status_code, Some(200..300)));
        let answered: HashSet<_> = answered.map(|attempt| &attempt.guid).collect();
        let failed = attempts.iter().rev().filter(|it| events::is_used(&it.event) && !answered.contains(&it.guid));

        let mut asked = 0;
        for attempt in failed.unique_by(|attempt| &attempt.guid).collect_vec() {
            if self.store.has_delivery(&attempt.guid).await? {
                continue;
            }
            match asked {
                0 => {}
                MAX_REDELIVERIES => return Ok(()),
                _ => tokio::time::sleep(PACE).await,
            }
            asked += 1;
            match self.client.redeliver(attempt.id).await {
                Ok(()) => tracing::info!(delivery = attempt.guid, "asked for a redelivery"),
                Err(error) if error.status().is_some() => {
                    tracing::warn!(delivery = attempt.guid, %error, "GitHub rejected a redelivery")
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok(self.store.set_checkpoint(CHECKPOINT, started.as_millisecond()).await?)
    }
}
