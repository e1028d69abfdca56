//! The changes of one config, grouped over its points.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use itertools::Itertools;

use super::labels::{PointSet, row_names};
use super::weight::Scale;
use crate::analysis::Analysis;
use crate::facts::changes::{ChangeKind, LaunchChange};
use crate::launch::config::Entry;
use crate::launch::diff::{Difference, Part, Points};
use crate::launch::{Launch, Role, Scenario};
use crate::syntax::text::shorten;
use crate::syntax::{Location, Word};

/// With more pairs of values than this, a setting follows the point, and one pair stands for all.
const MAX_PAIRS: usize = 2;
const MAX_VALUE_LEN: usize = 400;

/// An entry on each side that has it. A script that no entry reaches has neither.
pub struct Config<'a> {
    pub key: &'a str,
    pub before: Option<&'a Entry>,
    pub after: Option<&'a Entry>,
    pub analysis: &'a Analysis,
}

pub struct Described {
    pub changes: Vec<LaunchChange>,
    pub unchanged_rows: Option<String>,
}

/// The names of the rows on one side, by their line and scenario.
struct RowNames<'a>(HashMap<(&'a Location, Scenario), String>);

type Pair<'a> = (Option<&'a str>, Option<&'a str>);

impl Config<'_> {
    pub fn describe(&self, scale: &Scale) -> Described {
        let rows = self.before.iter().chain(&self.after).flat_map(|entry| &entry.rows).collect_vec();
        let mut names = rows.iter().map(|row| (&row.at, row.scenario)).zip(row_names(&rows));
        let old_rows = RowNames(names.by_ref().take(self.before.map_or(0, |entry| entry.rows.len())).collect());
        let new_rows = RowNames(names.collect());
        let (old, new) = (old_rows.all(self.before), new_rows.all(self.after));

        let diff = &self.analysis.diff;
        let is_own = |points: &&Points| points.config == self.key;
        let added = new_rows.of(diff.added.iter().filter(is_own));
        let removed = match self.analysis.reduced.iter().any(|key| key == self.key) {
            true => old.without(&new),
            false => old_rows.of(diff.removed.iter().filter(is_own)),
        };
        let kept = new.without(&added);

        let differing = diff.changed.iter().filter(|(points, _)| is_own(&points)).flat_map(|(points, all)| {
            // A server that only one side has differs in everything, so only what matters is told.
            let is_server = |own: &&Difference| own.name == "engine" && own.before.is_some() != own.after.is_some();
            let one_sided = all.iter().filter(is_server).map(|own| own.role).collect_vec();
            let is_told =
                move |own: &&Difference| !one_sided.contains(&own.role) || scale.weigh(self.key, own).is_important;
            all.iter().filter(is_told).filter(|own| !self.follows_from_fields(own)).map(move |own| (points, own))
        });
        let differing = differing.map(|(points, own)| (new_rows.of([points]), own.clone())).collect_vec();
        let at_added = self.settings_at(&added, &new_rows, &differing, kept.is_empty(), scale);

        let mut changes = self.entry_changes(&added, &removed);
        let mut touched = added.clone();
        touched.extend(&removed);
        differing.iter().for_each(|(points, _)| touched.extend(points));
        let untouched = kept.rows_outside(&touched);
        let has_new_fields = changes.iter().any(|change| change.kind == ChangeKind::Field);
        changes.extend(self.grouped(&differing, &kept, scale));
        changes.extend(self.grouped(&at_added, &new, scale));
        Described {
            changes,
            unchanged_rows: untouched.name_within(&new).filter(|_| !has_new_fields && !touched.is_empty()),
        }
    }

    fn change(&self, kind: ChangeKind, name: &str, (before, after): Pair, at: Option<&Location>) -> LaunchChange {
        let [before, after] = [before, after].map(|text| text.map(|text| shorten(text, MAX_VALUE_LEN)));
        LaunchChange {
            kind,
            name: shorten(name, MAX_VALUE_LEN),
            role: None,
            before,
            after,
            configs: vec![self.key.to_owned()],
            points: None,
            values_at: None,
            important: true,
            new_to_repository: false,
            at: at.cloned(),
        }
    }

    fn entry_changes(&self, added: &PointSet, removed: &PointSet) -> Vec<LaunchChange> {
        let about = |entry: &Entry| format!("{} with {} on {}", entry.model, entry.framework, entry.hardware);
        let mut changes = Vec::new();
        match (self.before, self.after) {
            (Some(_), None) => return vec![self.change(ChangeKind::Config, "config", (Some("removed"), None), None)],
            (None, Some(entry)) => changes.extend([
                self.change(ChangeKind::Config, "config", (None, Some(&about(entry))), Some(&entry.at)),
                self.change(ChangeKind::Field, "image", (None, Some(&entry.image)), Some(entry.line_of("image"))),
            ]),
            (Some(old), Some(new)) => {
                for name in new.fields.iter().chain(old.fields.iter()).map(|field| &field.name).unique() {
                    let pair = (old.fields.known(name), new.fields.known(name));
                    let change = || self.change(ChangeKind::Field, name, pair, Some(new.line_of(name)));
                    changes.extend((pair.0 != pair.1).then(change));
                }
            }
            (None, None) => {
                let script = self.analysis.diff.added.iter().find(|points| points.config == self.key);
                let pair = (None, Some("a script that no entry runs"));
                changes.extend(script.map(|script| self.change(ChangeKind::Config, "script", pair, Some(&script.row))));
            }
        }
        let [added, removed] = [added, removed].map(|points| (!points.is_empty()).then(|| points.spelled_out()));
        if added.is_some() || removed.is_some() {
            let row =
                self.analysis.diff.added.iter().find(|points| points.config == self.key).map(|points| &points.row);
            let at = row.or(self.after.map(|entry| &entry.at));
            changes.push(self.change(ChangeKind::Points, "points", (removed.as_deref(), added.as_deref()), at));
        }
        changes
    }

    /// Whether a difference only repeats that the entry has another image or checkpoint.
    fn follows_from_fields(&self, difference: &Difference) -> bool {
        let Some((old, new)) = self.before.zip(self.after) else { return false };
        let Some((before, after)) = difference.before.as_ref().zip(difference.after.as_ref()) else { return false };
        // Launchers name an image's file after it, with other punctuation.
        let bare = |text: &str| text.replace(|letter: char| !letter.is_alphanumeric(), "");
        let fields = [(&old.image, &new.image), (&old.model, &new.model)].into_iter().filter(|(old, new)| old != new);
        let expected = fields.fold(bare(before.text()), |text, (old, new)| text.replace(&bare(old), &bare(new)));
        expected != bare(before.text()) && expected == bare(after.text())
    }

    /// Added points have nothing to differ from, so their settings are held against the config's other points.
    fn settings_at(
        &self,
        added: &PointSet,
        rows: &RowNames,
        differing: &[(PointSet, Difference)],
        replaces_all: bool,
        scale: &Scale,
    ) -> Vec<(PointSet, Difference)> {
        let is_own = |launch: &&Launch| launch.name() == self.key;
        let old = self.analysis.launches_before.iter().filter(is_own).flat_map(settings);
        let old = old.map(|own| ((own.role, own.name.clone()), own)).collect_vec();
        let old_values = old.iter().map(|(key, own)| (key, own.after.as_ref())).into_group_map();
        let told: HashSet<_> = differing.iter().map(|(_, own)| (own.role, &own.name)).collect();
        let is_new_script = self.after.is_none() && old.is_empty();

        let (mut found, mut names) = (Vec::new(), HashSet::new());
        for launch in self.analysis.launches.iter().filter(is_own) {
            let (target, mut points) = (&launch.target, PointSet::default());
            points.add(target.scenario, rows.name(&target.at, target.scenario), target.concurrencies.iter().copied());
            let points = points.without(&points.without(added));
            for own in settings(launch).filter(|_| !points.is_empty() || is_new_script) {
                let key = (own.role, own.name.clone());
                let had = old_values.get(&key).into_iter().flatten().copied().flatten().collect_vec();
                let is_same = had.iter().any(|word| Some(word.text()) == own.after.as_ref().map(Word::text));
                let own = Difference { before: had.first().map(|word| (*word).clone()), ..own };
                let is_shown = match self.before {
                    Some(_) if replaces_all || had.is_empty() => true,
                    Some(_) => scale.weigh(self.key, &own).is_important,
                    None => scale.weigh(self.key, &own).is_important && !scale.is_default(self.key, &own),
                };
                if is_shown && !is_same && !told.contains(&(own.role, &own.name)) && !scale.is_label(self.key, &own) {
                    found.push((points.clone(), own));
                }
                names.insert(key);
            }
        }
        let gone = old.iter().filter(|(key, _)| replaces_all && !names.is_empty() && !names.contains(key));
        let gone = gone.map(|(_, own)| Difference { before: own.after.clone(), after: None, ..own.clone() });
        found.extend(gone.filter(|own| !scale.is_label(self.key, own)).map(|own| (added.clone(), own)));
        found.retain(|(_, own)| !self.follows_from_fields(own));
        found
    }

    fn grouped(&self, found: &[(PointSet, Difference)], all: &PointSet, scale: &Scale) -> Vec<LaunchChange> {
        let mut groups = IndexMap::<_, IndexMap<Pair, (PointSet, &Difference)>>::new();
        for (points, own) in found {
            let pair = (own.before.as_ref().map(Word::text), own.after.as_ref().map(Word::text));
            // One value never stands for another that matters more.
            let pairs = groups.entry((own.part, own.role, &own.name, scale.weigh(self.key, own))).or_default();
            pairs.entry(pair).or_insert_with(|| (PointSet::default(), own)).0.extend(points);
        }
        let mut changes = Vec::new();
        for ((part, role, name, weight), pairs) in groups {
            let (kind, name) = super::weight::kind_and_name(part, name);
            let change = |(pair, (points, own)): (&Pair, &(PointSet, &Difference))| LaunchChange {
                role: role.filter(|role| *role != Role::Aggregated).map(|role| format!("{role:?}").to_lowercase()),
                points: points.name_within(all),
                important: weight.is_important,
                new_to_repository: weight.is_new,
                ..self.change(kind, &name, *pair, own.after.as_ref().map(|word| &word.at))
            };
            let is_spread = !pairs.values().map(|(points, _)| points).all_equal();
            let Some(first) = pairs.first().filter(|_| pairs.len() > MAX_PAIRS && is_spread) else {
                changes.extend(pairs.iter().map(change));
                continue;
            };
            let mut points = PointSet::default();
            pairs.values().for_each(|(own, _)| points.extend(own));
            let first = change(first);
            changes.push(LaunchChange { values_at: first.points.clone(), points: points.name_within(all), ..first });
        }
        changes
    }
}

/// What a launch's servers are given, each as if it were added.
fn settings(launch: &Launch) -> impl Iterator<Item = Difference> {
    launch.servers.iter().flat_map(|server| {
        let args = server.args.iter().map(|own| (Part::Argument, own));
        args.chain(server.env.iter().map(|own| (Part::Variable, own))).map(|(part, own)| Difference {
            part,
            role: Some(server.role),
            name: own.name.clone(),
            before: None,
            after: Some(Word { value: own.value.clone(), at: own.at.clone() }),
        })
    })
}

impl RowNames<'_> {
    fn name<'s>(&'s self, at: &'s Location, scenario: Scenario) -> &'s str {
        self.0.get(&(at, scenario)).map_or("", String::as_str)
    }

    fn all(&self, entry: Option<&Entry>) -> PointSet {
        let mut all = PointSet::default();
        for row in entry.iter().flat_map(|entry| &entry.rows) {
            all.add(row.scenario, self.name(&row.at, row.scenario), row.concurrencies.iter().copied());
        }
        all
    }

    fn of<'p>(&self, some: impl IntoIterator<Item = &'p Points>) -> PointSet {
        let mut all = PointSet::default();
        for points in some {
            all.add(points.scenario, self.name(&points.row, points.scenario), points.concurrencies.iter().copied());
        }
        all
    }
}
