//! The state of one evaluation, once the commits and the rules are known.

use std::sync::Arc;

use futures::try_join;
use tokio_util::sync::CancellationToken;

use super::interdiff::{self, Purpose};
use super::repository::Repository;
use super::rules::MainRules;
use super::runs::EarlyArtifacts;
use super::{Cause, Gatherer};
use crate::analysis::Analysis;
use crate::facts::ownership::{is_doc, is_guarded, is_under};
use crate::facts::{Blobs, CommitSha, RepoName, Snapshot};
use crate::github::PullRef;
use crate::github::reads::Run;
use crate::policy::{POLICY_PATHS, Policy};

pub struct GatherContext<'a> {
    pub gatherer: &'a Gatherer,
    pub repository: Repository<'a>,
    pub pull: &'a PullRef,
    pub rules: &'a MainRules,
    pub policy: &'a Policy,
    /// Its only contents so far are the policy file and CODEOWNERS.
    pub snapshot: &'a Snapshot,
    /// The commits that are in the pull request now.
    pub commits: &'a [CommitSha],
    /// The runs of its branch, newest first.
    pub runs: &'a [Run],
    pub artifacts: &'a EarlyArtifacts,
    /// Fires when a sweep with results is found. Only then are the published ones worth reading.
    pub has_results: CancellationToken,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct AnalysisKey {
    repository: RepoName,
    main: CommitSha,
    head: CommitSha,
}

/// Everything that depends only on main and the head.
#[derive(Clone)]
pub struct CachedAnalysis {
    pub analysis: Arc<Analysis>,
    pub blobs: Blobs,
    pub lost_rules: Vec<String>,
}

impl GatherContext<'_> {
    pub fn key(&self) -> AnalysisKey {
        let Snapshot { main, head, .. } = self.snapshot;
        AnalysisKey { repository: self.repository.name.clone(), main: main.commit.clone(), head: head.commit.clone() }
    }

    pub fn touches_benchmarks(&self) -> bool {
        self.snapshot.changes.iter().flat_map(|change| change.paths()).any(|path| is_guarded(path, self.policy))
    }

    /// A branch from before main moved its configs changes paths that no check reads, and git would merge them in.
    pub fn require_current_layout(&self) -> Result<(), Cause> {
        let Snapshot { main, base, changes, .. } = self.snapshot;
        let predates =
            self.policy.paths.masters(&base.tree).is_empty() && !self.policy.paths.masters(&main.tree).is_empty();
        if predates && changes.iter().any(|change| !is_doc(&change.path)) {
            return Err(Cause::Blocked(
                "This branch predates the default branch's layout: merge that branch in".into(),
            ));
        }
        Ok(())
    }

    pub async fn analysis(&self, description: &str) -> Result<CachedAnalysis, Cause> {
        let analyse = async {
            let mut snapshot = self.snapshot.clone();
            let analysis =
                self.gatherer.sandbox.analyse(&mut snapshot, self.policy, description, &self.repository).await?;
            Ok((analysis, snapshot.blobs))
        };
        let read = async {
            let (rules, repository) = (self.rules, self.repository);
            let ((analysis, mut blobs), contents, changed, lost_rules) =
                try_join!(analyse, rules.contents(repository), self.changed_files(), rules.lost(repository))?;
            blobs.extend(contents.into_iter().chain(changed));
            Ok(CachedAnalysis { analysis: Arc::new(analysis), blobs, lost_rules })
        };
        self.gatherer.analyses.get((self.key(), description.to_owned()), read).await
    }

    /// Checks read waivers and a new policy. The analysis would ask for the other files a round or two later.
    async fn changed_files(&self) -> Result<Blobs, Cause> {
        let paths = &self.policy.paths;
        let wanted = |path: &str| {
            POLICY_PATHS.contains(&path)
                || is_under(path, &paths.waivers)
                || is_under(path, &paths.golden_curves)
                || (is_under(path, &paths.benchmarks) && !is_doc(path))
        };
        let changed = self.snapshot.changes.iter().map(|change| change.path.as_str()).filter(|path| wanted(path));
        let ids = self.snapshot.head.tree.ids(changed);
        self.repository.blobs(ids).await
    }

    /// The files in which the pull request's own change at `earlier` differs from that at the head.
    pub async fn differences(&self, earlier: &CommitSha, purpose: Purpose) -> Result<Vec<String>, Cause> {
        if *earlier == self.snapshot.head.commit {
            return Ok(Vec::new());
        }
        let find = interdiff::differences(
            self.repository,
            &self.gatherer.sandbox,
            self.snapshot,
            earlier,
            self.policy,
            purpose,
        );
        self.gatherer.differences.get((self.key(), earlier.to_owned(), purpose), find).await
    }
}
