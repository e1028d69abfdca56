//! Reading files of one commit, whoever holds their contents.

use std::sync::Arc;

use super::{Blob, BlobId, Blobs, Change, MAX_FILE_BYTES, Snapshot, Tree};
use crate::syntax::paths::{join_path, parent};
use crate::syntax::{Location, Problem, yaml};

const MAX_LINK_HOPS: usize = 8;

pub trait BlobSource: Sync {
    fn blob(&self, id: &str) -> Option<Blob>;

    /// Says that these will be read, so that a remote source can fetch them in one round.
    fn prefetch(&self, _ids: &[BlobId]) {}
}

impl BlobSource for Blobs {
    fn blob(&self, id: &str) -> Option<Blob> {
        self.get(id).cloned()
    }
}

#[derive(Clone, Copy)]
pub struct Files<'a> {
    pub tree: &'a Tree,
    pub source: &'a dyn BlobSource,
}

/// The three sides of a pull request.
#[derive(Clone, Copy)]
pub struct Sides<'a> {
    pub main: Files<'a>,
    pub base: Files<'a>,
    pub head: Files<'a>,
    pub changes: &'a [Change],
}

impl<'a> Files<'a> {
    pub fn exists(&self, path: &str) -> bool {
        self.tree.files.contains_key(path)
    }

    /// The first of `paths` that exists.
    pub fn first_of<'p>(&self, paths: &'p [String]) -> Option<&'p str> {
        paths.iter().map(String::as_str).find(|path| self.exists(path))
    }

    pub fn prefetch<P: AsRef<str>>(&self, paths: impl IntoIterator<Item = P>) {
        self.source.prefetch(&self.tree.ids(paths));
    }

    pub fn ids<P: AsRef<str>>(&self, paths: impl IntoIterator<Item = P>) -> Vec<BlobId> {
        self.tree.ids(paths)
    }

    /// The file that `path` names, once symbolic links are followed.
    pub fn resolve(&self, path: &str) -> Option<String> {
        let mut path = path.to_owned();
        for _ in 0..MAX_LINK_HOPS {
            let id = self.tree.files.get(&path).filter(|_| !self.tree.submodules.contains(&path))?;
            if !self.tree.symlinks.contains(&path) {
                return Some(path);
            }
            path = join_path(parent(&path), self.source.blob(id)?.text()?.trim())?;
        }
        None
    }

    pub fn read(&self, path: &str) -> Result<Arc<str>, Problem> {
        let problem = |message: &str| Problem::new(Location::new(path, 1), message);
        let file = self.resolve(path).ok_or_else(|| problem("no such file"))?;
        match self.tree.files.get(&file).and_then(|id| self.source.blob(id)) {
            Some(Blob::Text(text)) => Ok(text),
            Some(Blob::Binary) => Err(problem("not a text file")),
            Some(Blob::TooLarge) => Err(problem(&format!("larger than the limit of {} MiB", MAX_FILE_BYTES >> 20))),
            None => Err(problem("its contents were not gathered")),
        }
    }

    pub fn yaml(&self, path: &str) -> Result<yaml::Node, Problem> {
        yaml::parse(path, &self.read(path)?)
    }
}

impl Snapshot {
    /// The three sides, read from the contents that were gathered.
    pub fn sides(&self) -> Sides<'_> {
        self.sides_from(&self.blobs)
    }

    pub fn sides_from<'a>(&'a self, source: &'a dyn BlobSource) -> Sides<'a> {
        let files = |tree: &'a Tree| Files { tree, source };
        Sides {
            main: files(&self.main.tree),
            base: files(&self.base.tree),
            head: files(&self.head.tree),
            changes: &self.changes,
        }
    }
}
