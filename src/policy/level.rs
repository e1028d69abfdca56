//! How serious a finding is. Rule data uses the same levels.

use serde::{Deserialize, Serialize};

use super::Severity;

/// Ordered from harmless to blocking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Note,
    Warn,
    Pending,
    Fail,
}

impl Level {
    /// The level that a setting of the policy asks for. `None` if the setting is off.
    pub fn of(severity: Severity) -> Option<Self> {
        match severity {
            Severity::Fail => Some(Self::Fail),
            Severity::Warn => Some(Self::Warn),
            Severity::Off => None,
        }
    }
}
