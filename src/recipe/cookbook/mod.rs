//! The SGLang cookbook: a page, and the snippets that it imports.

mod agentx;
mod cells;
mod mdx;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use self::cells::Offers;
use super::model::DocumentedCommand;
use super::{Recipe, RecipeRepo, commands, guide};
use crate::facts::{Files, join_path};
use crate::launch::{Engine, Setting, flags};
use crate::syntax::javascript::{self, Module};
use crate::syntax::text::line_at;
use crate::syntax::yaml::Node;
use crate::syntax::{Location, Problem};

/// Far more than any real page imports.
const MAX_SNIPPETS: usize = 16;

static IMPORTS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^[ \t]*(?:import|export)\s[^;'"()=]*\sfrom\s+['"]([^'"\n]+)['"]"#).expect("the pattern is valid")
});

/// Reads a page or a snippet, and all that it imports. `files` holds no snippet that is only a widget.
pub(super) fn read(files: Files, recipe: &mut Recipe, is_published: bool) {
    let mut pending = vec![recipe.path.clone()];
    while !pending.is_empty() {
        files.prefetch(&pending);
        for path in std::mem::take(&mut pending) {
            match read_file(files, &path, recipe, is_published) {
                Ok(imports) => pending.extend(imports),
                Err(problem) => recipe.problems.push(problem),
            }
        }
        pending = pending.into_iter().unique().filter(|path| !recipe.imports.contains(path)).collect();
        pending.truncate(MAX_SNIPPETS.saturating_sub(recipe.imports.len()));
        recipe.imports.extend_from_slice(&pending);
    }
}

fn read_file(files: Files, path: &str, recipe: &mut Recipe, is_published: bool) -> Result<Vec<String>, Problem> {
    let (text, file) = (files.read(path)?, Location::new(path, 1));
    let visible = mdx::without_comments(&text);
    if path.ends_with(".js") || path.ends_with(".jsx") {
        recipe.documented.extend(Snippet { module: &javascript::parse(path, &text)?, file: &file }.read(is_published));
    } else {
        recipe.documented.extend(guide::read(Engine::Sglang, &mdx::plain_markdown(&visible), &file, Vec::new()));
    }
    let mut imports = Vec::new();
    for import in IMPORTS.captures_iter(&visible).filter_map(|import| import.get(1)) {
        match locate(files, path, import.as_str()) {
            Some(found) => imports.push(found),
            None if may_hold_commands(import.as_str()) => {
                let computed = Some(file.with_line(line_at(&visible, import.start())));
                recipe.documented.push(DocumentedCommand { computed, ..DocumentedCommand::default() });
            }
            None => {}
        }
    }
    Ok(imports)
}

/// Whether an import is of the site's own, and is no widget.
fn may_hold_commands(import: &str) -> bool {
    import.starts_with('/') && RecipeRepo::current(Engine::Sglang).is_some_and(|site| !site.leaves_out(import))
}

/// An import is relative to the importing file, or to the site's root, which is some folder above it.
fn locate(files: Files, importer: &str, import: &str) -> Option<String> {
    let mut folders = importer.rmatch_indices('/').filter_map(|(end, _)| importer.get(..end)).chain([""]);
    let candidates = match import.trim_start_matches("@site").strip_prefix('/') {
        Some(rooted) => folders.filter_map(|folder| join_path(folder, rooted)).collect(),
        None if import.starts_with('.') => vec![join_path(folders.next()?, import)?],
        None => return None,
    };
    let spellings = candidates.iter().cartesian_product(["", ".js", ".jsx", "/index.js"]);
    spellings.map(|(path, ending)| format!("{path}{ending}")).find(|path| files.exists(path))
}

struct Snippet<'a> {
    module: &'a Module,
    file: &'a Location,
}

impl Snippet<'_> {
    /// Only code on the default branch is run. Where code is not run in full, any setting in its strings may apply.
    fn read(&self, is_published: bool) -> Vec<DocumentedCommand> {
        let explorers = self.module.bindings.iter().filter(|(_, data)| agentx::is_explorer(data));
        let mut documented = explorers.map(|(_, data)| agentx::read(self, data)).concat();
        if !documented.is_empty() {
            return without_repeats(documented);
        }
        let run = is_published.then(|| Offers::by_running(self.module)).flatten();
        let offers = run.unwrap_or_else(|| Offers::by_reading(self.module));
        documented = without_repeats(offers.documented(self));

        let strings = self.module.strings.iter();
        let mentions = strings.flat_map(|(text, line)| mentioned(text, &self.file.with_line(*line))).collect_vec();
        for setting in documented.iter_mut().flat_map(|command| &mut command.settings) {
            let alike = mentions.iter().filter(|own| own.name == setting.name);
            let alike = alike.filter(|own| own.value == setting.value || own.value.known().is_none());
            let nearest =
                alike.min_by_key(|own| (own.value != setting.value, own.at.line.wrapping_sub(setting.at.line)));
            setting.at = nearest.map_or(&setting.at, |own| &own.at).clone();
        }
        let first_flag = self.module.strings.iter().find(|(text, _)| text.contains("--")).map(|(_, line)| *line);
        if let Some(line) = first_flag.filter(|_| offers.is_partial || documented.is_empty()) {
            let mentions = DocumentedCommand::new(Engine::Sglang, mentions).settings.into_iter();
            let settings = mentions.unique_by(|setting| (setting.name.clone(), setting.value.clone())).collect();
            documented.push(DocumentedCommand { settings, tentative: true, ..self.computed_at(line) });
        }
        documented
    }

    /// Code at `line` may give any setting to any deployment.
    fn computed_at(&self, line: u32) -> DocumentedCommand {
        DocumentedCommand { computed: Some(self.file.with_line(line)), ..DocumentedCommand::default() }
    }
}

/// Each setting once for the deployments that it applies to.
fn without_repeats(mut documented: Vec<DocumentedCommand>) -> Vec<DocumentedCommand> {
    let mut seen = HashMap::<_, HashSet<_>>::new();
    documented.retain_mut(|own| {
        let scope = (own.hardware.clone(), own.checkpoints.clone(), own.role, own.multinode_only, own.tentative);
        let seen = seen.entry(scope).or_default();
        own.settings.retain(|setting| seen.insert((setting.name.clone(), setting.value.clone())));
        !own.settings.is_empty() || own.computed.is_some()
    });
    documented
}

fn list<'n>(node: &'n Node, key: &str) -> &'n [Node] {
    node.get(key).map_or(&[], Node::items)
}

fn text<'n>(node: &'n Node, key: &str) -> Option<&'n str> {
    node.get(key)?.as_str()
}

/// The flags and variables in a string of a generator, or the checkpoint that it is.
fn mentioned(text: &str, at: &Location) -> Vec<Setting> {
    if flags::is_hub_id(text) && !text.contains([' ', '$']) {
        return vec![Setting::known("model", text, at.clone())];
    }
    let settings = commands::mentions(Engine::Sglang, text, at).into_iter();
    // The line breaks of a string are not those of its file.
    settings.map(|setting| Setting { at: at.clone(), ..setting }).collect()
}
