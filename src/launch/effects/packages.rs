//! The packages of the serving stack, as `checks/engine-patch.yml` lists them.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::Level;
use crate::policy::rule_data;
use crate::syntax::text::wildcard_match;

pub static RULES: LazyLock<PatchRules> = LazyLock::new(|| rule_data(include_str!("../../../checks/engine-patch.yml")));

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct PatchRules {
    groups: Vec<Group>,
    pub image_folders: Vec<String>,
    pub harness_folders: Vec<String>,
    pub system_folders: Vec<String>,
    pub patterns: Patterns,
    pub package_list: String,
}

#[derive(Deserialize)]
struct Group {
    names: Vec<String>,
    #[serde(default)]
    owners: Vec<String>,
    #[serde(default)]
    levels: HashMap<Modification, Level>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Modification {
    Edit,
    MonkeyPatch,
    Add,
    Release,
    Replace,
    Upstream,
    Fork,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Patterns {
    pub code: Pattern,
    pub inert: Pattern,
    pub client: Pattern,
    pub locator: Pattern,
    pub hook: Pattern,
    pub installer: Pattern,
    pub decoder: Pattern,
    pub build_script: Pattern,
    pub entry_point: Pattern,
    pub plugin_group: Pattern,
    pub image_environment: Pattern,
    pub checkpoint_file: Pattern,
    pub result_file: Pattern,
    pub starts_benchmark: Pattern,
    pub takes_over: Pattern,
    pub unused: Pattern,
}

/// Paths and commands are case-sensitive.
pub type Pattern = crate::policy::Pattern<false>;

#[derive(Clone)]
pub struct Package {
    pub name: String,
    group: &'static Group,
}

impl Package {
    pub fn named(name: &str) -> Option<Self> {
        let name = normal(name);
        let lists = |group: &&Group| group.names.iter().any(|pattern| wildcard_match(pattern, &name));
        RULES.groups.iter().find(lists).map(|group| Self { name, group })
    }

    /// The package of a dotted module name or of a relative path.
    pub fn of_module(module: &str) -> Option<Self> {
        Self::named(module.split(['.', '/']).next()?)
    }

    /// The package of a wheel, a checkout or an archive, whose name may go on: `aiter-1a2b`, `vllm_src`.
    pub fn starting(name: &str) -> Option<Self> {
        let ends = name.match_indices(['-', '_', '.']).map(|(end, _)| end).take(4).chain([name.len()]);
        let names: Vec<_> = ends.filter_map(|end| name.get(..end)).filter_map(Self::named).collect();
        let longest = names.last()?.group;
        names.into_iter().find(|package| std::ptr::eq(package.group, longest))
    }

    /// The first that `text` has as a word.
    pub fn mentioned(text: &str) -> Option<Self> {
        text.split(|letter: char| !letter.is_ascii_alphanumeric() && !"-_".contains(letter)).find_map(Self::named)
    }

    pub fn is_tooling(&self) -> bool {
        self.group.levels.is_empty()
    }

    pub fn level(&self, modification: Modification) -> Option<Level> {
        self.group.levels.get(&modification).copied()
    }

    /// How taking the package from `url` counts.
    pub fn source_kind(&self, url: &str) -> Modification {
        let path = url.split_once("://").and_then(|(_, rest)| rest.strip_prefix("github.com/"));
        let owner = path.and_then(|path| path.split('/').next()).unwrap_or_default().to_lowercase();
        if self.group.owners.contains(&owner) { Modification::Upstream } else { Modification::Fork }
    }
}

/// Lower case, with `_` for `-`.
pub fn normal(name: &str) -> String {
    name.to_ascii_lowercase().replace('-', "_")
}
