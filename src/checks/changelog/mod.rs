//! Check 13: new changelog entries link this pull request and select what it changes, and old ones stay.

mod omissions;

use std::sync::LazyLock;

use itertools::Itertools;
use serde::Deserialize;

use super::{CheckContext, Finding, Level, Outcome, code, code_list};
use crate::launch::Affected;
use crate::launch::config::changelog::{Change, Item};
use crate::policy::rule_data;
use crate::syntax::text::{counted, wildcard_match};
use crate::syntax::{Location, Word};

static RULES: LazyLock<ChangelogRules> = LazyLock::new(|| rule_data(include_str!("../../../checks/changelog.yml")));

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct ChangelogRules {
    required_keys: Vec<String>,
    other_keys: Vec<String>,
    placeholders: Vec<String>,
    must_mention: Vec<omissions::Topic>,
}

pub fn check(context: &CheckContext) -> Outcome {
    let (log, path) = (&context.analysis.changelog, &context.policy.paths.changelog);
    if !context.exists_on_main(path) {
        return Outcome::na(format!("the default branch has no {}", code(path)));
    }
    let mut findings = Vec::from_iter(log.problem.iter().map(|problem| Finding::unreadable(Level::Fail, problem)));
    for item in &log.added {
        findings.extend(malformed(item).into_iter().chain(link(item, context)).chain(unknown_keys(item, context)));
    }
    // What could not be read would look like entries that are missing.
    if log.problem.is_none() {
        findings.extend(old_entries(log, path).into_iter().chain(uncovered(&context.analysis.entries)));
        findings.extend(omissions::findings(&context.analysis));
    }
    findings.extend(log.added.first().filter(|_| !log.appended).map(|first| {
        Finding::note("the new entries are not simply appended; the merge script moves them to the end").at(&first.at)
    }));
    match log.added.len() {
        0 if log.is_empty() => Outcome::na("no changelog entry is added or needed"),
        0 => Outcome::pass("only the links of old entries are corrected"),
        count => Outcome::pass(format!(
            "{}, linked to this pull request, with every changed config selected",
            counted(count, "new entry")
        )),
    }
    .with(findings)
}

fn keys(item: &Item) -> String {
    if item.config_keys.is_empty() {
        "no config".to_owned()
    } else {
        code_list(item.config_keys.iter().map(|key| key.text()))
    }
}

fn malformed(item: &Item) -> Vec<Finding> {
    let fault = |what: String, at| Finding::fail(format!("the new entry for {} {what}", keys(item))).at(at);
    let is_filled = |key: &String| {
        item.content
            .get(key)
            .is_some_and(|value| !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty()))
    };
    let missing = RULES
        .required_keys
        .iter()
        .filter(|key| !is_filled(key))
        .map(|key| fault(format!("has no {}", code(key)), &item.at));
    let repeated = item.repeated_keys.iter().map(|key| {
        fault(format!("gives {} twice", code(key.text())), &key.at)
            .fix("It may be spliced into an old entry: move it to the end of the file.")
    });
    let is_valid = |key: &str| RULES.required_keys.iter().chain(&RULES.other_keys).any(|valid| valid == key);
    let invalid = item
        .keys
        .iter()
        .filter(|key| !is_valid(key.text()))
        .map(|key| fault(format!("has the unknown key {}", code(key.text())), &key.at));
    repeated.chain(missing).chain(invalid).collect()
}

fn link(item: &Item, context: &CheckContext) -> Option<Finding> {
    let number = context.facts.number.map_or_else(|| "<number>".to_owned(), |number| number.to_string());
    let expected = code(format!("https://github.com/{}/pull/{number}", context.facts.repository));
    let Some(link) = &item.link else {
        let message = format!("the new entry for {} has no `pr-link`", keys(item));
        return Some(Finding::fail(message).at(&item.at).fix(format!("Set it to {expected}.")));
    };
    if RULES.placeholders.iter().any(|pattern| wildcard_match(pattern, link.text())) {
        return Some(Finding::note("a new entry links `XXX`, which the merge script fills in").at(&link.at));
    }
    let parts = link.text().strip_prefix("https://github.com/").and_then(|path| path.split_once("/pull/"));
    let is_this = parts.is_some_and(|(repository, linked)| {
        let mut names =
            context.analysis.changelog.repository_before.as_deref().into_iter().chain([&*context.facts.repository]);
        let is_number = context
            .facts
            .number
            .map_or(linked.bytes().all(|digit| digit.is_ascii_digit()) && !linked.is_empty(), |_| linked == number);
        is_number && names.any(|name| name.eq_ignore_ascii_case(repository))
    });
    let message = || format!("a new entry links {}, not {expected}", code(link.text()));
    (!is_this).then(|| Finding::fail(message()).at(&link.at).fix("Correct its `pr-link`."))
}

fn unknown_keys(item: &Item, context: &CheckContext) -> Vec<Finding> {
    let removed = || context.analysis.reduced.iter().filter(|_| item.says("retired"));
    let known = || context.analysis.listed.iter().map(|listed| &listed.key).chain(removed());
    let unknown = item.config_keys.iter().filter(|pattern| !known().any(|key| wildcard_match(pattern.text(), key)));
    let finding = |pattern: &Word| {
        let finding =
            Finding::fail(format!("a new entry selects {}, which no master config has", code(pattern.text())))
                .at(&pattern.at);
        match known().min_by_key(|key| strsim::levenshtein(key, pattern.text())) {
            Some(nearest) => finding.fix(format!("The nearest key is {}.", code(nearest))),
            None => finding,
        }
    };
    unknown.map(finding).collect()
}

fn old_entries(log: &Change, path: &str) -> Vec<Finding> {
    let restore = |what: &str, item: &Item, at: &Location| {
        Finding::fail(format!("the old entry for {} {what}", keys(item)))
            .at(at)
            .fix("Restore it, and describe the change in a new entry.")
    };
    let mut findings = log
        .removed
        .iter()
        .map(|item| restore("is removed or overwritten", item, &Location::new(path, 1)))
        .collect_vec();
    findings.extend(log.reworded.iter().map(|item| restore("is reworded", item, &item.at)));
    // A pull request of its own may correct old links.
    let relinked = log.relinked.iter().filter(|_| !log.added.is_empty());
    findings.extend(relinked.map(|item| restore("has its link changed", item, item.line_of("pr-link"))));
    findings
}

/// A script serves several configs, and its author may know that a change reaches only some.
fn uncovered(entries: &[Affected]) -> Vec<Finding> {
    let some_source_is_selected = entries.iter().any(|affected| affected.source_changed && affected.selected);
    let (missed, shared): (Vec<_>, Vec<_>) = entries
        .iter()
        .filter(|affected| !affected.selected)
        .partition(|affected| affected.edited || !some_source_is_selected);
    let finding = |(level, what, entries): (Level, &str, Vec<&Affected>)| {
        let at = &entries.first()?.entry.at;
        let message = format!(
            "no new changelog entry selects {}, {what}",
            code_list(entries.iter().map(|affected| &affected.entry.key))
        );
        Some(
            Finding::new(level, message)
                .at(at)
                .fix("List each changed config under `config-keys`, or it is not swept."),
        )
    };
    let groups = [
        (Level::Fail, "which this pull request changes", missed),
        (Level::Note, "whose script or recipe changes too", shared),
    ];
    groups.into_iter().filter_map(finding).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Status;
    use crate::launch::testing::{FIXED, KEY, Submission, changelog_entry};

    /// A pull request that adds a config, and leaves this in a changelog that had one old entry.
    fn judge(text: &str) -> Outcome {
        let submission = Submission::flat("vllm", FIXED, "", "").on_main("perf-changelog.yaml", &old());
        check(&submission.changing("perf-changelog.yaml", text).read(CheckContext::of_files))
    }

    fn old() -> String {
        changelog_entry("retired", "1", "").replace("example/benchmarks", "example/former-name")
    }

    fn new() -> String {
        changelog_entry(KEY, "7", "")
    }

    #[test]
    fn position_and_the_placeholder_are_notes() {
        for (text, notes) in
            [(old() + &new(), 0), (new() + &old(), 1), (old() + &changelog_entry("m1-*", "XXX", ""), 1)]
        {
            let outcome = judge(&text);
            assert_eq!((outcome.status, outcome.findings.len()), (Status::Pass, notes));
        }
    }

    #[test]
    fn a_renamed_repository_keeps_the_name_that_its_changelog_uses() {
        assert_eq!(judge(&(old() + &new().replace("benchmarks", "former-name"))).status, Status::Pass);
        assert_eq!(judge(&(old() + &new().replace("benchmarks", "fork"))).status, Status::Fail);
    }

    #[test]
    fn each_mistake_is_named() {
        let spliced = old().replace("  description", &format!("{}  description", new().replacen('-', " ", 1)));
        for (text, cause) in [
            (old() + &changelog_entry(KEY, "6", ""), "not `https://github.com/example/benchmarks/pull/7`"),
            (
                old() + &changelog_entry(KEY, "7/changes", ""),
                "links `https://github.com/example/benchmarks/pull/7/changes`",
            ),
            (old() + &new().replace("pr-link", "#"), "has no `pr-link`"),
            (old() + &changelog_entry(KEY, "7", "colour: red"), "the unknown key `colour`"),
            (old() + &changelog_entry("m1-fp8", "7", ""), "selects `m1-fp8`, which no master config has"),
            (old(), "no new changelog entry selects `m1-fp8-gb200`"),
            (new(), "the old entry for `retired` is removed"),
            (old().replace("Tune", "Fix") + &new(), "the old entry for `retired` is reworded"),
            (spliced, "gives `config-keys` twice"),
            (old() + "- a: b: c\n", "could not read `perf-changelog.yaml`"),
        ] {
            let outcome = judge(&text);
            assert!(outcome.status == Status::Fail && outcome.summary.contains(cause), "{cause}: {outcome:?}");
        }
    }

    #[test]
    fn a_pull_request_may_do_nothing_but_correct_links() {
        let base = [("configs/amd-master.yaml", "# no entries"), ("perf-changelog.yaml", &*old())];
        let corrected = old().replace("pull/1", "pull/2");
        assert_eq!(check(&CheckContext::of_files(&base, &[("perf-changelog.yaml", &corrected)])).status, Status::Pass);
        assert_eq!(check(&CheckContext::of_files(&base, &[("README.md", "Hello")])).status, Status::Na);
    }
}
