//! What a pull request changes in the launches, as reviewers are shown it. It is stored, and printed by `--json`.

use serde::{Deserialize, Serialize};

use crate::syntax::Location;

const MAX_CHANGES: usize = 200;
const MAX_CONFIGS: usize = 1000;
/// How many config keys all changes together may name.
const MAX_KEYS: usize = 4000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LaunchChanges {
    /// The configs that are affected, trimmed or removed. Those affected only through shared code come last.
    pub configs: Vec<AffectedConfig>,
    /// The important ones first.
    pub changes: Vec<LaunchChange>,
    /// How many more there are than were kept.
    #[serde(skip_serializing_if = "is_zero")]
    pub omitted_changes: usize,
}

/// An entry of a master config at the head, or at the merge base if it is removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AffectedConfig {
    pub key: String,
    pub model: String,
    pub model_prefix: String,
    pub precision: String,
    pub hardware: String,
    pub framework: String,
    pub image: String,
    /// Whether it is affected only through shared code.
    pub indirect: bool,
    /// The rows that stay as they were, if others change: `DEP8`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unchanged_rows: Option<String>,
}

/// One difference, with all the configs that have it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LaunchChange {
    pub kind: ChangeKind,
    /// As it is typed: `--kv-cache-dtype`, `VLLM_USE_V1`, `image`.
    pub name: String,
    /// `prefill`, `decode` or both, on a disaggregated launch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    /// `None` if it is added.
    pub before: Option<String>,
    /// `None` if it is removed.
    pub after: Option<String>,
    /// Config keys, or the paths of scripts that no entry reaches.
    pub configs: Vec<String>,
    /// Which points have it, unless all do: `TP8 c1, c4`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<String>,
    /// Where the values differ from point to point: the points whose values are given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub values_at: Option<String>,
    /// Whether it is more than tuning.
    pub important: bool,
    /// A setting that main does not use with this engine, and that is not known to be harmless.
    pub new_to_repository: bool,
    /// A line at the head.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Location>,
}

/// In the order in which they are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    /// A whole entry or script is added or removed.
    Config,
    /// A field of the entry, such as `image` or `model`.
    Field,
    /// Points are added or removed.
    Points,
    Write,
    Install,
    Mount,
    Argument,
    Variable,
    Client,
    Warmup,
    Eval,
    /// What a launcher starts in place of the entry's image, checkpoint or script, or an option that it gives.
    Launcher,
    Wrapper,
    Orchestration,
    /// A file that is run, and that static analysis does not evaluate.
    Program,
    Command,
    /// Code that cannot be read.
    Unreadable,
    /// A kind that a later release stored.
    #[serde(other)]
    Other,
}

impl LaunchChanges {
    /// Without the least important changes, if there are too many to store.
    pub fn bounded(mut self) -> Self {
        let (count, mut keys) = (self.changes.len(), 0);
        self.changes.truncate(MAX_CHANGES);
        self.changes.retain(|change| {
            keys += change.configs.len();
            keys <= MAX_KEYS
        });
        self.omitted_changes += count - self.changes.len();
        self.configs.truncate(MAX_CONFIGS);
        self
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
