//! The files that may run a changed file. It is a search by name, which only chooses the launches to compare.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use regex::Regex;

use crate::facts::ownership::is_doc;
use crate::facts::{Files, Sides};
use crate::launch::script::is_launch_script;
use crate::policy::Policy;
use crate::syntax::paths::{file_name, parent};
use crate::syntax::shell::{self, Outline};
use crate::syntax::text::{has_word, wildcard_match};

/// The word after a command that runs a script, and the words of a loop over scripts.
static SCRIPT_WORD: LazyLock<Regex> = LazyLock::new(|| {
    let word = r#"(?:\$\([^()\n]*(?:\([^()\n]*\)[^()\n]*)*\)|[^\s;|&()])+"#;
    Regex::new(&format!(r"(?m)(?:^|[;&|({{]|then|do|exec)[ \t]*(?:source|\.|bash|sh|for \w+ in)[ \t]+({word})"))
        .expect("valid")
});
static EXPANSION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\(.*\)|\$\{[^}]*\}|\$[A-Za-z0-9_]+").expect("valid"));

struct Searched<'a> {
    path: &'a str,
    text: Arc<str>,
    /// The scripts that it runs, with `*` for each expansion.
    scripts: Vec<String>,
    outline: OnceCell<Option<Outline>>,
}

/// Code that a change reaches.
struct Reached<'a> {
    path: &'a str,
    /// `None` for the whole file.
    functions: Option<BTreeSet<String>>,
}

/// The paths among `changed`, and those of the scripts and recipes that name one of them, directly or through others.
pub fn find(changed: &[&str], sides: Sides, policy: &Policy) -> BTreeSet<String> {
    let (paths, head) = (&policy.paths, sides.head);
    let is_swept =
        |path: &&str| !path.split('/').any(|folder| policy.scripts.never_swept.iter().any(|own| own == folder));
    let code = paths.launchers.iter().chain([&paths.benchmarks]).flat_map(|folder| head.tree.under(folder));
    let (recipes, scripts): (Vec<_>, Vec<_>) =
        code.filter(is_swept).filter(|path| !is_doc(path) && !path.ends_with(".py")).partition(|path| is_yaml(path));
    let searched = with_sourced_files(scripts, head);

    let mut found = BTreeSet::from_iter(changed.iter().copied());
    let own_edit = |path: &str| if is_launch_script(path, policy) { None } else { edited_functions(path, sides) };
    let readable = changed.iter().filter(|path| !head.tree.submodules.contains(**path));
    let mut pending = readable.map(|path| Reached { path, functions: own_edit(path) }).collect_vec();
    let (mut seen, mut helpers) = (BTreeSet::new(), Vec::new());
    while let Some(reached) = pending.pop() {
        for mut reader in reached.readers(&searched, policy) {
            found.insert(reader.path);
            if reader.keep_unseen(&mut seen) {
                pending.push(reader);
            }
        }
        let Reached { path, .. } = reached;
        let is_launcher = paths.launchers.iter().any(|folder| path.starts_with(folder));
        if !is_launch_script(path, policy) && !is_yaml(path) && !is_launcher {
            helpers.push(file_name(path));
        }
    }
    if !helpers.is_empty() {
        let recipes = head.peek(recipes).into_iter().map(|(path, text)| Searched::without_scripts(path, text));
        found.extend(recipes.filter(|recipe| helpers.iter().any(|name| recipe.names(name))).map(|recipe| recipe.path));
    }
    found.into_iter().map(str::to_owned).collect()
}

impl<'a> Reached<'a> {
    /// The files that may run this, each with the part of it that does.
    fn readers(&self, searched: &[Searched<'a>], policy: &Policy) -> Vec<Self> {
        let Self { path, ref functions } = *self;
        let names = functions.as_ref().map_or(vec![file_name(path)], |all| all.iter().map(String::as_str).collect());
        let is_whole_helper = functions.is_none() && !is_launch_script(path, policy);
        // The harness is trusted to run its own Python programs, so its launches do not read them.
        let is_harness_program = path.ends_with(".py") && policy.paths.is_harness(path);
        let reader = |other: &Searched<'a>| {
            let may_run = is_whole_helper && other.may_run(path);
            (may_run || names.iter().any(|name| other.names(name))).then(|| {
                let is_whole = may_run || is_launch_script(other.path, policy);
                Self { path: other.path, functions: if is_whole { None } else { other.functions_naming(&names) } }
            })
        };
        let is_trusting = |other: &Searched| is_harness_program && policy.paths.is_harness(other.path);
        searched.iter().filter(|other| other.path != path && !is_trusting(other)).filter_map(reader).collect()
    }

    /// Drops what has been `seen`, and adds the rest to it. False if nothing is left.
    fn keep_unseen(&mut self, seen: &mut BTreeSet<(&'a str, Option<String>)>) -> bool {
        let Some(functions) = &mut self.functions else { return seen.insert((self.path, None)) };
        functions.retain(|name| seen.insert((self.path, Some(name.clone()))));
        !functions.is_empty()
    }
}

fn is_yaml(path: &str) -> bool {
    path.ends_with(".yaml") || path.ends_with(".yml")
}

/// The edited functions of a script whose other code is as it was.
fn edited_functions(path: &str, sides: Sides) -> Option<BTreeSet<String>> {
    let is_plain = |files: &Files| path.ends_with(".sh") && files.exists(path) && !files.tree.symlinks.contains(path);
    let [before, after] = [sides.base, sides.head].map(|files| Some(files).filter(is_plain)?.read(path).ok());
    shell::edited(&before?, &after?).filter(|edited| !edited.top_level).map(|edited| edited.functions)
}

/// Scripts may source files from anywhere in the repository, under any name.
fn with_sourced_files<'a>(mut paths: Vec<&'a str>, files: Files<'a>) -> Vec<Searched<'a>> {
    let (mut searched, mut seen) = (Vec::new(), BTreeSet::from_iter(paths.clone()));
    while !paths.is_empty() {
        let read = files.peek(paths).into_iter().map(|(path, text)| Searched::new(path, text)).collect_vec();
        let names: BTreeSet<_> = read.iter().flat_map(|file| &file.scripts).map(|word| file_name(word)).collect();
        let all = files.tree.files.keys().map(String::as_str);
        paths = all.filter(|path| names.contains(file_name(path)) && seen.insert(path)).collect();
        searched.extend(read);
    }
    searched
}

impl<'a> Searched<'a> {
    fn new(path: &'a str, text: Arc<str>) -> Self {
        let text = if text.contains('\0') { text.replace('\0', "").into() } else { text };
        let words = SCRIPT_WORD.captures_iter(&text).filter_map(|found| found.get(1));
        let scripts = words.map(|word| EXPANSION.replace_all(word.as_str(), "*").replace(['"', '\''], "")).collect();
        Self { scripts, ..Self::without_scripts(path, text) }
    }

    fn without_scripts(path: &'a str, text: Arc<str>) -> Self {
        Self { path, text, scripts: Vec::new(), outline: OnceCell::new() }
    }

    fn names(&self, word: &str) -> bool {
        self.text.contains(word)
            && self.text.lines().any(|line| !line.trim_start().starts_with('#') && has_word(line, word))
    }

    /// `None` unless only functions use the `names`.
    fn functions_naming(&self, names: &[&str]) -> Option<BTreeSet<String>> {
        let outline = self.outline.get_or_init(|| Outline::of(&self.text)).as_ref()?;
        let reached = outline.using(|code| names.iter().any(|name| has_word(code, name)));
        (!reached.top_level && !reached.functions.is_empty()).then_some(reached.functions)
    }

    /// Whether it runs a script whose name is computed, and could be that of `path`.
    fn may_run(&self, path: &str) -> bool {
        // A word that is all expansion, as in `for name in "$@"`, tells nothing.
        let computed = self.scripts.iter().filter(|word| file_name(word).contains('*'));
        computed.filter(|word| word.contains(|letter| letter != '*')).any(|word| {
            let (folder, name) = (file_name(parent(word)), file_name(word));
            let is_near = match folder.contains('*') {
                true => parent(path) == parent(self.path),
                false => folder == file_name(parent(path)),
            };
            let has_stem = name.split('.').next().is_some_and(|stem| stem.contains(char::is_alphabetic));
            wildcard_match(name, file_name(path)) && (has_stem || is_near)
        })
    }
}
