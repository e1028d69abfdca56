//! The words that a signer added to the template. They are found by comparison, so any language works.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::matching::{LINK, stems, without_links};
use super::topics::RULES;

/// A diff takes quadratic time at worst, and only the start of a remark is quoted.
const MAX_WORDS: usize = 600;
/// What sets a remark apart from a reworded item.
const SEPARATORS: [&str; 11] = [" - ", "—", " – ", " -- ", "(", "（", ": ", "：", "; ", ". ", " N/A"];

static MARKUP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)<!--.*?-->|</?[a-zA-Z]+(\s[^<>]*)?/?>|&\w+;").expect("a valid pattern"));
static MARKDOWN_LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"!?\[[^\]]*\]\([^)]*\)").expect("a valid pattern"));

/// What `answer` adds to the template's `item`: words, or else a link to evidence.
pub fn beside(item: &str, answer: &str) -> Option<String> {
    let (plain_item, plain) = (without_links(item), without_links(&MARKUP.replace_all(answer, " ")));
    let known: BTreeSet<_> = stems(item).into_iter().collect();
    let is_new = |text: &str| stems(text).iter().any(|stem| !known.contains(stem));
    let (old, new) = (words(&plain_item), words(&plain));
    let diff = capture_diff_slices(Algorithm::Myers, &old, &new);
    let kept: usize = diff.iter().filter(|op| matches!(op, DiffOp::Equal { .. })).map(|op| op.new_range().len()).sum();
    let remark = if 2 * kept >= old.len() {
        let added =
            diff.iter().filter(|op| !matches!(op, DiffOp::Equal { .. })).map(|op| (op, new[op.new_range()].join(" ")));
        // Replaced words may be only another spelling of the item's own.
        let is_remark =
            |op: &DiffOp, text: &str| is_new(text) || (matches!(op, DiffOp::Insert { .. }) && has_letters(text));
        added.filter(|(op, text)| is_remark(op, text)).map(|(_, text)| text).join(" … ")
    } else {
        // In a reworded item, new words are only its wording, unless punctuation or another script sets them apart.
        let other_script = plain.find(|letter: char| letter.is_alphabetic() && !letter.is_ascii());
        let start = SEPARATORS.iter().filter_map(|mark| plain.find(mark)).chain(other_script).min();
        start.map(|start| &plain[start..]).filter(|tail| is_new(tail)).unwrap_or_default().to_owned()
    };
    let link = || LINK.find_iter(answer).map(|link| link.as_str()).filter(|link| !item.contains(link)).last();
    let has_more_links = LINK.find_iter(answer).count() > LINK.find_iter(item).count();
    tidy(&remark).or_else(|| {
        link().filter(|_| has_more_links).map(|link| link.trim_matches([']', '(', ')', '<', '>']).to_owned())
    })
}

/// The detail section without its links, its signature, commands, and what the template itself has there.
pub fn in_detail(detail: &str, template: &str) -> Option<String> {
    let own_lines: BTreeSet<_> = template.lines().map(str::trim).collect();
    let text = MARKUP.replace_all(detail, " ");
    let lines = text.lines().map(str::trim).filter(|line| !own_lines.contains(line) && !line.starts_with('/'));
    let lines =
        lines.map(|line| without_links(&RULES.boilerplate.replace_all(&MARKDOWN_LINK.replace_all(line, ""), "")));
    tidy(&lines.filter_map(|line| tidy(&line)).join(" "))
}

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace()
        .map(|word| word.trim_matches(['~', '*']))
        .filter(|word| !word.is_empty())
        .take(MAX_WORDS)
        .collect()
}

fn has_letters(text: &str) -> bool {
    text.chars().any(char::is_alphabetic)
}

fn tidy(text: &str) -> Option<String> {
    has_letters(text)
        .then(|| text.trim_start_matches(|it: char| it.is_whitespace() || "-–—*#:：;.,".contains(it)).trim().to_owned())
}
