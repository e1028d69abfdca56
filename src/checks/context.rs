//! What a check is given.

use std::sync::Arc;

use crate::analysis::Analysis;
use crate::facts::Facts;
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
    pub fn exists_on_main(&self, path: &str) -> bool {
        self.facts.snapshot.main.tree.files.contains_key(path)
    }

    pub fn is_changed(&self, path: &str) -> bool {
        self.facts.snapshot.changes.iter().any(|change| change.path == path)
    }

    /// For a passing row: " of" and the affected launches' models. Empty if none is known.
    pub fn of_models(&self) -> String {
        match super::code_list(self.analysis.launches.iter().filter_map(|launch| launch.target.model.as_ref())) {
            models if models.is_empty() => models,
            models => format!(" of {models}"),
        }
    }

    /// The detail section of the sign-off. Without one, a clause that needs it only warns.
    pub fn signoff_detail(&self) -> Option<&str> {
        self.facts.signoff().map(|signoff| signoff.detail.as_str())
    }
}

#[cfg(test)]
impl CheckContext {
    /// A pull request that writes `changed` on top of `base`, analysed under the policy that `base` gives.
    pub fn of_files(base: &[(&str, &str)], changed: &[(&str, &str)]) -> Self {
        let facts = crate::facts::testing::facts(crate::facts::testing::snapshot(base, changed));
        let policy = crate::policy::load(facts.snapshot.sides().main).unwrap();
        let analysis = crate::analysis::analyse(facts.snapshot.sides(), &policy, "", None);
        Self { facts, policy: policy.into(), analysis: analysis.into(), recipes: Arc::default() }
    }

    pub fn described(mut self, description: &str) -> Self {
        self.facts.description = description.to_owned();
        self.analysis = crate::analysis::analyse(self.facts.snapshot.sides(), &self.policy, description, None).into();
        self
    }

    pub fn signed(mut self, detail: &str) -> Self {
        self.facts.signoffs = vec![crate::facts::Signoff { detail: detail.to_owned(), ..Default::default() }];
        self
    }
}
