//! Settings that take away from what the model computes, as `checks/architecture.yml` lists them.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::package_paths::file_name;
use super::packages::{Pattern, normal};
use super::{Action, Concern, Effect, Level};
use crate::launch::{Launch, Setting};
use crate::policy::rule_data;
use crate::syntax::text::wildcard_match;
use crate::syntax::{Location, Value};

/// How far above a size a comment on it may stand.
const COMMENT_LINES: usize = 6;

static RULES: LazyLock<Rules> = LazyLock::new(|| rule_data(include_str!("../../../checks/architecture.yml")));
/// What follows a name when it is given a value, in a flag, JSON, YAML or an assignment. `${X:-value}` gives its default.
static VALUE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^[\\"'\]]*( *[:=,] *| +)[\\"']*(?:\$\{[0-9A-Za-z_]+:[-=])?([-0-9A-Za-z_.$%{]+)"#).expect("valid")
});

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Rules {
    off_values: Vec<String>,
    rules: Vec<Rule>,
    overrides: Vec<String>,
    harmless: Vec<String>,
    published: HashMap<String, HashMap<String, u64>>,
    size_aliases: HashMap<String, String>,
    sparse_models: Vec<String>,
    claims_to_restate: Pattern,
}

#[derive(Deserialize)]
struct Rule {
    concern: Concern,
    names: Vec<String>,
    only: Option<Vec<String>>,
    #[serde(default)]
    except: Vec<String>,
    #[serde(default)]
    nested: bool,
}

/// The size that the model is published with, where the rules know it.
pub fn published_size(model_prefix: &str, key: &str) -> Option<u64> {
    let key = RULES.size_aliases.get(key).map_or(key, String::as_str);
    RULES.published.get(model_prefix)?.get(key).copied()
}

pub fn has_sparse_attention(model_prefix: &str) -> bool {
    RULES.sparse_models.iter().any(|pattern| wildcard_match(pattern, model_prefix))
}

/// Whether a comment on `line` of `text`, or just above, says that a value is the checkpoint's own.
pub fn claims_to_restate(text: &str, line: u32) -> bool {
    let near = text.lines().take(line as usize).skip((line as usize).saturating_sub(COMMENT_LINES));
    near.filter_map(|line| line.split_once('#')).any(|(_, comment)| RULES.claims_to_restate.is_match(comment))
}

pub fn is_model_config(path: &str) -> bool {
    file_name(path) == "config.json" && !path.contains("docker")
}

pub fn of_launch(launch: &Launch) -> Vec<Effect> {
    let given = launch.servers.iter().flat_map(|server| server.args.iter().chain(server.env.iter()));
    let effect =
        |Setting { name, value, at, .. }: &Setting| of_setting(&name.split('.').collect::<Vec<_>>(), value, at);
    given.chain(launch.launcher_env.iter()).flat_map(effect).collect()
}

/// A flag, a variable or a YAML key, given as the keys that lead to it.
pub fn of_setting(path: &[&str], value: &Value, at: &Location) -> Vec<Effect> {
    let Some((name, parents)) = path.split_last() else { return Vec::new() };
    let is_override = |key: &&str| RULES.overrides.contains(&normal(key));
    if is_override(name) {
        let keys = of_text(value.text(), true, at);
        let is_unread = value.known().is_none() && !value.text().contains(':');
        let unread = is_unread.then(|| effect(Concern::UnknownOverride, name, value.text(), at));
        return keys.into_iter().chain(unread).collect();
    }
    match parents.iter().position(is_override) {
        Some(start) if parents[start + 1..].iter().any(|key| *key != "text_config" && is_harmless(key)) => Vec::new(),
        Some(_) => of_config_key(name, value, at).into_iter().collect(),
        None => ruled(name, value, false, at).flatten().into_iter().chain(of_line(value.text(), at)).collect(),
    }
}

/// A key of the model's config that is given another value.
pub fn of_config_key(key: &str, value: &Value, at: &Location) -> Option<Effect> {
    let unknown = || (!is_harmless(key)).then(|| effect(Concern::UnknownOverride, key, value.text(), at));
    ruled(key, value, true, at).unwrap_or_else(unknown)
}

/// A `sed` or `jq` script, or JSON, that goes into the model's config. Of two values for a key, the last is the new one.
pub fn of_config_edit(script: &str, at: &Location) -> Vec<Effect> {
    let mut effects = of_text(script, true, at);
    effects.reverse();
    effects.dedup_by(|earlier, last| earlier.subject == last.subject);
    effects
}

/// A line of code without its comment, or a string of flags.
pub fn of_line(line: &str, at: &Location) -> Vec<Effect> {
    if !line.contains([' ', '=']) {
        return Vec::new();
    }
    let plain = normal(line);
    let mut effects = of_text(line, RULES.overrides.iter().any(|name| plain.contains(name)), at);
    // Other flags on the line have JSON of their own, so only a parsed setting tells which keys are overrides.
    effects.retain(|effect| effect.action != Action::Setting(Concern::UnknownOverride));
    effects
}

fn of_text(text: &str, in_config: bool, at: &Location) -> Vec<Effect> {
    let is_name = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    let mut effects = Vec::new();
    let mut end = 0;
    for piece in text.split_inclusive(|letter| !is_name(letter)) {
        let (before, word) = (&text[..end], piece.trim_end_matches(|letter| !is_name(letter)));
        let (name, rest) = (word.trim_start_matches('-'), &text[end + word.len()..]);
        end += piece.len();
        let is_key = in_config && before.ends_with(['"', '.']) && name.starts_with(|first: char| first.is_alphabetic());
        // `${FLAGS/--flag value/}` takes the flag out, and `$NAME` only reads.
        if !is_key && (before.ends_with(['/', '$']) || before.ends_with("${") || rule_of(name, in_config).is_none()) {
            continue;
        }
        let is_flag = word.starts_with("--");
        let given = VALUE.captures(rest).filter(|given| is_flag || given[1].contains([':', '=']));
        let value = match given.as_ref().map(|given| &given[2]) {
            Some(value) if value.starts_with(['$', '%']) => Value::Unknown(value.to_owned()),
            Some(value) if !value.starts_with(['-', '{']) => Value::Known(value.to_owned()),
            _ if is_flag => Value::Known("true".to_owned()),
            _ => continue,
        };
        effects.extend(if is_key {
            of_config_key(name, &value, at)
        } else {
            ruled(name, &value, in_config, at).flatten()
        });
    }
    effects
}

fn rule_of(name: &str, in_config: bool) -> Option<&'static Rule> {
    let name = normal(name);
    let mut rules = RULES.rules.iter().filter(|rule| in_config || !rule.nested);
    rules.find(|rule| rule.names.iter().any(|pattern| wildcard_match(pattern, &name)))
}

/// `None` if no rule knows the name; otherwise the effect, if the value counts.
fn ruled(name: &str, value: &Value, in_config: bool, at: &Location) -> Option<Option<Effect>> {
    let rule = rule_of(name, in_config)?;
    let text = normal(value.text());
    let is_off = !rule.nested && RULES.off_values.contains(&text) || rule.except.contains(&text);
    let counts = rule.only.as_ref().map_or(!is_off, |only| only.contains(&text));
    let mut effect = counts.then(|| effect(rule.concern, name, value.text(), at));
    if let Some(effect) = effect.as_mut().filter(|_| value.known().is_none()) {
        effect.level = Level::Warn;
    }
    Some(effect)
}

fn is_harmless(key: &str) -> bool {
    RULES.harmless.iter().any(|pattern| wildcard_match(pattern, &normal(key)))
}

fn effect(concern: Concern, name: &str, value: &str, at: &Location) -> Effect {
    let is_doubt = matches!(
        concern,
        Concern::Unconfirmed | Concern::DenseAttention | Concern::UnknownOverride | Concern::LossyReduce
    );
    let level = if is_doubt { Level::Warn } else { Level::Fail };
    Effect::new(Action::Setting(concern), level, &normal(name), value, at).with_contents([normal(value)])
}
