//! The pieces of our comments. Nothing that passes through here can add a mention, a link, an image or HTML.

use itertools::Itertools;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::message::{Span, printable, spans};
use crate::checks::{Finding, Link, Table, Verdict, code};
use crate::syntax::Location;
use crate::syntax::paths::file_name;
use crate::syntax::text::shorten;

const MAX_MESSAGE_LEN: usize = 700;
pub(super) const MAX_SUGGESTION_LEN: usize = 1500;
const MAX_LINKS: usize = 3;
const MAX_TABLE_ROWS: usize = 12;

const URL_ESCAPES: &AsciiSet =
    &CONTROLS.add(b' ').add(b'(').add(b')').add(b'<').add(b'>').add(b'"').add(b'`').add(b'|').add(b'\\');
const PATH_ESCAPES: &AsciiSet = &URL_ESCAPES.add(b'#').add(b'?').add(b'%');

pub fn message(text: &str) -> String {
    let text = shorten(&printable(text), MAX_MESSAGE_LEN);
    let render = |span| match span {
        Span::Text(words) => escape(words),
        Span::Code(quoted) => format!("`{quoted}`"),
    };
    spans(&text).map(render).collect()
}

pub(super) fn escape(words: &str) -> String {
    let mut escaped = String::new();
    for letter in words.chars() {
        match letter {
            '\\' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '~' | '$' => escaped.extend(['\\', letter]),
            // A backslash does not stop a mention, but an invisible character does.
            '@' => escaped.push_str("@\u{2060}"),
            _ => escaped.push(letter),
        }
    }
    escaped
}

pub fn link(text: &str, url: &str) -> String {
    format!("[{}]({})", message(text), utf8_percent_encode(url, URL_ESCAPES))
}

/// A mention that notifies. Anything that is not a valid login is quoted instead.
pub fn mention(login: &str) -> String {
    let is_login = login.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    if is_login { format!("@{login}") } else { code(login) }
}

/// A block of code whose fence is longer than any in it.
pub fn fenced(text: &str) -> String {
    let fence = "`".repeat(text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end())
}

/// Links to a finding's lines and pages, in brackets after a space; empty if it has none.
pub fn sources(finding: &Finding, verdict: &Verdict) -> String {
    let line = |at: &Location| line_link(&code(format!("{}:{}", file_name(&at.path), at.line)), at, verdict);
    let pages = finding.links.iter().take(MAX_LINKS).map(|page| link(&page.text, &page.url));
    match finding.evidence.iter().take(MAX_LINKS).map(line).chain(pages).join(", ") {
        links if links.is_empty() => links,
        links => format!(" ({links})"),
    }
}

/// A link to a line at the head.
pub fn line_link(text: &str, at: &Location, verdict: &Verdict) -> String {
    let path = utf8_percent_encode(&at.path, PATH_ESCAPES);
    link(text, &format!("{}/blob/{}/{path}#L{}", verdict.repository_url, verdict.head_sha, at.line))
}

/// A finding's table and its suggested text, as blocks; empty if it has neither.
pub fn attachments(finding: &Finding) -> Vec<String> {
    let suggestion = |text: &String| {
        format!(
            "<details><summary>Text to add</summary>\n\n{}\n\n</details>",
            fenced(&shorten(text, MAX_SUGGESTION_LEN))
        )
    };
    finding.table.iter().map(table).chain(finding.suggestion.iter().map(suggestion)).collect()
}

pub(super) fn table(table: &Table) -> String {
    // A `|` ends a cell even inside a code span, and parsers disagree on how to escape one there.
    let line = |cells: Vec<String>| format!("| {} |", cells.iter().map(|cell| cell.replace('|', "¦")).join(" | "));
    let head =
        [table.headings.iter().map(|heading| message(heading)).collect(), vec!["---".to_owned(); table.headings.len()]];
    let body = table.rows.iter().take(MAX_TABLE_ROWS).map(|row| {
        let source = |page: &Link| format!(" ({})", link(&page.text, &page.url));
        row.iter().map(|cell| message(&cell.text) + &cell.link.as_ref().map(source).unwrap_or_default()).collect()
    });
    head.into_iter().chain(body).map(line).join("\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;
    use crate::checks::Cell;

    fn is_inert(markdown: &str) -> bool {
        Parser::new_ext(markdown, Options::ENABLE_TABLES).all(|event| {
            !matches!(
                event,
                Event::Html(_)
                    | Event::InlineHtml(_)
                    | Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::Heading { .. })
            )
        })
    }

    #[test]
    fn only_logins_are_mentioned() {
        assert_eq!(
            [mention("amd-owner"), mention("a @b"), message("ask @all")],
            ["@amd-owner", "`a @b`", "ask @\u{2060}all"]
        );
    }

    proptest! {
        #![proptest_config(crate::syntax::seeded(256))]

        #[test]
        fn untrusted_text_adds_no_markup(text in r"(<b>|\[a\]\(b\)|[`|\\#\n a]){0,12}") {
            let cell = Cell { text: code(&text), link: None };
            let table = table(&Table { headings: vec!["a".into(), "b".into()], rows: vec![vec![cell.clone(), cell]] });
            for markdown in [format!("found {}", message(&text)), message(&code(&text)), fenced(&text), table] {
                prop_assert!(is_inert(&markdown), "{}", markdown);
            }
        }
    }
}
