//! The repositories that hold recipes, and which of their files are recipes for which model.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::Deserialize;

use super::rules::RULES;
use crate::facts::Tree;
use crate::launch::Engine;
use crate::syntax::paths::file_name;
use crate::syntax::text::wildcard_match;

/// Names that share fewer leading letters are unrelated.
const MIN_SHARED_LETTERS: usize = 4;

#[derive(Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct RecipeRepo {
    /// `owner/name`.
    pub name: String,
    pub engine: Engine,
    #[serde(default)]
    pub retired: bool,
    pub roots: Vec<String>,
    pages: Vec<String>,
    #[serde(default)]
    snippets: Vec<String>,
    not_recipes: Vec<String>,
    redirects: Option<String>,
}

impl RecipeRepo {
    pub fn all() -> &'static [Self] {
        &RULES.repositories
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|repository| repository.name.eq_ignore_ascii_case(name))
    }

    pub fn current(engine: Engine) -> Option<&'static Self> {
        Self::all().iter().find(|repository| repository.engine == engine)
    }

    /// A path as seen from whichever root holds it.
    pub fn relative<'a>(&self, path: &'a str) -> Option<&'a str> {
        self.roots.iter().find_map(|root| path.strip_prefix(root))
    }

    pub fn is_page(&self, path: &str) -> bool {
        self.lists(&self.pages, path)
    }

    pub fn is_recipe(&self, path: &str) -> bool {
        self.is_page(path) || self.lists(&self.snippets, path)
    }

    /// Whether this is the file in which the site lists its pages' older addresses.
    pub fn is_redirects(&self, path: &str) -> bool {
        self.redirects.is_some() && self.relative(path) == self.redirects.as_deref()
    }

    /// Whether a path under a root is known to hold no recipe.
    pub(super) fn leaves_out(&self, path: &str) -> bool {
        self.not_recipes.iter().any(|pattern| wildcard_match(pattern, path))
    }

    fn lists(&self, patterns: &[String], path: &str) -> bool {
        let is_listed = |path| patterns.iter().any(|pattern| wildcard_match(pattern, path));
        self.relative(path).is_some_and(|path| is_listed(path) && !self.leaves_out(path))
    }

    /// The recipe at `path` in `tree`, under any root and in any case. A page may be named without its extension.
    pub fn find<'t>(&self, tree: &'t Tree, relative: &str) -> Option<&'t str> {
        let recipes = tree.files.keys().map(String::as_str).filter(|path| self.is_recipe(path));
        let names = |path: &str| {
            let path = self.relative(path).unwrap_or(path);
            path.eq_ignore_ascii_case(relative) || without_extension(path).eq_ignore_ascii_case(relative)
        };
        recipes.filter(|path| names(path)).min_by_key(|path| !path.ends_with(relative))
    }

    /// The current path in `tree` of a recipe that was at `path`. Its root or folder may have changed.
    pub fn locate<'t>(&self, tree: &'t Tree, path: &str) -> Option<&'t str> {
        let same_name = tree.files.keys().map(String::as_str).filter(|other| file_name(other) == file_name(path));
        self.find(tree, self.relative(path)?).or_else(|| same_name.exactly_one().ok())
    }

    /// The pages of `tree`, the likeliest to be about `name` first.
    pub fn closest_pages<'t>(&self, tree: &'t Tree, name: &str) -> Vec<&'t str> {
        closest(tree.files.keys().map(String::as_str).filter(|path| self.is_page(path)), name)
    }
}

/// Where the `redirects` of a site's settings send a page.
pub fn redirected(settings: &str, page: &str) -> Option<String> {
    let settings: serde_json::Value = serde_json::from_str(settings).ok()?;
    settings.get("redirects")?.as_array()?.iter().find_map(|redirect| {
        let end = |key| Some(without_extension(redirect.get(key)?.as_str()?.trim_matches('/')));
        end("source")?.eq_ignore_ascii_case(page).then_some(end("destination")?.to_owned())
    })
}

/// Those of `paths` that are named like a checkpoint, the likeliest first.
pub fn closest<'a>(paths: impl Iterator<Item = &'a str>, checkpoint: &str) -> Vec<&'a str> {
    let wanted = letters(file_name(checkpoint));
    let ranked = paths.filter_map(|path| {
        let name = letters(title(path));
        let shared = name.bytes().zip(wanted.bytes()).take_while(|(left, right)| left == right).count();
        let rank = (!is_named_for(path, checkpoint), Reverse(shared), name.len(), !path.ends_with(".yaml"));
        (shared >= MIN_SHARED_LETTERS.min(name.len()) || is_abbreviated_as(path, checkpoint)).then_some((rank, path))
    });
    ranked.sorted().map(|(_, path)| path).collect()
}

/// Whether the checkpoint's name starts with the file's: `GLM-5.2.mdx` is named for `GLM-5.2-FP8`, `GLM-5.mdx` is not.
pub(super) fn is_named_for(path: &str, checkpoint: &str) -> bool {
    let (title, name) = (letters(title(path)), file_name(checkpoint));
    let ends = name.match_indices('-').map(|(end, _)| end).chain([name.len()]);
    ends.filter_map(|end| name.get(..end)).any(|start| letters(start) == title)
}

/// Whether a model prefix is short for the file's name, as `dsr1` is for `DeepSeek-R1`. No checkpoint is.
pub(super) fn is_abbreviated_as(path: &str, prefix: &str) -> bool {
    let (title, short) = (letters(title(path)), letters(prefix));
    let mut rest = title.chars();
    !prefix.contains(['/', '-'])
        && title.chars().next() == short.chars().next()
        && short.chars().all(|letter| rest.any(|next| next == letter))
}

/// Whether the file has exactly the checkpoint's name.
pub(super) fn is_named_as(path: &str, checkpoint: &str) -> bool {
    letters(title(path)) == letters(file_name(checkpoint))
}

/// The model that a file is named for.
pub fn title(path: &str) -> &str {
    let name = file_name(without_extension(path).trim_end_matches("/index"));
    name.trim_end_matches("-deployment").trim_end_matches("ConfigGenerator")
}

/// Dots belong to names, as in `GLM-5.2`, so only known extensions go.
pub(super) fn without_extension(path: &str) -> &str {
    let extensions = [".yaml", ".yml", ".mdx", ".md", ".jsx", ".json", ".js", ".html"];
    extensions.iter().find_map(|extension| path.strip_suffix(extension)).unwrap_or(path)
}

fn letters(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_page_named_for_a_checkpoint_comes_first() {
        let paths = ["Org/Owl-5.md", "Org/Owl-5_2.md", "models/org/Owl-5.2.yaml", "models/org/Heron.yaml"];
        assert_eq!(closest(paths.into_iter(), "amd/Owl-5.2-MXFP4"), [paths[2], paths[1], paths[0]]);
        assert!(is_named_for("src/snippets/owl52-deployment.jsx", "amd/Owl-5.2-MXFP4"));
        assert!(!is_named_for(paths[0], "amd/Owl-5.2-MXFP4"));
    }

    #[test]
    fn only_pages_and_their_snippets_are_recipes() {
        let sglang = RecipeRepo::named("SGL-project/sglang").unwrap();
        assert!(sglang.is_recipe("docs_new/cookbook/autoregressive/Org/Owl.mdx"));
        assert!(sglang.is_recipe("docs/src/snippets/configs/org/owl.jsx"));
        for path in ["docs/src/snippets/_deployment.jsx", "docs/src/snippets/owl-benchmarks.jsx", "python/owl.py"] {
            assert!(!sglang.is_recipe(path), "{path}");
        }
    }
}
