//! Whether a patch waiver says all that it must.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

/// What a waiver must say, and the words by which a heading or label is known to say it.
const PARTS: [(&str, &[&str]); 4] = [
    ("what is patched", &["what", "scope", "patched", "change"]),
    ("why", &["why", "reason", "rationale", "justif", "motivat"]),
    (
        "the upstream link",
        &["upstream pr", "upstream issue", "upstream link", "upstream track", "upstream fix", "link"],
    ),
    ("the removal plan", &["remov", "exit", "sunset", "retire"]),
];
const MAX_LINES: usize = 2000;
const PLACEHOLDERS: [&str; 7] = ["", "todo", "tbd", "tba", "na", "none", "xxx"];

/// A heading, or a label that is bold or ends in a colon.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(#+) +([^:]*):?|(?:[-*] +|[0-9]+\. +)?(?:\*\*([^*]+)\*\*|([A-Za-z][A-Za-z /]{1,70}): ))")
        .expect("valid")
});

pub fn lacking_parts(waiver: &str) -> Vec<String> {
    let sections = sections(waiver);
    let is_filled = |text: &str| {
        let text = text.split("<!--").map(|piece| piece.split_once("-->").map_or(piece, |(_, after)| after)).join(" ");
        let letters: String = text.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect();
        let is_prompt = text.trim().starts_with('<') && !text.contains("://");
        !(is_prompt || PLACEHOLDERS.contains(&letters.as_str()))
    };
    let is_given = |(part, words): &(&str, &[&str])| {
        let is_link = part.ends_with("link");
        sections.iter().any(|(label, text)| {
            let is_about = words.iter().any(|word| label.contains(word)) || is_link && label.starts_with("upstream");
            is_about && is_filled(text) && (!is_link || text.contains("://") || text.contains('#'))
        })
    };
    PARTS.iter().filter(|part| !is_given(part)).map(|(part, _)| (*part).to_owned()).collect()
}

/// Each label in lower case, with all the text up to the next label of its rank or above.
fn sections(waiver: &str) -> Vec<(String, &str)> {
    let mut offset = 0;
    let label_of = |line: &str| {
        let (start, indent) = (offset, line.len() - line.trim_start().len());
        offset += line.len();
        let label = LABEL.captures(line.trim())?;
        let rank = label.get(1).map_or(usize::MAX, |hashes| hashes.len());
        let name = label.iter().skip(2).flatten().next()?.as_str().to_lowercase();
        Some((rank, name, start..start + indent + label.get(0)?.end()))
    };
    let labels = waiver.split_inclusive('\n').take(MAX_LINES).filter_map(label_of).collect_vec();
    let section = |(index, (rank, name, span)): (usize, &(usize, String, std::ops::Range<usize>))| {
        let next = labels[index + 1..].iter().find(|(other, ..)| other <= rank);
        (name.clone(), &waiver[span.end..next.map_or(waiver.len(), |(.., next)| next.start)])
    };
    labels.iter().enumerate().map(section).collect()
}
