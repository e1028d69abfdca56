//! What a setting means: its class, its default, and when two values say the same.

use super::canonical;
use super::dialect::Dialect;
use crate::launch::{Engine, Setting, Settings};
use crate::policy::{FlagClass, Policy};
use crate::syntax::text::wildcard_match;

/// The policy's most specific pattern decides, else the built-in list. A JSON flag's class covers its keys.
pub fn class(engine: Engine, name: &str, policy: &Policy) -> FlagClass {
    let overrides = policy.flag_classes.iter().map(|(typed, class)| (canonical(engine, typed), *class));
    let chosen = overrides
        .filter(|(pattern, _)| wildcard_match(pattern, name) || wildcard_match(&format!("{pattern}.*"), name))
        .max_by_key(|(pattern, _)| (pattern == name, pattern.replace('*', "").len()));
    let listed = || Dialect::of(engine).major.iter().any(|pattern| wildcard_match(pattern, name));
    match chosen {
        Some((_, class)) => class,
        None if listed() || is_parallel_kind(engine, name) => FlagClass::Major,
        None => FlagClass::Tuning,
    }
}

/// Whether this is a size that, above 1, turns on a kind of parallelism.
pub fn is_parallel_kind(engine: Engine, name: &str) -> bool {
    Dialect::of(engine).parallelism.iter().any(|size| size == name)
}

/// Whether the engine does the same without the setting.
pub fn is_default(engine: Engine, name: &str, value: &str) -> bool {
    let default = Dialect::of(engine).defaults.iter().find(|(pattern, _)| wildcard_match(pattern, name));
    let value = comparable(engine, name, value);
    ["auto", "null", ""].contains(&value.as_str())
        || default.is_some_and(|(_, default)| comparable(engine, name, default) == value)
}

/// Whether two values of a setting say the same. All sizes above 1 give the same kind of parallelism.
pub fn same_value(engine: Engine, name: &str, left: &str, right: &str) -> bool {
    if Dialect::of(engine).checkpoints.iter().any(|checkpoint| checkpoint == name) {
        return same_checkpoint(left, right);
    }
    let is_parallel = |size: &str| size.parse::<f64>().is_ok_and(|size| size > 1.0);
    comparable(engine, name, left) == comparable(engine, name, right)
        || is_parallel_kind(engine, name) && is_parallel(left) && is_parallel(right)
}

/// Hub ids match exactly. A local copy matches by its last name.
pub fn same_checkpoint(left: &str, right: &str) -> bool {
    let last_name = |path: &str| path.trim_end_matches('/').rsplit('/').next().unwrap_or_default().to_owned();
    left == right || !(is_hub_id(left) && is_hub_id(right)) && last_name(left) == last_name(right)
}

/// Whether a checkpoint is named as `owner/name`, not by a path.
pub fn is_hub_id(checkpoint: &str) -> bool {
    checkpoint.starts_with(char::is_alphanumeric) && checkpoint.split('/').filter(|part| !part.is_empty()).count() == 2
}

/// What `settings` document beyond themselves, each at the line of its cause.
pub fn implied(engine: Engine, settings: &Settings) -> Vec<Setting> {
    let holds = |(name, wanted): (&String, &String)| {
        settings.get(name).filter(|found| same_value(engine, name, found.value.text(), wanted))
    };
    let mut implied = Vec::new();
    for rule in &Dialect::of(engine).implies {
        let causes: Option<Vec<_>> = rule.given.iter().map(holds).collect();
        let Some(cause) = causes.and_then(|causes| causes.first().copied()) else { continue };
        implied.extend(rule.then.iter().map(|(name, value)| Setting::known(name, value, cause.at.clone())));
    }
    implied
}

/// Numbers by value, switches as 0 and 1, lists by structure, and names without their case.
fn comparable(engine: Engine, name: &str, value: &str) -> String {
    let mut synonyms = Dialect::of(engine).same_values.iter().filter(|(pattern, _)| wildcard_match(pattern, name));
    let value = value.trim();
    let value = synonyms.find_map(|(_, values)| values.get(&value.to_uppercase())).map_or(value, String::as_str);
    match value.to_lowercase().as_str() {
        "true" => "1".to_owned(),
        "false" => "0".to_owned(),
        other => match (other.parse::<f64>(), serde_json::from_str::<serde_json::Value>(other)) {
            (Ok(number), _) => number.to_string(),
            (_, Ok(serde_json::Value::String(text))) => text,
            (_, Ok(json)) => json.to_string(),
            _ => other.to_owned(),
        },
    }
}
