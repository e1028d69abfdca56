//! Pairing a sign-off's items with the template's, although people shorten, reword and annotate them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::topics::{RULES, Topic};
use crate::facts::checklist::Item;

/// Of the shorter of two texts, the share that the other must hold, by weight.
const MIN_OVERLAP: f64 = 0.4;
/// An answer may serve an item that it resembles this much less than its closest, if that one is taken.
const SECOND_CHOICE: f64 = 0.75;
/// An answer of up to this many words may be only a label for its item.
const MAX_LABEL_WORDS: usize = 6;
/// Words are cut to this length, so that `patches` meets `patched`.
const STEM_LEN: usize = 5;

pub static LINK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\]\([^)]*\)|<?https?://[^ \t)]+|[A-Za-z0-9._-]+/[A-Za-z0-9._-]+#[0-9]+").expect("a valid pattern")
});

type Words = BTreeSet<String>;

pub struct Template<'a> {
    items: &'a [Item],
    words: Vec<Words>,
    /// How many items contain each word.
    spread: BTreeMap<String, usize>,
}

impl<'a> Template<'a> {
    pub fn new(items: &'a [Item]) -> Self {
        let words = items.iter().map(|item| stems(&item.text).into_iter().collect::<Words>()).collect_vec();
        Self { items, spread: words.iter().flatten().cloned().counts().into_iter().collect(), words }
    }

    /// For each item, the matching answer. No answer matches two items.
    pub fn counterparts<'b>(&self, answers: &'b [Item]) -> Vec<Option<&'b Item>> {
        let mut pairs = Vec::new();
        for (place, answer) in answers.iter().enumerate() {
            let said = stems(&answer.text).into_iter().collect();
            let scores = self.words.iter().map(|item| self.similarity(item, &said)).collect_vec();
            let closest = scores.iter().copied().fold(0.0, f64::max);
            let near =
                scores.into_iter().enumerate().filter(|(_, score)| *score > 0.0 && *score >= SECOND_CHOICE * closest);
            // A copy of one item is never a paraphrase of its neighbour.
            pairs.extend(
                near.filter(|(_, score)| *score == closest || closest < 0.95)
                    .map(|(index, score)| (score, index, place)),
            );
        }
        let (mut found, mut used) = (vec![None; self.items.len()], BTreeSet::new());
        for (_, index, place) in pairs.into_iter().sorted_by(|left, right| right.0.total_cmp(&left.0)) {
            if found[index].is_none() && used.insert(place) {
                found[index] = Some(&answers[place]);
            }
        }
        // A long template repeats the few words of a label such as "Evals pass" too often for them to weigh.
        for (item, answer) in self.items.iter().zip(&mut found).filter(|(_, answer)| answer.is_none()) {
            let Some(topic) = Topic::of(&item.text) else { continue };
            let is_label =
                |text: &str| stems(text).len() <= MAX_LABEL_WORDS && topic.label.is_match(&without_links(text));
            let place = (0..answers.len()).find(|place| is_label(&answers[*place].text) && used.insert(*place));
            *answer = place.map(|place| &answers[place]);
        }
        found
    }

    /// The cosine of two sets of words, in which rare words weigh most; 0 if they overlap too little to be one item.
    fn similarity(&self, item: &Words, said: &Words) -> f64 {
        let weight = |word: &String| self.spread.get(word).map_or(0.5, |items| 1.0 / *items as f64);
        let shared: f64 = item.intersection(said).map(weight).sum();
        let [of_item, of_said] = [item, said].map(|words| words.iter().map(weight).sum::<f64>());
        let is_alike =
            shared > 0.0 && shared >= MIN_OVERLAP * of_item.min(of_said) && shared >= (0.25 * of_item).min(0.9);
        if is_alike { shared / (of_item * of_said).sqrt() } else { 0.0 }
    }
}

/// Markdown links reduced to their text, and bare addresses dropped.
pub fn without_links(text: &str) -> String {
    LINK.replace_all(text, "").replace('[', "")
}

pub fn stems(text: &str) -> Vec<String> {
    let text = without_links(text).to_lowercase();
    let words = text
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty() && !RULES.filler.contains(*word));
    let singular = words.map(|word| {
        ["es", "ed", "s"].iter().find_map(|end| word.strip_suffix(end).filter(|stem| stem.len() > 3)).unwrap_or(word)
    });
    singular.map(|word| word.trim_end_matches('e').chars().take(STEM_LEN).collect()).collect()
}
