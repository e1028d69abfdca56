//! From a row of a search space to the reader of its script or recipe.

use super::config::{Entry, Row};
use super::{Launch, script, srt};
use crate::facts::Files;
use crate::policy::Policy;

/// The launches of some entries, whose files are fetched in one round.
pub fn launches_of(entries: &[&Entry], files: Files, policy: &Policy) -> Vec<Launch> {
    files.prefetch(entries.iter().flat_map(|entry| files_to_read(entry, files, policy)));
    let recipes = srt::Reader::new(files, policy);
    let mut launches = Vec::new();
    for (entry, row) in entries.iter().flat_map(|entry| entry.rows.iter().map(move |row| (*entry, row))) {
        let mut found = if srt::describes(entry, row) {
            recipes.read_row(entry, row)
        } else {
            script::read_row(entry.target(row), entry, row, files, policy)
        };
        found.iter_mut().for_each(|launch| launch.launcher_env = row.launcher_env());
        launches.append(&mut found);
    }
    launches
}

/// The files that reading an entry starts with.
pub(super) fn files_to_read(entry: &Entry, files: Files, policy: &Policy) -> Vec<String> {
    let of_row = |row| match srt::describes(entry, row) {
        true => srt::locate(entry, row, files, policy),
        false => script::locate(entry, row, files, policy),
    };
    entry.rows.iter().flat_map(of_row).collect()
}

/// The files whose change affects a row: its script or recipes, but no helper that a script hands over to.
pub(super) fn own_files(entry: &Entry, row: &Row, files: Files, policy: &Policy) -> Vec<String> {
    if srt::describes(entry, row) {
        srt::locate(entry, row, files, policy)
    } else {
        script::locate(entry, row, files, policy).into_iter().take(1).collect()
    }
}
