//! The reminder, and the links to a sweep's results.

use super::{CompletedActions, Conversation};
use crate::checks::Decision;
use crate::report::replies;
use crate::service::errors::JobResult;

const REMINDER: &str = "reminder";
const RUN_LINKS: &str = "run-links";

impl Conversation<'_> {
    /// Only a pull request that still waits for a sign-off needs telling how to get one.
    pub(super) async fn remind(&self, actions: &mut CompletedActions) -> JobResult {
        if actions.has(REMINDER) || self.verdict.decision != Decision::Pending || self.verdict.signoff.is_some() {
            return Ok(());
        }
        self.thread.post_or_update(REMINDER, &self.thread.options.inert(&replies::reminder(self.context))).await?;
        self.thread.record(REMINDER.to_owned(), actions).await
    }

    pub(super) async fn link_run(&self, actions: &mut CompletedActions) -> JobResult {
        let Some(run) = self.context.facts.sweeps.last_finished else { return Ok(()) };
        // While the newest run is re-run, an older one is the last that has finished.
        let linked: Vec<_> =
            actions.names().filter_map(|name| name.strip_prefix(RUN_LINKS)?.strip_prefix(':')).collect();
        if linked.iter().any(|id| id.parse().is_ok_and(|id: u64| id >= run)) {
            return Ok(());
        }
        self.thread.post_or_update(RUN_LINKS, &replies::run_links(self.context, run)).await?;
        self.thread.record(format!("{RUN_LINKS}:{run}"), actions).await
    }
}
