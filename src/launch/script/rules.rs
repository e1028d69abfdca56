//! `checks/scripts.yml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;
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
    pub servers: BTreeMap<Engine, Vec<String>>,
    pub not_launchers: Vec<String>,
    pub downloaders: Vec<String>,
    pub plain_wrappers: Vec<String>,
    pub clients: Vec<String>,
    pub eval_clients: Vec<String>,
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
    pub fields: Fields,
    pub agentic_fields: Fields,
    pub worker_fields: Fields,
    pub constants: BTreeMap<String, String>,
    pub unknown: Vec<String>,
    pub runner_variables: Vec<String>,
    pub checkpoint_variables: Vec<String>,
    pub submitters: Vec<String>,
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

/// Where `phrase` is in a command, and the words after it. Programs match whatever their folder.
pub fn find_phrase<'w>(argv: &'w [Word], phrase: &str) -> Option<(usize, &'w [Word])> {
    let is_launcher = || !RULES.not_launchers.iter().any(|name| argv.first().is_some_and(|first| first.text() == name));
    let opening = phrase.split(' ').next()?;
    let starts_at = |start: usize| {
        let mut words = argv.get(start..)?.iter();
        let is_next = |part| words.next().is_some_and(|word| is_named(word.text(), part));
        phrase.split(' ').all(is_next).then_some((start, words.as_slice()))
    };
    let wants_help = |rest: &[Word]| rest.iter().any(|word| word.text().starts_with("--help") || word.text() == "-h");
    let mut starts = argv.iter().positions(|word| word.text().ends_with(opening));
    starts.find_map(starts_at).filter(|(_, rest)| is_launcher() && !wants_help(rest))
}
