//! Reads of the public repositories that hold recipes, in which the App is not installed.

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{Client, Error, encode};
use crate::facts::{Blob, Tree};

/// A public repository. Whatever it refuses to the token is asked for again anonymously.
#[derive(Clone, Copy)]
pub struct Public<'a> {
    pub client: &'a Client,
    pub repository: &'a str,
}

#[derive(Deserialize)]
pub struct PublicPull {
    state: String,
    merged_at: Option<IgnoredAny>,
    pub head: Object,
}

#[derive(Deserialize)]
pub struct Object {
    pub sha: String,
}

impl PublicPull {
    pub fn is_open(&self) -> bool {
        self.state == "open"
    }

    pub fn is_merged(&self) -> bool {
        self.merged_at.is_some()
    }
}

impl Public<'_> {
    /// The commit at the tip of main.
    pub async fn main(self) -> Result<Option<String>, Error> {
        #[derive(Deserialize)]
        struct Reference {
            object: Object,
        }
        let reference: Option<Reference> = self.get("git/ref/heads/main").await?;
        Ok(reference.map(|reference| reference.object.sha))
    }

    pub async fn pull(self, number: u64) -> Result<Option<PublicPull>, Error> {
        self.get(&format!("pulls/{number}")).await
    }

    /// The paths that a pull request adds or changes.
    pub async fn changed_paths(self, number: u64) -> Result<Vec<String>, Error> {
        #[derive(Deserialize)]
        struct File {
            filename: String,
            status: String,
        }
        let path = &format!("/repos/{}/pulls/{number}/files", self.repository);
        let files = self.read(|client| async move { client.list::<File>(path, None).await }).await?.unwrap_or_default();
        Ok(files.into_iter().filter(|file| file.status != "removed").map(|file| file.filename).collect())
    }

    /// Whether main contains a branch, tag or commit. A fork's commit resolves here too, and is not contained.
    pub async fn contains(self, revision: &str) -> Result<Option<bool>, Error> {
        #[derive(Deserialize)]
        struct Comparison {
            ahead_by: u64,
        }
        let revision: Vec<_> = revision.split('/').map(encode).collect();
        let comparison: Option<Comparison> = self.get(&format!("compare/main...{}", revision.join("/"))).await?;
        Ok(comparison.map(|comparison| comparison.ahead_by == 0))
    }

    /// The files under `folder`, which is empty or ends in a slash, by their full paths.
    pub async fn files(self, commit: &str, folder: &str) -> Result<Tree, Error> {
        let name = format!("{commit}:{folder}");
        let name = name.trim_end_matches([':', '/']);
        let tree = self
            .read(|client| async move { client.whole_tree(&self.repository.into(), &(*name).into()).await })
            .await?;
        let cut_short = || Error::Unavailable(format!("the list of files in {} is truncated", self.repository));
        let Tree { files, symlinks, submodules } = tree.unwrap_or(Some(Tree::default())).ok_or_else(cut_short)?;
        let plain = files.into_iter().filter(|(path, _)| !symlinks.contains(path) && !submodules.contains(path));
        Ok(Tree { files: plain.map(|(path, id)| (format!("{folder}{path}"), id)).collect(), ..Tree::default() })
    }

    pub async fn blob(self, id: &str) -> Result<Blob, Error> {
        let blob = self.read(|client| async move { client.blob(&self.repository.into(), &id.into()).await }).await?;
        blob.ok_or_else(|| Error::Unavailable(format!("{} lists the file {id} but does not serve it", self.repository)))
    }

    async fn get<T: DeserializeOwned>(self, route: &str) -> Result<Option<T>, Error> {
        let path = &format!("/repos/{}/{route}", self.repository);
        self.read(|client| async move { client.get(path).await }).await
    }

    /// `None` for what does not exist. A token that may not see a repository gets a 404 too, so that is asked again.
    async fn read<T, F>(self, call: impl Fn(Client) -> F) -> Result<Option<T>, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        let refusal = match call(self.client.clone()).await {
            Err(error) if matches!(error.status(), Some(401 | 403 | 404)) => error,
            other => return other.map(Some),
        };
        match call(self.client.anonymous()).await {
            Err(error) if error.status() == Some(404) => Ok(None),
            // The anonymous quota is small and shared, and a host may want a login for everything.
            Err(Error::RateLimited { .. } | Error::Refused { .. }) if refusal.status() == Some(404) => Ok(None),
            // Not the caller's own limit, for which a whole installation would be paused.
            Err(limit @ Error::RateLimited { .. }) => {
                Err(Error::Unavailable(format!("{refusal}; and without a token, {limit}")))
            }
            other => other.map(Some),
        }
    }
}
