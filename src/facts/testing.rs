//! Snapshots made from literal files, for unit tests.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::{Blob, BlobId, Blobs, Facts, Revision, Snapshot, Tree};

/// Main holds `base`; the head holds those files overridden by `changed`. An empty text removes a file.
pub fn snapshot(base: &[(&str, &str)], changed: &[(&str, &str)]) -> Snapshot {
    let mut blobs = Blobs::new();
    let mut revision = |digit: &str, files: BTreeMap<&str, &str>| {
        let mut tree = Tree::default();
        for (path, text) in files.into_iter().filter(|(_, text)| !text.is_empty()) {
            let mut hasher = DefaultHasher::new();
            text.hash(&mut hasher);
            let id = BlobId::from(format!("{:040x}", hasher.finish()));
            blobs.insert(id.clone(), Blob::from_bytes(text.as_bytes()));
            tree.files.insert(path.to_owned(), id);
        }
        Revision { commit: digit.repeat(40).into(), tree: Arc::new(tree) }
    };
    let main = revision("a", base.iter().copied().collect());
    let head = revision("b", base.iter().chain(changed).copied().collect());
    Snapshot {
        changes: main.tree.changes_to(&head.tree, &BTreeMap::new()),
        base: main.clone(),
        main,
        head,
        blobs,
        ..Snapshot::default()
    }
}

/// Pull request 7 of `example/benchmarks`, as a local checkout sees it on 2026-08-01.
pub fn facts(snapshot: Snapshot) -> Facts {
    Facts::local("example/benchmarks", Some(7), jiff::civil::date(2026, 8, 1), snapshot)
}
