//! What a verdict reads from the default branch: the policy, the rule files, and which of them are now missing.

use std::sync::Arc;

use futures::future::try_join_all;

use super::Cause;
use super::fallback_policy::fallback;
use super::repository::Repository;
use crate::facts::{Blobs, Change, CommitSha, Files, Revision};
use crate::policy::{self, CHECKS, Mode, POLICY_PATHS, Policy, Profile};
use crate::syntax::codeowners;

#[derive(Clone)]
pub struct MainRules {
    pub main: Revision,
    pub policy: Arc<Policy>,
    /// The policy file and CODEOWNERS.
    pub blobs: Blobs,
    /// Why `policy` is only a fallback. Then only a change to the policy file can be judged.
    pub problem: Option<String>,
}

pub async fn read(repository: Repository<'_>, tip: &CommitSha) -> Result<MainRules, Cause> {
    let main = repository.revision(tip).await?;
    let ids = main.tree.ids(POLICY_PATHS.iter().chain(&codeowners::PATHS));
    let blobs = repository.blobs(ids).await?;
    let files = Files { tree: &main.tree, source: &blobs };
    let (policy, problem) = match policy::load(files) {
        Ok(policy) => (policy, None),
        Err(problem) => (Policy::builtin(Profile::Generic), Some(format!("The policy is broken: {problem}"))),
    };
    if let Some(Err(problem)) = codeowners::PATHS.iter().find(|path| files.exists(path)).map(|path| files.read(path)) {
        return Err(Cause::Blocked(format!("CODEOWNERS cannot be read: {problem}")));
    }
    Ok(MainRules { main, policy: Arc::new(policy), blobs, problem })
}

impl MainRules {
    /// These rules, or the fallback if the policy is broken or no longer finds the configs.
    pub async fn or_fallback(
        self: Arc<Self>,
        repository: Repository<'_>,
        last: Option<&(Mode, String)>,
    ) -> Result<Arc<Self>, Cause> {
        let own = (self.policy.mode, self.policy.status_name.clone());
        let (problem, last) = match &self.problem {
            Some(problem) => (problem.clone(), last),
            None => match self.require_layout(repository).await {
                Err(Cause::Blocked(problem)) => (problem, Some(&own)),
                checked => return checked.map(|()| self),
            },
        };
        let policy = Arc::new(fallback(Files { tree: &self.main.tree, source: &self.blobs }, last));
        Ok(Arc::new(Self { policy, problem: Some(problem), ..Self::clone(&self) }))
    }

    /// Otherwise the status would block its own fix, and an admin would have to bypass it.
    pub fn require_usable_for(&self, changes: &[Change]) -> Result<(), Cause> {
        let is_fix =
            !changes.is_empty() && changes.iter().flat_map(Change::paths).all(|path| POLICY_PATHS.contains(&path));
        self.problem.clone().filter(|_| !is_fix).map_or(Ok(()), |problem| Err(Cause::Blocked(problem)))
    }

    /// Without this, moving the configs would switch off every check that reads them.
    async fn require_layout(&self, repository: Repository<'_>) -> Result<(), Cause> {
        let lost = if self.policy.profile == Profile::Generic && !self.policy.sets("profile") {
            !self.once_had(repository, policy::known_masters()).await?.is_empty()
        } else {
            !self.policy.has_layout(&self.main.tree)
        };
        let advice = "The default branch has lost its master configs: set `paths.configs` and `profile` in .github/signoff-gate.yml";
        if lost { Err(Cause::Blocked(advice.to_owned())) } else { Ok(()) }
    }

    /// The contents of the rule files that checks read. Golden curves are left to the analysis, which seldom needs them.
    pub async fn contents(&self, repository: Repository<'_>) -> Result<Blobs, Cause> {
        let paths = &self.policy.paths;
        let ids = self.main.tree.ids([&paths.checklist, &paths.models].into_iter().chain(&paths.thresholds));
        Ok(repository.blobs(ids).await?.into_iter().chain(self.blobs.clone()).collect())
    }

    pub async fn lost(&self, repository: Repository<'_>) -> Result<Vec<String>, Cause> {
        let tree = &self.main.tree;
        let present = |path: &String| tree.under(path).any(|file| file == path || path.ends_with('/'));
        let absent =
            CHECKS.iter().map(|check| check.rule_paths(&self.policy)).filter(|paths| !paths.iter().any(present));
        self.once_had(repository, absent.flatten().collect()).await
    }

    async fn once_had(&self, repository: Repository<'_>, paths: Vec<String>) -> Result<Vec<String>, Cause> {
        let answers = try_join_all(paths.iter().map(|path| repository.ever_had(&self.main.commit, path))).await?;
        Ok(paths.into_iter().zip(answers).filter_map(|(path, had)| had.then_some(path)).collect())
    }
}
