//! The reminder, and the links to a sweep's results.

use super::{Conversation, Deeds};
use crate::checks::Decision;
use crate::report::replies;

const REMINDER: &str = "reminder";
const RUN_LINKS: &str = "run-links";

impl Conversation<'_> {
    /// Only a pull request that still waits for a sign-off needs telling how to get one.
    pub(super) async fn remind(&self, deeds: &mut Deeds) -> anyhow::Result<()> {
        if deeds.has(REMINDER) || self.verdict.decision != Decision::Pending || self.verdict.signoff.is_some() {
            return Ok(());
        }
        self.say(REMINDER, &replies::reminder(self.context)).await?;
        self.record(REMINDER.to_owned(), deeds).await
    }

    pub(super) async fn link_run(&self, deeds: &mut Deeds) -> anyhow::Result<()> {
        let Some(run) = self.context.facts.sweeps.last_finished else { return Ok(()) };
        // While the newest run is re-run, an older one is the last that has finished.
        let mut linked = deeds.0.iter().filter_map(|(name, _)| name.strip_prefix(RUN_LINKS)?.strip_prefix(':'));
        if linked.any(|id| id.parse().is_ok_and(|id: u64| id >= run)) {
            return Ok(());
        }
        self.say(RUN_LINKS, &replies::run_links(self.context, run)).await?;
        self.record(format!("{RUN_LINKS}:{run}"), deeds).await
    }
}
