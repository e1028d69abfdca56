//! Which settings a push changed, for the signer whose sign-off it voided.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Cause, GatherContext};
use crate::analysis::Analysis;
use crate::checks::launch_changes;
use crate::facts::changes::LaunchChanges;
use crate::facts::{CommitSha, InvalidReason, InvalidSignoff, Revision, Snapshot, Tree};

impl GatherContext<'_> {
    /// It only informs, so a failure leaves it out.
    pub async fn add_changes_since(&self, invalid: &mut InvalidSignoff, analysis: &Analysis) {
        let (InvalidReason::Outdated(files), Some(signed)) = (&invalid.reason, &invalid.commit) else { return };
        let compare =
            self.gatherer.changes_since.get((self.key(), signed.clone()), self.compare(signed, files, analysis));
        match compare.await {
            Ok(changes) => invalid.changes = changes,
            Err(cause) => tracing::warn!(%cause, "could not compare the launches with those that were signed"),
        }
    }

    /// The head is held against itself with `files` as they were signed, so that main's other changes do not show.
    async fn compare(
        &self,
        signed: &CommitSha,
        files: &[String],
        now: &Analysis,
    ) -> Result<Option<LaunchChanges>, Cause> {
        let Snapshot { main, base, head, blobs, .. } = self.snapshot;
        let old = self.repository.branch(&main.commit, signed).await?;
        let mut tree = Tree::clone(&head.tree);
        for path in files.iter().filter(|path| **path != self.policy.paths.changelog) {
            let was = &old.head.tree;
            tree.files.remove(path);
            tree.files.extend(was.files.get(path).map(|id| (path.clone(), id.clone())));
            tree.symlinks.remove(path);
            tree.symlinks.extend(was.symlinks.get(path).cloned());
        }
        let mut snapshot = Snapshot {
            changes: tree.changes_to(&head.tree, &BTreeMap::new()),
            base: Revision { commit: signed.clone(), tree: Arc::new(tree) },
            main: main.clone(),
            head: head.clone(),
            blobs: blobs.clone(),
            ..Snapshot::default()
        };
        let analysis = self.gatherer.sandbox.analyse(&mut snapshot, self.policy, "", &self.repository).await?;
        if analysis.stopped.is_some() || !analysis.problems.is_empty() {
            return Ok(None);
        }
        let mut since = launch_changes(&analysis, self.policy);
        // A master config that was merged with main also differs in other people's entries.
        if old.base.commit != base.commit {
            let own = launch_changes(now, self.policy);
            let is_own = |key: &String| {
                own.configs.iter().any(|config| config.key == *key)
                    || now.launches.iter().any(|launch| launch.name() == key)
            };
            since.changes.iter_mut().for_each(|change| change.configs.retain(is_own));
            since.changes.retain(|change| !change.configs.is_empty());
            since.configs.retain(|config| is_own(&config.key));
        }
        Ok(Some(since.bounded()))
    }
}
