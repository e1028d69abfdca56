//! `Launch`: the one normal form of what would run, whatever syntax described it.

use serde::{Deserialize, Serialize};

use super::Settings;
use super::effects::Effect;
use super::srt::Mismatch;
use crate::syntax::{Location, Problem, Word};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    pub target: Target,
    /// The script or recipe that was read. `None` if it is not in the repository.
    pub source: Option<String>,
    /// One for each role, and for each undecided branch that gives a role other settings.
    pub servers: Vec<Server>,
    pub clients: Vec<Client>,
    /// Variables that the master config hands to the launcher (`additional-settings`).
    pub launcher_env: Settings,
    /// What a recipe says beside its servers' flags and variables: `engine.publish_metrics`, `roles.decode.workers`.
    pub orchestration: Settings,
    /// Where the recipe and the master config do not fit together.
    pub mismatches: Vec<Mismatch>,
    /// What is written, installed or mounted.
    pub effects: Vec<Effect>,
    /// Code or YAML that does not parse, or that exceeds a limit.
    pub problems: Vec<Problem>,
    /// Why no server could be found, where none was.
    pub unresolved: Option<Problem>,
}

/// The benchmark points that share a launch. For a script that no entry reaches, what its name tells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// The config key. `None` for a script that no entry reaches.
    pub key: Option<String>,
    /// The search-space row, or the first line of such a script.
    pub at: Location,
    pub model_prefix: String,
    /// The checkpoint that the master config names.
    pub model: Option<String>,
    pub precision: String,
    pub framework: String,
    /// The SKU, such as `mi355x`.
    pub hardware: String,
    pub multinode: bool,
    pub scenario: Scenario,
    pub concurrencies: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scenario {
    /// Lengths are 0 where no row gives them.
    FixedLength {
        isl: u64,
        osl: u64,
    },
    Agentic,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Server {
    pub engine: Engine,
    pub role: Role,
    pub at: Location,
    /// The checkpoint is the setting `model`.
    pub args: Settings,
    pub env: Settings,
    /// Words that could not be read and may hold any flags.
    pub unread: Vec<Word>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Client {
    pub at: Location,
    pub args: Settings,
    /// Whether prompts go through the chat template. `None` where static analysis cannot tell.
    pub chat_template: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    Vllm,
    Sglang,
    Trtllm,
    Atom,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Aggregated,
    Prefill,
    Decode,
}

impl Engine {
    /// The engine of a framework, wrapped (`dynamo-sglang`, `vllm-disagg`) or not.
    pub fn of_framework(framework: &str) -> Self {
        let named = |word| match word {
            "vllm" => Some(Self::Vllm),
            "sglang" => Some(Self::Sglang),
            "trt" | "trtllm" => Some(Self::Trtllm),
            "atom" => Some(Self::Atom),
            _ => None,
        };
        framework.split(['-', '_']).find_map(named).unwrap_or(Self::Other)
    }
}

impl Launch {
    pub fn new(target: Target) -> Self {
        Self {
            target,
            source: None,
            servers: Vec::new(),
            clients: Vec::new(),
            launcher_env: Settings::default(),
            orchestration: Settings::default(),
            mismatches: Vec::new(),
            effects: Vec::new(),
            problems: Vec::new(),
            unresolved: None,
        }
    }

    /// The config key, or the path of a script that has none.
    pub fn name(&self) -> &str {
        self.target.key.as_deref().unwrap_or(&self.target.at.path)
    }
}
