//! What gathering reads. The structs hold only the fields that we use, so that a new or null field breaks nothing.

mod actions;
mod conversation;
mod git;
mod people;
mod pulls;

pub use actions::{Artifact, Job, Run};
pub use conversation::{Comment, CommentKind, Edit, ReviewState};
pub use git::{Comparison, TreeEntry};
pub use people::{Account, Permission};
pub use pulls::PullInfo;
