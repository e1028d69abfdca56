//! Git's objects, in memory. Blobs have the ids that git would give them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use itertools::Itertools;
use jiff::Timestamp;

/// New contents by path; `None` removes the file.
pub type Edits = BTreeMap<String, Option<String>>;

#[derive(Default)]
pub struct Git {
    blobs: HashMap<String, String>,
    trees: HashMap<String, BTreeMap<String, String>>,
    commits: HashMap<String, Commit>,
}

#[derive(Clone)]
pub struct Commit {
    pub id: String,
    pub tree: String,
    pub parents: Vec<String>,
    pub message: String,
    pub time: Timestamp,
    /// Parents come before their children.
    order: usize,
}

/// A file that differs between two trees, with its blob on each side.
pub struct Change {
    pub path: String,
    pub renamed_from: Option<String>,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Git {
    pub fn blob(&self, id: &str) -> Option<&str> {
        self.blobs.get(id).map(String::as_str)
    }

    /// Names and ids, of blobs and trees alike.
    pub fn tree(&self, id: &str) -> Option<&BTreeMap<String, String>> {
        self.trees.get(id)
    }

    pub fn find(&self, id: &str) -> Option<&Commit> {
        self.commits.get(id).or_else(|| self.commits.values().find(|commit| id.len() >= 7 && commit.id.starts_with(id)))
    }

    /// The blob or tree at `path` in a commit.
    pub fn object(&self, commit: &str, path: &str) -> Option<&str> {
        let mut names = path.split('/').filter(|name| !name.is_empty());
        names.try_fold(self.find(commit)?.tree.as_str(), |tree, name| Some(self.tree(tree)?.get(name)?.as_str()))
    }

    pub fn text(&self, commit: &str, path: &str) -> Option<&str> {
        self.blob(self.object(commit, path)?)
    }

    /// Commits the first parent's files with `edits` made.
    pub fn commit(&mut self, parents: &[&str], edits: Edits, message: &str, time: Timestamp) -> String {
        let base = parents.first().map(|parent| self.commits[*parent].tree.clone());
        let tree = self.write_tree(base.as_deref(), edits);
        let order = self.commits.len();
        let id = object_id("commit", &format!("{tree} {parents:?} {time} {order} {message}"));
        let parents = parents.iter().map(ToString::to_string).collect();
        self.commits.insert(id.clone(), Commit { id: id.clone(), tree, parents, message: message.into(), time, order });
        id
    }

    fn write_tree(&mut self, base: Option<&str>, edits: Edits) -> String {
        let mut entries = base.and_then(|base| self.tree(base)).cloned().unwrap_or_default();
        let mut folders = BTreeMap::<String, Edits>::new();
        for (path, text) in edits {
            if let Some((folder, rest)) = path.split_once('/') {
                folders.entry(folder.to_owned()).or_default().insert(rest.to_owned(), text);
            } else if let Some(text) = text {
                let id = object_id("blob", &text);
                self.blobs.insert(id.clone(), text);
                entries.insert(path, id);
            } else {
                entries.remove(&path);
            }
        }
        for (folder, edits) in folders {
            let id = self.write_tree(entries.remove(&folder).as_deref(), edits);
            if !self.trees[&id].is_empty() {
                entries.insert(folder, id);
            }
        }
        let id = object_id("tree", &format!("{entries:?}"));
        self.trees.insert(id.clone(), entries);
        id
    }

    /// A commit and its ancestors, newest first.
    pub fn log(&self, commit: &str) -> Vec<&Commit> {
        let (mut found, mut waiting) = (BTreeMap::new(), vec![commit]);
        while let Some(commit) = waiting.pop().and_then(|id| self.find(id)) {
            if found.insert(commit.order, commit).is_none() {
                waiting.extend(commit.parents.iter().map(String::as_str));
            }
        }
        found.into_values().rev().collect()
    }

    /// The commits that `head` has and `base` lacks, oldest first.
    pub fn between(&self, base: &str, head: &str) -> Vec<&Commit> {
        let known: BTreeSet<usize> = self.log(base).iter().map(|commit| commit.order).collect();
        self.log(head).into_iter().rev().filter(|commit| !known.contains(&commit.order)).collect()
    }

    pub fn merge_base(&self, left: &str, right: &str) -> Option<&Commit> {
        let known: BTreeSet<usize> = self.log(left).iter().map(|commit| commit.order).collect();
        self.log(right).into_iter().find(|commit| known.contains(&commit.order))
    }

    /// What differs between two commits. A file that moved unchanged is a rename.
    pub fn changes(&self, old: Option<&str>, new: &str) -> Vec<Change> {
        let root = |commit| Some(self.find(commit)?.tree.as_str());
        let mut changes = Vec::new();
        self.compare("", old.and_then(root), root(new), &mut changes);
        let (mut removed, mut changes): (Vec<_>, Vec<_>) = changes.into_iter().partition(|change| change.new.is_none());
        for added in changes.iter_mut().filter(|change| change.old.is_none()) {
            if let Some(index) = removed.iter().position(|gone| gone.old == added.new) {
                let gone = removed.remove(index);
                (added.renamed_from, added.old) = (Some(gone.path), gone.old);
            }
        }
        changes.into_iter().chain(removed).sorted_by(|a, b| a.path.cmp(&b.path)).collect()
    }

    fn compare(&self, path: &str, old: Option<&str>, new: Option<&str>, changes: &mut Vec<Change>) {
        if old == new {
            return;
        }
        let [old_blob, new_blob] = [old, new].map(|id| id.filter(|id| self.blobs.contains_key(*id)).map(str::to_owned));
        if old_blob.is_some() || new_blob.is_some() {
            changes.push(Change { path: path.to_owned(), renamed_from: None, old: old_blob, new: new_blob });
        }
        let trees = [old, new].map(|id| self.tree(id?));
        for name in trees.iter().flatten().flat_map(|tree| tree.keys()).collect::<BTreeSet<_>>() {
            let [old, new] = trees.map(|tree| Some(tree?.get(name)?.as_str()));
            self.compare(format!("{path}/{name}").trim_start_matches('/'), old, new, changes);
        }
    }

    /// The edits that bring into `ours` what `theirs` changed since the merge base. Where both appended, `ours` goes
    /// last, as in a changelog; any other conflict keeps `ours`.
    pub fn merge_edits(&self, ours: &str, theirs: &str) -> Edits {
        let base = self.merge_base(ours, theirs).map(|commit| commit.id.as_str());
        let paths = self.changes(base, theirs).into_iter().flat_map(|change| [Some(change.path), change.renamed_from]);
        let merge = |path: &str| match [base, Some(ours), Some(theirs)].map(|commit| self.text(commit?, path)) {
            [base, ours, theirs] if base == ours => theirs.map(str::to_owned),
            [Some(base), Some(ours), Some(theirs)] => Some(diffy::merge(base, ours, theirs).unwrap_or_else(|_| {
                ours.strip_prefix(base).map_or_else(|| ours.to_owned(), |added| format!("{theirs}{added}"))
            })),
            [_, ours, _] => ours.map(str::to_owned),
        };
        paths.flatten().map(|path| (path.clone(), merge(&path))).collect()
    }
}

fn object_id(kind: &str, content: &str) -> String {
    hex::encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, format!("{kind} {}\0{content}", content.len()).as_bytes()))
}
