//! JSON values of flags, flattened into dotted keys. Parts of the text may be unknown.

use serde_json::Value as Json;

use crate::syntax::Value;

/// Surrounds the number of an unknown segment while the text is parsed. It is a private-use character.
const MARK: char = '\u{e000}';

pub(super) struct Object {
    pub leaves: Vec<(String, Value)>,
    /// Whether an unknown segment may hold more keys.
    pub open: bool,
}

/// `None` unless the value is a JSON object.
pub(super) fn flatten(value: &Value) -> Option<Object> {
    let text = value.text().trim();
    if !text.starts_with('{') {
        return None;
    }
    let masked =
        if value.known().is_some() { Masked { text: text.to_owned(), ..Masked::default() } } else { mask(text) };
    let Json::Object(root) = serde_json::from_str(&masked.text).ok()? else { return None };
    let mut object = Object { leaves: Vec::new(), open: masked.open };
    let mut pending: Vec<_> = root.into_iter().rev().collect();
    while let Some((key, json)) = pending.pop() {
        match json {
            _ if key.contains(MARK) => object.open = true,
            Json::Object(map) => {
                pending.extend(map.into_iter().rev().map(|(inner, json)| (format!("{key}.{inner}"), json)))
            }
            Json::String(text) => object.leaves.push((key, masked.restore(text))),
            other => object.leaves.push((key, masked.restore(other.to_string()))),
        }
    }
    Some(object)
}

#[derive(Default)]
struct Masked<'a> {
    text: String,
    segments: Vec<&'a str>,
    open: bool,
}

/// Turns each unknown segment into valid JSON: part of a string, a whole string, or nothing in the place of keys.
fn mask(text: &str) -> Masked<'_> {
    let mut masked = Masked::default();
    let (mut rest, mut quoted, mut escaped, mut lists) = (text, false, false, 0);
    while let Some(letter) = rest.chars().next() {
        let Some(segment) = unknown_at(rest) else {
            match letter {
                '"' if !escaped => quoted = !quoted,
                '[' if !quoted => lists += 1,
                ']' if !quoted => lists -= 1,
                _ => {}
            }
            escaped = letter == '\\' && !escaped;
            masked.text.push(letter);
            rest = &rest[letter.len_utf8()..];
            continue;
        };
        rest = &rest[segment.len()..];
        let mark = format!("{MARK}{}{MARK}", masked.segments.len());
        masked.segments.push(segment);
        let before = masked.text.trim_end();
        if quoted {
            masked.text.push_str(&mark);
        } else if before.ends_with(':') || lists > 0 {
            masked.text.push_str(&format!("\"{mark}\""));
        } else {
            masked.open = true;
            masked.text.truncate(before.trim_end_matches(',').len());
            rest = rest.trim_start().trim_start_matches(',');
            if !masked.text.ends_with('{') && rest.trim_start().starts_with('"') {
                masked.text.push(',');
            }
        }
    }
    masked
}

/// The `${...}` or `$(...)` with which `text` starts.
fn unknown_at(text: &str) -> Option<&str> {
    if !(text.starts_with("${") || text.starts_with("$(")) {
        return None;
    }
    let mut depth = 0;
    let end = text.char_indices().skip(1).find(|(_, letter)| {
        depth += i32::from(matches!(letter, '{' | '(')) - i32::from(matches!(letter, '}' | ')'));
        depth == 0
    })?;
    text.get(..=end.0)
}

impl Masked<'_> {
    fn restore(&self, text: String) -> Value {
        if self.segments.is_empty() || !text.contains(MARK) {
            return Value::Known(text);
        }
        let segment = |number: &str| self.segments.get(number.parse::<usize>().ok()?).copied();
        let pieces = text.split(MARK).enumerate();
        Value::Unknown(
            pieces.map(|(index, piece)| segment(piece).filter(|_| index % 2 == 1).unwrap_or(piece)).collect(),
        )
    }
}
