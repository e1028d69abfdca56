//! Reading the phrases of `MODELS.md`: dates, scenarios, precisions and their qualifiers.

use std::sync::LazyLock;

use itertools::Itertools;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::launch::Scenario;
use crate::policy::Pattern;
use crate::policy::rule_data;

pub static PHRASES: LazyLock<Phrases> = LazyLock::new(|| rule_data(include_str!("../../../checks/models.yml")));

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
pub const TOKENS_PER_K: u64 = 1024;

/// `2026-08-03`, `August 3, 2026` or `3 Aug 2026`.
static DATE: LazyLock<Pattern> = LazyLock::new(|| {
    let (month, day) = (format!(r"(?:{})[a-z]*\.?", MONTHS.join("|")), r"\d{1,2}(?:st|nd|rd|th)?");
    Pattern::new(&format!(r"\b(?:\d{{4}}-\d\d-\d\d|(?:{month} {day}|{day} {month}),? \d{{4}})\b"))
});
static REMARK: LazyLock<Pattern> = LazyLock::new(|| Pattern::new(r"\((?:[^()]|\([^()]*\))*\)| [—–] .*|\[\^\w+\]"));

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Phrases {
    agentic: Pattern,
    video: Pattern,
    lengths: Pattern,
    fixed_length: Pattern,
    precision: Pattern,
    non_speculative: Pattern,
    pub speculative_only: Pattern,
    pub arm_allowed: Pattern,
    pub nothing: Pattern,
    pub ended: Pattern,
    pub ends: Pattern,
    pub ends_model: Pattern,
    pub every_model: Pattern,
    pub not_enacted: Pattern,
    pub inclusive: Pattern,
    history: Pattern,
    pub limiting: Pattern,
    filler: Pattern,
}

/// Which of a model's benchmarks a phrase speaks of. What it does not name, it does not narrow.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// Lengths of 0 stand for every fixed length.
    pub scenarios: Vec<Scenario>,
    pub precisions: Vec<String>,
    pub non_speculative: bool,
}

const ANY_LENGTH: Scenario = Scenario::FixedLength { isl: 0, osl: 0 };

impl Scope {
    pub fn named_in(text: &str) -> Self {
        let text = text.split('`').step_by(2).join(" ");
        let lengths = PHRASES.lengths.captures_iter(&text).filter_map(|found| {
            let tokens = |name| found.name(name)?.as_str().parse::<u64>().ok()?.checked_mul(TOKENS_PER_K);
            Some(Scenario::FixedLength { isl: tokens("isl")?, osl: tokens("osl")? })
        });
        let mut scenarios = lengths.collect_vec();
        if scenarios.is_empty() && PHRASES.fixed_length.is_match(&text) {
            scenarios.push(ANY_LENGTH);
        }
        scenarios.extend(PHRASES.agentic.is_match(&text).then_some(Scenario::Agentic));
        scenarios.extend(PHRASES.video.is_match(&text).then_some(Scenario::Video));
        let precisions = PHRASES.precision.find_iter(&text).map(|found| found.as_str().to_lowercase()).collect();
        Self { scenarios, precisions, non_speculative: PHRASES.non_speculative.is_match(&text) }
    }

    pub fn has_scenario(&self, scenario: Scenario) -> bool {
        let fits = |own: &Scenario| *own == scenario || (*own == ANY_LENGTH && scenario.is_fixed_length());
        self.scenarios.iter().any(fits)
    }
}

/// The scope of one item of a "deprecated" cell, and whether all of the item was understood.
pub fn deprecated_item(item: &str) -> (Scope, bool) {
    let item = item.replace('`', "");
    let statement = without_remarks(&item);
    let words = &*PHRASES;
    let known = [&*DATE, &words.lengths, &words.fixed_length, &words.agentic, &words.precision, &words.non_speculative];
    let strip = |text: String, pattern: &Pattern| pattern.replace_all(&text, " ").into_owned();
    let rest = known.into_iter().chain([&words.video, &words.filler]).fold(statement.clone(), strip);
    let is_harmless = |remark: regex::Match| {
        let remark = remark.as_str();
        !has_words(remark) || (words.history.is_match(remark) && !words.limiting.is_match(remark))
    };
    let scope = Scope::named_in(&statement);
    let understood = scope != Scope::default() && !has_words(&rest) && REMARK.find_iter(&item).all(is_harmless);
    (scope, understood)
}

pub fn without_remarks(text: &str) -> String {
    REMARK.replace_all(text, " ").into_owned()
}

fn has_words(text: &str) -> bool {
    text.contains(char::is_alphabetic)
}

/// The items of a cell: what commas and semicolons part outside brackets and dates.
pub fn items(cell: &str) -> Vec<&str> {
    let whole = DATE.find_iter(cell).map(|date| date.range()).collect_vec();
    let (mut depth, mut start, mut items) = (0_usize, 0, Vec::new());
    for (offset, letter) in cell.char_indices().chain([(cell.len(), ';')]) {
        match letter {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            ',' | ';' if offset == cell.len() || (depth == 0 && !whole.iter().any(|date| date.contains(&offset))) => {
                items.extend(cell.get(start..offset).map(str::trim).filter(|item| has_words(item)));
                start = offset + 1;
            }
            _ => {}
        }
    }
    items
}

pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split(". ").flat_map(|sentence| sentence.split("; "))
}

pub fn code_spans(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

/// The first date in `text`.
pub fn date_in(text: &str) -> Option<Date> {
    let found = DATE.find(text)?.as_str().to_lowercase();
    let Some(month) = MONTHS.iter().position(|month| found.contains(month)) else { return found.parse().ok() };
    let numbers = found.split(|letter: char| !letter.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let (day, year) = numbers.collect_tuple()?;
    Date::new(year.parse().ok()?, month as i8 + 1, day.parse().ok()?).ok()
}

/// The first day on which what `text` ends is no longer allowed.
pub fn effective_date(text: &str) -> Option<Date> {
    let date = date_in(text)?;
    if PHRASES.inclusive.is_match(text) { date.tomorrow().ok() } else { Some(date) }
}
