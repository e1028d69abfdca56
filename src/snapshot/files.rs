//! Reading files of one commit, whoever holds their contents.

use std::sync::Arc;

use super::{Blob, BlobId, Blobs, Change, MAX_FILE_BYTES, Searches, Snapshot, Tree};
use crate::syntax::paths::{join_path, parent};
use crate::syntax::{Location, Problem, yaml};

const MAX_LINK_HOPS: usize = 8;

pub trait BlobSource: Sync {
    fn blob(&self, id: &str) -> Option<Blob>;

    /// Says that these will be read, so that a remote source can fetch them in one round.
    fn prefetch(&self, _ids: &[BlobId]) {}

    /// Contents to search through. A verdict does not depend on them, so they are not kept with it.
    fn peek(&self, ids: &[BlobId]) -> Blobs {
        ids.iter().filter_map(|id| Some((id.clone(), self.blob(id)?))).collect()
    }

    /// Told the path of each file that is read, and of each link on the way to it.
    fn on_read(&self, _path: &str) {}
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
    /// Those that an earlier analysis of the same commits made.
    pub searches: &'a Searches,
}

impl<'a> Files<'a> {
    pub fn exists(&self, path: &str) -> bool {
        self.tree.files.contains_key(path) || (self.link_in(path).is_some() && self.resolve(path).is_some())
    }

    /// The symbolic link that is `path` or one of its folders, and the rest of the path.
    fn link_in<'p>(&self, path: &'p str) -> Option<(&'p str, &'p str)> {
        let ends = path.match_indices('/').map(|(slash, _)| slash).chain([path.len()]);
        ends.map(|end| path.split_at(end)).find(|(link, _)| self.tree.symlinks.contains(*link))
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
            let Some((link, rest)) = self.link_in(&path) else {
                return (self.tree.files.contains_key(&path) && !self.tree.submodules.contains(&path)).then_some(path);
            };
            self.source.on_read(link);
            let target = self.source.blob(self.tree.files.get(link)?)?;
            path = join_path(parent(link), &format!("{}{rest}", target.text()?.trim()))?;
        }
        None
    }

    pub fn read(&self, path: &str) -> Result<Arc<str>, Problem> {
        let problem = |message: &str| Problem::new(Location::new(path, 1), message);
        let file = self.resolve(path).ok_or_else(|| problem("no such file"))?;
        self.source.on_read(&file);
        match self.tree.files.get(&file).and_then(|id| self.source.blob(id)) {
            Some(Blob::Text(text)) => Ok(text),
            Some(Blob::Binary) => Err(problem("not a text file")),
            Some(Blob::TooLarge) => Err(problem(&format!("larger than the limit of {} MiB", MAX_FILE_BYTES >> 20))),
            None => Err(problem("its contents were not gathered")),
        }
    }

    /// The texts of those of `paths` that have one, to search through.
    pub fn peek<'p>(&self, paths: impl IntoIterator<Item = &'p str>) -> Vec<(&'p str, Arc<str>)> {
        let paths: Vec<_> = paths.into_iter().collect();
        let blobs = self.source.peek(&self.ids(&paths));
        let text = |path: &'p str| Some((path, blobs.get(self.tree.files.get(path)?)?.text()?.clone()));
        paths.into_iter().filter_map(text).collect()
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
            searches: &self.searches,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::testing::snapshot;

    #[test]
    fn a_link_to_a_folder_is_followed_and_recorded() {
        let mut snapshot = snapshot(&[("a/lib", "../docs"), ("docs/setup", "true"), ("loop", "loop")], &[]);
        Arc::make_mut(&mut snapshot.main.tree).symlinks.extend(["a/lib".to_owned(), "loop".to_owned()]);
        let log = crate::facts::ReadLog::new(snapshot.sides().main);
        assert_eq!(log.files().read("a/lib/setup").as_deref(), Ok("true"));
        assert_eq!(Vec::from_iter(log.take()), ["a/lib", "docs/setup"]);
        assert_eq!(["a/lib/setup", "a/lib/other", "loop/x"].map(|path| log.files().exists(path)), [true, false, false]);
    }
}
