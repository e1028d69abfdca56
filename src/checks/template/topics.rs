//! The rule data of Check 5.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde::Deserialize;

use super::matching::without_links;
use crate::policy::Pattern;
use crate::policy::rule_data;

/// Fewer words than this are a label for a link, not a reason.
const MIN_WORDS: usize = 3;

pub static RULES: LazyLock<ChecklistRules> = LazyLock::new(|| rule_data(include_str!("../../../checks/checklist.yml")));

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct ChecklistRules {
    pub topics: Vec<Topic>,
    pub any_box: Pattern,
    pub no_box: Pattern,
    pub reason_marks: Pattern,
    boilerplate: Pattern,
    pub filler: BTreeSet<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Topic {
    pub name: String,
    item: Pattern,
    pub reason: Pattern,
    pub link: Option<Pattern>,
    pub check: Option<String>,
    #[serde(default)]
    pub optional: bool,
    #[serde(default)]
    pub links_run: bool,
}

impl Topic {
    pub fn of(item: &str) -> Option<&'static Self> {
        RULES.topics.iter().find(|topic| topic.item.is_match(item))
    }
}

impl ChecklistRules {
    /// What the signer wrote in the detail section, sentence by sentence, without addresses.
    pub fn sentences(&self, detail: &str) -> Vec<String> {
        let lines = detail.lines().map(|line| without_links(&self.boilerplate.replace_all(line, "")));
        let says_something = |sentence: &&str| {
            let words = sentence.split_whitespace().filter(|word| word.chars().any(char::is_alphabetic));
            words.count() >= MIN_WORDS || self.reason_marks.is_match(sentence)
        };
        lines.flat_map(|line| line.split(". ").filter(says_something).map(str::to_owned).collect::<Vec<_>>()).collect()
    }
}
