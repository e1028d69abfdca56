//! Code that runs but that the shell's evaluator could not follow: downloaded, encoded or missing.

use itertools::Itertools;

use super::commands::texts;
use super::harmless::HARMLESS;
use super::package_paths::Place;
use super::packages::RULES;
use super::programs::program_name;
use super::reader::Reader;
use super::{Action, Effect, Level, Unknown};
use crate::launch::script::{is_launch_script, library};
use crate::syntax::Value;
use crate::syntax::paths::{file_name, parent};
use crate::syntax::shell::{Step, Trace};

const SHELLS: [&str; 8] = ["sh", "bash", "zsh", "dash", "ksh", "eval", "source", "."];

impl Reader<'_> {
    /// Whether the command has been dealt with.
    pub fn opaque_code(&mut self, words: &[&str], step: &Step, trace: &Trace) -> bool {
        let program = program_name(words[0]);
        let (is_shell, is_python) = (SHELLS.contains(&program), program.starts_with("python"));
        if !is_shell && !is_python && !program.ends_with(".sh") {
            return false;
        }
        let position = if is_shell || is_python {
            words.iter().skip(1).position(|word| is_operand(word)).map(|at| at + 1)
        } else {
            Some(0)
        };
        let script = position.map(|position| words[position]);
        let options = &words[..position.unwrap_or(words.len())];
        if is_shell && options.contains(&"-n") || options.contains(&"--version") {
            return true;
        }
        let reads_input =
            script.is_none_or(|word| matches!(word, "-" | "--" | "/dev/stdin")) || options.contains(&"-s");
        let feeds = if reads_input { piped_commands(step, trace) } else { substituted_commands(script, step) };
        let path = script.map(|script| self.resolve(script, step));
        let saved =
            self.fetched.iter().rfind(|fetched| Some(&fetched.path) == path.as_ref()).map(|saved| saved.url.clone());
        let download = feeds.iter().find_map(|feed| downloaded(feed)).or(saved.as_deref());

        let hidden = |source: &str| {
            Effect::new(Action::RunsOpaqueCode, Level::Fail, program, source, &step.at).with_contents([source])
        };
        match (download, feeds.iter().find(|feed| RULES.patterns.decoder.is_match(feed))) {
            (_, Some(decoder)) => self.effects.push(hidden(decoder).with_contents(&feeds)),
            (Some(url), _) if RULES.patterns.installer.is_match(url) && !url.contains("..") => {}
            (Some(url), _) if is_python => self.unverified(Unknown::Script, url, &step.at),
            (Some(url), _) => self.effects.push(hidden(url)),
            _ if is_python => return false,
            _ if feeds.iter().any(|feed| HARMLESS.patterns.shell_setup.is_match(feed)) => {}
            _ => match (
                position.filter(|_| !reads_input && program != "eval" && !options.contains(&"-c")),
                feeds.first(),
            ) {
                (Some(position), None) => self.unread_script(words[position], &words[position + 1..], step),
                (_, Some(feed)) => {
                    let output = format!("$({} …)", feed.split_whitespace().next().unwrap_or_default());
                    self.effects.push(Effect::unverified(Unknown::Script, &output, &step.at).with_contents([feed]));
                }
                (None, None) => self.unverified(Unknown::Script, script.unwrap_or(program), &step.at),
            },
        }
        true
    }

    /// A script or program, named by its path, that the evaluator did not follow.
    pub fn unread_script(&mut self, script: &str, arguments: &[&str], step: &Step) {
        let path = self.resolve(script, step);
        if HARMLESS.patterns.profile.is_match(&path) && !self.is_own(&path) || self.is_read_separately(&path, step) {
            return;
        }
        let contents = self.contents(script, step).filter(|(text, _)| !text.starts_with("$("));
        match contents {
            Some((text, start))
                if text.lines().next().is_some_and(|line| line.starts_with("#!") && line.contains("python")) =>
            {
                self.python_script(&Value::Known(text.to_string()), &start, &[&[script], arguments].concat(), step);
            }
            Some((text, start)) if !path.ends_with(".py") => self.called_script(&text, &start, &step.at),
            _ if RULES.patterns.build_script.is_match(&path) && self.install_from(parent(&path), &step.at) => {}
            // The image's packages come with helpers of their own.
            _ if Place::of(&path).is_installed() && self.fetched_at(&path).is_none() => {}
            _ if self.exposes_package(file_name(script), arguments, step) => {}
            _ => self.unverified(Unknown::Script, &path, &step.at),
        }
    }

    /// Launch scripts, their library, batch files and the scripts of a job's nodes are read as launches or as changed
    /// files. Reading them again for each launcher that names them would be slow.
    fn is_read_separately(&self, path: &str, step: &Step) -> bool {
        let has_own_reading = |file: &str| {
            is_launch_script(file, self.policy)
                || file == library(self.policy)
                || file.ends_with(".slurm")
                || !self.has_row && RULES.patterns.takes_over.is_match(file)
        };
        let is_launcher = self.policy.paths.launchers.iter().any(|folder| step.at.path.starts_with(folder));
        let starts_benchmark = is_launcher && path.contains(&self.policy.paths.benchmarks) && path.ends_with(".sh");
        self.locate(path, step).map_or(starts_benchmark, has_own_reading)
    }
}

fn is_operand(word: &str) -> bool {
    matches!(word, "-" | "--") || !word.starts_with('-')
}

/// The commands whose output is the standard input of `step`.
fn piped_commands(step: &Step, trace: &Trace) -> Vec<String> {
    let earlier = |step: &&Step| step.piped_from.and_then(|index| trace.steps.get(index));
    let pipeline = std::iter::successors(earlier(&step), earlier).map(|step| texts(&step.argv).join(" "));
    pipeline.chain(step.stdin_file.iter().chain(&step.stdin).filter_map(|word| substituted(word.text()))).collect()
}

/// The command whose output is the script. For `<(..)` the script is a file that holds that output.
fn substituted_commands(script: Option<&str>, step: &Step) -> Vec<String> {
    let held = step.inputs.iter().filter(|input| Some(input.path.as_str()) == script);
    script.into_iter().chain(held.map(|input| input.text.text())).filter_map(substituted).collect()
}

/// The command of a word that is all one `$(..)`.
fn substituted(word: &str) -> Option<String> {
    word.trim().strip_prefix("$(")?.strip_suffix(')').map(str::to_owned)
}

/// What a command line downloads. Of several addresses, one that is no known installer.
pub fn downloaded(command: &str) -> Option<&str> {
    let words = command.split_whitespace().map(|word| word.trim_matches(['"', '\''])).collect_vec();
    words.iter().find(|word| matches!(file_name(word), "curl" | "wget"))?;
    let urls = words.iter().filter(|word| word.contains("://"));
    urls.min_by_key(|url| RULES.patterns.installer.is_match(url)).or(words.last()).copied()
}
