//! Snapshots from a local clone, through the git command line.

mod audit;
mod context;
mod git;
mod recipes;
mod working_tree;

use std::collections::BTreeMap;
use std::panic::resume_unwind;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use anyhow::Context;
use futures::future::{self, BoxFuture};
use itertools::Itertools;
use jiff::Timestamp;

use self::git::{Git, Objects};
pub use self::recipes::RecipeClones;
use self::working_tree::Unstaged;
use super::sandbox::BlobFetch;
use crate::facts::{Blob, BlobId, BlobSource, Blobs, Revision, Snapshot};

/// Where the default branch may be, best first. `upstream` is the usual name for the parent of a fork.
const DEFAULT_BRANCHES: [&str; 7] =
    ["upstream/HEAD", "upstream/main", "origin/HEAD", "origin/main", "main", "origin/master", "master"];

pub struct Checkout {
    git: Git,
    has_working_tree: bool,
    objects: Mutex<Objects>,
    unstaged: BTreeMap<BlobId, Unstaged>,
}

/// A commit on the first-parent line of a branch.
#[derive(Clone, Debug)]
pub struct Merged {
    pub commit: String,
    pub parent: String,
    pub at: Timestamp,
    pub subject: String,
}

impl Checkout {
    /// `dir` is any folder of a checkout, or a bare clone.
    pub fn open(dir: &Path) -> anyhow::Result<Self> {
        let git = Git::new(dir);
        let top = git.text(&["rev-parse", "--show-toplevel"]).ok();
        if top.is_none() {
            git.text(&["rev-parse", "--git-dir"]).with_context(|| format!("{} is not a git clone", dir.display()))?;
        }
        let git = top.as_ref().map_or(git, |top| Git::new(Path::new(top)));
        let objects = Mutex::new(Objects::open(&git)?);
        Ok(Self { git, has_working_tree: top.is_some(), objects, unstaged: BTreeMap::new() })
    }

    pub fn commit(&self, name: &str) -> anyhow::Result<String> {
        self.git.commit(name)
    }

    /// The name of the branch that pull requests merge into.
    pub fn default_branch(&self) -> anyhow::Result<&'static str> {
        let refs = self.git.text(&["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads", "refs/remotes"])?;
        let found = DEFAULT_BRANCHES.into_iter().find(|branch| refs.lines().contains(branch));
        found.context("this clone has no branch `main` or `master`")
    }

    pub fn revision(&self, commit: &str) -> anyhow::Result<Revision> {
        self.git.revision(commit)
    }

    /// The files on disk, uncommitted and untracked ones included. For a bare clone, those of `HEAD`.
    pub fn working_tree(&mut self) -> anyhow::Result<Revision> {
        let commit = self.commit("HEAD")?;
        if !self.has_working_tree {
            return self.revision(&commit);
        }
        self.git = self.git.without_filters()?;
        let (tree, unstaged) = working_tree::read(&self.git)?;
        self.unstaged = unstaged;
        Ok(Revision { commit: commit.into(), tree: Arc::new(tree) })
    }

    /// The working tree, as a pull request into the branch `target`.
    pub fn proposal(&mut self, target: &str) -> anyhow::Result<Snapshot> {
        let git = self.git.clone();
        let (branch, head) = thread::scope(|scope| {
            let branch = scope.spawn(|| main_and_base(&git, target));
            let head = self.working_tree();
            (branch.join().unwrap_or_else(|panic| resume_unwind(panic)), head)
        });
        let (head, (main, base)) = (head?, branch?);
        let mut renames = working_tree::unstaged_moves(&base.tree, &head.tree);
        let staged: &[&str] = &["diff-index", "--cached", &base.commit];
        let committed: &[&str] = &["diff-tree", &base.commit, &head.commit];
        renames.extend(self.renames(&base, &head, if self.has_working_tree { staged } else { committed })?);
        Ok(snapshot(main, base, head, &renames))
    }

    /// A merged commit, as a pull request into its parent.
    pub fn merged(&self, parent: Revision, head: Revision) -> anyhow::Result<Snapshot> {
        let renames = self.renames(&parent, &head, &["diff-tree", &parent.commit, &head.commit])?;
        Ok(snapshot(parent.clone(), parent, head, &renames))
    }

    /// The commits of `branch` that have a parent, oldest first.
    pub fn history(&self, branch: &str) -> anyhow::Result<Vec<Merged>> {
        let format = "--format=%H%x00%P%x00%ct%x00%s";
        let log = self.git.text(&["rev-list", "--first-parent", "--reverse", format, &self.commit(branch)?])?;
        let merged = |line: &str| {
            let (commit, parents, seconds, subject) = line.split('\0').collect_tuple()?;
            Some(Merged {
                commit: commit.to_owned(),
                parent: parents.split_whitespace().next()?.to_owned(),
                at: Timestamp::from_second(seconds.parse().ok()?).ok()?,
                subject: subject.to_owned(),
            })
        };
        Ok(log.lines().filter_map(merged).collect())
    }

    /// New paths to old ones, as the git command `diff` finds them.
    fn renames(&self, base: &Revision, head: &Revision, diff: &[&str]) -> anyhow::Result<BTreeMap<String, String>> {
        if base.tree.files.keys().all(|path| head.tree.files.contains_key(path)) {
            return Ok(BTreeMap::new());
        }
        let records = self.git.records(&[diff, &["-r", "-M", "--diff-filter=R", "--name-status", "-z"]].concat())?;
        Ok(records.into_iter().tuples().map(|(_score, old, new)| (new, old)).collect())
    }

    fn read(&self, id: &str) -> anyhow::Result<Blob> {
        match self.unstaged.get(id) {
            Some(file) => Ok(file.read()?),
            None => self.objects.lock().unwrap_or_else(PoisonError::into_inner).read(id),
        }
    }
}

impl BlobSource for Checkout {
    fn blob(&self, id: &str) -> Option<Blob> {
        self.read(id).ok()
    }
}

impl BlobFetch for Checkout {
    fn fetch(&self, ids: Vec<BlobId>) -> BoxFuture<'_, anyhow::Result<Blobs>> {
        Box::pin(future::ready(ids.into_iter().map(|id| self.read(&id).map(|blob| (id, blob))).collect()))
    }
}

/// The branch `target`, and the commit at which `HEAD` left it.
fn main_and_base(git: &Git, target: &str) -> anyhow::Result<(Revision, Revision)> {
    let main = git.revision(&git.commit(target)?)?;
    let fork = git.text(&["merge-base", &main.commit, "HEAD"]).ok().with_context(|| {
        format!("`{target}` and `HEAD` share no history; if the clone is shallow, run `git fetch --unshallow`")
    })?;
    let base = if fork == main.commit { main.clone() } else { git.revision(&fork)? };
    Ok((main, base))
}

fn snapshot(main: Revision, base: Revision, head: Revision, renames: &BTreeMap<String, String>) -> Snapshot {
    Snapshot { changes: base.tree.changes_to(&head.tree, renames), main, base, head, ..Snapshot::default() }
}
