//! A standing exception: findings that the maintainers have accepted, with a reason and an end date.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::suggest::{or_else_listed, quoted};
use super::values::ValueError;
use super::{CHECKS, Check, CheckId, Subject};

/// It turns a failure into a warning, and a warning into a note. `check` and `reason` are required; the rest narrow it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Exception {
    /// The check's id.
    pub check: String,
    /// Only these config keys. `*` stands for any text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub config: Vec<String>,
    /// Only these settings: `--flag`, `--flag value`, `VARIABLE` or `VARIABLE=value`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub setting: Vec<String>,
    /// Only findings whose message has all of these, such as a file's name or a value.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mentions: Vec<String>,
    /// The last day on which it applies, as YYYY-MM-DD.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub until: String,
    /// Why. It is shown with each finding that it excuses.
    pub reason: String,
}

impl Exception {
    pub fn is_for(&self, id: CheckId) -> bool {
        self.check == id.as_str()
    }

    pub fn last_day(&self) -> Option<Date> {
        self.until.trim().parse().ok()
    }

    pub fn has_ended(&self, today: Date) -> bool {
        self.last_day().is_some_and(|last| last < today)
    }

    pub(super) fn errors(&self, key: &str) -> Vec<ValueError> {
        let mut errors = Vec::new();
        let required = [("check", &self.check), ("reason", &self.reason)];
        for (name, _) in required.iter().filter(|(_, value)| value.is_empty()) {
            errors.push((key.to_owned(), format!("an exception needs {}", quoted(name))));
        }
        let ids: Vec<_> = CHECKS.iter().map(|check| check.id.as_str()).collect();
        if !self.check.is_empty() && !ids.contains(&self.check.as_str()) {
            let by_number = Check::named(&self.check).map(|check| format!("use its id, {}", quoted(check.id.as_str())));
            let hint = by_number.unwrap_or_else(|| or_else_listed(&self.check, &ids));
            errors.push((format!("{key}.check"), format!("unknown check {}; {hint}", quoted(&self.check))));
        }
        if !self.until.is_empty() && self.last_day().is_none() {
            let message = format!("\"until\" must be a date such as 2026-09-01, but is {}", quoted(&self.until));
            errors.push((format!("{key}.until"), message));
        }
        for typed in self.setting.iter().filter(|typed| Subject::parse(typed).is_none()) {
            let forms = "write --flag, --flag value, VARIABLE or VARIABLE=value, or a list of those";
            errors.push((format!("{key}.setting"), format!("{} is not one flag or variable; {forms}", quoted(typed))));
        }
        errors
    }
}
