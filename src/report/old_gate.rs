//! Running beside InferenceX's own workflow. Any comment with the sign-off's opening words starts it, and it sets its
//! status from any comment with its marker.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::{Captures, Regex};

use super::markdown::{escape, message};
use crate::checks::code;
use crate::policy::{Mode, Policy, Profile};

/// How that workflow's verdicts begin, and ours when we have taken its place.
pub const MARKER: &str = "<!-- codeowner-signoff-verify";
const OWN_MARKER: &str = "<!-- signoff-gate-verdict";
const WORD_JOINER: char = '\u{2060}';

static BUILT_IN: LazyLock<Policy> = LazyLock::new(|| Policy::builtin(Profile::Flat));
static OPENING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("(?i){}", regex::escape(&BUILT_IN.signoff.opening))).expect("it is escaped"));

/// What a comment depends on, beside the verdict.
#[derive(Clone, Copy)]
pub struct CommentOptions<'a> {
    /// Where this server's pages are.
    pub public_url: Option<&'a str>,
    pub mode: Mode,
    pub status_name: &'a str,
}

pub fn is_verdict_comment(body: &str) -> bool {
    body.starts_with(MARKER) || body.starts_with(OWN_MARKER)
}

impl CommentOptions<'_> {
    fn is_beside_old_gate(self) -> bool {
        self.mode != Mode::Enforce || !self.status_name.eq_ignore_ascii_case(&BUILT_IN.status_name)
    }

    pub(super) fn marker(self, commit: &str) -> String {
        format!("{} sha={commit} -->", if self.is_beside_old_gate() { OWN_MARKER } else { MARKER })
    }

    /// A line that says what our comments count for, unless they are the required gate's.
    pub fn notice(self) -> Option<String> {
        let text = match self.mode {
            _ if !self.is_beside_old_gate() => return None,
            Mode::Enforce => format!(
                "From signoff-gate, which sets the status {} and not {}.",
                code(self.status_name),
                code(&BUILT_IN.status_name)
            ),
            Mode::Advisory | Mode::Shadow => "From signoff-gate in advisory mode: this blocks nothing.".to_owned(),
        };
        Some(format!("> {}", message(&text)))
    }

    /// Markdown that looks the same, and that the other workflow does not react to.
    pub fn inert(self, markdown: &str) -> String {
        let mut text = if self.is_beside_old_gate() { with_entities(markdown) } else { markdown.to_owned() };
        if self.is_beside_old_gate() {
            // What is left is in blocks of code, where no entity works.
            text = OPENING
                .replace_all(&text, |found: &Captures| found[0].replacen(' ', &format!("{WORD_JOINER} "), 1))
                .into();
        }
        // A pull request's own text, which we quote, may hold these.
        text.replace(MARKER, &MARKER.replacen(' ', &format!("{WORD_JOINER} "), 1))
            .replace("**Verdict: PASS**", &format!("**Verdict:{WORD_JOINER} PASS**"))
    }
}

/// An entity in place of a space still gives the right words to someone who copies them.
fn with_entities(markdown: &str) -> String {
    let split =
        |text: &str| OPENING.replace_all(text, |found: &Captures| found[0].replacen(' ', "&#32;", 1)).into_owned();
    let (mut text, mut copied, mut is_in_block) = (String::new(), 0, false);
    for (event, range) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        let source = &markdown[range.clone()];
        let replacement = match event {
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
                is_in_block = matches!(event, Event::Start(_));
                continue;
            }
            _ if is_in_block || !OPENING.is_match(source) => continue,
            Event::Code(quoted) => format!("<code>{}</code>", split(&escape(&quoted))),
            Event::Text(_) => split(source),
            _ => continue,
        };
        text.extend([&markdown[copied..range.start], &replacement]);
        copied = range.end;
    }
    text + &markdown[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_opening_words_look_the_same_and_start_nothing() {
        let options = CommentOptions { public_url: None, mode: Mode::Advisory, status_name: &BUILT_IN.status_name };
        let opening = &BUILT_IN.signoff.opening;
        let text = options.inert(&format!("{opening}, or `{opening} <b>`\n\n```\n{}\n```", opening.to_uppercase()));
        assert!(!OPENING.is_match(&text), "{text}");
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, Parser::new(&text));
        assert!(html.starts_with(&format!("<p>{opening}, or <code>{opening} &lt;b&gt;</code></p>")), "{html}");
    }
}
