//! The placeholders for what Python is started with, and filling them in.

use itertools::Itertools;

use crate::syntax::text::unknown_segment;

const ARGUMENT: &str = "__argv_";
/// Any word that is no option.
pub(super) const OPERAND: &str = "${__argv_operand}";
pub(super) const OWN_FILE: &str = "${__argv_0}";
const MAX_ALTERNATIVES: usize = 32;

/// An argument by its position, or the value of an option such as `--out`.
pub(super) fn argument(which: impl std::fmt::Display) -> String {
    format!("${{{ARGUMENT}{which}}}")
}

#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    /// `sys.argv`, or `None` if nothing is known to start the code.
    pub arguments: Option<&'a [&'a str]>,
    pub variable: &'a dyn Fn(&str) -> Option<&'a str>,
}

impl<'a> Inputs<'a> {
    /// The texts that `template` can be. There are none if it starts with an argument that was not given.
    pub fn fill(&self, template: &str) -> Vec<String> {
        let (mut texts, mut rest) = (vec![String::new()], template);
        while let Some(range) = unknown_segment(rest) {
            let (before, segment) = (&rest[..range.start], &rest[range.clone()]);
            let values = match self.values(segment) {
                Some(values) if !values.is_empty() || template.starts_with(segment) => values,
                _ => vec![segment],
            };
            let pairs = texts.iter().cartesian_product(values).take(MAX_ALTERNATIVES);
            texts = pairs.map(|(text, value)| format!("{text}{before}{value}")).collect();
            rest = &rest[range.end..];
        }
        texts.into_iter().map(|text| text + rest).collect()
    }

    fn values(&self, segment: &str) -> Option<Vec<&'a str>> {
        let name = segment.strip_prefix("${")?.strip_suffix('}')?;
        let Some(which) = name.strip_prefix(ARGUMENT) else { return Some(vec![(self.variable)(name)?]) };
        let words = self.arguments?;
        if let Ok(position) = which.parse::<usize>() {
            return Some(words.get(position).copied().into_iter().collect());
        }
        let value = |(before, word): (&&str, &&'a str)| match segment {
            OPERAND => (!word.starts_with('-')).then_some(*word),
            _ if *before == which => Some(*word),
            _ => word.strip_prefix(which)?.strip_prefix('='),
        };
        Some(words.iter().tuple_windows().filter_map(value).collect())
    }
}
