//! Regular expressions in rule data.

use std::ops::Deref;
use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};
use serde::Deserialize;

/// It ignores case unless told otherwise, knows only ASCII's letters and digits, and is compiled when first used.
#[derive(Deserialize)]
#[serde(from = "String")]
pub struct Pattern<const IGNORES_CASE: bool = true> {
    source: String,
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub fn new(source: &str) -> Self {
        source.to_owned().into()
    }
}

impl<const IGNORES_CASE: bool> From<String> for Pattern<IGNORES_CASE> {
    fn from(source: String) -> Self {
        // Unicode's classes take a millisecond each to compile, and its word boundaries slow every search.
        let ascii = [(r"\b", r"(?-u:\b)"), (r"\w", "[0-9A-Za-z_]"), (r"\d", "[0-9]")];
        let source = ascii.iter().fold(source, |source, (class, narrow)| source.replace(class, narrow));
        Self { source, compiled: OnceLock::new() }
    }
}

impl<const IGNORES_CASE: bool> Deref for Pattern<IGNORES_CASE> {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        let compile = || RegexBuilder::new(&self.source).case_insensitive(IGNORES_CASE).build();
        self.compiled.get_or_init(|| compile().expect("built-in patterns are valid"))
    }
}
