//! What `${name#pattern}` and its kind do to a text.

use brush_parser::word::SubstringMatchKind;

use super::glob::Glob;
use super::position::Position;
use super::text::{Text, has_unknown_segment};
use super::{limits, printf};

pub enum Edit {
    RemovePrefix {
        glob: Glob,
        longest: bool,
    },
    RemoveSuffix {
        glob: Glob,
        longest: bool,
    },
    Replace {
        glob: Glob,
        with: Text,
        kind: SubstringMatchKind,
    },
    /// With the number of characters to change.
    Upper(usize),
    Lower(usize),
    Quote,
}

impl Edit {
    /// Units of work for a text of this length.
    pub fn cost(&self, bytes: usize) -> usize {
        let per_byte = if let Self::Replace { with, .. } = self { with.as_str().len() + 8 } else { 1 };
        bytes.saturating_mul(per_byte) / limits::BYTES_PER_UNIT
    }

    /// `None` where the result depends on what an unknown segment holds.
    pub fn apply(&self, text: &Text, at: Position) -> Option<Text> {
        let string = text.as_str();
        match self {
            Self::RemovePrefix { glob, longest } => {
                let length = pick(glob, glob.prefixes(string), *longest, string)?;
                let (removed, kept) = string.split_at_checked(length)?;
                (length == 0 || !has_unknown_segment(if *longest { kept } else { removed })).then(|| text.tail(length))
            }
            Self::RemoveSuffix { glob, longest } => {
                let length = pick(glob, glob.suffixes(string), *longest, string)?;
                let (kept, removed) = string.split_at_checked(string.len() - length)?;
                (length == 0 || !has_unknown_segment(if *longest { kept } else { removed }))
                    .then(|| text.slice(0..kept.len()))
            }
            Self::Replace { glob, with, kind }
                if glob.is_exact() && !string.chars().all(super::text::is_unknown_segment) || string.is_empty() =>
            {
                Some(replace(text, glob, with, kind, at))
            }
            Self::Replace { .. } => None,
            Self::Upper(count) => recase(text, *count, char::to_ascii_uppercase),
            Self::Lower(count) => recase(text, *count, char::to_ascii_lowercase),
            Self::Quote => Some(text.derive(printf::quote(string))),
        }
    }
}

/// The length to remove. That nothing matches is only sure where nothing is unknown.
fn pick(glob: &Glob, lengths: Vec<usize>, longest: bool, text: &str) -> Option<usize> {
    let length = if longest { lengths.last() } else { lengths.first() };
    length.copied().or_else(|| (glob.is_exact() && !has_unknown_segment(text)).then_some(0))
}

/// Unknown segments stay as they are, so that the known flags around them survive.
fn replace(text: &Text, glob: &Glob, with: &Text, kind: &SubstringMatchKind, at: Position) -> Text {
    let string = text.as_str();
    let longest_from = |start: usize| Some(start..start + glob.prefixes(string.get(start..)?).pop()?);
    let search = |from: usize| (from..string.len()).filter_map(longest_from).find(|found| !found.is_empty());
    let mut next = match kind {
        SubstringMatchKind::Prefix => longest_from(0),
        SubstringMatchKind::Suffix => glob.suffixes(string).pop().map(|length| string.len() - length..string.len()),
        SubstringMatchKind::FirstOccurrence | SubstringMatchKind::Anywhere => search(0),
    };
    let (mut result, mut copied) = (Text::default(), 0);
    while let Some(found) = next {
        result.push(&text.slice(copied..found.start), at);
        result.push(with, at);
        copied = found.end;
        next = matches!(kind, SubstringMatchKind::Anywhere).then(|| search(copied)).flatten();
    }
    result.push(&text.tail(copied), at);
    result
}

fn recase(text: &Text, count: usize, change: fn(&char) -> char) -> Option<Text> {
    let characters = text.known()?.chars().enumerate();
    Some(text.derive(characters.map(|(index, c)| if index < count { change(&c) } else { c }).collect::<String>()))
}
