//! Python, read just far enough to tell which files it writes and where their names come from.
//!
//! The reader never fails: a heredoc may hold gaps that the shell would fill, and is read around them.

mod calls;
mod flow;
#[cfg(test)]
mod tests;
mod tokens;

pub use calls::Sink;
pub use flow::{Module, ValueSource};
