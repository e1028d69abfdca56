//! Shell patterns, on text that may have unknown segments.

use super::text::{has_unknown_segment, is_unknown_segment};

#[derive(Clone)]
enum Token {
    Literal(char),
    Any,
    Star,
    Class { negated: bool, members: Vec<Member> },
}

#[derive(Clone)]
enum Member {
    Range(char, char),
    Named(fn(&char) -> bool),
}

#[derive(Clone)]
pub struct Glob {
    tokens: Vec<Token>,
    /// False for `@(a|b)` and its kind.
    understood: bool,
}

fn is_special(character: char) -> bool {
    matches!(character, '\\' | '*' | '?' | '[' | ']' | '(' | ')')
}

/// Whether a pattern matches only itself.
pub fn is_literal(pattern: &str) -> bool {
    !pattern.bytes().any(|byte| is_special(byte.into()))
}

pub fn escape(text: &str) -> String {
    if is_literal(text) {
        return text.to_owned();
    }
    text.chars().flat_map(|c| is_special(c).then_some('\\').into_iter().chain([c])).collect()
}

impl Glob {
    pub fn new(pattern: &str) -> Self {
        let (mut tokens, mut understood, mut rest) = (Vec::new(), true, pattern.chars());
        while let Some(character) = rest.next() {
            tokens.push(match character {
                '\\' => Token::Literal(rest.next().unwrap_or('\\')),
                '*' => Token::Star,
                '?' => Token::Any,
                '[' if let Some((class, after)) = class(rest.as_str()) => {
                    rest = after.chars();
                    class
                }
                other => Token::Literal(other),
            });
            understood &= !("@+!*?".contains(character) && rest.as_str().starts_with('('));
        }
        Self { tokens, understood }
    }

    /// Whether it says the same of every text without unknown segments, whatever its own unknown segments hold.
    pub fn is_exact(&self) -> bool {
        self.understood && !self.tokens.iter().any(|token| matches!(token, Token::Literal(c) if is_unknown_segment(*c)))
    }

    pub fn matches(&self, text: &str) -> Option<bool> {
        if !self.understood {
            return None;
        }
        if self.prefixes(text).last() == Some(&text.len()) {
            return Some(true);
        }
        if (has_unknown_segment(text) || !self.is_exact()) && self.may_match(text) { None } else { Some(false) }
    }

    /// The lengths of the prefixes of `text` that surely match, shortest first.
    pub fn prefixes(&self, text: &str) -> Vec<usize> {
        matching_lengths(&self.tokens, text.chars(), false)
    }

    pub fn suffixes(&self, text: &str) -> Vec<usize> {
        let reversed: Vec<Token> = self.tokens.iter().rev().cloned().collect();
        matching_lengths(&reversed, text.chars().rev(), false)
    }

    fn may_match(&self, text: &str) -> bool {
        let widen = |token: &Token| match token {
            Token::Literal(character) if is_unknown_segment(*character) => Token::Star,
            other => other.clone(),
        };
        let tokens: Vec<Token> = self.tokens.iter().map(widen).collect();
        matching_lengths(&tokens, text.chars(), true).last() == Some(&text.len())
    }
}

/// Follows every way through the pattern at once, so that no pattern takes more than a product of lengths.
fn matching_lengths(tokens: &[Token], text: impl Iterator<Item = char>, gaps_match: bool) -> Vec<usize> {
    let enter = |states: &mut Vec<usize>, mut state: usize| {
        while states.last().is_none_or(|last| *last < state) {
            states.push(state);
            state += usize::from(matches!(tokens.get(state), Some(Token::Star)));
        }
    };
    let (mut states, mut lengths, mut length) = (Vec::new(), Vec::new(), 0);
    let mut next = Vec::new();
    enter(&mut states, 0);
    lengths.extend(states.contains(&tokens.len()).then_some(0));
    for character in text {
        let Some(first) = states.first().copied() else { break };
        if gaps_match && is_unknown_segment(character) {
            next.extend(first..=tokens.len());
        }
        for state in states.drain(..) {
            match tokens.get(state) {
                Some(Token::Star) => enter(&mut next, state),
                Some(token) if token.accepts(character) => enter(&mut next, state + 1),
                _ => {}
            }
        }
        std::mem::swap(&mut states, &mut next);
        length += character.len_utf8();
        lengths.extend((states.last() == Some(&tokens.len())).then_some(length));
    }
    lengths
}

impl Token {
    fn accepts(&self, character: char) -> bool {
        match self {
            Self::Literal(own) => *own == character,
            _ if is_unknown_segment(character) => false,
            Self::Any | Self::Star => true,
            Self::Class { negated, members } => {
                let holds = |member: &Member| match member {
                    Member::Range(low, high) => (low..=high).contains(&&character),
                    Member::Named(test) => test(&character),
                };
                members.iter().any(holds) != *negated
            }
        }
    }
}

/// The bracket expression that follows a `[`, and the rest of the pattern.
fn class(pattern: &str) -> Option<(Token, &str)> {
    let positive = pattern.strip_prefix(['!', '^']);
    let (mut rest, mut members) = (positive.unwrap_or(pattern).chars(), Vec::new());
    loop {
        if let Some((name, after)) = rest.as_str().strip_prefix("[:").and_then(|named| named.split_once(":]")) {
            members.push(Member::Named(named_class(name)?));
            rest = after.chars();
            continue;
        }
        let low = match rest.next()? {
            ']' if !members.is_empty() => {
                return Some((Token::Class { negated: positive.is_some(), members }, rest.as_str()));
            }
            '\\' => rest.next()?,
            other => other,
        };
        let is_range = rest.as_str().starts_with('-') && !rest.as_str().starts_with("-]");
        members.push(Member::Range(low, if is_range { rest.nth(1)? } else { low }));
    }
}

pub fn named_class(name: &str) -> Option<fn(&char) -> bool> {
    Some(match name {
        "space" => char::is_ascii_whitespace,
        "blank" => |character| matches!(character, ' ' | '\t'),
        "digit" => char::is_ascii_digit,
        "xdigit" => char::is_ascii_hexdigit,
        "alpha" => char::is_ascii_alphabetic,
        "alnum" => char::is_ascii_alphanumeric,
        "upper" => char::is_ascii_uppercase,
        "lower" => char::is_ascii_lowercase,
        "punct" => char::is_ascii_punctuation,
        _ => return None,
    })
}
