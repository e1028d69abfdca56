//! `checks/scripts.yml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::launch::Engine;
use crate::policy::rule_data;
use crate::syntax::Word;
use crate::syntax::text::is_named;

pub static RULES: LazyLock<ScriptRules> = LazyLock::new(|| rule_data(include_str!("../../../checks/scripts.yml")));

/// By variable: a field of the master config, then perhaps its default.
pub type Fields = BTreeMap<String, Vec<String>>;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct ScriptRules {
    pub routines: Vec<String>,
    pub servers: BTreeMap<Engine, Vec<Phrase>>,
    pub not_launchers: Vec<String>,
    pub downloaders: Vec<String>,
    pub plain_wrappers: Vec<String>,
    pub clients: Vec<Phrase>,
    pub eval_clients: Vec<Phrase>,
    pub client_wrapper: String,
    pub wrapper_names: BTreeMap<String, String>,
    pub replay_client: String,
    pub standard_replay: String,
    pub result_flags: Vec<String>,
    pub result_name: String,
    pub chat_flags: Vec<String>,
    pub chat_values: BTreeMap<String, Vec<String>>,
    pub client_switches: Vec<String>,
    pub per_concurrency: Vec<String>,
    pub indifferent_to_concurrency: Vec<String>,
    pub client_bookkeeping: Vec<String>,
    pub address_flags: Vec<String>,
    pub address_option: String,
    pub own_hosts: Vec<String>,
    pub fields: Fields,
    pub agentic_fields: Fields,
    pub worker_fields: Fields,
    pub constants: BTreeMap<String, String>,
    pub unknown: Vec<String>,
    pub runner_variables: Vec<String>,
    pub checkpoint_variables: Vec<String>,
    pub submitters: Vec<Phrase>,
    pub submitter_options: Vec<String>,
    pub staged_checkpoints: Vec<String>,
    pub requirement: String,
    pub jobs: Vec<Job>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Job {
    pub frameworks: Vec<String>,
    pub folder: String,
    pub script: String,
    pub helpers: Vec<String>,
    pub variables: BTreeMap<String, String>,
    pub unknown: Vec<String>,
    pub table: String,
    pub sections: Vec<String>,
    pub reads: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    pub computed: Vec<String>,
    pub exports: Option<String>,
}

/// Words that follow each other in a command, such as `vllm serve`.
#[derive(Deserialize)]
#[serde(from = "String")]
pub struct Phrase {
    pub text: String,
    words: Vec<String>,
}

impl From<String> for Phrase {
    fn from(text: String) -> Self {
        Self { words: text.split(' ').map(str::to_owned).collect(), text }
    }
}

/// Where `phrase` is in a command, and the words after it. Programs match whatever their folder.
pub fn find_phrase<'w>(argv: &'w [Word], phrase: &Phrase) -> Option<(usize, &'w [Word])> {
    let is_phrase = |words: &[Word]| words.iter().zip(&phrase.words).all(|(word, part)| is_named(word.text(), part));
    let start = argv.windows(phrase.words.len()).position(is_phrase)?;
    let rest = &argv[start + phrase.words.len()..];
    let is_launcher = !RULES.not_launchers.iter().any(|name| argv[0].text() == name);
    let wants_help = rest.iter().any(|word| word.text().starts_with("--help") || word.text() == "-h");
    (is_launcher && !wants_help).then_some((start, rest))
}
