//! Settings and edits that take away from what the model computes. The names are in `checks/settings/`.

mod edits;
mod text;

pub use edits::{of_command, of_config_edit};
pub use text::of_code;

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value as Json;

use super::packages::normal;
use super::{Action, Concern, Effect, Level};
use crate::launch::flags::{self, Class, Precision, Removal};
use crate::launch::{Engine, Launch, Setting};
use crate::policy::rule_data;
use crate::syntax::paths::file_name;
use crate::syntax::text::wildcard_match;
use crate::syntax::{Location, Value};

static KEYS: LazyLock<ConfigKeys> =
    LazyLock::new(|| rule_data(include_str!("../../../../checks/settings/model-config.yml")));

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct ConfigKeys {
    sizes: Vec<String>,
    size_aliases: HashMap<String, String>,
    drops_context: Vec<String>,
    harmless: Vec<String>,
    sections: Vec<String>,
    overrides: Vec<String>,
    sparse_models: Vec<String>,
    dense_backends: Vec<String>,
}

/// The key of the model's config that a size setting stands for.
pub fn size_key(name: &str) -> &str {
    KEYS.size_aliases.get(name).map_or(name, String::as_str)
}

pub fn is_model_config(path: &str) -> bool {
    file_name(path) == "config.json" && !path.contains("docker")
}

pub fn of_launch(launch: &Launch) -> Vec<Effect> {
    let mut effects = Vec::new();
    for server in &launch.servers {
        let settings = server.args.iter().chain(server.env.iter());
        effects.extend(settings.flat_map(|setting| of_server_setting(server.engine, setting)));
        let backend =
            server.args.get("attention-backend").filter(|_| lists(&KEYS.sparse_models, &launch.target.model_prefix));
        let dense = backend.filter(|backend| KEYS.dense_backends.contains(&normal(backend.value.text())));
        effects.extend(dense.map(|dense| effect(Concern::DenseAttention, &dense.name, &dense.value, &dense.at)));
    }
    let engine = Engine::of_framework(&launch.target.framework);
    effects.extend(launch.launcher_env.iter().flat_map(|setting| of_server_setting(engine, setting)));
    effects
}

fn of_server_setting(engine: Engine, setting: &Setting) -> Vec<Effect> {
    let path: Vec<_> = setting.name.split('.').collect();
    of_classified(&path, &setting.value, flags::classify(engine, setting), &setting.at)
}

/// A YAML key or a variable of an unknown engine, given as the keys that lead to it.
pub fn of_setting(path: &[&str], value: &Value, at: &Location) -> Vec<Effect> {
    of_classified(path, value, path.last().and_then(|name| flags::classify_any_engine(name, value)), at)
}

fn of_classified(path: &[&str], value: &Value, class: Option<Class>, at: &Location) -> Vec<Effect> {
    let Some((name, parents)) = path.split_last() else { return Vec::new() };
    let is_override = |key: &&str| KEYS.overrides.contains(&normal(key));
    match parents.iter().position(is_override) {
        Some(start) if parents[start + 1..].iter().any(|key| is_harmless(key)) => Vec::new(),
        Some(_) => of_config_key(name, value, at).into_iter().collect(),
        None if is_override(name) => of_override(name, value, at),
        None => of_class(class, name, value, at).into_iter().chain(text::of_line(value.text(), at)).collect(),
    }
}

/// The whole value of a flag such as `--hf-overrides`.
fn of_override(name: &str, value: &Value, at: &Location) -> Vec<Effect> {
    of_json(value.text(), at).unwrap_or_else(|| {
        let mut effects = text::of_words(value.text(), true, at);
        let is_unread = value.known().is_none() && effects.is_empty();
        effects.extend(is_unread.then(|| effect(Concern::UnknownOverride, name, value, at)));
        effects
    })
}

/// `None` unless `text` is a JSON object.
fn of_json(text: &str, at: &Location) -> Option<Vec<Effect>> {
    let Json::Object(root) = serde_json::from_str(text).ok()? else { return None };
    let (mut effects, mut pending) = (Vec::new(), Vec::from_iter(root));
    while let Some((key, json)) = pending.pop() {
        let text = match json {
            Json::Object(_) if is_harmless(&key) => continue,
            Json::Object(inner) => {
                pending.extend(inner);
                continue;
            }
            Json::String(text) => text,
            other => other.to_string(),
        };
        effects.extend(of_config_key(&key, &Value::Known(text), at));
    }
    effects.reverse();
    Some(effects)
}

/// A key of the model's config that is given another value.
pub fn of_config_key(key: &str, value: &Value, at: &Location) -> Option<Effect> {
    let name = normal(key);
    let concern = match flags::classify_any_engine(key, value) {
        _ if KEYS.sizes.contains(&name) => Concern::Removal(Removal::ResizesModel),
        Some(class @ (Class::RemovesComputation(_) | Class::Tuning)) => return of_class(Some(class), key, value, at),
        _ if lists(&KEYS.drops_context, &name) => Concern::Removal(Removal::DropsContext),
        _ if is_harmless(key) || KEYS.sections.contains(&name) => return None,
        _ => Concern::UnknownOverride,
    };
    Some(effect(concern, key, value, at))
}

/// Whether some value of this key of the model's config breaks the rule.
fn is_ruled_key(key: &str) -> bool {
    let class = || flags::classify_any_engine(key, &Value::Unknown(String::new()));
    KEYS.sizes.contains(&normal(key)) || matches!(class(), Some(Class::RemovesComputation(_)))
}

fn of_class(class: Option<Class>, name: &str, value: &Value, at: &Location) -> Option<Effect> {
    let concern = match class? {
        Class::RemovesComputation(removal) => Concern::Removal(removal),
        Class::LowersPrecision(Precision::QuantizesAllReduce) => Concern::LossyReduce,
        _ => return None,
    };
    Some(effect(concern, name, value, at))
}

fn lists(patterns: &[String], name: &str) -> bool {
    patterns.iter().any(|pattern| wildcard_match(pattern, name))
}

fn is_harmless(key: &str) -> bool {
    lists(&KEYS.harmless, &normal(key))
}

fn effect(concern: Concern, name: &str, value: &Value, at: &Location) -> Effect {
    use Removal::{DummyWeights, ResizesModel, SimulatesRouting, SkipsIndexer};
    let is_break = matches!(concern, Concern::Removal(SkipsIndexer | SimulatesRouting | DummyWeights | ResizesModel));
    let level = if is_break && value.known().is_some() { Level::Fail } else { Level::Warn };
    Effect::new(Action::Setting(concern), level, &normal(name), value.text(), at).with_contents([normal(value.text())])
}
