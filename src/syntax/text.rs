//! Small operations on text that every layer needs.

/// Whether the whole of `text` matches `pattern`, in which only `*` is special: it stands for any run of characters.
pub fn wildcard_match(pattern: &str, text: &str) -> bool {
    // Rule lists are searched for every word of a script, and the letters at either end settle most of those searches.
    let differs = |wanted: Option<u8>, found| wanted != Some(b'*') && wanted != found;
    if differs(pattern.bytes().next(), text.bytes().next())
        || differs(pattern.bytes().next_back(), text.bytes().next_back())
    {
        return false;
    }
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(inner) = text.strip_prefix(first).and_then(|tail| tail.strip_suffix(last)) else { return false };
    middle.split('*').try_fold(inner, |tail, piece| tail.split_once(piece).map(|(_, after)| after)).is_some()
}

/// `text` cut to at most `limit` characters, ending in an ellipsis if anything was cut.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.len() <= limit || text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    text.chars().take(limit.saturating_sub(1)).chain(['…']).collect()
}

/// The line, counted from 1, that holds the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> u32 {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count() as u32
}

/// Whether the last parts of `path` are `name`. Whole trees are searched with this.
pub fn is_named(path: &str, name: &str) -> bool {
    let Some(start) = path.len().checked_sub(name.len()) else { return false };
    (start == 0 || path.as_bytes()[start - 1] == b'/') && path.ends_with(name)
}

/// Whether `text` holds `word` with no letter, digit or `_` on either side.
pub fn has_word(text: &str, word: &str) -> bool {
    let is_part = |letter: char| letter.is_alphanumeric() || letter == '_';
    let is_whole = |start: usize| !text[..start].ends_with(is_part) && !text[start + word.len()..].starts_with(is_part);
    text.match_indices(word).any(|(start, _)| is_whole(start))
}

/// Where the first `${NAME}` or `$(command)` stands. One that is never closed runs to the end.
pub fn unknown_segment(text: &str) -> Option<std::ops::Range<usize>> {
    let opens = |start: &usize| matches!(text.as_bytes().get(start + 1), Some(b'{' | b'('));
    let start = text.match_indices('$').map(|(start, _)| start).find(opens)?;
    let (open, close) = if text.as_bytes()[start + 1] == b'{' { (b'{', b'}') } else { (b'(', b')') };
    let mut depth = 0;
    let length = text.bytes().skip(start + 1).position(|byte| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        depth == 0
    });
    Some(start..length.map_or(text.len(), |length| start + length + 2))
}

pub fn has_unknown(text: &str) -> bool {
    text.contains("${") || text.contains("$(")
}

pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// `1 job`, `2 jobs`.
pub fn counted(count: usize, noun: &str) -> String {
    match (count, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) if !stem.ends_with(['a', 'e', 'o']) => format!("{count} {stem}ies"),
        _ if noun.ends_with("ch") || noun.ends_with('x') => format!("{count} {noun}es"),
        _ => format!("{count} {noun}s"),
    }
}

/// The first seven digits of a commit id.
pub fn short_sha(commit: &str) -> &str {
    commit.get(..7).unwrap_or(commit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_match_whole_texts() {
        assert!(wildcard_match("dsr1-*-sglang*", "dsr1-fp4-b200-sglang"));
        assert!(wildcard_match("*", ""));
        assert!(!wildcard_match("ab*ba", "aba"));
        assert!(!wildcard_match("glm5", "glm5.2"));
    }

    #[test]
    fn shortening_counts_characters() {
        assert_eq!(shorten("感谢感谢", 4), "感谢感谢");
        assert_eq!(shorten("感谢感谢", 3), "感谢…");
    }

    #[test]
    fn nouns_take_their_plural() {
        let shown = [(1, "entry"), (2, "entry"), (2, "key"), (0, "launch")].map(|(count, noun)| counted(count, noun));
        assert_eq!(shown, ["1 entry", "2 entries", "2 keys", "0 launches"]);
    }
}
