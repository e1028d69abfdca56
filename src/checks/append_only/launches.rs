//! Whether existing points still run what they ran.

use itertools::Itertools;

use super::OR_SWEEP_ALL;
use crate::analysis::Analysis;
use crate::checks::{Finding, code, code_list};
use crate::launch::diff::{Difference, Part, Points};
use crate::syntax::Word;

const CONFIRM: &str = "Confirm that only the new points reach the change.";

type Changed = (Points, Vec<Difference>);

/// One finding for each distinct change, with the configs whose existing points it reaches.
pub(super) fn changed(analysis: &Analysis) -> Vec<Finding> {
    let all = analysis.diff.changed.iter().chain(analysis.indirect.iter().flat_map(|indirect| &indirect.diff.changed));
    let mut groups = indexmap::IndexMap::<_, Vec<_>>::new();
    for changed @ (_, differences) in all {
        let is_certain = differences.iter().any(|own| !matches!(own.part, Part::Program | Part::Problem));
        groups.entry((is_certain, describe(differences))).or_default().push(changed);
    }
    let finding = |((is_certain, change), group): ((bool, String), Vec<&Changed>)| {
        let (configs, (points, differences)) = (code_list(group.iter().map(|(points, _)| &points.config)), group[0]);
        let at = differences.iter().find_map(|own| own.after.as_ref()).map_or(&points.row, |word| &word.at);
        let finding = match is_certain {
            true => Finding::fail(format!("existing points of {configs} {change}"))
                .fix(format!("Guard the change so that only the new points reach it, {OR_SWEEP_ALL}")),
            false => Finding::warn(format!("existing points of {configs} run changed code that cannot be compared"))
                .fix(CONFIRM),
        };
        finding.at(at)
    };
    groups.into_iter().map(finding).chain(unreadable(analysis)).collect()
}

fn describe(differences: &[Difference]) -> String {
    let side = |verb, word: fn(&Difference) -> Option<&Word>| {
        let items =
            differences.iter().filter_map(|own| Some(format!("{}={}", own.name, word(own)?.value))).collect_vec();
        (!items.is_empty())
            .then(|| format!("{verb} {}", code_list(items.iter().map(|item| item.trim_end_matches('=')))))
    };
    [side("gain", |own| own.after.as_ref()), side("lose", |own| own.before.as_ref())]
        .into_iter()
        .flatten()
        .join(" and ")
}

/// A launch that cannot be read shows no difference.
fn unreadable(analysis: &Analysis) -> impl Iterator<Item = Finding> {
    let changed = analysis.entries.iter().filter(|affected| affected.source_changed).map(|affected| &affected.entry);
    changed.filter_map(|entry| {
        let mut launches = analysis.launches_before.iter().filter(|launch| launch.name() == entry.key);
        launches.find(|launch| launch.unresolved.is_some() || !launch.problems.is_empty())?;
        let name = code(&entry.key);
        let message =
            format!("the script or recipe of {name} changes, and cannot be read to compare its existing points");
        Some(Finding::warn(message).at(&entry.at).fix(CONFIRM))
    })
}
