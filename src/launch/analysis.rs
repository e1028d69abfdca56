//! From a pull request's files to all that the checks need to know about its benchmarks.

use serde::{Deserialize, Serialize};

use super::config::Entry;
use super::{Launch, effects, siblings};
use crate::facts::Sides;
use crate::policy::Policy;
use crate::syntax::Problem;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Analysis {
    pub entries: Vec<Affected>,
    /// The affected launches, at the head.
    pub launches: Vec<Launch>,
    /// What the same entries and scripts ran at the merge base.
    pub launches_before: Vec<Launch>,
    /// What the pull request adds outside the affected launches.
    pub additions: effects::Additions,
    pub siblings: siblings::Survey,
    /// Files that could not be read, so that what they affect is unknown.
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Affected {
    pub entry: Entry,
    /// The entry at the merge base.
    pub before: Option<Entry>,
    /// Whether the pull request adds or changes the entry itself.
    pub edited: bool,
    /// Whether a new changelog entry selects it.
    pub selected: bool,
    /// Whether every such changelog entry says `no-evals`.
    pub no_evals: bool,
}

impl Analysis {
    pub fn affects_benchmarks(&self) -> bool {
        !(self.entries.is_empty() && self.launches.is_empty() && self.problems.is_empty())
    }
}

pub fn analyse(_sides: Sides, _policy: &Policy) -> Analysis {
    Analysis::default()
}
