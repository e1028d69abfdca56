//! What parent and child say to each other: one line of JSON a message.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::facts::{BlobId, Snapshot, Tree};
use crate::policy::Policy;

/// A job carries no file contents. The child asks for those, and is answered with `Blobs`.
#[derive(Serialize, Deserialize)]
pub enum Job {
    Analyse {
        snapshot: Box<Snapshot>,
        policy: Box<Policy>,
        description: String,
        on_two_threads: bool,
    },
    ListLaunches {
        tree: Arc<Tree>,
        policy: Box<Policy>,
        keys: Vec<String>,
    },
    /// The entries that each second text adds to the first.
    NewChangelogEntries {
        pairs: Vec<(Arc<str>, Arc<str>)>,
    },
    ReadMasters {
        tree: Arc<Tree>,
        policy: Box<Policy>,
        keys: Vec<String>,
    },
    /// The trees are those of main, the merge base and the head.
    ReadPublications {
        trees: [Tree; 3],
        policy: Box<Policy>,
        pull: u64,
    },
    FindRemovals {
        trees: [Arc<Tree>; 4],
        policy: Box<Policy>,
        paths: Vec<String>,
    },
    ReadRecipes {
        is_published: bool,
        tree: Arc<Tree>,
        paths: Vec<String>,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Report<T> {
    Need(Vec<BlobId>),
    /// As `Need`, for files that are only searched.
    Peek(Vec<BlobId>),
    /// Sent ahead of a read, because a child that hits a limit cannot say where it was.
    Reading(BlobId),
    Done(T),
}

pub fn encode(message: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}
