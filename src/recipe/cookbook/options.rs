//! What a config's overlays and playground add to its cells, and on which of their GPUs.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::cells::Config;
use super::{list, text};
use crate::launch::Engine;
use crate::recipe::commands;
use crate::recipe::model::DocumentedCommand;
use crate::recipe::rules::RULES;
use crate::syntax::javascript::{COMPUTED, Function, Test, is_computed};
use crate::syntax::yaml::Node;

/// The keys under which an option lists what it adds to the command.
const ADDITIONS: [&str; 5] = ["flags", "flag", "requiredFlags", "env", COMPUTED];

/// A flag or a variable of which code gives only the value.
static NAMED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(--[a-z0-9.-]+[ =]|[A-Z0-9_]+=)[!-~]*$").expect("the pattern is valid"));

/// `gpus` are those that have a cell.
pub(super) fn read(config: &Config, gpus: &[&str]) -> Vec<DocumentedCommand> {
    let mut documented = Vec::new();
    let overlays = config.root.get("overlayDims");
    for overlay in overlays.map_or(&[][..], Node::items) {
        for option in list(overlay, "options") {
            let quant = text(option, "id").filter(|_| text(overlay, "id") == Some("quant"));
            let name = quant.and_then(|quant| config.checkpoint(&|key| (key == "quant").then_some(quant)));
            let checkpoints = name.into_iter().map(str::to_owned).collect_vec();
            let offers = offer(config, option, &offered(config, overlay).and(offered(config, option)), gpus);
            documented.extend(
                offers.into_iter().map(|offer| DocumentedCommand { checkpoints: checkpoints.clone(), ..offer }),
            );
        }
    }
    // Code may replace the rows, a row, its options or one of them.
    let rows = overlays.into_iter().flat_map(Node::items);
    let lists = overlays.into_iter().chain(rows.filter_map(|row| row.get("options")));
    let code = lists.flat_map(|list| list.items().iter().chain([list])).find(|node| node.as_str() == Some(COMPUTED));
    documented.extend(code.map(|node| config.snippet.computed_at(node.line)));

    if let Some(playground) = config.root.get("playgroundFeatures") {
        add_extras(config, "", playground, gpus, &mut documented);
    }
    documented
}

/// When a row or an option can be picked.
fn offered(config: &Config, node: &Node) -> Test {
    let test = |value: &Node| match (value.as_bool(), config.snippet.module.function(value)) {
        (Some(true), _) => Test::ALWAYS,
        (Some(false), _) => Test::ALWAYS.negated(),
        (_, Some(Function::Tests(test))) => test.clone(),
        _ => Test::Unknown,
    };
    let only = ["enable.hw", "when.hw", "requiresHw"].into_iter().filter_map(|path| node.at(path)).map(on_gpus);
    let rules = ["disable", "hide"].into_iter().filter_map(|key| node.get(key));
    let rules = rules.flat_map(|rule| rule.items().iter().filter_map(|item| item.get("when")).chain([rule]));
    let excluded = rules.filter(|rule| rule.entries().count() == 1).filter_map(|rule| rule.get("hw")).map(on_gpus);
    let excluded = excluded.chain(node.get("disabled").map(test)).map(Test::negated);
    Test::All(only.chain(node.get("showWhen").map(test)).chain(excluded).collect())
}

fn on_gpus(list: &Node) -> Test {
    let values = list.items().iter().filter_map(Node::scalar).collect();
    if is_computed(list) { Test::Unknown } else { Test::Among { field: "hw".to_owned(), values } }
}

/// Each string that an option can add, and when it does.
fn additions<'n>(config: &Config<'n>, option: &'n Node) -> Vec<(&'n Node, Test)> {
    let mut additions = Vec::new();
    for (key, list) in ADDITIONS.into_iter().filter_map(|key| Some((key, option.get(key)?))) {
        let when = option.at("envWhen.hw").filter(|_| key == "env").map_or(Test::ALWAYS, on_gpus);
        match config.snippet.module.function(list) {
            Some(Function::Lists(items)) => {
                additions.extend(items.iter().map(|(item, test)| (item, test.and(when.clone()))))
            }
            _ => {
                let strings = list.items().iter().chain(list.as_str().map(|_| list));
                additions.extend(strings.map(|string| (string, when.clone())));
            }
        }
    }
    additions
}

/// For each GPU, what the option adds for certain and what it may add.
fn offer(config: &Config, option: &Node, offered: &Test, gpus: &[&str]) -> Vec<DocumentedCommand> {
    let additions = additions(config, option);
    let mut documented = Vec::new();
    for (gpu, certainty) in gpus.iter().cartesian_product([Some(true), None]) {
        let strings = additions.iter().filter(|(_, when)| offered.and(when.clone()).holds("hw", gpu) == certainty);
        let strings = strings.map(|(string, _)| *string).collect_vec();
        let is_named = |string: &Node| string.as_str().is_some_and(|shell| NAMED.is_match(shell));
        let code = strings.iter().find(|string| is_computed(string) && !is_named(string));
        documented.extend((!strings.is_empty()).then(|| DocumentedCommand {
            hardware: Some(vec![gpu.to_string()]),
            tentative: certainty.is_none(),
            computed: code.map(|string| config.snippet.file.with_line(string.line)),
            ..DocumentedCommand::new(
                Engine::Sglang,
                strings.iter().map(|string| config.settings(string, None)).concat(),
            )
        }));
    }
    documented
}

/// The playground offers extras that nobody has verified.
fn add_extras(config: &Config, key: &str, node: &Node, gpus: &[&str], documented: &mut Vec<DocumentedCommand>) {
    let offered = offered(config, node);
    let gpus = gpus.iter().copied().filter(|gpu| offered.holds("hw", gpu) != Some(false)).collect_vec();
    documented.extend(offer(config, node, &Test::Unknown, &gpus));
    if let Some(flags) = RULES.playground_knobs.get(text(node, "id").unwrap_or(key)) {
        let settings = commands::mentions(Engine::Sglang, flags, &config.snippet.file.with_line(node.line));
        let hardware = Some(gpus.iter().map(|gpu| gpu.to_string()).collect());
        documented.push(DocumentedCommand {
            hardware,
            tentative: true,
            ..DocumentedCommand::new(Engine::Sglang, settings)
        });
    }
    let children = node.entries().chain(node.items().iter().map(|item| ("", item)));
    children.for_each(|(key, child)| add_extras(config, key, child, &gpus, documented));
}
