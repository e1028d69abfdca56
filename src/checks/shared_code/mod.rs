//! Judging a change to shared code: a check runs on the launches before and after it, and what is new is said once.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;

use super::{CheckContext, Finding, Level, Outcome, Status, code, exceptions, run};
use crate::analysis::Analysis;
use crate::policy::CheckId;
use crate::syntax::Location;
use crate::syntax::text::counted;

const MAX_LINES: usize = 6;

/// The indirectly affected entries, as if they were all that the pull request affects.
pub struct SharedCode {
    head: CheckContext,
    base: CheckContext,
}

impl SharedCode {
    pub fn of(context: &CheckContext) -> Option<Self> {
        let indirect = context.analysis.indirect.as_deref()?;
        let with = |analysis: Analysis| CheckContext { analysis: Arc::new(analysis), ..context.clone() };
        Some(Self { base: with(indirect.at_merge_base()), head: with(indirect.clone()) })
    }

    /// A check's outcome, with the findings that the change adds to these entries.
    pub fn add_to(&self, outcome: Outcome, id: CheckId) -> Outcome {
        let (now, before) = (run(id, &self.head), run(id, &self.base));
        let is_new = |finding: &Finding| finding.level > Level::Note && !finding.is_among(&before.findings);
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for finding in now.findings.into_iter().filter(is_new) {
            let finding = exceptions::excuse(finding, id, &self.head);
            let mut entries = self.head.analysis.entries.iter().map(|affected| &affected.entry);
            let entry = entries.find(|entry| finding.message.contains(&code(&entry.key)));
            // Findings are alike if they differ only in their config and in numbers.
            let own_words = entry.iter().flat_map(|entry| [&entry.key, &entry.image, &entry.model]);
            let pattern = own_words.fold(finding.message.clone(), |text, word| text.replace(&code(word), ""));
            let config = entry.map(|entry| code(&entry.key));
            let pattern = pattern.replace(|letter: char| letter.is_ascii_digit(), "");
            groups.entry((finding.level, pattern)).or_default().push((config, finding));
        }
        let outcome = match (outcome.status, now.status) {
            (Status::Na, Status::Pass) => {
                let configs = counted(self.head.analysis.entries.len(), "config");
                let fact = format!("the change to shared code adds no finding to the {configs} that it affects");
                Outcome::pass(fact).with(outcome.findings)
            }
            _ => outcome,
        };
        outcome.with(groups.into_values().filter_map(|group| self.merge(group)))
    }

    fn merge(&self, group: Vec<(Option<String>, Finding)>) -> Option<Finding> {
        let (config, first) = group.first()?;
        let message = match (config, group.iter().map(|(config, _)| config).unique().count() - 1) {
            (None, _) | (_, 0) => first.message.clone(),
            (Some(_), others) => format!("{}; likewise {}", first.message, counted(others, "other config")),
        };
        let lines = group.iter().flat_map(|(_, finding)| &finding.evidence).unique().cloned();
        let (mut changed, others): (Vec<_>, Vec<_>) = lines.partition(|at| self.head.is_changed(&at.path));
        if changed.is_empty() {
            changed.extend(self.cause(config.as_deref()));
        }
        let evidence = changed.into_iter().chain(others).take(MAX_LINES).collect();
        Some(Finding { message, evidence, ..first.clone() })
    }

    /// A line of a changed file at which a config's launch differs, or else a changed file that launches read.
    fn cause(&self, config: Option<&str>) -> Option<Location> {
        let differences = self.head.analysis.diff.differences();
        let own = differences.filter(|(points, _)| config.is_none_or(|key| key == code(&points.config)));
        let mut lines = own.filter_map(|(_, difference)| Some(&difference.after.as_ref()?.at));
        let line = lines.find(|at| self.head.is_changed(&at.path));
        line.or(self.head.analysis.first_changed_line.as_ref()).cloned()
    }
}

#[cfg(test)]
mod tests;
