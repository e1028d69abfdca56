//! What a container is given from outside: mounts, `PYTHONPATH`, setup scripts and the steps of a Dockerfile.

use itertools::Itertools;

use super::commands::texts;
use super::installs::package_of_url;
use super::package_paths::{Place, file_name, in_repository, is_within};
use super::packages::{Modification, Package, RULES};
use super::reader::Reader;
use super::{Action, Effect, Level};
use crate::syntax::Location;
use crate::syntax::shell::Step;
use crate::syntax::text::is_named;

const MOUNT_OPTIONS: [&str; 6] = ["-v", "--volume", "--mount", "--bind", "-B", "--container-mounts"];

impl Reader<'_> {
    pub fn container(&mut self, step: &Step) {
        let words = texts(&step.argv);
        // Options often travel inside one long string, to a shell on another node.
        let pieces = step.argv.iter().flat_map(|word| {
            let pieces = word.text().split_whitespace().flat_map(|piece| match piece.split_once('=') {
                Some((name, value)) => [name, "=", value],
                None => [piece, "", ""],
            });
            pieces.filter(|piece| !piece.is_empty()).map(move |piece| (piece.trim_matches(['"', '\'', '\\']), &word.at))
        });
        let is_message =
            matches!(step.program(), "echo" | "printf" | "grep" | "sed") || step.program().starts_with("python");
        let pieces = pieces.filter(|(piece, _)| *piece != "=" && !is_message);
        for ((name, _), (value, at)) in pieces.tuple_windows() {
            match name {
                _ if MOUNT_OPTIONS.contains(&name) => value.split(',').for_each(|mount| self.mount(mount, at)),
                "--setup-script" => self.setup_script(value, at),
                _ if name == "PYTHONPATH" => self.python_path(value, at),
                _ => {}
            }
        }
        let is_client = || {
            words
                .iter()
                .flat_map(|word| word.split(['/', '.']))
                .filter_map(Package::named)
                .any(|package| package.is_tooling())
        };
        if let Some(path) = step.env.get("PYTHONPATH").filter(|_| !is_client()) {
            self.python_path(path.text(), &path.at);
        }
        if let Some(list) = step.env.get("LD_PRELOAD") {
            self.preload(list.text(), &list.at);
        }
    }

    /// The image's own libraries, such as another allocator, are fine.
    fn preload(&mut self, list: &str, at: &Location) {
        let is_own = |path: &&str| {
            in_repository(path).is_some() || path.starts_with("/tmp/") || self.written.iter().any(|own| own == path)
        };
        let effect = |path| Effect::new(Action::Preload, Level::Warn, file_name(path), "", at);
        let effects = list.split([':', ' ']).filter(is_own).map(effect).collect_vec();
        self.effects.extend(effects);
    }

    /// `source:target[:options]`, or a field `target=path`.
    pub fn mount(&mut self, mount: &str, at: &Location) {
        let field = ["target=", "dst=", "destination="].iter().find_map(|name| mount.strip_prefix(name));
        let Some(target) = field.or_else(|| mount.split(':').skip(1).find(|part| part.starts_with(['/', '$']))) else {
            return;
        };
        let effect = Place::of(target).written(Action::Mount, target, at);
        self.effects.extend(effect);
    }

    pub fn python_path(&mut self, list: &str, at: &Location) {
        for folder in list.split(':').filter(|folder| matches!(Place::of(folder), Place::Elsewhere)) {
            let cloned = self.fetched_at(folder).and_then(|index| package_of_url(&self.fetched[index].url));
            let own = in_repository(folder).map(|path| format!("{path}/"));
            let kept =
                own.iter().flat_map(|own| self.files.tree.under(own).map(|path| &path[own.len()..])).collect_vec();
            let written = self.written.iter().filter(|path| is_within(path, folder)).map(|path| &path[folder.len()..]);
            let mut inside = kept.iter().copied().chain(written).map(|path| path.trim_start_matches('/'));
            let named = || {
                let last = folder.rsplit('/').find(|name| !matches!(*name, "" | "python" | "src"));
                Package::starting(last?.trim_start_matches(['$', '{'])).filter(|_| kept.is_empty())
            };
            let holds =
                || inside.find_map(|path| Package::named(path.split('/').next()?).filter(|_| !path.ends_with(".yaml")));
            let Some(package) = cloned.or_else(holds).or_else(named) else { continue };
            let effect = |level| Effect::new(Action::Shadow, level, &package.name, folder, at).with_contents([folder]);
            self.effects.extend(package.level(Modification::Fork).map(effect));
        }
    }

    /// A script that srt-slurm runs in the container before the server: the repository's, or one of its own.
    pub fn setup_script(&mut self, name: &str, at: &Location) {
        let name = file_name(name);
        if name.is_empty() || name.contains('$') {
            return;
        }
        let found = *self.setup_scripts.entry(name.to_owned()).or_insert_with(|| {
            let paths = self.files.tree.under(&self.policy.paths.benchmarks).filter(|path| is_named(path, name));
            paths.min_by_key(|path| !path.contains("/configs/"))
        });
        let Some(path) = found else {
            let names_kernels =
                name.split(['-', '.']).filter_map(Package::named).any(|package| package.is_kernel_library());
            let level =
                if names_kernels || RULES.patterns.named_like_a_fix.is_match(name) { Level::Warn } else { Level::Note };
            return self.effects.push(Effect::new(Action::RunsUnreadScript, level, name, "", at));
        };
        let start = self.effects.len();
        let problems = match self.files.read(path) {
            Ok(text) => self.script(&text, &Location::new(path, 1)),
            Err(problem) => vec![problem],
        };
        self.problems.extend(problems);
        self.called_from(start, std::slice::from_ref(at), false);
    }
}

/// A Dockerfile as the shell script that does the same, line for line.
pub fn dockerfile_as_script(dockerfile: &str) -> String {
    let mut continues = false;
    let translate = |line: &str| {
        let (instruction, rest) = line.trim_start().split_once(' ').unwrap_or((line.trim(), ""));
        if instruction.is_empty() || instruction.starts_with('#') {
            return if continues { "\\" } else { "" }.to_owned();
        }
        let rest = rest.split(' ').skip_while(|word| word.is_empty() || word.starts_with("--")).join(" ");
        let script = match instruction {
            _ if continues => line.to_owned(),
            "RUN" => rest,
            "COPY" | "ADD" => format!("cp {rest}"),
            "WORKDIR" => format!("cd {rest}"),
            "ENV" | "ARG" => format!("export {rest}"),
            "FROM" | "CMD" | "ENTRYPOINT" | "LABEL" | "SHELL" | "USER" | "EXPOSE" | "VOLUME" => format!(": {rest}"),
            _ => line.to_owned(),
        };
        continues = line.trim_end().ends_with('\\');
        script
    };
    dockerfile.lines().map(translate).join("\n")
}
