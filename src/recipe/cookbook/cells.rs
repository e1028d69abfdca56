//! A `config` whose `cells` list the command for each GPU, variant and strategy.

use itertools::Itertools;

use super::{Snippet, list, options, text};
use crate::launch::{Engine, Role, Setting};
use crate::recipe::commands;
use crate::recipe::model::DocumentedCommand;
use crate::syntax::javascript::{COMPUTED, Function, is_computed};
use crate::syntax::yaml::Node;

/// The keys of `modelNames`, in the order in which the site tries them.
const NAME_KEYS: [&str; 6] = ["hw|variant|quant", "variant|quant", "hw|quant", "quant", "hw", "default"];

/// Code under these keys can change any command.
const BUILDERS: [&str; 3] = [COMPUTED, "commandBuilder", "modelNames"];

pub(super) struct Config<'a> {
    pub snippet: &'a Snippet<'a>,
    pub root: &'a Node,
}

impl<'a> Config<'a> {
    /// The commands of each cell and option.
    pub fn read(&self) -> Vec<DocumentedCommand> {
        let is_redirect = |cell: &Node| cell.get("redirect").is_some_and(|to| to.as_bool() != Some(false));
        let cells = list(self.root, "cells").iter().filter(|cell| !is_redirect(cell)).collect_vec();
        let quants = list(self.root, "overlayDims").iter().filter(|overlay| text(overlay, "id") == Some("quant"));
        let quants = quants.flat_map(|overlay| list(overlay, "options")).filter_map(|option| text(option, "id"));
        let quants = quants.map(Some).chain([None]).collect_vec();

        let mut documented = Vec::new();
        for (cell, choice) in cells.iter().filter_map(|cell| Some((cell, cell.get("match")?))) {
            let name =
                |quant: Option<&str>| self.checkpoint(&|key| text(choice, key).or(quant.filter(|_| key == "quant")));
            documented
                .extend(quants.iter().map(|quant| name(*quant)).unique().map(|name| self.cell(cell, choice, name)));
        }
        let gpus = cells.iter().filter_map(|cell| cell.at("match.hw")?.as_str()).unique().collect_vec();
        documented.extend(options::read(self, &gpus));

        let builders = BUILDERS.iter().filter_map(|key| self.root.get(key));
        let resolver = self.root.get("resolveRecipe").filter(|_| self.rewritten_key().is_none());
        let whole = self.root.get("cells").filter(|cells| cells.items().is_empty());
        let choices = cells.iter().map(|cell| cell.get("match").unwrap_or(cell));
        let code = builders.chain(resolver).chain(whole).chain(choices).find(|node| is_computed(node));
        let line = code.map(|node| node.line).or(self.snippet.module.first_effect);
        documented.extend(line.map(|line| self.snippet.computed_at(line)));
        documented
    }

    /// The key of the only cells that `resolveRecipe` changes.
    fn rewritten_key(&self) -> Option<&str> {
        match self.snippet.module.function(self.root.get("resolveRecipe")?)? {
            Function::ChangesOnly(key) => Some(key),
            _ => None,
        }
    }

    pub fn checkpoint<'c>(&self, choice: &dyn Fn(&str) -> Option<&'c str>) -> Option<&'a str> {
        let key = |parts: &str| parts.split('|').map(choice).collect::<Option<Vec<_>>>().map(|parts| parts.join("|"));
        let mut keys =
            NAME_KEYS.iter().filter_map(|parts| key(parts).or((*parts == "default").then(|| parts.to_string())));
        keys.find_map(|key| text(self.root.get("modelNames")?, &key))
    }

    fn cell(&self, cell: &Node, choice: &Node, name: Option<&str>) -> DocumentedCommand {
        let additions = [COMPUTED, "flags", "env"].into_iter().filter_map(|key| cell.get(key));
        let strings = additions.clone().flat_map(Node::items);
        let mut command =
            DocumentedCommand::new(Engine::Sglang, strings.map(|string| self.settings(string, name)).concat());
        command.settings.retain(|setting| setting.name != "model" || setting.value.known().is_some());
        let served = command.settings.iter().filter(|setting| setting.name == "model");
        command.checkpoints = served.map(|setting| setting.value.to_string()).collect();

        let is_rewritten = self.rewritten_key().is_some_and(|key| cell.get(key).is_some());
        let resolver = self.root.get("resolveRecipe").filter(|_| is_rewritten);
        let code = additions.chain(resolver).find(|node| is_computed(node));
        command.computed = code.map(|node| self.snippet.file.with_line(node.line));
        command.tentative = command.checkpoints.is_empty() || is_rewritten;
        command.hardware = text(choice, "hw").map(|gpu| vec![gpu.to_owned()]);
        command.role = command.role.or(match text(choice, "pdMode") {
            Some("prefill") => Some(Role::Prefill),
            Some("decode") => Some(Role::Decode),
            _ => None,
        });
        command.multinode_only = command.role.is_some()
            || text(choice, "nodes").is_some_and(|nodes| nodes.starts_with("multi"))
            || cell.get("nnodes").and_then(Node::as_u64).is_some_and(|nodes| nodes > 1);
        command
    }

    /// A string is shell text, such as `--tp 8` or `NAME=1`. The site shows a placeholder as its default.
    pub fn settings(&self, string: &Node, checkpoint: Option<&str>) -> Vec<Setting> {
        let Some(shell) = string.as_str() else { return Vec::new() };
        let placeholders = self.root.get("placeholders").filter(|_| shell.contains("{{"));
        let defaults = placeholders.into_iter().flat_map(Node::entries);
        let defaults = defaults.filter_map(|(name, placeholder)| Some((name, text(placeholder, "default")?)));
        let values = [("MODEL_NAME", checkpoint.unwrap_or(COMPUTED))].into_iter().chain(defaults);
        let shell =
            values.fold(shell.to_owned(), |shell, (name, value)| shell.replace(&format!("{{{{{name}}}}}"), value));
        commands::mentions(Engine::Sglang, &shell, &self.snippet.file.with_line(string.line))
    }
}
