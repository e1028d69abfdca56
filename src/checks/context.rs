//! What a check is given.

use std::sync::Arc;

use crate::facts::{Facts, Sides};
use crate::launch::Analysis;
use crate::policy::Policy;
use crate::recipe::Library;

/// The facts, the policy, and what was derived from those two alone.
#[derive(Clone, Debug)]
pub struct CheckContext {
    pub facts: Facts,
    pub policy: Arc<Policy>,
    pub analysis: Arc<Analysis>,
    pub recipes: Arc<Library>,
}

impl CheckContext {
    /// A check can read the rule files of main, the changed files, and whatever the analysis read.
    pub fn sides(&self) -> Sides<'_> {
        self.facts.snapshot.sides()
    }

    /// The detail section of the sign-off. Without one, a clause that needs it only warns.
    pub fn signoff_detail(&self) -> Option<&str> {
        self.facts.signoff().map(|signoff| signoff.detail.as_str())
    }
}

#[cfg(test)]
impl CheckContext {
    /// A pull request that lays `changed` over `base`, analysed under the policy that `base` gives.
    pub fn of_files(base: &[(&str, &str)], changed: &[(&str, &str)]) -> Self {
        let facts = crate::facts::testing::facts(crate::facts::testing::snapshot(base, changed));
        let policy = crate::policy::load(facts.snapshot.sides().main).unwrap();
        let analysis = crate::launch::analyse(facts.snapshot.sides(), &policy, None);
        Self { facts, policy: policy.into(), analysis: analysis.into(), recipes: Arc::default() }
    }

    pub fn signed(mut self, detail: &str) -> Self {
        self.facts.signoffs = vec![crate::facts::Signoff { detail: detail.to_owned(), ..Default::default() }];
        self
    }
}
