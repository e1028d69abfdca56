//! A checkout as if a pull request added every one of its configs.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Context;
use jiff::civil::Date;

use super::Checkout;
use crate::checks::CheckContext;
use crate::facts::{Revision, Tree};
use crate::gather::sandbox::Sandbox;

impl Checkout {
    pub async fn whole(&mut self, as_of: Option<Date>, sandbox: &Sandbox) -> anyhow::Result<CheckContext> {
        let head = self.working_tree()?;
        let policy = self.policy(&head, None).context("the checkout's policy is not valid")?;
        let masters = policy.paths.masters(&head.tree);
        anyhow::ensure!(
            !masters.is_empty(),
            "this checkout has no master config; name the benchmark repository with `--repo DIR`"
        );
        let mut tree = Tree::clone(&head.tree);
        tree.files.retain(|path, _| !policy.paths.is_master(path));
        let base = Revision { commit: head.commit.clone(), tree: Arc::new(tree) };
        let snapshot = super::snapshot(head.clone(), base, head, &BTreeMap::new());

        let date = as_of.unwrap_or_else(|| policy.today());
        let mut context = self.context(snapshot, policy.into(), None, date, sandbox).await?;
        let analysis = Arc::make_mut(&mut context.analysis);
        // A new config would inherit the patches and settings of its files. Here they are what is looked for.
        analysis.effects.iter_mut().for_each(|effect| effect.is_added = true);
        // Main uses every one of them.
        analysis.added_settings.clear();
        Ok(context)
    }
}
