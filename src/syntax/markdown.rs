//! Markdown, as GitHub shows it.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag};
use regex::Regex;

/// HTML that quotes or hides what it holds. Left open, it runs to the end.
static QUOTING_HTML: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?is)<!--.*?(-->|\z)|<blockquote\b.*?(</blockquote>|\z)|<pre\b.*?(</pre>|\z)|<code\b.*?(</code>|\z)")
        .expect("a valid pattern")
});

pub struct Line<'a> {
    pub text: &'a str,
    /// The byte offset just past the line's end.
    pub end: usize,
}

/// The lines that the author says in their own voice: those that begin outside quotes, code and HTML comments.
pub fn spoken_lines(text: &str) -> Vec<Line<'_>> {
    let mut quoted = vec![false; text.len() + 1];
    let mut mark = |range: Range<usize>| quoted.get_mut(range).unwrap_or_default().fill(true);
    let mut html_starts = Vec::new();
    for (event, range) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Start(Tag::BlockQuote(_) | Tag::CodeBlock(_)) | Event::Code(_) => mark(range),
            Event::Html(_) | Event::InlineHtml(_) => html_starts.push(range),
            _ => {}
        }
    }
    let is_html = |offset: usize| html_starts.iter().any(|range| range.contains(&offset));
    QUOTING_HTML.find_iter(text).filter(|found| is_html(found.start())).for_each(|found| mark(found.range()));

    let mut end = 0;
    let lines = text.split_inclusive('\n').filter_map(|line| {
        end += line.len();
        let first_letter = end - line.trim_start().len();
        let hidden = !line.trim().is_empty() && quoted.get(first_letter).is_some_and(|quoted| *quoted);
        (!hidden).then_some(Line { text: line.trim_end(), end })
    });
    lines.collect()
}

/// The contents of each fenced or indented block of code.
pub fn code_blocks(text: &str) -> Vec<String> {
    let (mut blocks, mut open) = (Vec::new(), None);
    for event in Parser::new(text) {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(_)), _) => open = Some(String::new()),
            (Event::Text(piece), Some(block)) => block.push_str(&piece),
            (Event::End(_), _) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spoken(text: &str) -> Vec<&str> {
        spoken_lines(text).into_iter().map(|line| line.text).filter(|line| !line.is_empty()).collect()
    }

    #[test]
    fn quotes_code_and_comments_are_not_spoken() {
        let text = "one\r\n> two\nlazy\n\n```\nthree\n```\n\n    four\n\n<!--\nfive\n-->\n<blockquote>\n\nsix\n</blockquote>\n\nseven";
        assert_eq!(spoken(text), ["one", "seven"]);
    }

    #[test]
    fn a_tag_named_in_code_hides_nothing() {
        assert_eq!(spoken("use `<pre>` here\n\nmore"), ["use `<pre>` here", "more"]);
    }

    #[test]
    fn blocks_keep_their_text() {
        assert_eq!(code_blocks("# T\n```sh\na\nb\n```\ntext\n~~~\nc\n~~~"), ["a\nb\n", "c\n"]);
    }
}
