//! Flags and variables in normal form.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::syntax::{Location, Value};

/// A flag is named without dashes, by its canonical spelling, with JSON flattened into dotted keys:
/// `speculative-config.method`. A bare flag is `true` and `--no-x` is `x` = `false`. A variable keeps its name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Setting {
    pub name: String,
    pub value: Value,
    pub at: Location,
    /// The line that supplied a flag's value, if not the flag's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value_at: Option<Location>,
}

/// At most one setting for each name, in the order first given. Copies share their memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Settings(Arc<Vec<Setting>>);

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.value)
    }
}

impl Setting {
    pub fn new(name: impl Into<String>, value: Value, at: Location) -> Self {
        Self { name: name.into(), value, at, value_at: None }
    }

    pub fn known(name: impl Into<String>, value: impl Into<String>, at: Location) -> Self {
        Self::new(name, Value::Known(value.into()), at)
    }

    /// The line that supplied the value.
    pub fn value_line(&self) -> &Location {
        self.value_at.as_ref().unwrap_or(&self.at)
    }

    /// The value as a switch, in any of the spellings that YAML, Python and shell scripts use.
    pub fn switch(&self) -> Option<bool> {
        match self.value.known()?.to_ascii_lowercase().as_str() {
            "true" | "1" | "yes" | "on" => Some(true),
            "false" | "0" | "no" | "off" => Some(false),
            _ => None,
        }
    }
}

impl Settings {
    /// The last value given wins.
    pub fn set(&mut self, setting: Setting) {
        let all = Arc::make_mut(&mut self.0);
        match all.iter_mut().find(|old| old.name == setting.name) {
            Some(old) => *old = setting,
            None => all.push(setting),
        }
    }

    pub fn get(&self, name: &str) -> Option<&Setting> {
        self.0.iter().find(|setting| setting.name == name)
    }

    pub fn known(&self, name: &str) -> Option<&str> {
        self.get(name)?.value.known()
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        self.known(name)?.parse().ok()
    }

    pub fn switch(&self, name: &str) -> Option<bool> {
        self.get(name)?.switch()
    }

    /// The names and values, whatever their order and lines: equal for settings that mean the same.
    pub fn values(&self) -> BTreeMap<&str, &Value> {
        self.0.iter().map(|setting| (setting.name.as_str(), &setting.value)).collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Setting> {
        self.0.iter()
    }
}

impl FromIterator<Setting> for Settings {
    fn from_iter<I: IntoIterator<Item = Setting>>(settings: I) -> Self {
        let mut all = Self::default();
        settings.into_iter().for_each(|setting| all.set(setting));
        all
    }
}
