//! Launches that a shell script describes.

use super::config::{Entry, Row};
use super::{Launch, Target};
use crate::facts::Files;
use crate::policy::Policy;

/// The scripts that a row runs: its own first, then those that it is known to hand over to. Reads no contents.
pub fn locate(_entry: &Entry, _row: &Row, _files: Files, _policy: &Policy) -> Vec<String> {
    Vec::new()
}

/// The launches of a row: one for each group of concurrencies that run the same.
pub fn read_row(target: Target, _entry: &Entry, _row: &Row, _files: Files, _policy: &Policy) -> Vec<Launch> {
    vec![Launch::new(target)]
}

/// The launches of a script that no entry reaches. Nothing if `path` is not a launch script.
pub fn read_unreached(_path: &str, _files: Files, _policy: &Policy) -> Vec<Launch> {
    Vec::new()
}

impl crate::syntax::shell::Repository for Files<'_> {
    fn exists(&self, path: &str) -> bool {
        Files::exists(self, path)
    }

    fn read(&self, path: &str) -> Result<std::sync::Arc<str>, crate::syntax::Problem> {
        Files::read(self, path)
    }
}
