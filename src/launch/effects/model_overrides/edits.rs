//! Edits of a checkpoint's `config.json` by `sed`, `jq`, Python or a helper.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::text::{names, of_words};
use super::{is_model_config, is_ruled_key, of_config_key, of_json};
use crate::launch::effects::{Action, Concern, Effect};
use crate::syntax::{Location, Value};

const EDITORS: [&str; 6] = ["jq", "yq", "sed", "perl", "awk", "gawk"];
const READERS: [&str; 8] = ["grep", "egrep", "rg", "echo", "printf", "test", "[", "[["];

/// What follows a key in `jq` or Python when it is assigned: the operator and the expression.
static ASSIGNMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"^[\\"'\]]* *((?:[-+*|]|//?)?=) *([^=|,;}\n][^|,;}\n]*)"#).expect("valid"));
static SUBSTITUTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?:^|[/ {])s[/|#@,!:~]").expect("valid"));
/// A number of a `sed` script, or digits that are none: a back reference, a range or a count.
static DIGITS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\\g?<?\d>?|\$\{?\d\}?|\[[^\]]*\]|\{[\d,]+\\?\}|(\$[{(A-Za-z_][^/|#]*)|(\d+)").expect("valid")
});

/// Any command that a launch runs. A stream editor needs no path: its input may come through a pipe.
pub fn of_command(program: &str, arguments: &[&str], at: &Location) -> Vec<Effect> {
    let names_config = arguments.iter().any(|word| is_model_config(word));
    if EDITORS.contains(&program) && !(program == "sed" && arguments.contains(&"-n")) {
        let scripts = arguments.iter().filter(|word| !is_model_config(word) && !word.starts_with('-'));
        let effects = scripts.flat_map(|script| of_config_edit(&with_jq_arguments(script, arguments), at));
        let is_size =
            |effect: &Effect| effect.action == Action::Setting(Concern::Removal(super::Removal::ResizesModel));
        // Without the path, only a plain new size is certain to be meant for a config.
        let is_certain =
            |effect: &Effect| is_size(effect) && !effect.detail.contains('$') && !effect.detail.starts_with('.');
        return effects.filter(|effect| names_config || is_certain(effect)).collect();
    }
    if !names_config || READERS.contains(&program) {
        return Vec::new();
    }
    // A helper takes `key value`, `--key value` or `key=value`.
    let words = arguments.iter().filter(|word| !word.contains([' ', '\n'])).flat_map(|word| word.splitn(2, '='));
    let pairs = words.tuple_windows().map(|(key, value): (&str, &str)| (last_key(key), value));
    let sizes = pairs.filter(|(key, value)| is_ruled_key(key) && value.parse::<u64>().is_ok());
    sizes.filter_map(|(key, value)| of_config_key(key, &Value::Known(value.to_owned()), at)).collect()
}

/// A `sed` or `jq` script, or JSON, that goes into the model's config.
pub fn of_config_edit(script: &str, at: &Location) -> Vec<Effect> {
    if let Some(effects) = of_json(script, at) {
        return effects;
    }
    let computed = script.split([';', '\n']).flat_map(new_values).collect_vec();
    let mut effects = of_words(script, true, at);
    effects.retain(|effect| computed.iter().all(|(key, _)| *key != effect.subject));
    effects.extend(computed.iter().filter_map(|(key, value)| of_config_key(key, value, at)));
    // Of two values for a key, the last is the new one.
    effects.into_iter().rev().unique_by(|effect| effect.subject.clone()).collect()
}

/// A line of Python that saves a model's config: `config.num_hidden_layers = 30`, or an `update`.
pub(super) fn of_python_line(line: &str, at: &Location) -> Vec<Effect> {
    if line.contains(".update(") {
        return of_words(line, true, at).into_iter().filter(|effect| is_ruled_key(&effect.subject)).collect();
    }
    let targets = names(line).filter(|(before, ..)| before.ends_with(['.', '"', '\'']) && !before.ends_with("self."));
    let assigned =
        targets.filter_map(|(_, key, rest)| Some((key, assigned_value(rest)?))).filter(|(key, _)| is_ruled_key(key));
    assigned.filter_map(|(key, value)| of_config_key(key, &value, at)).collect()
}

/// The values that one command of a script gives to keys that have a rule, where a plain `key: value` does not say.
fn new_values(command: &str) -> Vec<(&str, Value)> {
    let keys = names(command).filter(|(_, key, _)| is_ruled_key(key)).collect_vec();
    if !SUBSTITUTION.is_match(command) {
        let value = |before: &str, rest| match before.contains("del(") {
            true => assigned_value(rest).or_else(|| Some(Value::Unknown("(deleted)".to_owned()))),
            false => assigned_value(rest),
        };
        return keys.into_iter().filter_map(|(before, key, rest)| Some((key, value(before, rest)?))).collect();
    }
    let Some((_, key, rest)) = keys.last().filter(|_| keys.iter().map(|(_, key, _)| key).all_equal()) else {
        return Vec::new();
    };
    let values = DIGITS.captures_iter(rest).filter_map(|found| match (found.get(1), found.get(2)) {
        (Some(variable), _) => Some(Value::Unknown(variable.as_str().to_owned())),
        (_, number) => Some(Value::Known(number?.as_str().to_owned())),
    });
    values.last().map(|value| (*key, value)).into_iter().collect()
}

/// A computed number is kept as its expression, which equals no published size.
fn assigned_value(after_key: &str) -> Option<Value> {
    let found = ASSIGNMENT.captures(after_key)?;
    let expression = found[2].trim().trim_matches(['(', ')', '"', '\'']);
    let is_literal = matches!(expression.to_lowercase().as_str(), "true" | "false" | "null" | "none");
    let mut words = expression.split(|letter: char| !letter.is_alphanumeric() && !"_[]".contains(letter));
    let has_number = words.any(|word| word.parse::<u64>().is_ok());
    let text = if &found[1] == "=" { expression.to_owned() } else { format!("(old {} {expression})", &found[1]) };
    Some(if (has_number || is_literal) && !expression.contains('$') {
        Value::Known(text)
    } else {
        Value::Unknown(text)
    })
}

/// Fills in what `--arg name value` and `--argjson name value` give.
fn with_jq_arguments(script: &str, arguments: &[&str]) -> String {
    let given = arguments.array_windows::<3>().filter(|[flag, ..]| matches!(*flag, "--arg" | "--argjson"));
    let longest_first = given.sorted_by_key(|[_, name, _]| std::cmp::Reverse(name.len()));
    longest_first.fold(script.to_owned(), |script, [_, name, value]| script.replace(&format!("${name}"), value))
}

fn last_key(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path).trim_start_matches('-')
}
