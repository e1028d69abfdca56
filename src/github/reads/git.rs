//! Commits, trees and blobs. All but the tip are addressed by id, so that no push can change an answer halfway.

use std::collections::BTreeMap;

use bytes::Bytes;
use futures::future::try_join_all;
use serde::{Deserialize, Serialize};

use crate::facts::{Blob, BlobId, CommitSha, MAX_FILE_BYTES, RepoName, Tree};
use crate::github::{Client, Error, encode};

const COMMITS_PER_PAGE: usize = 100;
/// A pull request with more commits is a mistake, such as a merge of another history.
const MAX_COMMITS: usize = 5000;
const SUBMODULE: &str = "160000";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comparison {
    pub merge_base: CommitSha,
    /// The commits that the head has and the base lacks.
    pub commits: Vec<CommitSha>,
    /// New paths to old ones, among the first 300 files. Any other rename shows as a removal and an addition.
    pub renames: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct TreeEntry {
    pub path: String,
    mode: String,
    pub sha: BlobId,
    size: Option<usize>,
}

impl TreeEntry {
    /// A submodule has no size. A file without one is taken to be too large, so that it is never downloaded.
    pub fn size(&self) -> usize {
        self.size.unwrap_or(if self.mode == SUBMODULE { 0 } else { MAX_FILE_BYTES + 1 })
    }
}

impl FromIterator<TreeEntry> for Tree {
    fn from_iter<I: IntoIterator<Item = TreeEntry>>(entries: I) -> Self {
        let mut tree = Self::default();
        for TreeEntry { path, mode, sha, .. } in entries {
            match mode.as_str() {
                "120000" => tree.symlinks.extend([path.clone()]),
                SUBMODULE => tree.submodules.extend([path.clone()]),
                _ => {}
            }
            tree.files.insert(path, sha);
        }
        tree
    }
}

#[derive(Deserialize)]
struct Commit {
    sha: CommitSha,
}

impl Client {
    /// The tip of the default branch. `base.sha` of a pull request is some past tip.
    pub async fn default_tip(&self, repository: &str) -> Result<String, Error> {
        let newest: Vec<Commit> = self.get(&format!("/repos/{repository}/commits?per_page=1")).await?;
        let tip = newest.into_iter().next().map(|commit| commit.sha.to_string());
        tip.ok_or_else(|| Error::Unavailable(format!("{repository} lists no commit")))
    }

    /// Whether any ancestor of `commit` touched `path`.
    pub async fn ever_had(&self, repository: &RepoName, commit: &CommitSha, path: &str) -> Result<bool, Error> {
        let path = encode(path.trim_end_matches('/'));
        let query = format!("/repos/{repository}/commits?sha={}&path={path}&per_page=1", encode(commit));
        Ok(!self.get_uncached::<Vec<Commit>>(&query).await?.is_empty())
    }

    pub async fn compare(
        &self,
        repository: &RepoName,
        base: &CommitSha,
        head: &CommitSha,
    ) -> Result<Comparison, Error> {
        #[derive(Deserialize)]
        struct Page {
            merge_base_commit: Commit,
            total_commits: usize,
            commits: Vec<Commit>,
            #[serde(default)]
            files: Vec<File>,
        }
        #[derive(Deserialize)]
        struct File {
            filename: String,
            previous_filename: Option<String>,
        }
        let path = format!("/repos/{repository}/compare/{}...{}", encode(base), encode(head));
        let page = |number: usize| {
            let path = format!("{path}?per_page={COMMITS_PER_PAGE}&page={number}");
            async move { self.get_uncached::<Page>(&path).await }
        };
        let first = page(1).await?;
        if first.total_commits > MAX_COMMITS {
            return Err(Error::TooManyPages { request: format!("GET {path}"), limit: MAX_COMMITS / COMMITS_PER_PAGE });
        }
        let later = try_join_all((2..=first.total_commits.div_ceil(COMMITS_PER_PAGE)).map(page)).await?;
        let commits = first.commits.into_iter().chain(later.into_iter().flat_map(|page| page.commits));
        Ok(Comparison {
            merge_base: first.merge_base_commit.sha,
            commits: commits.map(|commit| commit.sha).collect(),
            renames: first
                .files
                .into_iter()
                .filter_map(|file| Some((file.filename, file.previous_filename?)))
                .collect(),
        })
    }

    /// Every file of a commit, with its size. `None` if GitHub truncated the list.
    pub async fn tree_entries(
        &self,
        repository: &RepoName,
        commit: &CommitSha,
    ) -> Result<Option<Vec<TreeEntry>>, Error> {
        #[derive(Deserialize)]
        struct Reply {
            truncated: bool,
            tree: Vec<TreeEntry>,
        }
        let path = format!("/repos/{repository}/git/trees/{}?recursive=1", encode(commit));
        let mut reply: Reply = self.get_uncached(&path).await?;
        reply.tree.retain(|entry| entry.mode != "040000");
        Ok((!reply.truncated).then_some(reply.tree))
    }

    pub async fn whole_tree(&self, repository: &RepoName, commit: &CommitSha) -> Result<Option<Tree>, Error> {
        Ok(self.tree_entries(repository, commit).await?.map(Tree::from_iter))
    }

    /// `None` if the file is too large to read.
    pub async fn blob_bytes(&self, repository: &RepoName, id: &BlobId) -> Result<Option<Bytes>, Error> {
        let path = format!("/repos/{repository}/git/blobs/{}", encode(id));
        match self.raw(&path, "application/vnd.github.raw+json", MAX_FILE_BYTES).await {
            Err(Error::TooLarge { .. }) => Ok(None),
            other => other.map(Some),
        }
    }

    pub async fn blob(&self, repository: &RepoName, id: &BlobId) -> Result<Blob, Error> {
        Ok(self.blob_bytes(repository, id).await?.map_or(Blob::TooLarge, |bytes| Blob::from_bytes(&bytes)))
    }

    /// The files of a commit as a zip, inside one folder. `.gitattributes` can drop or change files in it.
    pub async fn zipball(&self, repository: &RepoName, commit: &CommitSha, max_bytes: usize) -> Result<Bytes, Error> {
        self.download(&format!("/repos/{repository}/zipball/{}", encode(commit)), max_bytes).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_unknown_size_is_too_large() {
        let size = |mode: &str, size| TreeEntry { path: "a".into(), mode: mode.into(), sha: "1".into(), size }.size();
        assert_eq!([size("100644", Some(7)), size(SUBMODULE, None), size("100644", None)], [7, 0, MAX_FILE_BYTES + 1]);
    }
}
