//! Building `Facts`: all the I/O that a verdict needs, in as few dependent rounds as possible.

pub mod cache;
pub mod local;
pub mod owners;
pub mod sandbox;
pub mod upstream;

mod artifacts;
mod comments;
mod context;
mod failure;
mod fallback_policy;
mod gatherer;
mod head_timeline;
mod interdiff;
mod recompute;
mod repository;
mod rules;
mod runs;
mod signoffs;
mod sweeps;

use context::GatherContext;
pub use failure::{Cause, Failure};
pub use gatherer::{Gathered, Gatherer, Options};
pub use recompute::recompute;
pub use repository::ObjectStore;
