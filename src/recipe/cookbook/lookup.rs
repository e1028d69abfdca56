//! Lookup tables: rows of parameters for each GPU, whose names are those of flags in another spelling.

use super::Snippet;
use crate::launch::{Engine, Setting, flags};
use crate::recipe::model::DocumentedCommand;
use crate::recipe::{commands, hardware};
use crate::syntax::Location;
use crate::syntax::javascript::is_computed;
use crate::syntax::yaml::Node;

/// A row is an item of `configs` with `hardware` and `parameters`, or is found under a key such as `b200-fp8-latency`.
pub(super) fn read(Snippet { module, file }: &Snippet) -> Vec<DocumentedCommand> {
    let tables = module.bindings.iter().map(|(_, table)| table);
    let rows = tables.flat_map(|table| {
        let listed = table.get("configs").map_or(&[][..], Node::items).iter();
        let listed = listed.filter_map(|row| Some((row.get("hardware")?.as_str()?, row.get("parameters")?)));
        let keyed = table.entries().filter_map(|(key, row)| Some((key.split_once('-')?.0, row)));
        listed.chain(keyed.filter(|(gpu, _)| hardware::named_in(gpu).is_some()))
    });
    rows.filter_map(|(gpu, parameters)| row(gpu, parameters, module.binding("fieldToFlag"), file)).collect()
}

fn row(gpu: &str, parameters: &Node, renamed: Option<&Node>, file: &Location) -> Option<DocumentedCommand> {
    let mut settings = Vec::new();
    for (field, node) in parameters.entries().filter(|(_, node)| !is_computed(node)) {
        let (Some(value), at) = (node.scalar(), file.with_line(node.line)) else { continue };
        // The site leaves out a field that its table of names lacks.
        let flag = renamed.map_or_else(|| Some(dashed(field)), |names| names.get(field)?.scalar());
        match flag {
            _ if dashed(field) == "env-vars" => settings.extend(commands::mentions(Engine::Sglang, &value, &at)),
            Some(flag) => settings.push(Setting::known(flags::canonical(Engine::Sglang, &flag), value, at)),
            None => {}
        }
    }
    let checkpoint = settings.iter().find(|setting| setting.name == "model")?.value.to_string();
    let computed = is_computed(parameters).then(|| file.with_line(parameters.line));
    let command = DocumentedCommand { computed, ..DocumentedCommand::new(Engine::Sglang, settings) };
    Some(DocumentedCommand { hardware: Some(vec![gpu.to_owned()]), checkpoints: vec![checkpoint], ..command })
}

/// `kv_cache_dtype` and `kvCacheDtype` as `kv-cache-dtype`.
fn dashed(field: &str) -> String {
    let letters = field.chars().flat_map(|letter| letter.is_uppercase().then_some('-').into_iter().chain([letter]));
    letters.collect::<String>().replace('_', "-").to_lowercase()
}
