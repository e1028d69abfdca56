//! Whether a pull request's own change is the same at two commits, whatever main did in between.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use similar::{ChangeTag, TextDiff};

use super::Cause;
use super::repository::Repository;
use super::sandbox::Sandbox;
use crate::facts::ownership::is_doc;
use crate::facts::{BlobId, Blobs, CommitSha, Snapshot, Tree};
use crate::policy::Policy;
use crate::syntax::comments;
use crate::syntax::paths::file_name;

/// Merging takes quadratic time at worst. Longer files count as changed.
const MAX_MERGED_LINES: usize = 50_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// Every line counts, and the changelog's entries.
    Signoff,
    /// The changelog, comments and removed points do not count. Docs are compared by their blob ids alone.
    Sweep,
}

/// One file at the earlier commit and at the head, each with its merge base.
#[derive(Clone, Copy)]
struct Versions<T> {
    old_base: T,
    old: T,
    new_base: T,
    new: T,
}

impl<T> Versions<T> {
    fn all(self) -> [T; 4] {
        [self.old_base, self.old, self.new_base, self.new]
    }

    fn map<U>(self, convert: impl FnMut(T) -> U) -> Versions<U> {
        let [old_base, old, new_base, new] = self.all().map(convert);
        Versions { old_base, old, new_base, new }
    }
}

impl<T: PartialEq + Copy> Versions<T> {
    /// Whether the head has what merging gives, where at most one side changed the file.
    fn merges_trivially(self) -> bool {
        (self.old_base == self.new_base && self.old == self.new)
            || (self.old_base == self.old && self.new_base == self.new)
            || (self.old == self.new_base && self.old == self.new)
    }
}

/// The files in which the own change at `earlier` differs from that at the head.
pub async fn differences(
    repository: Repository<'_>,
    sandbox: &Sandbox,
    snapshot: &Snapshot,
    earlier: &CommitSha,
    policy: &Policy,
    purpose: Purpose,
) -> Result<Vec<String>, Cause> {
    let changelog = policy.paths.changelog.as_str();
    let old = repository.branch(&snapshot.main.commit, earlier).await?;
    let trees = Versions { old_base: &old.base, old: &old.head, new_base: &snapshot.base, new: &snapshot.head };
    let mut undecided = undecided(trees.map(|revision| &*revision.tree));
    undecided.retain(|path, _| purpose == Purpose::Signoff || path != changelog);

    let needs_reading = |path: &str, ids: &Versions<Option<BlobId>>| match purpose {
        Purpose::Signoff => ids.old_base != ids.new_base || path == changelog,
        Purpose::Sweep => !is_doc(path),
    };
    let read = undecided.iter().filter(|(path, ids)| needs_reading(path, ids));
    let blobs = repository.blobs(read.flat_map(|(_, ids)| ids.clone().all()).flatten().collect()).await?;
    if let Some(texts) = undecided.get(changelog).and_then(|ids| texts(ids.clone(), &blobs))
        && adds_same_entries(texts, sandbox).await?
    {
        undecided.remove(changelog);
    }
    let changelog = changelog.to_owned();
    let compare = move || {
        let same = |path: &str, ids: Versions<Option<BlobId>>| match (texts(ids, &blobs), purpose) {
            (None, _) => false,
            _ if path == changelog => false,
            (Some(texts), Purpose::Signoff) => merges_to_head(&texts),
            (Some(texts), Purpose::Sweep) => runs_the_same(&texts.map(|text| comments::strip(path, &text).into())),
        };
        undecided.into_iter().filter_map(|(path, ids)| (!same(&path, ids)).then_some(path)).collect()
    };
    let mut files: Vec<String> =
        tokio::task::spawn_blocking(compare).await.map_err(|error| Cause::Outage(error.into()))?;
    let may_be_removal = |path: &&String| policy.paths.is_master(path) || !snapshot.head.tree.files.contains_key(*path);
    let paths: Vec<_> = files
        .iter()
        .filter(|path| purpose == Purpose::Sweep && !is_doc(path))
        .filter(may_be_removal)
        .cloned()
        .collect();
    if !paths.is_empty() {
        let trees = trees.map(|revision| revision.tree.clone()).all();
        let removals = sandbox.only_removals(trees, policy, paths, &repository).await?;
        files.retain(|path| !removals.contains(path));
    }
    Ok(files)
}

/// The files that blob ids alone do not show to be the same. A symbolic link or a submodule has no id here that could
/// be read, so it is decided by this test or not at all.
fn undecided(trees: Versions<&Tree>) -> BTreeMap<String, Versions<Option<BlobId>>> {
    let touched = |base: &Tree, head: &Tree| -> BTreeSet<String> {
        base.changes_to(head, &BTreeMap::new()).into_iter().map(|change| change.path).collect()
    };
    let (before, after) = (touched(trees.old_base, trees.old), touched(trees.new_base, trees.new));
    let has = |tree: &Tree, path: &str| tree.files.contains_key(path);
    // When main moves a file, merging moves the pull request's edit with it.
    let origin = |path: &String| {
        let is_new = has(trees.new_base, path) && !has(trees.old_base, path) && !before.contains(path);
        let left = |old: &&String| has(trees.old_base, old) && !has(trees.new_base, old) && !has(trees.new, old);
        before.iter().filter(left).find(|old| is_new && file_name(old) == file_name(path))
    };
    let moved: BTreeMap<_, _> = after.iter().filter_map(|path| Some((path, origin(path)?))).collect();

    let paths = before.union(&after).filter(|path| !moved.values().any(|old| old == path));
    let undecided = paths.filter_map(|path| {
        let old_path = moved.get(path).copied().unwrap_or(path);
        let entry = |tree: &'_ Tree, path: &str| {
            let is_special = tree.symlinks.contains(path) || tree.submodules.contains(path);
            tree.files.get(path).map(|id| (id.clone(), is_special))
        };
        let [old_base, old] = [trees.old_base, trees.old].map(|tree| entry(tree, old_path));
        let [new_base, new] = [trees.new_base, trees.new].map(|tree| entry(tree, path));
        let entries = Versions { old_base: &old_base, old: &old, new_base: &new_base, new: &new };
        let comparable =
            old.is_some() && new.is_some() && entries.all().into_iter().flatten().all(|(_, special)| !special);
        let ids = entries.map(|entry| entry.clone().filter(|_| comparable).map(|(id, _)| id));
        (!entries.merges_trivially()).then(|| (path.clone(), ids))
    });
    undecided.collect()
}

/// `None` unless both commits have the file and every version is text. A base that lacks it counts as empty.
fn texts(ids: Versions<Option<BlobId>>, blobs: &Blobs) -> Option<Versions<Arc<str>>> {
    ids.old.as_ref().and(ids.new.as_ref())?;
    let texts = ids.map(|id| id.map_or(Some("".into()), |id| blobs.get(&id)?.text().cloned()));
    Some(Versions { old_base: texts.old_base?, old: texts.old?, new_base: texts.new_base?, new: texts.new? })
}

async fn adds_same_entries(texts: Versions<Arc<str>>, sandbox: &Sandbox) -> anyhow::Result<bool> {
    let added_and_removed = |base: Arc<str>, head: Arc<str>| [(base.clone(), head.clone()), (head, base)];
    let pairs = [added_and_removed(texts.old_base, texts.old), added_and_removed(texts.new_base, texts.new)];
    let entries = sandbox.new_changelog_entries(pairs.concat()).await?;
    Ok(matches!(entries.split_at_checked(2), Some((old @ [Some(_), _], new)) if old == new))
}

fn is_small(texts: &Versions<Arc<str>>) -> bool {
    texts.clone().all().iter().all(|text| text.lines().count() <= MAX_MERGED_LINES)
}

fn merges_to_head(texts: &Versions<Arc<str>>) -> bool {
    is_small(texts)
        && diffy::merge(&texts.old_base, &texts.old, &texts.new_base).is_ok_and(|merged| merged == *texts.new)
}

/// A conflict does not make a sweep stale if it was resolved to what was swept, or to the same edits beside main's.
fn runs_the_same(texts: &Versions<Arc<str>>) -> bool {
    if !is_small(texts) {
        return texts.old == texts.new;
    }
    let edits = |base: &str, head: &str| -> Vec<_> {
        let diff = TextDiff::from_lines(base, head);
        let edited = diff.iter_all_changes().filter(|line| line.tag() != ChangeTag::Equal);
        edited.map(|line| (line.tag(), line.value().to_owned())).collect()
    };
    match diffy::merge(&texts.old_base, &texts.old, &texts.new_base) {
        Ok(merged) => merged == *texts.new,
        Err(_) => texts.old == texts.new || edits(&texts.old_base, &texts.old) == edits(&texts.new_base, &texts.new),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn versions(texts: [&str; 4]) -> Versions<Arc<str>> {
        let [old_base, old, new_base, new] = texts.map(|text| text.replace(' ', "\n").into());
        Versions { old_base, old, new_base, new }
    }

    #[test]
    fn a_clean_merge_carries_and_a_moved_line_does_not() {
        assert!(merges_to_head(&versions(["a b c d e ", "a X b c d e ", "a b c d E ", "a X b c d E "])));
        assert!(!merges_to_head(&versions(["a b c d e ", "a X b c d e ", "a b c d E ", "a b X c d E "])));
    }

    #[test]
    fn a_resolved_conflict_needs_a_new_signoff_but_no_new_sweep() {
        let neighbours = versions(["a b c ", "A b c ", "a B c ", "A B c "]);
        assert!(!merges_to_head(&neighbours));
        assert!(runs_the_same(&neighbours));
        assert!(!runs_the_same(&versions(["a b c ", "A b c ", "a B c ", "Z B c "])));
    }

    #[test]
    fn a_file_that_main_moved_is_followed() {
        let tree = |path: &str, id: &str| Tree { files: [(path.to_owned(), id.into())].into(), ..Tree::default() };
        let (old_base, old, new_base) = (&tree("a/x.sh", "1"), &tree("a/x.sh", "2"), &tree("b/x.sh", "1"));
        assert!(undecided(Versions { old_base, old, new_base, new: &tree("b/x.sh", "2") }).is_empty());
        assert!(undecided(Versions { old_base, old, new_base, new: &tree("b/x.sh", "3") }).contains_key("b/x.sh"));
    }
}
