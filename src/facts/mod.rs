//! All that a verdict depends on, as plain data. It is stored with the verdict, so every later release must read it.

mod files;
mod signoff;
mod snapshot;
#[cfg(test)]
pub mod testing;
pub mod upstream;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

pub use files::{BlobSource, Files, Sides, join_path};
pub use signoff::Signoff;
pub use snapshot::{Blob, BlobId, Blobs, Change, MAX_FILE_BYTES, Revision, Snapshot, Tree};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Facts {
    /// `owner/name`.
    pub repository: String,
    /// Unknown for a local checkout that has no pull request yet.
    pub number: Option<u64>,
    /// The review date, in the policy's time zone.
    pub date: Date,
    /// The pull request's description.
    pub description: String,
    pub snapshot: Snapshot,
    /// The sign-offs that cover the head. The first is the one judged.
    pub signoffs: Vec<Signoff>,
    pub upstream: upstream::Upstream,
}

impl Facts {
    /// What can be known without GitHub.
    pub fn local(repository: &str, number: Option<u64>, date: Date, snapshot: Snapshot) -> Self {
        Self {
            repository: repository.to_owned(),
            number,
            date,
            description: String::new(),
            snapshot,
            signoffs: Vec::new(),
            upstream: upstream::Upstream::default(),
        }
    }

    pub fn signoff(&self) -> Option<&Signoff> {
        self.signoffs.first()
    }
}
