//! Settings in the text of a changed file. This finds those in code that no launch reaches.

use std::sync::LazyLock;

use regex::Regex;

use super::{KEYS, edits, of_class, of_config_key};
use crate::launch::effects::formats::code_lines;
use crate::launch::effects::packages::normal;
use crate::launch::effects::{Action, Concern, Effect};
use crate::launch::flags;
use crate::syntax::{Location, Value};

/// What follows a name when it is given a value, in a flag, JSON, YAML or an assignment. `${X:-value}` gives its default.
static VALUE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^[\\"'\]]*( *[:=,] *| +)[\\"']*(?:\$\{[0-9A-Za-z_]+:[-=])?([-0-9A-Za-z_.$%{]+)"#).expect("valid")
});

/// The start of a statement that tests, removes or reports a setting, and does not make it.
static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    let tests = r"(?:if|elif|while|until|case|test|unset|assert|raise|e?grep)\b|\[|: ";
    let reports = r"(?:echo|printf?|die|fail|fatal|abort|bail|err(?:or)?|warn(?:ing)?|info|usage|log(?:ger|ging|_[a-z]+)?|sys\.exit|sys\.stderr|parser\.error)(?:[ (.]|$)";
    Regex::new(&format!(r"^(?:[({{!] *|(?:then|else|do) +)*(?:{tests}|{reports})")).expect("valid")
});

/// Output that goes into a file or another command may become a config.
static KEPT_OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:^| )>>? *["']?[$/.A-Za-z]|\| *(?:tee|xargs|sponge|cat)\b|printf -v"#).expect("valid")
});
static LOG_FILE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i)(?:/dev/(?:stderr|stdout|null)|log\}?|summary\}?)["']? *$"#).expect("valid"));

/// Four plain words in a row are a sentence, such as the second line of an error message.
static SENTENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:^|[ "'])(?:[A-Za-z]+[,:;]? ){3}[A-Za-z]+(?:$|[ "'.,;:!])"#).expect("valid"));

pub fn of_code(text: &str, file: &Location) -> Vec<Effect> {
    let saves_config = text.contains("save_pretrained") || text.contains("config.json") && text.contains("json.dump");
    let of_one = |(line, number): (&str, u32)| {
        let at = file.with_line(number);
        let assigned = if saves_config { edits::of_python_line(line, &at) } else { Vec::new() };
        [of_line(line, &at), assigned].concat()
    };
    code_lines(text).flat_map(of_one).collect()
}

/// A line of code without its comment, or a string of flags.
pub(super) fn of_line(line: &str, at: &Location) -> Vec<Effect> {
    if !line.contains([' ', '=']) {
        return Vec::new();
    }
    let plain = normal(line);
    let in_config = KEYS.overrides.iter().any(|name| plain.contains(name));
    if of_words(line, in_config, at).is_empty() {
        return Vec::new();
    }
    let is_mention = |statement: &str| {
        let is_kept = KEPT_OUTPUT.is_match(statement) && !LOG_FILE.is_match(statement);
        MENTION.is_match(statement) && !is_kept || SENTENCE.is_match(statement)
    };
    let made = statements(line).into_iter().filter(|statement| !is_mention(statement));
    let effects = made.flat_map(|statement| of_words(statement, in_config, at));
    // Other flags on the line have JSON of their own, so only a parsed setting tells which keys are overrides.
    effects.filter(|effect| effect.action != Action::Setting(Concern::UnknownOverride)).collect()
}

/// Splits at `;`, `&&` and `||` outside quotes and brackets. The pattern of a `case` branch is left out.
fn statements(line: &str) -> Vec<&str> {
    let (mut found, mut start, mut depth, mut quote, mut escaped) = (Vec::new(), 0, 0, None, false);
    for (index, letter) in line.char_indices() {
        let rest = &line[index..];
        match letter {
            _ if escaped || index < start => {}
            '"' | '\'' if quote.is_none_or(|open| open == letter) => quote = quote.xor(Some(letter)),
            _ if quote.is_some() => {}
            '(' | '[' => depth += 1,
            ')' | ']' if depth > 0 => depth -= 1,
            ')' if line[start..].trim_start().starts_with('*') => start = index + 1,
            ';' | '&' | '|' if depth == 0 && [";", "&&", "||"].iter().any(|end| rest.starts_with(end)) => {
                found.push(line[start..index].trim());
                start = index + if letter == ';' { 1 } else { 2 };
            }
            _ => {}
        }
        escaped = letter == '\\' && !escaped;
    }
    found.push(line[start..].trim());
    found
}

/// Each word that could be a name, with the text before and after it.
pub(super) fn names(text: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    let is_name = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    let mut end = 0;
    let pieces = text.split_inclusive(move |letter| !is_name(letter)).map(move |piece| {
        let (start, word) = (end, piece.trim_end_matches(|letter| !is_name(letter)));
        end += piece.len();
        (&text[..start], word, &text[start + word.len()..])
    });
    pieces.filter(|(_, word, _)| word.trim_start_matches('-').starts_with(char::is_alphabetic))
}

/// `in_config` says that the text holds keys of the model's config.
pub(super) fn of_words(text: &str, in_config: bool, at: &Location) -> Vec<Effect> {
    let setting = |(before, word, rest): (&str, &str, &str)| {
        let (name, is_flag) = (word.trim_start_matches('-'), word.starts_with("--"));
        let is_key = in_config && (before.ends_with(['"', '.']) || super::is_ruled_key(name));
        // `${FLAGS/--flag value/}` takes the flag out, and `$NAME` only reads.
        let is_read = before.ends_with(['/', '$']) || before.ends_with("${");
        if is_read || !is_key && !name.contains(['_', '-']) {
            return None;
        }
        let given = VALUE.captures(rest).filter(|given| is_flag || given[1].contains([':', '=']));
        let value = match given.as_ref().map(|given| &given[2]) {
            Some(value) if value.starts_with(['$', '%']) => Value::Unknown(value.to_owned()),
            Some(value) if !value.starts_with(['-', '{']) => Value::Known(value.to_owned()),
            _ if is_flag => Value::Known("true".to_owned()),
            _ => return None,
        };
        match is_key && !is_flag {
            true => of_config_key(name, &value, at),
            false => of_class(flags::classify_any_engine(name, &value), name, &value, at),
        }
    };
    names(text).filter_map(setting).collect()
}
