//! Commits, trees and blobs. All but the tip are addressed by id, so that no push can change an answer halfway.

use std::collections::BTreeMap;

use futures::future::try_join_all;
use serde::Deserialize;

use crate::facts::{Blob, BlobId, CommitSha, MAX_FILE_BYTES, RepoName, Tree};
use crate::github::{Client, Error, encode};

const COMMITS_PER_PAGE: usize = 100;
/// A pull request with more commits is a mistake, such as a merge of another history.
const MAX_COMMITS: usize = 5000;

#[derive(Clone, Debug)]
pub struct Comparison {
    pub merge_base: CommitSha,
    /// The commits that the head has and the base lacks.
    pub commits: Vec<CommitSha>,
    /// New paths to old ones, among the first 300 files. Any other rename shows as a removal and an addition.
    pub renames: BTreeMap<String, String>,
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

    /// Every file of a commit. `None` if GitHub truncated the list.
    pub async fn whole_tree(&self, repository: &RepoName, commit: &CommitSha) -> Result<Option<Tree>, Error> {
        #[derive(Deserialize)]
        struct Reply {
            truncated: bool,
            tree: Vec<Entry>,
        }
        #[derive(Deserialize)]
        struct Entry {
            path: String,
            mode: String,
            sha: BlobId,
        }
        let path = format!("/repos/{repository}/git/trees/{}?recursive=1", encode(commit));
        let reply: Reply = self.get_uncached(&path).await?;
        let mut tree = Tree::default();
        for Entry { path, mode, sha } in reply.tree {
            match mode.as_str() {
                "040000" => continue,
                "120000" => tree.symlinks.extend([path.clone()]),
                "160000" => tree.submodules.extend([path.clone()]),
                _ => {}
            }
            tree.files.insert(path, sha);
        }
        Ok((!reply.truncated).then_some(tree))
    }

    pub async fn blob(&self, repository: &RepoName, id: &BlobId) -> Result<Blob, Error> {
        let path = format!("/repos/{repository}/git/blobs/{}", encode(id));
        match self.raw(&path, "application/vnd.github.raw+json", MAX_FILE_BYTES).await {
            Ok(bytes) => Ok(Blob::from_bytes(&bytes)),
            Err(Error::TooLarge { .. }) => Ok(Blob::TooLarge),
            Err(error) => Err(error),
        }
    }
}
