//! The entries that a pull request affects through code that they share: a library, a table, a launcher, a helper.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Analysis;
use super::reading::Reading;
use crate::launch::affected::Affected;
use crate::launch::config::{Entry, SearchSpaceRow};
use crate::launch::diff::{ChangedPrograms, differences};
use crate::launch::rows::Rows;
use crate::policy::Policy;
use crate::syntax::paths::file_name;

/// An entry at the head and at the merge base.
type Pair<'a> = (&'a Entry, &'a Entry);

/// What one thread needs to compare entries.
struct Comparer<'h, 'b, 'r> {
    head: &'r Rows<'h>,
    base: &'r Rows<'b>,
    policy: &'r Policy,
    programs: &'r ChangedPrograms,
    readers: &'r [&'r str],
}

impl Reading<'_> {
    /// The entries other than `direct` whose launches differ, with the rows that do. `readers` may run changed code.
    /// Its `code_files` are the files that all the compared launches read.
    pub fn indirect(&self, direct: &[Affected], readers: &BTreeSet<String>) -> Analysis {
        let Self { sides, policy, ref programs, .. } = *self;
        let readers = &readers.iter().map(String::as_str).collect_vec();
        let comparer = Comparer { head: &self.head.rows, base: &self.base.rows, policy, programs, readers };
        let is_other = |entry: &&Entry| direct.iter().all(|affected| affected.entry.key != entry.key);
        let others = self.head.catalog.entries().filter(is_other).filter(|_| !readers.is_empty());
        let reached = others.filter(|entry| comparer.may_differ(entry));
        let candidates = reached.filter_map(|entry| Some((entry, self.base.catalog.get(&entry.key)?))).collect_vec();
        let (now, before): (Vec<_>, Vec<_>) = candidates.iter().copied().unzip();
        let wanted = [comparer.head.blobs_to_read(&now), comparer.base.blobs_to_read(&before)];
        sides.head.source.prefetch(&wanted.concat());

        let compare =
            |head: &Rows, base: &Rows, pair: &Pair| Comparer { head, base, policy, programs, readers }.compare(*pair);
        let mut all = Analysis::default();
        for one in self.read_each(&candidates, compare) {
            all.entries.extend(one.entries);
            all.launches.extend(one.launches);
            all.launches_before.extend(one.launches_before);
            // Only rows that both sides have are compared, so none is added or removed.
            all.diff.changed.extend(one.diff.changed);
            all.code_files.extend(one.code_files);
        }
        all
    }
}

impl Comparer<'_, '_, '_> {
    fn compare(&self, (entry, before): Pair) -> Analysis {
        let Self { head, base, policy, programs, .. } = *self;
        let mut analysis = Analysis::default();
        let Analysis { entries, launches, launches_before, code_files, diff, .. } = &mut analysis;
        let mut compared = Entry { rows: Vec::new(), ..entry.clone() };
        for (row, old_row) in entry.rows.iter().filter_map(|row| Some((row, same_row(row, before)?))) {
            let is_deleted = head.start_files(entry, row).is_empty() && !base.start_files(before, old_row).is_empty();
            if is_deleted && policy.scripts.deletion_retires {
                continue;
            }
            if !self.may_read(entry, row) {
                let [new, old] = [head.launcher_part(entry, row), base.launcher_part(before, old_row)];
                code_files.extend(new.files.iter().chain(&old.files).cloned());
                if differences(&[&old], &[&new], programs).is_empty() {
                    continue;
                }
            }
            launches.extend(head.read_row(entry, row));
            launches_before.extend(base.read_row(before, old_row));
            compared.rows.push(row.clone());
        }
        code_files.extend(launches.iter().chain(&*launches_before).flat_map(|launch| &launch.files).cloned());
        diff.add_entry((&compared, launches), Some((before, launches_before)), programs);

        let changed = diff.changed.iter().map(|(points, _)| &points.row).collect_vec();
        let changed_rows = compared.rows.iter().filter(|row| changed.contains(&&row.at));
        let old_rows = changed_rows.filter_map(|row| same_row(row, before)).map(|row| &row.at).collect_vec();
        launches.retain(|launch| changed.contains(&&launch.target.at));
        launches_before.retain(|launch| old_rows.contains(&&launch.target.at));
        entries.extend((!changed.is_empty()).then(|| Affected::indirectly(entry, before)));
        analysis
    }

    fn may_differ(&self, entry: &Entry) -> bool {
        let [now, before] = [self.head.launcher_files(entry), self.base.launcher_files(entry)];
        let is_python =
            |path: &&str| path.ends_with(".py") && self.policy.paths.launchers.iter().any(|own| path.starts_with(own));
        now != before
            || now.iter().any(|path| self.readers.contains(&path.as_str()))
            || (entry.multinode && self.readers.iter().any(is_python))
            || entry.rows.iter().any(|row| self.may_read(entry, row))
    }

    fn may_read(&self, entry: &Entry, row: &SearchSpaceRow) -> bool {
        let is_named = |path: &&str| row.exports().any(|setting| setting.value.text().contains(file_name(path)));
        self.head.starts_with_any(entry, row, self.readers)
            || self.base.starts_with_any(entry, row, self.readers)
            || self.readers.iter().filter(|path| !path.ends_with(".yaml")).any(is_named)
    }
}

/// The row of an entry that has all the points of `row`. The pull request may have trimmed some.
fn same_row<'a>(row: &SearchSpaceRow, entry: &'a Entry) -> Option<&'a SearchSpaceRow> {
    let first = *row.concurrencies.first()?;
    let alike = entry
        .rows
        .iter()
        .filter(|other| other.concurrencies.contains(&first) && other.point(first) == row.point(first));
    // Two rows can share their first point.
    alike.min_by_key(|other| {
        (
            !row.concurrencies.iter().all(|own| other.concurrencies.contains(own)),
            other.concurrencies != row.concurrencies,
        )
    })
}
