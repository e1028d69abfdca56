//! How serious a finding is. Rule data uses the same levels.

use serde::{Deserialize, Serialize};

/// Ordered from harmless to blocking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Note,
    Warn,
    Pending,
    Fail,
}
