//! The launch diff: for each config and point, what differs between the merge base and the head.

mod items;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::{EitherOrBoth, Itertools};
use serde::{Deserialize, Serialize};

pub use self::items::Part;
use super::config::{Entry, SearchSpaceRow};
use super::{Launch, Role, Scenario};
use crate::syntax::{Location, Word};

/// The changed files that a launch runs and that static analysis does not evaluate, each with its first changed line.
pub type ChangedPrograms = BTreeMap<String, Location>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LaunchDiff {
    /// Points that exist on both sides and differ, grouped by row and by their differences.
    pub changed: Vec<(Points, Vec<Difference>)>,
    pub added: Vec<Points>,
    /// Their rows are lines of the merge base.
    pub removed: Vec<Points>,
}

/// Some points of one row. A script that no entry reaches has no concurrencies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Points {
    /// The config key, or the path of such a script.
    pub config: String,
    pub row: Location,
    pub scenario: Scenario,
    pub concurrencies: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub part: Part,
    /// The server that has it.
    pub role: Option<Role>,
    pub name: String,
    /// At a line of the merge base.
    pub before: Option<Word>,
    pub after: Option<Word>,
}

/// An entry on one side, and launches among which are its own.
pub type Side<'a> = (&'a Entry, &'a [Launch]);

impl LaunchDiff {
    pub fn add_entry(&mut self, (entry, launches): Side, before: Option<Side>, programs: &ChangedPrograms) {
        let old_rows = before.map_or(&[][..], |(entry, _)| &entry.rows);
        let old_launches = before.map_or(&[][..], |(_, launches)| launches);
        let points = |row: &SearchSpaceRow, concurrencies| Points {
            config: entry.key.clone(),
            row: row.at.clone(),
            scenario: row.scenario,
            concurrencies,
        };
        for row in &entry.rows {
            // Points that share their launches on both sides share their differences.
            let mut groups = IndexMap::<_, Vec<u64>>::new();
            for &concurrency in &row.concurrencies {
                let serving = |launches, row| serving(launches, &entry.key, row, concurrency);
                let old = counterpart(row, concurrency, old_rows).map(|old| serving(old_launches, old));
                groups.entry(old.map(|old| (old, serving(launches, row)))).or_default().push(concurrency);
            }
            for (pair, concurrencies) in groups {
                let Some((old, new)) = pair else {
                    self.added.push(points(row, concurrencies));
                    continue;
                };
                let [old, new] = [(old, old_launches), (new, launches)]
                    .map(|(indexes, all)| indexes.into_iter().map(|index| &all[index]).collect_vec());
                self.push(points(row, concurrencies), differences(&old, &new, programs));
            }
        }
        for row in old_rows {
            let is_gone = |concurrency: &u64| counterpart(row, *concurrency, &entry.rows).is_none();
            let gone = row.concurrencies.iter().copied().filter(is_gone).collect_vec();
            self.removed.extend((!gone.is_empty()).then(|| points(row, gone)));
        }
    }

    pub fn add_script(&mut self, launch: &Launch, before: Option<&Launch>, programs: &ChangedPrograms) {
        let (row, scenario) = (launch.target.at.clone(), launch.target.scenario);
        let points = Points { config: launch.name().to_owned(), row, scenario, concurrencies: Vec::new() };
        match before {
            Some(before) => self.push(points, differences(&[before], &[launch], programs)),
            None => self.added.push(points),
        }
    }

    /// Every difference, with the points that have it.
    pub fn differences(&self) -> impl Iterator<Item = (&Points, &Difference)> {
        self.changed.iter().flat_map(|(points, differences)| differences.iter().map(move |own| (points, own)))
    }

    fn push(&mut self, points: Points, differences: Vec<Difference>) {
        let is_same_row = |old: &Points| (&old.config, &old.row) == (&points.config, &points.row);
        let mut of_row = self.changed.iter_mut().rev().take_while(|(old, _)| is_same_row(old));
        match of_row.find(|(_, old)| *old == differences) {
            Some((old, _)) => old.concurrencies.extend(points.concurrencies),
            None if differences.is_empty() => {}
            None => self.changed.push((points, differences)),
        }
    }
}

/// The row on the other side that has the same point, if need be with other `additional-settings` or another recipe.
fn counterpart<'a>(row: &SearchSpaceRow, concurrency: u64, others: &'a [SearchSpaceRow]) -> Option<&'a SearchSpaceRow> {
    let candidates = || others.iter().filter(|other| other.concurrencies.contains(&concurrency));
    let point = row.point(concurrency);
    let exact = candidates().filter(|other| other.point(concurrency) == point);
    let exact = exact.min_by_key(|other| other.concurrencies != row.concurrencies);
    exact.or_else(|| candidates().find(|other| other.point(concurrency).has_label_of(&point)))
}

fn serving(launches: &[Launch], key: &str, row: &SearchSpaceRow, concurrency: u64) -> Vec<usize> {
    let serves = |launch: &Launch| {
        let target = &launch.target;
        target.at == row.at
            && target.scenario == row.scenario
            && launch.name() == key
            && target.concurrencies.contains(&concurrency)
    };
    launches.iter().positions(serves).collect()
}

/// What differs between the launches that may serve one point. Lines and order do not count.
pub fn differences(before: &[&Launch], after: &[&Launch], programs: &ChangedPrograms) -> Vec<Difference> {
    let (old, new) = (items::of(before), items::of(after));
    let mut differences = Vec::new();
    for key @ (part, role, name) in new.keys().chain(old.keys()).unique() {
        let only_in = |ours: &items::Items, theirs: &items::Items| {
            let is_shared = |identity| theirs.get(key).is_some_and(|values| values.contains_key(identity));
            let values = ours.get(key).into_iter().flatten();
            values.filter(|(identity, _)| !is_shared(*identity)).map(|(_, word)| word.clone()).collect_vec()
        };
        let pairs = only_in(&old, &new).into_iter().zip_longest(only_in(&new, &old)).map(EitherOrBoth::left_and_right);
        differences.extend(pairs.map(|(before, after)| Difference {
            part: *part,
            role: *role,
            name: name.clone(),
            before,
            after,
        }));
    }
    for (path, at) in programs.iter().filter(|(path, _)| after.iter().any(|launch| launch.files.contains(*path))) {
        let after = Some(Word::known("edited", at.clone()));
        differences.push(Difference { part: Part::Program, role: None, name: path.clone(), before: None, after });
    }
    differences
}
