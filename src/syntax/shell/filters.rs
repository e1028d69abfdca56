//! The plain uses of the text filters with which scripts build their flags.

use itertools::Itertools;

use super::condition::regex;
use super::text::{Text, is_unknown_segment};
use super::{glob, limits, printf};

pub const NAMES: [&str; 10] = ["sed", "tr", "sort", "uniq", "head", "tail", "paste", "cut", "wc", "xargs"];

/// What the filter prints. `None` for a use that is not understood, or input that is not known.
pub fn run(name: &str, words: &[&str], input: &Text) -> Option<Text> {
    if let ("sed", [options @ .., script]) = (name, words) {
        let understood = options.iter().all(|option| matches!(*option, "-E" | "-r" | "-e"));
        return substitute(script, options.iter().any(|option| *option != "-e"), input).filter(|_| understood);
    }
    let text = input.known()?;
    let (mut lines, options): (Vec<&str>, String) = (text.lines().collect(), words.concat());
    let count = || options.trim_start_matches(['-', 'n']).parse::<usize>().ok();
    let line = |line: String| Some(input.derive(line + "\n"));
    match (name, words) {
        ("tr", ["-d", set]) => return Some(input.derive(text.replace(characters(set)?.as_slice(), ""))),
        ("tr", [from, to]) if !from.starts_with('-') || *from == "-" => {
            let (from, to) = (characters(from)?, characters(to)?);
            let translate =
                |c| from.iter().position(|old| *old == c).and_then(|at| to.get(at).or(to.last())).map_or(c, |new| *new);
            return Some(input.derive(text.chars().map(translate).collect::<String>()));
        }
        ("sort", _) if options.chars().all(|letter| "-nur".contains(letter)) => {
            let number = |line: &str| line.trim().parse::<i64>().ok().filter(|_| options.contains('n'));
            lines.sort_by_key(|line| (number(line), *line));
            if options.contains('u') {
                lines.dedup();
            }
            if options.contains('r') {
                lines.reverse();
            }
        }
        ("uniq", []) => lines.dedup(),
        ("head", _) => lines.truncate(count()?),
        ("tail", _) if !options.contains('+') => lines = lines.split_off(lines.len().saturating_sub(count()?)),
        ("paste", _) => {
            let separator = options.strip_prefix("-sd").or_else(|| options.strip_prefix("-s-d"))?.chars().next()?;
            return line(lines.join(&separator.to_string()));
        }
        ("cut", _) => {
            let (separator, field) = options.strip_prefix("-d")?.rsplit_once("-f")?;
            let index = field.parse::<usize>().ok()?.checked_sub(1)?;
            for line in lines.iter_mut().filter(|line| line.contains(separator)) {
                *line = line.split(separator).nth(index).unwrap_or_default();
            }
        }
        ("wc", ["-l"]) => return line(text.matches('\n').count().to_string()),
        ("wc", ["-w"]) => return line(text.split_whitespace().count().to_string()),
        ("xargs", []) => return line(text.split_whitespace().join(" ")),
        _ => return None,
    }
    Some(input.derive(lines.iter().flat_map(|line| [line, "\n"]).collect::<String>()))
}

/// A set of `tr`, spelled out.
fn characters(set: &str) -> Option<Vec<char>> {
    if let Some(name) = set.strip_prefix("[:").and_then(|name| name.strip_suffix(":]")) {
        return Some(('\0'..='\x7f').filter(glob::named_class(name)?).collect());
    }
    let plain: Vec<char> = printf::unescape(set).chars().collect();
    Some(match plain[..] {
        [low, '-', high] if high.is_ascii() => (low..=high).collect(),
        _ => plain,
    })
}

/// One `s` command of `sed`. Lines that it leaves alone keep their origins.
pub fn substitute(script: &str, extended: bool, input: &Text) -> Option<Text> {
    let mut rest = script.strip_prefix('s')?.chars();
    let delimiter = rest.next()?;
    let (pattern, replacement, flags) = rest.as_str().split(delimiter).collect_tuple()?;
    let all_unknown = input.known().is_none() && input.as_str().trim().chars().all(is_unknown_segment);
    if all_unknown || !matches!(flags, "" | "g") || input.as_str().len() * replacement.len() > 16 * limits::TEXT_BYTES {
        return None;
    }
    let regex = regex(&if extended { pattern.to_owned() } else { to_extended(pattern) })?;
    let replacement = to_template(replacement);
    let edit = |line: Text| {
        let (content, end) = line.as_str().split_at(line.as_str().trim_end_matches('\n').len());
        let edited = regex.replacen(content, usize::from(flags.is_empty()), &replacement);
        if edited == content { line } else { line.derive(edited.into_owned() + end) }
    };
    let lines: Vec<Text> = input.lines().map(edit).collect();
    Some(input.origin(0).map_or_else(Text::default, |at| Text::join(&lines, "", at)))
}

/// In a basic expression these characters are special only after a backslash.
fn to_extended(basic: &str) -> String {
    let (mut extended, mut characters) = (String::new(), basic.chars());
    while let Some(character) = characters.next() {
        let escaped = if character == '\\' { characters.next() } else { None };
        let character = escaped.unwrap_or(character);
        extended.extend((escaped.is_some() != "(){}+?|".contains(character)).then_some('\\'));
        extended.push(character);
    }
    extended
}

fn to_template(replacement: &str) -> String {
    let (mut template, mut characters) = (String::new(), replacement.chars());
    while let Some(character) = characters.next() {
        match (character, if character == '\\' { characters.next() } else { None }) {
            ('&', _) => template.push_str("${0}"),
            (_, Some(group @ '0'..='9')) => template.extend(['$', '{', group, '}']),
            (_, Some('n')) => template.push('\n'),
            ('$', _) | (_, Some('$')) => template.push_str("$$"),
            (plain, None) | (_, Some(plain)) => template.push(plain),
        }
    }
    template
}
