//! A `config` whose `cells` list the command for each GPU, variant and strategy.

use itertools::Itertools;

use crate::launch::{Engine, Role, Setting};
use crate::recipe::model::Passage;
use crate::recipe::rules::RULES;
use crate::recipe::{commands, hardware};
use crate::syntax::Location;
use crate::syntax::javascript::{COMPUTED, is_computed};
use crate::syntax::yaml::Node;

/// The keys of `modelNames`, in the order in which the site tries them.
const NAME_KEYS: [&str; 6] = ["hw|variant|quant", "variant|quant", "hw|quant", "quant", "hw", "default"];

/// The keys under which a cell or an option lists what it adds to the command.
const ADDITIONS: [&str; 4] = ["flags", "flag", "requiredFlags", "env"];

/// Adds a passage for each cell and option. Returns the line of the first code that could add more.
pub(super) fn read(config: &Node, file: &Location, passages: &mut Vec<Passage>) -> Option<u32> {
    let overlays = list(config, "overlayDims").iter();
    let options = overlays.flat_map(|overlay| list(overlay, "options").iter().map(move |option| (overlay, option)));
    let options = options.collect_vec();
    let is_quant = |overlay: &Node| text(overlay, "id") == Some("quant");
    let quants = options.iter().filter(|(overlay, _)| is_quant(overlay)).filter_map(|(_, option)| text(option, "id"));
    let quants = quants.map(Some).chain([None]).collect_vec();

    for cell in list(config, "cells").iter().filter(|cell| cell.get("redirect").is_none()) {
        let Some(choice) = cell.get("match") else { continue };
        let name =
            |quant: Option<&str>| checkpoint(config, &|key| text(choice, key).or(quant.filter(|_| key == "quant")));
        for name in quants.iter().map(|quant| name(*quant)).unique() {
            passages.push(passage(cell, choice, name, file));
        }
    }
    for (overlay, option) in options.iter().filter(|(_, option)| !is_disabled(option)) {
        let quant = text(option, "id").filter(|_| is_quant(overlay));
        let name = quant.and_then(|quant| checkpoint(config, &|key| (key == "quant").then_some(quant)));
        // A function decides where such an option is offered.
        let conditions = [overlay, option].into_iter().cartesian_product(["disabled", "showWhen"]);
        passages.push(Passage {
            checkpoints: name.into_iter().map(str::to_owned).collect(),
            tentative: conditions.filter_map(|(node, key)| node.get(key)).any(is_computed),
            ..offer(option, file)
        });
    }
    if let Some(playground) = config.get("playgroundFeatures") {
        add_extras("", playground, file, passages);
    }

    let additions = options.iter().cartesian_product(ADDITIONS).filter_map(|((_, option), key)| option.get(key));
    let cells = list(config, "cells").iter().flat_map(|cell| match cell.get("match") {
        Some(choice) => [COMPUTED, "flags", "env"].iter().filter_map(|key| cell.get(key)).chain([choice]).collect(),
        None => vec![cell],
    });
    let whole = config.get("cells").filter(|cells| cells.items().is_empty());
    let rewriting = [COMPUTED, "resolveRecipe", "modelNames"].into_iter().filter_map(|key| config.get(key));
    rewriting.chain(whole).chain(cells).chain(additions).find(|node| is_computed(node)).map(|node| node.line)
}

fn list<'n>(node: &'n Node, key: &str) -> &'n [Node] {
    node.get(key).map_or(&[], Node::items)
}

fn text<'n>(node: &'n Node, key: &str) -> Option<&'n str> {
    node.get(key)?.as_str()
}

fn is_disabled(option: &Node) -> bool {
    option.get("disabled").and_then(Node::as_bool) == Some(true)
}

fn checkpoint<'n, 'c>(config: &'n Node, choice: &dyn Fn(&str) -> Option<&'c str>) -> Option<&'n str> {
    let key = |parts: &str| parts.split('|').map(choice).collect::<Option<Vec<_>>>().map(|parts| parts.join("|"));
    let mut keys = NAME_KEYS.iter().filter_map(|parts| key(parts).or((*parts == "default").then(|| parts.to_string())));
    keys.find_map(|key| text(config.get("modelNames")?, &key))
}

fn passage(cell: &Node, choice: &Node, name: Option<&str>, file: &Location) -> Passage {
    let mut passage = Passage::new(Engine::Sglang, additions(cell, name, file));
    passage.settings.retain(|setting| setting.name != "model" || setting.value.known().is_some());
    let served = passage.settings.iter().filter(|setting| setting.name == "model");
    passage.checkpoints = served.map(|setting| setting.value.to_string()).collect();
    passage.tentative = passage.checkpoints.is_empty();
    passage.hardware = text(choice, "hw").map(|gpu| vec![gpu.to_owned()]);
    passage.role = passage.role.or(match text(choice, "pdMode") {
        Some("prefill") => Some(Role::Prefill),
        Some("decode") => Some(Role::Decode),
        _ => None,
    });
    passage.multinode_only = passage.role.is_some()
        || text(choice, "nodes").is_some_and(|nodes| nodes.starts_with("multi"))
        || cell.get("nnodes").and_then(Node::as_u64).is_some_and(|nodes| nodes > 1);
    passage
}

/// Each string is shell text, such as `--tp 8` or `NAME=1`.
fn additions(node: &Node, checkpoint: Option<&str>, file: &Location) -> Vec<Setting> {
    let lists = ADDITIONS.iter().filter_map(|key| node.get(key));
    let strings = lists.flat_map(|list| list.items().iter().chain([list]));
    let settings = strings.filter_map(|string| {
        let text = string.as_str()?.replace("{{MODEL_NAME}}", checkpoint.unwrap_or(COMPUTED));
        Some(commands::mentions(Engine::Sglang, &text, &file.with_line(string.line)))
    });
    settings.concat()
}

/// What an option adds, on the hardware that its literal constraints leave.
fn offer(option: &Node, file: &Location) -> Passage {
    let gpus = |list: &Node| list.items().iter().filter_map(Node::scalar).collect_vec();
    let only = ["enable.hw", "envWhen.hw", "requiresHw"].into_iter().find_map(|path| option.at(path)).map(gpus);
    let rules = ["disable", "hide"].into_iter().filter_map(|key| option.get(key));
    let rules = rules.flat_map(|rule| rule.items().iter().filter_map(|item| item.get("when")).chain([rule]));
    let barred = rules.filter(|rule| rule.entries().count() == 1).filter_map(|rule| rule.get("hw")).map(gpus).concat();
    let others = || hardware::all().map(str::to_owned).filter(|gpu| !barred.contains(gpu)).collect();
    let only = only.or_else(|| (!barred.is_empty()).then(others));
    Passage { hardware: only, ..Passage::new(Engine::Sglang, additions(option, None, file)) }
}

/// The playground offers extras that nobody has verified.
fn add_extras(key: &str, node: &Node, file: &Location, passages: &mut Vec<Passage>) {
    if is_disabled(node) {
        return;
    }
    let mut extra = offer(node, file);
    if let Some(flags) = RULES.playground_knobs.get(text(node, "id").unwrap_or(key)) {
        extra.settings.extend(commands::mentions(Engine::Sglang, flags, &file.with_line(node.line)));
    }
    passages.extend((!extra.settings.is_empty()).then_some(Passage { tentative: true, ..extra }));
    let children = node.entries().chain(node.items().iter().map(|item| ("", item)));
    children.for_each(|(key, child)| add_extras(key, child, file, passages));
}
