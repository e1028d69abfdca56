//! A finding that main already had says so, whether or not it blocks.

use std::cell::OnceCell;
use std::sync::Arc;

use super::{CheckContext, Finding, Level, Outcome, code_list};
use crate::analysis::Analysis;
use crate::policy::{Check, Needs};

/// How a note about something that main has begins.
pub const PREFIX: &str = "already on main: ";
/// How a failure or a warning ends, if main has it too.
pub const SUFFIX: &str = "; main has this too";

/// The affected entries as they were at the merge base, and the same pull request with no entry.
pub struct MergeBase<'a> {
    context: &'a CheckContext,
    contexts: OnceCell<[CheckContext; 2]>,
}

impl<'a> MergeBase<'a> {
    pub fn of(context: &'a CheckContext) -> Self {
        Self { context, contexts: OnceCell::new() }
    }

    pub fn mark(&self, outcome: Outcome, check: &Check, run: impl Fn(&CheckContext) -> Outcome) -> Outcome {
        // The other findings of a check that reads GitHub are about the sign-off or the sweep, which main does not have.
        let is_about_launch = |finding: &Finding| check.needs == Needs::Files || !finding.settings.is_empty();
        let is_open = |finding: &Finding| {
            matches!(finding.level, Level::Fail | Level::Warn)
                && finding.exceptions.is_empty()
                && is_about_launch(finding)
        };
        let is_comparable = !self.context.analysis.launches_before.is_empty() && check.judges_main;
        if !is_comparable || !outcome.findings.iter().any(is_open) {
            return outcome;
        }
        let [before, unrelated] = self.contexts().each_ref().map(|context| run(context).findings);
        let mut findings = Vec::new();
        for mut finding in outcome.findings {
            if is_open(&finding) && !finding.is_among(&unrelated) {
                let had = |setting: &&String| before.iter().any(|old| old.settings.contains(setting));
                let shared: Vec<_> = finding.settings.iter().filter(had).collect();
                if finding.is_among(&before) || !shared.is_empty() && shared.len() == finding.settings.len() {
                    finding.message += SUFFIX;
                } else if !shared.is_empty() {
                    finding.message += &format!("; main already has {}", code_list(shared));
                }
            }
            findings.push(finding);
        }
        Outcome { findings: Vec::new(), ..outcome }.with(findings)
    }

    fn contexts(&self) -> &[CheckContext; 2] {
        self.contexts.get_or_init(|| {
            let analysis = &self.context.analysis;
            let bare = Analysis { documents: analysis.documents.clone(), ..Analysis::default() };
            [analysis.at_merge_base(), bare].map(|own| CheckContext { analysis: Arc::new(own), ..self.context.clone() })
        })
    }
}

impl Finding {
    /// What main has, if this is a note about that.
    pub fn inherited(&self) -> Option<&str> {
        self.message.strip_prefix(PREFIX).filter(|_| self.level == Level::Note)
    }
}

#[cfg(test)]
mod tests {
    use super::SUFFIX;
    use crate::checks::Status::Fail;
    use crate::checks::testing::{IBIS, Repo};

    #[test]
    fn a_failure_says_whether_main_has_it() {
        let raw = Repo::new().replace(IBIS, " --use-chat-template", "");
        assert!(!raw.result("chat-template").summary.contains(SUFFIX));
        raw.merged().setup(IBIS, "export NCCL_MIN_NCHANNELS=8").expect("chat-template", Fail, SUFFIX);
    }
}
