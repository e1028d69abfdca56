//! The files on disk, as the commit that `git add --all` would lead to.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use super::git::{Git, SUBMODULE, SYMLINK, insert, read_blob};
use crate::facts::{Blob, BlobId, MAX_FILE_BYTES, Tree};
use crate::syntax::paths::file_name;

/// Paths to one command, well within any limit on arguments.
const PATHS_AT_ONCE: usize = 200;

/// Contents that git has no object for.
pub enum Unstaged {
    File(PathBuf),
    Held(Blob),
}

impl Unstaged {
    pub fn read(&self) -> std::io::Result<Blob> {
        match self {
            Self::File(path) => read_blob(File::open(path)?),
            Self::Held(blob) => Ok(blob.clone()),
        }
    }
}

pub fn read(git: &Git) -> anyhow::Result<(Tree, BTreeMap<BlobId, Unstaged>)> {
    let mut tree = Tree::default();
    for record in git.records(&["ls-files", "--stage", "-z"])? {
        if let Some((fields, path)) = record.split_once('\t')
            && let [mode, id, _stage] = fields.split(' ').collect::<Vec<_>>()[..]
        {
            insert(&mut tree, path, mode, id);
        }
    }
    let mut unstaged = BTreeMap::new();
    let mut to_hash = Vec::new();
    for path in git.records(&["ls-files", "--modified", "--others", "--exclude-standard", "-z"])? {
        let on_disk = git.dir.join(&path);
        let staged = tree.files.remove(&path);
        tree.symlinks.remove(&path);
        let (mode, blob) = match fs::symlink_metadata(&on_disk) {
            Ok(file) if file.is_symlink() => {
                (SYMLINK, Blob::from_bytes(fs::read_link(&on_disk)?.as_os_str().as_encoded_bytes()))
            }
            Ok(file) if file.is_file() && file.len() > MAX_FILE_BYTES as u64 => ("", Blob::TooLarge),
            Ok(file) if file.is_file() => {
                to_hash.push(path);
                continue;
            }
            _ => {
                if let Some(commit) = staged.filter(|_| tree.submodules.contains(&path)) {
                    insert(&mut tree, &path, SUBMODULE, &commit);
                }
                continue;
            }
        };
        let id = stand_in_id(&blob);
        insert(&mut tree, &path, mode, &id);
        unstaged.insert(id, Unstaged::Held(blob));
    }
    for paths in to_hash.chunks(PATHS_AT_ONCE) {
        let args: Vec<_> = ["hash-object", "--"].into_iter().chain(paths.iter().map(String::as_str)).collect();
        for (path, id) in paths.iter().zip(git.text(&args)?.lines()) {
            insert(&mut tree, path, "", id);
            unstaged.insert(id.into(), Unstaged::File(git.dir.join(path)));
        }
    }
    Ok((tree, unstaged))
}

/// `git hash-object` would follow a link, and read all of a huge file.
fn stand_in_id(blob: &Blob) -> BlobId {
    let mut hasher = DefaultHasher::new();
    blob.text().hash(&mut hasher);
    format!("{:040x}", hasher.finish()).into()
}

/// Moves that git cannot see until they are staged: a new file with the contents or the name of a removed one.
pub fn unstaged_moves(base: &Tree, head: &Tree) -> BTreeMap<String, String> {
    let removed = || base.files.iter().filter(|(path, _)| !head.files.contains_key(*path));
    let by_id: BTreeMap<_, _> = removed().map(|(path, id)| (id, path)).collect();
    let by_name: BTreeMap<_, _> = removed().map(|(path, _)| (file_name(path), path)).collect();
    let added = head.files.iter().filter(|(path, _)| !base.files.contains_key(*path));
    added
        .filter_map(|(path, id)| {
            Some((path.clone(), (*by_id.get(id).or_else(|| by_name.get(file_name(path)))?).clone()))
        })
        .collect()
}
