//! Master configs and the changelog.

mod catalog;
pub mod changelog;
mod entry;
pub mod publications;
#[cfg(test)]
mod tests;

pub use catalog::Catalog;
pub use entry::{Entry, SearchSpaceRow, default_of, hardware_of};
