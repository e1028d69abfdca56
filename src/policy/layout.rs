//! The policy keys that describe how a repository names its scripts and starts its benchmarks.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The placeholders of a script's name.
pub const NAME_PARTS: [&str; 5] = ["{model}", "{precision}", "{hardware}", "{framework}", "{speculative}"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Scripts {
    /// Where launch scripts are, under `paths.benchmarks`. The first folder that has the script is used.
    pub folders: ScriptFolders,
    /// How launch scripts are named. The first item that fits a config is used.
    pub names: Vec<ScriptNames>,
    /// What may follow a script's name.
    pub endings: Vec<String>,
    /// What `{speculative}` stands for in a row with `spec-decoding: mtp`.
    pub speculative_suffix: String,
    /// The variable in `additional-settings` that names another script.
    pub override_variable: String,
    /// The shared library that launch scripts source, under `paths.benchmarks`.
    pub library: String,
    /// The batch file of multi-node jobs, which only finds nodes and starts containers.
    pub batch_file: String,
    /// Names of folders whose scripts no sweep runs.
    pub never_swept: Vec<String>,
    /// The tokens that the workflow adds to the input and output lengths to get `MAX_MODEL_LEN`.
    pub context_margin: u64,
    /// Whether deleting a config's script or recipe retires the config. If not, it breaks the config.
    pub deletion_retires: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct ScriptFolders {
    /// Single node, fixed lengths. `.` is the benchmarks folder itself.
    pub fixed_length: Vec<String>,
    /// Single node, agentic.
    pub agentic: Vec<String>,
    /// Several nodes, fixed lengths.
    pub multi_node: Vec<String>,
    /// Several nodes, agentic.
    pub multi_node_agentic: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct ScriptNames {
    /// Whether it is for multi-node configs.
    pub multi_node: bool,
    /// Only for these frameworks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub framework: Vec<String>,
    /// Only for these SKUs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hardware: Vec<String>,
    /// The names to try, with `{model}`, `{precision}`, `{hardware}`, `{framework}` and `{speculative}` filled in.
    pub patterns: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct SrtRecipes {
    /// The recipes of single-node configs, under `paths.benchmarks`.
    pub single_node_folder: String,
    /// The recipes of multi-node configs, under `paths.benchmarks`.
    pub multi_node_folder: String,
    /// The blocks that all recipes of a scenario share, under `paths.configs`.
    pub shared_folder: String,
    /// The repository's own client scripts. Each uses the chat template unless it is told not to.
    pub clients: Vec<String>,
    /// Whether the recipe that a row names for its evals must exist in the repository.
    pub require_eval_recipe: bool,
    /// Whether a row may name a recipe of the srt-slurm repository, which the gate cannot read.
    pub may_be_external: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Launcher {
    /// The file under `paths.configs` that lists the runners of each label.
    pub runners: String,
    /// The name of a cluster's script under `paths.launchers`. `{cluster}` is a runner's name up to its first `_`.
    pub script: String,
    /// Whether the launcher turns on the chat template for a recipe that names no client.
    pub sets_chat_template: bool,
    /// Whether the launcher looks up and sets the golden acceptance length itself.
    pub sets_acceptance: bool,
    /// If it does not, the program with which it writes an acceptance length into a recipe on request.
    pub injector: String,
    /// The variables that the launcher gives a recipe's setup script, each with its field in the master config.
    /// With any, a setup script is read with its variables. With none, every branch of it is judged.
    pub setup_variables: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Scope {
    /// Whether Check 3 also covers multi-node launches and engines behind a wrapper such as Dynamo.
    pub multi_node_recipes: bool,
    /// Whether Check 7 reports a quantised all-reduce.
    pub quantised_all_reduce: bool,
    /// Whether Check 18 also fails a mismatch that the default branch already has.
    pub inherited_mismatches: bool,
    /// The longest stream interval, in tokens, that Check 22 allows in an agentic launch. 0 allows any.
    pub max_stream_interval: u64,
}
