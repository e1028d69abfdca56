//! The launch changes as lines of text, in the syntax of a finding's message.

use std::collections::HashMap;

use indexmap::IndexMap;
use itertools::Itertools;

use crate::checks::{code, code_list};
use crate::facts::changes::{ChangeKind, LaunchChange, LaunchChanges};
use crate::syntax::Location;
use crate::syntax::text::{counted, shorten};

/// Of two longer values, what both begin and end with is left out.
const MAX_WHOLE_LEN: usize = 48;
const MAX_VALUE_LEN: usize = 100;
const MAX_PACKED: usize = 4;

/// The changes that the same configs have.
pub struct Section<'a> {
    pub configs: String,
    pub lines: Vec<(String, Option<&'a Location>)>,
}

/// Changes that share a line of a comment: settings that are added alike, or removed alike.
pub fn packed(changes: &[LaunchChange]) -> Vec<Vec<&LaunchChange>> {
    let (mut lines, mut open) = (Vec::<Vec<_>>::new(), HashMap::new());
    for change in changes {
        let LaunchChange { kind, configs, role, points, important, new_to_repository, before, after, .. } = change;
        let is_setting = matches!(kind, ChangeKind::Argument | ChangeKind::Variable) && change.name != "engine";
        if !is_setting || before.is_some() == after.is_some() || change.values_at.is_some() {
            lines.push(vec![change]);
            continue;
        }
        let index =
            open.entry((configs, role, points, important, new_to_repository, after.is_some())).or_insert(lines.len());
        match lines.get_mut(*index).filter(|line| line.len() < MAX_PACKED) {
            Some(line) => line.push(change),
            None => {
                *index = lines.len();
                lines.push(vec![change]);
            }
        }
    }
    lines
}

pub fn sections<'a>(lines: &[Vec<&'a LaunchChange>], all: &LaunchChanges) -> Vec<Section<'a>> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for (change, others) in lines.iter().filter_map(|line| line.split_first()) {
        groups.entry(&change.configs).or_default().push((describe(change, others), change.at.as_ref()));
    }
    let section = |(keys, mut lines): (&Vec<String>, Vec<_>)| {
        let own = all.configs.iter().filter(|config| keys.contains(&config.key)).collect_vec();
        let cause =
            if !own.is_empty() && own.iter().all(|config| config.indirect) { ", through shared code" } else { "" };
        if let ([config], [_]) = (&own[..], &keys[..]) {
            lines.extend(config.unchanged_rows.iter().map(|rows| (format!("unchanged: {}", code(rows)), None)));
        }
        Section { configs: format!("{}{cause}", names(keys)), lines }
    };
    groups.into_iter().map(section).collect()
}

/// The configs that a pull request selects without changing their launches.
pub fn unchanged(all: &LaunchChanges) -> Option<String> {
    let is_changed = |key: &String| all.changes.iter().any(|change| change.configs.contains(key));
    let keys = all.configs.iter().map(|config| config.key.clone()).filter(|key| !is_changed(key)).collect_vec();
    (!keys.is_empty() && all.omitted_changes == 0).then(|| format!("No launch differs in {}.", names(&keys)))
}

fn names(keys: &[String]) -> String {
    match keys {
        [first, second, _, _, _, ..] => {
            format!("{} ({}, {}, …)", counted(keys.len(), "config"), code(first), code(second))
        }
        _ => code_list(keys),
    }
}

fn describe(change: &LaunchChange, others: &[&LaunchChange]) -> String {
    let role = change.role.as_ref().map(|role| format!(" in {role}"));
    let points = change.points.as_ref().map(|points| format!(" at {}", code(points)));
    let sample =
        change.values_at.as_ref().map(|points| format!(" (values differ by point; these are for {})", code(points)));
    let novelty = change.new_to_repository.then(|| " — new to this repository".to_owned());
    let others = others.iter().map(|other| format!(", {}", whole(other))).collect();
    [Some(what(change)), Some(others), role, points, sample, novelty].into_iter().flatten().collect()
}

fn what(change: &LaunchChange) -> String {
    let LaunchChange { kind, name, before, after, .. } = change;
    let label = match kind {
        ChangeKind::Config => {
            return after
                .as_ref()
                .map_or(format!("the {name} is removed"), |about| format!("new {name}: {}", code(about)));
        }
        ChangeKind::Points => {
            let sides = [("added", after), ("removed", before)];
            let sides = sides.iter().filter_map(|(verb, points)| Some(format!("{verb}: {}", code(points.as_ref()?))));
            return format!("points {}", sides.format("; "));
        }
        ChangeKind::Argument if name == "engine" && before.is_some() != after.is_some() => {
            let engine = code(after.iter().chain(before).join(""));
            return format!("a {engine} server is {} found", if after.is_some() { "now" } else { "no longer" });
        }
        ChangeKind::Program => return format!("{}, which the launch runs, is edited", code(name)),
        ChangeKind::Field | ChangeKind::Argument | ChangeKind::Variable | ChangeKind::Wrapper | ChangeKind::Other => "",
        ChangeKind::Write => "write to ",
        ChangeKind::Install => "install of ",
        ChangeKind::Mount => "mount of ",
        ChangeKind::Client => "client ",
        ChangeKind::Warmup => "warm-up ",
        ChangeKind::Eval => "eval job ",
        ChangeKind::Launcher => "launcher's ",
        ChangeKind::Orchestration => "recipe key ",
        ChangeKind::Command => "step ",
        ChangeKind::Unreadable => "unreadable code, ",
    };
    match (before, after) {
        (Some(before), Some(after)) if before == after => format!("{label}{} has other contents", whole(change)),
        (Some(before), Some(after)) => {
            let [before, after] = differing_parts(before, after);
            format!("{label}{}: {} → {}", code(name), code(before), code(after))
        }
        (None, Some(value)) if *kind == ChangeKind::Field => format!("{}: {}", code(name), code(value)),
        (None, Some(_)) => format!("adds {label}{}", whole(change)),
        (_, None) => format!("removes {label}{}", whole(change)),
    }
}

/// The name with its only value, as it would be typed.
fn whole(LaunchChange { kind, name, before, after, .. }: &LaunchChange) -> String {
    let value = shorten(after.as_deref().or(before.as_deref()).unwrap_or_default(), MAX_VALUE_LEN);
    match kind {
        ChangeKind::Variable | ChangeKind::Eval if !name.starts_with('-') => code(format!("{name}={value}")),
        _ if value.is_empty() || value == "true" && name.starts_with('-') && !name.contains('.') => code(name),
        _ if name.starts_with('-') => code(format!("{name} {value}")),
        ChangeKind::Field | ChangeKind::Orchestration => code(format!("{name}: {value}")),
        _ => format!("{} ({})", code(name), code(value)),
    }
}

/// Long lists and paths are cut to the items that differ, and one on each side.
fn differing_parts(before: &str, after: &str) -> [String; 2] {
    if before.len().max(after.len()) <= MAX_WHOLE_LEN {
        return [before, after].map(str::to_owned);
    }
    let [old, new] = [before, after].map(|text| text.split_inclusive([',', ' ']).collect_vec());
    let start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(old, new)| old == new).count();
    let (start, end) = (start.saturating_sub(1), end.saturating_sub(1));
    let cut = |count| if count > 0 { "…" } else { "" };
    [old, new].map(|items| {
        shorten(&[cut(start), &items[start..items.len() - end].concat(), cut(end)].concat(), MAX_VALUE_LEN)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_is_cut_to_what_differs() {
        let sizes = |extra: &str| format!("[{}{extra},900,901,902]", (1..60).join(","));
        assert_eq!(differing_parts(&sizes(""), &sizes(",100")), ["…59,900,…", "…59,100,900,…"]);
        assert_eq!(differing_parts("[1,2]", "[1,3]"), ["[1,2]", "[1,3]"]);
    }
}
