//! The messages of findings: our words, with untrusted text in code spans.

use crate::checks::{Status, Verdict};
use crate::syntax::text::shorten;

const MAX_DESCRIPTION_LEN: usize = 140;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span<'a> {
    Text(&'a str),
    Code(&'a str),
}

pub fn spans(message: &str) -> impl Iterator<Item = Span<'_>> {
    let pieces = message.split('`').enumerate().filter(|(_, piece)| !piece.is_empty());
    pieces.map(|(index, piece)| if index % 2 == 0 { Span::Text(piece) } else { Span::Code(piece) })
}

/// One line without backticks or control characters.
pub fn plain(message: &str) -> String {
    printable(message).replace('`', "")
}

/// Control characters could move a terminal's cursor, or start a new line of Markdown or a workflow command.
pub fn printable(text: &str) -> String {
    // These reorder the text around them.
    let is_bidi_control = |letter| matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(char::is_control, " ").replace(is_bidi_control, "\u{fffd}").replace("##[", "## [")
}

/// GitHub refuses a longer description, and any character outside the Basic Multilingual Plane.
pub fn status_description(verdict: &Verdict) -> String {
    shorten(&plain(&verdict.summary).replace(|letter: char| letter.len_utf8() == 4, "?"), MAX_DESCRIPTION_LEN)
}

impl Status {
    pub fn label(self) -> &'static str {
        match self {
            Self::Na => "N/A",
            Self::Pass => "PASS",
            Self::Warn => "WARN",
            Self::Pending => "PENDING",
            Self::Fail => "FAIL",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_fits_githubs_limits() {
        let description = status_description(&Verdict::error("a/b", None, "", format!("`🎉`\n{}", "感".repeat(200))));
        assert_eq!(description, format!("? {}…", "感".repeat(137)));
    }
}
