//! The text of a sign-off, and of the template that it is copied from.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::syntax::markdown::{code_blocks, spoken_lines};
use crate::syntax::text::without_bom;

/// People type `[x]`, `[X]`, `[ x]`, `**[x ]**`, `[N/A]` or only an emoji, with any bullet or none. `[x](…)` is a link.
static BOX: LazyLock<Regex> = LazyLock::new(|| {
    let bullets = r"(?<lead>(?:(?:[-*+•–~]|\d+[.)]|</?(?:del|s|strike)>)\s*)*)";
    let brackets = r"[*_`]*\\?\[\s*(?:(?<check>[xX×✓✔✅☑√])\u{fe0f}?|(?<reason>(?i:n/?a))|[-~])?\s*\\?\]";
    let emoji = r"(?<emoji>[✓✔✅☑☒]|:white_check_mark:|:heavy_check_mark:)\u{fe0f}?|[☐⬜]";
    Regex::new(&format!(r"^\s*{bullets}(?:{brackets}|(?<bare>{emoji}))(?<text>[^(].*|)$")).expect("a valid pattern")
});
/// `~~text~~`, `~text~` or their HTML forms, from the start of an item's text.
static STRUCK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[*_]*(?:~~?[^~\s].*~|(?i:<(?:del|s|strike)>))").expect("a valid pattern"));
static BULLET: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^\s*[-*+]\s+(.*)").expect("a valid pattern"));

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Checklist {
    pub items: Vec<Item>,
    /// All that follows the last item.
    pub detail: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    #[serde(rename = "ticked")]
    pub checked: bool,
    pub text: String,
}

impl Checklist {
    /// `None` unless the opening is outside quotes and code, with items after it.
    pub fn parse(text: &str, opening: &str) -> Option<Self> {
        let text = without_bom(text);
        if !mentions_opening(text, opening) {
            return None;
        }
        let lines = spoken_lines(text);
        let after_opening = lines.iter().skip_while(|line| !starts_with_opening(line.text, opening)).skip(1);
        let mut items: Vec<Item> = Vec::new();
        let (mut boxed, mut detail_start, mut parent, mut continues) = (0, 0, None, false);
        let (mut has_brackets, mut remarks) = (false, String::new());
        for line in after_opening {
            let indent = line.text.len() - line.text.trim_start().len();
            let is_nested = parent.is_some_and(|(depth, _)| indent > depth);
            // Items speak of the detail section too, and may be wrapped just before those words.
            let is_wrapped = continues && line.text.trim_start().starts_with(char::is_lowercase);
            // Below real boxes, an emoji only decorates a remark.
            let found = BOX.captures(line.text).filter(|found| !has_brackets || found.name("bare").is_none());
            if is_detail_heading(line.text) && !is_wrapped {
                break;
            } else if let Some(found) = found {
                // A paragraph between an empty box and the next item is the signer's remark on that box.
                if let Some(item) = items.last_mut().filter(|item| !item.checked) {
                    item.text.push_str(&remarks);
                }
                remarks.clear();
                let is_struck = found["lead"].contains(['~', '<']) || is_struck(found["text"].trim());
                let checked = found.name("check").or(found.name("emoji")).is_some() && !is_struck;
                let reason = if found.name("reason").is_some() { " N/A" } else { "" };
                items.push(Item { checked, text: found["text"].trim().to_owned() + reason });
                has_brackets |= found.name("bare").is_none();
                (boxed, detail_start, parent, continues) = (items.len(), line.end, Some((indent, checked)), true);
            } else if let Some(found) = BULLET.captures(line.text) {
                // A sub-item with no box of its own is checked with its parent, and may be the parent's reason.
                continues = is_nested;
                match (continues, parent, items.last_mut()) {
                    (true, Some((_, false)), Some(item)) => item.text.extend([" - ", &found[1]]),
                    (true, ..) => items.push(Item { checked: !is_struck(&found[1]), text: found[1].to_owned() }),
                    _ => remarks.extend([" - ", &found[1]]),
                }
            } else if line.text.trim().is_empty() {
                continues = false;
            } else if let Some(item) = items.last_mut().filter(|_| continues || is_nested) {
                item.text.extend([" ", line.text.trim()]);
            } else if !line.text.trim_start().starts_with('#') {
                remarks.extend([" - ", line.text.trim()]);
            }
        }
        (boxed > 0).then(|| Self { items, detail: text[detail_start..].trim().to_owned() })
    }
}

/// The template in a checklist page: its block of code that holds a checklist, or else the page itself.
pub fn template_text(page: &str, opening: &str) -> Option<String> {
    code_blocks(without_bom(page))
        .into_iter()
        .chain([page.to_owned()])
        .find(|text| Checklist::parse(text, opening).is_some())
}

/// A quick test that avoids parsing most comments as Markdown.
pub fn mentions_opening(text: &str, opening: &str) -> bool {
    let normalized = |text: &str| text.split_whitespace().join(" ").to_lowercase();
    normalized(text).contains(&normalized(opening))
}

fn is_struck(text: &str) -> bool {
    STRUCK.is_match(text)
}

pub fn is_detail_heading(line: &str) -> bool {
    undecorated(line).to_lowercase().starts_with("additional detail")
}

fn undecorated(line: &str) -> &str {
    line.trim_start_matches(|letter: char| letter.is_whitespace() || "#*_\u{200b}".contains(letter))
}

fn starts_with_opening(line: &str, opening: &str) -> bool {
    let mut words = undecorated(line).split_whitespace();
    opening
        .split_whitespace()
        .all(|wanted| words.next().is_some_and(|word| word.to_lowercase().starts_with(&wanted.to_lowercase())))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const OPENING: &str = "As a PR reviewer and CODEOWNER";

    fn parse(text: &str) -> Option<Checklist> {
        Checklist::parse(text, OPENING)
    }

    fn boxes_of(text: &str) -> Option<Vec<bool>> {
        parse(text).map(|list| list.items.iter().map(|item| item.checked).collect())
    }

    #[test]
    fn boxes_are_typed_loosely() {
        let text = format!(
            "LGTM\r\n\r\n  **{OPENING}, I have:**\r\n\r\n  - [X] a\r\n  * [ x] b\r\n  1. [x ] c\r\n  - [] d\r\n  - [ ] e"
        );
        assert_eq!(boxes_of(&text), Some(vec![true, true, true, false, false]));
    }

    #[test]
    fn a_box_may_be_bold_an_emoji_or_its_own_reason() {
        let items = |lines| parse(&format!("\u{200b}{OPENING}\n{lines}")).unwrap().items;
        let boxes_of = |lines| items(lines).iter().map(|item| item.checked).collect::<Vec<_>>();
        assert_eq!(boxes_of("- **[x]** a\n- - [x] b\n- [-] c\n\n✅ a remark"), [true, true, false]);
        assert_eq!(boxes_of("- ✅ a\n☑️ b\n☐ c"), [true, true, false]);
        assert_eq!(items("- [n/a] a"), [Item { checked: false, text: "a N/A".into() }]);
    }

    #[test]
    fn an_item_runs_on_through_wrapped_lines_and_indented_paragraphs() {
        let text =
            format!("{OPENING}\n- [x] a in the\n  additional detail section\n- [ ] b\n\n  why\n\nremark\n- [x] c");
        let texts: Vec<_> = parse(&text).unwrap().items.into_iter().map(|item| item.text).collect();
        assert_eq!(texts, ["a in the additional detail section", "b why - remark", "c"]);
    }

    #[test]
    fn a_struck_through_item_is_empty() {
        let lines = [
            "- [x] ~~a~~ why",
            "- [x] ~b~",
            "- ~~[x] c~~",
            "~~- [x] d~~",
            "- [x] <del>e</del>",
            "- [x] f ~~g~~",
            "- [x] ~5 runs",
        ];
        let boxes = boxes_of(&format!("{OPENING}\n{}", lines.join("\n")));
        assert_eq!(boxes, Some(vec![false, false, false, false, false, true, true]));
    }

    #[test]
    fn quotes_code_and_mentions_are_no_signoff() {
        for text in [
            format!("> {OPENING}\n> - [x] a"),
            format!("```\n{OPENING}\n- [x] a\n```"),
            format!("Start with {OPENING}\n- [x] a"),
            format!("<!--\n{OPENING}\n- [x] a\n-->"),
            format!("{OPENING}, I approve."),
        ] {
            assert_eq!(boxes_of(&text), None, "{text}");
        }
    }

    #[test]
    fn the_detail_section_follows_the_last_item_with_or_without_its_heading() {
        let detail = |tail| parse(&format!("{OPENING}\n- [x] a\n{tail}")).unwrap().detail;
        assert_eq!(detail("see the link"), "see the link");
        assert_eq!(detail("### Additional detail section:\n- [x] link"), "### Additional detail section:\n- [x] link");
    }

    #[test]
    fn a_sub_item_without_a_box_follows_its_parent() {
        let list = parse(&format!("{OPENING}\n- [x] a\n  - b\n- [ ] c\n  wrapped\n  - why\n")).unwrap();
        let items: Vec<_> = list.items.iter().map(|item| (item.checked, item.text.as_str())).collect();
        assert_eq!(items, [(true, "a"), (true, "b"), (false, "c wrapped - why")]);
    }

    proptest! {
        #![proptest_config(crate::syntax::seeded(128))]

        #[test]
        fn boxes_are_parsed_unless_quoted(boxes in prop::collection::vec((any::<bool>(), "[a-z感 ]{1,20}"), 1..8), tail in "\\PC{0,40}") {
            let items: String = boxes.iter().map(|(checked, text)| format!("- [{}] {text}\n", if *checked { 'x' } else { ' ' })).collect();
            let text = format!("{OPENING}:\n{items}\nAdditional detail:\n{tail}");
            prop_assert_eq!(boxes_of(&text), Some(boxes.iter().map(|(checked, _)| *checked).collect()));
            prop_assert_eq!(boxes_of(&text.lines().map(|line| format!("> {line}\n")).collect::<String>()), None);
        }
    }
}
