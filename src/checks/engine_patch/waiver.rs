//! The one exception: a filled-out waiver in the same pull request, linked from the sign-off.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::checks::{CheckContext, Finding, code};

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
const MOST_LINES: usize = 2000;
const PLACEHOLDERS: [&str; 7] = ["", "todo", "tbd", "tba", "na", "none", "xxx"];

/// A heading, or a label that is bold or ends in a colon.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(#+) +([^:]*):?|(?:[-*] +|[0-9]+\. +)?(?:\*\*([^*]+)\*\*|([A-Za-z][A-Za-z /]{1,70}): ))")
        .expect("valid")
});

pub struct Waiver {
    path: String,
    state: State,
}

enum State {
    Missing,
    Lacks(Vec<&'static str>),
    NotLinked,
    /// There is no sign-off yet that could link it.
    Unsigned,
    Granted,
}

impl Waiver {
    pub fn of(context: &CheckContext) -> Self {
        let folder = &context.policy.paths.waivers;
        let name = context.facts.number.map_or("<PR>".to_owned(), |number| number.to_string());
        let expected = format!("{folder}{name}.md");
        // `lint` may not know the number yet.
        let is_waiver = |path: &str| path == expected || context.facts.number.is_none() && path.starts_with(folder);
        let filed = context.sides().changes.iter().find(|change| change.after.is_some() && is_waiver(&change.path));
        let Some(path) = filed.map(|change| change.path.clone()) else {
            return Self { path: expected, state: State::Missing };
        };
        let lacking = lacking_parts(&context.sides().head.read(&path).unwrap_or_default());
        let state = match context.signoff_detail() {
            _ if !lacking.is_empty() => State::Lacks(lacking),
            None => State::Unsigned,
            Some(detail) if detail.contains(&format!("waiver/{name}.md")) || detail.contains(&path) => State::Granted,
            Some(_) => State::NotLinked,
        };
        Self { path, state }
    }

    /// The finding for a patch that the pull request adds.
    pub fn rule_on(&self, patch: &str) -> Finding {
        let path = code(&self.path);
        match &self.state {
            State::Missing => Finding::fail(format!("{patch}, but the pinned image must run as shipped")).fix(format!(
                "Use an image that has the change, or add {path} with what is patched, why, the upstream link and \
                 the removal plan, and link it in the sign-off."
            )),
            State::Lacks(parts) => Finding::fail(format!("{patch}, and {path} does not give {}", parts.join(" or ")))
                .fix("Give each its own heading in the waiver, and fill it out."),
            State::NotLinked => Finding::fail(format!("{patch}, and the sign-off does not link {path}"))
                .fix("Link the waiver in the sign-off's detail section."),
            State::Unsigned => Finding::warn(format!("{patch}; the sign-off will have to link {path}")),
            State::Granted => Finding::warn(format!("{patch}, under the waiver {path}")),
        }
    }
}

fn lacking_parts(waiver: &str) -> Vec<&'static str> {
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
    PARTS.iter().filter(|part| !is_given(part)).map(|(part, _)| *part).collect()
}

/// Each label in lower case, with all the text up to the next label of its rank or above.
fn sections(waiver: &str) -> Vec<(String, String)> {
    let labelled = |line| {
        let label = LABEL.captures(line)?;
        let rank = label.get(1).map_or(usize::MAX, |hashes| hashes.len());
        Some((rank, label.iter().skip(2).flatten().next()?.as_str().to_lowercase(), &line[label.get(0)?.end()..]))
    };
    let lines = waiver.lines().map(|line| (labelled(line.trim()), line)).collect_vec();
    let mut sections = Vec::new();
    for (index, (label, _)) in lines.iter().enumerate().take(MOST_LINES) {
        let Some((rank, label, rest)) = label else { continue };
        let body = lines[index + 1..].iter().take_while(|(next, _)| next.as_ref().is_none_or(|next| next.0 > *rank));
        sections.push((label.clone(), [*rest].into_iter().chain(body.map(|(_, line)| *line)).join("\n")));
    }
    sections
}
