//! What a pull request affects, and what each affected benchmark would run.

pub(crate) mod affected;
mod allocation;
pub mod config;
pub mod diff;
pub mod effects;
mod eval;
pub mod flags;
pub mod golden;
pub mod listing;
mod model;
mod names;
pub mod removals;
pub(crate) mod rows;
pub(crate) mod runners;
pub mod script;
mod settings;
pub mod siblings;
pub mod speculation;
pub mod srt;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod topology;

pub use affected::Affected;
pub use eval::{EvalDifference, EvalRun};
pub use model::*;
pub use rows::launches_of;
pub use settings::{Setting, Settings};
