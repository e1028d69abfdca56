//! From what a row names to files of the repository.

use super::RecipeReader;
use crate::facts::join_path;
use crate::launch::config::{Entry, SearchSpaceRow};
use crate::launch::{Scenario, Setting};
use crate::syntax::Word;
use crate::syntax::paths::file_name;
use crate::syntax::text::is_named;

const RECIPE_VARIABLE: &str = "CONFIG_FILE";
const EVAL_RECIPE_VARIABLE: &str = "EVAL_CONFIG_FILE";

/// A recipe as a row names it: `FILE` or `FILE:SELECTOR`.
pub(super) struct Named<'a>(&'a Setting);

/// Whether a recipe says what this row runs. llm-d has recipes of another kind, which its scripts read.
pub fn describes(entry: &Entry, row: &SearchSpaceRow) -> bool {
    Named::benchmark(row).is_some_and(|named| named.is_in_entry_folder() || !entry.framework.starts_with("llmd"))
}

/// Whether one of a row's `additional-settings` is the name of a recipe.
pub fn names_recipe(setting: &Setting) -> bool {
    [RECIPE_VARIABLE, EVAL_RECIPE_VARIABLE].contains(&setting.name.as_str())
}

impl<'a> Named<'a> {
    pub fn benchmark(row: &'a SearchSpaceRow) -> Option<Self> {
        Self::read(row, "srt-recipe", RECIPE_VARIABLE)
    }

    pub fn eval(row: &'a SearchSpaceRow) -> Option<Self> {
        Self::read(row, "eval-srt-recipe", EVAL_RECIPE_VARIABLE)
    }

    fn read(row: &'a SearchSpaceRow, field: &str, variable: &str) -> Option<Self> {
        row.fields.get(field).or_else(|| row.exports().filter(|setting| setting.name == variable).last()).map(Self)
    }

    pub fn word(&self) -> Word {
        Word { value: self.0.value.clone(), at: self.0.at.clone() }
    }

    pub fn selector(&self) -> Option<&str> {
        self.0.value.text().split_once(':').map(|(_, selector)| selector).filter(|selector| !selector.is_empty())
    }

    fn file(&self) -> &'a str {
        self.0.value.text().split(':').next().unwrap_or_default()
    }

    fn is_in_entry_folder(&self) -> bool {
        self.0.name.ends_with("srt-recipe")
    }
}

impl RecipeReader<'_> {
    /// The files that describe a row: its recipe, the twin that evals run, and the shared block.
    pub fn own_files(&self, entry: &Entry, row: &SearchSpaceRow) -> Vec<String> {
        let named = [Named::benchmark(row), Named::eval(row)].into_iter().flatten();
        named.filter_map(|named| self.find(entry, &named)).chain(self.shared_block(entry, row)).collect()
    }

    /// Whether any of `paths` could be one of a row's own files. Unlike finding them, this reads nothing.
    pub fn may_own(&self, entry: &Entry, row: &SearchSpaceRow, paths: &[&str]) -> bool {
        [Named::benchmark(row), Named::eval(row)].into_iter().flatten().any(|named| {
            let name = file_name(named.file());
            paths.iter().any(|path| is_named(path, name) || path.contains(&self.policy.srt_recipes.shared_folder))
                || self.usual_path(entry, &named).is_some_and(|usual| self.files.tree.symlinks.contains(&usual))
        })
    }

    pub(super) fn find(&self, entry: &Entry, named: &Named) -> Option<String> {
        self.usual_path(entry, named).filter(|path| self.files.exists(path)).or_else(|| self.copied_path(entry, named))
    }

    fn usual_path(&self, entry: &Entry, named: &Named) -> Option<String> {
        let file = named.file();
        if let Some(inner) = file.strip_prefix("benchmarks/") {
            join_path(&self.policy.paths.benchmarks, inner)
        } else if let Some(folder) = entry.fields.known("srt-recipe-dir").filter(|_| named.is_in_entry_folder()) {
            join_path(&(self.root(entry) + folder), file)
        } else {
            join_path(&self.root(entry), file.strip_prefix("recipes/").unwrap_or(file))
        }
    }

    /// A launcher may copy a folder of recipes under another name. It is read only if some recipe has this file name.
    fn copied_path(&self, entry: &Entry, named: &Named) -> Option<String> {
        let (root, file) = (self.root(entry), named.file());
        let name = file_name(file);
        if named.is_in_entry_folder() || !self.files.tree.under(&root).any(|path| is_named(path, name)) {
            return None;
        }
        self.launcher(entry).originals(file).map(|inner| format!("{root}{inner}")).find(|path| self.files.exists(path))
    }

    fn root(&self, entry: &Entry) -> String {
        let recipes = &self.policy.srt_recipes;
        let folder = if entry.multinode { &recipes.multi_node_folder } else { &recipes.single_node_folder };
        format!("{}{folder}", self.policy.paths.benchmarks)
    }

    pub(super) fn shared_block(&self, entry: &Entry, row: &SearchSpaceRow) -> Option<String> {
        let lane = match row.scenario {
            Scenario::FixedLength { .. } => "fixed-sequence",
            Scenario::Agentic => "agentic",
            Scenario::Video => "video",
            Scenario::Unknown => return None,
        };
        let nodes = if entry.multinode { "-multi" } else { "-single" };
        let shared = &self.policy.srt_recipes.shared_folder;
        let of_folder = |folder| [nodes, ""].map(|nodes| format!("{folder}{shared}{lane}{nodes}.yaml"));
        let mut paths = self.policy.paths.configs.iter().flat_map(of_folder);
        paths.find(|path| self.files.exists(path))
    }
}
