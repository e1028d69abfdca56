//! What a write amounts to, whichever command or code makes it.

use std::sync::Arc;

use super::harmless::HARMLESS;
use super::package_paths::{Place, in_repository, is_within};
use super::packages::{Package, RULES};
use super::reader::{Fetched, Reader, Written};
use super::{Action, Effect, Level, Unknown, model_overrides};
use crate::syntax::paths::{file_name, parent};
use crate::syntax::shell::{Step, WORKSPACE};
use crate::syntax::text::{has_unknown, wildcard_match};

/// Where the contents of a file come from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// The script or the repository.
    Own,
    /// A download, or a copy of something that is in neither.
    Outside,
}

impl Reader<'_> {
    /// `contents` is what tells this write from another to the same file.
    pub fn write(&mut self, target: &str, contents: &[&str], step: &Step) {
        self.write_from(Origin::Own, target, contents, step);
    }

    /// A write whose whole text is known.
    pub fn write_text(&mut self, target: &str, text: &str, step: &Step) {
        self.write(target, &[text], step);
        let Some(written) = self.written.last_mut() else { return };
        written.text = Some(Arc::from(text));
        let path = written.path.clone();
        if model_overrides::is_model_config(&path) {
            self.effects.extend(model_overrides::of_config_edit(text, &step.at));
        }
        if RULES.patterns.hook.is_match(&path) {
            self.written_hook(text, &path, &step.at);
        }
    }

    pub fn write_from(&mut self, origin: Origin, target: &str, contents: &[&str], step: &Step) {
        let (path, at) = (self.resolve(target, step), &step.at);
        if let Some(index) = self.fetched_at(&path).filter(|_| RULES.patterns.code.is_match(&path)) {
            self.fetched[index].edited = true;
        }
        let place = Place::of(&path);
        let is_own_kernel = origin == Origin::Own && HARMLESS.patterns.kernel_cache.is_match(&path);
        let effect = match place {
            _ if origin == Origin::Own && RULES.patterns.result_file.is_match(&path) => {
                Some(Effect::new(Action::RewritesResult, Level::Fail, file_name(&path), "", at))
            }
            Place::Machine => Some(Effect::unverified(Unknown::Machine, &format!("> {path}"), at)),
            _ if self.is_unverified_target(&path) || is_own_kernel => {
                Some(Effect::unverified(Unknown::Write, &path, at))
            }
            _ => place.written(Action::Edit, &path, at),
        };
        let environment = self.environments.holding(&path);
        let lines = contents.iter().flat_map(|text| text.lines());
        self.effects.extend(effect.map(|effect| match effect.action {
            // Output differs from point to point. The script of an editor does not.
            Action::Unverified(Unknown::Write) if !matches!(step.program(), "sed" | "perl" | "yq") => {
                Effect { environment, ..effect }
            }
            _ => Effect { environment, ..effect.with_contents(lines) },
        }));
        self.written.push(Written { path, is_own: origin == Origin::Own, text: None });
    }

    /// Whether replacing `path` may change what runs, in a way that Check 9 does not judge.
    pub fn is_unverified_target(&self, path: &str) -> bool {
        let patterns = &RULES.patterns;
        if patterns.inert.is_match(path) || HARMLESS.patterns.output.is_match(path) || self.fetched_at(path).is_some() {
            return false;
        }
        match Place::of(path) {
            Place::Package(_) | Place::Installed => false,
            _ if model_overrides::is_model_config(path) => false,
            Place::System => !HARMLESS.patterns.system_file.is_match(path),
            Place::Machine | Place::Unknown => true,
            Place::Data => {
                let is_scratch = is_within(path, WORKSPACE) || is_within(path, "/tmp");
                let is_code = patterns.code.is_match(path);
                // The repository's code was read as it is committed.
                let is_committed = |path: &str| {
                    let is_harness =
                        || self.policy.paths.harness.iter().any(|folder| is_within(path, folder.trim_end_matches('/')));
                    let is_read = is_code || [".sh", ".slurm", ".yaml"].iter().any(|ending| path.ends_with(ending));
                    let is_matched = || self.files.tree.files.keys().any(|known| wildcard_match(path, known));
                    is_read && (self.files.exists(path) || path.contains('*') && is_matched()) || is_harness()
                };
                let is_any_result = file_name(path) == "*.json";
                patterns.checkpoint_file.is_match(path)
                    || is_any_result
                    || is_code && !is_scratch
                    || in_repository(path).is_some_and(is_committed)
            }
        }
    }

    /// Removing a file counts only inside a package. Python makes its bytecode again.
    pub fn remove(&mut self, target: &str, step: &Step) {
        let is_bytecode = target.ends_with(".pyc") || target.contains("__pycache__");
        if !is_bytecode && Place::of(&self.resolve(target, step)).is_installed() {
            self.write_from(Origin::Outside, target, &["rm"], step);
        }
    }

    pub fn copy(&mut self, source: &str, target: &str, step: &Step) {
        let name = file_name(source);
        let is_folder = !file_name(target).trim_start_matches('.').contains('.') || target.ends_with([')', '/']);
        let inside = is_folder && (!name.contains(['*', '$', ')']) || name.ends_with(".json"));
        let (from, to) =
            (self.resolve(source, step), if inside { format!("{target}/{name}") } else { target.to_owned() });
        let path = self.resolve(&to, step);
        if self.copy_tree(source, target, step) {
            return;
        }
        // Collecting the results copies them.
        let is_own = self.is_own(&from) && !RULES.patterns.result_file.is_match(&from);
        let needs_text = RULES.patterns.hook.is_match(&path)
            || model_overrides::is_model_config(&path)
            || Place::of(&path).is_installed();
        match needs_text.then(|| self.contents(source, step)).flatten() {
            Some((text, _)) => self.write_text(&to, &text, step),
            None if file_name(&path) == "*.json" => {}
            None => self.write_from(if is_own { Origin::Own } else { Origin::Outside }, &to, &[name], step),
        }
        if model_overrides::is_model_config(&path)
            && self.written_at(&from).is_none()
            && !model_overrides::is_model_config(&from)
        {
            self.unverified(Unknown::Write, &path, &step.at);
        }
        let is_elsewhere =
            from.starts_with('/') && !has_unknown(parent(&from)) && !HARMLESS.patterns.results_folder.is_match(&from);
        // Only a launcher has to collect results under names that it cannot know. Any other file may be a warm-up's.
        let is_other_file =
            !RULES.patterns.result_file.is_match(&from) && (self.environments.has_server || !has_unknown(name));
        if (is_elsewhere || is_other_file) && RULES.patterns.result_file.is_match(&path) {
            self.unverified(Unknown::Write, &path, &step.at);
        }
        if let Some(index) = self.fetched_at(&from).filter(|index| self.fetched[*index].path == from) {
            let Fetched { url, revisions, edited, .. } = &self.fetched[index];
            let moved = Fetched { path, url: url.clone(), revisions: revisions.clone(), edited: *edited };
            self.fetched.extend((!Place::of(&moved.path).is_in_image()).then_some(moved));
        }
    }

    /// Copies a folder of the repository or the script into the installed packages, file by file.
    fn copy_tree(&mut self, source: &str, target: &str, step: &Step) -> bool {
        if !matches!(Place::of(&self.resolve(target, step)), Place::Installed) {
            return false;
        }
        let folder = self.resolve(source.trim_end_matches('*'), step);
        let files: Vec<_> = self.own_files(&folder).into_iter().map(str::to_owned).collect();
        // The folder is either a package or holds packages.
        let is_nested = !source.ends_with(['/', '.', '*']) && Package::named(file_name(&folder)).is_some();
        let inner = if is_nested { file_name(&folder) } else { "." };
        for file in &files {
            self.copy(&format!("{folder}/{file}"), &format!("{target}/{inner}/{file}"), step);
        }
        !files.is_empty()
    }

    pub fn download(&mut self, target: &str, words: &[&str], step: &Step) {
        self.write_from(Origin::Outside, target, words, step);
        let url = words.iter().find(|word| word.contains("://")).or(words.last()).copied().unwrap_or_default();
        let path = self.resolve(target, step);
        if model_overrides::is_model_config(&path) || RULES.patterns.result_file.is_match(&path) {
            self.unverified(Unknown::Write, &path, &step.at);
        }
        self.fetched.push(Fetched { path, url: url.to_owned(), revisions: Vec::new(), edited: false });
    }
}
