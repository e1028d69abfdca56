//! Launches that an srt-slurm recipe describes.

use super::Launch;
use super::config::{Entry, Row};
use crate::facts::Files;
use crate::policy::Policy;

pub fn describes(_entry: &Entry, row: &Row) -> bool {
    row.fields.get("srt-recipe").is_some()
        || row.additional_settings.values().any(|set| set.get("CONFIG_FILE").is_some())
}

pub fn locate(_entry: &Entry, _row: &Row, _files: Files, _policy: &Policy) -> Vec<String> {
    Vec::new()
}

pub struct Reader;

impl Reader {
    pub fn new(_files: Files, _policy: &Policy) -> Self {
        Self
    }

    pub fn read_row(&self, entry: &Entry, row: &Row) -> Vec<Launch> {
        vec![Launch::new(entry.target(row))]
    }
}
