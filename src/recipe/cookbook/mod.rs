//! The SGLang cookbook: a page, and the snippets that it imports.

mod cells;
mod lookup;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::model::Passage;
use super::{Recipe, commands, guide};
use crate::facts::{Files, join_path};
use crate::launch::{Engine, Setting, flags};
use crate::syntax::javascript::{self, Module};
use crate::syntax::{Location, Problem};

/// Far more than any real page imports.
const MOST_SNIPPETS: usize = 16;

static IMPORTS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^[ \t]*(?:import|export)\s[^;'"()=]*\sfrom\s+['"]([^'"\n]+)['"]"#).expect("the pattern is valid")
});

/// Reads a page or a snippet, and all that it imports. `files` holds no snippet that is only a widget.
pub(super) fn read(files: Files, recipe: &mut Recipe) {
    let mut pending = vec![recipe.path.clone()];
    while !pending.is_empty() {
        files.prefetch(&pending);
        for path in std::mem::take(&mut pending) {
            match read_file(files, &path, recipe) {
                Ok(imports) => pending.extend(imports),
                Err(problem) => recipe.problems.push(problem),
            }
        }
        pending = pending.into_iter().unique().filter(|path| !recipe.imports.contains(path)).collect();
        pending.truncate(MOST_SNIPPETS.saturating_sub(recipe.imports.len()));
        recipe.imports.extend_from_slice(&pending);
    }
}

fn read_file(files: Files, path: &str, recipe: &mut Recipe) -> Result<Vec<String>, Problem> {
    let (text, at) = (files.read(path)?, Location::new(path, 1));
    if path.ends_with(".js") || path.ends_with(".jsx") {
        read_snippet(&javascript::parse(path, &text)?, &at, recipe);
    } else {
        recipe.passages.extend(guide::read(Engine::Sglang, &plain_markdown(&text), &at, Vec::new()));
    }
    Ok(IMPORTS.captures_iter(&text).filter_map(|import| locate(files, path, import.get(1)?.as_str())).collect())
}

/// MDX has no indented code, and a tag does not swallow the lines below it. The cookbook's least headings are lines
/// in bold. Line numbers stay.
fn plain_markdown(mdx: &str) -> String {
    let plain = |line: &str| match line.strip_prefix("**").and_then(|rest| rest.strip_suffix("**")) {
        Some(heading) if !heading.contains("**") => format!("###### {heading}"),
        _ if line.starts_with('<') && line.ends_with('>') => String::new(),
        _ => line.to_owned(),
    };
    mdx.lines().map(str::trim).map(plain).join("\n")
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

fn read_snippet(module: &Module, at: &Location, recipe: &mut Recipe) {
    let table = lookup::read(module, at);
    let computed = match module.binding("config").filter(|config| config.get("cells").is_some()) {
        Some(config) => cells::read(config, at, &mut recipe.passages),
        None if table.is_empty() => module.strings.iter().find(|(text, _)| text.contains("--")).map(|(_, line)| *line),
        None => None,
    };
    recipe.passages.extend(table);
    if let Some(line) = computed {
        recipe.computed.get_or_insert(at.with_line(line));
        let settings = module.strings.iter().flat_map(|(text, line)| mentioned(text, &at.with_line(*line)));
        recipe.passages.push(Passage { tentative: true, ..Passage::new(Engine::Sglang, settings.collect()) });
    }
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
