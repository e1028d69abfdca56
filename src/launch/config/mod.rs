//! Master configs and the changelog.

mod catalog;
pub mod changelog;
mod entry;
#[cfg(test)]
mod tests;

pub use catalog::{Catalog, entry_in};
pub use entry::{Entry, SearchSpaceRow, hardware_of};
