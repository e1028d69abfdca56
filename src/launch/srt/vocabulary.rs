//! The contents of `checks/srt-slurm.yml`, and the words of a recipe that are not among them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::Recipe;
use crate::launch::names::NAMES;
use crate::launch::{Engine, Vocabulary};
use crate::policy::rule_data;
use crate::syntax::Word;
use crate::syntax::text::wildcard_match;
use crate::syntax::yaml::Node;

pub(super) static RULES: LazyLock<SrtRules> =
    LazyLock::new(|| rule_data(include_str!("../../../checks/srt-slurm.yml")));

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(super) struct SrtRules {
    keys: BTreeMap<String, Vec<String>>,
    pub gpus_per_node: BTreeMap<String, u64>,
    pub video: VideoRules,
    pub inherited_variables: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct VideoRules {
    pub service: String,
    pub wrapper: String,
    pub servers: BTreeMap<Engine, Vec<String>>,
}

impl Recipe<'_> {
    pub(super) fn unrecognised(&self) -> Vec<(Vocabulary, Word)> {
        let roles = self.root.get("roles").into_iter().flat_map(Node::entries).map(|(_, role)| role);
        let engines = roles.chain([self.root]).filter_map(|block| block.get("engine")).chain(self.root.get("backend"));
        let engines = engines.map(|engine| engine.get("type").unwrap_or(engine)).filter_map(|name| self.word(name));
        let engines = engines.filter(|name| !NAMES.is_known_framework(name.text()));
        let keys = self.unknown_keys(self.root, "", "").into_iter().map(|key| (Vocabulary::RecipeKey, key));
        engines.map(|name| (Vocabulary::Engine, name)).chain(keys).collect()
    }

    /// `block` is `path` as the rules spell it: `roles.*` for `roles.decode`.
    fn unknown_keys(&self, node: &Node, block: &str, path: &str) -> Vec<Word> {
        let Some(known) = RULES.keys.get(block) else { return Vec::new() };
        let under = |parent: &str, key: &str| format!("{parent}.{key}").trim_start_matches('.').to_owned();
        let mut unknown = Vec::new();
        for (key, child) in node.entries().chain(node.items().iter().flat_map(Node::entries)) {
            if known.iter().any(|pattern| wildcard_match(pattern, key)) {
                let any = Some(under(block, "*")).filter(|any| RULES.keys.contains_key(any));
                unknown.extend(self.unknown_keys(child, &any.unwrap_or_else(|| under(block, key)), &under(path, key)));
            } else {
                unknown.push(Word::known(under(path, key), self.location(child)));
            }
        }
        unknown
    }
}
