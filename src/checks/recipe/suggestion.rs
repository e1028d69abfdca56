//! The text to add upstream. A guide counts as fully as any other part of a recipe, and has one form for every engine.

use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::{Map, Value as Json};

use super::table::typed;
use crate::launch::{Server, Setting, flags};
use crate::policy::{FlagClass, Policy};
use crate::recipe::{self, Deployment, Difference, Subject};

/// A Markdown section with as few commands as cover the differences.
pub(super) fn guide_section(subject: &Subject, differences: &[Difference], policy: &Policy) -> String {
    let deployment = &subject.deployment;
    let has = |server: &Server, wanted: &Setting| {
        settings(server).any(|it| (&it.name, &it.value) == (&wanted.name, &wanted.value))
    };
    let mut missing = differences.iter().map(|it| &it.ours).filter(|ours| ours.name != "model").collect_vec();
    let mut commands = Vec::new();
    loop {
        let covered = |server: &&&Server| missing.iter().filter(|ours| has(server, ours)).count();
        let best = subject.servers.iter().rev().max_by_key(covered);
        commands.push(command(deployment, best.into_iter().flat_map(|server| settings(server)), policy));
        missing.retain(|ours| best.is_some_and(|server| !has(server, ours)));
        if missing.is_empty() {
            break;
        }
    }
    let (checkpoint, gpu) = (deployment.checkpoint, deployment.hardware.to_uppercase());
    format!("### {checkpoint} on {gpu}\n\n{}", commands.join("\n\n"))
}

fn settings(server: &Server) -> impl Iterator<Item = &Setting> {
    server.args.iter().chain(server.env.iter())
}

fn command<'s>(deployment: &Deployment, settings: impl Iterator<Item = &'s Setting>, policy: &Policy) -> String {
    let engine = deployment.engine;
    let wanted = settings.filter(|Setting { name, value, .. }| {
        (flags::class(engine, name, policy) == FlagClass::Major || recipe::is_needed_to_run(name))
            && name != "model"
            && !flags::is_default(engine, name, value.text())
    });
    let (variables, arguments): (Vec<_>, Vec<_>) = wanted.partition(|setting| flags::is_variable(&setting.name));
    let exports = variables.iter().map(|it| format!("export {}={}\n", it.name, quoted(it.value.text()))).join("");
    let start = format!("{} {}", recipe::launcher(engine), quoted(deployment.checkpoint));
    format!("```bash\n{exports}{}\n```", std::iter::once(start).chain(flag_lines(&arguments)).join(" \\\n  "))
}

/// The keys of one JSON flag go together, as a dotted flag would replace the others.
fn flag_lines(arguments: &[&Setting]) -> Vec<String> {
    let mut flags = IndexMap::new();
    for Setting { name, value, .. } in arguments {
        let json = serde_json::from_str(value.text()).unwrap_or_else(|_| Json::from(value.text()));
        match name.split_once('.') {
            None => drop(flags.insert(name.as_str(), json)),
            Some((flag, key)) => {
                let object = flags.entry(flag).or_insert_with(|| Json::Object(Map::new()));
                let slot = key.split('.').try_fold(object, |json, part| {
                    Some(json.as_object_mut()?.entry(part).or_insert_with(|| Json::Object(Map::new())))
                });
                slot.into_iter().for_each(|slot| *slot = json.clone());
            }
        }
    }
    let line = |(flag, json): (&str, Json)| match json {
        Json::Bool(true) => typed(flag),
        Json::String(text) => format!("{} {}", typed(flag), quoted(&text)),
        other => format!("{} {}", typed(flag), quoted(&other.to_string())),
    };
    flags.into_iter().map(line).collect()
}

fn quoted(text: &str) -> String {
    shlex::try_quote(text).map_or_else(|_| text.escape_default().to_string(), Into::into)
}
