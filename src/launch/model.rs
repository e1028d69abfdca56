//! `Launch`: the one normal form of what would run, whatever syntax described it.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::effects::Effect;
use super::names::NAMES;
use super::{EvalRun, Setting, Settings};
use crate::syntax::{Location, Problem, Word};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    pub target: Target,
    /// The script or recipe that was read. `None` if it is not in the repository.
    pub source: Option<String>,
    /// One for each role, and for each undecided branch that gives a role other settings.
    pub servers: Vec<Server>,
    pub clients: Vec<Client>,
    /// Clients whose results are thrown away.
    pub warmups: Vec<Client>,
    /// Calls of the library's wrapper that start no client, because it refuses their arguments.
    pub refused_clients: Vec<Location>,
    /// What the eval job runs, if the row has one and it could be read.
    pub eval: Option<EvalRun>,
    /// Variables that the master config hands to the launcher (`additional-settings`), and those that the launcher adds.
    pub launcher_env: Settings,
    /// What the cluster's launcher starts in place of what the entry names.
    pub substitutes: Substitutes,
    /// What a recipe says beside its servers' flags and variables: `engine.publish_metrics`, `roles.decode.workers`.
    pub orchestration: Settings,
    /// Where the launch and the master config do not fit together.
    pub mismatches: Vec<Mismatch>,
    /// The scenario, engines and recipe keys that the rules do not know.
    pub unrecognised: Vec<(Vocabulary, Word)>,
    /// What is written, installed or mounted.
    pub effects: Vec<Effect>,
    /// Code or YAML that does not parse, or that exceeds a limit.
    pub problems: Vec<Problem>,
    /// Why no server could be found, where none was.
    pub unresolved: Option<Problem>,
    /// The files of the repository that it reads.
    pub files: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mismatch {
    /// The file that a row names is not in the repository.
    NoFile(Word),
    /// No runner has the entry's label.
    NoRunner(Word),
    /// The selector picks nothing.
    NoVariant { named: Word, why: Problem },
    /// The names of the variants that would serve one point, of which there must be exactly one.
    Served { named: Word, concurrency: Option<u64>, by: Vec<String> },
    /// A field of the master config, and what the script or recipe has in its place.
    Differs { master: Setting, recipe: Setting },
    /// The GPUs that a worker is given are not those that its parallel sizes take.
    WorkerSize { given: Setting, needed: u64, row: Location },
    /// The workers need more GPUs than their nodes have.
    TooFewNodes { nodes: Setting, available: u64, needed: u64, row: Location },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Vocabulary {
    Scenario,
    Engine,
    RecipeKey,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Substitutes {
    pub images: Vec<Word>,
    /// Folders that are meant to hold a copy of the checkpoint.
    pub checkpoints: Vec<Word>,
    pub scripts: Vec<Word>,
    /// Options of the command that submits a recipe, which may override its keys.
    pub options: Vec<Word>,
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
    Video,
    /// One that the rules do not know. Check 23 reports it.
    Unknown,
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
    /// The commands that it runs under, such as `numactl --interleave=all`.
    pub wrappers: Vec<Word>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Client {
    /// The words that start it, such as `aiperf profile`. `None` where the program is not in sight.
    pub program: Option<String>,
    pub at: Location,
    pub args: Settings,
    /// Whether prompts go through the chat template. `None` where static analysis cannot tell.
    pub chat_template: Option<bool>,
    /// Words that could not be read and may hold any flags.
    pub unread: Vec<Word>,
    pub setup: ClientSetup,
}

/// What a script sets up around a client.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClientSetup {
    /// The variables that it gets and no server does, apart from the library's.
    pub env: Settings,
    /// Where it sends its requests, if the launch starts no server there.
    pub foreign_address: Option<Word>,
    /// Whether it may run more than once for the same result.
    pub repeats: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    Vllm,
    Sglang,
    Trtllm,
    Atom,
    Tokenspeed,
    Tilert,
    VllmOmni,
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
        NAMES.engine_of(framework).unwrap_or(Self::Other)
    }

    /// The engine that this one is built on, whose flags and recipes it shares.
    pub fn base(self) -> Self {
        NAMES.built_on.get(&self).copied().unwrap_or(self)
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(NAMES.engines.get(self).and_then(|names| names.first()).map_or("other", String::as_str))
    }
}

impl Scenario {
    pub fn is_fixed_length(self) -> bool {
        matches!(self, Self::FixedLength { .. })
    }

    /// Whether its results are tokens, whose throughput and latency make a curve.
    pub fn is_text(self) -> bool {
        self.is_fixed_length() || self == Self::Agentic
    }
}

impl Server {
    pub fn settings(&self) -> impl Iterator<Item = &Setting> {
        self.args.iter().chain(self.env.iter())
    }
}

impl Client {
    pub fn new(at: Location, args: Settings, chat_template: Option<bool>) -> Self {
        Self { program: None, at, args, chat_template, unread: Vec::new(), setup: ClientSetup::default() }
    }
}

impl Launch {
    pub fn new(target: Target) -> Self {
        Self {
            target,
            source: None,
            servers: Vec::new(),
            clients: Vec::new(),
            warmups: Vec::new(),
            refused_clients: Vec::new(),
            eval: None,
            launcher_env: Settings::default(),
            substitutes: Substitutes::default(),
            orchestration: Settings::default(),
            mismatches: Vec::new(),
            unrecognised: Vec::new(),
            effects: Vec::new(),
            problems: Vec::new(),
            unresolved: None,
            files: BTreeSet::new(),
        }
    }

    /// Whether `name` is the checkpoint of a server or of the master config.
    pub fn serves(&self, name: &str) -> bool {
        let given = self.servers.iter().filter_map(|server| server.args.get("model")).map(|model| model.value.text());
        given.chain(self.target.model.as_deref()).any(|model| super::flags::same_checkpoint(model, name))
    }

    /// The config key, or the path of a script that has none.
    pub fn name(&self) -> &str {
        self.target.key.as_deref().unwrap_or(&self.target.at.path)
    }
}
