//! Strings that remember their lines and may have unknown segments.
//!
//! An unknown segment is one private-use character, so that splitting, matching and parsing need no second kind of string.

use std::collections::BTreeMap;
use std::ops::Range;

use compact_str::CompactString;
use smallvec::SmallVec;

use super::position::Position;
use crate::syntax::Value;
use crate::syntax::text::shorten;

const FIRST_GAP: u32 = 0xF_0000;
const MAX_LABEL_CHARS: usize = 2000;

pub fn is_unknown_segment(character: char) -> bool {
    character as u32 >= FIRST_GAP
}

pub fn has_unknown_segment(text: &str) -> bool {
    // Whole scripts are asked this, and few have a character of four bytes.
    !text.is_ascii() && text.bytes().fold(0, u8::max) >= 0xF0 && text.chars().any(is_unknown_segment)
}

/// Outside text, with the characters that would be taken for unknown segments replaced.
pub fn without_segments(text: &str) -> String {
    if has_unknown_segment(text) { text.replace(is_unknown_segment, "\u{fffd}") } else { text.to_owned() }
}

/// Texts are equal when their characters are, wherever they came from. Most are short, and need no allocation.
#[derive(Debug, Default)]
pub struct Text {
    string: CompactString,
    /// The line that supplied the text from each byte offset on.
    origins: SmallVec<[(usize, Position); 1]>,
}

impl Text {
    pub fn new(string: impl Into<CompactString>, at: Position) -> Self {
        Self { string: string.into(), origins: SmallVec::from_buf([(0, at)]) }
    }

    /// Text that counts as supplied by whichever line uses it.
    pub fn unplaced(string: impl Into<CompactString>) -> Self {
        Self { string: string.into(), origins: SmallVec::new() }
    }

    /// Text as it is in a file, one line after another from `at`.
    pub fn from_source(source: &str, at: Position) -> Self {
        if !source.is_empty() && source.bytes().all(|byte| byte != b'\n') {
            return Self::new(source, at);
        }
        let mut text = Self::default();
        for (line, piece) in (at.line..).zip(source.split_inclusive('\n')) {
            text.push_str(piece, at.with_line(line));
        }
        text
    }

    pub fn as_str(&self) -> &str {
        &self.string
    }

    pub fn known(&self) -> Option<&str> {
        (!has_unknown_segment(&self.string)).then_some(self.as_str())
    }

    pub fn origin(&self, offset: usize) -> Option<Position> {
        let after = self.origins.partition_point(|(start, _)| *start <= offset);
        self.origins.get(after.saturating_sub(1)).map(|(_, at)| *at)
    }

    pub fn push_str(&mut self, string: &str, at: Position) {
        self.mark(self.string.len(), at);
        self.string.push_str(string);
    }

    /// `at` places `other` if it has no line of its own.
    pub fn push(&mut self, other: &Text, at: Position) {
        if self.origins.is_empty() && self.string.is_empty() && !other.origins.is_empty() {
            *self = other.clone();
            return;
        }
        if other.origins.is_empty() {
            self.mark(self.string.len(), at);
        }
        for (start, origin) in &other.origins {
            self.mark(self.string.len() + start, *origin);
        }
        self.string.push_str(&other.string);
    }

    fn mark(&mut self, offset: usize, at: Position) {
        if self.origins.last().is_some_and(|(start, _)| *start == offset) {
            self.origins.pop();
        }
        if self.origins.last().is_none_or(|(_, last)| *last != at) {
            self.origins.push((offset, at));
        }
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let later = self.origins.partition_point(|(start, _)| *start <= range.start);
        let inner = self.origins.iter().skip(later).take_while(|(start, _)| *start < range.end);
        let first = self.origin(range.start).map(|at| (0, at));
        let origins = first.into_iter().chain(inner.map(|(start, at)| (start - range.start, *at))).collect();
        Self { string: self.string.get(range).unwrap_or_default().into(), origins }
    }

    pub fn tail(&self, from: usize) -> Self {
        self.slice(from..self.string.len())
    }

    /// Other characters, derived from these and so from the same line.
    pub fn derive(&self, string: impl Into<CompactString>) -> Self {
        Self { string: string.into(), origins: self.origins.iter().take(1).copied().collect() }
    }

    pub fn join<'t>(texts: impl IntoIterator<Item = &'t Text>, separator: &str, at: Position) -> Self {
        let mut joined = Self::default();
        for (index, text) in texts.into_iter().enumerate() {
            if index > 0 {
                joined.string.push_str(separator);
            }
            joined.push(text, at);
        }
        joined
    }

    /// Each line with its newline.
    pub fn lines(&self) -> impl Iterator<Item = Text> {
        self.string.split_inclusive('\n').scan(0, |start, line| {
            *start += line.len();
            Some(self.slice(*start - line.len()..*start))
        })
    }

    /// Each run of characters with the line that supplied it.
    pub fn pieces(&self) -> impl Iterator<Item = (&str, Option<Position>)> {
        let later = || self.origins.iter().map(|(start, _)| *start).filter(|start| *start > 0);
        let ranges = [0].into_iter().chain(later()).zip(later().chain([self.string.len()]));
        ranges.map(|(start, end)| (self.string.get(start..end).unwrap_or_default(), self.origin(start)))
    }

    pub fn without_final_newlines(&self) -> Self {
        self.slice(0..self.string.trim_end_matches('\n').len())
    }
}

impl Clone for Text {
    fn clone(&self) -> Self {
        // The derived one would copy element by element.
        Self { string: self.string.clone(), origins: SmallVec::from_slice(&self.origins) }
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.string == other.string
    }
}

/// What is known of an unknown text.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Any,
    NotEmpty,
}

/// The unknown segments of one evaluation, each with the code that it stands for.
#[derive(Default)]
pub struct UnknownSegments {
    labels: Vec<(String, Content)>,
    variables: BTreeMap<String, char>,
}

impl UnknownSegments {
    pub fn open(&mut self, label: &str, content: Content) -> char {
        let segment = char::from_u32(FIRST_GAP + self.labels.len() as u32).unwrap_or(char::MAX);
        self.labels.push((shorten(&self.render(label), MAX_LABEL_CHARS), content));
        segment
    }

    pub fn text(&mut self, label: &str, content: Content) -> Text {
        Text::unplaced(String::from(self.open(label, content)))
    }

    /// The same unknown segment for each use of a variable that comes from outside.
    pub fn of_variable(&mut self, name: &str) -> Text {
        let known = self.variables.get(name).copied();
        let segment = known.unwrap_or_else(|| self.open(&format!("${{{name}}}"), Content::Any));
        self.variables.insert(name.to_owned(), segment);
        Text::unplaced(String::from(segment))
    }

    pub fn exhausted(&self) -> bool {
        self.labels.len() as u32 > char::MAX as u32 - FIRST_GAP
    }

    fn label(&self, segment: char) -> Option<&(String, Content)> {
        self.labels.get((segment as u32).checked_sub(FIRST_GAP)? as usize)
    }

    pub fn is_empty(&self, text: &str) -> Option<bool> {
        let may_vanish = |character| self.label(character).is_some_and(|(_, content)| *content == Content::Any);
        if text.chars().all(may_vanish) { text.is_empty().then_some(true) } else { Some(false) }
    }

    pub fn render(&self, text: &str) -> String {
        if !has_unknown_segment(text) {
            return text.to_owned();
        }
        let mut rendered = String::with_capacity(text.len());
        for character in text.chars() {
            match self.label(character) {
                Some((label, _)) if rendered.len() < super::limits::TEXT_BYTES => rendered.push_str(label),
                Some(_) => rendered.push('…'),
                None => rendered.push(character),
            }
        }
        rendered
    }

    pub fn value(&self, text: &str) -> Value {
        if has_unknown_segment(text) { Value::Unknown(self.render(text)) } else { Value::Known(text.to_owned()) }
    }
}
