//! Code that runs but cannot be read: downloaded, encoded or missing.

use itertools::Itertools;

use super::commands::texts;
use super::package_paths::{absolute, file_name};
use super::packages::RULES;
use super::reader::Reader;
use super::{Action, Effect, Level};
use crate::syntax::shell::{Step, Trace};

const SHELLS: [&str; 8] = ["sh", "bash", "zsh", "dash", "ksh", "eval", "source", "."];

impl Reader<'_> {
    pub fn opaque_code(&mut self, step: &Step, trace: &Trace) {
        let program = step.program();
        let (is_shell, is_python) = (SHELLS.contains(&program), program.starts_with("python"));
        if !is_shell && !is_python && !program.ends_with(".sh") {
            return;
        }
        let words = texts(&step.argv);
        let script =
            if is_shell || is_python { words.iter().skip(1).find(|word| is_operand(word)) } else { words.first() };
        let reads_input = script.is_none_or(|word| matches!(*word, "-" | "--" | "/dev/stdin")) || words.contains(&"-s");
        // The commands whose output is run.
        let mut feeds = Vec::new();
        if reads_input {
            let earlier = |step: &&Step| step.piped_from.and_then(|index| trace.steps.get(index));
            let pipeline = std::iter::successors(earlier(&step), earlier);
            feeds.extend(pipeline.map(|step| texts(&step.argv).join(" ")));
            feeds.extend(step.stdin_file.iter().chain(&step.stdin).filter_map(|word| substituted(word.text())));
        } else if is_shell {
            // For `<(..)` the script is a file that holds the command's output.
            let held = step.inputs.iter().filter(|input| Some(&input.path.as_str()) == script);
            feeds
                .extend(script.copied().into_iter().chain(held.map(|input| input.text.text())).filter_map(substituted));
        }
        let path = script.map(|script| absolute(step.cwd.text(), script));
        let saved = self.fetched.iter().rfind(|fetched| Some(&fetched.path) == path.as_ref());
        let download = feeds.iter().find_map(|feed| downloaded(feed)).or(saved.map(|saved| saved.url.as_str()));

        let effect = |level, source: &str| {
            Effect::new(Action::RunsOpaqueCode, level, program, source, &step.at).with_contents([source])
        };
        match (download, feeds.iter().find(|feed| RULES.patterns.decoder.is_match(feed))) {
            (_, Some(decoder)) => self.effects.push(effect(Level::Fail, decoder).with_contents(&feeds)),
            (Some(url), _) if RULES.patterns.installer.is_match(url) && !url.contains("..") => {}
            (Some(url), _) if is_python && !RULES.patterns.named_like_a_fix.is_match(file_name(url)) => {
                let prepares_data = RULES.patterns.prepares_data.is_match(url) && !url.contains("..");
                self.effects.push(effect(if prepares_data { Level::Note } else { Level::Warn }, url));
            }
            (Some(url), _) => self.effects.push(effect(Level::Fail, url)),
            (None, None) => {
                if let Some(script) = script.filter(|script| script.ends_with(".sh")) {
                    self.unfollowed_script(script, step);
                }
            }
        }
    }

    /// The evaluator follows a script only where it knows the folder.
    fn unfollowed_script(&mut self, script: &str, step: &Step) {
        if !RULES.patterns.named_like_a_fix.is_match(file_name(script)) {
            return;
        }
        let Some((text, at)) = self.contents(script, step) else { return self.unread_script(script, step) };
        let start = self.effects.len();
        let problems = self.script(&text, &at);
        self.problems.extend(problems);
        self.called_from(start, std::slice::from_ref(&step.at), false);
    }

    pub fn unread_script(&mut self, script: &str, step: &Step) {
        if RULES.patterns.named_like_a_fix.is_match(file_name(script)) {
            self.effects.push(Effect::new(Action::RunsUnreadScript, Level::Warn, file_name(script), "", &step.at));
        }
    }
}

fn is_operand(word: &str) -> bool {
    matches!(word, "-" | "--") || !word.starts_with('-')
}

/// The command of a word that is all one `$(..)`.
fn substituted(word: &str) -> Option<String> {
    word.trim().strip_prefix("$(")?.strip_suffix(')').map(str::to_owned)
}

/// What a command line downloads. Of several addresses, one that is no known installer.
fn downloaded(command: &str) -> Option<&str> {
    let words = command.split_whitespace().map(|word| word.trim_matches(['"', '\''])).collect_vec();
    words.iter().find(|word| matches!(file_name(word), "curl" | "wget"))?;
    let urls = words.iter().filter(|word| word.contains("://"));
    urls.min_by_key(|url| RULES.patterns.installer.is_match(url)).or(words.last()).copied()
}
