//! What a snippet offers: the cells of its `config`, and the commands that it generates.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{Snippet, list};
use crate::launch::{Engine, Role};
use crate::recipe::model::DocumentedCommand;
use crate::recipe::rules::RULES;
use crate::recipe::{commands, hardware};
use crate::syntax::Location;
use crate::syntax::javascript::{self, COMPUTED, Module, is_computed};

/// The keys of `modelNames`, in the order in which the site tries them.
const NAME_KEYS: [&str; 6] = ["hw|variant|quant", "variant|quant", "hw|quant", "quant", "hw", "default"];

/// What adds to the cells, or changes them.
const ADDITIONS: [&str; 5] = [COMPUTED, "overlayDims", "playgroundFeatures", "resolveRecipe", "commandBuilder"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Offers {
    cells: Vec<Cell>,
    commands: Vec<Generated>,
    model_names: Json,
    placeholders: BTreeMap<String, Json>,
    /// Whether the snippet may offer more.
    pub is_partial: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Cell {
    r#match: Json,
    /// Shell text, such as `--tp 8` or `NAME=1`.
    flags: Vec<String>,
    env: Vec<String>,
    nnodes: Option<u64>,
    redirect: Json,
    line: u32,
    tentative: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Generated {
    /// The choice of hardware if `is_hardware`, and else all choices.
    hardware: String,
    is_hardware: bool,
    text: String,
}

impl Offers {
    /// `None` if the code throws or hits a limit.
    pub fn by_running(module: &Module) -> Option<Self> {
        let (helpers, knobs) =
            (concat!(include_str!("js/generator.js"), include_str!("js/config.js")), json!(RULES.playground_knobs));
        javascript::run(&format!("{helpers}\nreadPage((() => {{{}}})(), {knobs})", module.script)).ok()
    }

    /// The cells that are written out in full.
    pub fn by_reading(module: &Module) -> Self {
        let Some(config) = module.binding("config") else { return Self::default() };
        let literal = list(config, "cells").iter().filter(|cell| !is_computed(cell));
        let cells =
            literal.filter_map(|cell| Some(Cell { line: cell.line, ..serde_json::from_value(cell.to_json()).ok()? }));
        let json = |key| config.get(key).map(|own| own.to_json()).unwrap_or_default();
        Self {
            cells: cells.filter(|cell| cell.redirect.is_null() || cell.redirect == false).collect(),
            commands: Vec::new(),
            model_names: json("modelNames"),
            placeholders: serde_json::from_value(json("placeholders")).unwrap_or_default(),
            is_partial: ADDITIONS.iter().any(|key| config.get(key).is_some())
                || ["cells", "modelNames"].iter().filter_map(|key| config.get(key)).any(is_computed)
                || module.first_effect.is_some(),
        }
    }

    pub fn documented(&self, Snippet { file, .. }: &Snippet) -> Vec<DocumentedCommand> {
        let mut gpus = BTreeMap::new();
        let generated = self.commands.iter().flat_map(|Generated { hardware, is_hardware, text }| {
            let named = || hardware::of_choice(hardware).or(is_hardware.then(Vec::new));
            let gpus = gpus.entry(hardware).or_insert_with(named).clone();
            let found = commands::read(Engine::Sglang, text, file).into_iter().filter(|own| !own.is_empty());
            found.map(move |settings| DocumentedCommand::serving(settings, gpus.clone(), file))
        });
        self.cells.iter().map(|cell| self.cell(cell, &file.with_line(cell.line))).chain(generated).collect()
    }

    fn checkpoint(&self, choice: &Json) -> Option<&str> {
        let key = |parts: &str| parts.split('|').map(|part| choice[part].as_str()).collect::<Option<Vec<_>>>();
        let mut keys = NAME_KEYS.iter().filter_map(|parts| key(parts).or((*parts == "default").then(|| vec![*parts])));
        keys.find_map(|key| self.model_names[key.join("|")].as_str())
    }

    /// The site shows a placeholder as its default.
    fn cell(&self, cell: &Cell, at: &Location) -> DocumentedCommand {
        let choice = &cell.r#match;
        let defaults =
            self.placeholders.iter().filter_map(|(name, own)| Some((name.as_str(), own["default"].as_str()?)));
        let values = [("MODEL_NAME", self.checkpoint(choice).unwrap_or(COMPUTED))].into_iter().chain(defaults);
        let fill = |shell: String, (name, value)| shell.replace(&format!("{{{{{name}}}}}"), value);
        let shell = values.fold(cell.flags.iter().chain(&cell.env).join(" \n"), fill);
        let gpus = choice["hw"].as_str().map(|gpu| vec![gpu.to_owned()]);
        let settings = shell.lines().flat_map(|line| commands::mentions(Engine::Sglang, line, at)).collect();
        let mut command = DocumentedCommand::serving(settings, gpus, at);
        command.tentative = cell.tentative || command.checkpoints.is_empty();
        command.role = command.role.or(match choice["pdMode"].as_str() {
            Some("prefill") => Some(Role::Prefill),
            Some("decode") => Some(Role::Decode),
            _ => None,
        });
        command.multinode_only |= command.role.is_some()
            || choice["nodes"].as_str().is_some_and(|nodes| nodes.starts_with("multi"))
            || cell.nnodes.is_some_and(|nodes| nodes > 1);
        command
    }
}
