//! What a container is given from outside: mounts, variables, setup scripts and the steps of a Dockerfile.

use itertools::Itertools;

use super::harmless::HARMLESS;
use super::loaded_code::LOADER_VARIABLES;
use super::package_paths::Place;
use super::reader::Reader;
use super::{Action, Effect, Level, Unknown};
use crate::syntax::Location;
use crate::syntax::paths::file_name;
use crate::syntax::shell::Step;
use crate::syntax::text::{has_unknown, is_named};

const MOUNT_OPTIONS: [&str; 6] = ["-v", "--volume", "--mount", "--bind", "-B", "--container-mounts"];
const CONTAINER_PROGRAMS: [&str; 9] =
    ["docker", "podman", "enroot", "srun", "sbatch", "singularity", "apptainer", "srtctl", "ssh"];

impl Reader<'_> {
    pub fn container(&mut self, step: &Step) {
        let program = step.program();
        if CONTAINER_PROGRAMS.contains(&program)
            || has_unknown(program)
            || matches!(program, "bash" | "sh" | "eval") && !step.followed
        {
            self.container_options(step.argv.iter().map(|word| (word.text(), &word.at)));
        }
    }

    /// Options often travel inside one long string, to a shell on another node.
    pub fn container_options<'w>(&mut self, words: impl IntoIterator<Item = (&'w str, &'w Location)>) {
        let pieces = words.into_iter().flat_map(|(text, at)| {
            let pieces = text.split_whitespace().flat_map(|piece| match piece.split_once('=') {
                Some((name, value)) if !name.starts_with("type") => [name, value],
                _ => [piece, ""],
            });
            pieces.filter(|piece| !piece.is_empty()).map(move |piece| (piece.trim_matches(['"', '\'', '\\']), at))
        });
        let mut previous = "";
        for ((name, _), (value, at)) in pieces.tuple_windows() {
            match name {
                _ if MOUNT_OPTIONS.contains(&name) => value.split(',').for_each(|mount| self.mount(mount, at)),
                "--setup-script" => self.setup_script(value, at),
                _ if LOADER_VARIABLES.contains(&name)
                    && matches!(previous, "-e" | "--env")
                    && !value.starts_with('-') =>
                {
                    self.loader_variable(name, value, at);
                }
                "PYTHONPATH" => self.shadowed_packages(value, at),
                _ => {}
            }
            previous = name;
        }
    }

    /// `source:target[:options]`, or a field `target=path`.
    pub fn mount(&mut self, mount: &str, at: &Location) {
        let field = ["target=", "dst=", "destination="].iter().find_map(|name| mount.strip_prefix(name));
        let Some(target) = field.or_else(|| mount.split(':').skip(1).find(|part| part.starts_with(['/', '$']))) else {
            return;
        };
        let (source, place) = (mount.split(':').next().unwrap_or_default(), Place::of(target));
        let is_unverified = match place {
            Place::Machine => false,
            Place::Unknown if source == target => false,
            _ => self.is_unverified_target(target),
        };
        let unverified = is_unverified.then(|| Effect::unverified(Unknown::Mount, target, at));
        self.effects.extend(place.written(Action::Mount, target, at).or(unverified));
    }

    /// A script that srt-slurm runs in the container before the server: the repository's, or one of its own.
    pub fn setup_script(&mut self, name: &str, at: &Location) {
        let name = file_name(name);
        if name.is_empty() {
            return;
        }
        let found = *self.setup_scripts.entry(name.to_owned()).or_insert_with(|| {
            let paths = self.files.tree.under(&self.policy.paths.benchmarks).filter(|path| is_named(path, name));
            paths.min_by_key(|path| !path.contains("/configs/"))
        });
        match found.map(|path| (self.files.read(path), path)) {
            Some((Ok(text), path)) if !self.setup_environments.is_empty() => self.run_setup_script(&text, path, at),
            Some((Ok(text), path)) => self.called_script(&text, &Location::new(path, 1), at),
            Some((Err(problem), _)) => self.problems.push(problem),
            None if HARMLESS.setup_scripts.contains(name) => {
                self.effects.push(Effect::new(Action::RunsStockScript, Level::Note, name, "", at));
            }
            None => self.unverified(Unknown::Script, name, at),
        }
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
