//! Where a value came from, and how much of it is known.

use std::fmt;
use std::sync::{Arc, LazyLock};

use quick_cache::sync::Cache;
use serde::{Deserialize, Deserializer, Serialize};

/// A line of a file. The path is relative to the repository root, and lines count from 1.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Location {
    #[serde(deserialize_with = "shared_path")]
    pub path: Arc<str>,
    pub line: u32,
}

/// An analysis repeats a few hundred paths in hundreds of thousands of locations.
fn shared_path<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<str>, D::Error> {
    static PATHS: LazyLock<Cache<Arc<str>, Arc<str>>> = LazyLock::new(|| Cache::new(1024));
    let path = Arc::<str>::deserialize(deserializer)?;
    PATHS.get_or_insert_with(&path, || Ok(path.clone()))
}

impl Location {
    pub fn new(path: impl Into<Arc<str>>, line: u32) -> Self {
        Self { path: path.into(), line }
    }

    pub fn with_line(&self, line: u32) -> Self {
        Self { path: self.path.clone(), line }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.path, self.line)
    }
}

/// Why a file, or a part of one, could not be read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, thiserror::Error)]
#[error("{at}: {message}")]
pub struct Problem {
    pub at: Location,
    pub message: String,
}

impl Problem {
    pub fn new(at: Location, message: impl Into<String>) -> Self {
        Self { at, message: message.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Value {
    Known(String),
    /// The text as far as static analysis can tell, with `${NAME}` or `$(command)` standing in each unknown segment.
    Unknown(String),
}

impl Value {
    pub fn known(&self) -> Option<&str> {
        match self {
            Self::Known(text) => Some(text),
            Self::Unknown(_) => None,
        }
    }

    /// The text, unknown segments included.
    pub fn text(&self) -> &str {
        let (Self::Known(text) | Self::Unknown(text)) = self;
        text
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}

/// One argument of a command, with the line that supplied its text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Word {
    pub value: Value,
    pub at: Location,
}

impl Word {
    pub fn known(text: impl Into<String>, at: Location) -> Self {
        Self { value: Value::Known(text.into()), at }
    }

    pub fn text(&self) -> &str {
        self.value.text()
    }
}
