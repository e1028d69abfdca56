//! The words that one word of a script becomes.

use std::mem;

use super::glob;
use super::position::Position;
use super::text::Text;

pub const DEFAULT_IFS: &str = " \t\n";

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Arguments, split where an expansion is not quoted.
    Words,
    Whole,
    /// What is quoted loses its meaning in the pattern.
    Glob,
    Regex,
}

pub struct Fields {
    pub purpose: Purpose,
    done: Vec<Text>,
    current: Text,
    /// Whether there is a word, be it empty.
    started: bool,
    pub bytes: usize,
}

impl Fields {
    pub fn new(purpose: Purpose) -> Self {
        Self { purpose, done: Vec::new(), current: Text::default(), started: false, bytes: 0 }
    }

    pub fn push(&mut self, text: &Text, at: Position) {
        self.started = true;
        self.bytes += text.as_str().len();
        self.current.push(text, at);
    }

    pub fn push_quoted(&mut self, text: &Text, at: Position) {
        match self.purpose {
            Purpose::Words | Purpose::Whole => self.push(text, at),
            Purpose::Glob => self.push(&text.derive(glob::escape(text.as_str())), at),
            Purpose::Regex => self.push(&text.derive(regex::escape(text.as_str())), at),
        }
    }

    pub fn push_split(&mut self, text: &Text, separators: &str, at: Position) {
        let (mut start, mut after_blank) = (0, false);
        for (offset, separator) in text.as_str().match_indices(|character| separators.contains(character)) {
            if offset > start {
                self.push(&text.slice(start..offset), at);
                after_blank = false;
            }
            // Blanks around another separator belong to it.
            let blank = DEFAULT_IFS.contains(separator);
            let ends_word = self.started;
            self.started |= !blank && !after_blank;
            self.end_word();
            after_blank = blank && (ends_word || after_blank);
            start = offset + separator.len();
        }
        if start < text.as_str().len() {
            self.push(&text.tail(start), at);
        }
    }

    pub fn end_word(&mut self) {
        if mem::take(&mut self.started) {
            self.done.push(mem::take(&mut self.current));
        }
    }

    pub fn into_words(self) -> impl Iterator<Item = Text> {
        self.done.into_iter().chain(self.started.then_some(self.current))
    }

    pub fn into_text(self) -> Text {
        self.current
    }
}
