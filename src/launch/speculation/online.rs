//! Whether quantising the model as it loads reaches its own draft head.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use globset::Glob;
use serde::Deserialize;

use super::Speculation;
use crate::launch::{Server, Setting};
use crate::policy::rule_data;

static RULES: LazyLock<DraftRules> = LazyLock::new(|| rule_data(include_str!("../../../checks/draft-precision.yml")));

/// Far more than a real list of exclusions takes.
const MAX_LIST_LEN: usize = 4096;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct DraftRules {
    draft_modules: BTreeMap<String, String>,
    layers: Vec<String>,
    online: String,
    excluded: String,
}

pub enum OnlineQuantization {
    SparesDraft,
    /// It reaches the draft, which is this module.
    Reaches(&'static str),
}

impl OnlineQuantization {
    /// `None` for any other setting, and where the draft's module or the exclusions are not known.
    pub fn of(setting: &Setting, server: &Server, model_prefix: &str) -> Option<Self> {
        let is_own_head = Speculation::of(server).is_none_or(|own| own.draft.is_none());
        let module = RULES.draft_modules.get(model_prefix).filter(|_| setting.name == RULES.online && is_own_head)?;
        let list = server.args.get(&RULES.excluded).map_or(Some("[]"), |own| own.value.known())?;
        let list = Some(list)
            .filter(|list| list.len() <= MAX_LIST_LEN && !list.contains(['{', '\\']) && !list.contains("re:"))?;
        let patterns: Vec<String> = serde_json::from_str(list).unwrap_or_else(|_| vec![list.to_owned()]);
        let globs = patterns.iter().map(|pattern| Some(Glob::new(pattern).ok()?.compile_matcher()));
        let globs: Vec<_> = globs.collect::<Option<_>>()?;
        let is_excluded =
            |layer| globs.iter().any(|glob| glob.is_match(module) || glob.is_match(format!("{module}.{layer}")));
        Some(if RULES.layers.iter().all(is_excluded) { Self::SparesDraft } else { Self::Reaches(module) })
    }
}
