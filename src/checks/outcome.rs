//! What a check found.
//!
//! Messages are plain text with `code spans`. Whatever came from a pull request goes through [`code`].

use std::fmt::Display;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

pub use crate::policy::Level;
use crate::syntax::text::shorten;
use crate::syntax::{Location, Problem};

const MAX_QUOTE_LEN: usize = 160;
const MAX_LIST_LEN: usize = 4;

/// Ordered from harmless to blocking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Na,
    Pass,
    Warn,
    Pending,
    Fail,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub status: Status,
    /// One line: the root cause, or the fact that settles it.
    pub summary: String,
    /// The worst first.
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub level: Level,
    /// What was found and what was expected. It holds no line numbers: an override is tied to what it quotes and counts.
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// Lines of files at the head.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Location>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<Table>,
    /// A block of text to copy, such as the lines to add to an upstream recipe.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
    /// The settings that it is about, where its message lists several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub settings: Vec<String>,
    /// The positions in the policy's `exceptions` of those that excuse it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exceptions: Vec<usize>,
}

/// A page on GitHub or a recipe site. The address is built by us, never copied from a comment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub text: String,
    pub url: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub headings: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<Link>,
}

impl Outcome {
    pub fn na(why: impl Into<String>) -> Self {
        Self { status: Status::Na, summary: why.into(), findings: Vec::new() }
    }

    pub fn pass(fact: impl Into<String>) -> Self {
        Self { status: Status::Pass, summary: fact.into(), findings: Vec::new() }
    }

    /// Adds findings. Equal messages become one, and the worst sets the status and the summary.
    pub fn with(mut self, findings: impl IntoIterator<Item = Finding>) -> Self {
        for finding in findings {
            match self.findings.iter_mut().find(|old| (old.level, &old.message) == (finding.level, &finding.message)) {
                Some(old) => old.evidence = old.evidence.iter().chain(&finding.evidence).unique().cloned().collect(),
                None => self.findings.push(finding),
            }
        }
        self.findings.sort_by_key(|finding| std::cmp::Reverse(finding.level));
        if let Some(worst) = self.findings.first()
            && let Some(status) = worst.level.status()
        {
            (self.status, self.summary) = (status, worst.message.clone());
        }
        self
    }
}

impl From<Finding> for Outcome {
    fn from(finding: Finding) -> Self {
        Self::pass(finding.message.clone()).with([finding])
    }
}

impl Level {
    fn status(self) -> Option<Status> {
        match self {
            Self::Note => None,
            Self::Warn => Some(Status::Warn),
            Self::Pending => Some(Status::Pending),
            Self::Fail => Some(Status::Fail),
        }
    }
}

impl Finding {
    pub fn new(level: Level, message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            level,
            message,
            fix: None,
            evidence: Vec::new(),
            links: Vec::new(),
            table: None,
            suggestion: None,
            settings: Vec::new(),
            exceptions: Vec::new(),
        }
    }

    pub fn fail(message: impl Into<String>) -> Self {
        Self::new(Level::Fail, message)
    }

    pub fn warn(message: impl Into<String>) -> Self {
        Self::new(Level::Warn, message)
    }

    pub fn note(message: impl Into<String>) -> Self {
        Self::new(Level::Note, message)
    }

    /// A file that could not be read.
    pub fn unreadable(level: Level, problem: &Problem) -> Self {
        Self::new(level, format!("could not read {}: {}", code(&problem.at.path), code(&problem.message)))
            .at(&problem.at)
    }

    pub fn is_among(&self, others: &[Finding]) -> bool {
        others.iter().any(|other| other.message == self.message)
    }

    /// The same as a note, if the merge base has it too.
    pub fn unless_among(self, before: &[Finding]) -> Self {
        if self.is_among(before) { self.already_on_main() } else { self }
    }

    pub fn already_on_main(self) -> Self {
        Self { level: Level::Note, message: format!("{}{}", super::inherited::PREFIX, self.message), fix: None, ..self }
    }

    pub fn at(mut self, location: &Location) -> Self {
        if !self.evidence.contains(location) {
            self.evidence.push(location.clone());
        }
        self
    }

    /// The remedy, which is kept as a sentence.
    pub fn fix(mut self, advice: impl Into<String>) -> Self {
        let advice = advice.into();
        let mut letters = advice.trim_end_matches('.').chars();
        self.fix = Some(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect());
        self
    }

    pub fn link(mut self, text: impl Into<String>, url: impl Into<String>) -> Self {
        self.links.push(Link { text: text.into(), url: url.into() });
        self
    }
}

/// Text from outside as a code span: one line, shortened, and unable to end the span.
pub fn code(text: impl Display) -> String {
    let text = text.to_string().replace('`', "'");
    let line = text
        .split(|letter: char| letter.is_whitespace() || letter.is_control())
        .filter(|word| !word.is_empty())
        .join(" ");
    format!("`{}`", if line.is_empty() { "(empty)".to_owned() } else { shorten(&line, MAX_QUOTE_LEN) })
}

/// The first few distinct items as code spans, and how many more there are.
pub fn code_list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let spans = items.into_iter().map(code).unique().collect_vec();
    let shown = spans.iter().take(MAX_LIST_LEN).join(", ");
    match spans.len().saturating_sub(MAX_LIST_LEN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
