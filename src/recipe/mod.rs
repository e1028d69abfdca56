//! Upstream recipes, read into the same settings as our launches.

use serde::{Deserialize, Serialize};

use crate::facts::Files;

/// The recipes that a verdict compares with.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Library {}

/// Reads the recipes at `paths` of an upstream repository.
pub fn read(_files: Files, _paths: &[String]) -> Library {
    Library::default()
}
