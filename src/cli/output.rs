//! What the subcommands share: writing to standard output, and exit codes.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Serialize;

use crate::checks::Decision;

/// Drops colours where they are not wanted. A reader that stops early, such as `head`, is not an error.
pub fn print(text: &str) -> io::Result<()> {
    print_unchanged(&sanitize(text))
}

/// For text that is already escaped, and may contain our own workflow commands.
pub fn print_unchanged(text: &str) -> io::Result<()> {
    match anstream::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    print_unchanged(&(escape_json(&serde_json::to_string_pretty(value)?) + "\n"))
}

/// Output can quote a pull request, and is often printed in a CI job. So it has no workflow command, no bidi control,
/// and no control character except line breaks, tabs and colours.
pub fn sanitize(text: &str) -> String {
    static UNSAFE: LazyLock<Regex> = LazyLock::new(|| {
        let patterns = [
            r"(?m)^(?<indent>(?:[\s--[\p{Cc}--\t]]|\x1b\[[0-9;]*m)*:)(?:\x1b\[[0-9;]*m)*:",
            r"(?<hashes>##(?:vso)?)\[",
            r"(?<colour>\x1b\[[0-9;]*m)",
            r"[\p{Cc}\p{Bidi_Control}--[\n\t]]",
        ];
        Regex::new(&patterns.join("|")).expect("the pattern is valid")
    });
    let replace = |found: &Captures| match (found.name("indent"), found.name("hashes"), found.name("colour")) {
        (Some(start), ..) => format!("{} :", start.as_str()),
        (_, Some(hashes), _) => format!("{} [", hashes.as_str()),
        (.., Some(colour)) => colour.as_str().to_owned(),
        _ => char::REPLACEMENT_CHARACTER.to_string(),
    };
    UNSAFE.replace_all(text, replace).into_owned()
}

/// The same for JSON, whose values must not change. These characters occur only inside its strings.
fn escape_json(json: &str) -> String {
    static UNSAFE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(##(?:vso)?)(\[)|()([\p{Cc}\p{Bidi_Control}--\n])").expect("the pattern is valid")
    });
    let escape = |found: &Captures| {
        let [before, unsafe_text] = found.extract().1;
        unsafe_text.encode_utf16().fold(before.to_owned(), |text, unit| format!("{text}\\u{unit:04x}"))
    };
    UNSAFE.replace_all(json, escape).into_owned()
}

pub fn exit_code(decision: Decision) -> ExitCode {
    ExitCode::from(match decision {
        Decision::Pass => 0,
        Decision::Rejected => 1,
        Decision::Error => 2,
        Decision::Pending => 3,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_keeps_its_colours_and_loses_commands_and_controls() {
        for (text, expected) in [
            ("a::b\n\t\x1b[1m感\x1b[0m\n", "a::b\n\t\x1b[1m感\x1b[0m\n"),
            ("::error::a\n \u{a0}\x1b[2m::add-mask::b", ": :error::a\n \u{a0}\x1b[2m: :add-mask::b"),
            ("a ##[error]b ###vso[c]", "a ## [error]b ###vso [c]"),
            ("a\r::b\x1b]0;c\u{202e}\u{9b}", "a�::b�]0;c��"),
        ] {
            assert_eq!(sanitize(text), expected);
        }
    }

    #[test]
    fn escaped_json_has_the_same_value() {
        let value = serde_json::json!(["##[error]\u{202e}\u{9b}\x7f\\##["]);
        let text = escape_json(&serde_json::to_string_pretty(&value).unwrap());
        assert!(text.is_ascii() && !text.contains("##[") && !text.contains('\x7f'), "{text}");
        assert_eq!(serde_json::from_str::<serde_json::Value>(&text).unwrap(), value);
    }
}
