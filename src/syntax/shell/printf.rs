//! `printf`, `echo` and backslash escapes.

use super::limits;
use super::position::Position;
use super::text::{Text, has_unknown_segment, is_unknown_segment};

const MAX_WIDTH: usize = 1000;

pub fn unescape(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let (digits, radix, most) = match after.strip_prefix('x') {
            Some(digits) => (digits, 16, 2),
            None => (after, 8, if after.starts_with('0') { 4 } else { 3 }),
        };
        let (code, after_code) = digits.split_at(digits.chars().take(most).take_while(|c| c.is_digit(radix)).count());
        let mut characters = after.chars();
        let named = characters.next().and_then(|letter| "ntrabfve\\'\"".find(letter));
        let (character, next) = match (u8::from_str_radix(code, radix), named) {
            (Ok(byte), _) => (byte, after_code),
            (_, Some(index)) => (b"\n\t\r\x07\x08\x0c\x0b\x1b\\'\""[index], characters.as_str()),
            _ => (b'\\', after),
        };
        plain.push(character.into());
        rest = next;
    }
    plain + rest
}

/// As `printf %q` does.
pub fn quote(text: &str) -> String {
    if text.is_empty() || text.contains('\n') {
        return format!("'{}'", text.replace('\'', r"'\''"));
    }
    let is_plain = |c: char| c.is_alphanumeric() || is_unknown_segment(c) || "_-+=./:@%".contains(c);
    text.chars().flat_map(|c| (!is_plain(c)).then_some('\\').into_iter().chain([c])).collect()
}

pub fn echo(arguments: &[Text], at: Position) -> Text {
    let is_option = |word: &&Text| {
        word.as_str()
            .strip_prefix('-')
            .is_some_and(|letters| !letters.is_empty() && letters.chars().all(|c| "neE".contains(c)))
    };
    let options: Vec<&Text> = arguments.iter().take_while(is_option).collect();
    let has = |letter| options.iter().any(|option| option.as_str().contains(letter));
    let mut text = Text::join(arguments.iter().skip(options.len()), " ", at);
    if has('e') {
        text = text.derive(unescape(text.as_str()));
    }
    if has('n') { text } else { Text::join([&text, &Text::default()], "\n", at) }
}

/// `None` for a format that is not understood. Stops just past the limit on a text.
pub fn printf(format: &Text, arguments: &[Text], at: Position) -> Option<Text> {
    let (mut printed, mut arguments, string) = (Text::default(), arguments.iter(), format.as_str());
    loop {
        let (left, mut start) = (arguments.len(), 0);
        while start < string.len() {
            let rest = string.get(start..)?;
            let origin = format.origin(start).unwrap_or(at);
            let Some(directive) = rest.strip_prefix('%') else {
                let length = rest.find(['%', '\n']).map_or(rest.len(), |end| end.max(1));
                printed.push_str(&unescape(rest.get(..length)?), origin);
                start += length;
                continue;
            };
            let (end, conversion) = directive.char_indices().find(|(_, c)| !"-+ #.0123456789".contains(*c))?;
            start += end + 2;
            match conversion {
                '%' => printed.push_str("%", origin),
                _ => printed.push(
                    &convert(directive.get(..end)?, conversion, arguments.next().unwrap_or(&Text::default()))?,
                    origin,
                ),
            }
        }
        if arguments.len() == 0 || arguments.len() == left || printed.as_str().len() > limits::TEXT_BYTES {
            return Some(printed);
        }
    }
}

fn convert(modifiers: &str, conversion: char, argument: &Text) -> Option<Text> {
    let string = argument.as_str();
    let (width, precision) =
        modifiers.split_once('.').map_or((modifiers, None), |(width, digits)| (width, digits.parse().ok()));
    let precision = precision.map(|digits: usize| digits.min(MAX_WIDTH));
    let number = if string.is_empty() { "0" } else { string };
    let converted = match conversion {
        's' if modifiers.is_empty() => return Some(argument.clone()),
        's' | 'd' | 'i' | 'f' if has_unknown_segment(string) => return Some(argument.clone()),
        's' => string.chars().take(precision.unwrap_or(usize::MAX)).collect(),
        'b' => unescape(string),
        'q' => quote(string),
        'd' | 'i' => number.parse::<i64>().ok()?.to_string(),
        'x' => format!("{:x}", number.parse::<i64>().ok()?),
        'f' => format!("{:.*}", precision.unwrap_or(6), number.parse::<f64>().ok()?),
        _ => return None,
    };
    let size = width.trim_start_matches('-').parse().unwrap_or(0).min(MAX_WIDTH);
    Some(argument.derive(match width.chars().next() {
        Some('-') => format!("{converted:<size$}"),
        Some('0') => format!("{converted:0>size$}"),
        _ => format!("{converted:>size$}"),
    }))
}
