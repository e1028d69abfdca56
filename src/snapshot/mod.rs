//! The repository at the three commits that a verdict reads.

mod files;
mod ids;
mod read_log;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use crate::syntax::paths::join_path;
pub use files::{BlobSource, Files, Sides};
pub use ids::{BlobId, CommitSha, RepoName};
pub use read_log::ReadLog;

/// Larger files are not read. The largest real master config is a third of a megabyte.
pub const MAX_FILE_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    /// The default branch, from which all rules are read.
    pub main: Revision,
    /// The merge base.
    pub base: Revision,
    pub head: Revision,
    pub changes: Vec<Change>,
    /// Every file that the verdict read.
    pub blobs: Blobs,
    /// What searches through the repository found. The files that were only searched are not among `blobs`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub searches: Searches,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Revision {
    pub commit: CommitSha,
    pub tree: Arc<Tree>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    /// Files and symbolic links by path. A submodule is listed with the id of its commit.
    pub files: BTreeMap<String, BlobId>,
    pub symlinks: BTreeSet<String>,
    pub submodules: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Blob {
    Text(Arc<str>),
    Binary,
    TooLarge,
}

/// The paths that each search found, by its name.
pub type Searches = BTreeMap<String, BTreeSet<String>>;

pub type Blobs = BTreeMap<BlobId, Blob>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub path: String,
    /// The path at the merge base, if the file was renamed.
    pub renamed_from: Option<String>,
    pub before: Option<BlobId>,
    pub after: Option<BlobId>,
}

impl Blob {
    /// Stray bytes do not make a script binary, or one of them would hide it from every check.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let first_line = bytes.split(|byte| *byte == b'\n').next().unwrap_or_default();
        match bytes.len() {
            size if size > MAX_FILE_BYTES => Self::TooLarge,
            _ if first_line.contains(&0) => Self::Binary,
            // The strict reading is several times faster.
            _ => Self::Text(str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into(), Arc::from)),
        }
    }

    pub fn text(&self) -> Option<&Arc<str>> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl Change {
    pub fn old_path(&self) -> &str {
        self.renamed_from.as_deref().unwrap_or(&self.path)
    }

    /// Both names of a rename, or the only one.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.path.as_str()).chain(self.renamed_from.as_deref())
    }
}

impl Tree {
    /// The paths that start with `prefix`.
    pub fn under<'a>(&'a self, prefix: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let prefix = prefix.to_owned();
        self.files
            .range(prefix.clone()..)
            .map(|(path, _)| path.as_str())
            .take_while(move |path| path.starts_with(&prefix))
    }

    /// The blob ids of those of `paths` that are files.
    pub fn ids<P: AsRef<str>>(&self, paths: impl IntoIterator<Item = P>) -> Vec<BlobId> {
        let files = paths.into_iter().filter(|path| !self.submodules.contains(path.as_ref()));
        files.filter_map(|path| self.files.get(path.as_ref()).cloned()).collect()
    }

    /// What differs in `head`. `renames` maps new paths to old ones, as git detected them.
    pub fn changes_to(&self, head: &Tree, renames: &BTreeMap<String, String>) -> Vec<Change> {
        let mut removed: BTreeMap<_, _> =
            self.files.iter().filter(|(path, _)| !head.files.contains_key(*path)).collect();
        let mut changes = Vec::new();
        for (path, after) in &head.files {
            let before = self.files.get(path);
            if before == Some(after) && self.symlinks.contains(path) == head.symlinks.contains(path) {
                continue;
            }
            let source = renames.get(path).filter(|_| before.is_none()).and_then(|old| removed.remove_entry(old));
            changes.push(Change {
                path: path.clone(),
                renamed_from: source.map(|(old, _)| old.clone()),
                before: before.or(source.map(|(_, id)| id)).cloned(),
                after: Some(after.clone()),
            });
        }
        let gone = |(path, id): (&String, &BlobId)| Change {
            path: path.clone(),
            renamed_from: None,
            before: Some(id.clone()),
            after: None,
        };
        changes.extend(removed.into_iter().map(gone));
        changes.sort_by(|left, right| left.path.cmp(&right.path));
        changes
    }
}
