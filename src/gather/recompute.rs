//! The check context of stored facts, with no network.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use futures::future::BoxFuture;

use super::sandbox::{BlobFetch, Sandbox};
use super::upstream;
use crate::checks::CheckContext;
use crate::facts::{BlobId, Blobs, Facts};
use crate::policy::Policy;

/// It is asked only for what the facts lack, and has none of that.
#[derive(Default)]
struct Lacking(Mutex<BTreeSet<BlobId>>);

impl BlobFetch for Lacking {
    fn fetch(&self, ids: Vec<BlobId>) -> BoxFuture<'_, anyhow::Result<Blobs>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).extend(ids);
        Box::pin(futures::future::ok(Blobs::new()))
    }
}

/// Also gives the files that this release reads, and that the release which stored the facts did not.
pub async fn recompute(
    mut facts: Facts,
    policy: Policy,
    sandbox: &Sandbox,
) -> anyhow::Result<(CheckContext, BTreeSet<String>)> {
    let lacking = Lacking::default();
    let analysis = sandbox.analyse(&mut facts.snapshot, &policy, &facts.description, &lacking).await?;
    let recipes = upstream::reread(&facts.upstream, sandbox).await?;

    let ids = lacking.0.into_inner().unwrap_or_else(PoisonError::into_inner);
    let snapshot = &facts.snapshot;
    let files = [&snapshot.head, &snapshot.base, &snapshot.main].into_iter().flat_map(|side| &side.tree.files);
    let paths = files.filter(|(_, id)| ids.contains(*id)).map(|(path, _)| path.clone()).collect();
    Ok((CheckContext { facts, policy: policy.into(), analysis: analysis.into(), recipes: recipes.into() }, paths))
}
