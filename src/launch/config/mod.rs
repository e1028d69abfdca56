//! Master configs and the changelog.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Scenario, Settings};
use crate::syntax::Location;

/// One entry of a master config.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub key: String,
    pub at: Location,
    pub image: String,
    pub model: String,
    pub model_prefix: String,
    pub precision: String,
    pub framework: String,
    /// The runner label, such as `cluster:b200-dgxc`.
    pub runner: String,
    /// The SKU, such as `b200`.
    pub hardware: String,
    pub multinode: bool,
    pub disagg: bool,
    /// Every scalar of the entry, by its own key, with its line.
    pub fields: Settings,
    pub rows: Vec<Row>,
}

/// One row of a search space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub at: Location,
    pub scenario: Scenario,
    pub concurrencies: Vec<u64>,
    /// Every scalar of the row and of its scenario: `tp`, `spec-decoding`, `prefill.num-worker`.
    pub fields: Settings,
    /// `additional-settings`, by the worker (`prefill`, `decode`) that lists them.
    pub additional_settings: BTreeMap<String, Settings>,
}
