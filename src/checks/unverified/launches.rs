//! Words, scripts and servers that cannot be read, and changed code that static analysis does not evaluate.

use indexmap::IndexMap;

use crate::checks::{CheckContext, Finding, code, code_list};
use crate::launch::diff::{Difference, Part, Points};
use crate::launch::{Launch, Mismatch, Vocabulary};
use crate::syntax::paths::file_name;
use crate::syntax::{Location, Word};

pub fn findings(context: &CheckContext) -> Vec<Finding> {
    let analysis = &context.analysis;
    let mut findings = [unrecognised(context), unresolved(context)].concat();
    for launch in &analysis.launches {
        let before = analysis.launches_before.iter().filter(|old| old.name() == launch.name());
        let old_words: Vec<_> = before.flat_map(|old| &old.servers).flat_map(|server| &server.unread).collect();
        // A new row that reaches an old word adds nothing.
        let words =
            launch.servers.iter().flat_map(|server| &server.unread).filter(|word| {
                old_words.iter().all(|old| old.value != word.value) && context.is_changed(&word.at.path)
            });
        findings.extend(words.map(|word| {
            Finding::warn(format!("a server is given {}, which may hold any flags", code(word.text())))
                .at(&word.at)
                .fix("Write the flags out, or check what they are in a job's log.")
        }));
    }
    let model_of = |points: &Points| {
        analysis.entries.iter().find(|own| own.entry.key == points.config).map_or("", |own| own.entry.model.as_str())
    };
    let differences = analysis.diff.differences();
    findings.extend(differences.filter_map(|(points, difference)| substitute(difference, model_of(points))));
    findings
}

/// A key is reported when it is added. Little is judged of an unknown scenario or engine, so those always are.
fn unrecognised(context: &CheckContext) -> Vec<Finding> {
    let analysis = &context.analysis;
    let finding = |launch: &Launch, (kind, word): &(Vocabulary, Word)| {
        let before = analysis.launches_before.iter().filter(|old| old.name() == launch.name());
        let mut old_words = before.flat_map(|old| &old.unrecognised);
        let (what, fix) = match kind {
            Vocabulary::Scenario => {
                ("scenario", "Check its spelling. If it is new, review its workload and results by hand.")
            }
            Vocabulary::Engine => {
                ("engine", "Check its spelling. If it is new, review its sizes and settings by hand.")
            }
            Vocabulary::RecipeKey if old_words.any(|(_, old)| old.value == word.value) => return None,
            Vocabulary::RecipeKey => ("recipe key", "Check its spelling, and what srt-slurm does with it."),
        };
        Some(Finding::warn(format!("the gate does not know the {what} {}", code(word.text()))).at(&word.at).fix(fix))
    };
    let launches = analysis.launches.iter();
    launches.flat_map(|launch| launch.unrecognised.iter().filter_map(|word| finding(launch, word))).collect()
}

/// The launches that the pull request adds or changes, and in which no server is in sight.
fn unresolved(context: &CheckContext) -> Vec<Finding> {
    let diff = &context.analysis.diff;
    let is_new = |launch: &Launch| {
        let has_row = |points: &Points| points.row == launch.target.at;
        let was_unread = |old: &Launch| old.name() == launch.name() && old.unresolved.is_some();
        let is_changed = diff.changed.iter().any(|(points, _)| has_row(points));
        diff.added.iter().any(has_row)
            || (is_changed && !context.analysis.launches_before.iter().any(was_unread))
            || launch.source.as_ref().is_some_and(|path| context.is_changed(path))
    };
    // Check 18 reports what is missing or does not fit, and Check 9 what does not parse.
    let is_unexplained = |launch: &Launch| match &launch.mismatches[..] {
        [] => launch.source.is_some() && launch.problems.is_empty(),
        all => context.policy.srt_recipes.may_be_external && all.iter().any(|own| matches!(own, Mismatch::NoFile(_))),
    };
    let mut by_cause = IndexMap::<&str, Vec<(&str, &Location)>>::new();
    for launch in context.analysis.launches.iter().filter(|launch| is_unexplained(launch) && is_new(launch)) {
        if let Some(problem) = &launch.unresolved {
            by_cause.entry(&problem.message).or_default().push((launch.name(), &problem.at));
        }
    }
    let finding = |(cause, launches): (&str, Vec<(&str, &Location)>)| {
        let names = code_list(launches.iter().map(|(name, _)| name));
        let finding = Finding::warn(format!("the server of {names} cannot be read: {}", code(cause)));
        finding.at(launches[0].1).fix("Check its settings in a job's log, or commit what starts it.")
    };
    by_cause.into_iter().map(finding).collect()
}

fn substitute(Difference { part, name, before, after, .. }: &Difference, model: &str) -> Option<Finding> {
    let after = after.as_ref()?;
    let last_name = |text: &str| file_name(text).to_lowercase();
    let is_renamed = || {
        let differs = |other: &str| last_name(other) != last_name(after.text());
        differs(model) && before.as_ref().is_some_and(|old| differs(old.text()))
    };
    let (message, fix) = match part {
        Part::Program => (
            format!("launches run {}, which changes and is not evaluated", code(name)),
            "Check that the change leaves the server and the load as they were.",
        ),
        Part::Script => (
            format!("a launcher starts {} in place of the config's own script", code(after.text())),
            "Check that it runs the same benchmark.",
        ),
        Part::Submission => (
            format!("a launcher submits recipes with {}, which may override them", code(after.text())),
            "Put the setting into the recipe.",
        ),
        Part::Checkpoint if is_renamed() => (
            format!("a launcher now takes the checkpoint from {}", code(after.text())),
            "Check that this folder holds the checkpoint that the master config names.",
        ),
        Part::Orchestration if name == "model.path" && is_renamed() => (
            format!("a recipe now takes the checkpoint from {}", code(after.text())),
            "Check that this name stands for the checkpoint that the master config names.",
        ),
        _ => return None,
    };
    Some(Finding::warn(message).at(&after.at).fix(fix))
}
