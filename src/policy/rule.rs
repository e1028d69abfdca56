//! A maintainer's own rule: a flag, variable or value that launches must not have, or must have.

use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Severity;

/// One of `ban` and `require`. Each scope that is given must match; `*` stands for any text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rule {
    /// What no launch may have: `--flag`, `--flag value`, `VARIABLE` or `VARIABLE=value`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub ban: String,
    /// What every launch must have, written like `ban`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub require: String,
    /// Why, or what to do instead. It is shown with the finding.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// Only these engines, wrapped or not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("items" = {"type": "string", "enum": ["vllm", "sglang", "trtllm", "atom"]}))]
    pub engine: Vec<String>,
    /// Only these model prefixes or checkpoints.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub model: Vec<String>,
    /// Only these SKUs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hardware: Vec<String>,
    /// Only these scenarios: `agentic`, `fixed-length`, or lengths such as `8k1k`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scenario: Vec<String>,
    /// What a breach counts as. By default it fails.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Severity")]
    pub severity: Option<Severity>,
}

/// What a rule bans or requires, as it was typed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subject<'a> {
    pub is_variable: bool,
    pub name: &'a str,
    pub value: Option<&'a str>,
}

static SUBJECT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?<sign>--?|\$|)(?<name>[A-Za-z_*][A-Za-z0-9_.*-]*)(?:(?: *= *|: +| +)(?<value>[^ ].*))?$")
        .expect("a valid pattern")
});

impl Rule {
    /// The text of `ban` or `require`.
    pub fn typed(&self) -> &str {
        if self.ban.is_empty() { &self.require } else { &self.ban }
    }

    /// `None` unless the rule names exactly one flag or variable.
    pub fn subject(&self) -> Option<Subject<'_>> {
        Subject::parse(self.typed())
    }
}

impl<'a> Subject<'a> {
    pub fn parse(typed: &'a str) -> Option<Self> {
        let parts = SUBJECT.captures(typed.trim())?;
        let name = parts.name("name")?.as_str();
        let is_variable = match parts.name("sign")?.as_str() {
            "" => !name.contains(|letter: char| letter.is_lowercase()),
            sign => sign == "$",
        };
        let value = parts.name("value").map(|value| value.as_str());
        let second_flag = value.is_some_and(|value| value.split(' ').any(|word| word.starts_with("--")));
        (!second_flag).then_some(Subject { is_variable, name, value: value.map(unquoted) })
    }
}

fn unquoted(value: &str) -> &str {
    ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(value)
}
