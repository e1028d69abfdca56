//! The images and values that a description says the pull request has. In doubt, a mention is no claim.

use std::sync::LazyLock;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::facts::Sides;
use crate::facts::ownership::is_doc;
use crate::policy::{Pattern, Policy, rule_data};
use crate::syntax::blocks::{Block, blocks};
use crate::syntax::paths::file_name;

static PHRASES: LazyLock<Phrases> = LazyLock::new(|| rule_data(include_str!("../../../checks/description.yml")));

static IMAGE: LazyLock<Pattern> =
    LazyLock::new(|| Pattern::new(r#"(?:^|[\s`("'])(?<image>[\w.-]+(?:[/#][\w.-]+)+:\w[\w.-]*(?:…|[<{$*])?)"#));
/// `--flag 1`, `--flag=a`, `NAME=1`, and `--flag` from 1 to 2.
static SETTING: LazyLock<Pattern> = LazyLock::new(|| {
    let name = r"(?:^|[\s`(])(?<name>--[a-z][\w.-]*\w|(?-i:[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+))";
    let change = r"(?:[` =:]+(?:from +)?`?[\w.]+`?)?[` ]*(?: to |->|=>|→)[` ]*";
    Pattern::new(&format!(r#"{name}(?:(?<change>{change})|(?<sign>=| ))["']?(?<value>[^\s`"']+)"#))
});

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Phrases {
    engine_image: Pattern,
    hedged: Pattern,
    former: Pattern,
    change: Pattern,
    asserting: Pattern,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    /// A flag or a variable. `None` for an image.
    pub name: Option<String>,
    pub value: String,
    /// Whether the words before it leave no doubt that it is meant for the head.
    pub asserted: bool,
}

/// The claims of a description, less those whose value a changed file has, perhaps in a branch that no point reaches.
pub(super) fn read(description: &str, sides: Sides, policy: &Policy) -> Vec<Claim> {
    let mut claims = claims(description);
    claims.retain(|claim| claim.name.as_ref().is_none_or(|name| !is_written(name, &claim.value, sides, policy)));
    claims
}

fn is_written(name: &str, value: &str, sides: Sides, policy: &Policy) -> bool {
    let is_code = |path: &str| {
        let paths = &policy.paths;
        paths.launchers.iter().chain([&paths.benchmarks]).any(|folder| path.starts_with(folder))
            || paths.is_master(path)
    };
    let says = |line: &str| {
        let rest = line.split('#').next().and_then(|line| line.split_once(name.trim_start_matches('-')));
        rest.is_some_and(|(_, rest)| {
            rest.split([' ', '=', ':', '"', '\'', ')']).find(|word| !word.is_empty()) == Some(value)
        })
    };
    let changed = sides.changes.iter().map(|change| &change.path).filter(|path| is_code(path) && !is_doc(path));
    changed.filter_map(|path| sides.head.read(path).ok()).any(|text| text.lines().any(says))
}

fn claims(description: &str) -> Vec<Claim> {
    let passages = blocks(description).into_iter().flat_map(|block| match block {
        Block::Heading(text) | Block::Paragraph(text) => vec![text.text],
        Block::Table(table) if table.headings.iter().any(|heading| is_hedged(&heading.text)) => Vec::new(),
        Block::Table(table) => table.rows.iter().map(|row| row.iter().map(|cell| &cell.text).join(" | ")).collect(),
    });
    let passages = passages.collect_vec();
    let sentences = passages.iter().flat_map(|passage| passage.split(". ")).filter(|sentence| !is_hedged(sentence));
    sentences.flat_map(|sentence| images(sentence).chain(settings(sentence))).collect()
}

/// Flags such as `--no-enable-prefix-caching` are not prose.
fn is_hedged(sentence: &str) -> bool {
    let is_prose = |word: &&str| !word.trim_start_matches(['`', '(']).starts_with("--") && !word.contains([':', '=']);
    PHRASES.hedged.is_match(&sentence.split(' ').map(|word| word.trim_end_matches(':')).filter(is_prose).join(" "))
}

fn images(sentence: &str) -> impl Iterator<Item = Claim> {
    IMAGE.captures_iter(sentence).filter_map(move |found| {
        let image = found.name("image").filter(|image| PHRASES.engine_image.is_match(image.as_str()))?;
        let (before, after) = (sentence.get(..image.start())?, sentence.get(image.end()..)?);
        let is_replaced =
            ["->", "=>", "→", "to "].iter().any(|arrow| after.trim_start_matches(['`', ' ']).starts_with(arrow));
        let is_template = image.as_str().ends_with(['<', '{', '$', '*']);
        // `src/vllm/core.py:12` is a line of a file.
        let is_line = image.as_str().rsplit_once(':').is_some_and(|(name, _)| file_name(name).contains('.'));
        let claim =
            Claim { name: None, value: image.as_str().to_owned(), asserted: PHRASES.asserting.is_match(before) };
        (!is_former(before) && !is_replaced && !is_template && !is_line).then_some(claim)
    })
}

fn settings(sentence: &str) -> impl Iterator<Item = Claim> {
    SETTING.captures_iter(sentence).filter_map(move |found| {
        let (name, value) = (found.name("name")?, found.name("value")?);
        let (before, after) = (sentence.get(..name.start())?, sentence.get(value.end()..)?);
        let text = value.as_str().trim_end_matches([',', '.', ';', ')', ':']);
        let is_plain =
            !text.is_empty() && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "._".contains(letter));
        // Outside a code span, the word after a flag is as likely prose as its value.
        let is_in_code = sentence.get(..value.start())?.matches('`').count() % 2 == 1;
        let is_attached = found.name("sign").is_some_and(|sign| sign.as_str() == "=");
        let is_value = text.parse::<f64>().is_ok() || is_in_code || is_attached;
        let is_replaced = ["->", "=>", "→"].iter().any(|arrow| after.trim_start_matches(['`', ' ']).starts_with(arrow));
        let asserted = found.name("change").is_some() || PHRASES.asserting.is_match(before);
        let claim = Claim { name: Some(name.as_str().to_owned()), value: text.to_owned(), asserted };
        (is_plain && is_value && !is_replaced && !is_former(before)).then_some(claim)
    })
}

fn is_former(before: &str) -> bool {
    PHRASES.former.is_match(before) && !PHRASES.change.is_match(before)
}
