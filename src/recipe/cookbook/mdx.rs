//! MDX as the Markdown that a guide is written in. Line numbers stay.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};

use crate::recipe::guide::{SECTION_END, SECTION_START};

static COMMENTS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)\{/\*.*?\*/\s*\}").expect("the pattern is valid"));

static TAGS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"</?([A-Za-z][A-Za-z0-9]*)(?:[ /][^<>]*)?>").expect("the pattern is valid"));

static TITLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#" (?:title|label)=(?:"([^"]*)"|'([^']*)')"#).expect("the pattern is valid"));

/// The tags whose title is a heading until they close.
const SECTIONS: [&str; 3] = ["Tab", "TabItem", "Accordion"];

/// No reader of the page sees these.
pub(super) fn without_comments(mdx: &str) -> String {
    COMMENTS.replace_all(mdx, |comment: &Captures| "\n".repeat(comment[0].matches('\n').count())).into_owned()
}

/// MDX has no indented code, and a tag does not swallow the lines below it. The cookbook's lowest headings are lines
/// in bold.
pub(super) fn plain_markdown(mdx: &str) -> String {
    let plain = |line: &str| match line.strip_prefix("**").and_then(|rest| rest.strip_suffix("**")) {
        Some(heading) if !heading.contains("**") => format!("###### {heading}"),
        _ if line.starts_with('<') => untagged(line),
        _ => line.replace("<code>", "`").replace("</code>", "`"),
    };
    mdx.lines().map(str::trim).map(plain).join("\n")
}

fn untagged(line: &str) -> String {
    let name = line.trim_start_matches(['<', '/']).split([' ', '>']).next().unwrap_or_default();
    let is_section = SECTIONS.contains(&name) && !line.ends_with("/>");
    if is_section && line.starts_with("</") {
        return SECTION_END.to_owned();
    }
    if is_section && !line.contains(&format!("</{name}>")) {
        let title = TITLE.captures(line).and_then(|title| title.get(1).or(title.get(2)));
        return format!("{SECTION_START}{} -->", title.map_or("", |title| title.as_str()));
    }
    let text = TAGS.replace_all(line, |tag: &Captures| if &tag[1] == "code" { "`" } else { " " });
    // An item of a list is a paragraph of its own.
    format!("{}{}", if name == "li" { "- " } else { "" }, text.trim())
}
