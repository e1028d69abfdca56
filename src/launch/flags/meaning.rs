//! Defaults, equal values, and the settings that an upstream recipe must document.

use super::catalog::{COMMON, Catalog};
use super::{Class, canonical};
use crate::launch::{Engine, Setting, Settings};
use crate::policy::{FlagClass, Policy};
use crate::syntax::paths::file_name;
use crate::syntax::text::wildcard_match;

/// The policy's most specific pattern decides, else the built-in list. A JSON flag's class covers its keys.
pub fn class(engine: Engine, name: &str, policy: &Policy) -> FlagClass {
    let overrides = policy.flag_classes.iter().map(|(typed, class)| (canonical(engine, typed), *class));
    let chosen = overrides
        .filter(|(pattern, _)| wildcard_match(pattern, name) || wildcard_match(&format!("{pattern}.*"), name))
        .max_by_key(|(pattern, _)| (pattern == name, pattern.replace('*', "").len()));
    let listed = || Catalog::of(engine).major.iter().any(|pattern| wildcard_match(pattern, name));
    match chosen {
        Some((_, class)) => class,
        None if listed() || is_parallel_kind(engine, name) || is_major_kernel(Catalog::of(engine), name) => {
            FlagClass::Major
        }
        None => FlagClass::Tuning,
    }
}

fn is_major_kernel(catalog: &Catalog, name: &str) -> bool {
    catalog.settings.exact.get(name).is_some_and(|entry| entry.class == Class::PicksKernel)
        && catalog
            .major_kernels
            .as_ref()
            .is_some_and(|own| !own.except.iter().any(|pattern| wildcard_match(pattern, name)))
}

/// Whether this is a size that, above 1, turns on a kind of parallelism.
pub fn is_parallel_kind(engine: Engine, name: &str) -> bool {
    Catalog::of(engine).parallelism.iter().any(|size| size == name)
}

/// Whether the engine does the same without the setting.
pub fn is_default(engine: Engine, name: &str, value: &str) -> bool {
    let catalog = Catalog::of(engine);
    let listed = catalog.entry(name).map_or(&[][..], |entry| &entry.defaults);
    let listed = listed.iter().map(String::as_str).chain(listed.is_empty().then_some("0"));
    let defaults = listed.chain(catalog.image_defaults.get(name).map(String::as_str)).chain(["auto", "null", ""]);
    let value = comparable_as(engine, name, value);
    defaults.into_iter().any(|default| comparable_as(engine, name, default) == value)
}

/// The variables that the engine's ROCm images export, with their values.
pub fn image_defaults(engine: Engine) -> impl Iterator<Item = (&'static str, &'static str)> {
    Catalog::of(engine).image_defaults.iter().map(|(name, value)| (name.as_str(), value.as_str()))
}

/// Whether a setting turns off work that the framework's frontend does in the engine's place.
pub fn is_left_to_frontend(framework: &str, name: &str) -> bool {
    let lists = COMMON.left_to_frontend.iter().filter(|(pattern, _)| wildcard_match(pattern, framework));
    lists.flat_map(|(_, names)| names).any(|listed| listed == name)
}

/// Whether a value switches a setting off, or leaves it unset.
pub fn is_off(value: &str) -> bool {
    let value = comparable(value);
    COMMON.off_values.contains(&value)
}

/// Whether two values of a setting say the same. All sizes above 1 give the same kind of parallelism.
pub fn same_value(engine: Engine, name: &str, left: &str, right: &str) -> bool {
    if Catalog::of(engine).checkpoints.iter().any(|checkpoint| checkpoint == name) {
        return same_checkpoint(left, right);
    }
    let is_parallel = |size: &str| size.parse::<f64>().is_ok_and(|size| size > 1.0);
    comparable_as(engine, name, left) == comparable_as(engine, name, right)
        || is_parallel_kind(engine, name) && is_parallel(left) && is_parallel(right)
}

/// Hub ids match apart from case. A local copy matches by its last name.
pub fn same_checkpoint(left: &str, right: &str) -> bool {
    let last_name = |path: &str| file_name(path).to_owned();
    left.eq_ignore_ascii_case(right)
        || !(is_hub_id(left) && is_hub_id(right)) && last_name(left).eq_ignore_ascii_case(&last_name(right))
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
    for rule in &Catalog::of(engine).implies {
        let causes: Option<Vec<_>> = rule.given.iter().map(holds).collect();
        let Some(cause) = causes.and_then(|causes| causes.first().copied()) else { continue };
        implied.extend(rule.then.iter().map(|(name, value)| Setting::known(name, value, cause.at.clone())));
    }
    implied
}

/// A value with the engine's synonyms for this setting resolved.
pub fn comparable_as(engine: Engine, name: &str, value: &str) -> String {
    let catalog = Catalog::of(engine);
    let synonyms = catalog.same_values.iter().filter(|(pattern, _)| wildcard_match(pattern, name));
    let upper = value.trim().to_uppercase();
    let synonym = synonyms.flat_map(|(_, values)| values).find(|(pattern, _)| wildcard_match(pattern, &upper));
    let value = comparable(synonym.map_or(value, |(_, same)| same));
    if catalog.dashes_are_underscores.iter().any(|listed| listed == name) { value.replace('-', "_") } else { value }
}

/// Numbers by value, switches as 0 and 1, lists by structure, and names without their case.
pub(super) fn comparable(value: &str) -> String {
    match value.trim().to_lowercase().as_str() {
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
