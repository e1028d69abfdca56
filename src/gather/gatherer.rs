//! Reads a pull request into the context of the checks, and holds the caches for that.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use futures::future::BoxFuture;
use futures::join;
use jiff::Timestamp;
use jiff::civil::Date;

use super::baselines::{BaselineCache, ResultStore};
use super::cache::ByteCache;
use super::context::{AnalysisKey, CachedAnalysis};
use super::interdiff::Purpose;
use super::repository::{Downloads, ObjectStore, Objects, Repository, blob_bytes};
use super::rounds::InitialReads;
use super::rules::MainRules;
use super::runs::RunCache;
use super::sandbox::Sandbox;
use super::{Failure, upstream};
use crate::checks::CheckContext;
use crate::facts::changes::LaunchChanges;
use crate::facts::{CommitSha, PullHistory, RepoName};
use crate::github::reads::{Comment, PullInfo};
use crate::github::{Client, PullRef};
use crate::policy::Mode;

/// Charged calls to GitHub. With those that publish the verdict, an evaluation makes at most 200.
const MAX_CALLS: u32 = 180;

/// Holds the caches, which are bounded. One serves every pull request.
pub struct Gatherer {
    pub sandbox: Sandbox,
    pub resolver: upstream::Resolver,
    objects: Objects,
    pub(super) rules: ByteCache<(RepoName, CommitSha), Arc<MainRules>>,
    pub(super) analyses: ByteCache<(AnalysisKey, String), CachedAnalysis>,
    pub(super) differences: ByteCache<(AnalysisKey, CommitSha, Purpose), Vec<String>>,
    pub(super) changes_since: ByteCache<(AnalysisKey, CommitSha), Option<LaunchChanges>>,
    pub(super) runs: RunCache,
    pub(super) baselines: BaselineCache,
}

#[derive(Default)]
pub struct Options {
    /// The review date, if not today.
    pub as_of: Option<Date>,
    pub history: PullHistory,
    /// Whether to skip drafts and closed pull requests.
    pub skip_inactive: bool,
    /// The mode and status name that were last used, for when the policy is broken.
    pub last_publishing: Option<(Mode, String)>,
    /// Records what was downloaded. Use it for one evaluation only.
    pub downloads: Downloads,
}

pub enum Gathered {
    Inactive(PullInfo),
    Ready {
        pull: PullInfo,
        context: Box<CheckContext>,
        comments: Vec<Comment>,
        /// For [`PullHistory::runs`].
        runs: BTreeMap<u64, Timestamp>,
    },
}

impl Gatherer {
    pub fn new(sandbox: Sandbox) -> Self {
        let analysis_bytes = |cached: &CachedAnalysis| {
            let launches = cached.analysis.launch_count();
            (32 << 10) + launches * (8 << 10) + cached.blobs.values().map(blob_bytes).sum::<usize>()
        };
        Self {
            sandbox,
            resolver: upstream::Resolver::default(),
            objects: Objects::default(),
            rules: ByteCache::new(4, |rules| super::repository::tree_bytes(&rules.main.tree)),
            analyses: ByteCache::new(16, analysis_bytes),
            differences: ByteCache::new(2, |files| 128 * files.len()),
            changes_since: ByteCache::new(2, |since| since.as_ref().map_or(0, |since| 1024 * since.changes.len())),
            runs: RunCache::default(),
            baselines: BaselineCache::default(),
        }
    }

    /// Also caches git objects, and keeps published results, in `store`.
    pub fn with_store(mut self, store: impl ObjectStore + ResultStore + Clone + 'static) -> Self {
        self.baselines.store = Some(Box::new(store.clone()));
        self.objects.store = Some(Box::new(store));
        self
    }

    pub fn gather<'a>(
        &'a self,
        client: &'a Client,
        pull: &'a PullRef,
        options: &'a Options,
    ) -> BoxFuture<'a, Result<Gathered, Failure>> {
        Box::pin(async move {
            let name = RepoName::from(pull.repository.as_str());
            let client = &client.with_call_limit(MAX_CALLS);
            let repository = Repository { client, name: &name, objects: &self.objects, downloads: &options.downloads };
            let (info, comments, tip) =
                join!(client.pull(pull), client.all_comments(pull), client.default_tip(repository.name));
            let info = info.map_err(|error| Failure { pull: None, policy: None, cause: error.into() })?;
            if options.skip_inactive && (info.draft || !info.open) {
                return Ok(Gathered::Inactive(info));
            }
            let (policy, seen_runs) = (OnceLock::new(), OnceLock::new());
            let read = async {
                let (comments, tip) = (comments?, CommitSha::from(tip?));
                let initial = InitialReads {
                    repository,
                    pull,
                    info: &info,
                    comments: &comments,
                    tip: &tip,
                    options,
                    seen_runs: &seen_runs,
                };
                let context = self.context(&initial, &policy).await?;
                Ok((Box::new(context), comments))
            };
            match read.await {
                Ok((context, comments)) => Ok(Gathered::Ready {
                    pull: info,
                    context,
                    comments,
                    runs: seen_runs.into_inner().unwrap_or_default(),
                }),
                Err(cause) => Err(Failure { pull: Some(Box::new(info)), policy: policy.into_inner(), cause }),
            }
        })
    }
}
