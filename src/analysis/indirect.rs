//! The entries that a pull request affects through code that they share: a library, a table, a launcher, a helper.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Analysis;
use super::reading::Reading;
use crate::launch::affected::Affected;
use crate::launch::config::{Entry, SearchSpaceRow};
use crate::launch::diff::differences;
use crate::syntax::paths::file_name;

impl Reading<'_> {
    /// The entries other than `direct` whose launches differ, with the rows that do. `readers` may run changed code.
    /// `files` gains the files that the compared launches read.
    pub fn indirect(&self, direct: &[Affected], readers: &BTreeSet<String>, files: &mut BTreeSet<String>) -> Analysis {
        let (head, base) = (&self.head.rows, &self.base.rows);
        let readers = readers.iter().map(String::as_str).collect_vec();
        let is_other = |entry: &&Entry| direct.iter().all(|affected| affected.entry.key != entry.key);
        let others = self.head.catalog.entries().filter(is_other).filter(|_| !readers.is_empty());
        let pairs = others.filter_map(|entry| Some((entry, self.base.catalog.get(&entry.key)?)));
        let has_new_launcher = |entry| self.may_launch_differently(entry, &readers);
        let candidates = pairs
            .filter(|(entry, _)| {
                has_new_launcher(entry) || entry.rows.iter().any(|row| self.may_read(entry, row, &readers))
            })
            .collect_vec();
        let (now, before): (Vec<_>, Vec<_>) = candidates.iter().copied().unzip();
        self.sides.head.source.prefetch(&[head.blobs_to_read(&now), base.blobs_to_read(&before)].concat());

        let mut analysis = Analysis::default();
        for (entry, before) in candidates {
            let (mut launches, mut launches_before) = (Vec::new(), Vec::new());
            let mut compared = Entry { rows: Vec::new(), ..entry.clone() };
            for (row, old_row) in entry.rows.iter().filter_map(|row| Some((row, same_row(row, before)?))) {
                let is_deleted =
                    head.start_files(entry, row).is_empty() && !base.start_files(before, old_row).is_empty();
                if is_deleted && self.policy.scripts.deletion_retires {
                    continue;
                }
                if !self.may_read(entry, row, &readers) {
                    let [new, old] = [head.launcher_part(entry, row), base.launcher_part(before, old_row)];
                    files.extend(new.files.iter().chain(&old.files).cloned());
                    if differences(&[&old], &[&new], &self.programs).is_empty() {
                        continue;
                    }
                }
                launches.extend(head.read_row(entry, row));
                launches_before.extend(base.read_row(before, old_row));
                compared.rows.push(row.clone());
            }
            files.extend(launches.iter().chain(&launches_before).flat_map(|launch| &launch.files).cloned());

            let known = analysis.diff.changed.len();
            analysis.diff.add_entry((&compared, &launches), Some((before, &launches_before)), &self.programs);
            let changed = analysis.diff.changed[known..].iter().map(|(points, _)| &points.row).collect_vec();
            if !changed.is_empty() {
                compared.rows.retain(|row| changed.contains(&&row.at));
                let old_rows =
                    compared.rows.iter().filter_map(|row| same_row(row, before)).map(|row| &row.at).collect_vec();
                analysis.launches.extend(launches.into_iter().filter(|launch| changed.contains(&&launch.target.at)));
                analysis
                    .launches_before
                    .extend(launches_before.into_iter().filter(|launch| old_rows.contains(&&launch.target.at)));
                analysis.entries.push(Affected::indirectly(entry, before));
            }
        }
        // Rows that were not compared are not removed.
        analysis.diff.removed.clear();
        analysis
    }

    fn may_launch_differently(&self, entry: &Entry, readers: &[&str]) -> bool {
        let [now, before] = [&self.head, &self.base].map(|side| side.rows.launcher_files(entry));
        let is_python =
            |path: &&str| path.ends_with(".py") && self.policy.paths.launchers.iter().any(|own| path.starts_with(own));
        now != before
            || now.iter().any(|path| readers.contains(&path.as_str()))
            || (entry.multinode && readers.iter().any(is_python))
    }

    fn may_read(&self, entry: &Entry, row: &SearchSpaceRow, readers: &[&str]) -> bool {
        let is_named = |path: &&str| row.exports().any(|setting| setting.value.text().contains(file_name(path)));
        [&self.head, &self.base].iter().any(|side| side.rows.starts_with_any(entry, row, readers))
            || readers.iter().filter(|path| !path.ends_with(".yaml")).any(is_named)
    }
}

/// The row of an entry that has all the points of `row`. The pull request may have trimmed some.
fn same_row<'a>(row: &SearchSpaceRow, entry: &'a Entry) -> Option<&'a SearchSpaceRow> {
    let first = *row.concurrencies.first()?;
    entry.rows.iter().find(|other| other.concurrencies.contains(&first) && other.point(first) == row.point(first))
}
