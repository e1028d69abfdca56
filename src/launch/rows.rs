//! From a row of a search space to the reader of its script or recipe.

use itertools::Itertools;

use super::config::{Entry, SearchSpaceRow};
use super::{Launch, script, srt};
use crate::facts::{BlobId, Files};
use crate::policy::Policy;

/// The launches of some entries, whose files are fetched in one round.
pub fn launches_of(entries: &[&Entry], files: Files, policy: &Policy) -> Vec<Launch> {
    Rows::new(files, policy).launches(entries)
}

/// Reads rows against the files of one commit.
pub(crate) struct Rows<'a> {
    files: Files<'a>,
    policy: &'a Policy,
    recipes: srt::RecipeReader<'a>,
}

impl<'a> Rows<'a> {
    pub fn new(files: Files<'a>, policy: &'a Policy) -> Self {
        Self { files, policy, recipes: srt::RecipeReader::new(files, policy) }
    }

    pub fn launches(&self, entries: &[&Entry]) -> Vec<Launch> {
        self.files.source.prefetch(&self.blobs_to_read(entries));
        let read = |(entry, row): (&Entry, &SearchSpaceRow)| {
            if srt::describes(entry, row) {
                return self.recipes.read_row(entry, row);
            }
            let launches = script::read_row(entry.target(row), entry, row, self.files, self.policy);
            launches.into_iter().map(|launch| Launch { launcher_env: row.launcher_env(), ..launch }).collect()
        };
        rows_of(entries).flat_map(read).collect()
    }

    /// The files that reading some entries starts with.
    pub fn blobs_to_read(&self, entries: &[&Entry]) -> Vec<BlobId> {
        let paths = |(entry, row)| match srt::describes(entry, row) {
            true => self.recipes.files_to_read(entry, row),
            false => script::locate(entry, row, self.files, self.policy),
        };
        self.files.ids(rows_of(entries).flat_map(paths).unique())
    }

    /// A row's script or recipes, but no helper that a script hands over to. Links are followed.
    /// Finding a recipe can take a read, so it is left out unless one of the `changed` paths could be it.
    pub fn own_files(&self, entry: &Entry, row: &SearchSpaceRow, changed: &[&str]) -> Vec<String> {
        let paths = match srt::describes(entry, row) {
            true if self.recipes.may_own(entry, row, changed) => self.recipes.own_files(entry, row),
            true => Vec::new(),
            false => script::own_files(entry, row, self.files, self.policy),
        };
        paths.into_iter().flat_map(|path| [self.files.resolve(&path), Some(path)]).flatten().dedup().collect()
    }
}

fn rows_of<'e>(entries: &[&'e Entry]) -> impl Iterator<Item = (&'e Entry, &'e SearchSpaceRow)> {
    entries.iter().flat_map(|&entry| entry.rows.iter().map(move |row| (entry, row)))
}
