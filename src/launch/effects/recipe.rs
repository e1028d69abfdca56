//! What YAML asks of the container: in an srt-slurm recipe, a cluster's settings or a master config.

use super::loaded_code::LOADER_VARIABLES;
use super::packages::RULES;
use super::reader::{Reader, bare_step};
use crate::facts::Files;
use crate::launch::Launch;
use crate::policy::Policy;
use crate::syntax::shell::Variable;
use crate::syntax::yaml::Node;
use crate::syntax::{Location, Word};

/// Adds the effects and problems of a resolved srt-slurm recipe, and of the commands of its `services`.
pub fn add_of_recipe(
    launch: &mut Launch,
    recipe: &Node,
    setup_environments: Vec<Vec<Variable>>,
    services: &[Vec<Word>],
    files: Files,
    policy: &Policy,
) {
    let mut reader = Reader { setup_environments, ..Reader::new(files, policy) };
    for command in services {
        let line = shlex::try_join(command.iter().map(Word::text)).ok().zip(command.first());
        line.into_iter().for_each(|(line, first)| drop(reader.script(&line, &first.at)));
    }
    let file = Location::new(launch.source.as_deref().unwrap_or_default(), 1);
    for (path, node) in scalars(recipe) {
        reader.yaml_value(&path, node, &file);
    }
    reader.loading_settings(&launch.servers);
    reader.add_to(launch);
}

/// Adds what the row's `additional-settings` ask of the launcher.
pub fn add_of_row(launch: &mut Launch, files: Files, policy: &Policy) {
    let mut reader = Reader::new(files, policy);
    for setting in launch.launcher_env.iter() {
        reader.container_setting(&[], &setting.name, setting.value.text(), &setting.at);
    }
    reader.add_to(launch);
}

/// Every scalar, with the keys that lead to it. Lists add no key.
pub fn scalars(root: &Node) -> Vec<(Vec<&str>, &Node)> {
    fn walk<'a>(node: &'a Node, path: &mut Vec<&'a str>, found: &mut Vec<(Vec<&'a str>, &'a Node)>) {
        for (key, child) in node.entries() {
            path.push(key);
            walk(child, path, found);
            path.pop();
        }
        node.items().iter().for_each(|item| walk(item, path, found));
        if !node.is_map() && node.items().is_empty() {
            found.push((path.clone(), node));
        }
    }
    let mut found = Vec::new();
    walk(root, &mut Vec::new(), &mut found);
    found
}

impl Reader<'_> {
    fn add_to(mut self, launch: &mut Launch) {
        self.finish();
        self.effects.retain(|effect| !launch.effects.contains(effect));
        launch.effects.extend(self.effects);
        launch.problems.extend(self.problems);
    }

    pub fn yaml_value(&mut self, path: &[&str], node: &Node, file: &Location) {
        let (Some(text), Some(key)) = (node.as_str(), path.last()) else { return };
        // A list of `NAME=value`, such as `additional-settings`.
        let assigned = text.split_once('=').filter(|(name, _)| crate::launch::flags::is_variable(name));
        let (name, value) = assigned.filter(|_| *key != RULES.package_list).unwrap_or((key, text));
        self.container_setting(path, name, value, &node.location(file));
    }

    /// `path` holds the YAML keys that lead to it.
    fn container_setting(&mut self, path: &[&str], name: &str, value: &str, at: &Location) {
        let is_for_client = path.contains(&"benchmark");
        match name {
            _ if name.to_lowercase().ends_with("setup_script") => self.setup_script(value, at),
            _ if is_for_client => {}
            _ if LOADER_VARIABLES.contains(&name) => self.loader_variable(name, value, at),
            _ if name == RULES.package_list => {
                let words = shlex::split(value).unwrap_or_else(|| vec![value.to_owned()]);
                let words: Vec<_> = ["install"].into_iter().chain(words.iter().map(String::as_str)).collect();
                self.pip(&words, &bare_step(at));
            }
            _ if path.contains(&"dynamo") && path.contains(&"source") && value.contains("://") => {
                self.pip(&["install", &format!("dynamo @ {value}")], &bare_step(at));
            }
            _ if path.iter().chain([&name]).any(|key| key.to_lowercase().contains("mount")) => {
                // Mounts are listed as `source:target`, or mapped from source to target.
                for mount in value.split([',', ' ']) {
                    self.mount(
                        &if mount.starts_with('/') && !mount.contains(':') {
                            format!("{name}:{mount}")
                        } else {
                            mount.to_owned()
                        },
                        at,
                    );
                }
            }
            _ if name.ends_with("preamble") || name.ends_with("commands") || name == "teardown" => {
                drop(self.script(value, at))
            }
            _ if value.starts_with('-') => self.container_options([(value, at)]),
            _ => {}
        }
    }
}
