//! The programs that send the load and score it are trusted only while the pull request leaves them alone.

use itertools::Itertools;

use super::{RULES, is_listed};
use crate::checks::{CheckContext, Finding, Level, code_list};
use crate::facts::ownership::{is_doc, is_rule_file, is_under};
use crate::syntax::Location;
use crate::syntax::paths::is_test;

pub fn edits(context: &CheckContext) -> Option<Finding> {
    let policy = &context.policy;
    let is_client = |path: &&str| {
        policy.paths.clients.iter().any(|prefix| is_under(path, prefix))
            && !is_doc(path)
            && !is_test(path)
            && !is_rule_file(path, policy)
    };
    let changes = context.facts.snapshot.changes.iter().filter(|change| change.after.is_some());
    let edited = changes.map(|change| &*change.path).filter(is_client).collect_vec();
    let level = if edited.iter().all(|path| is_maintenance(path, context)) { Level::Note } else { Level::Warn };
    let finding =
        Finding::new(level, format!("the code that sends the load or scores it changes: {}", code_list(&edited)))
            .fix("Check that it changes neither what is measured nor how it is scored.");
    (!edited.is_empty()).then(|| edited.iter().fold(finding, |finding, path| finding.at(&Location::new(*path, 1))))
}

/// Without a benchmark beside it, such a change publishes nothing and is what the reviewer reads.
fn is_maintenance(path: &str, context: &CheckContext) -> bool {
    let snapshot = &context.facts.snapshot;
    let is_submodule = [&snapshot.base, &snapshot.head].iter().all(|side| side.tree.submodules.contains(path));
    let is_update = is_submodule && !context.is_changed(".gitmodules");
    context.analysis.entries.is_empty() && (is_update || is_listed(&RULES.result_programs, path))
}
